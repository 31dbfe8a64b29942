package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	matchTypes    = "exact|prefix|suffix|substring|regex"
	maxReferences = 100 // {0} to {100} count as references to groups
)

func isMatchType(t *syntax.Token) bool {
	return slices.Contains(strings.Split(matchTypes, "|"), strings.ToLower(t.Text))
}

func checkRewrite(c *checker, l *line) {
	args := l.args
	if anyOpaque(args) {
		return
	}
	if mode := strings.ToLower(args[0].Text); len(args) > 1 && (mode == "continue" || mode == "stop") {
		args = args[1:]
	}
	g := c.rewrites[strings.ToLower(args[0].Text)]
	if g == nil {
		c.fail(l.field, &args[0], ruleInvalidArgument, args[0].Show()+" is not something that can be rewritten",
			"write rewrite [continue|stop] and then "+joinOr(slices.Sorted(maps.Keys(c.rewrites))))
		return
	}
	form := &line{grammar: g, field: l.field + "." + g.name, word: &args[0], args: args[1:], server: l.server}
	if !c.available(form.field, form.word, g) {
		return
	}
	if g.is(matched) && len(form.args) == len(g.params)+1 {
		if !c.fitsMatchType(form) {
			return
		}
		form.args = form.args[1:]
	}
	c.judge(form)
}

// fitsMatchType judges the first two arguments as a way to match and a pattern.
func (c *checker) fitsMatchType(l *line) bool {
	if !isMatchType(&l.args[0]) {
		c.fail(l.field, &l.args[0], ruleInvalidArgument, l.args[0].Show()+" is not a match type", "use "+joinOr(strings.Split(matchTypes, "|")))
		return false
	}
	return !strings.EqualFold(l.args[0].Text, "regex") || c.fitsKind(l, &l.args[1], "REGEXP")
}

func checkRewriteName(c *checker, l *line) {
	if len(l.args) == 2 {
		if isMatchType(&l.args[0]) {
			c.warn(l.field, &l.args[0], ruleMissingArgument, l.args[0].Show()+" is read as the name to rewrite", "follow it with FROM and TO")
		}
		return
	}
	if !c.fitsMatchType(l) {
		return
	}
	rest := l.args[3:]
	if strings.EqualFold(l.args[0].Text, "regex") {
		c.checkReplacement(l, &l.args[1], &l.args[2])
		if len(rest) > 0 && rest[0].Text == "metadata" {
			rest = rest[1:]
		}
	}
	c.checkAnswerRules(l, rest)
}

// checkAnswerRules reads a run of "answer auto" and "answer name|value FROM TO",
// in which only the first "answer" is needed.
func (c *checker) checkAnswerRules(l *line, args []syntax.Token) {
	const hint = "write answer auto, or answer name|value FROM TO"
	seen := map[string]bool{}
	for len(args) > 0 {
		at, introduced := &args[0], len(seen) > 0
		if at.Text == "answer" && len(args) > 1 {
			args, introduced = args[1:], true
		}
		switch what := args[0].Text; {
		case introduced && what == "auto":
			c.needs(l.field, &args[0], "answer auto", V(1, 8, 4))
			seen[what], args = true, args[1:]
		case introduced && (what == "name" || what == "value") && len(args) >= 3:
			if c.fitsKind(l, &args[1], "REGEXP") {
				c.checkReplacement(l, &args[1], &args[2])
			}
			seen[what], args = true, args[3:]
		default:
			c.fail(l.field, at, ruleInvalidArgument, at.Show()+" starts no complete answer rule", hint)
			return
		}
	}
	if !seen["auto"] && !seen["name"] && !strings.EqualFold(l.args[0].Text, "exact") {
		remedy := "end the rule with answer auto"
		if c.Version.Before(V(1, 8, 4)) {
			remedy = "use a regex rule with answer name FROM TO"
		}
		c.warn(l.field, l.word, ruleRewriteKeepsName, "answers keep the rewritten name, so clients may drop them", remedy)
	}
	if seen["auto"] && seen["name"] {
		c.fail(l.field, l.word, ruleConflict, "answer auto cannot be combined with answer name", "keep one of them")
	}
}

// checkReplacement judges what replaces the matches of a valid pattern.
func (c *checker) checkReplacement(l *line, pattern, replacement *syntax.Token) {
	used := 0
	for i := range maxReferences + 1 {
		if strings.Contains(replacement.Text, "{"+strconv.Itoa(i)+"}") {
			used++
		}
	}
	if used > compile(pattern.Text).NumSubexp() {
		c.fail(l.field, replacement, ruleInvalidArgument, replacement.Show()+" uses more groups than its pattern has", "put a pair of parentheses in the pattern for each {N}")
	}
}

func checkEDNS0(c *checker, l *line) {
	option, rest := strings.ToLower(l.args[0].Text), l.args[2:]
	usage := map[string]string{"local": "local CODE DATA", "nsid": "nsid", "subnet": "subnet BITS4 BITS6"}[option]
	if strings.EqualFold(l.args[1].Text, "unset") {
		usage = strings.TrimSuffix(strings.TrimSuffix(usage, " DATA"), " BITS4 BITS6")
	} else if len(rest) > 0 && rest[len(rest)-1].Text == "revert" {
		rest = rest[:len(rest)-1]
	}
	form := l.as(usage, rest)
	form.usage = strings.Replace(usage, option, "edns0 "+option+" "+strings.ToLower(l.args[1].Text), 1)
	c.judge(form)
}

var ruleRewriteKeepsName = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/rewrite-without-answer", Reason: errtypes.Required,
	Summary: "A rewrite changes the name in the query, but not in the answer.",
	Detail:  "Clients such as glibc drop an answer for a name that they did not ask for. Add answer auto to the rule.",
	Bad:     faults.Example(".:53 {\n    rewrite name suffix .old.example .new.example\n    forward . 10.0.0.2\n}\n"),
	Good:    faults.Example(".:53 {\n    rewrite name suffix .old.example .new.example answer auto\n    forward . 10.0.0.2\n}\n"),
})
