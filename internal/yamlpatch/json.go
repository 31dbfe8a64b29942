package yamlpatch

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Target is a value that JSON patches (RFC 6902) are applied to.
type Target struct {
	Root yamltree.Place
	// Name is what messages call Root, such as "the document".
	Name string
	// Writing, if it is set, is called before an operation writes to a place.
	// path holds the steps of the operation's JSON pointer.
	Writing func(at, operation yamltree.Place, path []string)
	// Vet, if it is set, may refuse a value that an operation is about to write. old is
	// what that replaces, or nil.
	Vet func(at, operation yamltree.Place, old, value *yamltree.Node) error

	copied int // what copies and moves have cost so far, in bytes
}

// Apply carries out a list of operations, as one edit.
func (t *Target) Apply(operations yamltree.Place) error {
	return t.Root.Stream().Edit(func() error {
		if operations.Node().Kind() != yamltree.KindSequence {
			return operations.Finding(errtypes.WrongType, "a JSON patch is a list of operations", "")
		}
		for _, item := range operations.Items() {
			if err := (operation{item, t}).run(); err != nil {
				return err
			}
		}
		return nil
	})
}

// An operation is one step of a JSON patch.
type operation struct {
	yamltree.Place // in the patch
	target         *Target
}

func (o operation) fail(key string, reason errtypes.Reason, message, hint string) error {
	return o.Key(key).Finding(reason, message, hint)
}

func (o operation) run() error {
	op, value := o.Node().Get("op").Text(), o.Node().Get("value")
	switch {
	case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, op):
		return o.fail("op", errtypes.InvalidValue, "the operation is not one of add, remove, replace, move, copy, test", "")
	case op == "move" || op == "copy":
		return o.transfer(op == "move")
	case op != "remove" && value == nil:
		return o.fail("value", errtypes.Required, "the operation needs a value", "")
	case op != "remove" && value.Omitted():
		return o.Key("value").Breaks(yamltree.RuleEmptyValue, "the key has no value", "give it one, or write null")
	case op == "add":
		return o.add(value)
	}
	at, path, err := o.existing("path")
	switch {
	case err != nil:
		return err
	case op == "replace":
		return o.set(at, path, value)
	case op == "remove" && len(path) == 0:
		return o.fail("path", errtypes.Unsupported, "a patch cannot remove a whole document", "")
	case op == "remove":
		return at.Delete()
	case !at.Node().Equal(value):
		return o.fail("value", errtypes.Conflict, "the test fails: "+o.describe(at)+" has another value", "")
	}
	return nil
}

func (o operation) add(value *yamltree.Node) error {
	path, err := o.pointer("path")
	if err != nil {
		return err
	}
	if len(path) == 0 {
		return o.set(o.target.Root, path, value)
	}
	holder, err := o.follow("path", path[:len(path)-1])
	if err != nil {
		return err
	}
	last := path[len(path)-1]
	switch i, isIndex := ListPosition(holder, last); {
	case holder.Node().Kind() == yamltree.KindMapping:
		return o.set(holder.Key(last), path, value)
	case isIndex && i <= holder.Node().Len():
		if err := o.vet(o.writing(holder.Index(i), path), nil, value); err != nil {
			return err
		}
		return holder.Insert(i, value)
	}
	return o.missing("path", holder, last)
}

func (o operation) set(at yamltree.Place, path []string, value *yamltree.Node) error {
	if err := o.vet(o.writing(at, path), at.Node(), value); err != nil {
		return err
	}
	return at.Set(value)
}

func (o operation) vet(at yamltree.Place, old, value *yamltree.Node) error {
	if o.target.Vet == nil {
		return nil
	}
	return o.target.Vet(at, o.Place, old, value)
}

// writing tells the target's owner that the operation writes to at, and returns at.
func (o operation) writing(at yamltree.Place, path []string) yamltree.Place {
	if o.target.Writing != nil {
		o.target.Writing(at, o.Place, path)
	}
	return at
}

func (o operation) transfer(move bool) error {
	source, from, err := o.existing("from")
	if err != nil {
		return err
	}
	to, err := o.pointer("path")
	if err != nil {
		return err
	}
	if move && len(from) <= len(to) && slices.Equal(from, to[:len(from)]) {
		if len(from) == len(to) {
			return nil
		}
		return o.fail("path", errtypes.Cycle, "a value cannot be moved into itself", "")
	}
	if move && len(from) == len(to) && slices.Equal(from[:len(from)-1], to[:len(to)-1]) {
		return o.moveWithin(from, to)
	}
	value, err := o.snapshot(source.Node(), len(to))
	if err != nil {
		return err
	}
	if move {
		if err := source.Delete(); err != nil {
			return err
		}
	}
	return o.add(value)
}

// moveWithin moves a value within its list or mapping, where it can keep its
// text and its comments.
func (o operation) moveWithin(from, to []string) error {
	last := len(to) - 1
	holder, err := o.follow("path", to[:last])
	if err != nil {
		return err
	}
	if holder.Node().Kind() == yamltree.KindMapping {
		target := o.writing(holder.Key(to[last]), to)
		if err := o.vet(target, target.Node(), holder.Node().Get(from[last])); err != nil {
			return err
		}
		if err := target.Delete(); err != nil {
			return err
		}
		return holder.Key(from[last]).Rename(to[last])
	}
	i, _ := ListPosition(holder, from[last])
	j, isIndex := ListPosition(holder, to[last])
	if to[last] == "-" {
		j-- // The index counts without the item that moves.
	}
	if !isIndex || j >= holder.Node().Len() {
		return o.missing("path", holder, to[last])
	}
	o.writing(holder.Index(j), to)
	return holder.Move(i, j)
}

// snapshot returns a copy of n that later operations leave alone, to be put at
// the given depth. Copies of copies grow exponentially, so their total is limited.
func (o operation) snapshot(n *yamltree.Node, depth int) (*yamltree.Node, error) {
	const nodeCost = 256 // about what a node takes in memory
	o.target.copied += nodeCost + len(n.Text())
	switch {
	case depth > limits.MaxDepth:
		return nil, limits.TooDeep(o.Position())
	case o.target.copied > limits.MaxBytes:
		return nil, limits.TooLarge("what the patch copies", o.Position())
	case n.Kind() <= yamltree.KindString:
		return n, nil
	}
	var items []*yamltree.Node
	for _, item := range n.Items() {
		item, err := o.snapshot(item, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if n.Kind() == yamltree.KindSequence {
		return yamltree.Sequence(items...), nil
	}
	var fields []yamltree.Field
	for key, value := range n.Fields() {
		o.target.copied += len(key)
		value, err := o.snapshot(value, depth+1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, yamltree.Field{Key: key, Value: value})
	}
	return yamltree.Mapping(fields...), nil
}

// pointer returns the steps of the JSON pointer (RFC 6901) under key.
func (o operation) pointer(key string) ([]string, error) {
	n := o.Node().Get(key)
	steps := strings.Split(n.Text(), "/")
	escapes := strings.Count(n.Text(), "~0") + strings.Count(n.Text(), "~1")
	if n.Kind() != yamltree.KindString || steps[0] != "" || strings.Count(n.Text(), "~") != escapes {
		return nil, o.fail(key, errtypes.InvalidValue, "the operation needs a JSON pointer here",
			"write it like /apiServer/certSANs/0, with ~1 for a slash in a key")
	}
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps[1:], nil
}

// ListPosition returns the index that a step of a JSON pointer means in a list.
// It returns false if there is no list at that place, or the step is no index.
func ListPosition(list yamltree.Place, step string) (int, bool) {
	switch {
	case list.Node().Kind() != yamltree.KindSequence:
		return 0, false
	case step == "-":
		return list.Node().Len(), true
	}
	i, ok := yamlpath.ParseIndex(step)
	return i, ok && i >= 0
}

// existing returns the value that the pointer under key leads to.
func (o operation) existing(key string) (yamltree.Place, []string, error) {
	path, err := o.pointer(key)
	if err != nil {
		return yamltree.Place{}, nil, err
	}
	at, err := o.follow(key, path)
	return at, path, err
}

func (o operation) follow(key string, path []string) (yamltree.Place, error) {
	at := o.target.Root
	for _, step := range path {
		next := at.Key(step)
		if i, ok := ListPosition(at, step); ok {
			next = at.Index(i)
		}
		if err := next.Unique(); err != nil {
			return at, err
		}
		if next.Node() == nil {
			return at, o.missing(key, at, step)
		}
		at = next
	}
	return at, nil
}

// missing returns the error for a step that leads nowhere from holder.
func (o operation) missing(key string, holder yamltree.Place, step string) error {
	return o.fail(key, errtypes.NotFound, o.describe(holder)+" has no "+phrase.Quote(step), holder.Node().Contents())
}

func (o operation) describe(at yamltree.Place) string {
	if at.Path() == "" {
		return o.target.Name
	}
	return at.Path()
}
