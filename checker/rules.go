package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// rules are those about the checker's own inputs: its config and suppressions.
var rules collect.Rules

const exampleCorefile = ".:53 {\n    forward . 10.0.0.2\n}\n"

// Rules describes every rule of this library that a finding can name, sorted by name.
func Rules() []errtypes.RuleInfo { return allRules(nil) }

func allRules(own []Rule) []errtypes.RuleInfo {
	all := slices.Concat(rules.All(), input.Rules(), yamltree.Rules(), cluster.CheckRules(), crosscheck.CheckRules(), awsnames.CheckRules())
	for _, f := range formats() {
		all = append(all, f.rules...)
	}
	for _, rule := range own {
		all = append(all, rule.RuleInfo)
	}
	slices.SortFunc(all, func(a, b errtypes.RuleInfo) int { return cmp.Compare(a.Rule, b.Rule) })
	return slices.CompactFunc(all, func(a, b errtypes.RuleInfo) bool { return a.Rule == b.Rule })
}

// A Rule is a check of the caller's own, for [Options].
type Rule struct {
	// RuleInfo describes it. Its name has the form "group/name", in lower case, and
	// must not be one of [Rules].
	errtypes.RuleInfo
	// Format is that of the documents that it judges.
	Format Format
	// Check is called for each such document that is well formed. What it finds gets the
	// rule's name, and the rule's reason and the document's position unless it has its own.
	// Positions and fixes made from text, or from what a format's Load makes of it, are
	// those of the file, also for a document inside a ConfigMap.
	Check func(text *source.Text) errtypes.Report
}

var ruleName = lazy.Regexp(`^[a-z0-9]+/[a-z0-9]+(-[a-z0-9]+)*$`)

func validateRules(own []Rule) error {
	var faults errtypes.Findings
	for i, rule := range own {
		f := errtypes.Finding{Reason: errtypes.InvalidValue, Field: fmt.Sprintf("rules[%d]", i)}
		taken := func(info errtypes.RuleInfo) bool {
			return info.Rule == rule.Rule || slices.Contains(info.Former, rule.Rule)
		}
		switch {
		case !ruleName().MatchString(string(rule.Rule)):
			f.Message, f.Hint = phrase.Quote(string(rule.Rule))+" cannot be the name of a rule", "write it like acme/needs-audit-log"
		case slices.ContainsFunc(allRules(own[:i]), taken):
			f.Reason, f.Message = errtypes.Duplicate, "another rule has the name "+string(rule.Rule)
		case formatNamed(rule.Format) == nil || rule.Check == nil:
			f.Reason, f.Message = errtypes.Required, "a rule needs a known format and a Check function"
		default:
			continue
		}
		faults = append(faults, f)
	}
	return faults.Err()
}

// applyRules runs the caller's rules on a document.
func (g *group) applyRules(d *document) {
	for _, rule := range g.opts.Rules {
		out := collect.Collector{Open: d.open}
		if rule.Format != d.format.name || !out.Wants(&rule.RuleInfo, errtypes.Error) {
			continue
		}
		text, err := d.text()
		if err != nil {
			g.add(d, reportOf(err))
			return
		}
		report := rule.Check(text)
		for _, f := range report.Findings {
			f.Position = cmp.Or(f.Position, d.position)
			f.Reason = cmp.Or(f.Reason, rule.Reason, errtypes.InvalidValue)
			out.Record(&rule.RuleInfo, f.Severity, &f)
		}
		out.Skips(report.Skipped...)
		g.add(d, out.Report())
	}
}

// formerNames holds the names that each rule has had.
type formerNames map[errtypes.Rule][]errtypes.Rule

func formerNamesOf(infos []errtypes.RuleInfo) formerNames {
	former := formerNames{}
	for _, info := range infos {
		former[info.Rule] = info.Former
	}
	return former
}

// answersTo reports whether a name that a user has stored stands for the rule.
func (n formerNames) answersTo(rule, name errtypes.Rule) bool {
	return name == rule || slices.Contains(n[rule], name)
}
