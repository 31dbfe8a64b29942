package syntax

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
)

// A Doc is a parsed Corefile. Nothing changes it after parsing.
type Doc struct {
	Source *Source
	// Blocks holds what stands at the top level, in order.
	Blocks []Block
	// Size is the length of the text with all that [Expand] brought in.
	Size int
	// OpenQuote is a quote that is never closed, if there is one.
	OpenQuote *Token
	// Unread holds the argument of each import that [Expand] had no files for,
	// and each placeholder that stands for whole server blocks.
	Unread []Token
	// Unset holds the tokens in which [Expand] met a variable without a value.
	Unset []Token
	// Statement is the first placeholder that decides which lines the file has,
	// such as {{ if .x }}.
	Statement *Token
}

// Kind says what a [Block] is.
type Kind uint8

// The kinds of block.
const (
	Server  Kind = iota // a server block; without keys, CoreDNS drops it
	Snippet             // (name) { ... }
	Import              // an import line, which only an unexpanded Doc keeps
)

// A Block is one thing at the top level of a Corefile.
type Block struct {
	// Tokens holds the whole block.
	Tokens []Token
	// Keys holds the words before the brace, without their commas.
	Keys []Token
	// Open and Close are the braces, each nil if it is left out.
	Open, Close *Token
	Directives  []Directive
	Kind        Kind
	// Partial says that the block may have more plugins than are known.
	Partial bool
	// Unread says that an import in the block could not be read.
	Unread bool
}

// Unclosed reports whether the block lacks its closing brace. CoreDNS lets that
// pass at the end of a file, if the last token closes something else.
func (b *Block) Unclosed() bool { return b.Open != nil && b.Close == nil }

// Find returns the directives with the given name.
func (b *Block) Find(name string) []Directive {
	count := 0
	for _, d := range b.Directives {
		if d.Name == name {
			count++
		}
	}
	found := slices.Grow([]Directive(nil), count)
	for _, d := range b.Directives {
		if d.Name == name {
			found = append(found, d)
		}
	}
	return found
}

// TokensOf returns the tokens of the directives with the given name, as CoreDNS
// hands them to the plugin. They are copied only if others stand between them.
func (b *Block) TokensOf(name string) []Token {
	start, end, count := 0, 0, 0
	offset := b.bodyEnd()
	for _, d := range slices.Backward(b.Directives) {
		if offset -= len(d.Tokens); d.Name == name {
			start, end, count = offset, max(end, offset+len(d.Tokens)), count+len(d.Tokens)
		}
	}
	if end-start == count {
		return b.Tokens[start:end:end]
	}
	tokens := make([]Token, 0, count)
	for _, d := range b.Directives {
		if d.Name == name {
			tokens = append(tokens, d.Tokens...)
		}
	}
	return tokens
}

// bodyEnd returns the index in Tokens just after the last directive. The
// directives follow each other there without a gap.
func (b *Block) bodyEnd() int {
	if b.Close != nil {
		return len(b.Tokens) - 1
	}
	return len(b.Tokens)
}

// A Directive is a line, together with the block that it opens.
type Directive struct {
	Name string
	// Tokens holds the name, the arguments and the block with its braces.
	Tokens []Token
}

// Head returns the name and the arguments.
func (d Directive) Head() []Token { return d.Tokens[:headLen(d.Tokens)] }

// Args returns the arguments.
func (d Directive) Args() []Token { return d.Head()[1:] }

// Body returns the directive's braces, each nil if it is missing, and the tokens
// between them.
func (d Directive) Body() (open *Token, inside []Token, closing *Token) {
	n := headLen(d.Tokens)
	if n == len(d.Tokens) || d.Tokens[n].Text != "{" {
		return nil, nil, nil
	}
	inside = d.Tokens[n+1:]
	if end := closerOf(inside); end < len(inside) {
		inside, closing = inside[:end], &inside[end]
	}
	return &d.Tokens[n], inside, closing
}

// Options returns the lines of the directive's block.
func (d Directive) Options() []Directive {
	_, inside, _ := d.Body()
	return lines(inside)
}

func headLen(tokens []Token) int {
	n := 1
	for n < len(tokens) && !tokens[n].IsBrace() && SameLine(&tokens[n-1], &tokens[n]) {
		n++
	}
	return n
}

// closerOf returns the index of the brace that closes a block whose contents
// start tokens, or len(tokens).
func closerOf(tokens []Token) int {
	depth := 1
	for i := range tokens {
		if depth += nestingOf(tokens[i].Text); depth == 0 {
			return i
		}
	}
	return len(tokens)
}

func nestingOf(word string) int {
	switch word {
	case "{":
		return 1
	case "}":
		return -1
	}
	return 0
}

// lines groups the contents of a block into directives.
func lines(tokens []Token) []Directive {
	var all []Directive
	for len(tokens) > 0 {
		n := headLen(tokens)
		if tokens[0].Text == "{" {
			n = 0
		}
		if n < len(tokens) && tokens[n].Text == "{" {
			n = min(n+closerOf(tokens[n+1:])+2, len(tokens))
		}
		all = appendDoubling(all, Directive{Name: tokens[0].Text, Tokens: tokens[:n]})
		tokens = tokens[n:]
	}
	return all
}

// appendDoubling is append for a slice that may get very long. append would grow
// that by a quarter at a time, and so copy it five times over.
func appendDoubling[T any](s []T, v T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s))
	}
	return append(s, v)
}

// trimmed gives back the spare room of a long slice.
func trimmed[T any](s []T) []T {
	if cap(s)-len(s) > 1024 {
		return slices.Clone(s)
	}
	return s
}

// SnippetName returns the name in a key of the form (name).
func SnippetName(key string) (name string, ok bool) {
	if !strings.HasPrefix(key, "(") || !strings.HasSuffix(key, ")") {
		return "", false
	}
	return key[1 : len(key)-1], true
}

// Finding returns an error at the token that breaks a rule.
func (t *Token) Finding(rule *errtypes.RuleInfo, message, hint string) *errtypes.Finding {
	f := collect.Fault(rule, t.Position(), message, hint)
	f.End = t.endPosition()
	return f
}

// Fault returns the refusal of an edit at the token.
func (t *Token) Fault(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: reason, Position: t.Position(), End: t.endPosition(), Message: message, Hint: hint}
}

// TooLarge returns the error for a limit that is passed at the token.
func (t *Token) TooLarge(message, hint string) *errtypes.Finding {
	f := t.Fault(errtypes.TooLarge, message, hint)
	f.Rule = input.TooLarge.Rule
	return f
}

// OpenQuoteFault describes a quote that is never closed.
func OpenQuoteFault(quote *Token) *errtypes.Finding {
	return quote.Finding(ruleUnclosed, "this quote is never closed", `add the closing "`)
}

// UnclosedFault describes a brace that is never closed.
func UnclosedFault(open *Token) *errtypes.Finding {
	return open.Finding(ruleUnclosed, "this block is never closed", "add } on a line of its own")
}

var ruleUnclosed = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/unclosed", Reason: errtypes.Truncated,
	Summary: "A block or a quote is never closed.",
	Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2\n"),
	Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
})
