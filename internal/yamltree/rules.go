package yamltree

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

var rules collect.Rules

// Rules describes the rules that any format in YAML or JSON may report.
func Rules() []errtypes.RuleInfo { return rules.All() }

// The rules that any format in YAML or JSON may report.
var (
	RuleSyntax = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/syntax", Reason: errtypes.Syntax,
		Summary: "The text is not YAML or JSON that Kubernetes can read.",
	})
	RuleDuplicateKey = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/duplicate-key", Reason: errtypes.DuplicateKey,
		Summary: "A mapping sets one key twice, so one of the values is lost.",
	})
	RuleWrongType = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/wrong-type", Reason: errtypes.WrongType,
		Summary: "A value is read as another type than its field needs.",
	})
	RuleNotFound = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/not-found", Reason: errtypes.NotFound,
		Summary: "The document, key or list item that was asked for is not there.",
	})
	RuleAmbiguous = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/ambiguous", Reason: errtypes.Ambiguous,
		Summary: "More than one document or value matches the one that was asked for.",
	})
	RuleSharedAnchor = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/shared-anchor", Reason: errtypes.SharedAnchor,
		Summary: "An edit would also change other fields, through an anchor or a << merge.",
	})
	RuleUnsupportedLayout = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/unsupported-layout", Reason: errtypes.Unsupported,
		Summary: "The YAML is laid out in a way that cannot be edited safely.",
	})
)
