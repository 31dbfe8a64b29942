package yamltree

import (
	"strings"
)

// ListFields rewrites the mapping at each place as a list, in which "a: b"
// becomes an item that has a under keyField and b under valueField. Values,
// comments, anchors and aliases keep their text. Places that hold no mapping are
// left alone. It is an edit of its own, and cannot be part of an Edit.
func (s *Stream) ListFields(places []Place, keyField, valueField string) error {
	r := relister{planner: s.planner(), keyField: keyField, valueField: valueField}
	planned := map[int]bool{} // An alias can lead to one mapping from several places.
	var first Place
	want, err := s.drafted(func() error {
		for _, at := range places {
			e := at.entryUnder(s.root)
			if e == nil || e.value.kind != KindMapping {
				continue
			}
			if err := append(at.Duplicates(), at.Overrides()...).Err(); err != nil {
				return err
			}
			if e.value.style != alias && !planned[e.value.body] {
				planned[e.value.body] = true
				r.mapping(at, *e)
			}
			if err := at.store(Sequence(r.items(e.value.entries)...)); err != nil {
				return err
			}
			first = at
		}
		return nil
	})
	if err != nil || want == s.root {
		return err
	}
	return s.rewrite(r.splices, want, first)
}

// rewrite applies splices to the text, if that gives it the meaning of want.
func (s *Stream) rewrite(splices []splice, want *Node, at Place) error {
	if sortSplices(splices) {
		text := spliced(s.text, span{0, len(s.text)}, splices)
		if t, err := s.opts.parse(s.source.With(text), nil); err == nil && t.root.Equal(want) {
			s.adopt(t, text)
			return nil
		}
	}
	return at.unverified("write this field without anchors, aliases and tags")
}

// InSteps runs a function that makes several edits, each of which reads the text
// that the one before it left. If it fails, the stream is put back as it was.
func (s *Stream) InSteps(edits func() error) error {
	before := s.Source()
	err := edits()
	if err != nil && s.source != before {
		s.tree, _ = s.opts.parse(before, nil) // It has been parsed before.
		s.adopt(s.tree, before.Content())
		s.source = before
	}
	return err
}

// A relister plans the splices of ListFields.
type relister struct {
	planner
	keyField, valueField string
}

func (r *relister) items(fields []entry) []*Node {
	items := make([]*Node, len(fields))
	for i, e := range fields {
		items[i] = Mapping(Field{r.keyField, String(e.key)}, Field{r.valueField, e.value})
	}
	return items
}

// mapping plans the mapping that is the value of holder.
func (r *relister) mapping(at Place, holder entry) {
	root, _ := at.Steps()
	r.doc = root.entryUnder(r.stream.root).value
	lk := r.lookOf(holder.value, r.documentLook(r.doc))
	if holder.value.style == block {
		r.blockMapping(holder, lk)
	} else {
		r.flowMapping(holder.value, lk.inBrackets())
	}
}

func (r *relister) blockMapping(holder entry, lk look) {
	const dash = len("- ")
	from := r.src.column(holder.value.syntax()[0].start)
	// Nothing moves left, where a block scalar could swallow the comment below it.
	column := max(r.src.column(holder.start)+r.indentOf(KindMapping, KindSequence, nil, nil), from-dash)
	for _, e := range holder.value.syntax() {
		start := r.src.skipBlanksBack(e.start)
		if e.merge {
			items := Sequence(r.items(assignments([]entry{e}))...)
			r.splice(nil, start, e.value.end, spaces(column)+r.block(items, nil, lk, column))
			continue
		}
		r.splice(nil, start, e.keyEnd,
			spaces(column)+"- "+r.keyField+": "+quote(e.key, e.keyStyle, false)+r.newline+spaces(column+dash)+r.valueField)
		for line := r.src.nextLine(e.keyEnd); line < e.value.end; line = r.src.nextLine(line) {
			if !r.src.atLineEnd(line) {
				r.splice(nil, line, line, spaces(column+dash-from))
			}
		}
	}
}

func (r *relister) flowMapping(n *Node, lk look) {
	lk.multiline, lk.pad = false, ""
	r.splice(nil, n.body, n.body+1, "[")
	for _, e := range n.syntax() {
		if e.merge {
			var texts []string
			for _, item := range r.items(assignments([]entry{e})) {
				texts = append(texts, r.inline(item, nil, lk, ""))
			}
			r.splice(nil, e.start, e.value.end, strings.Join(texts, lk.comma))
			continue
		}
		named := lk
		if e.keyStyle.quoted() {
			named.values = e.keyStyle
		}
		name := r.flowEntry(KindMapping, entry{key: r.keyField, value: String(e.key)}, nil, 0, named, "")
		r.splice(nil, e.start, e.keyEnd, "{"+name+lk.comma+quote(r.valueField, valueKeyStyle(e, lk), true))
		r.splice(nil, e.value.end, e.value.end, gapAfter(e)+"}")
	}
	r.splice(nil, n.end-1, n.end, "]")
}

// valueKeyStyle returns the style for a key that takes the place of e's. Only a
// quoted key can do without a space after its colon.
func valueKeyStyle(e entry, lk look) style {
	if e.value.start() == e.keyEnd+1 && e.keyStyle.quoted() {
		return e.keyStyle
	}
	return lk.keys
}
