package components

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// changes are an edit of a list of arguments, whatever its form. The maps are keyed by
// the index of an entry.
type changes struct {
	entries []entry
	rewrite map[int]Arg
	drop    map[int]bool
	add     []Arg
}

func newChanges(entries []entry) *changes {
	return &changes{entries: entries, rewrite: map[int]Arg{}, drop: map[int]bool{}}
}

func (c *changes) indexesOf(flag string) []int {
	var indexes []int
	for i, e := range c.entries {
		if !e.Stray && e.Flag() == flag {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// touched returns the indexes of the entries that change, in order.
func (c *changes) touched() []int {
	indexes := slices.AppendSeq(slices.Collect(maps.Keys(c.rewrite)), maps.Keys(c.drop))
	slices.Sort(indexes)
	return indexes
}

// extend adds parts to the list, with commas between its items, that an entry holds.
func (c *changes) extend(i int, parts string) {
	arg, rewritten := c.rewrite[i]
	if !rewritten {
		arg = Arg{c.entries[i].Name, c.entries[i].Value}
	}
	if before := strings.TrimRight(arg.Value, ", \r\n"); before != "" {
		parts = before + "," + parts
	}
	c.rewrite[i] = Arg{arg.Name, parts}
}

// startEdit returns no changes yet, or why the list is not fit to be edited.
func (a *Args) startEdit() (*changes, error) {
	if len(a.places) == 0 && a.holder.Form != Words {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the arguments have no place in a document"}
	}
	for _, at := range a.places {
		if err := formFault(at, a.holder.Form); err != nil {
			return nil, err
		}
	}
	return newChanges(a.entries()), nil
}

func formFault(at yamltree.Place, form Form) error {
	kind, hint := yamltree.KindSequence, ""
	switch form {
	case Mapping:
		kind, hint = yamltree.KindMapping, `in this API version, each argument is a "name: value" line`
	case NameValues:
		hint = `in this API version, each argument is an item with "name:" and "value:"`
	case GateMap:
		kind = yamltree.KindMapping
	case Pairs:
		if isScalar(at) {
			return nil
		}
	case Words:
	}
	var f *errtypes.Finding
	if errors.As(at.Expect(kind), &f) {
		if hint != "" {
			f.Hint = hint
		}
		return f
	}
	for _, item := range at.Items() {
		if form == NameValues {
			if err := itemFault(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// itemFault reports an item of names and values that an edit could misread.
func itemFault(item yamltree.Place) error {
	for key := range item.Node().Fields() {
		if meant := phrase.Closest(key, []string{"name", "value"}); meant != "" && item.Node().Get(meant) == nil {
			return item.Key(key).KeyFinding(errtypes.UnknownField, "the key of this argument is mistyped", "write "+meant)
		}
	}
	return item.Expect(yamltree.KindMapping)
}

// write carries out the changes, all or none.
func (a *Args) write(c *changes) error {
	for _, i := range c.touched() {
		if e := c.entries[i]; e.TwoWords && a.program.Component == "" {
			f := a.flagAt(e).Breaks(nil, "it is not known whether this program takes the next word as the flag's value", "write them as one word, --name=value")
			f.Reason = errtypes.Ambiguous
			return f
		}
	}
	if len(a.places) == 0 {
		a.words = a.editedWords(c)
		return nil
	}
	var streams []*yamltree.Stream
	for _, at := range a.places {
		if !slices.Contains(streams, at.Stream()) {
			streams = append(streams, at.Stream())
		}
	}
	return yamltree.EditAll(streams, func() error { return a.writeYAML(c) })
}

// respell returns the words of an entry that becomes arg, or nil if they stay as they are.
func (a *Args) respell(e entry, arg Arg) []string {
	isSwitch := a.program.flags().Arity(kubeflags.Canonical(arg.Name)) == kubeflags.Switch
	switch name := e.prefix + arg.Name; {
	case e.TwoWords && (isSwitch || kubeflags.LooksLikeFlag(arg.Value)):
		return []string{name + "=" + arg.Value}
	case arg.Name == e.Name && arg.Value == e.Text():
		return nil
	case e.TwoWords:
		return []string{name, arg.Value}
	case e.Bare && arg.Value == "true":
		return []string{name}
	default:
		return []string{name + e.operator + arg.Value}
	}
}

// editedWords returns a plain command line after the changes.
func (a *Args) editedWords(c *changes) []string {
	var words []string
	next := 0
	for i, e := range c.entries {
		var spelled []string
		if arg, ok := c.rewrite[i]; ok {
			spelled = a.respell(e, arg)
		}
		if spelled != nil || c.drop[i] {
			words = append(append(words, a.words[next:e.word]...), spelled...)
			if next = e.word + 1; e.TwoWords {
				next++
			}
		}
	}
	words = append(words, a.words[next:]...)
	added := make([]string, len(c.add))
	for i, arg := range c.add {
		added[i] = "--" + arg.Name + "=" + arg.Value
	}
	return slices.Insert(words, a.endOfFlags(words), added...)
}

// endOfFlags returns the index of the "--" after which no word is a flag, or else the number of words.
func (a *Args) endOfFlags(words []string) int {
	first := a.firstArgument(words)
	if i := slices.Index(words[first:], "--"); i >= 0 {
		return first + i
	}
	return len(words)
}

func (a *Args) writeYAML(c *changes) error {
	list := a.listPlace()
	// From the end, so that a removal does not move the items that are yet to do.
	for _, i := range slices.Backward(c.touched()) {
		var err error
		if arg, ok := c.rewrite[i]; ok {
			err = a.rewrite(c.entries[i], arg)
		} else {
			err = a.drop(c.entries[i])
		}
		if err != nil {
			return err
		}
	}
	return a.add(list, c.add)
}

func (a *Args) drop(e entry) error {
	switch {
	case e.TwoWords:
		return errors.Join(e.value.Delete(), e.whole.Delete())
	case e.form == Pairs && slices.Contains(a.places, e.whole): // A lone string.
		return e.whole.Set(yamltree.Sequence())
	}
	return e.whole.Delete()
}

func (a *Args) rewrite(e entry, arg Arg) error {
	if e.form == Words || e.form == Pairs {
		switch words := a.respell(e, arg); {
		case words == nil:
			return nil
		case len(words) == 2:
			return errors.Join(e.whole.Set(yamltree.String(words[0])), e.value.Set(yamltree.String(words[1])))
		case e.TwoWords:
			return errors.Join(e.whole.Set(yamltree.String(words[0])), e.value.Delete())
		default:
			return e.whole.Set(yamltree.String(words[0]))
		}
	}
	value := a.scalar(arg.Value)
	if e.value.Node().Len() > 0 {
		return e.value.Expect(value.Kind())
	}
	if arg.Name == e.Name {
		return e.value.Set(value)
	}
	if arg.Value != e.Value {
		if err := e.value.Set(value); err != nil {
			return err
		}
	}
	if e.form == Mapping {
		return e.whole.Rename(arg.Name)
	}
	return e.whole.Key("name").Set(yamltree.String(arg.Name))
}

// scalar returns a value with the type that the form gives it.
func (a *Args) scalar(value string) *yamltree.Node {
	if a.holder.Form == GateMap && (value == "true" || value == "false") {
		return yamltree.Bool(value == "true")
	}
	return yamltree.String(value)
}

func (a *Args) add(list yamltree.Place, args []Arg) error {
	var items []*yamltree.Node
	for _, arg := range args {
		switch value := a.scalar(arg.Value); a.holder.Form {
		case Mapping, GateMap:
			if err := list.Key(arg.Name).Set(value); err != nil {
				return err
			}
		case NameValues:
			items = append(items, yamltree.Mapping(yamltree.Field{Key: "name", Value: yamltree.String(arg.Name)}, yamltree.Field{Key: "value", Value: value}))
		case Pairs:
			items = append(items, yamltree.String(arg.Name+"="+arg.Value))
		case Words:
			items = append(items, yamltree.String("--"+arg.Name+"="+arg.Value))
		}
	}
	switch n := list.Node(); {
	case len(items) == 0:
		return nil
	case a.holder.Form == Words:
		return a.addWords(list, items)
	case n.Text() != "":
		return list.Set(yamltree.Sequence(slices.Insert(items, 0, yamltree.String(n.Text()))...))
	case n.Kind() == yamltree.KindString:
		return list.Set(yamltree.Sequence(items...))
	}
	return list.Append(items...)
}

// addWords adds to the list, unless a "--" ends the flags before that.
func (a *Args) addWords(list yamltree.Place, items []*yamltree.Node) error {
	words, _ := a.commandLine()
	end := a.endOfFlags(words)
	for _, at := range a.places {
		if end < at.Node().Len() {
			return at.Insert(end, items...)
		}
		end -= at.Node().Len()
	}
	return list.Append(items...)
}
