package kubeadmcfg

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const (
	gatesFlag  = "feature-gates"
	gatesField = "featureGates"
)

// kubeadmGates are the gates of kubeadm itself, in the releases that have v1beta3 or later.
var kubeadmGates = map[string]lifetime{
	"ControlPlaneKubeletLocalMode":     {31, 36},
	"EtcdLearnerMode":                  {27, 33},
	"IPv6DualStack":                    {16, 24},
	"NodeLocalCRISocket":               {32, 37},
	"PublicKeysECDSA":                  {19, 37},
	"RootlessControlPlane":             {added: 22},
	"UnversionedKubeletConfigMap":      {22, 26},
	"UpgradeAddonsBeforeControlPlane":  {28, 31},
	"WaitForAllControlPlaneComponents": {30, 35},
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
	if len(missing) > 0 && !opts.AddDocuments || f.docs().unparsed() != nil {
		return f.docs().lacks(missing...)
	}
	draft := *f // so that a failure adds no document
	if err := draft.AddDocuments(missing...); err != nil {
		return err
	}
	err = draft.docs().edit(func() error {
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
	if f.docs().onlyJoins() {
		return []Component{Kubelet}
	}
	all := []Component{APIServer, ControllerManager, Scheduler, Kubelet}
	if f.docs().object == nil && f.runsKubeProxy() {
		all = append(all, KubeProxy)
	}
	if f.docs().has(InitConfiguration) || f.docs().has(ClusterConfiguration) || !f.docs().has(KubeletConfiguration) && !f.docs().has(KubeProxyConfiguration) {
		return all
	}
	return slices.DeleteFunc(all, func(c Component) bool { return !f.docs().has(gateHomes[c]) })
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
		if kind, ok := gateHomes[c]; ok && !f.docs().has(kind) && (c != Kubelet || !f.kubeletHasOnlyFlags()) {
			missing = append(missing, kind)
		}
	}
	return missing
}

// kubeletHasOnlyFlags reports whether the file has no place for a KubeletConfiguration.
func (f *File) kubeletHasOnlyFlags() bool { return f.docs().onlyJoins() || f.docs().object != nil }

func gateNameFault(name string) *errtypes.Finding {
	if !identifier.MatchString(name) {
		return invalid(phrase.Quote(name)+" is not the name of a feature gate", "write it in letters and digits, like DynamicResourceAllocation")
	}
	return nil
}

func kubernetesGateFault(name string) *errtypes.Finding {
	// Kubernetes had an IPv6DualStack of its own.
	if _, ours := kubeadmGates[name]; ours && name != "IPv6DualStack" {
		return invalid(name+" is a gate of kubeadm, not of Kubernetes",
			"it belongs in featureGates of the ClusterConfiguration: give --kubeadm, or in Go use SetKubeadmFeatureGates")
	}
	return gateNameFault(name)
}

func (f *File) runsKubeProxy() bool {
	return f.docs().has(KubeProxyConfiguration) || !slices.ContainsFunc(f.docs().documents(), func(d document) bool {
		skipped := d.Key("skipPhases")
		return d.Node().Get("proxy", "disabled").Text() == "true" ||
			d.kind == InitConfiguration && (holds(skipped, "addon/kube-proxy") || holds(skipped, "addon"))
	})
}

func (f *File) setGatesOf(c Component, gates map[string]bool) error {
	merge := func(_ document, args argList) error { return args.mergeGates(gates) }
	switch {
	case c == Etcd:
		return fault(errtypes.Unsupported, "etcd does not have Kubernetes' feature gates", "set its feature-gates argument")
	case c == KubeProxy:
		return f.setGateFields(KubeProxyConfiguration, gates)
	case c != Kubelet || f.kubeletHasOnlyFlags():
		return f.eachArgList(c, merge)
	}
	if err := f.setGateFields(KubeletConfiguration, gates); err != nil {
		return err
	}
	if !f.docs().has(InitConfiguration) && !f.docs().has(JoinConfiguration) {
		return nil
	}
	return f.eachArgList(Kubelet, func(_ document, args argList) error {
		_, err := args.updateGates(gates)
		return err
	})
}

func (f *File) setGateFields(kind Kind, gates map[string]bool) error {
	d, err := f.docs().editable(kind)
	if err != nil {
		return err
	}
	at, err := d.field(gatesField)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if err := setScalar(at.Key(name), yamltree.Bool(gates[name])); err != nil {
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
	return f.docs().edit(func() error {
		d, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(gates)) {
			if fault := kubeadmGateFault(name, f.docs().release()); fault != nil && fault.Severity == errtypes.Error {
				return refusal(fault, d.Key(gatesField))
			}
		}
		return f.setGateFields(ClusterConfiguration, gates)
	})
}

func kubeadmGateFault(name string, target cluster.Release) *errtypes.Finding {
	if f := gateNameFault(name); f != nil {
		return f
	}
	if life, ours := kubeadmGates[name]; ours {
		if problem := life.lackedBy(target, "the gate "+name); problem != "" {
			return invalid(problem, "")
		}
		return nil
	}
	f := invalid(redact.Value(name)+" is not a gate of kubeadm itself", `a Kubernetes gate must be set in each component, as "clustercfg kubeadm set-gate" does`)
	if meant := phrase.Closest(name, slices.Sorted(maps.Keys(kubeadmGates))); meant != "" {
		f.Hint = "did you mean " + meant + "?"
	} else if target > newestRelease {
		f.Severity, f.Message = errtypes.Warning, fmt.Sprintf("%s up to %s", f.Message, newestRelease)
	}
	return f
}
