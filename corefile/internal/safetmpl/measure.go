package safetmpl

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// The limits on the text of a template. text/template parses by recursion, and
// takes much memory for each word, so these are measured before it runs.
const (
	maxActions = 200_000 // with parentheses
	maxWords   = 1_000_000
)

// A gauge measures a template without parsing it.
type gauge struct {
	text, right string
	at          int
	// open holds, for each open block, the levels that it adds: each "else if" nests.
	open                  []int
	depth, actions, words int
}

// measure refuses a template that passes a limit.
func (t *Template) measure(text, left, right string) error {
	g := gauge{text: text, right: right}
	for {
		i := strings.Index(text[g.at:], left)
		if i < 0 {
			return nil
		}
		start := g.at + i
		g.at = start + len(left)
		parentheses := g.action()
		switch {
		case g.depth+parentheses > limits.MaxDepth:
			return limits.TooDeep(t.position(start))
		case g.actions > maxActions:
			return t.tooLarge(start, fmt.Sprintf("%d actions and parentheses", maxActions))
		case g.words > maxWords:
			return t.tooLarge(start, fmt.Sprintf("%d words in its actions", maxWords))
		}
	}
}

func (t *Template) tooLarge(offset int, limit string) error {
	return collect.Fault(input.TooLarge, t.position(offset), "the template has more than "+limit, "use range for what repeats")
}

// action reads up to the closing delimiter, and returns the depth of its parentheses.
func (g *gauge) action() (deepest int) {
	g.actions++
	var first []string
	for depth := 0; g.at < len(g.text) && !strings.HasPrefix(g.text[g.at:], g.right); {
		rest := g.text[g.at:]
		n := len(rest) - len(strings.TrimLeftFunc(rest, isWordPart))
		switch c := rest[0]; {
		case n > 0:
			if g.words++; len(first) < 2 {
				first = append(first, rest[:n])
			}
		case strings.HasPrefix(rest, "/*"):
			_, after, _ := strings.Cut(rest[2:], "*/")
			n = len(rest) - len(after)
		case c == '"' || c == '`' || c == '\'':
			g.words, n = g.words+1, quotedLen(rest)
		case c == '(':
			g.actions, depth = g.actions+1, depth+1
			deepest = max(deepest, depth)
		case c == ')':
			depth--
		case c == '.' || c == '$':
			g.words, first = g.words+1, append(first[:min(len(first), 2)], "")
		}
		g.at += max(n, 1)
	}
	g.at = min(g.at+len(g.right), len(g.text))
	g.nest(append(first, "", ""))
	return deepest
}

// nest follows the blocks, given the first words of an action.
func (g *gauge) nest(words []string) {
	last := len(g.open) - 1
	switch words[0] {
	case "if", "range", "with", "define", "block":
		g.open, g.depth = append(g.open, 1), g.depth+1
	case "else":
		if last >= 0 && words[1] != "" {
			g.open[last], g.depth = g.open[last]+1, g.depth+1
		}
	case "end":
		if last >= 0 {
			g.open, g.depth = g.open[:last], g.depth-g.open[last]
		}
	}
}

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// quotedLen returns the length of the string or character that s starts with.
func quotedLen(s string) int {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			return i + 1
		}
		if s[i] == '\\' && s[0] != '`' {
			i++
		}
	}
	return len(s)
}
