// Package derived builds the kubeadm file that another tool, such as Cluster API or
// kind, writes from its own config. Each value remembers where the user wrote it, so
// that findings, fixes and edits of the built file lead back there.
package derived

import (
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Value is part of a document that is being built. A nil *Value is a missing one.
type Value struct {
	// Quiet marks a value of the tool's own whose findings are of no use to the user,
	// such as a stand-in for what only the running tool knows.
	Quiet bool

	kind   yamltree.Kind
	scalar *yamltree.Node
	keys   []string // may name fields that were deleted, and a field twice
	fields map[string]*Value
	items  []*Value

	origin
}

// An origin is where the user wrote a value.
type origin struct {
	written bool
	at      yamltree.Place
	// isKey says that the value is the key at that place, as the name of an argument
	// is in a mapping.
	isKey bool
	// item is the list item {name, value} that a field of a mapping was made from.
	item *yamltree.Place
	// fixed says that a change of the value cannot be made at its place.
	fixed bool
}

// Own returns a scalar that the tool writes by itself.
func Own(n *yamltree.Node) *Value { return shallow(n) }

// Constant returns a value that the tool always writes, and whose scalars are Quiet.
func Constant(n *yamltree.Node) *Value {
	v := shallow(n)
	v.Quiet = v.scalar != nil
	for key, field := range n.Fields() {
		v.Set(key, Constant(field))
	}
	for _, item := range n.Items() {
		v.items = append(v.items, Constant(item))
	}
	return v
}

// Text returns a string that the tool writes by itself.
func Text(s string) *Value { return Own(yamltree.String(s)) }

// StandIn returns a string that takes the place of one that the tool fills in.
func StandIn(s string) *Value { return Constant(yamltree.String(s)) }

// Unknown returns a stand-in that kubeadmcfg reads as a placeholder, so that no
// check relies on it.
func Unknown() *Value { return StandIn("${unknown}") }

// KubernetesVersion returns a stand-in for a version of a release, which may be 0.
func KubernetesVersion(release cluster.Release) *Value {
	if release == 0 {
		return Unknown()
	}
	return StandIn("v" + release.String() + ".0")
}

// Copy returns what is written at a place, or nil if nothing is.
func Copy(at yamltree.Place) *Value {
	n := at.Node()
	if n == nil {
		return nil
	}
	v := shallow(n)
	v.origin = origin{written: true, at: at}
	for key := range n.Fields() {
		v.Set(key, Copy(at.Key(key)))
	}
	for _, item := range at.Items() {
		v.items = append(v.items, Copy(item))
	}
	return v
}

// Mapping returns an empty mapping of the tool's own.
func Mapping() *Value { return &Value{kind: yamltree.KindMapping} }

// List returns a list of the tool's own.
func List(items ...*Value) *Value { return &Value{kind: yamltree.KindSequence, items: items} }

func shallow(n *yamltree.Node) *Value {
	if n.Kind() == yamltree.KindMapping || n.Kind() == yamltree.KindSequence {
		return &Value{kind: n.Kind()}
	}
	return &Value{kind: n.Kind(), scalar: n}
}

// From says that v stands for what is, or would be, at a place, and returns v.
func (v *Value) From(at yamltree.Place) *Value {
	v.origin = origin{written: true, at: at}
	return v
}

// Because is like From, but only findings go to the place: no fix or edit does.
func (v *Value) Because(at yamltree.Place) *Value {
	v.origin = origin{written: true, at: at, fixed: true}
	return v
}

// Place returns where the user wrote v, and false for a value of the tool's own.
func (v *Value) Place() (yamltree.Place, bool) {
	if v == nil {
		return yamltree.Place{}, false
	}
	return v.at, v.written
}

// Kind returns the type of v.
func (v *Value) Kind() yamltree.Kind {
	if v == nil {
		return yamltree.KindNull
	}
	return v.kind
}

// Node returns v without its origins, or nil if it is missing.
func (v *Value) Node() *yamltree.Node {
	switch {
	case v == nil:
		return nil
	case v.kind == yamltree.KindMapping:
		var fields []yamltree.Field
		for _, key := range v.Keys() {
			fields = append(fields, yamltree.Field{Key: key, Value: v.fields[key].Node()})
		}
		return yamltree.Mapping(fields...)
	case v.kind == yamltree.KindSequence:
		items := make([]*yamltree.Node, len(v.items))
		for i, item := range v.items {
			items[i] = item.Node()
		}
		return yamltree.Sequence(items...)
	case v.kind == yamltree.KindNull:
		return yamltree.Null()
	}
	return v.scalar
}

// Text returns the text of a scalar, and "" for any other value.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return v.scalar.Text()
}

// Keys returns the keys of a mapping, in order.
func (v *Value) Keys() []string {
	if v == nil {
		return nil
	}
	seen := make(map[string]bool, len(v.fields))
	return slices.DeleteFunc(slices.Clone(v.keys), func(key string) bool {
		stale := v.fields[key] == nil || seen[key]
		seen[key] = true
		return stale
	})
}

// Get follows keys down through mappings. It returns nil if one is missing.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		if v == nil {
			return nil
		}
		v = v.fields[key]
	}
	return v
}

// Set gives the mapping v a field, or removes it if the value is nil. It does
// nothing if v is no mapping. It returns v.
func (v *Value) Set(key string, value *Value) *Value {
	switch {
	case v.Kind() != yamltree.KindMapping:
	case value == nil:
		delete(v.fields, key)
	case v.fields == nil:
		v.keys, v.fields = []string{key}, map[string]*Value{key: value}
	default:
		if v.fields[key] == nil {
			v.keys = append(v.keys, key)
		}
		v.fields[key] = value
	}
	return v
}

// Default sets the field at a path, with the mappings above it, unless it has a value.
func (v *Value) Default(value *Value, path ...string) {
	last := len(path) - 1
	for _, key := range path[:last] {
		if v.Kind() == yamltree.KindMapping && v.Get(key).Kind() == yamltree.KindNull {
			inner := Mapping()
			if v.written {
				inner.origin = origin{written: true, at: v.at.Key(key), fixed: v.fixed}
			}
			v.Set(key, inner)
		}
		v = v.Get(key)
	}
	if v.Get(path[last]).Kind() == yamltree.KindNull {
		v.Set(path[last], value)
	}
}

// Items returns the items of a list.
func (v *Value) Items() []*Value {
	if v == nil {
		return nil
	}
	return v.items
}

// SetItems replaces the items of the list v.
func (v *Value) SetItems(items []*Value) { v.items = items }

// Clone returns a deep copy of v.
func (v *Value) Clone() *Value {
	if v == nil {
		return nil
	}
	clone := &Value{Quiet: v.Quiet, kind: v.kind, scalar: v.scalar, origin: v.origin}
	for _, key := range v.Keys() {
		clone.Set(key, v.fields[key].Clone())
	}
	for _, item := range v.items {
		clone.items = append(clone.items, item.Clone())
	}
	return clone
}
