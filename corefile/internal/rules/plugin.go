package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// nodeCachePlugins are those that node-cache 1.26 is built with.
const nodeCachePlugins = "bind bufsize cache debug dns64 errors forward health hosts loadbalance log loop pprof prometheus reload rewrite template timeouts trace whoami"

const extraPluginHint = "if your build has it, declare it as an extra plugin"

// lookUp returns the grammar of a plugin, or nil if it is external or missing.
func (c *checker) lookUp(d syntax.Directive) *grammar {
	g, word := c.plugins[d.Name], &d.Tokens[0]
	switch {
	case word.Opaque:
	case slices.Contains(c.ExtraPlugins, d.Name) && (g == nil || g.until != 0):
		c.skip(word, "the arguments of "+phrase.Quote(d.Name), "it is an external plugin")
	case g == nil && c.CustomBuild:
		c.skip(word, "an unknown plugin", "the image is a custom build of CoreDNS")
	case g == nil:
		c.unknownPlugin(word, d.Name)
	case c.available(d.Name, word, g):
		return g
	}
	return nil
}

// checkPlugin judges all uses of one plugin in a server block.
func (c *checker) checkPlugin(s *server, uses []syntax.Directive) {
	name, word := uses[0].Name, &uses[0].Tokens[0]
	g := c.lookUp(uses[0])
	if g == nil {
		s.answers = true // it may, for all we know
		return
	}
	s.answers = s.answers || g.is(answers)
	if c.NodeCache && !slices.Contains(strings.Fields(nodeCachePlugins), name) && !slices.Contains(c.ExtraPlugins, name) {
		c.warn(name, word, ruleNodeCachePlugin, "node-cache is built without "+name, extraPluginHint)
	}
	if uses = c.withoutRepeats(g, uses); g.is(unchecked) {
		c.skip(word, "the arguments of "+name, "there are no rules for this plugin")
		return
	}
	if c.settle(); c.Version.Before(g.laxUntil) {
		c.lax = g
	}
	c.readUses(s, g, uses)
	c.settle()
	c.lax = nil
}

func (c *checker) unknownPlugin(word *syntax.Token, name string) {
	hint, only := c.suggest(name, nil)
	external := false
	switch owners := c.ownersOf(name); {
	case slices.Contains(strings.Fields(externalNames), name):
		hint, only, external = extraPluginHint, "", true
	case owners != nil:
		hint, only = "it is an option: put it between the braces of "+joinOr(owners), ""
	case hint != "":
	case isFence(name):
		hint = fenceHint
	case strings.ContainsAny(name, "{}"):
		hint = "put white space around each brace"
	case strings.ContainsAny(name, ".:") && strings.HasSuffix(word.Source.Name, ".override"), strings.ContainsAny(name, ".:") && c.source.Part == syntax.Inside:
		hint = "server blocks go in a .server file"
	case strings.ContainsAny(name, ".:"):
		hint = "if a server block starts here, close the one before it"
	default:
		hint, external = extraPluginHint, isIdentifier(strings.ReplaceAll(name, "-", "_"))
	}
	n := c.fail("", word, ruleUnknownPlugin, word.Show()+" is not a plugin of CoreDNS", hint).warnIf(c.Version > newest || external && c.UnknownBuild)
	if only != "" {
		n.replaceBy(only)
	}
}

// ownersOf returns the common plugins that have an option of that name.
func (c *checker) ownersOf(option string) (owners []string) {
	for _, name := range [...]string{"cache", "forward", "health", "hosts", "kubernetes"} {
		if option != entry && c.plugins[name].byName[option] != nil {
			owners = append(owners, name)
		}
	}
	return owners
}

// withoutRepeats reports the uses after the first, if they are refused or never
// read, and returns the uses that remain to be judged.
func (c *checker) withoutRepeats(g *grammar, uses []syntax.Directive) []syntax.Directive {
	for _, again := range uses[1:] {
		at := &again.Tokens[0]
		switch {
		case g.is(once):
			c.fail(g.name, at, ruleDuplicatePlugin, g.name+" can be used only once in a server block", "merge the two").relate(&uses[0].Tokens[0])
		case c.readsOnlyFirst(g):
			c.warn(g.name, at, RuleIgnored, "only the first "+g.name+" of a server block is read", "merge the two").relate(&uses[0].Tokens[0])
		case g.name == "forward":
			c.needs(g.name, at, "a second forward in a server block", V(1, 9, 4))
		}
	}
	if g.is(once) || c.readsOnlyFirst(g) {
		return uses[:1]
	}
	return uses
}

func (c *checker) readsOnlyFirst(g *grammar) bool {
	return g.is(onlyFirst) || c.Version.Before(g.onlyFirstUntil)
}

// readUses reads as the plugin does: whatever one use leaves unread is taken for
// the start of the next.
func (c *checker) readUses(s *server, g *grammar, uses []syntax.Directive) {
	cur, end := &cursor{at: -1, tokens: uses[0].Tokens}, 0
	if len(uses) > 1 {
		cur.tokens = s.TokensOf(g.name)
	}
	for _, use := range uses {
		if end += len(use.Tokens); cur.at+1 >= end || !cur.next() {
			continue // the use before this one ran on into it
		}
		s.keep(c.readUse(s, g, cur))
		if cur.at+1 < end {
			c.readLeftover(s, g, cur, end)
		}
	}
}

// readLeftover reports tokens that the plugin does not expect, once. Whether
// they stop CoreDNS depends on what the plugin makes of them.
func (c *checker) readLeftover(s *server, g *grammar, cur *cursor, end int) {
	if rest := cur.tokens[cur.at+1 : end]; len(rest) == 2 && rest[0].Text == "{" && cur.peekArg() != nil && g.is(emptyBlock) {
		cur.at += 2
		return
	}
	last, first, ownLine := cur.token(), &cur.tokens[cur.at+1], cur.peekArg() == nil
	trial := c.scratch()
	for cur.at+1 < end && cur.next() {
		trial.readUse(s, g, cur)
	}
	misread := !c.readsOnlyFirst(g) && !g.is(skipsStray) && trial.report().Err() != nil
	stops := misread || g.is(once) || g.is(noBlock) && !ownLine || g.name == "forward" && c.Version.Before(V(1, 9, 4))
	if first.Text == "{" && !ownLine && len(g.options) > 0 && !c.hasOptions(g) {
		c.fail(g.name, first, ruleNeedsNewer, fmt.Sprintf("%s has no options in CoreDNS %s", g.name, c.Version), upgradeHint).warnIf(!stops)
		return
	}
	n := c.stray(g.name, first, ownLine).warnIf(!stops)
	// Where CoreDNS starts, the options are ignored, and a fix would bring them into effect.
	if stops && first.Text == "{" && ownLine && !last.IsBrace() && (c.hasOptions(g) || g.is(flat)) {
		n.Repair = joinBrace(last, first)
	}
}

func (c *checker) stray(plugin string, at *syntax.Token, ownLine bool) *Note {
	message, hint := at.Show()+" is unexpected after "+plugin, "give each option a line of its own, in one pair of braces"
	switch {
	case at.Text == "{" && ownLine:
		message, hint = "{ is not on the line of "+plugin, "join the two lines"
	case at.Text == "{":
		message, hint = plugin+" takes no block here", "remove the braces and what is in them"
	}
	return c.fail(plugin, at, ruleMisplacedBrace, message, hint)
}

func (c *checker) readUse(s *server, g *grammar, cur *cursor) *line {
	l := &line{grammar: g, field: g.name, word: cur.token(), server: s, incomplete: s.Unread}
	l.args = slices.Clip(cur.restOfLine())
	if g.is(flat) && len(l.args) < 2 {
		for cur.nextOption() {
			l.args = append(l.args, *cur.token())
		}
	}
	seen := map[string]bool{}
	for c.hasOptions(g) && cur.nextOption() {
		l.hasBlock = true
		option := c.readOption(l, cur)
		if option == nil {
			l.incomplete = true
			continue
		}
		if option.is(once) && seen[option.name] {
			c.fail(option.field, option.word, ruleDuplicateOption, option.name+" can be set only once", "remove one")
		}
		seen[option.name], l.options = true, append(l.options, option)
	}
	c.judge(l)
	return l
}

// hasOptions reports whether the plugin looks for a block at all.
func (c *checker) hasOptions(g *grammar) bool {
	return slices.ContainsFunc(g.options, func(option rule) bool { return !c.Version.Before(option.since) })
}

// readOption returns nil for an option that is not understood.
func (c *checker) readOption(plugin *line, cur *cursor) *line {
	word := cur.token()
	name := word.Text
	if plugin.is(anyCase) {
		name = strings.ToLower(name)
	}
	g := plugin.byName[name]
	if other := plugin.byName[entry]; other != nil && (g == nil || c.Version.Before(g.since)) {
		g = other
	}
	if g == nil || word.Opaque {
		c.unknownOption(plugin, word, syntax.SameLine(&cur.tokens[cur.at-1], word) && cur.tokens[cur.at-1].Text != "{", cur.peekArg() == nil)
		skipOption(cur)
		return nil
	}
	plugin.afterSecret = g.takesSecret()
	l := &line{grammar: g, field: plugin.field + "." + g.name, word: word, server: plugin.server}
	if !c.available(l.field, word, g) {
		skipOption(cur)
		return nil
	}
	if g.is(greedy) {
		l.args = cur.args(len(g.params))
	} else {
		l.args = cur.restOfLine()
	}
	if !c.judge(l) {
		return nil
	}
	if n := len(l.args); n > 0 && l.args[n-1].Text == "}" {
		c.warn(l.field, &l.args[n-1], ruleMisplacedBrace, "} is read as an argument of "+l.name, braceHint)
	}
	return l
}

// skipOption passes a line and its block, so that one fault is reported once.
func skipOption(cur *cursor) {
	for depth := 0; cur.at+1 < len(cur.tokens); cur.at++ {
		switch next := cur.tokens[cur.at+1].Text; {
		case depth == 0 && (next == "}" || cur.peekArg() == nil):
			return
		case next == "{":
			depth++
		case next == "}":
			depth--
		}
	}
}

func (c *checker) unknownOption(plugin *line, word *syntax.Token, midLine, alone bool) {
	if word.Opaque {
		return
	}
	if midLine {
		c.fail(plugin.field, word, ruleInvalidArgument, "this word is one argument too many", "remove it")
		return
	}
	hint, only := c.suggest(word.Text, plugin.grammar)
	if c.plugins[word.Text] != nil {
		hint, only = "it is a plugin: move it out of the braces of "+plugin.name, ""
	}
	shown := word.Show()
	if plugin.afterSecret && (alone || hint == "") {
		shown, hint, only = "this word", "if it is part of the credential before it, join the lines", ""
	} else if meant := plugin.byName[only]; meant != nil {
		plugin.afterSecret = meant.takesSecret()
	}
	message := shown + " is not an option of " + plugin.name
	if !c.Version.known() {
		message += " up to CoreDNS " + newest.String()
	}
	hint = cmp.Or(hint, "use "+plugin.choices)
	n := c.fail(plugin.field, word, ruleUnknownOption, message, hint).warnIf(!c.Version.known() && (!c.OfficialBuild || only == ""))
	if only != "" {
		n.replaceBy(only)
	}
}

var (
	ruleDuplicateOption = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/duplicate-option", Reason: errtypes.Duplicate,
		Summary: "An option that may be set once is set twice.",
		Bad:     faults.Example(".:53 {\n    tsig {\n        secret key. c2VjcmV0\n        secret key. b3RoZXI=\n    }\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    tsig {\n        secret key. c2VjcmV0\n    }\n    forward . 10.0.0.2\n}\n"),
	})
	ruleDuplicatePlugin = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/duplicate-plugin", Reason: errtypes.Duplicate,
		Summary: "A plugin that may be used once in a server block is used twice.",
		Detail:  "Imported lines count too. Merge the two uses.",
		Bad:     faults.Example(".:53 {\n    cache 30\n    cache 60\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    cache 60\n    forward . 10.0.0.2\n}\n"),
	})
	ruleMisplacedBrace = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/misplaced-brace", Reason: faults.ReasonMisplacedBrace,
		Summary: "A brace is not where the plugin expects it.",
		Detail:  "An opening brace belongs on its plugin's line, and a closing one on a line of its own. In a template, the usual cause is a value that ends in a line break.",
		Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2\n    {\n        force_tcp\n    }\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2 {\n        force_tcp\n    }\n}\n"),
	})
	ruleNodeCachePlugin = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/not-in-node-cache", Reason: faults.ReasonUnknownPlugin,
		Summary: "The file is for node-cache, which is built without this plugin.",
		Bad:     faults.Example(".:53 {\n    ready\n    bind 169.254.20.10\n    forward . __PILLAR__UPSTREAM__SERVERS__\n}\n"),
		Good:    faults.Example(".:53 {\n    bind 169.254.20.10\n    forward . __PILLAR__UPSTREAM__SERVERS__\n}\n"),
	})
	ruleUnknownOption = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/unknown-option", Reason: errtypes.UnknownField,
		Summary: "A plugin has no option of that name.",
		Detail:  "This is a warning if the CoreDNS version is not stated or is newer than the known releases.",
		Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2 {\n        force-tcp\n    }\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2 {\n        force_tcp\n    }\n}\n"),
	})
	ruleUnknownPlugin = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/unknown-plugin", Reason: faults.ReasonUnknownPlugin,
		Summary: "CoreDNS has no plugin of that name.",
		Detail:  "If your build of CoreDNS has it, declare it as an extra plugin.",
		Bad:     faults.Example(".:53 {\n    forwrd . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
)
