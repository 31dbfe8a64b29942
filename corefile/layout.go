package corefile

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

// A style is the layout that new text imitates.
type style struct {
	eol, unit string
	tight     bool // server blocks follow each other without a blank line
}

func (e *editor) findStyle() style {
	s := style{eol: syntax.LineEnding(e.text), unit: syntax.Indent}
	for _, b := range e.root.children() {
		if b.block.Open != nil && len(b.children()) > 0 {
			s.unit = cmp.Or(strings.TrimPrefix(e.childIndent(b, s.unit), e.indentAt(b.first().Start())), s.unit)
			break
		}
	}
	if blocks := e.root.filter(isServer); len(blocks) > 1 {
		s.tight = strings.Count(e.text[blocks[0].last().End():blocks[1].first().Start()], "\n") == 1
	}
	return s
}

func (e *editor) printer() *printer {
	return &printer{eol: e.style.eol, unit: e.style.unit, copied: e.copied}
}

// indentAt returns the indentation of the line that holds offset.
func (e *editor) indentAt(offset int) string {
	line := e.text[strings.LastIndexByte(e.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// childIndent returns the indentation for a new child of n.
func (e *editor) childIndent(n *node, unit string) string {
	for _, child := range n.children() {
		if child.tokens == nil {
			continue
		}
		if _, first := e.lineStart(child.first()); first {
			return e.indentAt(child.first().Start())
		}
	}
	if e.isInside(n) {
		return ""
	}
	return e.indentAt(n.first().Start()) + unit
}

// lineStart returns where the white space before t starts, and whether that is
// the start of a line.
func (e *editor) lineStart(t *syntax.Token) (offset int, first bool) {
	before := strings.TrimRightFunc(e.text[:t.Start()], func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	return len(before), before == "" || before == syntax.BOM || strings.HasSuffix(before, "\n")
}

// wordEnd returns where t ends, together with a comment that touches it.
func (e *editor) wordEnd(t *syntax.Token) int {
	if t.Quoted {
		return t.End()
	}
	return len(e.text) - len(strings.TrimLeftFunc(e.text[t.End():], func(r rune) bool { return !syntax.EndsWord(r) }))
}

// lineEnd returns where t's line ends, before the line ending, if no token
// follows t on it. Otherwise it returns where the white space after t ends.
func (e *editor) lineEnd(t *syntax.Token) (offset int, last bool) {
	rest, _, _ := strings.Cut(e.text[t.End():], "\n")
	after := rest[e.wordEnd(t)-t.End():]
	if after = strings.TrimLeftFunc(after, unicode.IsSpace); after == "" || after[0] == '#' {
		return t.End() + len(strings.TrimSuffix(rest, "\r")), true
	}
	return t.End() + len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace)), false
}

// wholeLines widens a range of lines by one line ending, and for a block by the
// blank line that set it apart.
func (e *editor) wholeLines(start, end int, isBlock bool) (from, to int) {
	before, after := e.text[:start], e.text[end:]
	atTop := before == "" || before == syntax.BOM
	if atTop {
		after = cutLeadingEOL(after)
		if isBlock {
			after = cutLeadingEOL(after)
		}
		return start, len(e.text) - len(after)
	}
	before = cutTrailingEOL(before)
	if next := cutLeadingEOL(after); isBlock && (next == "" || cutLeadingEOL(next) != next) {
		before = cutTrailingEOL(before)
	}
	return len(before), end
}

func cutLeadingEOL(s string) string {
	if rest, ok := strings.CutPrefix(s, "\r\n"); ok {
		return rest
	}
	return strings.TrimPrefix(s, "\n")
}

func cutTrailingEOL(s string) string {
	if rest, ok := strings.CutSuffix(s, "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return s
}

// linesOf returns the range of a node's lines and of the comments right above
// them, without the last line ending. ok says that they hold nothing else.
func (e *editor) linesOf(n *node) (start, end int, ok bool) {
	start, first := e.lineStart(n.first())
	end, last := e.lineEnd(n.last())
	for first && start > 0 {
		above := strings.LastIndexByte(e.text[:start-1], '\n') + 1
		if !strings.HasPrefix(strings.TrimSpace(e.text[above:start]), "#") {
			break
		}
		start = above
	}
	return start, end, first && last
}
