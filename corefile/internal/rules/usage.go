package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A grammar is a rule with its usage line taken apart.
type grammar struct {
	rule
	name     string
	params   []string // kinds and choices
	required int
	repeats  bool
	byName   map[string]*grammar // its options
	choices  string              // their names, for a hint
}

func newGrammar(r rule) *grammar {
	words := strings.Fields(r.usage)
	g := &grammar{rule: r, name: words[0], repeats: strings.Contains(r.usage, "..."), byName: index(r.options)}
	if len(r.options) > 0 {
		g.choices = joinOr(slices.Sorted(maps.Keys(g.byName)))
	}
	mandatory, _, _ := strings.Cut(r.usage, "[")
	g.required = len(strings.Fields(mandatory)) - 1
	for _, word := range words[1:] {
		g.params = append(g.params, strings.Trim(word, "[]."))
	}
	return g
}

func index(rules []rule) map[string]*grammar {
	byName := make(map[string]*grammar, len(rules))
	for _, r := range rules {
		g := newGrammar(r)
		byName[g.name] = g
	}
	return byName
}

func (g *grammar) is(t trait) bool { return g.traits&t != 0 }

// takesSecret also counts an option such as "credentials FILE", where a user may have put the credential itself.
func (g *grammar) takesSecret() bool {
	return g.is(secret) || g.name == "credentials" || g.name == "secrets"
}

// A book is the table, ready for look-up. Nothing changes it once it is built.
type book struct {
	plugins, rewrites map[string]*grammar
	kinds             map[string]kind
}

var theBook = sync.OnceValue(func() *book {
	return &book{plugins: index(table()), rewrites: index(rewriteRules()), kinds: kinds()}
})

// A line is one use of a plugin or of an option.
type line struct {
	*grammar
	field    string
	word     *syntax.Token // its name
	args     []syntax.Token
	options  []*line // those that fit their usage
	hasBlock bool
	// incomplete says that an option was not understood, or may come from elsewhere.
	incomplete bool
	// afterSecret says that the last option that was known takes a credential.
	afterSecret bool
	server      *server
}

// find returns the last use of an option, which is the one that counts.
func (l *line) find(option string) *line {
	for _, o := range slices.Backward(l.options) {
		if o.name == option {
			return o
		}
	}
	return nil
}

// as returns the line read by another usage line, with other arguments.
func (l *line) as(usage string, args []syntax.Token) *line {
	other := *l
	other.grammar, other.args = newGrammar(rule{usage: usage}), args
	return &other
}

// judge reports whether a line fits its usage, and runs its own check if so.
func (c *checker) judge(l *line) bool {
	// A placeholder may become any number of words, so what follows it has no known place.
	filled := slices.IndexFunc(l.args, func(t syntax.Token) bool { return t.Filled })
	fits := filled >= 0 || c.fitsCount(l)
	for i := range l.args {
		if i == filled {
			fits = fits && len(l.args) >= l.required && (l.repeats || len(l.args) <= len(l.params))
			break
		}
		if i < len(l.params) || l.repeats {
			fits = c.fitsKind(l, &l.args[i], l.params[min(i, len(l.params)-1)]) && fits
		}
	}
	if fits && l.check != nil {
		l.check(c, l)
	}
	return fits
}

// show returns an argument for use in a message.
func (l *line) show(arg *syntax.Token) string {
	if l.is(secret) {
		return "this word"
	}
	return arg.Show()
}

func (c *checker) fitsCount(l *line) bool {
	hint := "write " + l.usage
	if len(l.args) < l.required {
		c.fail(l.field, l.word, ruleMissingArgument, l.name+" needs more arguments", hint)
		return false
	}
	if len(l.args) <= len(l.params) || l.repeats {
		return true
	}
	extra := &l.args[len(l.params)]
	switch {
	case extra.Text == "}" && l.is(lax):
	case extra.Text == "}":
		c.fail(l.field, extra, ruleMisplacedBrace, "} is read as an argument of "+l.name, braceHint)
	case extra.Opaque && extra.Text == placeholderNothing:
		return true
	case l.is(lax):
		c.warn(l.field, extra, RuleIgnored, extra.Show()+" is ignored", hint)
	default:
		c.fail(l.field, extra, ruleInvalidArgument, l.show(extra)+" is one argument too many", hint)
	}
	return l.is(lax)
}

const (
	braceHint   = "put } on a line of its own"
	upgradeHint = "remove it, or upgrade CoreDNS"
)

func (c *checker) fitsKind(l *line, arg *syntax.Token, param string) bool {
	if arg.Opaque {
		return true
	}
	switch param {
	case "ZONE":
		c.checkZone(l.field, arg)
	case "FILE":
		c.skipFile(arg)
	case "RECORD":
		if len(arg.Text) > maxRecord {
			c.skip(arg, "a record template", "it is over 64 KiB")
		}
	case "EXPRESSION":
		c.skip(l.word, "an expression", "only CoreDNS can compile it")
	}
	k, isKind := c.kinds[param]
	text := arg.Text
	if !isKind {
		choices := strings.Split(param, "|")
		k = kind{what: joinOr(choices), fits: func(s string) bool { return slices.Contains(choices, s) }}
		if l.is(anyCase) {
			text = strings.ToLower(text)
		}
	}
	switch {
	case k.fits(text), l.is(anyCase) && k.fits(strings.ToUpper(text)):
		return true
	case arg.Text == "}":
		c.fail(l.field, arg, ruleMisplacedBrace, "} is read as an argument of "+l.name, braceHint)
	case param == "RECORD":
		c.fail(l.field, arg, ruleInvalidArgument, arg.Show()+" is not "+k.what, "close each {{, and call only Go's built-in functions and parseInt")
	default:
		c.fail(l.field, arg, ruleInvalidArgument, arg.Show()+" is not "+k.what, "write "+l.usage)
	}
	return false
}

func joinOr(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// available reports whether the target version has a plugin or an option.
func (c *checker) available(field string, at *syntax.Token, g *grammar) bool {
	if g.until != 0 && !c.Version.Before(g.until) {
		hint := "remove it"
		if g.instead != "" {
			hint = "use " + g.instead
		}
		c.fail(field, at, ruleRemoved, fmt.Sprintf("%s was removed in CoreDNS %s", g.name, g.until), hint)
		return false
	}
	return c.needs(field, at, g.name, g.since)
}

// needs reports whether the target version is since or later.
func (c *checker) needs(field string, at *syntax.Token, what string, since Version) bool {
	if !c.Version.Before(since) {
		return true
	}
	c.fail(field, at, ruleNeedsNewer, fmt.Sprintf("%s needs CoreDNS %s, not %s", what, since, c.Version), upgradeHint)
	return false
}

var (
	ruleInvalidArgument = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/invalid-argument", Reason: errtypes.InvalidValue,
		Summary: "A plugin or an option has an argument that it does not accept.",
		Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2 {\n        expire 10\n    }\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2 {\n        expire 10s\n    }\n}\n"),
	})
	ruleMissingArgument = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/missing-argument", Reason: errtypes.Required,
		Summary: "A plugin or an option has too few arguments.",
		Bad:     faults.Example(".:53 {\n    forward .\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
	ruleNeedsNewer = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/needs-newer-release", Reason: errtypes.UnsupportedVersion,
		Summary: "A plugin, option or argument is newer than the CoreDNS release.",
		Bad:     faults.Example(".:53 {\n    cache 30 {\n        keepttl\n    }\n    forward . 10.0.0.2\n}\n", "coredns: 1.9.3"),
		Good:    faults.Example(".:53 {\n    cache 30\n    forward . 10.0.0.2\n}\n", "coredns: 1.9.3"),
	})
	ruleRemoved = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/removed", Reason: errtypes.UnsupportedVersion,
		Summary: "A plugin or an option was removed from CoreDNS.",
		Bad:     faults.Example(".:53 {\n    proxy . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
)
