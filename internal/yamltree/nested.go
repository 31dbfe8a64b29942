package yamltree

import (
	"bytes"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// Nested returns the string at p as a source of its own, whose positions and
// edits map into the stream's. It is valid until the stream is edited.
func (p Place) Nested() (*source.Text, error) {
	if err := p.Expect(KindString); err != nil {
		return nil, err
	}
	n, outer := p.Node(), p.stream.Source()
	marks := sync.OnceValue(func() []mark { return buffer(outer.Content()).marks(n) })
	var inner *source.Text
	inner, err := outer.Nest([]byte(n.Text()), source.Holder{
		At: func(line, column int) errtypes.Position {
			switch {
			case line == 0 || inner == nil || len(marks()) == 0:
				return p.Position()
			case n.style == literal:
				return literalPosition(outer, n, line, column)
			}
			bom := inner.Size() - len(inner.Content())
			return outer.Position(textOffset(buffer(n.text), marks(), bom+inner.Offset(line, column)))
		},
		Replace: func(data []byte) ([]byte, error) {
			if string(data) == n.Text() {
				return p.stream.text, nil
			}
			return p.With(String(string(data)))
		},
		Splice: func(s errtypes.Splice) (errtypes.Splice, error) {
			splices, err := p.stream.preview(func() error { return p.Set(String(n.Text()[:s.Start] + s.Text + n.Text()[s.End:])) })
			whole := p.stream.text.merged(splices)
			if err == nil && n.style.quoted() && n.body <= whole.Start && whole.End <= n.end {
				if local, ok := p.stream.text.spliceInQuotes(n, marks(), s); ok {
					return local, nil
				}
			}
			return whole, err
		},
	})
	return inner, err
}

// With returns the text that setting p to value would give, and leaves the stream as it is.
func (p Place) With(value *Node) ([]byte, error) {
	splices, err := p.stream.preview(func() error { return p.Set(value) })
	return spliced(p.stream.text, span{0, len(p.stream.text)}, splices), err
}

// spliceInQuotes turns an edit of the value of the quoted string n into one of
// its text that keeps the folds and escapes elsewhere in it. It reports false if
// that would not spell the edited value.
func (s buffer) spliceInQuotes(n *Node, marks []mark, edit errtypes.Splice) (errtypes.Splice, bool) {
	if len(marks) == 0 {
		return edit, false
	}
	// Only an offset beside a word has an exact place in the text.
	value, from, to := buffer(n.text), edit.Start, edit.End
	inSpace := func(i int) bool { return 0 < i && i < len(value) && value.separated(i-1) && value.separated(i) }
	for inSpace(from) {
		from--
	}
	for inSpace(to) {
		to++
	}
	inText := func(i int) int {
		switch i {
		case 0:
			return n.body + 1
		case len(value):
			return n.end - 1
		}
		return textOffset(value, marks, i)
	}
	local := errtypes.Splice{Start: inText(from), End: inText(to), Text: n.Text()[from:edit.Start] + edit.Text + n.Text()[edit.End:to]}
	if n.style == singleQuoted {
		local.Text = strings.ReplaceAll(local.Text, "'", "''")
	} else {
		local.Text = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(local.Text)
	}
	after, err := ParseBytes("", []byte(`{"k": `+string(s[n.body:local.Start])+local.Text+string(s[local.End:n.end])+"}"), Options{Manifest: true})
	return local, err == nil && after.Document(0).Node().Get("k").Text() == n.Text()[:edit.Start]+edit.Text+n.Text()[edit.End:]
}

// literalPosition returns where a line and column of a literal block stand. Its
// lines are those of the text, so even white space has an exact position.
func literalPosition(outer *source.Text, n *Node, line, column int) errtypes.Position {
	header, _ := outer.LineColumn(n.body)
	if column > 0 {
		column += buffer(outer.Content()).blockIndent(n)
	}
	return outer.At(header+line, column)
}

// A mark ties an offset in a string's value to one in its text. From there to
// the next mark, both have the same bytes, or the value has only white space.
type mark struct{ value, text int }

// marks returns the marks of the string n, or nil if its text does not spell it,
// as with an alias. Folding and indentation change only white space, so the other
// characters come in the same order in both.
func (s buffer) marks(n *Node) []mark {
	if n == nil {
		return nil
	}
	at, end := n.body, n.end
	switch {
	case n.style.quoted():
		at, end = at+1, end-1
	case n.style.blockScalar():
		at = s.lineEnd(at)
	case n.style != plain:
		return nil
	}
	var marks []mark
	note := func(m mark) {
		if last := len(marks) - 1; last < 0 || marks[last].text-marks[last].value != m.text-m.value {
			marks = append(marks, m)
		}
	}
	value := buffer(n.text)
	for i := value.skipSpace(0); i < len(value); {
		if at >= end {
			return nil
		}
		size, blank := s.character(at, n.style)
		if !blank {
			_, width := utf8.DecodeRune(value[i:])
			note(mark{i, at})
			note(mark{i + width, at + size})
			i = value.skipSpace(i + width)
		}
		at += size
	}
	return marks
}

// character returns the length of the text for one character of a string, and
// whether that character is white space or nothing at all.
func (s buffer) character(i int, in style) (size int, blank bool) {
	switch {
	case in == singleQuoted && s[i] == '\'':
		return 2, false
	case in != doubleQuoted || s[i] != '\\':
		_, size = utf8.DecodeRune(s[i:])
		return size, s.separated(i)
	case s.separated(i + 1):
		return 1 + max(s.breakAt(i+1), 1), true
	}
	digits := strings.IndexByte("xuU", s[i+1])
	if digits < 0 {
		return 2, strings.IndexByte("tnrNLP", s[i+1]) >= 0
	}
	size = 2 + 2<<digits
	code := s.hex(i+2, size-2)
	if code>>10 == 0xD800>>10 && s.has(i+size, `\u`) && s.hex(i+size+2, 4)>>10 == 0xDC00>>10 {
		return 2 * size, false // a surrogate pair
	}
	return size, buffer(string(code)).separated(0)
}

func (s buffer) hex(i, digits int) rune {
	code, _ := strconv.ParseInt(string(s[i:i+digits]), 16, 32) // The text has been parsed.
	return rune(code)
}

// textOffset returns where an offset in a string's value stands in its text.
// White space stands at the end of the word that it directly follows, or else at
// the next word of its line, or else at the end of the last word before it.
func textOffset(value buffer, marks []mark, i int) int {
	endOfWord := len(bytes.TrimRight(value[:i], " \t\r\n"))
	if next := value.skipBlanks(i); value.separated(i) && (i == 0 || endOfWord < i) && !value.atLineEnd(next) {
		i = next
	} else if value.separated(i) {
		i = endOfWord
	}
	m := marks[max(sort.Search(len(marks), func(k int) bool { return marks[k].value > i })-1, 0)]
	return m.text + max(i-m.value, 0)
}
