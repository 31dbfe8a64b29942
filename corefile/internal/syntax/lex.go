// Package syntax reads and writes the words of a Corefile the way CoreDNS's
// parser does, quirks included, and remembers where each one came from. It
// knows nothing about plugins.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxWords bounds the tokens of a file, and so the memory that it takes.
const MaxWords = 2_000_000

// Lex splits a source into tokens. A quote that is never closed takes the rest of
// the file, and is returned as openQuote too. The only error is passing [MaxWords].
func Lex(src *Source) (tokens []Token, openQuote *Token, err error) {
	l := newLexer(src)
	tokens, err = l.piece(MaxWords + 1)
	return tokens, l.openQuote, err
}

// lexPieces is [Lex], but cuts the tokens of a large file between its blocks. The
// heap can reuse the memory of many small slices, where one huge slice makes it grow.
func lexPieces(src *Source) (pieces [][]Token, openQuote *Token, err error) {
	const pieceWords = 1024
	for l := newLexer(src); ; {
		tokens, err := l.piece(pieceWords)
		if len(tokens) == 0 {
			return pieces, l.openQuote, err
		}
		pieces = append(pieces, tokens)
	}
}

type lexer struct {
	src          *Source
	offset       int32
	line, column int32
	words        int
	openQuote    *Token
}

func newLexer(src *Source) *lexer {
	l := &lexer{src: src, line: 1, column: 1}
	if strings.HasPrefix(src.Text, BOM) {
		l.offset = int32(len(BOM))
	}
	return l
}

// piece reads about atLeast tokens, and goes on to the end of their block. It
// stops only at the end of the text, or after a } that has a line to itself.
func (l *lexer) piece(atLeast int) ([]Token, error) {
	size := estimateWords(l.src.Text[l.offset:], atLeast)
	tokens := make([]Token, 0, size)
	for l.skipGap() {
		if n := len(tokens); n >= max(size, atLeast) && tokens[n-1].column == 1 && tokens[n-1].Raw() == "}" && tokens[n-1].line < l.line {
			break
		}
		t := Token{Source: l.src, start: l.offset, line: l.line, column: l.column}
		if l.src.Text[l.offset] != '"' {
			l.word(&t)
		} else if closed := l.quoted(&t); !closed {
			open := t
			l.openQuote = &open
			if t.Text == "" {
				break
			}
		}
		if l.words++; l.words > MaxWords {
			return nil, tooManyWords(t)
		}
		tokens = append(tokens, t)
	}
	return tokens, nil
}

// tooManyWords takes a copy, so that the lexer's token stays off the heap.
func tooManyWords(at Token) error {
	return at.TooLarge(fmt.Sprintf("the Corefile has more than %d words", MaxWords), "move host entries to a hosts file, or records to a zone file")
}

// estimateWords returns the number of tokens in the next piece. It is exact for
// an ordinary file, so the tokens are allocated once.
func estimateWords(text string, atLeast int) int {
	n, depth := 0, 0
	for i := 0; i < len(text) && n < MaxWords; i++ {
		switch start := i; {
		case text[i] <= ' ':
		case text[i] == '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		case text[i] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			n++
		default:
			for i+1 < len(text) && text[i+1] > ' ' {
				i++
			}
			n, depth = n+1, depth+nestingOf(text[start:i+1])
			if n >= atLeast && depth <= 0 && strings.HasSuffix(text[:i+1], "\n}") {
				return n
			}
		}
	}
	return n
}

const eof = -1

func (l *lexer) peek() (r rune, size int) {
	if int(l.offset) == len(l.src.Text) {
		return eof, 0
	}
	if b := l.src.Text[l.offset]; b < utf8.RuneSelf {
		return rune(b), 1
	}
	return utf8.DecodeRuneInString(l.src.Text[l.offset:])
}

func (l *lexer) advance(r rune, size int) {
	l.offset += int32(size) //nolint:gosec // A character has at most four bytes.
	l.column++
	if r == '\n' {
		l.line, l.column = l.line+1, 1
	}
}

// skipGap passes white space and comments, and reports whether a token follows.
func (l *lexer) skipGap() bool {
	for comment := false; ; {
		r, size := l.peek()
		switch {
		case r == eof:
			return false
		case r == '#':
			comment = true
		case r == '\n':
			comment = false
		case !comment && !unicode.IsSpace(r):
			return true
		}
		l.advance(r, size)
	}
}

// EndsWord reports whether r ends an unquoted word. A carriage return does not:
// it is dropped wherever it stands.
func EndsWord(r rune) bool { return r != '\r' && unicode.IsSpace(r) }

// word reads an unquoted token. A comment that touches it ends with it, at the
// next white space rather than at the end of the line.
func (l *lexer) word(t *Token) {
	source := l.src.Text
	for int(l.offset) < len(source) && isPlain(source[l.offset]) {
		l.offset, l.column = l.offset+1, l.column+1
	}
	if t.end = l.offset; int(l.offset) == len(source) || source[l.offset] == ' ' || source[l.offset] == '\n' {
		t.Text = t.Raw() // Nearly all words end here.
		return
	}
	comment := false
	for r, size := l.peek(); r != eof && !EndsWord(r); r, size = l.peek() {
		l.advance(r, size)
		comment = comment || r == '#'
		if !comment && r != '\r' {
			t.end = l.offset
		}
	}
	text := t.Raw()
	if !utf8.ValidString(text) {
		text = string([]rune(text)) // U+FFFD for each stray byte
	}
	t.Text = strings.ReplaceAll(text, "\r", "")
}

// isPlain reports whether b is a character that stands for itself in a word.
func isPlain(b byte) bool { return ' ' < b && b < utf8.RuneSelf && b != '#' }

// quoted reads a quoted token, in which \" is the only escape.
func (l *lexer) quoted(t *Token) (closed bool) {
	var text strings.Builder
	l.advance('"', 1)
	escaped := false
	for r, size := l.peek(); r != eof && !closed; r, size = l.peek() {
		l.advance(r, size)
		switch {
		case escaped:
			if r != '"' {
				text.WriteByte('\\')
			}
			text.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"':
			closed = true
		default:
			text.WriteRune(r)
		}
	}
	t.Text, t.end, t.Quoted = text.String(), l.offset, true
	return closed
}
