package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
)

// A Component is a program that kubeadm configures.
type Component = components.Component

// The components. KubeProxy has feature gates but no extra arguments, and Etcd
// has extra arguments but none of Kubernetes' feature gates.
const (
	APIServer         = components.APIServer
	ControllerManager = components.ControllerManager
	Scheduler         = components.Scheduler
	Etcd              = components.Etcd
	Kubelet           = components.Kubelet
	KubeProxy         = components.KubeProxy
)

// SetArg makes value the only value of the component's flag. name has no dashes before
// it, and "_" in it is the same as "-". Each document gets the form of its API version.
// The kubelet's arguments are set in both the InitConfiguration and the
// JoinConfiguration, if the file has both. A flag or value that the file's release
// refuses is an error.
//
// An extra argument replaces kubeadm's own flag of that name. To keep that, use
// [File.AppendArg], and for feature gates [File.SetFeatureGates]. A list without an item
// that the cluster relies on, such as the plugin NodeRestriction, is an error.
func (f *File) SetArg(c Component, name, value string) error {
	return f.writeArgs(c, func(args *components.Args) error { return args.Set(name, value) })
}

// SetArgs makes args all the extra arguments of the component. Those that are there
// already keep their place and their comments.
func (f *File) SetArgs(c Component, args []components.Arg) error {
	return f.writeArgs(c, func(list *components.Args) error { return list.SetAll(args) })
}

// AppendArg adds a value to a flag that takes several. It keeps those that the flag
// has, and so writes out kubeadm's own. For a flag that takes one value and has it
// already, from the file or from kubeadm, it fails with [errtypes.Conflict]. v1beta3
// cannot repeat a flag, so there it fails with [errtypes.Unsupported] unless the values
// can be joined by commas.
func (f *File) AppendArg(c Component, name, value string) error {
	return f.writeArgs(c, func(args *components.Args) error { return document.AppendArg(args, name, value) })
}

// RemoveArg removes every value of the component's flag.
func (f *File) RemoveArg(c Component, name string) error {
	return document.WithoutCreateHint(f.docs().EditArgs(c, func(_ document.Document, args document.Args) error { return args.Remove(name) }))
}

func (f *File) writeArgs(c Component, write func(*components.Args) error) error {
	return f.docs().EditArgs(c, func(d document.Document, args document.Args) error {
		if c == Etcd {
			if err := d.NeedLocalEtcd(); err != nil {
				return err
			}
		}
		return write(args.Args)
	})
}
