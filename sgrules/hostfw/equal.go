package hostfw

import "reflect"

// These methods let go-cmp compare values that have unexported fields, their own or those of an address.

// Equal reports whether all fields are the same.
func (o Options) Equal(other Options) bool { return reflect.DeepEqual(o, other) }
