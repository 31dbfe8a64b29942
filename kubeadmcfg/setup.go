package kubeadmcfg

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A setup is the documents that describe one cluster and one of its nodes. A
// document that is missing, or cannot be read, is empty and has no kind.
type setup struct {
	cluster, init, join, kubelet, proxy document
	// decidesCluster is false if the cluster's settings are somewhere else, as
	// they are for a joining node. Otherwise a missing one has kubeadm's default.
	decidesCluster bool
	onlyJoins      bool // the file has no document for "kubeadm init"
}

// setupOf takes the first document of each kind.
func setupOf(docs map[Kind]document) setup {
	empty, _ := yamltree.ParseBytes("", nil, yamltree.Options{}) // No text is valid YAML.
	get := func(kind Kind) document {
		if d, ok := docs[kind]; ok && d.readable() {
			return d
		}
		return document{Place: empty.Document(0)}
	}
	s := setup{
		cluster: get(ClusterConfiguration), init: get(InitConfiguration), join: get(JoinConfiguration),
		kubelet: get(KubeletConfiguration), proxy: get(KubeProxyConfiguration),
	}
	_, written := docs[ClusterConfiguration]
	_, inits := docs[InitConfiguration]
	s.decidesCluster = s.cluster.present() || s.init.present() && !written && !s.init.embedded
	s.onlyJoins = s.join.present() && !inits && !written
	return s
}

func (d document) present() bool { return d.kind != "" }

// readable reports whether the fields of d are known, and are its own alone.
func (d document) readable() bool { return d.headerFault() == nil && d.Key("kind").Unique() == nil }

// node returns the document whose node gets the control plane, or else joins.
func (s setup) node() document {
	if s.init.present() {
		return s.init
	}
	return s.join
}

// A given is a scalar that other settings depend on.
type given struct {
	yamltree.Place
	text string
	set  bool
	// known is false if the value is set but is not all there is to it: it holds
	// a placeholder, is not a scalar, or is merged with kubeadm's own.
	known bool
}

func givenAt(at yamltree.Place) given {
	n := at.Node()
	return given{Place: at, text: n.Text(), set: isSet(at), known: n.Kind() <= yamltree.KindString && !schema.Unfilled(n)}
}

// lookup returns the value that keys lead to.
func lookup(from yamltree.Place, keys ...string) given { return givenAt(reach(from, keys...)) }

// reach follows keys, but stops at a placeholder that stands for all below it.
func reach(at yamltree.Place, keys ...string) yamltree.Place {
	for _, key := range keys {
		if schema.Unfilled(at.Node()) {
			break
		}
		at = at.Key(key)
	}
	return at
}

// usable reports whether the value is set, and can be relied on.
func (g given) usable() bool { return g.set && g.known }

// or returns g if it is set or may be, and otherwise the fallback.
func (g given) or(fallback given) given {
	if g.set || !g.known {
		return g
	}
	return fallback
}

// orText gives g a default.
func (g given) orText(text string) given {
	if !g.set && g.known {
		g.text = text
	}
	return g
}

// is reports whether g is a boolean of that value, as a flag reads one.
func (g given) is(want bool) bool {
	value, err := strconv.ParseBool(g.text)
	return g.known && err == nil && value == want
}

// number returns g as a whole number, or 0.
func (g given) number() int {
	n, _ := strconv.Atoi(g.text)
	return n
}

// addr returns g as an IP address, which is not valid if g is none.
func (g given) addr() netip.Addr {
	addr, _ := netip.ParseAddr(canonicalSAN(g.text))
	return addr
}

// subnets returns g as one subnet or two, or none if it is not that.
func (g given) subnets() []netip.Prefix {
	subnets, _ := readSubnets(g.text)
	return subnets
}

func (g given) items() []string { return strings.Split(g.text, ",") }

// flag returns the last value of a flag, which is the one that counts for most.
func (l argList) flag(name string) given {
	values := l.flagValues(name)
	if len(values) == 0 {
		return given{Place: l.Place, known: !l.open()}
	}
	return values[len(values)-1]
}

// open reports whether a placeholder may stand for any flag.
func (l argList) open() bool {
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

// listFlag returns the values of a flag that takes a list, joined. Its place is
// that of the last.
func (l argList) listFlag(name string) given {
	g := l.flag(name)
	var texts []string
	for _, value := range l.flagValues(name) {
		texts, g.known = append(texts, value.text), g.known && value.known
	}
	g.text = strings.Join(texts, ",")
	return g
}

func (l argList) flagValues(name string) []given {
	var values []given
	add := func(written string, at func() yamltree.Place, merged bool) {
		if strings.ReplaceAll(written, "_", "-") == name {
			g := givenAt(at())
			g.set, g.known = true, g.known && !merged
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

func (s setup) args(keys ...string) argList {
	return s.cluster.args(reach(s.cluster.Place, append(keys, "extraArgs")...))
}

func (d document) kubeletArgs() argList {
	return d.args(reach(d.Place, "nodeRegistration", "kubeletExtraArgs"))
}

func (s setup) podSubnet() given { return lookup(s.cluster.Place, "networking", "podSubnet") }

func (s setup) serviceSubnet() given {
	return lookup(s.cluster.Place, "networking", "serviceSubnet").orText(defaultServiceSubnet)
}

func (s setup) localEndpoint(key string) given {
	if s.init.present() {
		return lookup(s.init.Place, "localAPIEndpoint", key)
	}
	return lookup(s.join.Place, "controlPlane", "localAPIEndpoint", key)
}

// advertiseAddress is not set if kubeadm is left to find one on the node.
func (s setup) advertiseAddress() given {
	g := s.localEndpoint("advertiseAddress")
	if g.addr().IsUnspecified() || g.addr().IsLoopback() {
		g.text, g.set = "", false
	}
	return g
}

func (s setup) bindPort() given {
	g := s.localEndpoint("bindPort")
	g.set = g.set && g.text != "0"
	return g.orText(strconv.Itoa(defaultBindPort))
}

// skips reports whether "kubeadm init" leaves out a phase, or the one above it.
func (s setup) skips(phase string) bool {
	parent, _, _ := strings.Cut(phase, "/")
	return holds(s.init.Key("skipPhases"), phase) || holds(s.init.Key("skipPhases"), parent)
}

// runsAddon reports whether kubeadm installs "coredns" or "kube-proxy".
func (s setup) runsAddon(addon, field string) bool {
	return !s.skips("addon/"+addon) && !lookup(s.cluster.Place, field, "disabled").is(true)
}

// against returns f with the other setting that it involves, if that is written.
func against(other given, f *errtypes.Finding) *errtypes.Finding {
	if other.set {
		f.Related = append(f.Related, other.Position())
	}
	return f
}
