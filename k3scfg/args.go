package k3scfg

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Component is a program that takes arguments from the key COMPONENT-arg.
type Component string

// The components.
const (
	APIServer              Component = "kube-apiserver"
	ControllerManager      Component = "kube-controller-manager"
	CloudControllerManager Component = "kube-cloud-controller-manager"
	Scheduler              Component = "kube-scheduler"
	Etcd                   Component = "etcd"
	Kubelet                Component = "kubelet"
	KubeProxy              Component = "kube-proxy"
)

func (c Component) key() string { return string(c) + "-arg" }

// arg returns the items that set a flag, each with the flag's value as its text.
func (f *File) arg(c Component, name string) []value {
	var found []value
	for _, item := range f.items(c.key()) {
		written, text, ok := strings.Cut(strings.TrimLeft(item.text, "-"), "=")
		if !ok {
			text = "true"
		}
		if written != "" && strings.TrimRight(written, "+-") == name {
			item.text = text
			found = append(found, item)
		}
	}
	return found
}

// Arg returns each value of a component's flag, in order. The name has no
// dashes before it. A flag without a value is "true".
func (f *File) Arg(c Component, name string) []cluster.Setting[string] {
	var settings []cluster.Setting[string]
	for _, v := range f.arg(c, name) {
		settings = append(settings, settingAt(v, v.text))
	}
	return settings
}

// SetArg gives a component's flag one value, in place of any that it has.
// [File.Check] tells whether the component accepts it.
func (f *File) SetArg(c Component, name, text string) error {
	if err := validateArg(c, name); err != nil {
		return err
	}
	if text != strings.TrimSpace(text) {
		return refused(c.key(), &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "the value starts or ends with white space", Hint: "remove it"})
	}
	existing := func() []value { return f.arg(c, name) }
	return f.edit(c.key(), func() bool {
		have := existing()
		if len(have) != 1 {
			return false
		}
		written, _, _ := strings.Cut(have[0].node.Text(), "=")
		return have[0].text == text && !strings.HasSuffix(written, "+") && !strings.HasSuffix(written, "-") // Those add to a default.
	}, func() error {
		own := slices.DeleteFunc(existing(), func(v value) bool { return v.file != f.own })
		if len(own) == 0 {
			return f.add(c.key(), name+"="+text)
		}
		dashes := ""
		if strings.HasPrefix(own[0].node.Text(), "--") {
			dashes = "--"
		}
		if err := own[0].at.Set(yamltree.String(dashes + name + "=" + text)); err != nil {
			return err
		}
		return f.drop(own[1:])
	}, existing)
}

// RemoveArg removes every value of a component's flag. A flag that is not there
// is no error.
func (f *File) RemoveArg(c Component, name string) error {
	if err := validateArg(c, name); err != nil {
		return err
	}
	existing := func() []value { return f.arg(c, name) }
	return f.edit(c.key(), func() bool { return len(existing()) == 0 }, func() error { return f.drop(existing()) }, existing)
}

func validateArg(c Component, name string) error {
	all := []Component{APIServer, ControllerManager, CloudControllerManager, Scheduler, Etcd, Kubelet, KubeProxy}
	if !slices.Contains(all, c) {
		return &errtypes.Finding{Reason: errtypes.NotFound, Message: "there is no component " + phrase.Quote(string(c)), Hint: "use one of " + phrase.List(all, len(all))}
	}
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789"
	if name == "" || name != strings.Trim(name, "-") || strings.Trim(name, letters+"-_.") != "" {
		return refused(c.key(), &errtypes.Finding{
			Reason: errtypes.InvalidValue, Message: phrase.Quote(name) + " is not the name of a flag", Hint: "write it without dashes before it, such as max-pods",
		})
	}
	return nil
}
