package components

import (
	"github.com/clustercfg/clustercfg/components/internal/configfile"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	// ReasonDeprecated is the reason of a flag, gate or field that still works, and is
	// due to be removed.
	ReasonDeprecated errtypes.Reason = kubeflags.ReasonDeprecated
	// ReasonReplacesDefault is the reason of an argument that takes the place of one of
	// the distribution's own, which the cluster relies on.
	ReasonReplacesDefault errtypes.Reason = kubeflags.ReasonReplacesDefault
	// ReasonNoRelease is the reason of a skip that a Kubernetes release would make unnecessary.
	ReasonNoRelease errtypes.Reason = kubeflags.ReasonNoRelease
)

// CheckRules describes the rules of this package's findings.
func CheckRules() []errtypes.RuleInfo { return append(kubeflags.Rules(), configfile.Rules()...) }
