package yamltree

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/limits"
)

// Most files are simple: one document of block mappings and lists in ASCII, with
// words for keys, each scalar starting beside its key or dash, and no escapes.
// Such text means what it seems to, so it is read in one pass, without the YAML
// library. This reader reports no errors. At the first thing that is not simple
// it gives up, and the library reads the whole text.

// maxSimpleKey is well below the 1,024 characters that YAML allows a key.
const maxSimpleKey = 512

// A simpleReader builds the same nodes as the locator. Its methods return nil or
// false to give up.
type simpleReader struct {
	src     buffer
	next    int     // the offset of the next key or dash
	column  int     // its column, or -1 at the end of the text
	pending []entry // of the collections that are still open
}

// readSimple returns the root of the only document, which is nested depth levels deep.
func readSimple(src buffer, depth int) *Node {
	r := simpleReader{src: src, pending: make([]entry, 0, 16)}
	if r.findToken(0); r.column < 0 {
		return nil
	}
	if n := r.collection(0, depth+1); r.column < 0 {
		return n
	}
	return nil
}

func isPrintable(c byte) bool { return ' ' <= c && c <= '~' }

// isWordByte reports whether c means nothing to YAML, wherever it stands in a word.
func isWordByte(c byte) bool { return isBase64[c] == 1 || c == '.' || c == '_' }

func (r *simpleReader) skipSpaces(i int) int {
	for r.src.at(i) == ' ' {
		i++
	}
	return i
}

// lineAfter returns the start of the next line, if only spaces and a comment stand before it.
func (r *simpleReader) lineAfter(i int) (next int, ok bool) {
	if i = r.skipSpaces(i); r.src.at(i) == '#' && (i == 0 || r.src[i-1] <= ' ') {
		for isPrintable(r.src.at(i)) {
			i++
		}
	}
	if r.src.has(i, "\r\n") {
		i++
	}
	return min(i+1, len(r.src)), i == len(r.src) || r.src[i] == '\n'
}

// findToken moves to the first token from the start of a line on.
func (r *simpleReader) findToken(line int) {
	for line < len(r.src) {
		r.next = r.skipSpaces(line)
		r.column = r.next - line
		var blank bool
		if line, blank = r.lineAfter(r.next); !blank {
			return
		}
	}
	r.next, r.column = len(r.src), -1
}

// endLine moves to the next line's token, if the line has no more after i.
func (r *simpleReader) endLine(i int) bool {
	line, ok := r.lineAfter(i)
	if ok {
		r.findToken(line)
	}
	return ok
}

// isIndicator reports whether c stands at i, with a space or the line's end after it.
func (r *simpleReader) isIndicator(i int, c byte) bool {
	return r.src.at(i) == c && r.src.at(i+1) <= ' '
}

// keyEnd returns the offset of the colon after the key at start, or 0.
func (r *simpleReader) keyEnd(start int) int {
	i := start
	for isWordByte(r.src.at(i)) || i > start && r.src.at(i) == '-' {
		i++
	}
	if i == start || i-start > maxSimpleKey || !r.isIndicator(i, ':') {
		return 0
	}
	return i
}

// collection reads the mapping or list whose first entry is next.
func (r *simpleReader) collection(lead, depth int) *Node {
	if depth > limits.MaxDepth {
		return nil
	}
	n := &Node{kind: KindMapping, style: block, lead: lead, body: r.next}
	if r.isIndicator(r.next, '-') {
		n.kind = KindSequence
	}
	first, column := len(r.pending), r.column
	for r.column == column && (n.kind == KindMapping || r.isIndicator(r.next, '-')) {
		e := entry{start: r.next}
		if n.kind == KindSequence {
			e.value = r.value(e.start+len("-"), n.kind, depth)
		} else if r.key(&e) {
			e.value = r.value(e.keyEnd+len(":"), n.kind, depth)
		}
		if e.value == nil || r.column > column {
			return nil
		}
		r.pending, n.end = append(r.pending, e), e.value.end
	}
	n.setEntries(slices.Clone(r.pending[first:]))
	r.pending = r.pending[:first]
	return n
}

func (r *simpleReader) key(e *entry) bool {
	if e.keyEnd = r.keyEnd(e.start); e.keyEnd == 0 {
		return false
	}
	e.key, e.keyStyle = string(r.src[e.start:e.keyEnd]), plain
	var key Node
	return key.resolvePlain(e.key) && key.kind == KindString
}

// value reads what follows the colon or dash of the next entry, which ends at lead.
func (r *simpleReader) value(lead int, in Kind, depth int) *Node {
	body, column := r.skipSpaces(lead), r.column
	switch {
	case r.endLine(lead):
		if r.column > column || r.column == column && in == KindMapping && r.isIndicator(r.next, '-') {
			return r.collection(lead, depth+1)
		}
		return &Node{style: omitted, lead: lead, body: lead, end: lead}
	case in == KindSequence && r.keyEnd(body) > 0:
		r.next, r.column = body, column+body-r.next
		return r.collection(lead, depth+1)
	}
	n := &Node{lead: lead, body: body}
	if !r.inline(n, depth) || !r.endLine(n.end) {
		return nil
	}
	return n
}

// inline reads the scalar or the empty collection at n.body.
func (r *simpleReader) inline(n *Node, depth int) bool {
	switch c := r.src[n.body]; {
	case r.src.has(n.body, "{}"), r.src.has(n.body, "[]"):
		if n.kind, n.style, n.end, n.entries = KindSequence, flow, n.body+2, []entry{}; c == '{' {
			n.kind = KindMapping
		}
		return depth < limits.MaxDepth
	case c == '"', c == '\'':
		if n.kind, n.style = KindString, singleQuoted; c == '"' {
			n.style = doubleQuoted
		}
		n.end = r.src.base64End(n.body + 1)
		digits := n.end
		for ; r.src.at(n.end) != c; n.end++ {
			if b := r.src.at(n.end); !isPrintable(b) || b == '\\' {
				return false
			}
		}
		n.text, n.masked = r.text(span{n.body + 1, n.end}, digits)
		n.end++
		return true
	case isWordByte(c), c == '-' && !r.isIndicator(n.body, '-'):
		return r.plain(n)
	}
	return false
}

// plain reads the unquoted scalar at n.body. kubectl folds a long one at a space.
func (r *simpleReader) plain(n *Node) bool {
	lines := make([]string, 0, 1)
	for start := n.body; start > 0; start = r.continuation(n.end) {
		digits := r.src.base64End(start)
		for n.end = digits; isPrintable(r.src.at(n.end)) && !r.isIndicator(n.end, ':') && !r.src.has(n.end, " #"); {
			n.end++
		}
		n.end = r.src.skipBlanksBack(n.end)
		line, masked := r.text(span{start, n.end}, digits)
		lines, n.masked = append(lines, line), masked && len(lines) == 0
	}
	text := strings.Join(lines, " ")
	ok := n.resolvePlain(text)
	n.style, n.masked = plain, n.masked && n.text == text
	return ok
}

// continuation returns where a plain scalar that has reached i goes on, or 0.
func (r *simpleReader) continuation(i int) int {
	if r.src.at(i) == '\r' {
		i++
	}
	if next := r.skipSpaces(i + 1); r.src.at(i) == '\n' && next-(i+1) > r.column && isWordByte(r.src.at(next)) {
		return next
	}
	return 0
}

// text returns a part of the text, which is base64 up to digits, and whether
// that makes it a run that would be masked.
func (r *simpleReader) text(part span, digits int) (text string, masked bool) {
	if digits == part.end && part.end-part.start >= minMaskLen {
		return r.src.shared(part), true
	}
	return string(r.src[part.start:part.end]), false
}
