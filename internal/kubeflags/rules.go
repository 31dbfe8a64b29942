package kubeflags

import "github.com/clustercfg/clustercfg/errtypes"

// reasonDeprecated is the reason of a flag or gate that works, and is due to go.
const reasonDeprecated errtypes.Reason = "Deprecated"

const (
	ruleConflictingFlags errtypes.Rule = "components/conflicting-flags"
	ruleDeprecatedFlag   errtypes.Rule = "components/deprecated-flag"
	ruleDeprecatedGate   errtypes.Rule = "components/deprecated-gate"
	ruleFlagInConfig     errtypes.Rule = "components/flag-belongs-in-config"
	ruleFlagTooNew       errtypes.Rule = "components/flag-too-new"
	ruleFlagValue        errtypes.Rule = "components/flag-value"
	ruleGateTooNew       errtypes.Rule = "components/gate-too-new"
	ruleLockedGate       errtypes.Rule = "components/locked-gate"
	ruleMissingFlag      errtypes.Rule = "components/missing-flag"
	ruleNodeLabel        errtypes.Rule = "components/restricted-node-label"
	rulePluginTooNew     errtypes.Rule = "components/plugin-too-new"
	ruleRemovedFlag      errtypes.Rule = "components/removed-flag"
	ruleRemovedGate      errtypes.Rule = "components/removed-gate"
	ruleRemovedPlugin    errtypes.Rule = "components/removed-plugin"
	ruleStrayArgument    errtypes.Rule = "components/stray-argument"
	ruleUnknownFlag      errtypes.Rule = "components/unknown-flag"
	ruleUnknownGate      errtypes.Rule = "components/unknown-gate"
	ruleUnknownPlugin    errtypes.Rule = "components/unknown-plugin"
)

// Rules describes the rules of the findings about flags, gates and plugins.
func Rules() []errtypes.RuleInfo {
	const (
		unproven = "It is only a warning for a release that clustercfg knows from its documentation or source alone, or does not know yet."
		dated    = "The program exits at start. The finding names the release that removed it. With no release given, it is a warning."
	)
	return []errtypes.RuleInfo{
		{Rule: ruleConflictingFlags, Summary: "The program refuses to start with these two settings together."},
		{Rule: ruleDeprecatedFlag, Summary: "The flag is deprecated, and a later release may refuse it."},
		{
			Rule: ruleDeprecatedGate, Summary: "The feature gate is GA or deprecated, and a later release will refuse it.",
			Detail: "A gate is removed a few releases after its feature is finished. Remove it before you upgrade.",
		},
		{
			Rule: ruleFlagInConfig, Summary: "The kubelet's flag is deprecated in favour of a field of its config file.",
			Detail: "The flag still works, and overrides the field.",
		},
		{Rule: ruleFlagTooNew, Summary: "The flag was added in a later release.", Detail: unproven},
		{Rule: ruleFlagValue, Summary: "The program refuses the flag's value."},
		{Rule: ruleGateTooNew, Summary: "The feature gate was added in a later release.", Detail: unproven},
		{
			Rule: ruleLockedGate, Summary: "The feature gate is locked to the other value.",
			Detail: "The program exits at start. There is no fix, because removing the gate changes how the cluster behaves.",
		},
		{Rule: ruleMissingFlag, Summary: "A flag or feature gate that the program or another flag needs is not set."},
		{Rule: rulePluginTooNew, Summary: "The admission plugin was added in a later release.", Detail: unproven},
		{Rule: ruleRemovedFlag, Summary: "The flag has been removed.", Detail: dated},
		{Rule: ruleRemovedGate, Summary: "The feature gate has been removed.", Detail: dated},
		{Rule: ruleRemovedPlugin, Summary: "The admission plugin has been removed.", Detail: dated},
		{
			Rule: ruleNodeLabel, Summary: "A kubelet may not give its own node this label.",
			Detail: "The kubelet exits on most labels under kubernetes.io and k8s.io, such as node-role.kubernetes.io/worker. Set them with kubectl label once the node has joined.",
		},
		{Rule: ruleStrayArgument, Summary: "The command line holds a word that is neither a flag nor a flag's value."},
		{Rule: ruleUnknownFlag, Summary: "The program has no such flag.", Detail: unproven},
		{Rule: ruleUnknownGate, Summary: "The program has no such feature gate.", Detail: unproven},
		{Rule: ruleUnknownPlugin, Summary: "The API server has no such admission plugin.", Detail: unproven},
	}
}
