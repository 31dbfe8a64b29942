package yamltree

import "github.com/clustercfg/clustercfg/errtypes"

// The rules that any format in YAML or JSON may report.
const (
	RuleSyntax            errtypes.Rule = "yaml/syntax"
	RuleDuplicateKey      errtypes.Rule = "yaml/duplicate-key"
	RuleWrongType         errtypes.Rule = "yaml/wrong-type"
	RuleNotFound          errtypes.Rule = "yaml/not-found"
	RuleAmbiguous         errtypes.Rule = "yaml/ambiguous"
	RuleSharedAnchor      errtypes.Rule = "yaml/shared-anchor"
	RuleUnsupportedLayout errtypes.Rule = "yaml/unsupported-layout"
)

// Rules describes the rules that any format in YAML or JSON may report.
func Rules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{Rule: RuleAmbiguous, Summary: "More than one document or value matches the one that was asked for."},
		{Rule: RuleDuplicateKey, Summary: "A mapping sets one key twice, so one of the values is lost."},
		{Rule: RuleNotFound, Summary: "The document, key or list item that was asked for is not there."},
		{Rule: RuleSharedAnchor, Summary: "An edit would also change other fields, through an anchor or a << merge."},
		{Rule: RuleSyntax, Summary: "The text is not YAML or JSON that Kubernetes can read."},
		{Rule: RuleUnsupportedLayout, Summary: "The YAML is laid out in a way that cannot be edited safely."},
		{Rule: RuleWrongType, Summary: "A value is read as another type than its field needs."},
	}
}
