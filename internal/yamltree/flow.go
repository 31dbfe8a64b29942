package yamltree

import (
	"bytes"
	"strings"
)

// flowHunk plans a hunk of a collection in brackets: flow YAML, JSON or KYAML.
func (p *planner) flowHunk(sc *scope, h hunk, lk look) {
	c := sc.holder
	entries := c.syntax()
	model := max(h.from-1, 0)
	indent := ""
	if lk.multiline || p.src.startsLine(entries[model].start) {
		indent = p.src.indentation(entries[model].start)
	}
	texts := h.texts
	for i, e := range h.added {
		if texts[i] == "" {
			texts[i] = p.flowEntry(c.kind, e, c, model, lk, indent)
		}
	}

	emptied := h.to-h.from == len(entries) && len(texts) == 0
	switch {
	case emptied && !p.commentsBetween(c, 0, len(entries)):
		p.splice(sc, c.body+1, c.end-1, "")
	case p.onOwnLines(entries[sc.from:sc.to]):
		p.flowLines(sc, h, texts, indent)
	default:
		p.flowRun(sc, h, texts, p.separator(c, model, lk))
	}
}

// fillBrackets plans to put the entries of want into old, whose brackets hold
// only comments. The closing one is therefore on a line of its own.
func (p *planner) fillBrackets(sc *scope, old, want *Node, lk look) {
	lk = lk.inBrackets()
	indent := p.src.indentation(old.end-1) + lk.step
	if first := p.src.skipSpace(old.body + 1); p.src.startsLine(first) {
		indent = p.src.indentation(first)
	}
	texts := make([]string, want.Len())
	for i, e := range want.entries {
		texts[i] = p.newline + indent + p.flowEntry(want.kind, e, nil, 0, lk, indent)
	}
	text := strings.Join(texts, ",")
	if lk.trailingComma {
		text += ","
	}
	at := p.src.endOfLineAbove(old.end - 1)
	p.splice(sc, at, at, text)
}

// commaAfter returns the offset of the comma after a flow entry, or -1.
func (p *planner) commaAfter(e entry) int {
	if i := p.src.nextToken(e.value.end); p.src.at(i) == ',' {
		return i
	}
	return -1
}

func (p *planner) onOwnLines(entries []entry) bool {
	for _, e := range entries {
		end := p.src.skipBlanks(e.value.end)
		if p.src.at(end) == ',' {
			end++
		} else if p.commaAfter(e) >= 0 {
			return false
		}
		if !p.src.startsLine(e.start) || !p.src.endsLine(end) {
			return false
		}
	}
	return true
}

// flowLines adds and removes whole lines, so that comments stay beside their entries.
func (p *planner) flowLines(sc *scope, h hunk, texts []string, indent string) {
	entries := sc.holder.syntax()
	// Without a trailing comma, as in JSON, the last entry must not get one.
	bareEnd := h.to == len(entries) && p.commaAfter(entries[h.to-1]) < 0
	var at int
	switch {
	case h.from == 0 && sc.holder.kind == KindSequence:
		at = p.src.endOfLineAbove(p.itemStart(sc, 0))
	case h.from == 0:
		at = p.src.endOfLineAbove(entries[0].start)
	default:
		before := entries[h.from-1]
		at = p.src.lineEnd(before.value.end)
		if comma := p.commaAfter(before); comma < 0 {
			p.splice(sc, before.value.end, before.value.end, gapAfter(before)+",")
		} else if bareEnd && len(texts) == 0 {
			p.splice(sc, comma, comma+1, "")
		}
	}
	for i, text := range texts {
		if i < len(texts)-1 || !bareEnd {
			text += ","
		}
		p.splice(sc, at, at, p.newline+indent+text)
	}
	for _, e := range entries[h.from:h.to] {
		p.splice(sc, p.src.endOfLineAbove(e.start), p.src.lineEnd(e.value.end), "")
	}
}

// flowRun plans a hunk among entries that share lines.
func (p *planner) flowRun(sc *scope, h hunk, texts []string, separator string) {
	entries := sc.holder.syntax()
	text := strings.Join(texts, separator)
	var gone span // the removed entries with their separators
	switch {
	case h.from > 0:
		before := entries[h.from-1]
		gone = span{before.value.end, entries[h.to-1].value.end}
		if len(texts) > 0 {
			text = separator + text
		}
		text = gapAfter(before) + text
	case h.to < len(entries):
		gone = span{entries[0].start, entries[h.to].start}
		if len(texts) > 0 {
			text += separator
		}
	default:
		gone = span{entries[0].start, entries[h.to-1].value.end}
	}
	if h.from == h.to || !p.commentsBetween(sc.holder, h.from, h.to) {
		p.splice(sc, gone.start, gone.end, text)
		return
	}

	// Take out only the entries and their commas, and leave the comments.
	p.splice(sc, gone.start, gone.start, text)
	for _, e := range entries[h.from:h.to] {
		p.splice(sc, e.start, e.value.end, "")
		if comma := p.commaAfter(e); comma >= 0 {
			p.splice(sc, comma, comma+1, "")
		}
	}
}

// gapAfter returns the space that must come between an omitted value and a comma.
func gapAfter(e entry) string {
	if e.value.style == flowPair {
		e = e.value.syntax()[0]
	}
	if e.value.style == omitted {
		return " "
	}
	return ""
}

// gapBefore returns the text between the entry with index i, or the closing
// bracket, and what precedes it.
func (p *planner) gapBefore(c *Node, i int) buffer {
	entries := c.syntax()
	start, end := c.body+1, c.end-1
	if i > 0 {
		start = entries[i-1].value.end
	}
	if i < len(entries) {
		end = entries[i].start
	}
	return p.src[start:end]
}

// commentsBetween reports whether a comment stands before, between or after the
// entries from one index up to another.
func (p *planner) commentsBetween(c *Node, from, to int) bool {
	for i := from; i <= to; i++ {
		if bytes.IndexByte(p.gapBefore(c, i), '#') >= 0 {
			return true
		}
	}
	return false
}

// separator returns the text to put between a new entry and its neighbour.
func (p *planner) separator(c *Node, neighbour int, lk look) string {
	if start := c.syntax()[neighbour].start; p.src.startsLine(start) {
		return "," + p.newline + p.src.indentation(start)
	}
	return lk.comma
}
