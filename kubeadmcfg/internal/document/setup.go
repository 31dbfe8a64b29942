package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// A Setup is the documents that describe one cluster and one of its nodes. A
// document that is missing, or cannot be read, is empty and has no kind.
type Setup struct {
	Cluster, Init, Join, Kubelet, Proxy Document
	// DecidesCluster is false if the cluster's settings are somewhere else, as
	// they are for a joining node. Otherwise a missing one has kubeadm's default.
	DecidesCluster bool
	OnlyJoins      bool // the file has no document for "kubeadm init"

	Release      cluster.Release // that will run the components, if it is known
	Open         bool            // something else will add to the file
	KubeletFlags bool            // the kubelet is configured by flags
}

// Setup returns the first document of each kind.
func (f *Config) Setup() Setup {
	docs := map[spec.Kind]Document{}
	for _, d := range slices.Backward(f.Documents()) {
		docs[d.Kind] = d
	}
	empty, _ := yamltree.ParseBytes("", nil, yamltree.Options{}) // No text is valid YAML.
	get := func(kind spec.Kind) Document {
		if d, ok := docs[kind]; ok && d.Readable() {
			return d
		}
		return Document{Place: empty.Document(0)}
	}
	s := Setup{
		Release: f.Release(),
		Cluster: get(spec.ClusterConfiguration), Init: get(spec.InitConfiguration), Join: get(spec.JoinConfiguration),
		Kubelet: get(spec.KubeletConfiguration), Proxy: get(spec.KubeProxyConfiguration),
	}
	_, written := docs[spec.ClusterConfiguration]
	_, inits := docs[spec.InitConfiguration]
	s.DecidesCluster = s.Cluster.Present() || s.Init.Present() && !written
	s.OnlyJoins = s.Join.Present() && !inits && !written
	return s
}

// Present reports whether the file has the document.
func (d Document) Present() bool { return d.Kind != "" }

// Readable reports whether the fields of d are known, and are its own alone.
func (d Document) Readable() bool { return d.HeaderFault() == nil && d.Key("kind").Unique() == nil }

// Node returns the document whose node gets the control plane, or else joins.
func (s Setup) Node() Document {
	if s.Init.Present() {
		return s.Init
	}
	return s.Join
}

// Args returns the extra arguments of a component. The kubelet's are those of [Setup.Node].
func (s Setup) Args(c components.Component) Args {
	if c == components.Kubelet {
		return s.KubeletArgs(s.Node())
	}
	own := OwnFlags(c, s.Cluster.Place)
	if !s.RunsAddon("kube-proxy", "proxy") { // Only that needs privileged pods.
		own = slices.DeleteFunc(own, func(flag components.Arg) bool { return flag.Name == "allow-privileged" })
	}
	return s.Cluster.argsWith(c, s.Release, components.Holder{Defaults: own, Open: s.Open || s.Patched()})
}

// KubeletArgs returns the extra arguments of the kubelet on the node that d describes.
func (s Setup) KubeletArgs(d Document) Args {
	return d.argsWith(components.Kubelet, s.Release, components.Holder{Open: s.Open, FlagsAreUsual: s.KubeletFlags})
}

// Patched reports whether the node has a patches directory, which can change any part
// of a static pod.
func (s Setup) Patched() bool { return Lookup(s.Node().Place, "patches", "directory").IsSet }

// orDefault gives v kubeadm's default, which in an open file may not apply.
func (s Setup) orDefault(v Value, text string) Value {
	v.Known = v.Known && (v.IsSet || !s.Open)
	return v.OrText(text)
}

// CertificatesDir returns the folder of the certificates.
func (s Setup) CertificatesDir() Value {
	return Lookup(s.Cluster.Place, "certificatesDir").OrText(spec.DefaultCertificatesDir)
}

// PodSubnet returns networking.podSubnet, which has no default.
func (s Setup) PodSubnet() Value { return Lookup(s.Cluster.Place, "networking", "podSubnet") }

// ServiceSubnet returns networking.serviceSubnet.
func (s Setup) ServiceSubnet() Value {
	return s.orDefault(Lookup(s.Cluster.Place, "networking", "serviceSubnet"), spec.DefaultServiceSubnet)
}

func (s Setup) localEndpoint(key string) Value {
	if s.Init.Present() {
		return Lookup(s.Init.Place, "localAPIEndpoint", key)
	}
	return Lookup(s.Join.Place, "controlPlane", "localAPIEndpoint", key)
}

// AdvertiseAddress is not set if kubeadm is left to find one on the node.
func (s Setup) AdvertiseAddress() Value {
	g := s.localEndpoint("advertiseAddress")
	if g.Addr().IsUnspecified() || g.Addr().IsLoopback() {
		g.Text, g.IsSet = "", false
	}
	return g
}

// BindPort returns the port of the node's API server.
func (s Setup) BindPort() Value {
	g := s.localEndpoint("bindPort")
	g.IsSet = g.IsSet && g.Text != "0"
	return s.orDefault(g, strconv.Itoa(spec.DefaultBindPort))
}

// Skips reports whether "kubeadm init" leaves out a phase, or the one above it.
func (s Setup) Skips(phase string) bool {
	parent, _, _ := strings.Cut(phase, "/")
	return Holds(s.Init.Key("skipPhases"), phase) || Holds(s.Init.Key("skipPhases"), parent)
}

// RunsAddon reports whether kubeadm installs "coredns" or "kube-proxy".
func (s Setup) RunsAddon(addon, field string) bool {
	return !s.Skips("addon/"+addon) && !Lookup(s.Cluster.Place, field, "disabled").Is(true)
}
