package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/podcheck"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func componentPodFormat() *format {
	return &format{
		name: ComponentPod, noun: "component manifest",
		marks:    []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"},
		isObject: isComponentPod,
		headers:  []string{header("kind", `Pod\b`), `(?m)^\s+- "?(\S*/)?kube-(apiserver|controller-manager|scheduler)"?\s*$`},
		read:     readComponentPod,
		rules:    func() []errtypes.RuleInfo { return append(components.CheckRules(), podcheck.Rules()...) },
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
	for _, container := range spec.Get("containers").Items() {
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
		isImage := isImageOf(c, image)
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

func isImageOf(c kubeflags.Component, image string) bool {
	return image == string(c) || image == string(c)+"-amd64" || image == string(c)+"-arm64"
}

// mayBePatch reports whether a container may be only a part of one, as in a patch
// for kubeadm or kustomize.
func mayBePatch(d *document, container *yamltree.Node, firstArg int) bool {
	return container.Get("image") == nil || firstArg == 0 || nameOf(d.object) == "" ||
		strings.Contains(d.base(), "+") || strings.Contains(path.Join(path.Base(d.file.folder.path), d.base()), "patch")
}

func readComponentPod(c *group, d *document) (func() errtypes.Report, error) {
	if podSpec(d.object.Node()) == nil {
		return nil, d.object.Key("kind").Broken(input.WrongKind.Rule, errtypes.WrongKind, "Kubernetes has no such kind", `write "kind: Pod"`)
	}
	var checks []func() errtypes.Report
	spec := d.object.Key(podSpec(d.object.Node())...)
	pod, volumes := podcheck.Read(spec)
	for _, container := range spec.Key("containers").Items() {
		component, first := componentOf(container.Node())
		if component == "" {
			continue
		}
		image, tag := splitImage(container.Node().Get("image").Text())
		own := cluster.ReleaseOf(tag)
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
		whole := !mayBePatch(d, container.Node(), first)
		if !whole {
			volumes = errtypes.Report{}
			c.skip(container.Position(), "the volumes, probes and required flags of "+string(component), "the manifest may be a patch, with only a part of the pod")
		}
		checks = append(checks, func() errtypes.Report {
			report := c.forRelease(d, own, func(target cluster.Release) errtypes.Report {
				program, args := kubeflags.Program{Component: component, Release: target}, kubeflags.CommandLine(words[first:])
				report := program.Check(args)
				if whole {
					report.Findings = append(report.Findings, program.Missing(args, words[first-1])...)
					report.Add(pod.Check(podcheck.Container{Place: container, Program: program, Args: args, OwnImage: isImageOf(component, image)}))
				}
				return report
			})
			for _, word := range words {
				report.Findings = append(report.Findings, errtypes.FindingsOf(word.Expect(yamltree.KindString))...)
			}
			return report
		})
	}
	return func() errtypes.Report {
		report := errtypes.Report{Findings: d.object.Duplicates()}
		report.Add(volumes)
		for _, check := range checks {
			report.Add(check())
		}
		limits.NoteFullRule(&report)
		return report
	}, nil
}
