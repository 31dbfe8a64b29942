package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// agreedRelease returns the release that all objects of a stream name, or 0.
// A template has none of its own, and its workers may lag behind the control plane.
func agreedRelease(stream *yamltree.Stream) cluster.Release {
	var agreed cluster.Release
	for at := range manifest.Objects(stream) {
		if own := manifest.ClusterAPIRelease(at.Node()); own != 0 && agreed != 0 && own != agreed {
			return 0
		} else if own != 0 {
			agreed = own
		}
	}
	return agreed
}

// clusterAPI checks each object for the release that was asked for, or else its own.
func (c *checker) clusterAPI(objects []document.CAPIObject, asked, agreed cluster.Release) {
	for _, o := range objects {
		if o.APIVersion == "" {
			c.skip(o.Key("apiVersion"), "a "+o.Kind, "only v1beta1 and v1beta2 of Cluster API are known")
			continue
		}
		own := agreed
		if o.Kind == "KubeadmControlPlane" {
			own = cluster.ReleaseOf(o.Version().Node().Text())
		}
		c.target = cmp.Or(asked, own)
		docs := slices.DeleteFunc(o.Documents(), func(d document.Document) bool { return d.Node().Kind() == yamltree.KindNull })
		first := len(c.Findings)
		c.embedded(docs, capiKey)
		if o.Kind == "KubeadmControlPlane" && o.Version().Node() == nil {
			c.sparePatch(first, o.Place)
		}
		for _, d := range docs {
			for _, key := range []string{"networking", "kubernetesVersion", "clusterName"} {
				if at := d.Key(key); d.APIVersion == spec.V1beta4 && d.Kind == spec.ClusterConfiguration && at.Node() != nil {
					f := at.KeyFinding(errtypes.UnknownField, fmt.Sprintf("v1beta2 of Cluster API has no %s here", key),
						"remove it; the Cluster and the control plane's spec.version now give it")
					c.add(finding.Ruled(finding.RuleUnknownField, f))
				}
			}
		}
	}
}

// sparePatch is for a control plane without a version, which can only be a patch.
// Of the findings from first on, it drops those about what the base may supply.
func (c *checker) sparePatch(first int, at yamltree.Place) {
	c.Findings = append(c.Findings[:first], slices.DeleteFunc(c.Findings[first:], func(f errtypes.Finding) bool {
		return f.Rule == "components/missing-flag" || f.Rule == finding.RuleUnmountedPath
	})...)
	c.skip(at, "the flags and volumes that other flags need", "a KubeadmControlPlane without a version is taken for a patch; check the output of kustomize instead")
}

// capiKey judges a key that kubeadm does not read. Cluster API has fields of its
// own, and gains more, so only a near miss of one of kubeadm's is surely wrong.
func capiKey(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
	own := strings.HasSuffix(key.Name, "Seconds") || strings.HasSuffix(key.Name, "PeriodDays") || key.Name == "kubeConfig"
	if own || key.Cause == schema.OtherVersion || key.Name == "timeoutForControlPlane" {
		return nil
	}
	f.Message = "Cluster API has no such field"
	if key.Cause == schema.Foreign {
		f.Severity, f.Hint = errtypes.Warning, "the API server refuses or drops it, unless a Cluster API newer than this clustercfg has it"
	}
	return f
}

// embedded checks documents that another program completes before kubeadm reads
// them. key judges a key that kubeadm does not read.
func (c *checker) embedded(docs []document.Document, key func(schema.Key, *errtypes.Finding) *errtypes.Finding) {
	first := len(c.Findings)
	c.completed = key
	c.documents(docs)
	c.completed = nil
	filledIn := []errtypes.Rule{finding.RuleMissingField, finding.RuleUnpinnedVersion, finding.RuleUnsetCRISocket, finding.RuleConflictingDocuments, finding.RuleVersionSkew}
	c.Findings = append(c.Findings[:first], slices.DeleteFunc(c.Findings[first:], func(f errtypes.Finding) bool {
		return slices.Contains(filledIn, f.Rule)
	})...)
}
