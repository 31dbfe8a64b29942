package patch

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// applyMerge applies a merge patch. It records where in the patch each field
// comes from, and converts extra arguments if the patch has no API version.
func (t *patched) applyMerge(whole yamltree.Place, byName bool) error {
	convertArgs := !document.IsSet(whole.Key("apiVersion"))
	return yamlpatch.Merge(t.Place, whole, func(at, patch yamltree.Place, path []string) (done bool, err error) {
		kind := patch.Node().Kind()
		if header := len(path) == 1 && (path[0] == "kind" || path[0] == "apiVersion"); header || kind == yamltree.KindNull {
			return header, nil
		}
		s := t.ShapeAt(path...)
		t.origins[at.Path()] = patch.KeyPosition()
		if s != nil { // Only a field that kubeadm has can be mistyped.
			t.written = append(t.written, path)
		}
		if !byName && kind == yamltree.KindSequence {
			t.noteReplaced(at, patch, path)
		}
		switch {
		case convertArgs && s == spec.ExtraArgs && kind == yamltree.KindMapping:
			return true, mappingIntoList(t.ArgsAt(at), patch)
		case convertArgs && s == spec.ArgMapping && kind == yamltree.KindSequence:
			return true, listIntoMapping(at, patch, byName)
		case byName && kind == yamltree.KindSequence && namedItems(t.Document, path) != "":
			return true, t.mergeByName(at, patch)
		}
		for i, item := range patch.Items() {
			t.origins[at.Index(i).Path()] = item.Position()
		}
		return false, nil
	})
}

// mappingIntoList gives a mapping the effect on a list that it has on a mapping.
func mappingIntoList(args document.ArgList, patch yamltree.Place) error {
	if err := args.Editable(); err != nil {
		return err
	}
	for name := range patch.Node().Fields() {
		if err := patch.Key(name).Expect(yamltree.KindString); err != nil {
			return err
		}
	}
	return args.UpdateList(patch.Node())
}

// listIntoMapping replaces a mapping by the arguments of a list, or with keep
// adds them to it.
func listIntoMapping(at, patch yamltree.Place, keep bool) error {
	if err := check.ValueFaults(patch, spec.ExtraArgs, spec.V1beta4).Err(); err != nil {
		return err
	}
	var fields []yamltree.Field
	for name, value := range at.Node().Fields() {
		if keep {
			fields = append(fields, yamltree.Field{Key: name, Value: value})
		}
	}
	seen := map[string]bool{}
	for _, a := range (document.ArgList{Place: patch}).All() {
		if seen[a.Name] {
			return a.Whole.Finding(errtypes.Unsupported, "the flag is given twice, and the file is in v1beta3, which allows one value", spec.MigrateHint)
		}
		seen[a.Name] = true
		fields = append(fields, yamltree.Field{Key: a.Name, Value: yamltree.String(a.Value.Node().Text())})
	}
	return at.Set(yamltree.Mapping(fields...))
}
