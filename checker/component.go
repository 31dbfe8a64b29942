package checker

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func componentConfigFormat() *format {
	var marks, kinds []string
	for _, k := range components.ConfigKinds() {
		marks, kinds = append(marks, k.Kind, path.Dir(k.APIVersion)), append(kinds, k.Kind)
	}
	return &format{
		name: ComponentConfig, noun: "kubelet or kube-proxy config",
		marks:    marks,
		isObject: isComponentConfig,
		headers:  []string{header("kind", strings.Join(kinds, "|")), header("apiVersion", "kube")},
		ownsName: func(name string) bool { return strings.HasSuffix("/"+name, "/var/lib/kubelet/config.yaml") },
		read:     readComponentConfig,
		rules:    components.CheckRules(),
	}
}

// isComponentConfig also takes a slip in the case or spacing of the kind. Any other
// may be one of the API group's other kinds.
func isComponentConfig(n *yamltree.Node) bool {
	return slices.ContainsFunc(components.ConfigKinds(), func(k components.ConfigKind) bool {
		group, _, _ := strings.Cut(k.APIVersion, ".")
		return strings.EqualFold(strings.TrimSpace(n.Get("kind").Text()), k.Kind) && strings.HasPrefix(apiVersionOf(n), group)
	})
}

// hasSeveralKinds reports whether a text has several objects, and so is no program's own file.
func hasSeveralKinds(text []byte) bool {
	_, rest, found := bytes.Cut(text, []byte("kind:"))
	return !found || bytes.Contains(rest, []byte("kind:"))
}

func readComponentConfig(g *group, d *document) (func() errtypes.Report, error) {
	text, err := d.text()
	if d.object.Path() == "" && !hasSeveralKinds(d.whole.Content()) { // The program is given all of it.
		text = d.whole
	}
	// A drop-in, or a patch for kubeadm, has only some of the fields.
	open := d.open || strings.HasSuffix(path.Dir(d.name), ".d") || strings.HasPrefix(d.base(), "kubeletconfiguration")
	return func() errtypes.Report {
		return g.forRelease(d, 0, func(kubernetes string) errtypes.Report {
			report, err := components.Program{Release: cluster.ReleaseOf(kubernetes)}.CheckConfigText(text, components.ConfigOptions{Partial: open})
			report.Add(reportOf(err))
			return report
		})
	}, err
}
