package yamltree

import "strings"

// Lines are added and removed together with the break before them. That way the
// last line of a file needs no special care, with or without its own break.

// blockHunk plans a hunk of a block collection. With keepComments, the comments
// of the removed entries stay behind.
func (p *planner) blockHunk(sc *scope, h hunk, removed []entry, lk look, keepComments bool) {
	c := sc.holder
	entries := c.syntax()
	if h.to-h.from == len(entries) && len(h.added) == 0 {
		p.emptyBlock(sc, removed, lk)
		return
	}
	column := p.src.column(entries[0].start)
	lineBreak := p.newline + spaces(column)
	var last *Node // the old value whose text will end where the hunk does
	if h.from > 0 {
		last = entries[h.from-1].value
	}
	for i, e := range h.added {
		if last = nil; h.texts[i] != "" {
			last = entries[e.from-1].value
		} else {
			h.texts[i] = p.blockEntry(c.kind, e, c, max(h.from-1, 0), lk, column)
		}
	}
	text := strings.Join(h.texts, lineBreak)

	switch {
	case len(h.added) == 0:
	case h.from > 0:
		at := p.entryEnd(entries[h.from-1])
		p.splice(sc, at, at, lineBreak+text)
	case len(removed) > 0:
		p.splice(sc, removed[0].start, p.entryEnd(removed[0]), text)
		removed = removed[1:]
	default:
		at := entries[0].start
		if c.kind == KindSequence {
			at = p.itemStart(sc, 0)
		}
		p.splice(sc, at, at, text+lineBreak)
	}
	p.removeEntries(sc, removed, keepComments)
	// A block scalar would lose its final break at the end of a file that has none.
	if last != nil && last.lastLeaf().style.blockScalar() && h.to > 0 && p.entryEnd(entries[h.to-1]) == len(p.src) {
		p.splice(sc, len(p.src), len(p.src), p.newline)
	}
}

// entryEnd returns the end of the last line of a block entry, counting the
// comments that are indented under it.
func (p *planner) entryEnd(e entry) int {
	column := p.src.column(e.start)
	end := p.src.lineEnd(e.value.end)
	for {
		next := p.src.skipSpace(end)
		if p.src.at(next) != '#' || p.src.column(next) <= column {
			return end
		}
		end = p.src.lineEnd(next)
	}
}

func (p *planner) removeEntries(sc *scope, entries []entry, keepComments bool) {
	pulledUp := -1 // the offset of what took the place of the last entry removed
	for _, e := range entries {
		end := p.entryEnd(e)
		if e.start == pulledUp || !p.src.startsLine(e.start) || p.src.lineStart(e.start) == 0 {
			// There is no break before it to take: it follows a dash, or starts the file.
			pulledUp = p.src.skipSpace(end)
			p.splice(sc, e.start, pulledUp, "")
			continue
		}
		var left strings.Builder
		if keepComments {
			for _, comment := range p.commentsLeftIn(e, end) {
				left.WriteString(p.newline + p.src.indentation(e.start) + comment)
			}
		}
		p.splice(sc, p.src.endOfLineAbove(e.start), end, left.String())
	}
}

// emptyBlock writes {} or [] for a block collection that loses its last entry.
func (p *planner) emptyBlock(sc *scope, removed []entry, lk look) {
	c := sc.holder
	text := p.inline(&Node{kind: c.kind}, nil, lk, "")
	if p.replaceableInPlace(sc.parent, c) {
		p.splice(sc.parent, c.body, p.src.lineEnd(c.end), text)
		return
	}
	p.splice(sc.parent, c.lead, c.lead, " "+text)
	p.removeEntries(sc.parent, removed, false)
}

// replaceableInPlace reports whether one line can stand where the block
// collection c starts. Under a key it belongs on the key's line instead.
func (p *planner) replaceableInPlace(sc *scope, c *Node) bool {
	return sc.parent == nil || !p.src.endsLine(c.lead)
}
