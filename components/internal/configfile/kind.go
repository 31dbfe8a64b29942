package configfile

import (
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A Kind is the kind of a config file.
type Kind string

// The kinds that this package judges.
const (
	Kubelet            Kind = "KubeletConfiguration"
	Proxy              Kind = "KubeProxyConfiguration"
	Audit              Kind = "Policy"
	Encryption         Kind = "EncryptionConfiguration"
	Admission          Kind = "AdmissionConfiguration"
	PodSecurity        Kind = "PodSecurityConfiguration"
	Authentication     Kind = "AuthenticationConfiguration"
	Authorization      Kind = "AuthorizationConfiguration"
	Scheduler          Kind = "KubeSchedulerConfiguration"
	CredentialProvider Kind = "CredentialProviderConfig" //nolint:gosec // It is the name of a kind.
)

const (
	kubeletVersion = "kubelet.config.k8s.io/v1beta1"
	proxyVersion   = "kubeproxy.config.k8s.io/v1alpha1"
	apiServerGroup = "apiserver.config.k8s.io"
)

// A format is what is particular to one kind.
type format struct {
	kind      Kind
	component cluster.Component
	program   string // as a sentence names it
	flagName  string // of the flag that names the file
	// A kind has one apiVersion, or else a group, whose versions are among the facts.
	apiVersion, group string
	// strictFrom is the first release that refuses an unknown or repeated key, or 0 if none does.
	strictFrom cluster.Release
	facts      func() *facts
	rules      func(*run)
	// nested checks the documents that one of this kind holds.
	nested func(*check)
}

// always stands for every known release.
const always cluster.Release = 1

var formats func() []*format

// The rows' functions refer to the table, so a plain initialiser would be a cycle.
func init() {
	apiServer := func(kind Kind, flag, group, table string, strictFrom cluster.Release, rules func(*run), nested func(*check)) *format {
		return &format{kind, cluster.APIServer, "the API server", flag, "", group, strictFrom, factsIn(table), rules, nested}
	}
	formats = sync.OnceValue(func() []*format {
		return []*format{
			{Kubelet, cluster.Kubelet, "the kubelet", "config", kubeletVersion, "", 0, factsIn("kubelet"), (*run).kubelet, nil},
			{Proxy, cluster.KubeProxy, "kube-proxy", "config", proxyVersion, "", 0, factsIn("kube-proxy"), (*run).proxy, nil},
			apiServer(Audit, "audit-policy-file", "audit.k8s.io", "audit", 0, (*run).audit, nil),
			apiServer(Encryption, "encryption-provider-config", apiServerGroup, "encryption", 31, (*run).encryption, nil),
			apiServer(Admission, "admission-control-config-file", apiServerGroup, "admission", 32, (*run).admission, (*check).pluginConfigs),
			apiServer(PodSecurity, "", "pod-security.admission.config.k8s.io", "pod-security", always, (*run).podSecurity, nil),
			apiServer(Authentication, "authentication-config", apiServerGroup, "authentication", always, (*run).authentication, nil),
			apiServer(Authorization, "authorization-config", apiServerGroup, "authorization", always, (*run).authorization, nil),
			{
				Scheduler, cluster.Scheduler, "the scheduler", "config", "", "kubescheduler.config.k8s.io", always,
				factsIn("scheduler"), (*run).scheduler, (*check).pluginArgs,
			},
			{
				CredentialProvider, cluster.Kubelet, "the kubelet", "image-credential-provider-config", "", "kubelet.config.k8s.io", 32,
				factsIn("credential-provider"), (*run).credentialProviders, nil,
			},
		}
	})
}

// refusesKeys reports whether release m, or every release if m is 0, stops at a key that
// it does not read.
func (f *format) refusesKeys(m cluster.Release) bool {
	return f.strictFrom != 0 && max(m, always) >= f.strictFrom
}

func (k Kind) format() *format {
	for _, f := range formats() {
		if f.kind == k {
			return f
		}
	}
	return nil
}

// Kinds returns the kinds that this package judges.
func Kinds() []Kind {
	var kinds []Kind
	for _, f := range formats() {
		kinds = append(kinds, f.kind)
	}
	return kinds
}

// Component returns the program that reads the kind.
func (k Kind) Component() cluster.Component { return k.format().component }

// Flag returns the flag that names a file of the kind, if one does.
func (k Kind) Flag() string { return k.format().flagName }

// APIVersion returns the newest API version that has the kind.
func (k Kind) APIVersion() string {
	if f := k.format(); f.group != "" {
		return f.group + "/v1"
	}
	return k.format().apiVersion
}

// Shape returns the fields of every release, for a program that edits the config of the
// kubelet or kube-proxy. It judges types, durations and the addresses in clusterDNS, and no other value.
func (k Kind) Shape() *schema.Shape { return k.format().facts().forEdits() }
