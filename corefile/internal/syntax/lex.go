// Package syntax reads and writes the words of a Corefile the way CoreDNS's
// parser does, quirks included, and remembers where each one came from. It
// knows nothing about plugins.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Token is one word of a Corefile.
type Token struct {
	// Text is the word as a plugin receives it: without quotes and escapes.
	Text   string
	Source *Source
	// start and end delimit the word in its source, quotes included.
	start, end   int32
	line, column int32
	Quoted       bool
	// Expanded says that Text holds the value of an environment variable.
	Expanded bool
	// Opaque says that Text will be replaced by something unknown.
	Opaque bool
	// Filled says that it is a placeholder, which may become any number of words.
	Filled bool
}

// Position returns the place where the token starts.
func (t *Token) Position() errtypes.Position {
	return t.Source.At(int(t.line), int(t.column))
}

// Start returns the offset of the word in its source, a quote included.
func (t *Token) Start() int { return int(t.start) }

// End returns the offset just after the word and any quote.
func (t *Token) End() int { return int(t.end) }

// Line returns the line of the token within its own text.
func (t *Token) Line() int { return int(t.line) }

// endPosition returns the place just after the token, or zero if the source
// cannot tell it from the start.
func (t *Token) endPosition() errtypes.Position {
	raw, line, column := t.Raw(), int(t.line), int(t.column)
	if i := strings.LastIndexByte(raw, '\n'); i >= 0 {
		raw, line, column = raw[i+1:], line+strings.Count(raw, "\n"), 1
	}
	if end := t.Source.At(line, column+utf8.RuneCountInString(raw)); end != t.Position() {
		return end
	}
	return errtypes.Position{}
}

// Raw returns the token as it is written.
func (t *Token) Raw() string { return t.Source.Text[t.start:t.end] }

// Show returns the token for use in a message. It never shows the value of a
// variable, which may be a credential.
func (t *Token) Show() string { return t.show(phrase.Quote) }

// ShowAddress is [Token.Show] for a word that is meant as a host or a URL.
func (t *Token) ShowAddress() string { return t.show(phrase.QuoteAddress) }

func (t *Token) show(quote func(string) string) string {
	if t.Expanded {
		return fmt.Sprintf("the value of %.80s", t.Raw())
	}
	return quote(t.Text)
}

// IsBrace reports whether the token is a brace. Quotes make no difference.
func (t *Token) IsBrace() bool { return t.Text == "{" || t.Text == "}" }

// lastLine is the line on which CoreDNS believes the token to end. It counts
// the line breaks of the text, even those that a variable brought in.
func (t *Token) lastLine() int {
	if !t.Quoted && !t.Expanded {
		return int(t.line)
	}
	return int(t.line) + strings.Count(t.Text, "\n")
}

// SameLine reports whether a plugin takes next as one more argument after prev.
func SameLine(prev, next *Token) bool {
	return prev.Source.Name == next.Source.Name && prev.lastLine() == int(next.line)
}

// newLine reports whether the parser sees a line break between two tokens. It
// is not the opposite of SameLine: a snippet's tokens come from earlier lines.
func newLine(prev, next *Token) bool {
	return prev.Source.Name != next.Source.Name || prev.lastLine() < int(next.line)
}

// Texts returns the text of each token.
func Texts(tokens []Token) []string {
	if len(tokens) == 0 {
		return nil
	}
	texts := make([]string, len(tokens))
	for i := range tokens {
		texts[i] = tokens[i].Text
	}
	return texts
}

// Lex splits a source into tokens. It cannot fail: a quote that is never closed
// takes the rest of the file, and is returned as openQuote too. It stops one
// token past [MaxWords].
func Lex(src *Source) (tokens []Token, openQuote *Token) {
	l := lexer{src: src, line: 1, column: 1}
	if strings.HasPrefix(src.Text, BOM) {
		l.offset = int32(len(BOM))
	}
	tokens = make([]Token, 0, estimateWords(src.Text))
	for len(tokens) <= MaxWords && l.skipGap() {
		t := Token{Source: src, start: l.offset, line: l.line, column: l.column}
		if src.Text[l.offset] != '"' {
			l.word(&t)
		} else if closed := l.quoted(&t); !closed {
			open := t
			openQuote = &open
			if t.Text == "" {
				break
			}
		}
		tokens = append(tokens, t)
	}
	return tokens, openQuote
}

// MaxWords bounds the tokens of a file, and so the memory that it takes.
const MaxWords = 2_000_000

// CheckWords refuses the tokens of a file that passes [MaxWords].
func CheckWords(tokens []Token) error {
	if len(tokens) <= MaxWords {
		return nil
	}
	return tokens[MaxWords].TooLarge(fmt.Sprintf("the Corefile has more than %d words", MaxWords), "move host entries to a hosts file, or records to a zone file")
}

// estimateWords is exact for a file without quotes, so the tokens are allocated once.
func estimateWords(text string) int {
	n, inWord := 0, false
	for i := 0; i < len(text) && n <= MaxWords; i++ {
		switch c := text[i]; {
		case c <= ' ':
			inWord = false
		case inWord:
		case c == '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		default:
			n, inWord = n+1, true
		}
	}
	return n
}

type lexer struct {
	src          *Source
	offset       int32
	line, column int32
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
