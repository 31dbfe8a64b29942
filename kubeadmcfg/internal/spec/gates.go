package spec

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// RuleUnknownGate is the rule of this file.
var RuleUnknownGate = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/unknown-gate", Reason: errtypes.InvalidValue,
	Summary: "featureGates of the ClusterConfiguration names a gate that this kubeadm does not have.",
	Detail:  "That field is for the gates of kubeadm itself. A Kubernetes gate goes to each component.",
	Bad:     finding.InCluster("featureGates:\n  ImageVolume: true"),
	Good:    finding.InCluster("apiServer:\n  extraArgs:\n  - {name: feature-gates, value: \"ImageVolume=true\"}"),
})

// The names under which feature gates stand.
const (
	GatesFlag  = "feature-gates"
	GatesField = "featureGates"
)

// KubeadmGates are the gates of kubeadm itself, in the releases that have v1beta3 or later.
var KubeadmGates = map[string]cluster.Lifetime{
	"ControlPlaneKubeletLocalMode":     {Added: 31, Removed: 36},
	"EtcdLearnerMode":                  {Added: 27, Removed: 33},
	"IPv6DualStack":                    {Added: 16, Removed: 24},
	"NodeLocalCRISocket":               {Added: 32, Removed: 37},
	"PublicKeysECDSA":                  {Added: 19, Removed: 37},
	"RootlessControlPlane":             {Added: 22},
	"UnversionedKubeletConfigMap":      {Added: 22, Removed: 26},
	"UpgradeAddonsBeforeControlPlane":  {Added: 28, Removed: 31},
	"WaitForAllControlPlaneComponents": {Added: 30, Removed: 35},
}

// KubeadmGateFault reports a gate that the kubeadm of a release does not have.
func KubeadmGateFault(name string, target cluster.Release) *errtypes.Finding {
	if !identifier().MatchString(name) {
		return RuleUnknownGate.Finding("the key is not the name of a feature gate", "write it in letters and digits, like RootlessControlPlane")
	}
	if life, ours := KubeadmGates[name]; ours {
		if problem := Lacks(target, "the gate "+name, life); problem != "" {
			return RuleUnknownGate.Finding(problem, "")
		}
		return nil
	}
	f := RuleUnknownGate.Finding(redact.Value(name)+" is not a gate of kubeadm itself", `it is set in each component, by "clustercfg kubeadm set-gate"`)
	if meant := phrase.Closest(name, slices.Sorted(maps.Keys(KubeadmGates))); meant != "" {
		f.Hint = "did you mean " + meant + "?"
	} else if target > NewestRelease {
		f.Severity, f.Message = errtypes.Warning, fmt.Sprintf("%s up to %s", f.Message, NewestRelease)
	}
	return f
}
