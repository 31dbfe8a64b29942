package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"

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

// A slip is an unknown option of a plugin or, if that is nil, an unknown plugin.
type slip struct {
	word   string
	plugin *grammar
}

type suggestion struct{ hint, only string }

// suggest returns the hint for an unknown word, or "". If only one name that the
// target release has is near the word, it returns that name too.
func (c *checker) suggest(word string, plugin *grammar) (hint, only string) {
	s, done := c.suggestions[slip{word, plugin}]
	if done || len(c.suggestions) >= maxSuggestions {
		return s.hint, s.only
	}
	known := c.plugins
	if plugin != nil {
		known = plugin.byName
	}
	names := slices.Sorted(maps.Keys(known))
	if near := phrase.Closest(word, names); near != "" {
		s.hint = "did you mean " + near + "?"
		others := slices.DeleteFunc(names, func(name string) bool { return name == near })
		if c.Version <= newest && phrase.Closest(word, others) == "" && !slices.Contains(strings.Fields(externalNames), word) {
			s.only = near
		}
	}
	c.suggestions[slip{word, plugin}] = s
	return s.hint, s.only
}

// joinBrace returns the edit that moves an opening brace up to the word before
// it, or nil if anything but white space and comments lies between the two.
func joinBrace(word, brace *syntax.Token) *Repair {
	if word.Source != brace.Source || word.End() > brace.Start() || brace.Expanded {
		return nil
	}
	text := word.Source.Text
	gap := text[word.End():brace.Start()]
	const message = "move { to the end of the line before it"
	if strings.TrimSpace(gap) == "" {
		return &Repair{message, errtypes.Splice{Start: word.End(), End: brace.Start(), Text: " "}}
	}
	between, _, err := syntax.Lex(word.Source.With(gap))
	after, _, _ := strings.Cut(text[brace.End():], "\n")
	if len(between) > 0 || err != nil || gap[0] == '#' || strings.TrimSpace(after) != "" {
		return nil
	}
	// The comments stay where they are, and the brace's own line goes.
	comments := strings.TrimSuffix(gap[:max(strings.LastIndexByte(gap, '\n'), 0)], "\r")
	return &Repair{message, errtypes.Splice{Start: word.End(), End: brace.End() + len(strings.TrimSuffix(after, "\r")), Text: " {" + comments}}
}
