package yamltree

import (
	"bytes"
	"math"
	"slices"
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
	src := buffer(outer.Content())
	marks := sync.OnceValue(func() []mark { return src.marks(n) })
	holder := p.Holder([]byte(n.Text()), func(data []byte) string { return string(data) })
	whole, alone := holder.Splice, p.standsAlone()
	holder.Splice = func(edit errtypes.Splice) (errtypes.Splice, error) {
		if alone {
			if local, ok := src.spliceInString(n, marks(), edit); ok {
				return local, nil
			}
		}
		return whole(edit)
	}
	var inner *source.Text
	holder.At = func(line, column int) errtypes.Position {
		switch {
		case line == 0 || inner == nil || len(marks()) == 0:
			return p.Position()
		case n.style == literal:
			return literalPosition(outer, n, line, column)
		}
		bom := inner.Size() - len(inner.Content())
		return outer.Position(textOffset(buffer(n.text), marks(), bom+inner.Offset(line, column)))
	}
	inner, err := outer.Nest([]byte(n.Text()), holder)
	return inner, err
}

// Holder returns the holder of data, for which the string at p stands. All its positions
// are p, and an edit sets p to the new data, encoded. It is safe for concurrent use.
func (p Place) Holder(data []byte, encode func([]byte) string) source.Holder {
	s := *p.stream // The draft of a copy is its own.
	set := func(data []byte) func() error {
		return func() error { return p.in(&s).Set(String(encode(data))) }
	}
	return source.Holder{
		At: func(int, int) errtypes.Position { return p.Position() },
		Replace: func(after []byte) ([]byte, error) {
			if bytes.Equal(after, data) {
				return s.text, nil
			}
			splices, err := s.preview(set(after), math.MaxInt)
			return spliced(s.text, span{0, len(s.text)}, splices), err
		},
		Splice: func(edit errtypes.Splice) (errtypes.Splice, error) {
			return s.fix(set(slices.Concat(data[:edit.Start], []byte(edit.Text), data[edit.End:])))
		},
	}
}

// in returns the same path in another stream.
func (p Place) in(s *Stream) Place {
	if p.stream = s; p.parent != nil {
		parent := p.parent.in(s)
		p.parent = &parent
	}
	return p
}

// standsAlone reports whether the text of the value at p gives that value and no other.
func (p Place) standsAlone() bool {
	e := p.entryUnder(p.stream.root)
	if e == nil || e.merged || e.repeated || e.value.style == alias {
		return false
	}
	if props := e.value.props; props != nil && (len(props.aliases) > 0 || props.tag != "") {
		return false
	}
	return p.parent == nil || p.parent.standsAlone()
}

// spliceInString turns an edit of the value of n, a string in quotes or a "|" block, into
// one of its text that keeps the folds and escapes elsewhere in it. It reports false when
// in doubt.
//
// The text from the start of one word to the end of another means the same wherever
// it stands. So only the edit and a word on each side of it are parsed to verify it.
func (s buffer) spliceInString(n *Node, marks []mark, edit errtypes.Splice) (errtypes.Splice, bool) {
	if len(marks) == 0 || !n.style.quoted() && n.style != literal {
		return edit, false
	}
	const space = " \t\r\n"
	value := buffer(n.text)
	edited := func(part span) string { return n.text[part.start:edit.Start] + edit.Text + n.text[edit.End:part.end] }
	inText := func(i int) int {
		switch {
		case i == 0 && n.style.quoted():
			return n.body + 1
		case i == len(value) && n.style.quoted():
			return n.end - 1
		}
		return textOffset(value, marks, i)
	}

	// Only an offset beside a word has an exact place in the text.
	near := span{edit.Start, edit.End}
	inSpace := func(i int) bool { return 0 < i && i < len(value) && value.separated(i-1) && value.separated(i) }
	for inSpace(near.start) {
		near.start--
	}
	for inSpace(near.end) {
		near.end++
	}
	before, after := strings.TrimRight(n.text[:near.start], space), value.skipSpace(near.end)
	before = strings.TrimRight(before[:strings.LastIndexAny(before, space)+1], space)
	wide := span{strings.LastIndexAny(before, space) + 1, after}
	for range 2 {
		for wide.end = value.skipSpace(wide.end); !value.separated(wide.end); {
			wide.end++
		}
	}
	opening, closing, spell := `{"k": "`, `"}`, escape
	switch n.style {
	case singleQuoted:
		opening, closing, spell = `{"k": '`, `'}`, strings.NewReplacer("'", "''").Replace
	case literal:
		if before == "" || after == len(value) {
			return edit, false // Its first and last lines decide what the header means.
		}
		wide.end = len(strings.TrimRight(n.text[:wide.end], space))
		indent := spaces(s.blockIndent(n))
		newline := string(s[s.lineEnd(n.body):s.nextLine(n.body)])
		near, opening, closing = wide, "k: |-"+newline+indent, newline
		spell = func(text string) string { return indented(text, newline, indent) }
		if !s.has(inText(wide.start), spell(n.text[wide.start:wide.end])) {
			return edit, false // A blank line has spaces, which are to stay.
		}
	}
	local := errtypes.Splice{Start: inText(near.start), End: inText(near.end), Text: spell(edited(near))}
	start, end := inText(wide.start), inText(wide.end)
	if start > local.Start || local.Start > local.End || local.End > end {
		return edit, false
	}
	read, err := ParseBytes("", []byte(opening+string(s[start:local.Start])+local.Text+string(s[local.End:end])+closing), Options{Manifest: true})
	return local, err == nil && read.Len() == 1 && read.Document(0).Node().Equal(Mapping(Field{"k", String(edited(wide))}))
}

// indented returns text with those line breaks, and with indent before each line but the
// first and the empty ones.
func indented(text, newline, indent string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = indent + lines[i]
		}
	}
	return strings.Join(lines, newline)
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
