package kubeadmcfg

import (
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// A Component is a program that kubeadm configures.
type Component = components.Component

// The components. KubeProxy has feature gates but no extra arguments, and Etcd
// has extra arguments but none of Kubernetes' feature gates.
const (
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
	Etcd              Component = "etcd"
	Kubelet           Component = "kubelet"
	KubeProxy         Component = "kube-proxy"
)

// SetArg makes value the only value of the component's flag. name has no
// dashes before it. Each document gets the form of its API version: a mapping in
// v1beta3, and a list from v1beta4. The kubelet's arguments are set in both the
// InitConfiguration and the JoinConfiguration, if the file has both.
//
// An extra argument replaces kubeadm's own flag of that name. To add a feature
// gate to those that are set, use [File.SetFeatureGates].
func (f *File) SetArg(c Component, name, value string) error {
	return f.writeArg(c, name, value, func(args document.ArgList) error { return args.SetArg(name, value) })
}

// AppendArg is like [File.SetArg], but keeps the flag's other values, for a flag
// that can be repeated. v1beta3 cannot repeat one, so there a second value fails
// with [errtypes.Unsupported]. kubeadm's default for the flag is not kept, because
// any extra argument replaces it.
func (f *File) AppendArg(c Component, name, value string) error {
	return f.writeArg(c, name, value, func(args document.ArgList) error { return args.Add(name, value) })
}

// RemoveArg removes every value of the component's flag.
func (f *File) RemoveArg(c Component, name string) error {
	return f.docs().Edit(func() error {
		err := f.eachArgList(c, func(_ document.Document, args document.ArgList) error {
			// Asking for "--v" or "v=2" must not pass for the removal of v.
			meant, _, _ := strings.Cut(strings.TrimLeft(name, "-"), "=")
			if len(args.Values(name)) == 0 && len(args.Values(meant)) > 0 {
				return finding.Refusal(spec.ArgNameRule(name), args.Place)
			}
			return args.RemoveArg(name)
		})
		return document.WithoutCreateHint(err)
	})
}

func (f *File) writeArg(c Component, name, value string, write func(document.ArgList) error) error {
	return f.docs().Edit(func() error {
		return f.eachArgList(c, func(d document.Document, args document.ArgList) error {
			if fault := finding.Gravest(spec.ArgNameRule(name), spec.ArgValueFault(name, value)); fault != nil {
				return finding.Refusal(fault, args.Place)
			}
			if c == Etcd {
				if err := d.NeedLocalEtcd(); err != nil {
					return err
				}
			}
			return write(args)
		})
	})
}

// eachArgList edits the component's arguments in each document that can have them.
func (f *File) eachArgList(c Component, edit func(document.Document, document.ArgList) error) error {
	f, err := f.within()
	if err != nil {
		return err
	}
	kinds, keys, err := spec.ArgsHome(c)
	if err != nil {
		return err
	}
	docs, err := f.docs().EditableAmong(kinds...)
	if err != nil {
		return err
	}
	for _, d := range docs {
		at, err := d.Field(keys...)
		if err != nil {
			return err
		}
		args := d.ArgsAt(at)
		if err := args.Editable(); err != nil {
			return err
		}
		if err := edit(d, args); err != nil {
			return err
		}
	}
	return nil
}
