package kubeadmcfg

import (
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A merger applies one merge patch, as RFC 7386 defines it.
type merger struct {
	target      *patched
	convertArgs bool
}

func (t *patched) applyMerge(patch yamltree.Place) error {
	m := merger{t, !isSet(patch.Key("apiVersion"))}
	for key := range patch.Node().Fields() {
		if key == "kind" || key == "apiVersion" {
			continue
		}
		s, _ := shapes[t.kind].Field(key, t.apiVersion)
		if err := m.merge(t.Key(key), patch.Key(key), s, []string{key}); err != nil {
			return err
		}
	}
	return nil
}

// merge applies patch to the value at at, which has shape s and the given path.
func (m merger) merge(at, patch yamltree.Place, s *schema.Shape, path []string) error {
	n := patch.Node()
	if n.Kind() == yamltree.KindNull {
		return at.Delete()
	}
	m.target.origins[at.Path()] = patch.KeyPosition()
	if s != nil { // Only a field that kubeadm has can be mistyped.
		m.target.written = append(m.target.written, path)
	}
	switch {
	case m.convertArgs && s == extraArgs && n.Kind() == yamltree.KindMapping:
		return mappingIntoList(m.target.args(at), patch)
	case m.convertArgs && s == argMapping && n.Kind() == yamltree.KindSequence:
		return listIntoMapping(at, patch)
	case n.Kind() != yamltree.KindMapping:
		for i, item := range patch.Items() {
			m.target.origins[at.Index(i).Path()] = item.Position()
		}
		return at.Set(n)
	case at.Node().Kind() != yamltree.KindMapping:
		if err := at.Set(yamltree.Mapping()); err != nil {
			return err
		}
	}
	for key := range n.Fields() {
		inner, _ := s.Field(key, m.target.apiVersion)
		if err := m.merge(at.Key(key), patch.Key(key), inner, append(slices.Clip(path), key)); err != nil {
			return err
		}
	}
	return nil
}

// mappingIntoList gives a mapping the effect on a list that it has on a mapping.
func mappingIntoList(args argList, patch yamltree.Place) error {
	if err := args.editable(); err != nil {
		return err
	}
	for name := range patch.Node().Fields() {
		if err := patch.Key(name).Expect(yamltree.KindString); err != nil {
			return err
		}
	}
	return args.updateList(patch.Node())
}

// listIntoMapping replaces a mapping by the arguments of a list.
func listIntoMapping(at, patch yamltree.Place) error {
	if err := valueFaults(patch, extraArgs, v1beta4).Err(); err != nil {
		return err
	}
	var fields []yamltree.Field
	seen := map[string]bool{}
	for _, a := range (argList{Place: patch}).all() {
		if seen[a.name] {
			return a.whole.Finding(errtypes.Unsupported, "the flag is repeated, which the file's v1beta3 cannot express", migrateHint)
		}
		seen[a.name] = true
		fields = append(fields, yamltree.Field{Key: a.name, Value: yamltree.String(a.value.Node().Text())})
	}
	return at.Set(yamltree.Mapping(fields...))
}
