package kubeadmcfg

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A Kind names a document. kubeadm allows one of each in a file.
type Kind string

// The kinds that kubeadm reads.
const (
	InitConfiguration      Kind = "InitConfiguration"
	ClusterConfiguration   Kind = "ClusterConfiguration"
	JoinConfiguration      Kind = "JoinConfiguration"
	ResetConfiguration     Kind = "ResetConfiguration"
	UpgradeConfiguration   Kind = "UpgradeConfiguration"
	KubeletConfiguration   Kind = "KubeletConfiguration"
	KubeProxyConfiguration Kind = "KubeProxyConfiguration"
)

const (
	kubeadmGroup = "kubeadm.k8s.io/"
	v1beta3      = kubeadmGroup + "v1beta3"
	v1beta4      = kubeadmGroup + "v1beta4"
	v1           = kubeadmGroup + "v1"
)

// apiVersions returns the API versions that have the kind, the usual one first.
// It returns none for a kind that kubeadm does not read.
func (k Kind) apiVersions() []string {
	switch k {
	case InitConfiguration, ClusterConfiguration, JoinConfiguration:
		return []string{v1beta4, v1beta3, v1}
	case ResetConfiguration, UpgradeConfiguration:
		return []string{v1beta4, v1}
	case KubeletConfiguration, KubeProxyConfiguration:
		return []string{configfile.Kind(k).APIVersion()}
	}
	return nil
}

// knownKinds returns the kinds that kubeadm reads, in alphabetical order.
func knownKinds() []Kind {
	return []Kind{
		ClusterConfiguration, InitConfiguration, JoinConfiguration, KubeProxyConfiguration,
		KubeletConfiguration, ResetConfiguration, UpgradeConfiguration,
	}
}

func (k Kind) known() bool { return slices.Contains(knownKinds(), k) }

// ofComponent reports whether kubeadm only passes the kind on to another program.
func (k Kind) ofComponent() bool { return k == KubeletConfiguration || k == KubeProxyConfiguration }

// shape returns the fields of the kind, or nil if kubeadm does not read it.
func (k Kind) shape() *schema.Shape {
	if k.ofComponent() {
		return configfile.Kind(k).Shape()
	}
	return ownShapes[k]
}

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,63}$`)

// shown returns the kind for a message. Text that cannot be a kind is left out.
func (k Kind) shown() string {
	if identifier.MatchString(string(k)) {
		return redact.Value(string(k))
	}
	return "(no valid kind)"
}

func listKinds(kinds []Kind, conjunction string) string {
	const most = 10
	var names []string
	for _, k := range kinds {
		if name := k.shown(); len(names) < most && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, conjunction)
}

// newestRelease is the last release that this package's tables describe.
const newestRelease cluster.Release = 37

var versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,3})(\.(0|[1-9]\d*)([-+][-.+0-9A-Za-z]+)?)?$`)

// releaseOf reads "v1.34.3", "1.34" or a label such as "stable-1.34".
func releaseOf(version string) cluster.Release {
	version = ciBucket.ReplaceAllString(version, "")
	version = strings.TrimPrefix(strings.TrimPrefix(version, "stable-"), "latest-")
	m := versionPattern.FindStringSubmatch(version)
	if m == nil {
		return 0
	}
	minor, _ := strconv.Atoi(m[1])
	return cluster.Release(minor)
}

// release returns the Kubernetes release that the file asks for.
func (f *Config) release() cluster.Release {
	if f.object != nil {
		return cluster.ReleaseOf(f.object.version().Node().Text())
	}
	d, err := f.find(ClusterConfiguration)
	if err != nil {
		return 0
	}
	return d.release()
}

// release returns the Kubernetes release that a ClusterConfiguration asks for.
func (d document) release() cluster.Release {
	version := d.Node().Get("kubernetesVersion").Text()
	if fault := versionRule(version); fault != nil && fault.Severity == errtypes.Error {
		return 0
	}
	return releaseOf(version)
}

// A lifetime is the releases that have something. A zero bound is open.
type lifetime struct{ added, removed cluster.Release }

// lackedBy says why target lacks the thing called what, or returns "".
func (l lifetime) lackedBy(target cluster.Release, what string) string {
	switch {
	case target == 0:
		return ""
	case target < l.added:
		return fmt.Sprintf("kubeadm %s does not have %s, which came in %s", target, what, l.added)
	case l.removed != 0 && target >= l.removed:
		return fmt.Sprintf("kubeadm %s does not have %s, which was removed in %s", target, what, l.removed)
	}
	return ""
}

var apiLifetimes = map[string]lifetime{
	v1beta3: {22, 37},
	v1beta4: {added: 31},
	v1:      {added: 37},
}

const migrateHint = `convert the file with "clustercfg kubeadm migrate"`

// apiVersionIn reports an API version that the target release lacks.
func apiVersionIn(apiVersion string, target cluster.Release) *errtypes.Finding {
	life := apiLifetimes[apiVersion]
	problem := life.lackedBy(target, apiVersion)
	switch {
	case problem == "":
		return nil
	case target < life.added:
		return broken(ruleUnsupportedAPIVersion, errtypes.UnsupportedVersion, problem, "use an older API version, or a newer Kubernetes")
	}
	return broken(ruleUnsupportedAPIVersion, errtypes.UnsupportedVersion, problem, migrateHint)
}

// argsHome returns the documents and the field that hold the component's extra
// arguments.
func argsHome(c components.Component) (kinds []Kind, keys []string, err error) {
	cluster := []Kind{ClusterConfiguration}
	switch c {
	case APIServer:
		return cluster, []string{"apiServer", "extraArgs"}, nil
	case ControllerManager:
		return cluster, []string{"controllerManager", "extraArgs"}, nil
	case Scheduler:
		return cluster, []string{"scheduler", "extraArgs"}, nil
	case Etcd:
		return cluster, []string{"etcd", "local", "extraArgs"}, nil
	case Kubelet:
		return []Kind{InitConfiguration, JoinConfiguration}, []string{"nodeRegistration", "kubeletExtraArgs"}, nil
	case KubeProxy:
		return nil, nil, fault(errtypes.Unsupported, "kubeadm passes no extra arguments to kube-proxy", "patch the KubeProxyConfiguration")
	}
	return nil, nil, fault(errtypes.NotFound, "there is no component "+phrase.Quote(string(c)),
		"the components are kube-apiserver, kube-controller-manager, kube-scheduler, etcd, kubelet and kube-proxy")
}
