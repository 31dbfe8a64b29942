package document

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// ObjectList returns the place of a list of mappings that is about to be edited.
// Like [Document.Field], it refuses an item with a mistyped key.
func (d Document) ObjectList(keys ...string) (yamltree.Place, error) {
	list, err := d.Field(keys...)
	if err != nil {
		return list, err
	}
	if err := list.Expect(yamltree.KindSequence); err != nil {
		return list, err
	}
	for _, item := range list.Items() {
		if err := WellKeyed(item, d.ShapeAt(keys...).Item()); err != nil {
			return list, err
		}
	}
	return list, nil
}

// WellKeyed reports a value that is no mapping, or has a mistyping of any of the
// fields of s.
func WellKeyed(at yamltree.Place, s *schema.Shape) error {
	for key := range at.Node().Fields() {
		if meant := s.Meant(key); meant != "" {
			return Mistyped(at, s, meant)
		}
	}
	return at.Expect(yamltree.KindMapping)
}

// ShapeAt returns the shape of the field that keys lead to.
func (d Document) ShapeAt(keys ...string) *schema.Shape {
	s := spec.ShapeOf(d.Kind)
	for _, key := range keys {
		s, _ = s.Field(key, d.APIVersion)
	}
	return s
}

// Overlaid returns the mapping old, which may be nil, with the given fields. A
// field whose value is "" or false is left out, unless old has just that.
func Overlaid(old *yamltree.Node, fields ...yamltree.Field) *yamltree.Node {
	given := yamltree.Mapping(fields...)
	var all []yamltree.Field
	for _, f := range fields {
		zero := f.Value.Equal(yamltree.String("")) || f.Value.Equal(yamltree.Bool(false))
		if !zero || f.Value.Equal(old.Get(f.Key)) {
			all = append(all, f)
		}
	}
	for key, value := range old.Fields() {
		if given.Get(key) == nil {
			all = append(all, yamltree.Field{Key: key, Value: value})
		}
	}
	return yamltree.Mapping(all...)
}

// WriteDefaultTaints spells out the taints that kubeadm gives the node because the
// list is missing, so that it keeps them when the list gains an item.
func (d Document) WriteDefaultTaints(list yamltree.Place, release cluster.Release) error {
	if list.Node().Kind() != yamltree.KindNull || d.JoinsAsWorker() {
		return nil
	}
	var taints []*yamltree.Node
	for _, key := range spec.DefaultTaints(release) {
		taints = append(taints, yamltree.Mapping(
			yamltree.Field{Key: "key", Value: yamltree.String(key)},
			yamltree.Field{Key: "effect", Value: yamltree.String("NoSchedule")},
		))
	}
	return list.Append(taints...)
}
