package yamledit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Document is one document of a [File], or one item of a List in it. Its edits change
// that File. It stays the same document when others are added or removed.
type Document struct {
	file *File
	id   int // of the document

	// For an item of a List: where it was last seen, and what it is.
	isItem bool
	item   int
	object Selector
}

// Get returns the value at path. If there is none, the error has the reason
// [errtypes.NotFound], and lists what is there.
func (d *Document) Get(path string) (Value, error) {
	at, err := d.root()
	if err == nil {
		at, err = follow(at, path, yamlpath.Path.Existing)
	}
	if err == nil {
		err = at.Duplicates().Err()
	}
	if at.Stream() != nil {
		err = cmp.Or(at.Stream().Err(), err)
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
// a [Raw], an [Input] or a [Value]. A string stays a string: "on" and "1.30" are written
// in quotes. Any part that the old and the new value share keeps its text and comments.
//
// In a Kubernetes object, a value of a type that its field cannot have is refused.
func (d *Document) Set(path string, value any) error {
	return d.edit(func(root yamltree.Place) error {
		at, err := follow(root, path, yamlpath.Path.Place)
		if err != nil {
			return err
		}
		n, err := encode(value, at, at)
		if err != nil {
			return err
		}
		if err := d.file.harm(mistyped(at, at.Node(), n)); err != nil {
			return err
		}
		return at.Set(n)
	})
}

// Delete removes the field or list item at each path, with the comments on its lines. All
// the paths are followed first, so an index means the item that has it now.
//
// If there is no such value, the error has the reason [errtypes.NotFound]. Inside
// [File.Edit], that error fails the whole edit, so call [Document.Get] first if the value
// may be missing.
func (d *Document) Delete(path string, more ...string) error {
	return d.edit(func(root yamltree.Place) error {
		type target struct {
			yamltree.Place
			steps []yamltree.Step
		}
		var targets []target
		_, top := root.Steps()
		for _, path := range append([]string{path}, more...) {
			at, err := follow(root, path, yamlpath.Path.Existing)
			if err != nil {
				return err
			}
			_, steps := at.Steps()
			if len(steps) == len(top) {
				return at.Finding(errtypes.Unsupported, "the path is the whole document", "name a field or a list item, or remove the document")
			}
			targets = append(targets, target{at, steps})
		}
		// From the last to the first, no deletion shifts the next one.
		backwards := func(a, b target) int {
			return slices.CompareFunc(b.steps, a.steps, func(a, b yamltree.Step) int {
				return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
			})
		}
		slices.SortFunc(targets, backwards)
		for _, t := range slices.CompactFunc(targets, func(a, b target) bool { return backwards(a, b) == 0 }) {
			if err := t.Delete(); err != nil {
				return err
			}
		}
		return nil
	})
}

// Format prints the kind and name of the document under every verb, and none of its values.
func (d Document) Format(w fmt.State, _ rune) {
	var object Selector
	if root, err := d.root(); err == nil {
		object = identify(root.Node())
	}
	fmt.Fprintf(w, "yamledit.Document(%s)", object.describe())
}

// root returns where the document is now.
func (d *Document) root() (yamltree.Place, error) {
	if d == nil || d.file.parsed() != nil {
		return yamltree.Place{}, &errtypes.Finding{Reason: errtypes.Required, Message: "the Document is not initialised", Hint: "get it from File.Document"}
	}
	i, found := slices.BinarySearch(d.file.ids, d.id)
	root := d.file.stream.Document(i)
	if found && d.isItem {
		root, found = d.findItem(root.Key("items"))
	}
	if !found {
		return root, d.file.finding(yamltree.RuleNotFound, "the document is no longer in the file", "select it again")
	}
	return root, nil
}

func (d *Document) findItem(list yamltree.Place) (yamltree.Place, bool) {
	if item := list.Index(d.item); item.Node() != nil && identify(item.Node()) == d.object {
		return item, true
	}
	var same []int
	for i, item := range list.Node().Items() {
		if identify(item) == d.object {
			same = append(same, i)
		}
	}
	if len(same) != 1 {
		return list, false
	}
	d.item = same[0]
	return list.Index(d.item), true
}

// edit makes any change but an Append.
func (d *Document) edit(change func(root yamltree.Place) error) error {
	if d != nil && d.file != nil {
		clear(d.file.run.appended)
	}
	return d.change(change)
}

func (d *Document) change(change func(root yamltree.Place) error) error {
	root, err := d.root()
	if err != nil {
		return d.fail(err)
	}
	d.file.contents = nil
	if d.file.objects == nil && !d.isItem { // Nothing depends on what the object is called.
		return d.file.step(func() error { return change(root) })
	}
	was, wasList, wasEmpty := identify(root.Node()), manifest.IsList(root.Node()), root.Node().Kind() == yamltree.KindNull
	err = d.file.step(func() error { return change(root) })
	switch d.object = identify(root.Node()); {
	case wasList || manifest.IsList(root.Node()), wasEmpty != (root.Node().Kind() == yamltree.KindNull):
		d.file.objects = nil
	case d.object != was:
		d.file.objects.rename(d)
	}
	return err
}

// fail returns err, and makes the edit under way fail with it.
func (d *Document) fail(err error) error {
	if d != nil && d.file != nil {
		d.file.run.failed = cmp.Or(d.file.run.failed, err)
	}
	return err
}

func follow(root yamltree.Place, path string, find func(yamlpath.Path, yamltree.Place) (yamltree.Place, error)) (yamltree.Place, error) {
	steps, err := yamlpath.Parse(path)
	if err != nil {
		return root, err
	}
	return find(steps, root)
}
