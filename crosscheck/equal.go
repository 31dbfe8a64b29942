package crosscheck

import "reflect"

// These methods let go-cmp compare values that have unexported fields, their own or those of an address.

// Equal reports whether all fields are the same.
func (in Input) Equal(other Input) bool { return reflect.DeepEqual(in, other) }
