package syntax

import (
	"fmt"
	"strings"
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
