package yamltree

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A look is the manner in which the text around an edit is written. Each
// collection refines the look of the one that holds it.
type look struct {
	keys, values style // how strings are quoted when they need not be

	flow, json    bool
	multiline     bool // an entry to a line
	trailingComma bool
	step          string // the indentation of a level, when multiline
	pad           string // inside the brackets, when not
	colon, comma  string // each with the space after it
}

// inBrackets returns the look of a flow collection that opens within lk.
func (lk look) inBrackets() look {
	if !lk.flow {
		lk.flow, lk.step, lk.colon, lk.comma = true, "  ", ": ", ", "
	}
	return lk
}

// lookUpTo returns the look of the last document, up to the one with index i,
// that is not empty.
func (p *planner) lookUpTo(i int) look {
	for ; i >= 0; i-- {
		if doc := p.stream.root.entries[i].value; doc.kind != KindNull {
			return p.documentLook(doc)
		}
	}
	return look{}
}

// documentLook returns the look of a document before anything in it is considered.
func (p *planner) documentLook(root *Node) look {
	if root.style != flow {
		return look{}
	}
	lk := look{multiline: true}.inBrackets()
	if p.lastJSON == root.body+1 || json.Valid(p.src[root.body:root.end]) {
		p.lastJSON = root.body + 1
		lk.keys, lk.values, lk.json = doubleQuoted, doubleQuoted, true
	}
	return p.lookOf(root, lk)
}

// sampleSize bounds the entries consulted for a look.
const sampleSize = 8

// lookOf returns the look of the collection c, taking from outer what c does not show.
func (p *planner) lookOf(c *Node, outer look) look {
	entries := c.syntax()
	if len(entries) == 0 {
		return outer
	}
	lk := outer
	if c.style == flow {
		lk = p.flowLook(c, outer)
	}
	var keys, values style
	for _, e := range entries[max(len(entries)-sampleSize, 0):] {
		if c.kind == KindMapping && keys != plain {
			keys = cmp.Or(chosenStyle(e.key, e.keyStyle, lk.flow), keys)
		}
		if e.value.kind == KindString && values != plain {
			values = cmp.Or(chosenStyle(e.value.text, e.value.style, lk.flow), values)
		}
	}
	lk.keys, lk.values = cmp.Or(keys, lk.keys), cmp.Or(values, lk.values)
	return lk
}

// chosenStyle returns s if it shows what the writer of text prefers, and zero
// if there was no choice.
func chosenStyle(text string, s style, inFlow bool) style {
	if s == plain || s.quoted() && canBePlain(text, inFlow) {
		return s
	}
	return unwritten
}

func (p *planner) flowLook(c *Node, lk look) look {
	entries := c.syntax()
	first, last := entries[0], entries[len(entries)-1]
	lk = lk.inBrackets()
	switch {
	case p.src.startsLine(first.start):
		lk.multiline, lk.trailingComma = true, p.commaAfter(last) >= 0
		if step, ok := strings.CutPrefix(p.src.indentation(first.start), p.src.indentation(c.body)); ok {
			lk.step = step
		}
	case c.kind == KindSequence && first.value.style == flow && first.value.Len() > 0:
		// KYAML opens a list and its first mapping on one line.
		lk.multiline = p.src.startsLine(first.value.syntax()[0].start)
	default:
		lk.multiline, lk.pad = false, spaces(min(len(p.gapBefore(c, 0)), 1))
	}
	if c.kind == KindMapping && first.keyStyle.quoted() && !first.value.style.empty() {
		if lk.colon, lk.comma = ": ", ", "; first.value.start() == first.keyEnd+1 {
			lk.colon, lk.comma = ":", ","
		}
	}
	if len(entries) > 1 {
		if gap := string(p.gapBefore(c, 1)); gap == "," || gap == ", " {
			lk.comma = gap
		}
	}
	return lk
}

// A nesting is a kind of block collection within another, below a node.
type nesting struct {
	below        *Node
	outer, inner Kind
}

// indentOf returns how far to indent a block collection of kind inner within
// one of kind outer. holder and value are an example to follow, or nil.
func (p *planner) indentOf(outer, inner Kind, holder, value *Node) int {
	if holder != nil && holder.style == block && value != nil && value.style == block && value.kind == inner {
		return p.src.column(value.body) - p.src.column(holder.body)
	}
	for _, below := range []*Node{p.doc, p.stream.root} {
		at := nesting{below, outer, inner}
		indent, known := p.indents[at]
		if !known {
			if indent = p.firstIndent(at); p.indents == nil {
				p.indents = map[nesting]int{}
			}
			p.indents[at] = indent
		}
		if indent >= 0 {
			return indent
		}
	}
	if outer == KindMapping && inner == KindSequence {
		return 0 // Kubernetes does not indent lists.
	}
	return 2
}

// firstIndent returns how far the first such nesting is indented, or -1.
func (p *planner) firstIndent(at nesting) int {
	c := at.below
	if c == nil || c.style != block && c != p.stream.root {
		return -1
	}
	for _, e := range c.syntax() {
		if c.style == block && e.value.style == block && c.kind == at.outer && e.value.kind == at.inner {
			return max(p.src.column(e.value.body)-p.src.column(e.start), 0)
		}
		if indent := p.firstIndent(nesting{e.value, at.outer, at.inner}); indent >= 0 {
			return indent
		}
	}
	return -1
}
