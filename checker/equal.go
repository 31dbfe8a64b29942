package checker

import "reflect"

// These methods let go-cmp compare values that have unexported fields, their own or those of an address.

// Equal reports whether all fields are the same.
func (c Change) Equal(other Change) bool { return reflect.DeepEqual(c, other) }

// Equal reports whether all fields are the same.
func (s Settings) Equal(other Settings) bool { return reflect.DeepEqual(s, other) }

// Equal reports whether the exported fields are the same.
func (r Result) Equal(other Result) bool {
	exported := func(r Result) []any {
		return []any{r.Report, r.Documents, r.Suppressed, r.Networks, r.Strict, r.OutputFormat}
	}
	return reflect.DeepEqual(exported(r), exported(other))
}
