package rules

import (
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A server is a server block, with what has been learnt about it.
type server struct {
	*syntax.Block
	// first is the first valid key. Its token is nil if there is none.
	first key
	zones zoneSet
	// plugins holds those of the table, and no others.
	plugins []plugin
	answers bool
}

type plugin struct {
	*grammar
	uses []*line // once read, if the plugin is one of revisited
}

type key struct {
	syntax.Address
	token *syntax.Token
}

// revisited are the plugins whose lines are looked at again once the whole block is read.
var revisited = [...]string{"bind", "forward", "health", "hosts", "kubernetes", "prometheus", "ready"}

// keys yields the valid keys. They are parsed anew, since a block may have very many.
func (s *server) keys(yield func(key) bool) {
	for i := range s.Keys {
		if k, ok := parseKey(&s.Keys[i]); ok && !yield(k) {
			return
		}
	}
}

func (s *server) plugin(name string) *plugin {
	for i := range s.plugins {
		if s.plugins[i].name == name {
			return &s.plugins[i]
		}
	}
	return nil
}

func (s *server) has(name string) bool { return s.plugin(name) != nil }

func (s *server) uses(name string) []*line {
	if p := s.plugin(name); p != nil {
		return p.uses
	}
	return nil
}

func (s *server) keep(l *line) {
	if slices.Contains(revisited[:], l.name) {
		p := s.plugin(l.name)
		p.uses = append(p.uses, l)
	}
}

// newServer returns a server that knows which plugins its block has.
func (c *checker) newServer(b *syntax.Block) *server {
	s := &server{Block: b, answers: b.Partial, plugins: make([]plugin, 0, min(len(b.Directives), len(c.plugins)))}
	for _, d := range b.Directives {
		if g := c.plugins[d.Name]; g != nil && !s.has(d.Name) {
			s.plugins = append(s.plugins, plugin{grammar: g})
		}
	}
	return s
}

// checkKeyless judges a block without a zone, which CoreDNS drops.
func (c *checker) checkKeyless(b *syntax.Block) {
	c.warn("", &b.Tokens[0], RuleIgnored, "this block has no zone, so it is ignored", "put a zone before {")
	for _, d := range b.Directives {
		c.lookUp(d) // CoreDNS's parser still insists on names that it knows.
	}
}

func (c *checker) checkBlock(b *syntax.Block) *server {
	if b.Unclosed() {
		c.add(syntax.UnclosedFault(b.Open), b.Open).warnIf(true).Message += ", which works only while it is the last"
	}
	if c.source.Part == syntax.Inside && b.Close != nil {
		c.warn("", b.Close, ruleMisplacedBrace, "this } closes the server block that imports these lines", "remove it; blocks go in a .server file")
		c.skip(b.Close, "the rest of the file", "it follows a } that closes the importing server block")
	}
	s := c.newServer(b)
	c.checkKeys(s)
	done := map[string]bool{}
	for i := range b.Directives {
		name := b.Directives[i].Name
		switch {
		case done[name]:
		case s.has(name):
			c.checkPlugin(s, b.Find(name))
		default: // It has no grammar, so only its first use is judged.
			c.checkPlugin(s, b.Directives[i:i+1])
		}
		done[name] = true
	}
	if !s.answers && s.first.token != nil && !s.has("acl") {
		c.warn("", &b.Keys[0], ruleNoAnswer, "no plugin in this block answers queries", "add one, such as forward")
	}
	c.checkShadowedForwards(s)
	return s
}

var (
	// RuleIgnored is also reported by package corefile.
	RuleIgnored = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/ignored-text", Reason: faults.ReasonIgnored,
		Summary: "CoreDNS accepts a word, line or block, but it has no effect.",
		Bad:     faults.Example(".:53 {\n    hosts {\n        git.example 10.0.0.7\n        fallthrough\n    }\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    hosts {\n        10.0.0.7 git.example\n        fallthrough\n    }\n    forward . 10.0.0.2\n}\n"),
	})
	ruleNoAnswer = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/no-answer", Reason: faults.ReasonNoAnswer, Whole: true,
		Summary: "No plugin in a server block answers queries.",
		Detail:  "Every query to the block gets SERVFAIL.",
		Bad:     faults.Example(".:53 {\n    cache 30\n}\n"),
		Good:    faults.Example(".:53 {\n    cache 30\n    forward . 10.0.0.2\n}\n"),
	})
)
