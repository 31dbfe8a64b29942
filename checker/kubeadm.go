package checker

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func kubeadmFormat() *format {
	return &format{
		name: Kubeadm, noun: "kubeadm config",
		marks:    []string{"kubeadm.k8s.io", "ClusterConfiguration", "InitConfiguration", "JoinConfiguration"},
		isObject: isKubeadm,
		ownsFile: true, absorbs: ComponentConfig,
		standsFor: []Format{ClusterAPI, KindCluster},
		headers:   []string{header("apiVersion", `kubeadm\.k8s\.io/`)},
		ownsName:  baseMatches("kubeadm.y*ml", "kubeadm-config.y*ml"),
		read:      readKubeadm,
		rules:     kubeadmcfg.CheckRules(),
	}
}

func isKubeadm(n *yamltree.Node) bool {
	apiVersion, kind := apiVersionOf(n), kubeadmcfg.Kind(n.Get("kind").Text())
	// Other projects have kinds of these names too. Without an apiVersion it is a patch.
	return strings.HasPrefix(apiVersion, "kubeadm.k8s.io") || strings.HasPrefix(apiVersion, "kubeadm") &&
		slices.Contains([]kubeadmcfg.Kind{kubeadmcfg.ClusterConfiguration, kubeadmcfg.InitConfiguration, kubeadmcfg.JoinConfiguration}, kind)
}

func readKubeadm(g *group, d *document) (func() errtypes.Report, error) {
	f, err := load(d, kubeadmcfg.Load)
	if err != nil {
		return nil, err
	}
	facts, defines := f.Facts(), slices.Contains(f.Kinds(), kubeadmcfg.ClusterConfiguration)
	g.tellFacts(d, facts, defines)
	check := func(kubernetes string) errtypes.Report {
		return f.Check(kubeadmcfg.CheckOptions{Kubernetes: kubernetes, Open: d.open})
	}
	return func() errtypes.Report {
		if defines && facts.Kubernetes == 0 {
			return g.forVariables(d, check) // The config beside it may be another cluster's.
		}
		return g.forRelease(d, facts.Kubernetes, check)
	}, nil
}
