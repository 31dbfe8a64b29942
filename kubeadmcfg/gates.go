package kubeadmcfg

import (
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// ParseFeatureGates reads gates in the form of the components' own flag, such as
// "A=true,B=false", for [File.SetFeatureGates]. Like the components, it accepts
// spaces, empty parts, the prefix "kube:", and the values of [strconv.ParseBool].
// Unlike them, it refuses a gate that is given as both true and false.
func ParseFeatureGates(list string) (map[string]bool, error) { return components.ParseGates(list) }

// SetFeatureGatesOptions are the options of [File.SetFeatureGates].
type SetFeatureGatesOptions struct {
	// Components are those that get the gates. The default is the API server, the
	// controller manager, the scheduler, the kubelet, and kube-proxy unless the
	// file turns it off. In a file that is only for joining it is the kubelet, and
	// in one with only the kubelet's or kube-proxy's document, that component.
	Components []Component
	// AddDocuments adds the documents that the components need, if they are missing.
	AddDocuments bool
}

// SetFeatureGates sets Kubernetes feature gates, and keeps the gates that it
// does not name. They go into the feature-gates argument of each control-plane
// component, and into featureGates of the KubeletConfiguration and the
// KubeProxyConfiguration. Where the kubelet's own feature-gates argument would
// override one, that is changed too. In a file that is only for joining, that
// argument gets them all, because kubeadm reads no KubeletConfiguration there.
//
// A component whose document is missing is an [errtypes.NotFound] error, so that
// a gate cannot reach only some components unnoticed. Set AddDocuments, or name
// the components.
func (f *File) SetFeatureGates(gates map[string]bool, opts SetFeatureGatesOptions) error {
	if err := f.docs().Unparsed(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if _, ours := spec.KubeadmGates[name]; ours && name != "IPv6DualStack" { // Kubernetes had one of its own.
			return finding.Invalid(name+" is a gate of kubeadm, not of Kubernetes", "set it as one of kubeadm's own, in featureGates of the ClusterConfiguration")
		}
	}
	gated := opts.Components
	if len(gated) == 0 {
		gated = f.gatedComponents()
	}
	missing := f.missingForGates(gated)
	if len(missing) > 0 && !opts.AddDocuments {
		return f.docs().Lacks(missing...)
	}
	draft := *f // so that a failure adds no document
	if err := draft.AddDocuments(missing...); err != nil {
		return err
	}
	err := draft.docs().Edit(func() error {
		for _, c := range gated {
			if err := draft.setGatesOf(c, gates); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		*f = draft
	}
	return err
}

// gatedComponents returns the components whose gates the file decides.
func (f *File) gatedComponents() []Component {
	if f.docs().OnlyJoins() {
		return []Component{Kubelet}
	}
	all := []Component{APIServer, ControllerManager, Scheduler, Kubelet}
	if f.docs().Has(KubeProxyConfiguration) || f.config.Setup().RunsAddon("kube-proxy", "proxy") {
		all = append(all, KubeProxy)
	}
	if f.docs().Has(InitConfiguration) || f.docs().Has(ClusterConfiguration) || !f.docs().Has(KubeletConfiguration) && !f.docs().Has(KubeProxyConfiguration) {
		return all
	}
	return slices.DeleteFunc(all, func(c Component) bool { return !f.docs().Has(gateHomes[c]) })
}

// gateHomes are the documents that hold each component's gates.
var gateHomes = map[Component]Kind{
	APIServer: ClusterConfiguration, ControllerManager: ClusterConfiguration, Scheduler: ClusterConfiguration,
	Kubelet: KubeletConfiguration, KubeProxy: KubeProxyConfiguration,
}

// missingForGates returns the documents that the components' gates need and the file lacks.
func (f *File) missingForGates(gated []Component) []Kind {
	var missing []Kind
	for _, c := range gated {
		if kind, ok := gateHomes[c]; ok && !f.docs().Has(kind) && (c != Kubelet || !f.docs().OnlyJoins()) {
			missing = append(missing, kind)
		}
	}
	return missing
}

func (f *File) setGatesOf(c Component, gates map[string]bool) error {
	switch {
	case c == Etcd:
		return finding.New(errtypes.Unsupported, "etcd does not have Kubernetes' feature gates", "set its feature-gates argument")
	case c == KubeProxy:
		return f.setGateFields(c, gates)
	case c != Kubelet || f.config.OnlyJoins():
		return f.writeArgs(c, func(args *components.Args) error { return args.SetGates(gates) })
	}
	if err := f.setGateFields(c, gates); err != nil || !f.config.Has(InitConfiguration) && !f.config.Has(JoinConfiguration) {
		return err
	}
	return f.writeArgs(c, func(args *components.Args) error {
		overriding, err := args.Gates()
		maps.DeleteFunc(overriding, func(name string, _ bool) bool { _, named := gates[name]; return !named })
		for name := range overriding {
			overriding[name] = gates[name]
		}
		if err != nil || len(overriding) == 0 {
			return err
		}
		return args.SetGates(overriding)
	})
}

// setGateFields sets gates in the component's own document.
func (f *File) setGateFields(c Component, gates map[string]bool) error {
	d, err := f.config.Editable(gateHomes[c])
	if err != nil {
		return err
	}
	at, err := d.Field(spec.GatesField)
	if err != nil {
		return err
	}
	fields := components.Program{Component: c, Release: f.config.Target()}.Args(components.Holder{Form: components.GateMap}, components.Place(at))
	fields.Force = f.config.Force
	return fields.SetGates(gates)
}

// SetKubeadmFeatureGates sets the gates of kubeadm itself, in featureGates of
// the ClusterConfiguration. It refuses a gate that the kubeadm of the file's
// Kubernetes version does not have.
func (f *File) SetKubeadmFeatureGates(gates map[string]bool) error {
	return f.docs().EditField(spec.GatesField, func(_ document.Document, at yamltree.Place) error {
		for _, name := range slices.Sorted(maps.Keys(gates)) {
			if fault := spec.KubeadmGateFault(name, f.config.Target()); fault != nil && fault.Severity == errtypes.Error && !f.config.Force {
				return gate.NeedsForce(finding.Refusal(fault, at))
			}
			if err := document.SetScalar(at.Key(name), yamltree.Bool(gates[name])); err != nil {
				return err
			}
		}
		return nil
	})
}
