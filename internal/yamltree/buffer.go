package yamltree

import "strings"

// A buffer is YAML text, with the ways to move around in it. Offsets count bytes.
type buffer []byte

// at returns the byte at i, or 0 past the end. YAML text never holds a 0.
func (s buffer) at(i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func (s buffer) has(i int, prefix string) bool {
	return i+len(prefix) <= len(s) && string(s[i:i+len(prefix)]) == prefix
}

// breakAt returns the length of the line break at i, or 0. YAML 1.1 also breaks
// lines at a lone CR, and at NEL, LS and PS.
func (s buffer) breakAt(i int) int {
	switch c := s.at(i); {
	case c == '\r' && s.at(i+1) == '\n', c == 0xC2 && s.has(i, "\u0085"):
		return 2
	case c == '\n', c == '\r':
		return 1
	case c == 0xE2 && (s.has(i, "\u2028") || s.has(i, "\u2029")):
		return 3
	}
	return 0
}

// breakBefore returns the length of the line break that ends at i, or 0.
func (s buffer) breakBefore(i int) int {
	for n := min(3, i); n > 0; n-- {
		if s.breakAt(i-n) == n {
			return n
		}
	}
	return 0
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// atLineEnd reports whether a line or the text ends at i.
func (s buffer) atLineEnd(i int) bool { return i >= len(s) || s.breakAt(i) > 0 }

// separated reports whether a token ends at i.
func (s buffer) separated(i int) bool { return isBlank(s.at(i)) || s.atLineEnd(i) }

func (s buffer) skipBlanks(i int) int {
	for isBlank(s.at(i)) {
		i++
	}
	return i
}

func (s buffer) skipBlanksBack(i int) int {
	for i > 0 && isBlank(s[i-1]) {
		i--
	}
	return i
}

// skipSpace skips blanks and line breaks.
func (s buffer) skipSpace(i int) int {
	for ; i < len(s); i++ {
		switch c := s[i]; {
		case c == ' ', c == '\n', c == '\t', c == '\r':
		case c < 0xC2 || s.breakAt(i) == 0:
			return i
		default:
			i += s.breakAt(i) - 1
		}
	}
	return i
}

// nextToken skips white space and comments.
func (s buffer) nextToken(i int) int {
	for i = s.skipSpace(i); s.at(i) == '#'; {
		i = s.skipSpace(s.lineEnd(i))
	}
	return i
}

// lineEnd returns the offset of the break that ends the line holding i.
func (s buffer) lineEnd(i int) int {
	for i < len(s) && (s[i] > '\r' && s[i] < 0xC2 || s.breakAt(i) == 0) {
		i++
	}
	return i
}

// nextLine returns the start of the line after the one holding i.
func (s buffer) nextLine(i int) int {
	i = s.lineEnd(i)
	return i + s.breakAt(i)
}

func (s buffer) lineStart(i int) int {
	for i > 0 && (s[i-1] > '\r' && s[i-1] < 0x85 || s.breakBefore(i) == 0) {
		i--
	}
	return i
}

// startOfLine returns the offset of a line, counted from 1 as the YAML library
// counts them, or of the last line if there are fewer.
func (s buffer) startOfLine(line int) (start int) {
	for ; line > 1 && s.lineEnd(start) < len(s); line-- {
		start = s.nextLine(start)
	}
	return start
}

// endOfLineAbove returns where the line before the one holding i ends.
func (s buffer) endOfLineAbove(i int) int {
	i = s.lineStart(i)
	return i - s.breakBefore(i)
}

// startsLine reports whether only blanks stand before i on its line.
func (s buffer) startsLine(i int) bool {
	i = s.skipBlanksBack(i)
	return i == 0 || s.breakBefore(i) > 0
}

// endsLine reports whether only blanks and a comment stand from i to the end of
// its line.
func (s buffer) endsLine(i int) bool {
	i = s.skipBlanks(i)
	return s.atLineEnd(i) || s[i] == '#'
}

// column counts the bytes before i on its line. Before an entry of a block
// collection they are all ASCII.
func (s buffer) column(i int) int { return i - s.lineStart(i) }

// indentation returns the blanks that the line holding i starts with.
func (s buffer) indentation(i int) string {
	start := s.lineStart(i)
	return string(s[start:s.skipBlanks(start)])
}

// keyStart returns the offset of the key of a field, which may follow a "?".
func (s buffer) keyStart(e entry) int {
	if s.at(e.start) == '?' && s.separated(e.start+1) {
		return s.nextToken(e.start + 1)
	}
	return e.start
}

// newline returns the line break that the text uses first.
func (s buffer) newline() string {
	if i := s.lineEnd(0); s.at(i) == '\r' {
		return string(s[i : i+s.breakAt(i)])
	}
	return "\n"
}

// unterminated reports whether the last line lacks its break.
func (s buffer) unterminated() bool { return len(s) > 0 && s.breakBefore(len(s)) == 0 }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// commentAbove returns the comment that has the line above i to itself and starts in
// the column of i, if nothing stands before i on its own line.
func (s buffer) commentAbove(i int) (comment span, found bool) {
	if !s.startsLine(i) || s.lineStart(i) == 0 {
		return span{}, false
	}
	end := s.endOfLineAbove(i)
	start := s.skipBlanks(s.lineStart(end))
	return span{start, end}, s.at(start) == '#' && s.column(start) == s.column(i)
}
