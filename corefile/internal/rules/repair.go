package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// externalNames are external plugins, and names of Caddy's, that are one slip
// away from a plugin of CoreDNS, or are also an option of one. They are not taken
// for typing errors.
const externalNames = "auth views http etcd3 etcdv3 mdns multicluster policy"

// maxSuggestions bounds the searches for a near name. Each costs many times what
// the rest of a finding does.
const maxSuggestions = 1000

// suggest returns the hint for an unknown word, or "". If only one name that the
// target release has is near the word, it returns that name too.
func (c *checker) suggest(word string, known map[string]*grammar) (hint, only string) {
	if c.suggestions++; c.suggestions > maxSuggestions {
		return "", ""
	}
	names := slices.Sorted(maps.Keys(known))
	near := phrase.Closest(word, names)
	if near == "" {
		return "", ""
	}
	others := slices.DeleteFunc(names, func(name string) bool { return name == near })
	if c.Version <= newest && phrase.Closest(word, others) == "" && !slices.Contains(strings.Fields(externalNames), word) {
		only = near
	}
	return "did you mean " + near + "?", only
}

// joinBrace returns the edit that moves an opening brace up to the word before
// it, or nil if anything but white space and comments lies between the two.
func joinBrace(word, brace *syntax.Token) *Repair {
	if word.Source != brace.Source || word.End() > brace.Start() || brace.Expanded {
		return nil
	}
	text := word.Source.Text
	gap := text[word.End():brace.Start()]
	repair := &Repair{Message: "move { to the end of the line before it"}
	if strings.TrimSpace(gap) == "" {
		repair.Splices = []syntax.Splice{{Start: word.End(), End: brace.Start(), Text: " "}}
		return repair
	}
	between, _, err := syntax.Lex(word.Source.With(gap))
	after, _, _ := strings.Cut(text[brace.End():], "\n")
	if len(between) > 0 || err != nil || gap[0] == '#' || strings.TrimSpace(after) != "" {
		return nil
	}
	// The comments stay where they are, and the brace's own line goes.
	lineBreak := word.End() + len(strings.TrimSuffix(gap[:strings.LastIndexByte(gap, '\n')+1], "\n"))
	if text[lineBreak-1] == '\r' {
		lineBreak--
	}
	repair.Splices = []syntax.Splice{
		{Start: word.End(), End: word.End(), Text: " {"},
		{Start: lineBreak, End: brace.End() + len(strings.TrimSuffix(after, "\r"))},
	}
	return repair
}
