package checker

import (
	"github.com/clustercfg/clustercfg/errtypes"
)

// A grade is the severity that a .clustercfg.yaml gives to a rule.
type grade struct {
	rule     errtypes.Rule
	severity errtypes.Severity
	at       errtypes.Position
}

// regraded gives each finding the severity that the config of its file asks for. It comes
// last, so that a fix is judged by what really stops a cluster.
func (r *Result) regraded() *Result {
	if r == nil || len(r.grades) == 0 {
		return r
	}
	former := formerNamesOf(allRules(r.rules))
	for i, f := range r.Findings {
		for _, g := range r.grades[f.File] {
			if former.answersTo(f.Rule, g.rule) {
				r.Findings[i].Severity = g.severity
			}
		}
	}
	return r
}
