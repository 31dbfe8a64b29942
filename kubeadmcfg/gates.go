package kubeadmcfg

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// ParseFeatureGates reads gates in the form of the components' own flag, such as
// "A=true,B=false", for [File.SetFeatureGates]. Like the components, it accepts
// spaces, empty parts, the prefix "kube:", and the values of [strconv.ParseBool].
// Unlike them, it refuses a gate that is given as both true and false.
func ParseFeatureGates(list string) (map[string]bool, error) {
	settings, problem := spec.ReadGates(list)
	if problem != nil {
		return nil, problem
	}
	gates := map[string]bool{}
	for _, g := range settings {
		if strings.TrimSpace(g.Written) == "" {
			continue
		}
		if problem := spec.GateNameFault(g.Name); problem != nil {
			return nil, problem
		}
		if before, again := gates[g.Name]; again && before != g.Enabled {
			return nil, finding.New(errtypes.Conflict, "the gate "+phrase.Quote(g.Name)+" is given as both true and false", "")
		}
		gates[g.Name] = g.Enabled
	}
	return gates, nil
}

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
	f, err := f.within()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if fault := kubernetesGateFault(name); fault != nil {
			return fault
		}
	}
	components := opts.Components
	if len(components) == 0 {
		components = f.gatedComponents()
	}
	missing := f.missingForGates(components)
	if len(missing) > 0 && !opts.AddDocuments || f.docs().Unparsed() != nil {
		return f.docs().Lacks(missing...)
	}
	draft := *f // so that a failure adds no document
	if err := draft.AddDocuments(missing...); err != nil {
		return err
	}
	err = draft.docs().Edit(func() error {
		for _, c := range components {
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
	if f.docs().Object == nil && f.runsKubeProxy() {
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
func (f *File) missingForGates(components []Component) []Kind {
	var missing []Kind
	for _, c := range components {
		if kind, ok := gateHomes[c]; ok && !f.docs().Has(kind) && (c != Kubelet || !f.kubeletHasOnlyFlags()) {
			missing = append(missing, kind)
		}
	}
	return missing
}

// kubeletHasOnlyFlags reports whether the file has no place for a KubeletConfiguration.
func (f *File) kubeletHasOnlyFlags() bool { return f.docs().OnlyJoins() || f.docs().Object != nil }

func kubernetesGateFault(name string) *errtypes.Finding {
	// Kubernetes had an IPv6DualStack of its own.
	if _, ours := spec.KubeadmGates[name]; ours && name != "IPv6DualStack" {
		return finding.Invalid(name+" is a gate of kubeadm, not of Kubernetes",
			"set it as one of kubeadm's own, in featureGates of the ClusterConfiguration")
	}
	return spec.GateNameFault(name)
}

func (f *File) runsKubeProxy() bool {
	return f.docs().Has(KubeProxyConfiguration) || !slices.ContainsFunc(f.docs().Documents(), func(d document.Document) bool {
		skipped := d.Key("skipPhases")
		return d.Node().Get("proxy", "disabled").Text() == "true" ||
			d.Kind == InitConfiguration && (document.Holds(skipped, "addon/kube-proxy") || document.Holds(skipped, "addon"))
	})
}

func (f *File) setGatesOf(c Component, gates map[string]bool) error {
	merge := func(_ document.Document, args document.ArgList) error { return args.MergeGates(gates) }
	switch {
	case c == Etcd:
		return finding.New(errtypes.Unsupported, "etcd does not have Kubernetes' feature gates", "set its feature-gates argument")
	case c == KubeProxy:
		return f.setGateFields(KubeProxyConfiguration, gates)
	case c != Kubelet || f.kubeletHasOnlyFlags():
		return f.eachArgList(c, merge)
	}
	if err := f.setGateFields(KubeletConfiguration, gates); err != nil {
		return err
	}
	if !f.docs().Has(InitConfiguration) && !f.docs().Has(JoinConfiguration) {
		return nil
	}
	return f.eachArgList(Kubelet, func(_ document.Document, args document.ArgList) error {
		_, err := args.UpdateGates(gates)
		return err
	})
}

func (f *File) setGateFields(kind Kind, gates map[string]bool) error {
	d, err := f.docs().Editable(kind)
	if err != nil {
		return err
	}
	at, err := d.Field(spec.GatesField)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if err := document.SetScalar(at.Key(name), yamltree.Bool(gates[name])); err != nil {
			return err
		}
	}
	return nil
}

// SetKubeadmFeatureGates sets the gates of kubeadm itself, in featureGates of
// the ClusterConfiguration. It refuses a gate that the kubeadm of the file's
// Kubernetes version does not have.
func (f *File) SetKubeadmFeatureGates(gates map[string]bool) error {
	f, err := f.within()
	if err != nil {
		return err
	}
	return f.docs().Edit(func() error {
		d, err := f.docs().Editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(gates)) {
			if fault := spec.KubeadmGateFault(name, f.docs().Release()); fault != nil && fault.Severity == errtypes.Error {
				return finding.Refusal(fault, d.Key(spec.GatesField))
			}
		}
		return f.setGateFields(ClusterConfiguration, gates)
	})
}
