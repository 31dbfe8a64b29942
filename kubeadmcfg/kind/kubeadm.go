package kind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

const (
	v1beta2 = spec.KubeadmGroup + "v1beta2"
	v1beta3 = spec.V1beta3
	v1beta4 = spec.V1beta4

	// oldestRelease is the first that package kubeadmcfg knows.
	oldestRelease cluster.Release = 22
)

// versionFor returns the API version of kubeadm that kind writes for a release.
func versionFor(release cluster.Release) string {
	switch {
	case release == 0 || release >= 36:
		return v1beta4
	case release >= 23:
		return v1beta3
	}
	return v1beta2
}

// kinds are those of the documents that kind writes, in order.
var kinds = []kubeadmcfg.Kind{
	kubeadmcfg.ClusterConfiguration, kubeadmcfg.InitConfiguration, kubeadmcfg.JoinConfiguration,
	kubeadmcfg.KubeletConfiguration, kubeadmcfg.KubeProxyConfiguration,
}

// apiVersionOf returns the apiVersion of a document in a file of that version of kubeadm.
func apiVersionOf(kind kubeadmcfg.Kind, version string) string {
	if spec.ComponentOf(kind) != "" {
		return spec.APIVersions(kind)[0]
	}
	return version
}

// documents are those of one node's kubeadm file.
type documents map[kubeadmcfg.Kind]*derived.Value

// readBy returns the documents that kubeadm uses on the node.
func (d documents) readBy(n node) []*derived.Value {
	var docs []*derived.Value
	for _, kind := range kinds {
		if d[kind] != nil && n.reads(kind) {
			docs = append(docs, d[kind])
		}
	}
	return docs
}

var ruleReplacedSetting = rules.Add(errtypes.RuleInfo{
	Rule: "kind/replaced-setting", Reason: errtypes.Conflict,
	Summary: "A patch replaces the flag through which kind passes on labels, featureGates or runtimeConfig.",
	Bad: example("v1.34.3", "  labels: {tier: web}", "  kubeadmConfigPatches:", "  - |", "    kind: InitConfiguration",
		"    nodeRegistration: {kubeletExtraArgs: {node-labels: ingress-ready=true}}"),
	Good: example("v1.34.3", `  labels: {tier: web, ingress-ready: "true"}`),
})

// build returns the file that kind writes for a node, and reports what goes wrong on the way.
func (c *checker) build(config config, n node, version string) documents {
	docs := defaults(config, n, version)
	c.applyPatches(slices.Concat(config.patches, n.patches), docs, version, n)
	for kind, doc := range docs {
		doc.Set("metadata", nil)
		if version == v1beta2 && apiVersionOf(kind, version) == version {
			// The kubeadm of 1.22 reads v1beta3 too, which lacks only two fields of v1beta2.
			doc.Set("apiVersion", derived.StandIn(v1beta3)).Set("useHyperKubeImage", nil).Get("dns").Set("type", nil)
		}
	}
	if clusterDoc := docs[kubeadmcfg.ClusterConfiguration]; n.first {
		c.replaced(config.Key("runtimeConfig"), clusterDoc.Get("apiServer", "extraArgs"), "runtime-config")
		for _, field := range []string{"apiServer", "controllerManager", "scheduler"} {
			c.replaced(config.Key("featureGates"), clusterDoc.Get(field, "extraArgs"), "feature-gates")
		}
	}
	for _, doc := range docs.readBy(n) {
		c.replaced(n.Key("labels"), doc.Get("nodeRegistration", "kubeletExtraArgs"), "node-labels")
	}
	return docs
}

// replaced reports a patched flag that leaves out part of the setting that kind puts in it.
func (c *checker) replaced(setting yamltree.Place, args *derived.Value, flag string) {
	value := args.Clone().ArgMapping().Get(flag)
	at, patched := value.Place()
	if !patched || placeholder.In(value.Text()) || at.Position() == setting.Position() {
		return
	}
	kept := map[string]bool{}
	for _, pair := range strings.Split(value.Text(), ",") {
		name, _, _ := strings.Cut(pair, "=")
		kept[strings.TrimSpace(name)] = true
	}
	for name := range setting.Node().Fields() {
		if !kept[name] {
			f := at.Breaks(ruleReplacedSetting, fmt.Sprintf("this replaces the %s flag in which kind passes on %s", flag, setting.Path()),
				"move these values to "+setting.Path()+", or repeat its values here")
			f.Related = []errtypes.Position{setting.Position()}
			c.Warn(ruleReplacedSetting, f)
			return
		}
	}
}
