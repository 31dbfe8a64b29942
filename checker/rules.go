package checker

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const (
	ruleBadConfig          errtypes.Rule = "clustercfg/bad-config"
	ruleUnknownSuppression errtypes.Rule = "clustercfg/unknown-rule"
	ruleUnusedSuppression  errtypes.Rule = "clustercfg/unused-suppression"
)

// Rules describes every rule that a finding can name, sorted by name.
func Rules() []errtypes.RuleInfo {
	rules := slices.Concat(input.Rules(), yamltree.Rules(), crosscheck.CheckRules(), awsnames.CheckRules(), []errtypes.RuleInfo{
		{
			Rule: ruleBadConfig, Summary: "A " + configName + " has an unknown key or a wrong value.",
			Detail: "A config with an error is not used at all.",
		},
		{Rule: ruleUnknownSuppression, Summary: "A suppression names no rule, or one that does not exist."},
		{
			Rule: ruleUnusedSuppression, Summary: "A suppression hides no finding.",
			Detail: "An entry of " + configName + " is reported only when that file's whole folder is checked.",
		},
	})
	for _, f := range formats() {
		if f.rules != nil {
			rules = append(rules, f.rules()...)
		}
	}
	slices.SortFunc(rules, func(a, b errtypes.RuleInfo) int { return cmp.Compare(a.Rule, b.Rule) })
	return slices.CompactFunc(rules, func(a, b errtypes.RuleInfo) bool { return a.Rule == b.Rule })
}

func ruleNames() []string {
	var names []string
	for _, info := range Rules() {
		names = append(names, string(info.Rule))
	}
	return names
}
