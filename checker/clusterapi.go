package checker

import (
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
)

func clusterAPIFormat() *format {
	return &format{
		name: ClusterAPI, noun: "Cluster API object",
		marks: []string{"KubeadmControlPlane", "KubeadmConfig"},
		isObject: func(n *yamltree.Node) bool {
			return clusterapi.Recognize(n.Get("apiVersion").Text(), n.Get("kind").Text())
		},
		headers: []string{header("kind", "KubeadmControlPlane|KubeadmConfig")},
		read:    readClusterAPI,
		rules:   clusterapi.CheckRules(),
	}
}

// readClusterAPI reads all objects of a text with the first, since they refer to each
// other. If another document keeps the text from parsing, each is read alone.
func readClusterAPI(g *group, d *document) (func() errtypes.Report, error) {
	var f *clusterapi.File
	var err error
	loaded, tried := g.loaded[d.whole]
	if loaded {
		return nil, nil
	}
	if !tried {
		f, err = clusterapi.Load(d.whole)
		g.loaded[d.whole] = err == nil
	}
	if !g.loaded[d.whole] {
		if f, err = load(d, clusterapi.Load); err != nil {
			return nil, err
		}
	}
	g.tellRelease(d, f.Release())
	if g.stated { // A kubeconfig that was only found beside it may be the management cluster's.
		g.tellFacts(d, f.Facts(), slices.Contains(f.Kinds(), "KubeadmControlPlane"))
	}
	check := func(kubernetes string) errtypes.Report {
		return f.Check(clusterapi.CheckOptions{Kubernetes: kubernetes, Open: d.open})
	}
	return func() errtypes.Report {
		// A control plane without a version has a placeholder for it, or is a patch.
		if f.Release() == 0 && g.Kubernetes == "" && slices.Contains(f.Kinds(), "KubeadmControlPlane") {
			return check("")
		}
		return g.forRelease(d, f.Release(), check)
	}, nil
}

// machinesFormat is the objects that give the release for a template of Cluster API
// in another file.
func machinesFormat() *format {
	return &format{
		marks:    []string{"cluster.x-k8s.io/"},
		isObject: func(n *yamltree.Node) bool { return manifest.ClusterAPIRelease(n) != 0 },
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			g.tellRelease(d, manifest.ClusterAPIRelease(d.object.Node()))
			return nil, nil
		},
	}
}
