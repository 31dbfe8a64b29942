package configfile

import "github.com/clustercfg/clustercfg/errtypes"

const (
	ruleUnknownField     errtypes.Rule = "components/unknown-field"
	ruleRemovedField     errtypes.Rule = "components/removed-field"
	ruleTooNewField      errtypes.Rule = "components/field-too-new"
	ruleDeprecatedField  errtypes.Rule = "components/deprecated-field"
	ruleInvalidField     errtypes.Rule = "components/field-value"
	ruleSuspiciousField  errtypes.Rule = "components/suspicious-field-value"
	ruleConflictingField errtypes.Rule = "components/conflicting-fields"
	ruleMissingField     errtypes.Rule = "components/missing-field"
	ruleFieldNeedsGate   errtypes.Rule = "components/field-needs-gate"
	ruleWindowsOnly      errtypes.Rule = "components/windows-only-value"
	ruleUnreadDocument   errtypes.Rule = "components/unread-document"
)

// Rules describes the rules that this package reports, apart from those of
// feature gates and those that every format shares.
func Rules() []errtypes.RuleInfo {
	const lenient = `The kubelet and kube-proxy log such a key and go on without it, so in a file of their own this is a warning. ` +
		`In a kubeadm file it is an error, because "kubeadm config validate" refuses it.`
	return []errtypes.RuleInfo{
		{Rule: ruleUnknownField, Summary: "A kubelet or kube-proxy config has a key that no known release reads.", Detail: lenient},
		{Rule: ruleRemovedField, Summary: "A kubelet or kube-proxy config has a field that this release no longer has.", Detail: lenient},
		{Rule: ruleTooNewField, Summary: "A kubelet or kube-proxy config has a field that only a later release has.", Detail: lenient},
		{Rule: ruleDeprecatedField, Summary: "A kubelet config sets a deprecated field that no longer has any effect."},
		{Rule: ruleInvalidField, Summary: "A config field has a value with which the kubelet or kube-proxy does not start."},
		{
			Rule: ruleSuspiciousField, Summary: "A config field has a value that the kubelet or kube-proxy starts with, but cannot use.",
			Detail: "The program ignores the value, or logs it and runs without the feature.",
		},
		{
			Rule: ruleConflictingField, Summary: "Two fields of a kubelet or kube-proxy config contradict each other.",
			Detail: "A field that is left out counts with its default value.",
		},
		{Rule: ruleMissingField, Summary: "A field of a kubelet or kube-proxy config needs another field, which is not set."},
		{
			Rule: ruleFieldNeedsGate, Summary: "A config field needs a feature gate that is off in this release.",
			Detail: "Turn the gate on under featureGates in the same file, or remove the field.",
		},
		{
			Rule: ruleWindowsOnly, Summary: "A config field has a value that works only on Windows.",
			Detail: "This is an error in a kubeadm file, whose kubelet and kube-proxy configs are also used on Linux nodes.",
		},
		{Rule: ruleUnreadDocument, Summary: "A kubelet or kube-proxy config file has more than one document; only the first is read."},
	}
}
