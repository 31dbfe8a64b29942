package sgrules

import "reflect"

// The methods below let go-cmp compare the values that have unexported fields, their
// own or those of a netip.Prefix.

// Equal reports whether t == u.
func (t Traffic) Equal(u Traffic) bool { return t == u }

// Equal reports whether p == q.
func (p Peer) Equal(q Peer) bool { return p == q }

// Equal reports whether all fields are the same.
func (g Gap) Equal(other Gap) bool { return reflect.DeepEqual(g, other) }

// Equal reports whether all fields are the same.
func (c Cluster) Equal(other Cluster) bool { return reflect.DeepEqual(c, other) }

// Equal reports whether all fields are the same.
func (e Endpoint) Equal(other Endpoint) bool { return reflect.DeepEqual(e, other) }

// Equal reports whether all fields are the same.
func (l PrefixList) Equal(other PrefixList) bool { return reflect.DeepEqual(l, other) }

// Equal reports whether all fields are the same.
func (o BuildOptions) Equal(other BuildOptions) bool { return reflect.DeepEqual(o, other) }

// Equal reports whether all fields are the same.
func (o DiffTrafficOptions) Equal(other DiffTrafficOptions) bool { return reflect.DeepEqual(o, other) }
