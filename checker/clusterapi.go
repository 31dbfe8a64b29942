package checker

import (
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func clusterAPIFormat() *format {
	return &format{
		name: ClusterAPI, noun: "Cluster API object",
		marks: []string{"KubeadmControlPlane", "KubeadmConfig"},
		isObject: func(n *yamltree.Node) bool {
			kind := strings.TrimSuffix(n.Get("kind").Text(), "Template")
			return (kind == "KubeadmControlPlane" || kind == "KubeadmConfig") && strings.Contains(n.Get("apiVersion").Text(), "cluster.x-k8s.io/")
		},
		headers: []string{header("kind", "KubeadmControlPlane|KubeadmConfig")},
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			own := manifest.ClusterAPIRelease(d.object.Node())
			g.tellRelease(d, own)
			// One reading covers all the items of a List.
			if g.loaded[d.src] {
				return nil, nil
			}
			g.loaded[d.src] = true
			return g.readEmbedded(d, own)
		},
	}
}

// machinesFormat is the objects that give the release for a template of Cluster API.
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

func kindFormat() *format {
	return &format{
		name: KindCluster, noun: "kind config",
		marks: []string{"kind.x-k8s.io/"},
		isObject: func(n *yamltree.Node) bool {
			return n.Get("kind").Text() == "Cluster" && strings.HasPrefix(n.Get("apiVersion").Text(), "kind.x-k8s.io/")
		},
		headers: []string{header("apiVersion", `kind\.x-k8s\.io/`)},
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			f, err := kubeadmcfg.Load(d.src)
			return func() errtypes.Report {
				report := f.Check(kubeadmcfg.CheckOptions{Kubernetes: g.Kubernetes})
				if g.Kubernetes != "" {
					return withoutFixes(report)
				}
				return report
			}, err
		},
	}
}

func (g *group) readEmbedded(d *document, own cluster.Release) (func() errtypes.Report, error) {
	f, err := kubeadmcfg.Load(d.src)
	return func() errtypes.Report {
		// A control plane without a version has a placeholder for it, or is a patch.
		if own == 0 && g.Kubernetes == "" && d.object.Node().Get("kind").Text() == "KubeadmControlPlane" {
			return f.Check(kubeadmcfg.CheckOptions{})
		}
		return g.forRelease(d, own, func(k string) errtypes.Report { return f.Check(kubeadmcfg.CheckOptions{Kubernetes: k}) })
	}, err
}
