package clusterapi

import (
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Arg returns the values of a component's extra argument. For the kubelet they are
// those of the first machine, or of the nodes that join if the object is for those.
func (f *File) Arg(c kubeadmcfg.Component, name string) ([]cluster.Setting[string], error) {
	o, err := f.target()
	if err != nil {
		return nil, err
	}
	lists, err := f.argLists(o, c)
	if err != nil {
		return nil, err
	}
	return lists[0].Get(name), nil
}

// SetArg makes value the only value of a component's flag, whose name has no dashes
// before it. A control plane gets the kubelet's in both initConfiguration and
// joinConfiguration. A list without an item of kubeadm's own that the cluster relies on,
// such as the plugin NodeRestriction, is an error.
func (f *File) SetArg(c kubeadmcfg.Component, name, value string) error {
	return f.editArgs(func(args *components.Args) error { return args.Set(name, value) }, c)
}

// AppendArg adds a value to a flag that takes a list, and keeps the others, kubeadm's
// own among them. Cluster API cannot repeat a flag, so the values are joined by commas.
// A flag that cannot be written that way fails with [errtypes.Unsupported].
func (f *File) AppendArg(c kubeadmcfg.Component, name, value string) error {
	return f.editArgs(func(args *components.Args) error { return document.AppendArg(args, name, value) }, c)
}

// RemoveArg removes a component's flag.
func (f *File) RemoveArg(c kubeadmcfg.Component, name string) error {
	return f.editArgs(func(args *components.Args) error { return args.Remove(name) }, c)
}

// SetFeatureGates sets Kubernetes feature gates in the feature-gates argument of the
// components, and keeps the gates that it does not name. The default components are
// the API server, the controller manager, the scheduler and the kubelet, or only the
// kubelet in an object for workers. Cluster API does not configure kube-proxy.
func (f *File) SetFeatureGates(gates map[string]bool, opts kubeadmcfg.SetFeatureGatesOptions) error {
	o, err := f.target()
	if err != nil {
		return err
	}
	gated := opts.Components
	switch {
	case len(gated) > 0:
	case o.startsCluster():
		gated = []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.ControllerManager, kubeadmcfg.Scheduler, kubeadmcfg.Kubelet}
	default:
		gated = []kubeadmcfg.Component{kubeadmcfg.Kubelet}
	}
	return f.editArgs(func(args *components.Args) error { return args.SetGates(gates) }, gated...)
}

// editArgs edits every list of the components' arguments, or none.
func (f *File) editArgs(edit func(*components.Args) error, of ...kubeadmcfg.Component) error {
	o, err := f.target()
	if err != nil {
		return err
	}
	var lists []*components.Args
	for _, c := range of {
		more, err := f.argLists(o, c)
		if err != nil {
			return err
		}
		lists = append(lists, more...)
	}
	return f.stream.Edit(func() error {
		return o.tidily(func() error {
			for _, args := range lists {
				if err := edit(args); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// argLists returns the lists of a component's arguments. There is at least one.
func (f *File) argLists(o object, c kubeadmcfg.Component) ([]*components.Args, error) {
	paths, err := o.argPaths(c)
	if err != nil {
		return nil, err
	}
	program := components.Program{Component: c, Release: f.editRelease(o)}
	holder := components.Holder{Form: components.NameValues, Distro: cluster.Kubeadm, FlagsAreUsual: true, UniqueNames: true}
	holder.Defaults = document.OwnFlags(c, o.config().Key(clusterKey))
	if o.version == "v1beta1" {
		holder.Form = components.Mapping
	}
	var lists []*components.Args
	for _, path := range paths {
		at, err := o.field(path...)
		if err != nil {
			return nil, err
		}
		args := program.Args(holder, components.Place(at))
		args.Force, args.CheckedLater = f.editing.Force, f.editing.Gated
		lists = append(lists, args)
	}
	return lists, nil
}

// argPaths returns the paths to a component's arguments in the KubeadmConfigSpec.
func (o object) argPaths(c kubeadmcfg.Component) ([][]string, error) {
	kubelet := func(key string) []string { return []string{key, "nodeRegistration", "kubeletExtraArgs"} }
	switch external := o.config().Key(clusterKey, "etcd", "external"); {
	case spec.PodFields[c] != "":
		return [][]string{{clusterKey, spec.PodFields[c], "extraArgs"}}, nil
	case c == kubeadmcfg.Kubelet && o.startsCluster():
		return [][]string{kubelet(initKey), kubelet(joinKey)}, nil
	case c == kubeadmcfg.Kubelet:
		return [][]string{kubelet(joinKey)}, nil
	case c != kubeadmcfg.Etcd:
		return nil, o.Key("kind").Finding(errtypes.NotFound, "a "+o.kind+" does not configure "+phrase.Quote(string(c)),
			"it has the arguments of kube-apiserver, kube-controller-manager, kube-scheduler, etcd and the kubelet")
	case external.Node().Kind() != yamltree.KindNull:
		return nil, external.Finding(errtypes.Conflict, "etcd is external, so kubeadm does not run it", "")
	}
	return [][]string{{clusterKey, "etcd", "local", "extraArgs"}}, nil
}
