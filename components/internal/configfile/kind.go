package configfile

import (
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A Kind is the kind of a config file.
type Kind string

// The kinds that this package judges.
const (
	Kubelet Kind = "KubeletConfiguration"
	Proxy   Kind = "KubeProxyConfiguration"
)

const (
	kubeletVersion = "kubelet.config.k8s.io/v1beta1"
	proxyVersion   = "kubeproxy.config.k8s.io/v1alpha1"
)

// A format is what is particular to one kind.
type format struct {
	component  kubefacts.Component
	program    string // as a sentence names it
	apiVersion string
	facts      func() *facts
	rules      func(*run)
}

func (k Kind) format() format {
	if k == Proxy {
		return format{kubefacts.Proxy, "kube-proxy", proxyVersion, proxyFacts, (*run).proxy}
	}
	return format{kubefacts.Kubelet, "the kubelet", kubeletVersion, kubeletFacts, (*run).kubelet}
}

// Kinds returns the kinds that this package judges.
func Kinds() []Kind { return []Kind{Kubelet, Proxy} }

// Component returns the program that reads the kind.
func (k Kind) Component() kubefacts.Component { return k.format().component }

// APIVersion returns the one API version that has the kind.
func (k Kind) APIVersion() string { return k.format().apiVersion }

// Shape returns the fields of every release, for a program that edits the file.
// It judges types, durations and the addresses in clusterDNS, and no other value.
func (k Kind) Shape() *schema.Shape { return k.format().facts().forEdits() }
