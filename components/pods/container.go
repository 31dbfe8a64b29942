package pods

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// ComponentOf returns the API server, controller manager, scheduler, kube-proxy or etcd, if a
// container with that image, command and args runs one, and else "".
func ComponentOf(image string, command, args []string) components.Component {
	component, _ := identify(image, command, args)
	return component
}

// A start is the way in which a container starts its program.
type start int

const (
	byName       start = iota // the words name the program
	byEntrypoint              // the image does, and the words are only arguments
	byScript                  // another program starts it, so the words are not its arguments
)

func identify(image string, command, args []string) (components.Component, start) {
	if len(command) > 0 && path.Base(command[0]) == string(components.Etcd) { // Its images also run etcdctl, and scripts.
		return components.Etcd, byName
	}
	words := slices.Concat(command, args)
	for _, c := range []components.Component{components.APIServer, components.ControllerManager, components.Scheduler, components.KubeProxy} {
		isImage := isImageOf(c, image)
		i := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == string(c) && !strings.ContainsAny(word, " =") })
		switch {
		case strings.HasPrefix(tagOf(image), "v0."): // scheduler-plugins
		case i == 0, i > 0 && isImage && !strings.HasPrefix(words[0], "-"): // The official images have a wrapper, go-runner.
			return c, byName
		case isImage && len(command) == 0:
			return c, byEntrypoint
		case isImage:
			return c, byScript
		}
	}
	isShell := func(word string) bool {
		return !strings.Contains(word, "=") && slices.Contains([]string{"sh", "bash", "ash", "dash", "zsh"}, path.Base(word))
	}
	if slices.ContainsFunc(words, isShell) || slices.Contains(words, "-c") && len(command) == 0 {
		return "", byScript
	}
	return "", byEntrypoint
}

// splitImage returns the last part of an image's name, and its tag.
func splitImage(image string) (name, tag string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ = strings.Cut(path.Base(image), ":")
	return name, tag
}

func tagOf(image string) string {
	_, tag := splitImage(image)
	return tag
}

func isImageOf(c components.Component, image string) bool {
	name, _ := splitImage(image)
	return name == string(c) || name == string(c)+"-amd64" || name == string(c)+"-arm64"
}

// A container is an item of a pod's containers.
type container struct {
	yamltree.Place
	pod       pod
	component components.Component // or ""
	start     start
}

func (c container) name() string  { return c.Key("name").Node().Text() }
func (c container) image() string { return c.Key("image").Node().Text() }

// release returns the release in the image's tag, or 0.
func (c container) release() cluster.Release { return cluster.ReleaseOf(tagOf(c.image())) }

// alone reports whether the pod has no other container, which could fill a volume or answer a probe.
func (c container) alone() bool {
	return c.pod.spec.Key("containers").Node().Len()+c.pod.spec.Key("initContainers").Node().Len() == 1
}

// mayBePatch reports whether the container may be only a part of one, as in a patch for
// kubeadm or kustomize.
func (c container) mayBePatch() bool {
	return c.Key("image").Node() == nil || c.start == byEntrypoint || c.pod.object.Key("metadata", "name").Node().Text() == ""
}

// args returns the container's arguments. A release that is not 0 wins over the image's,
// but for etcd, whose version need not be the one that Kubernetes ships.
func (c container) args(release cluster.Release, open bool) *components.Args {
	program := components.Program{Component: c.component, Release: release}
	if release == 0 {
		program.Release = c.release()
	}
	if c.component == components.Etcd {
		program.Release, open = components.ReleaseWithEtcd(tagOf(c.image())), open || c.setsEtcdVariables()
	}
	open = open || c.mayBePatch()
	holder := components.Holder{Form: components.Words, Open: open, Complete: !open}
	return program.Args(holder, components.Place(c.Key("command")), components.Place(c.Key("args")))
}

// setsEtcdVariables reports whether the environment may give etcd more flags.
func (c container) setsEtcdVariables() bool {
	for _, variable := range c.Key("env").Node().Items() {
		if strings.HasPrefix(variable.Get("name").Text(), "ETCD_") {
			return true
		}
	}
	return c.Key("envFrom").Node().Len() > 0
}

// A pod is a Pod, or the template of a workload.
type pod struct{ object, spec yamltree.Place }

// podOf returns the pod of an object, if its kind has one.
func podOf(object yamltree.Place) (pod, bool) {
	switch object.Key("kind").Node().Text() {
	case "Pod":
		return pod{object, object.Key("spec")}, true
	case "Deployment", "DaemonSet", "StatefulSet":
		return pod{object, object.Key("spec", "template", "spec")}, true
	}
	return pod{}, false
}

func (p pod) containers() []container {
	var all []container
	for _, at := range p.spec.Key("containers").Items() {
		c := container{Place: at, pod: p}
		c.component, c.start = identify(c.image(), texts(at.Key("command")), texts(at.Key("args")))
		all = append(all, c)
	}
	return all
}

func texts(list yamltree.Place) []string {
	var all []string
	for _, item := range list.Node().Items() {
		all = append(all, item.Text())
	}
	return all
}
