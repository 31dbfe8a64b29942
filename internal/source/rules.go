package source

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// The rules that any format may report.
const (
	RuleNotText   errtypes.Rule = "input/not-text"
	RuleEmpty     errtypes.Rule = "input/empty"
	RuleTruncated errtypes.Rule = "input/truncated"
	RuleWrongKind errtypes.Rule = "input/wrong-kind"
)

// Rules describes the rules that any format may report.
func Rules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: RuleEmpty, Summary: "The input holds nothing."},
		{Rule: RuleNotText, Summary: "The input is not text in UTF-8 or UTF-16."},
		{Rule: limits.RuleTooDeep, Summary: "The input is nested more deeply than the limit."},
		{Rule: limits.RuleTooLarge, Summary: "The input, or what it expands to, is larger than the limit."},
		{Rule: RuleTruncated, Summary: "The input ends before it is complete, so it was probably cut short."},
		{Rule: RuleWrongKind, Summary: "The input is another kind of file than the one asked for."},
	}
}
