package yamledit

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Document is one document of a [File]. Its edits change that File.
type Document struct {
	file *File
	root yamltree.Place
}

// Get returns the value at path. If there is none, the error has the reason
// [errtypes.NotFound], and lists what is there.
func (d *Document) Get(path string) (Value, error) {
	at, err := d.follow(path, yamlpath.Path.Existing)
	if err == nil {
		err = at.Duplicates().Err()
	}
	if err != nil {
		return Value{}, err
	}
	return Value{Field: at.Path(), Position: at.Position(), node: at.Snapshot()}, nil
}

// Set puts value at path, and creates the mappings above it that are missing.
// It does not create list items: use [Document.Append] for that.
//
// value is anything that [encoding/json.Marshal] takes, such as a string, a struct,
// a [Raw] or a [Value]. A string stays a string: "on" and "1.30" are written in
// quotes. Any part that the old and the new value share keeps its text and
// comments.
func (d *Document) Set(path string, value any) error {
	return d.edit(func() error {
		at, err := d.follow(path, yamlpath.Path.Place)
		if err != nil {
			return err
		}
		n, err := encode(value, at)
		if err != nil {
			return err
		}
		return at.Set(n)
	})
}

// Append adds values to the end of the list at path, and creates the list if it
// is missing or null. Each value is one item, of a type that [Document.Set] takes.
// A slice is one item too: to add its elements, copy them to a []any and spread that.
//
// If the list already has these values, next to each other and in this order,
// nothing changes. So Append is safe to repeat. To add an item a second time,
// use a JSON patch.
func (d *Document) Append(path string, values ...any) error {
	if err := d.selected(); err != nil {
		return err
	}
	return d.file.Edit(func() error {
		list, err := d.follow(path, yamlpath.Path.Place)
		if err != nil {
			return err
		}
		items := make([]*yamltree.Node, len(values))
		for i, value := range values {
			if items[i], err = encode(value, list); err != nil {
				return err
			}
		}
		return d.file.appended.appendNew(list, items)
	})
}

// Delete removes the field or list item at path, with the comments on its lines. If
// there is none, the error has the reason [errtypes.NotFound]. Inside [File.Edit],
// that error fails the whole edit, so call [Document.Get] first if the value may be
// missing.
func (d *Document) Delete(path string) error {
	return d.edit(func() error {
		at, err := d.follow(path, yamlpath.Path.Existing)
		switch {
		case err != nil:
			return err
		case at.Path() == d.root.Path():
			return at.Finding(errtypes.Unsupported, "a whole document cannot be deleted", "name a field or a list item")
		}
		return at.Delete()
	})
}

func (d *Document) selected() error {
	if d == nil || d.file == nil {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the Document is not initialised", Hint: "get it from File.Document"}
	}
	return d.file.parsed()
}

// edit makes any change but an Append.
func (d *Document) edit(change func() error) error {
	if err := d.selected(); err != nil {
		return err
	}
	clear(d.file.appended)
	return d.file.Edit(change)
}

func (d *Document) follow(path string, find func(yamlpath.Path, yamltree.Place) (yamltree.Place, error)) (yamltree.Place, error) {
	if err := d.selected(); err != nil {
		return yamltree.Place{}, err
	}
	steps, err := yamlpath.Parse(path)
	if err != nil {
		return yamltree.Place{}, err
	}
	return find(steps, d.root)
}

// itemSets holds the fingerprints of the items of the lists that were appended
// to, so that a series of appends does not search a list each time. Any other
// edit empties it.
type itemSets map[*yamltree.Node]map[string]bool

// appendNew appends items to list, unless it has them already.
func (s itemSets) appendNew(list yamltree.Place, items []*yamltree.Node) error {
	has := s[list.Node()]
	if has == nil {
		has = map[string]bool{}
		for _, item := range list.Node().Items() {
			has[item.Fingerprint()] = true
		}
	}
	allKnown := true
	for _, item := range items {
		id := item.Fingerprint()
		allKnown, has[id] = allKnown && has[id], true
	}
	if allKnown && hasRun(list.Node(), items) {
		return list.Unique()
	}
	if delete(s, list.Node()); strings.Contains(list.Path(), "[") {
		clear(s) // This may change an item of another list.
	}
	if err := list.Append(items...); err != nil {
		return err
	}
	s[list.Node()] = has
	return nil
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
