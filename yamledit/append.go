package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Append adds values to the end of the list at path, and creates the list if it
// is missing or null. Each value is one item, of a type that [Document.Set] takes.
// A slice is one item too: to add its elements, copy them to a []any and spread that.
//
// If the list already has these values, next to each other and in this order,
// nothing changes. So Append is safe to repeat. To add an item a second time,
// use a JSON patch.
func (d *Document) Append(path string, values ...any) error {
	return d.change(func(root yamltree.Place) error {
		list, err := follow(root, path, yamlpath.Path.Place)
		if err != nil {
			return err
		}
		end := list.Node().Len()
		items := make([]*yamltree.Node, len(values))
		for i, value := range values {
			if items[i], err = encode(value, list.Index(end+i), list.Index(end-1)); err != nil {
				return err
			}
		}
		var wrong *errtypes.Finding
		for i, item := range items {
			wrong = cmp.Or(wrong, mistyped(list.Index(end+i), nil, item))
		}
		appended := d.file.run.appended
		if appended == nil {
			appended = itemSets{}
		}
		if added, err := appended.appendNew(list, items); !added {
			return err
		}
		return d.file.harm(wrong)
	})
}

// itemSets holds the fingerprints of the items of the lists that were appended
// to, so that a series of appends does not search a list each time. Any other
// edit empties it.
type itemSets map[*yamltree.Node]map[string]bool

// appendNew appends items to list, unless it has them already.
func (s itemSets) appendNew(list yamltree.Place, items []*yamltree.Node) (added bool, err error) {
	has := s[list.Node()]
	if has == nil {
		has = fingerprints(list.Node())
	}
	allKnown := true
	for _, item := range items {
		id := item.Fingerprint()
		allKnown, has[id] = allKnown && has[id], true
	}
	if allKnown && hasRun(list.Node(), items) {
		return false, list.Unique()
	}
	if delete(s, list.Node()); strings.Contains(list.Path(), "[") {
		clear(s) // This may change an item of another list.
	}
	if err := list.Append(items...); err != nil {
		return false, err
	}
	s[list.Node()] = has
	return true, nil
}

// hasRun reports whether list has the items of run, in a row.
func hasRun(list *yamltree.Node, run []*yamltree.Node) bool {
	var seen []*yamltree.Node
	for _, item := range list.Items() {
		seen = append(seen, item)
		if len(seen) >= len(run) && slices.EqualFunc(seen[len(seen)-len(run):], run, (*yamltree.Node).Equal) {
			return true
		}
	}
	return false
}
