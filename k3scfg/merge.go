package k3scfg

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An entry is a key as one of the files has it.
type entry struct {
	key     string // without its "+"
	appends bool
	value   value
}

// A value is what a key holds, or one item of that.
type value struct {
	node  *yamltree.Node
	text  string
	field string
	file  int
	// at leads to the value, unless it is hidden: a later key of its file is
	// spelled the same, and at leads to that one.
	at     yamltree.Place
	hidden bool
}

// entries yields the keys of all files in the order in which the node reads them.
func (f *File) entries() iter.Seq[entry] { return f.entriesWhere(func(string) bool { return true }) }

func (f *File) entriesOf(keys ...string) iter.Seq[entry] {
	return f.entriesWhere(func(k string) bool { return slices.Contains(keys, k) })
}

func (f *File) entriesWhere(wanted func(key string) bool) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i, stream := range f.all() {
			root, last := stream.Document(0), map[string]*yamltree.Node{}
			for written, node := range root.Node().Written() {
				if wanted(strings.TrimSuffix(written, "+")) {
					last[written] = node
				}
			}
			for written, node := range root.Node().Written() {
				if last[written] == nil {
					continue
				}
				key, appends := strings.CutSuffix(written, "+")
				at := root.Key(written)
				if !yield(entry{key, appends, value{node, strings.TrimSpace(node.Text()), at.Path(), i, at, last[written] != node}}) {
					return
				}
			}
		}
	}
}

// namesOf returns the key, and any other name under which the program reads it.
func (f *File) namesOf(key string) []string {
	if other := otherNames()[key]; other != "" && f.reads(other) {
		return []string{key, other}
	}
	return []string{key}
}

// inEffect returns the entries of a key, under any of its names, that no later one
// replaces.
func (f *File) inEffect(key string) []entry {
	var found []entry
	for e := range f.entriesOf(f.namesOf(key)...) {
		if !e.appends {
			found = slices.DeleteFunc(found, func(old entry) bool { return old.key == e.key })
		}
		found = append(found, e)
	}
	return found
}

// items returns the values that the node passes to the flag of a key.
func (f *File) items(key string) []value {
	var items []value
	entries := f.inEffect(key)
	for _, e := range entries {
		v := e.value
		switch kind := v.node.Kind(); {
		case kind == yamltree.KindSequence:
			for i, n := range v.node.Items() {
				items = append(items, value{n, strings.TrimSpace(n.Text()), fmt.Sprintf("%s[%d]", v.field, i), v.file, v.at.Index(i), v.hidden})
			}
		case kind != yamltree.KindNull || len(entries) == 1:
			items = append(items, v)
		}
	}
	return items
}

// values returns what the flag of a key holds in the end. A flag for one value
// keeps the last, and some lists are also split at commas.
func (f *File) values(key string) []value {
	items := f.items(key)
	switch flags()[key].form {
	case list:
		return items
	case commaList:
		var parts []value
		for _, item := range items {
			if item.isTemplate() {
				parts = append(parts, item)
				continue
			}
			for _, part := range strings.Split(item.text, ",") {
				item.text = part
				parts = append(parts, item)
			}
		}
		return parts
	}
	return items[max(len(items)-1, 0):]
}

// given is values without those that are empty.
func (f *File) given(key string) []value {
	return slices.DeleteFunc(f.values(key), func(v value) bool { return v.text == "" })
}

// first returns the first of a key's given values, or the zero value.
func (f *File) first(key string) value { return append(f.given(key), value{})[0] }

// last returns the last of a key's given values, or the zero value.
func (f *File) last(key string) value {
	values := append([]value{{}}, f.given(key)...)
	return values[len(values)-1]
}

func (f *File) isOn(key string) bool {
	on, _ := strconv.ParseBool(f.last(key).text) // The check of the keys reports an error.
	return on
}

func (f *File) isOff(key string) bool {
	on, err := strconv.ParseBool(f.last(key).text)
	return err == nil && !on
}

// written returns the text of the value in its file.
func (v value) written() string {
	stream := v.at.Stream()
	extent := stream.Extent(v.node)
	return string(stream.Source().Content()[extent.Start:extent.End])
}

func (v value) isTemplate() bool { return placeholder.In(v.text) }

func (v value) position() errtypes.Position {
	if stream := v.at.Stream(); v.hidden && v.node.Kind() != yamltree.KindNull {
		return stream.Source().Position(stream.Extent(v.node).Start)
	}
	return v.at.Position()
}

// finding returns a finding at v, which has no rule yet.
func (v value) finding(message, hint string, others ...value) *errtypes.Finding {
	f := v.place(&errtypes.Finding{Message: message, Hint: hint})
	for _, other := range others {
		f.Related = append(f.Related, other.position())
	}
	return f
}

// place gives a finding the place of v.
func (v value) place(f *errtypes.Finding) *errtypes.Finding {
	f.Field, f.Position = v.field, v.position()
	if !v.hidden {
		_, f.End = v.at.Range()
	}
	return f
}
