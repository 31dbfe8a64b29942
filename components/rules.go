package components

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
)

// ReasonDeprecated is the reason of a flag, gate or field that still works, and is
// due to be removed.
const ReasonDeprecated errtypes.Reason = "Deprecated"

// CheckRules describes the rules of this package's findings.
func CheckRules() []errtypes.RuleInfo { return append(kubeflags.Rules(), configfile.Rules()...) }
