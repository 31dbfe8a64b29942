package document

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

func (s Setup) CertificatesDir() Value {
	return Lookup(s.Cluster.Place, "certificatesDir").OrText("/etc/kubernetes/pki")
}

// A Setup is the documents that describe one cluster and one of its nodes. A
// document that is missing, or cannot be read, is empty and has no kind.
type Setup struct {
	Cluster, Init, Join, Kubelet, Proxy Document
	// DecidesCluster is false if the cluster's settings are somewhere else, as
	// they are for a joining node. Otherwise a missing one has kubeadm's default.
	DecidesCluster bool
	OnlyJoins      bool // the file has no document for "kubeadm init"
}

// SetupOf takes the first document of each kind.
func SetupOf(docs map[spec.Kind]Document) Setup {
	empty, _ := yamltree.ParseBytes("", nil, yamltree.Options{}) // No text is valid YAML.
	get := func(kind spec.Kind) Document {
		if d, ok := docs[kind]; ok && d.Readable() {
			return d
		}
		return Document{Place: empty.Document(0)}
	}
	s := Setup{
		Cluster: get(spec.ClusterConfiguration), Init: get(spec.InitConfiguration), Join: get(spec.JoinConfiguration),
		Kubelet: get(spec.KubeletConfiguration), Proxy: get(spec.KubeProxyConfiguration),
	}
	_, written := docs[spec.ClusterConfiguration]
	_, inits := docs[spec.InitConfiguration]
	s.DecidesCluster = s.Cluster.Present() || s.Init.Present() && !written && !s.Init.Embedded
	s.OnlyJoins = s.Join.Present() && !inits && !written
	return s
}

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

// A Value is a scalar that other settings depend on.
type Value struct {
	yamltree.Place
	Text  string
	IsSet bool
	// Known is false if the value is set but is not all there is to it: it holds
	// a placeholder, is not a scalar, or is merged with kubeadm's own.
	Known bool
}

func ValueAt(at yamltree.Place) Value {
	n := at.Node()
	return Value{Place: at, Text: n.Text(), IsSet: IsSet(at), Known: n.Kind() <= yamltree.KindString && !schema.Unfilled(n)}
}

// Lookup returns the value that keys lead to.
func Lookup(from yamltree.Place, keys ...string) Value { return ValueAt(Reach(from, keys...)) }

// Reach follows keys, but stops at a placeholder that stands for all below it.
func Reach(at yamltree.Place, keys ...string) yamltree.Place {
	for _, key := range keys {
		if schema.Unfilled(at.Node()) {
			break
		}
		at = at.Key(key)
	}
	return at
}

// Usable reports whether the value is set, and can be relied on.
func (g Value) Usable() bool { return g.IsSet && g.Known }

// Or returns g if it is set or may be, and otherwise the fallback.
func (g Value) Or(fallback Value) Value {
	if g.IsSet || !g.Known {
		return g
	}
	return fallback
}

// OrText gives g a default.
func (g Value) OrText(text string) Value {
	if !g.IsSet && g.Known {
		g.Text = text
	}
	return g
}

// Is reports whether g is a boolean of that value, as a flag reads one.
func (g Value) Is(want bool) bool {
	value, err := strconv.ParseBool(g.Text)
	return g.Known && err == nil && value == want
}

// Number returns g as a whole number, or 0.
func (g Value) Number() int {
	n, _ := strconv.Atoi(g.Text)
	return n
}

// Addr returns g as an IP address, which is not valid if g is none.
func (g Value) Addr() netip.Addr {
	addr, _ := netip.ParseAddr(spec.CanonicalSAN(g.Text))
	return addr
}

// Subnets returns g as one subnet or two, or none if it is not that.
func (g Value) Subnets() []netip.Prefix {
	subnets, _ := spec.ReadSubnets(g.Text)
	return subnets
}

func (g Value) Parts() []string { return strings.Split(g.Text, ",") }

// Flag returns the last value of a flag, which is the one that counts for most.
func (l ArgList) Flag(name string) Value {
	values := l.FlagValues(name)
	if len(values) == 0 {
		return Value{Place: l.Place, Known: !l.open()}
	}
	return values[len(values)-1]
}

// open reports whether a placeholder may stand for any flag.
func (l ArgList) open() bool {
	for key := range l.Node().Fields() {
		if placeholder.In(key) {
			return true
		}
	}
	for _, item := range l.Node().Items() {
		if schema.Unfilled(item) || schema.Unfilled(item.Get("name")) {
			return true
		}
	}
	return schema.Unfilled(l.Node())
}

// ListFlag returns the values of a flag that takes a list, joined. Its place is
// that of the last.
func (l ArgList) ListFlag(name string) Value {
	g := l.Flag(name)
	var texts []string
	for _, value := range l.FlagValues(name) {
		texts, g.Known = append(texts, value.Text), g.Known && value.Known
	}
	g.Text = strings.Join(texts, ",")
	return g
}

func (l ArgList) FlagValues(name string) []Value {
	var values []Value
	add := func(written string, at func() yamltree.Place, merged bool) {
		if strings.ReplaceAll(written, "_", "-") == name {
			g := ValueAt(at())
			g.IsSet, g.Known = true, g.Known && !merged
			values = append(values, g)
		}
	}
	for key := range l.Node().Fields() {
		add(key, func() yamltree.Place { return l.Key(key) }, false)
	}
	for i, item := range l.Node().Items() {
		add(item.Get("name").Text(), func() yamltree.Place { return l.Index(i).Key("value") }, item.Get("mergeMethod").Text() != "")
	}
	return values
}

func (s Setup) Args(keys ...string) ArgList {
	return s.Cluster.ArgsAt(Reach(s.Cluster.Place, append(keys, "extraArgs")...))
}

func (d Document) KubeletArgs() ArgList {
	return d.ArgsAt(Reach(d.Place, "nodeRegistration", "kubeletExtraArgs"))
}

func (s Setup) PodSubnet() Value { return Lookup(s.Cluster.Place, "networking", "podSubnet") }

func (s Setup) ServiceSubnet() Value {
	return Lookup(s.Cluster.Place, "networking", "serviceSubnet").OrText(spec.DefaultServiceSubnet)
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

func (s Setup) BindPort() Value {
	g := s.localEndpoint("bindPort")
	g.IsSet = g.IsSet && g.Text != "0"
	return g.OrText(strconv.Itoa(spec.DefaultBindPort))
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

// Against returns f with the other setting that it involves, if that is written.
func Against(other Value, f *errtypes.Finding) *errtypes.Finding {
	if other.IsSet {
		f.Related = append(f.Related, other.Position())
	}
	return f
}
