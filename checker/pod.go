package checker

import (
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var programNames = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}

func componentPodFormat() *format {
	return &format{
		name: ComponentPod, noun: "component manifest",
		marks:    []string{"-client-urls", "-peer-urls", "--data-dir", "--initial-cluster"},
		mentions: mentions{programNames, `kind\W+(#.*\W+)?(?i:pod|daemonset)\b`},
		isObject: isComponentPod,
		headers:  []string{header("kind", `Pod\b`), `(?m)^\s+- "?(\S*/)?kube-(apiserver|controller-manager|scheduler)"?\s*$`},
		ownsName: func(name string) bool {
			return path.Base(path.Dir(name)) == "manifests" && baseMatches("kube-apiserver.yaml", "kube-controller-manager.yaml", "kube-scheduler.yaml")(name)
		},
		read:   readComponentPod,
		finish: compareEtcdMembers,
		rules:  pods.CheckRules(),
	}
}

// isComponentPod leaves out Deployments, which often run a build with flags of its own.
func isComponentPod(n *yamltree.Node) bool {
	spec := n.Get("spec")
	switch kind := n.Get("kind").Text(); {
	case kind == "DaemonSet":
		spec = n.Get(podSpec(n)...)
	case !strings.EqualFold(strings.Trim(kind, " ."), "Pod"):
		return false
	}
	for _, c := range spec.Get("containers").Items() {
		if pods.ComponentOf(c.Get("image").Text(), texts(c.Get("command")), texts(c.Get("args"))) != "" {
			return true
		}
	}
	return false
}

func readComponentPod(g *group, d *document) (func() errtypes.Report, error) {
	f, err := load(d, pods.Load)
	if err != nil {
		return nil, err
	}
	g.tellRelease(d, f.Release())
	for _, facts := range f.Facts() {
		g.tellFacts(d, facts, false)
	}
	if d.isFile() && d.template == nil {
		keep(g, d, staticPod{f})
	}
	// These are the names of patches for kubeadm and kustomize.
	open := d.open || strings.Contains(d.base(), "+") || strings.Contains(path.Join(path.Base(path.Dir(d.name)), d.base()), "patch")
	if args, err := f.Args(""); err == nil && !open && args.Program().Component == components.Etcd {
		keep(g, d, args)
	}
	return func() errtypes.Report {
		return g.forRelease(d, f.Release(), func(kubernetes string) errtypes.Report {
			return f.Check(pods.CheckOptions{Kubernetes: kubernetes, Open: open})
		})
	}, nil
}
