package patch

import (
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// namedItems returns what the items at a path are called, if they go by name.
func namedItems(d document.Document, path []string) string {
	if len(path) == 0 || d.ShapeAt(path...) == nil {
		return ""
	}
	switch path[len(path)-1] {
	case "extraArgs", "kubeletExtraArgs":
		return "flags"
	case "extraVolumes":
		return "volumes"
	case "extraEnvs":
		return "variables"
	}
	return ""
}

// namesIn returns the names of a list's items, or the keys of a mapping, in order.
func namesIn(n *yamltree.Node) (names []string, has map[string]bool) {
	has = map[string]bool{}
	add := func(name string) {
		if !has[name] {
			names, has[name] = append(names, name), true
		}
	}
	for name := range n.Fields() {
		add(name)
	}
	for _, item := range n.Items() {
		add(item.Get("name").Text())
	}
	return names, has
}

// A replacedList is a list of named items that a patch wrote over.
type replacedList struct {
	at    yamltree.Place
	items string            // what they are called
	lost  []string          // the names that the new list lacked
	by    errtypes.Position // in the patch
}

// noteReplaced records that the value at a place is about to become that of patch.
func (t *patched) noteReplaced(at, patch yamltree.Place, path []string) {
	if items := namedItems(t.Document, path); items != "" {
		old, _ := namesIn(at.Node())
		_, kept := namesIn(patch.Node())
		lost := slices.DeleteFunc(old, func(name string) bool { return kept[name] })
		t.replaced = append(t.replaced, replacedList{at, items, lost, patch.KeyPosition()})
	}
}

// dropped warns of the lost items that no later patch brought back.
func (t *patched) dropped() errtypes.Findings {
	const mostListed = 50
	var warnings errtypes.Findings
	for _, list := range t.replaced {
		_, has := namesIn(list.at.Node())
		var names []string
		for _, name := range list.lost {
			if !has[name] {
				names = append(names, phrase.Quote(name))
			}
		}
		if len(names) > 0 {
			warnings = append(warnings, errtypes.Finding{
				Severity: errtypes.Warning, Reason: finding.ReasonDropped, Field: list.at.Path(), Position: list.by,
				Message: "the patch replaces the whole list, and so drops these " + list.items + ": " + phrase.List(names, mostListed),
				Hint:    "to keep them, use a merge patch and merge by name: --merge-by-name on the command line",
			})
		}
	}
	return warnings
}

// mergeByName makes the items of patch the only ones with their names in the
// list at a place. Each takes the place of an old one, or else goes last.
func (t *patched) mergeByName(at, patch yamltree.Place) error {
	if err := at.Expect(yamltree.KindSequence); err != nil {
		return err
	}
	wanted := map[string]int{}
	for _, item := range patch.Items() {
		name := item.Node().Get("name").Text()
		if name == "" {
			return item.Finding(errtypes.Required, "the item has no name, so it cannot be merged by name", "")
		}
		wanted[name]++
	}
	err := document.DeleteItems(at, func(item *yamltree.Node) bool {
		name := item.Get("name").Text()
		room, named := wanted[name]
		if named {
			wanted[name]--
		}
		return named && room <= 0
	})
	if err != nil {
		return err
	}
	slots := map[string][]int{}
	for i, item := range at.Node().Items() {
		name := item.Get("name").Text()
		slots[name] = append(slots[name], i)
	}
	for _, item := range patch.Items() {
		name, i := item.Node().Get("name").Text(), at.Node().Len()
		if free := slots[name]; len(free) > 0 {
			i, slots[name] = free[0], free[1:]
			err = at.Index(i).Set(item.Node())
		} else {
			err = at.Append(item.Node())
		}
		if err != nil {
			return err
		}
		t.origins[at.Index(i).Path()] = item.Position()
	}
	return nil
}
