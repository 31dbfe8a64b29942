package components

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
)

// CheckRules describes the rules of this package's findings.
func CheckRules() []errtypes.RuleInfo { return append(kubeflags.Rules(), configfile.Rules()...) }
