package rules

import (
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

// A server is a server block, with what has been learnt about it. A file may
// have a hundred thousand of them, so it holds no map unless it is large itself.
type server struct {
	*syntax.Block
	keys  []key
	zones zoneSet
	// plugins holds those of the table, and no others.
	plugins []plugin
	answers bool
}

type plugin struct {
	*grammar
	uses []*line // once read, if checks across blocks need them
}

type key struct {
	syntax.Address
	token *syntax.Token
}

// acrossBlocks are the plugins whose lines are looked at again after their block.
var acrossBlocks = [...]string{"bind", "forward", "health", "hosts", "kubernetes", "prometheus", "ready"}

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
	if slices.Contains(acrossBlocks[:], l.name) {
		p := s.plugin(l.name)
		p.uses = append(p.uses, l)
	}
}

// checkBlock returns nil for a block that CoreDNS drops.
func (c *checker) checkBlock(b *syntax.Block) *server {
	if len(b.Keys) == 0 {
		c.warn("", &b.Tokens[0], faults.Ignored, "this block has no zone, so it is ignored", "put a zone before {")
		for _, d := range b.Directives {
			c.lookUp(d) // CoreDNS's parser still insists on names that it knows.
		}
		return nil
	}
	if b.Unclosed() {
		c.add(syntax.UnclosedFault(b.Open), b.Open).warnIf(true).Message += "; CoreDNS accepts that only as long as nothing follows the block"
	}
	s := &server{Block: b, answers: b.Partial, plugins: make([]plugin, 0, min(len(b.Directives), len(c.plugins)))}
	if c.source.Part != syntax.Inside {
		c.markPlaceholders(b.Keys)
	} else if b.Close != nil {
		c.warn("", b.Close, faults.MisplacedBrace, "this } closes the server block that imports these lines", "remove it; whole server blocks belong in a .server file")
		c.skip(b.Close, "the rest of the file", "it follows a } that closes the importing server block")
	}
	c.checkKeys(s)
	var names []string
	byName := map[string][]syntax.Directive{}
	for _, d := range b.Directives {
		c.markPlaceholders(d.Tokens)
		if byName[d.Name] == nil {
			names = append(names, d.Name)
			if g := c.plugins[d.Name]; g != nil {
				s.plugins = append(s.plugins, plugin{grammar: g})
			}
		}
		byName[d.Name] = append(byName[d.Name], d)
	}
	for _, name := range names {
		c.checkPlugin(s, byName[name])
	}
	if !s.answers && len(s.keys) > 0 && !s.has("acl") {
		c.warn("", &b.Keys[0], faults.NoAnswer, "no plugin in this block answers queries, so they all get SERVFAIL", "add forward, kubernetes, hosts or another source of answers")
	}
	c.checkShadowedForwards(s)
	return s
}
