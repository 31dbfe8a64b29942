package pods

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

var rules collect.Rules

// CheckRules describes the rules about volumes and probes. A check also reports those of
// package components.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

// scheduler returns a static pod with more flags, and with more lines after its command.
func scheduler(flags, lines string) errtypes.Example {
	return errtypes.Example{"kube-scheduler.yaml": `apiVersion: v1
kind: Pod
metadata: {name: kube-scheduler}
spec:
  containers:
  - name: kube-scheduler
    image: registry.k8s.io/kube-scheduler:v1.34.3
    command: [kube-scheduler` + flags + "]\n" + lines}
}

// relate returns f with those of the positions that are known.
func relate(f *errtypes.Finding, positions ...errtypes.Position) *errtypes.Finding {
	for _, at := range positions {
		if at.Line > 0 {
			f.Related = append(f.Related, at)
		}
	}
	return f
}
