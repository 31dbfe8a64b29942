// Package spec describes what kubeadm accepts: its kinds, API versions, fields, values
// and gates, by release.
package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// RuleUnsupportedAPIVersion is the rule of this file.
var RuleUnsupportedAPIVersion = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/unsupported-api-version", Reason: errtypes.UnsupportedVersion,
	Summary: "The release of kubeadm does not read the document's API version.",
	Bad:     finding.Example("apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\nkubernetesVersion: v1.37.1\n"),
	Good:    finding.Example(finding.Cluster + "kubernetesVersion: v1.37.1\n"),
})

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

// kubeadm's API group, and its versions.
const (
	KubeadmGroup = "kubeadm.k8s.io/"
	V1beta3      = KubeadmGroup + "v1beta3"
	V1beta4      = KubeadmGroup + "v1beta4"
	V1           = KubeadmGroup + "v1"
)

// APIVersions returns the API versions that have the kind, the usual one first.
// It returns none for a kind that kubeadm does not read.
func APIVersions(k Kind) []string {
	switch k {
	case InitConfiguration, ClusterConfiguration, JoinConfiguration:
		return []string{V1beta4, V1beta3, V1}
	case ResetConfiguration, UpgradeConfiguration:
		return []string{V1beta4, V1}
	case KubeletConfiguration, KubeProxyConfiguration:
		for _, config := range components.ConfigKinds() {
			if config.Kind == string(k) {
				return []string{config.APIVersion}
			}
		}
	}
	return nil
}

// KnownKinds returns the kinds that kubeadm reads, in alphabetical order.
func KnownKinds() []Kind {
	return []Kind{
		ClusterConfiguration, InitConfiguration, JoinConfiguration, KubeProxyConfiguration,
		KubeletConfiguration, ResetConfiguration, UpgradeConfiguration,
	}
}

// Known reports whether kubeadm reads the kind.
func Known(k Kind) bool { return slices.Contains(KnownKinds(), k) }

// ComponentOf returns the program to which kubeadm only passes the kind on, or "".
func ComponentOf(k Kind) components.Component {
	return map[Kind]components.Component{KubeletConfiguration: components.Kubelet, KubeProxyConfiguration: components.KubeProxy}[k]
}

// ShapeOf returns the fields of the kind, or nil if kubeadm does not read it.
func ShapeOf(k Kind) *schema.Shape {
	if ComponentOf(k) != "" {
		return (*schema.Shape)(components.ConfigFields(ComponentOf(k)))
	}
	return ownShapes()[k]
}

var identifier = lazy.Regexp(`^[A-Za-z][A-Za-z0-9]{0,63}$`)

// Shown returns the kind for a message. Text that cannot be a kind is left out.
func Shown(k Kind) string {
	if identifier().MatchString(string(k)) {
		return redact.Value(string(k))
	}
	return "(no valid kind)"
}

// KindHint says what to write in place of a kind that is none of the known ones.
func KindHint(kind Kind, known []Kind) string {
	var names []string
	for _, k := range known {
		names = append(names, string(k))
	}
	if meant := phrase.Closest(string(kind), names); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "write one such as ClusterConfiguration or InitConfiguration"
}

// ListKinds returns the first few kinds for a message, each once.
func ListKinds(kinds []Kind, conjunction string) string {
	const most = 10
	var names []string
	for _, k := range kinds {
		if name := Shown(k); len(names) < most && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, conjunction)
}

// NewestRelease is the last release that this package's tables describe.
const NewestRelease cluster.Release = 37

var versionPattern = lazy.Regexp(`^v?1\.([1-9]\d{0,3})(\.(0|[1-9]\d*)([-+][-.+0-9A-Za-z]+)?)?$`)

// APILifetimes holds the releases that read each API version.
var APILifetimes = map[string]cluster.Lifetime{
	V1beta3: {Added: 22, Removed: 37},
	V1beta4: {Added: 31},
	V1:      {Added: 37},
}

// MigrateHint is for a file that needs v1beta4.
const MigrateHint = `run "clustercfg kubeadm migrate"`

// APIVersionIn reports an API version that the target release lacks.
func APIVersionIn(apiVersion string, target cluster.Release) *errtypes.Finding {
	life := APILifetimes[apiVersion]
	problem := Lacks(target, apiVersion, life)
	switch {
	case problem == "":
		return nil
	case target < life.Added:
		return RuleUnsupportedAPIVersion.Finding(problem, "use an older API version")
	}
	return RuleUnsupportedAPIVersion.Finding(problem, MigrateHint)
}

// PodFields holds the field of the ClusterConfiguration that configures each pod of the control plane.
var PodFields = map[components.Component]string{
	components.APIServer: "apiServer", components.ControllerManager: "controllerManager", components.Scheduler: "scheduler",
}

// ArgsHome returns the documents and the field that hold the component's extra
// arguments.
func ArgsHome(c components.Component) (kinds []Kind, keys []string, err error) {
	cluster := []Kind{ClusterConfiguration}
	switch c {
	case components.APIServer, components.ControllerManager, components.Scheduler:
		return cluster, []string{PodFields[c], "extraArgs"}, nil
	case components.Etcd:
		return cluster, []string{"etcd", "local", "extraArgs"}, nil
	case components.Kubelet:
		return []Kind{InitConfiguration, JoinConfiguration}, []string{"nodeRegistration", "kubeletExtraArgs"}, nil
	case components.KubeProxy:
		return nil, nil, finding.New(errtypes.Unsupported, "kubeadm passes no extra arguments to kube-proxy", "patch the KubeProxyConfiguration")
	}
	return nil, nil, finding.New(errtypes.NotFound, "there is no component "+phrase.Quote(string(c)),
		"the components are kube-apiserver, kube-controller-manager, kube-scheduler, etcd, kubelet and kube-proxy")
}

// ArgsIn returns the components whose extra arguments a kind of document holds.
func ArgsIn(k Kind) []components.Component {
	return map[Kind][]components.Component{
		ClusterConfiguration: {components.APIServer, components.ControllerManager, components.Scheduler, components.Etcd},
		InitConfiguration:    {components.Kubelet}, JoinConfiguration: {components.Kubelet},
	}[k]
}

// IsFullVersion reports whether a version has its patch number.
func IsFullVersion(version string) bool {
	m := versionPattern().FindStringSubmatch(version)
	return m != nil && m[2] != ""
}

// ReadVersion returns a caller's Kubernetes version as kubeadm wants it, with the
// API version to write for it.
func ReadVersion(version string) (full, apiVersion string, err error) {
	refuse := func(f *errtypes.Finding) (string, string, error) {
		f.Field = "kubernetesVersion"
		return "", "", f
	}
	if !versionPattern().MatchString(version) {
		return refuse(finding.Invalid("the value is not a Kubernetes version", PinHint))
	}
	if full = "v" + strings.TrimPrefix(version, "v"); !IsFullVersion(version) {
		full += ".0"
	}
	for _, apiVersion := range []string{V1beta4, V1beta3} {
		if APIVersionIn(apiVersion, cluster.ReleaseOf(full)) == nil {
			return full, apiVersion, nil
		}
	}
	return refuse(finding.New(errtypes.UnsupportedVersion,
		fmt.Sprintf("Kubernetes %s is too old: its kubeadm does not read v1beta3 or later", cluster.ReleaseOf(full)),
		"use 1.22 or later"))
}

// Lacks says why the kubeadm of a release lacks the thing called what, which has that
// lifetime, or returns "".
func Lacks(release cluster.Release, what string, life cluster.Lifetime) string {
	switch {
	case life.Has(release):
		return ""
	case release < life.Added:
		return fmt.Sprintf("kubeadm %s does not have %s, which came in %s", release, what, life.Added)
	}
	return fmt.Sprintf("kubeadm %s does not have %s, which was removed in %s", release, what, life.Removed)
}
