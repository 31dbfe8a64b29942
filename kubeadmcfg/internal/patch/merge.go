package patch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// applyMerge applies a merge patch. It records where in the patch each field
// comes from, and converts extra arguments if the patch has no API version.
func (t *patched) applyMerge(whole yamltree.Place, opts Options, release cluster.Release) error {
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
		list, keyed := keyedLists[path[len(path)-1]]
		merges := s != nil && keyed && patch.Node().Len() > 0 && (!opts.ReplaceLists || opts.MergeByName && list.byName)
		if kind == yamltree.KindSequence && !merges {
			t.noteReplaced(replacement{at: at, by: patch.KeyPosition(), asked: opts.ReplaceLists}, at.Node(), patch.Node())
		}
		switch isArgs := s == spec.ExtraArgs || s == spec.ArgMapping; {
		case isArgs && kind > yamltree.KindString && (convertArgs || kind == s.Kind):
			return true, t.mergeArgs(at, patch, merges)
		case merges && kind == yamltree.KindSequence:
			if path[len(path)-1] == "taints" {
				err = t.WriteDefaultTaints(at, release)
			}
			return true, cmp.Or(err, t.mergeItems(at, list, itemsOf(patch)))
		}
		for i, item := range patch.Items() {
			t.origins[at.Index(i).Path()] = item.Position()
		}
		return false, nil
	})
}

// An arg is an extra argument of a patch. A null value removes the flag.
type arg struct {
	name string
	item // in the form of a list
}

// argsOf reads the extra arguments of a patch, in either form.
func argsOf(patch yamltree.Place) (args []arg, removed map[string]bool, err error) {
	removed = map[string]bool{}
	for name, value := range patch.Node().Fields() {
		at := patch.Key(name)
		switch err := at.Expect(yamltree.KindString); {
		case err != nil:
			return nil, nil, err
		case value.Omitted():
			return nil, nil, at.Breaks(yamltree.RuleEmptyValue, "the flag has no value", `write null to remove it, or "" for an empty value`)
		case value.Kind() == yamltree.KindNull:
			removed[flagName(name)] = true
		default:
			listed := yamltree.Mapping(yamltree.Field{Key: "name", Value: yamltree.String(name)}, yamltree.Field{Key: "value", Value: value})
			args = append(args, arg{name, item{listed, at}})
		}
	}
	for _, item := range itemsOf(patch) {
		args = append(args, arg{nameField(item.value), item})
	}
	return args, removed, nil
}

// mergeArgs sets the flags that a patch names, in the form of the document. Unless
// merge is set, a list takes the place of all flags, and a value that of all gates.
func (t *patched) mergeArgs(at, patch yamltree.Place, merge bool) error {
	asMapping := t.APIVersion == spec.V1beta3
	if patch.Node().Kind() == yamltree.KindSequence && asMapping {
		if err := check.ValueFaults(patch, spec.ExtraArgs, spec.V1beta4).Err(); err != nil {
			return err
		}
	}
	args, removed, err := argsOf(patch)
	if err != nil {
		return err
	}
	for _, a := range args {
		// What depends on the component and its release is left to the check of the result.
		if f := finding.In(components.Program{}.Validate(components.Arg{Name: a.name})); f != nil && a.name != "" {
			return finding.At(f, a.from)
		}
	}
	list := components.Program{}.Args(components.Holder{Form: components.Mapping}, components.Place(at)) // It reads either form.
	if merge {
		keepPairs(args, list)
	} else if patch.Node().Kind() == yamltree.KindSequence {
		if !asMapping {
			return at.Set(patch.Node())
		}
		if err := at.Set(yamltree.Mapping()); err != nil {
			return err
		}
	}
	if f := document.FormFault(at, t.APIVersion); f != nil {
		return f
	}
	if asMapping {
		return mergeArgMapping(list, args, removed)
	}
	items := make([]item, len(args))
	for i, a := range args {
		items[i] = a.item
	}
	err = document.DeleteItems(at, func(old *yamltree.Node) bool { return removed[flags.name(old)] })
	return cmp.Or(err, t.mergeItems(at, flags, items))
}

func mergeArgMapping(list *components.Args, args []arg, removed map[string]bool) error {
	values, seen := make([]components.Arg, len(args)), map[string]bool{}
	for i, a := range args {
		if seen[flagName(a.name)] {
			return a.from.Finding(errtypes.Unsupported, "the flag is given twice, and the file is in v1beta3, which allows one value", spec.MigrateHint)
		}
		values[i], seen[flagName(a.name)] = components.Arg{Name: a.name, Value: a.value.Get("value").Text()}, true
	}
	return cmp.Or(list.Remove(slices.Collect(maps.Keys(removed))...), list.Merge(values))
}

// keepPairs gives each flag that holds "key=value" pairs the old ones that the patch
// does not name.
func keepPairs(args []arg, old *components.Args) {
	for _, name := range []string{"feature-gates", "node-labels", "runtime-config"} {
		named, first := map[string]bool{}, -1
		for i, a := range slices.Backward(args) {
			if value := a.value.Get("value"); flagName(a.name) == name && value.Kind() == yamltree.KindString {
				first = i
				for _, pair := range strings.Split(value.Text(), ",") {
					named[pairKey(pair)] = true
				}
			}
		}
		if first < 0 {
			continue
		}
		var kept []string
		for _, value := range old.Get(name) {
			kept = append(kept, strings.Split(value.Value, ",")...)
		}
		kept = slices.DeleteFunc(kept, func(pair string) bool { return pairKey(pair) == "" || named[pairKey(pair)] })
		if a := &args[first]; len(kept) > 0 {
			value := strings.TrimSuffix(strings.Join(append(kept, a.value.Get("value").Text()), ","), ",")
			a.value = overlay(a.value, yamltree.Mapping(yamltree.Field{Key: "value", Value: yamltree.String(value)}))
		}
	}
}

func pairKey(pair string) string {
	key, _, _ := strings.Cut(pair, "=")
	return strings.TrimPrefix(strings.TrimSpace(key), "kube:")
}
