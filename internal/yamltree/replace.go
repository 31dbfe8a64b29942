package yamltree

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
)

// isOctal reports whether a number is written like the file mode 0644.
func isOctal(number buffer) bool {
	return len(number) > 1 && number[0] == '0' && len(bytes.Trim(number, "01234567")) == 0
}

// replace plans to write want in the place of old, the value of the one entry
// in sc. An anchor on old stays.
func (p *planner) replace(sc *scope, old, want *Node, lk look) {
	if want.kind == KindString && old.kind == KindString && p.rewriteLines(sc, old, want.text) {
		p.dropTag(sc, old, want)
		return
	}
	if old.style == flow && len(old.syntax()) == 0 && old.kind == want.kind && p.commentsBetween(old, 0, 0) {
		p.fillBrackets(sc, old, want, lk)
		return
	}
	p.dropTag(sc, old, want)
	if old.style == keyOnly {
		p.addColon(sc, old)
	}
	if asBlock(want, old, lk) {
		p.replaceWithBlock(sc, old, want, lk)
		return
	}

	indent := ""
	if want.Len() > 0 && (lk.multiline || old.style == flow && bytes.ContainsAny(p.src[old.body:old.end], "\r\n")) {
		indent = p.src.indentation(old.body)
	}
	if old.kind == KindString && old.style.quoted() && want.kind == KindString {
		lk.values = old.style // even if the old value had no choice
	}
	text := p.inline(want, old, lk, indent)
	if sc.holder.style == block && (old.style == plain || old.style == omitted) && p.src.atLineEnd(old.end) {
		text = cmp.Or(p.literalBlock(want, old, p.src.column(sc.holder.syntax()[sc.from].start)), text)
	}
	if old.kind == KindNumber && want.kind == KindNumber && !want.hasSpelling() && isOctal(p.src[old.body:old.end]) {
		if mode, err := strconv.ParseUint(text, 10, 32); err == nil {
			text = fmt.Sprintf("%#o", mode)
		}
	}
	switch {
	case old.style.empty():
		p.splice(sc, old.end, old.end, " "+text)
	case old.style == block && !p.replaceableInPlace(sc, old):
		p.splice(sc, old.lead, old.lead, " "+text)
		p.removeEntries(sc, old.syntax(), false)
	case old.style.blockScalar():
		p.splice(sc, old.body, old.end, text+p.afterHeader(old))
	case p.src.at(old.end) == '#':
		p.splice(sc, old.body, old.end, text+" ")
	default:
		p.splice(sc, old.body, old.end, text)
	}
}

// replaceWithBlock plans to write want as a block collection.
func (p *planner) replaceWithBlock(sc *scope, old, want *Node, lk look) {
	column := 0
	if sc.parent != nil {
		column = p.src.column(sc.holder.syntax()[sc.from].start) + p.indentOf(sc.holder.kind, want.kind, nil, nil)
	}
	afterDash := sc.parent != nil && sc.holder.kind == KindSequence && old.props == nil
	switch {
	case afterDash && !old.style.blockScalar() && !p.src.endsLine(old.lead):
		p.splice(sc, old.body, old.end, p.block(want, nil, lk, p.src.column(old.body)))
		return
	case afterDash && old.style == omitted && p.src.atLineEnd(old.end):
		p.splice(sc, old.end, old.end, spaces(column-p.src.column(old.end))+p.block(want, nil, lk, column))
		return
	case sc.parent == nil && !old.style.empty() && !old.style.blockScalar() && p.src.startsLine(old.body):
		p.splice(sc, p.src.lineStart(old.body), old.end, p.block(want, nil, lk, 0))
		return
	}

	// The block goes on the lines below, so a comment stays beside the key.
	end := p.src.lineEnd(old.end)
	switch {
	case old.style.empty():
	case old.style == block && p.src.endsLine(old.lead):
		p.removeEntries(sc, old.syntax(), false)
		end = p.entryEnd(old.syntax()[len(old.syntax())-1])
	case old.style.blockScalar():
		p.splice(sc, p.src.skipBlanksBack(old.body), old.end, p.afterHeader(old))
	case p.src.startsLine(old.body) && p.src.atLineEnd(old.end):
		p.splice(sc, p.src.endOfLineAbove(old.body), old.end, "")
	case p.src.at(old.end) == '#':
		p.splice(sc, old.body, old.end, "")
	default:
		p.splice(sc, p.src.skipBlanksBack(old.body), old.end, "")
	}
	p.splice(sc, end, end, p.newline+spaces(column)+p.block(want, nil, lk, column))
}

// dropTag removes a tag that would give want another meaning.
func (p *planner) dropTag(sc *scope, old, want *Node) {
	if old.props == nil || old.props.tag == "" || old.props.tag == "!!str" && want.kind == KindString {
		return
	}
	switch {
	case old.props.anchor != "":
		p.splice(sc, old.props.start, old.lead, "&"+old.props.anchor)
	case sc.holder.style == flow:
		p.splice(sc, old.props.start, min(p.src.skipBlanks(old.lead), old.body), "")
	default:
		p.splice(sc, p.src.skipBlanksBack(old.props.start), old.lead, "")
	}
}

// addColon completes a key that stands alone.
func (p *planner) addColon(sc *scope, old *Node) {
	text := ":"
	if sc.holder.style == block {
		text = p.newline + spaces(p.src.column(sc.holder.syntax()[sc.from].start)) + text
	}
	p.splice(sc, old.end, old.end, text)
}

// header returns the span of a block scalar's indicators, such as "|2-".
func (s buffer) header(n *Node) span {
	end := n.body + 1
	for bytes.IndexByte([]byte("+-123456789"), s.at(end)) >= 0 {
		end++
	}
	return span{n.body, end}
}

// afterHeader returns the comment on the first line of a block scalar, if any.
func (p *planner) afterHeader(n *Node) string {
	end := p.src.header(n).end
	if p.src.at(end) == '#' {
		return " " + string(p.src[end:p.src.lineEnd(end)])
	}
	return string(p.src[end:p.src.lineEnd(end)])
}
