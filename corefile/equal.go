package corefile

import "reflect"

// These methods let go-cmp compare values that have unexported fields, their own or those of an address.

// Equal reports whether all fields are the same.
func (o RenderNodeLocalOptions) Equal(other RenderNodeLocalOptions) bool {
	return reflect.DeepEqual(o, other)
}

// Equal reports whether all fields are the same.
func (o RenderClusterOptions) Equal(other RenderClusterOptions) bool {
	return reflect.DeepEqual(o, other)
}
