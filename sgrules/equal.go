package sgrules

import "reflect"

// These methods let go-cmp compare values that have unexported fields, their own or those of an address.

// Equal reports whether all fields are the same.
func (o BuildOptions) Equal(other BuildOptions) bool { return reflect.DeepEqual(o, other) }

// Equal reports whether all fields are the same.
func (o DiffTrafficOptions) Equal(other DiffTrafficOptions) bool { return reflect.DeepEqual(o, other) }
