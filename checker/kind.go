package checker

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/kind"
)

func kindFormat() *format {
	return &format{
		name: KindCluster, noun: "kind config",
		marks:    []string{"kind.x-k8s.io/"},
		isObject: func(n *yamltree.Node) bool { return kind.Recognize(n.Get("apiVersion").Text(), n.Get("kind").Text()) },
		headers:  []string{header("apiVersion", `kind\.x-k8s\.io/`)},
		read: func(g *group, d *document) (func() errtypes.Report, error) {
			f, err := load(d, kind.Load)
			return func() errtypes.Report {
				report := f.Check(kind.CheckOptions{Kubernetes: g.Kubernetes, Open: d.open})
				if g.Kubernetes != "" { // The nodes' images may be of any release.
					return withoutFixes(report)
				}
				return report
			}, err
		},
		rules: kind.CheckRules(),
	}
}
