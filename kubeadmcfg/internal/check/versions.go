package check

import (
	"fmt"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var (
	ruleDeprecatedAPIVersion = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/deprecated-api-version", Reason: finding.ReasonDeprecated,
		Summary: "A later kubeadm no longer reads the document's API version.",
		Bad:     finding.Example("apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n"),
		Good:    finding.Example(finding.Cluster + finding.Version),
	})
	ruleVersionSkew = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/version-skew", Reason: errtypes.UnsupportedVersion,
		Summary: "The release of kubeadm cannot install the Kubernetes version that the file asks for.",
		Bad:     errtypes.Example{".clustercfg.yaml": "version: 1\nkubernetes: \"1.36\"\n", "kubeadm.yaml": finding.Cluster + finding.Version},
		Good:    errtypes.Example{".clustercfg.yaml": "version: 1\nkubernetes: \"1.35\"\n", "kubeadm.yaml": finding.Cluster + finding.Version},
	})
)

const unpinned = "no version is set, so kubeadm looks up the latest"

func (c *checker) kubernetesVersion(at yamltree.Place) {
	switch wanted := cluster.ReleaseOf(at.Node().Text()); {
	case !document.IsSet(at) && !c.Open:
		c.warn(spec.RuleUnpinnedVersion, at, alone, unpinned, spec.PinHint)
	case wanted != 0 && wanted < c.target-1:
		c.fail(ruleVersionSkew, at, fmt.Sprintf("kubeadm %s installs nothing older than %s", c.target, c.target-1),
			"use kubeadm "+wanted.String()+", or raise kubernetesVersion one release at a time")
	}
}

func (c *checker) apiVersion(d document.Document) {
	at, life := d.Key("apiVersion"), spec.APILifetimes[d.APIVersion]
	switch f := spec.APIVersionIn(d.APIVersion, c.target); {
	case f != nil:
		c.record(spec.RuleUnsupportedAPIVersion, at, c.unlessNextKubeadm(f, life.Added))
	case d.APIVersion == spec.V1beta3 && spec.APILifetimes[spec.V1beta4].Has(c.target) && !c.deprecated:
		c.deprecated = true
		c.warn(ruleDeprecatedAPIVersion, at, alone, "v1beta3 is removed in "+life.Removed.String(), spec.MigrateHint)
	case d.APIVersion == spec.V1:
		f = spec.RuleUnsupportedAPIVersion.Finding(
			fmt.Sprintf("%s is experimental in kubeadm %s, which refuses it without --allow-experimental-api", spec.V1, spec.NewestRelease), "use "+spec.V1beta4)
		if c.target != spec.NewestRelease {
			f = finding.Warning(f)
		}
		c.record(spec.RuleUnsupportedAPIVersion, at, f)
	}
}

// unlessNextKubeadm makes f a warning if it is about something that the next release of
// kubeadm added, because that one can install the file's release too.
func (c *checker) unlessNextKubeadm(f *errtypes.Finding, added cluster.Release) *errtypes.Finding {
	if f != nil && c.anyKubeadm && added == c.target+1 {
		f.Severity, f.Hint = errtypes.Warning, fmt.Sprintf("use kubeadm %s, which installs %s too", added, c.target)
	}
	return f
}
