package checker

import (
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func componentConfigFormat() *format {
	return &format{
		name: ComponentConfig, noun: "kubelet or kube-proxy config",
		marks:    []string{"KubeletConfiguration", "KubeProxyConfiguration", "kubelet.config.k8s.io", "kubeproxy.config.k8s.io"},
		isObject: func(n *yamltree.Node) bool { return configKindOf(n) != "" },
		headers:  []string{header("kind", "KubeletConfiguration|KubeProxyConfiguration"), header("apiVersion", "kube")},
		read:     readComponentConfig,
		rules:    components.CheckRules,
	}
}

// configKindOf returns the config that n is meant to be, or "". The kubelet's API
// group has other kinds too, so only a slip in case or spacing is taken for it.
func configKindOf(n *yamltree.Node) configfile.Kind {
	for group, kind := range map[string]configfile.Kind{"kubelet": configfile.Kubelet, "kubeproxy": configfile.Proxy} {
		if strings.EqualFold(strings.TrimSpace(n.Get("kind").Text()), string(kind)) && strings.HasPrefix(apiVersionOf(n), group) {
			return kind
		}
	}
	return ""
}

func readComponentConfig(c *group, d *document) (func() errtypes.Report, error) {
	// A drop-in, or a patch for kubeadm, has only some of the fields.
	partial := strings.HasSuffix(d.file.folder.path, ".d") || strings.HasPrefix(d.base(), "kubeletconfiguration")
	return func() errtypes.Report {
		return c.forRelease(d, 0, func(target cluster.Release) errtypes.Report {
			kind, opts := configKindOf(d.object.Node()), configfile.Options{Release: target, Partial: partial, Most: limits.MaxFindings}
			if d.object.Path() != "" { // an item of a List
				return configfile.Check(d.object, kind, opts)
			}
			report, err := configfile.CheckFile(d.src, kind, opts)
			report.Findings = append(report.Findings, errtypes.FindingsOf(err)...)
			return report
		})
	}, nil
}
