package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/release"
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

func readComponentConfig(c *cluster, d *document) (func() errtypes.Report, error) {
	// A drop-in, or a patch for kubeadm, has only some of the fields.
	partial := strings.HasSuffix(d.file.folder.path, ".d") || strings.HasPrefix(d.base(), "kubeletconfiguration")
	return func() errtypes.Report {
		return c.forRelease(d, 0, func(target release.Minor) errtypes.Report {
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

func componentPodFormat() *format {
	return &format{
		name: ComponentPod, noun: "component manifest",
		marks:    []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"},
		isObject: isComponentPod,
		headers:  []string{header("kind", `Pod\b`), `(?m)^\s+- "?(\S*/)?kube-(apiserver|controller-manager|scheduler)"?\s*$`},
		read:     readComponentPod,
		rules:    components.CheckRules,
	}
}

// isComponentPod leaves out Deployments, which often run a build with flags of its own.
func isComponentPod(n *yamltree.Node) bool {
	kind := n.Get("kind").Text()
	if kind != "Pod" && kind != "DaemonSet" {
		return false
	}
	for _, container := range n.Get(podSpec(n)...).Get("containers").Items() {
		if component, _ := componentOf(container); component != "" {
			return true
		}
	}
	return false
}

// componentOf returns the program that a container runs, and the index of its
// first argument among the words of command and args. That is -1 if they are
// inside a shell script.
func componentOf(container *yamltree.Node) (kubeflags.Component, int) {
	image, tag := splitImage(container.Get("image").Text())
	if strings.HasPrefix(tag, "v0.") { // scheduler-plugins
		return "", 0
	}
	command := texts(container.Get("command"))
	words := slices.Concat(command, texts(container.Get("args")))
	for _, c := range []kubeflags.Component{kubeflags.APIServer, kubeflags.ControllerManager, kubeflags.Scheduler, kubeflags.Proxy} {
		isImage := image == string(c) || image == string(c)+"-amd64" || image == string(c)+"-arm64"
		i := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == string(c) && !strings.ContainsAny(word, " =") })
		switch {
		case i == 0, i > 0 && isImage: // The official images have a wrapper, go-runner.
			return c, i + 1
		case isImage && command == nil:
			return c, 0
		case isImage:
			return c, -1
		}
	}
	return "", 0
}

func readComponentPod(c *cluster, d *document) (func() errtypes.Report, error) {
	var checks []func() errtypes.Report
	for _, container := range d.object.Key(podSpec(d.object.Node())...).Key("containers").Items() {
		component, first := componentOf(container.Node())
		if component == "" {
			continue
		}
		_, tag := splitImage(container.Node().Get("image").Text())
		own := release.Parse(tag)
		c.tellRelease(d, own)
		if first < 0 {
			c.skip(container.Position(), "the arguments of "+string(component), "another program starts it")
			continue
		}
		var words []yamltree.Place
		for _, key := range []string{"command", "args"} {
			for _, word := range container.Key(key).Items() {
				words = append(words, word)
			}
		}
		checks = append(checks, func() errtypes.Report {
			report := c.forRelease(d, own, func(target release.Minor) errtypes.Report {
				return kubeflags.Program{Component: component, Release: target}.Check(kubeflags.CommandLine(words[first:]))
			})
			for _, word := range words {
				report.Findings = append(report.Findings, errtypes.FindingsOf(word.Expect(yamltree.KindString))...)
			}
			return report
		})
	}
	return func() errtypes.Report {
		report := errtypes.Report{Findings: d.object.Duplicates()}
		for _, check := range checks {
			report.Add(check())
		}
		return report
	}, nil
}
