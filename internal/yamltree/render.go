package yamltree

import (
	"cmp"
	"slices"
	"strings"
)

// New text is written after a model: the value in the same position in a
// neighbouring item, or the value that is being replaced. Where there is no
// model, which is nil, the look of the surroundings decides.

func brackets(kind Kind) (opening, closing string) {
	if kind == KindMapping {
		return "{", "}"
	}
	return "[", "]"
}

// asBlock reports whether n is to be written as a block collection. An empty
// model says nothing, because {} is how a block file writes that too.
func asBlock(n, model *Node, lk look) bool {
	return n.Len() > 0 && !lk.flow && (model.Len() == 0 || model.style != flow)
}

// counterpart returns the model for e, given the model of e's collection and,
// for a list, the index of the item to follow.
func counterpart(kind Kind, e entry, model *Node, item int) *Node {
	switch {
	case model.Kind() != kind || model.Len() == 0 || model.style == alias:
		return nil
	case kind == KindSequence:
		return model.entries[item].value
	}
	return model.Get(e.key)
}

// ordered returns the entries of n, with the keys that model also has in model's order.
func ordered(n, model *Node) []entry {
	entries := slices.Clone(n.entries)
	shared := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return n.kind != KindMapping || model.find(e.key) < 0 })
	slices.SortFunc(shared, func(a, b entry) int { return cmp.Compare(model.find(a.key), model.find(b.key)) })
	for i := 0; len(shared) > 0; i++ {
		if model.find(entries[i].key) >= 0 {
			entries[i], shared = shared[0], shared[1:]
		}
	}
	return entries
}

// block writes a collection whose entries start at column. The first line is
// not indented and the last has no break.
func (p *planner) block(n, model *Node, lk look, column int) string {
	if model != nil && model.style == block {
		lk = p.lookOf(model, lk)
	}
	texts := make([]string, n.Len())
	for i, e := range ordered(n, model) {
		texts[i] = p.blockEntry(n.kind, e, model, 0, lk, column)
	}
	return strings.Join(texts, p.newline+spaces(column))
}

// blockEntry writes an entry of a block collection of the given kind, which is
// modelled on like.
func (p *planner) blockEntry(kind Kind, e entry, like *Node, item int, lk look, column int) string {
	if e.moved {
		return p.copyEntry(e, column)
	}
	model := counterpart(kind, e, like, item)
	lead := "-"
	if kind == KindMapping {
		lead = quote(e.key, lk.keys, false) + ":"
	}
	if text := p.literalBlock(e.value, model, column); text != "" {
		return lead + " " + text
	}
	if !asBlock(e.value, model, lk) {
		return lead + " " + p.inline(e.value, model, lk, spaces(column))
	}
	inner := column + p.indentOf(kind, e.value.kind, like, model)
	if kind == KindMapping {
		return lead + p.newline + spaces(inner) + p.block(e.value, model, lk, inner)
	}
	inner = max(inner, column+len("- "))
	return lead + spaces(inner-column-1) + p.block(e.value, model, lk, inner)
}

// inline writes a scalar, or a collection in brackets, that starts on a line
// with the given indentation.
func (p *planner) inline(n, model *Node, lk look, indent string) string {
	switch n.kind {
	case KindNull:
		return "null"
	case KindString:
		if model.Kind() == KindString {
			lk.values = cmp.Or(chosenStyle(model.text, model.style, lk.flow), lk.values)
		}
		return quote(n.text, lk.values, lk.flow)
	case KindMapping, KindSequence:
		return p.bracketed(n, model, lk, indent)
	default:
		return n.spelled(lk.json)
	}
}

func (p *planner) bracketed(n, model *Node, lk look, indent string) string {
	opening, closing := brackets(n.kind)
	if n.Len() == 0 {
		return opening + closing
	}
	// KYAML, which is known by its trailing commas, keeps the brackets of a list
	// of mappings on the lines of their braces.
	cuddled := lk.trailingComma && n.kind == KindSequence && n.entries[0].value.kind == KindMapping
	if model.Len() > 0 && model.style == flow {
		lk = p.lookOf(model, lk)
		cuddled = model.kind == KindSequence && !p.src.startsLine(model.entries[0].start)
	}
	lk = lk.inBrackets()

	before, between, after, inner := lk.pad, lk.comma, lk.pad, indent
	if lk.multiline && !cuddled {
		inner += lk.step
		before, between, after = p.newline+inner, ","+p.newline+inner, p.newline+indent
		if lk.trailingComma {
			after = "," + after
		}
	}
	texts := make([]string, n.Len())
	for i, e := range ordered(n, model) {
		texts[i] = p.flowEntry(n.kind, e, model, 0, lk, inner)
	}
	return opening + before + strings.Join(texts, between) + after + closing
}

// flowEntry is blockEntry for a collection in brackets.
func (p *planner) flowEntry(kind Kind, e entry, like *Node, item int, lk look, indent string) string {
	text := p.inline(e.value, counterpart(kind, e, like, item), lk, indent)
	if kind != KindMapping {
		return text
	}
	key := quote(e.key, lk.keys, true)
	if key == e.key {
		return key + ": " + text // only a quoted key can do without the space
	}
	return key + lk.colon + text
}
