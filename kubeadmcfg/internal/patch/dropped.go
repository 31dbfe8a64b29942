package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// A replacement is a list or a mapping that a patch wrote over.
type replacement struct {
	at    yamltree.Place
	lost  []string          // the members that the new value lacked
	by    errtypes.Position // in the patch
	asked bool              // the caller or the operation asked for it
}

// keyedListAt returns the keyed list that stands at a place, if one does.
func keyedListAt(at yamltree.Place) (keyedList, bool) {
	path := at.Path()
	list, ok := keyedLists[path[strings.LastIndexByte(path, '.')+1:]]
	return list, ok
}

// members returns the keys of a mapping, or what tells the items of a list apart.
func members(at yamltree.Place, n *yamltree.Node) map[string]bool {
	list, keyed := keyedListAt(at)
	if !keyed {
		list.name = (*yamltree.Node).Fingerprint
	}
	has := map[string]bool{}
	for key := range n.Fields() {
		has[key] = true
	}
	for _, item := range n.Items() {
		has[list.name(item)] = true
	}
	return has
}

// noteReplaced records what is lost when value takes the place of old.
func (t *patched) noteReplaced(r replacement, old, value *yamltree.Node) {
	kept := members(r.at, value)
	for _, name := range slices.Sorted(maps.Keys(members(r.at, old))) {
		if !kept[name] {
			r.lost = append(r.lost, name)
		}
	}
	t.replaced = append(t.replaced, r)
	for key, inner := range old.Fields() {
		if kept[key] && inner.Len() > 0 {
			t.noteReplaced(replacement{at: r.at.Key(key), by: r.by, asked: r.asked}, inner, value.Get(key))
		}
	}
}

// dropped reports the lost members that no later patch brought back. That is an
// error, unless it was asked for.
func (t *patched) dropped() errtypes.Findings {
	var findings errtypes.Findings
	for _, r := range t.replaced {
		has := members(r.at, r.at.Node())
		lost := slices.DeleteFunc(r.lost, func(name string) bool { return has[name] })
		if len(lost) == 0 {
			continue
		}
		f := errtypes.Finding{
			Reason: finding.ReasonDropped, Field: r.at.Path(), Position: r.by,
			Message: "the patch replaces the whole value, and so drops " + describe(r.at, lost),
			Hint:    "repeat in the patch what is to stay, or ask for lists to be replaced",
		}
		if r.asked {
			f.Severity, f.Hint = errtypes.Warning, ""
		}
		findings = append(findings, f)
	}
	return findings
}

// describe names the members of a keyed list. It only counts those of any other
// value, because they may be credentials.
func describe(at yamltree.Place, members []string) string {
	const mostListed = 50
	list, keyed := keyedListAt(at)
	if !keyed {
		return fmt.Sprintf("%d of its entries", len(members))
	}
	quoted := make([]string, len(members))
	for i, name := range members {
		name, _, _ = strings.Cut(name, "=")
		quoted[i] = phrase.Quote(name)
	}
	return "these " + list.items + ": " + phrase.List(quoted, mostListed)
}
