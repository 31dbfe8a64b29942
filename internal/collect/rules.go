package collect

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Rules are the rules of one package. Each is declared once, beside its code:
//
//	var rules collect.Rules
//
//	var ruleJoinPort = rules.Add(errtypes.RuleInfo{Rule: "k3s/join-port", ...})
type Rules struct{ list []errtypes.RuleInfo }

// Add declares a rule. Call it only to initialise a package-level variable.
func (r *Rules) Add(rule errtypes.RuleInfo) *errtypes.RuleInfo {
	r.list = append(r.list, rule)
	return &rule
}

// All returns the rules, sorted by name.
func (r *Rules) All() []errtypes.RuleInfo {
	return slices.SortedFunc(slices.Values(r.list), func(a, b errtypes.RuleInfo) int { return cmp.Compare(a.Rule, b.Rule) })
}

// Fault returns an error that breaks a rule at a position.
func Fault(rule *errtypes.RuleInfo, at errtypes.Position, message, hint string) *errtypes.Finding {
	f := rule.Finding(message, hint)
	f.Position = at
	return f
}
