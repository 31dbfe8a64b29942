package yamltree

import (
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// RenameFix returns the fix that gives the field at p another key, and leaves
// its value and comments as they are. It returns none if the mapping has that
// key already, or if the change would reach other fields through an anchor.
func (p Place) RenameFix(message, key string) []errtypes.Fix {
	e := p.entryUnder(p.stream.root)
	if e == nil || p.index >= 0 || e.merged || e.repeated || p.parent.Node().Get(key) != nil {
		return nil
	}
	text := p.stream.source.Text()
	start, end := e.start, e.keyEnd
	if e.keyStyle.quoted() {
		start, end = start+1, end-1
	}
	if start > end || string(text[start:end]) != p.key {
		return nil // The key has an escape, an anchor or a tag.
	}
	text = slices.Concat(text[:start], []byte(key), text[end:])
	result, err := Parse(p.stream.source.With(text), Options{})
	if err != nil || !result.root.Equal(p.parent.replacedIn(p.stream.root, renamed(p.parent.Node(), p.key, key))) {
		return nil
	}
	return p.stream.source.Fix(message, text)
}

func renamed(mapping *Node, from, to string) *Node {
	var fields []Field
	for key, value := range mapping.Fields() {
		if key == from {
			key = to
		}
		fields = append(fields, Field{key, value})
	}
	return Mapping(fields...)
}

// replacedIn returns a copy of root with value at p, which must exist.
func (p Place) replacedIn(root, value *Node) *Node {
	holder := root
	if p.parent != nil {
		holder = p.parent.entryUnder(root).value
	}
	changed := *holder
	changed.entries = slices.Clone(holder.entries)
	changed.entries[p.indexIn(holder)].value = value
	if p.parent == nil {
		return &changed
	}
	return p.parent.replacedIn(root, &changed)
}
