package kubeadmcfg

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamledit"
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
	// file turns it off.
	Components []Component
}

// SetFeatureGates sets Kubernetes feature gates, and keeps the gates that it
// does not name. They go into the feature-gates argument of each control-plane
// component, and into featureGates of the KubeletConfiguration and the
// KubeProxyConfiguration. Where the kubelet's own feature-gates argument would
// override one, that is changed too. In a file that is only for joining, that
// argument gets them all, because kubeadm reads no KubeletConfiguration there.
//
// A component whose document is missing is an error, since a gate that reaches
// only some components is seldom meant. Call [File.AddDocuments] first, or name
// the components.
func (f *File) SetFeatureGates(gates map[string]bool, opts SetFeatureGatesOptions) error {
	return f.edit(func() error {
		for _, name := range slices.Sorted(maps.Keys(gates)) {
			if fault := kubernetesGateFault(name); fault != nil {
				return fault
			}
		}
		components := opts.Components
		if len(components) == 0 {
			components = []Component{APIServer, ControllerManager, Scheduler, Kubelet}
			if f.runsKubeProxy() {
				components = append(components, KubeProxy)
			}
		}
		for _, c := range components {
			if err := f.setGatesOf(c, gates); err != nil {
				return err
			}
		}
		return nil
	})
}

func gateNameFault(name string) *errtypes.Finding {
	if !identifier.MatchString(name) {
		return invalid("a feature gate's name has only letters and digits", "write it like DynamicResourceAllocation")
	}
	return nil
}

func kubernetesGateFault(name string) *errtypes.Finding {
	// Kubernetes had an IPv6DualStack of its own.
	if _, ours := kubeadmGates[name]; ours && name != "IPv6DualStack" {
		return invalid(name+" is a gate of kubeadm, not of Kubernetes",
			"it belongs in featureGates of the ClusterConfiguration: SetKubeadmFeatureGates, or --kubeadm on the command line")
	}
	return gateNameFault(name)
}

func (f *File) runsKubeProxy() bool {
	return f.has(KubeProxyConfiguration) || !slices.ContainsFunc(f.documents(), func(d document) bool {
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
	case c != Kubelet || f.onlyJoins():
		return f.eachArgList(c, merge)
	}
	if err := f.setGateFields(KubeletConfiguration, gates); err != nil {
		return err
	}
	if !f.has(InitConfiguration) && !f.has(JoinConfiguration) {
		return nil
	}
	return f.eachArgList(Kubelet, func(_ document, args argList) error {
		_, err := args.updateGates(gates)
		return err
	})
}

func (f *File) onlyJoins() bool {
	return f.has(JoinConfiguration) && !f.has(InitConfiguration) && !f.has(ClusterConfiguration)
}

func (f *File) setGateFields(kind Kind, gates map[string]bool) error {
	d, err := f.editable(kind)
	if err != nil {
		return err
	}
	at, err := d.field(gatesField)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if err := setScalar(at.Key(name), yamledit.Bool(gates[name])); err != nil {
			return err
		}
	}
	return nil
}

// A gateSetting is one comma-separated part of a feature-gates argument.
type gateSetting struct {
	written string
	name    string // without the prefix
	prefix  string // "kube:", which must be on all gates or on none
	enabled bool
}

func readGates(value string) ([]gateSetting, *errtypes.Finding) {
	var settings []gateSetting
	for _, written := range strings.Split(value, ",") {
		g := gateSetting{written: written}
		if strings.TrimSpace(written) != "" {
			name, state, _ := strings.Cut(written, "=")
			var err error
			if g.enabled, err = strconv.ParseBool(strings.TrimSpace(state)); err != nil {
				return nil, invalid("the value is not a list of feature gates", "write it like A=true,B=false")
			}
			g.name = strings.TrimSpace(name)
			if bare, ok := strings.CutPrefix(g.name, "kube:"); ok {
				g.name, g.prefix = bare, "kube:"
			}
		}
		settings = append(settings, g)
	}
	return settings, nil
}

// updateGates changes the gates that the feature-gates arguments name, and
// returns the rest as text for such an argument.
func (l argList) updateGates(gates map[string]bool) (rest string, err error) {
	absent, prefix := maps.Clone(gates), ""
	for _, at := range l.values(gatesFlag) {
		if err := at.Expect(yamledit.KindString); err != nil {
			return "", err
		}
		settings, fault := readGates(at.Node().Text())
		if fault != nil {
			return "", placed(fault, at)
		}
		parts := make([]string, len(settings))
		for i, g := range settings {
			parts[i], prefix = g.written, max(prefix, g.prefix)
			if enabled, named := gates[g.name]; named && enabled != g.enabled {
				parts[i] = g.written[:strings.IndexByte(g.written, '=')+1] + strconv.FormatBool(enabled)
			}
			delete(absent, g.name)
		}
		if value := strings.Join(parts, ","); value != at.Node().Text() {
			if err := at.Set(yamledit.String(value)); err != nil {
				return "", err
			}
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		parts = append(parts, fmt.Sprintf("%s%s=%t", prefix, name, absent[name]))
	}
	return strings.Join(parts, ","), nil
}

func (l argList) mergeGates(gates map[string]bool) error {
	rest, err := l.updateGates(gates)
	if err != nil || rest == "" {
		return err
	}
	values := l.values(gatesFlag)
	if len(values) == 0 {
		return l.set(gatesFlag, rest)
	}
	last := values[len(values)-1]
	if before := strings.TrimRight(last.Node().Text(), ", \r\n"); before != "" {
		rest = before + "," + rest
	}
	return last.Set(yamledit.String(rest))
}

// SetKubeadmFeatureGates sets the gates of kubeadm itself, in featureGates of
// the ClusterConfiguration. It refuses a gate that the kubeadm of the file's
// Kubernetes version does not have.
func (f *File) SetKubeadmFeatureGates(gates map[string]bool) error {
	return f.edit(func() error {
		at, err := f.clusterField(gatesField)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(gates)) {
			if fault := kubeadmGateFault(name, f.release()); fault != nil && fault.Severity == errtypes.Error {
				return refusal(fault, at)
			}
		}
		return f.setGateFields(ClusterConfiguration, gates)
	})
}

func kubeadmGateFault(name string, target release) *errtypes.Finding {
	if f := gateNameFault(name); f != nil {
		return f
	}
	if life, ours := kubeadmGates[name]; ours {
		if problem := life.lackedBy(target, "the gate "+name); problem != "" {
			return invalid(problem, "")
		}
		return nil
	}
	f := invalid(name+" is not a gate of kubeadm itself", "a Kubernetes gate goes to each component: SetFeatureGates, or set-gate")
	if meant := phrase.Closest(name, slices.Sorted(maps.Keys(kubeadmGates))); meant != "" {
		f.Hint = "did you mean " + meant + "?"
	} else if target > newestRelease {
		f.Severity, f.Message = errtypes.Warning, fmt.Sprintf("%s up to %s", f.Message, newestRelease)
	}
	return f
}
