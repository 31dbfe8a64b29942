package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// applyMerge applies a merge patch. It records where in the patch each field
// comes from, and converts extra arguments if the patch has no API version.
func (t *patched) applyMerge(whole yamltree.Place, byName bool) error {
	convertArgs := !isSet(whole.Key("apiVersion"))
	return yamlpatch.Merge(t.Place, whole, func(at, patch yamltree.Place, path []string) (done bool, err error) {
		kind := patch.Node().Kind()
		if header := len(path) == 1 && (path[0] == "kind" || path[0] == "apiVersion"); header || kind == yamltree.KindNull {
			return header, nil
		}
		s := t.shapeAt(path...)
		t.origins[at.Path()] = patch.KeyPosition()
		if s != nil { // Only a field that kubeadm has can be mistyped.
			t.written = append(t.written, path)
		}
		if !byName && kind == yamltree.KindSequence {
			t.noteReplaced(at, patch, path)
		}
		switch {
		case convertArgs && s == extraArgs && kind == yamltree.KindMapping:
			return true, mappingIntoList(t.args(at), patch)
		case convertArgs && s == argMapping && kind == yamltree.KindSequence:
			return true, listIntoMapping(at, patch, byName)
		case byName && kind == yamltree.KindSequence && t.namedItems(path) != "":
			return true, t.mergeByName(at, patch)
		}
		for i, item := range patch.Items() {
			t.origins[at.Index(i).Path()] = item.Position()
		}
		return false, nil
	})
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

// listIntoMapping replaces a mapping by the arguments of a list, or with keep
// adds them to it.
func listIntoMapping(at, patch yamltree.Place, keep bool) error {
	if err := valueFaults(patch, extraArgs, v1beta4).Err(); err != nil {
		return err
	}
	var fields []yamltree.Field
	for name, value := range at.Node().Fields() {
		if keep {
			fields = append(fields, yamltree.Field{Key: name, Value: value})
		}
	}
	seen := map[string]bool{}
	for _, a := range (argList{Place: patch}).all() {
		if seen[a.name] {
			return a.whole.Finding(errtypes.Unsupported, "the flag is given twice, and the file is in v1beta3, which allows one value", migrateHint)
		}
		seen[a.name] = true
		fields = append(fields, yamltree.Field{Key: a.name, Value: yamltree.String(a.value.Node().Text())})
	}
	return at.Set(yamltree.Mapping(fields...))
}
