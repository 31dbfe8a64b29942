// Package collect is how every check declares its rules and gathers its findings.
package collect

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// Cap bounds the errors, and the warnings, of one rule in one check, since aliases
// can repeat a fault a million times. There is no bound on the sum, so that a flood
// of one finding never hides another.
const Cap = 10_000

// A Collector gathers the outcome of a check. It owns the order of the findings,
// drops repeats, and applies the [Cap]. The zero Collector is ready to use.
type Collector struct {
	// Open says that something else will add to the document, as to a patch or a
	// template. The rules that need a whole document then report nothing.
	Open bool
	// Blanks, if it is set, knows the text that another tool fills in. A finding that
	// rests on such text is recorded as a skip.
	Blanks Blanks

	report  errtypes.Report
	counts  map[class]int
	seen    map[identity]bool
	skipped map[errtypes.Skip]bool
}

// Blanks are the parts of a document that another tool fills in.
type Blanks interface {
	// MayCause reports whether a blank may be the cause of what was found at a site.
	MayCause(Site) bool
}

// A Site is the kind and the places of a finding, without its words.
type Site struct {
	Reason     errtypes.Reason
	Start, End errtypes.Position
	Related    []errtypes.Position
}

type class struct {
	rule     errtypes.Rule
	severity errtypes.Severity
}

type identity struct {
	class
	at             errtypes.Position
	field, message string
}

// Wants reports whether a finding of the rule with that severity would be kept.
// Ask before work that is costly, such as making a fix.
func (c *Collector) Wants(rule *errtypes.RuleInfo, severity errtypes.Severity) bool {
	return (!c.Open || !rule.Whole) && c.counts[class{rule.Rule, severity}] <= Cap
}

// Error records f, unless it is nil, as an error that breaks the rule.
func (c *Collector) Error(rule *errtypes.RuleInfo, f *errtypes.Finding) {
	c.Record(rule, errtypes.Error, f)
}

// Warn records f, unless it is nil, as a warning that breaks the rule.
func (c *Collector) Warn(rule *errtypes.RuleInfo, f *errtypes.Finding) {
	c.Record(rule, errtypes.Warning, f)
}

// Record is [Collector.Error] or [Collector.Warn], as the severity says.
func (c *Collector) Record(rule *errtypes.RuleInfo, severity errtypes.Severity, f *errtypes.Finding) {
	if f == nil || !c.Wants(rule, severity) {
		return
	}
	kept := *f
	kept.Rule, kept.Severity, kept.Reason = rule.Rule, severity, cmp.Or(f.Reason, rule.Reason)
	c.Add(kept)
}

// Add records findings that have their rule already, such as those of a parser.
func (c *Collector) Add(findings ...errtypes.Finding) {
	for _, f := range findings {
		id := identity{class{f.Rule, f.Severity}, f.Position, f.Field, f.Message}
		if c.seen[id] || c.counts[id.class] > Cap {
			continue
		}
		if c.Blanks != nil && c.Blanks.MayCause(Site{f.Reason, f.Position, f.End, f.Related}) {
			c.Skip(f.Position, "a value", placeholder.Why)
			continue
		}
		if c.seen == nil {
			c.seen, c.counts = map[identity]bool{}, map[class]int{}
		}
		if c.counts[id.class]++; c.counts[id.class] > Cap {
			c.Skips(errtypes.Skip{
				Position: f.Position, Reason: errtypes.TooLarge,
				What: "further findings of the rule " + string(f.Rule), Why: "there are too many already; fix these, and check again",
			})
			continue
		}
		c.seen[id] = true
		c.report.Findings = append(c.report.Findings, f)
	}
}

// Skip records that something was not checked, and why.
func (c *Collector) Skip(at errtypes.Position, what, why string) {
	c.Skips(errtypes.Skip{Position: at, What: what, Why: why})
}

// Skips is like [Collector.Skip], for skips that are made already.
func (c *Collector) Skips(skips ...errtypes.Skip) {
	for _, s := range skips {
		if c.skipped == nil {
			c.skipped = map[errtypes.Skip]bool{}
		}
		if !c.skipped[s] {
			c.skipped[s] = true
			c.report.Skipped = append(c.report.Skipped, s)
		}
	}
}

// Merge records the outcome of another check, which has minded by itself whether
// its document is open.
func (c *Collector) Merge(other errtypes.Report) {
	c.Add(other.Findings...)
	c.Skips(other.Skipped...)
}

// Report returns what was recorded, in the order of files and lines.
func (c *Collector) Report() errtypes.Report {
	c.report.Findings.Sort()
	slices.SortStableFunc(c.report.Skipped, func(a, b errtypes.Skip) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return c.report
}

// ErrorIf returns the severity of a fault: an error if it is certain, and else a warning.
func ErrorIf(certain bool) errtypes.Severity {
	if certain {
		return errtypes.Error
	}
	return errtypes.Warning
}
