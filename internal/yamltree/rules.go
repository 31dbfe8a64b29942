package yamltree

import "github.com/clustercfg/clustercfg/errtypes"

// The rules that any format in YAML or JSON may report.
const (
	RuleSyntax       errtypes.Rule = "yaml/syntax"
	RuleDuplicateKey errtypes.Rule = "yaml/duplicate-key"
	RuleWrongType    errtypes.Rule = "yaml/wrong-type"
)

// Rules describes the rules that any format in YAML or JSON may report.
func Rules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: RuleDuplicateKey, Summary: "A mapping sets one key twice, so one of the values is lost."},
		{Rule: RuleSyntax, Summary: "The text is not YAML or JSON that Kubernetes can read."},
		{Rule: RuleWrongType, Summary: "A value is read as another type than its field needs."},
	}
}
