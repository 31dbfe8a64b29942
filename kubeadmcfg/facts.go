package kubeadmcfg

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Facts returns what the configuration says of its cluster, with kubeadm's defaults.
// A setting that is not valid, or holds a placeholder, is left unknown.
func (f *Config) facts() cluster.Facts {
	if f.unparsed() != nil {
		return cluster.Facts{}
	}
	first := map[Kind]document{}
	for _, d := range slices.Backward(f.documents()) {
		first[d.kind] = d
	}
	return setupOf(first).Facts(f.release())
}

var words = cluster.Words{
	Config: "kubeadm config",
	Stale:  "kubeadm keeps a certificate that exists",
	Reissue: "on each control-plane node, move apiserver.crt and apiserver.key away, " +
		`run "kubeadm init phase certs apiserver --config FILE" with that node's kubeadm config, and restart the API server`,
	Renew:     `renew it, for example with "kubeadm certs renew apiserver", and restart the API server`,
	Advertise: "advertise the node's private address, and put the public one in controlPlaneEndpoint or apiServer.certSANs",
}

// Facts returns what the documents say of their cluster, with kubeadm's defaults.
func (s setup) Facts(release cluster.Release) cluster.Facts {
	facts := cluster.Facts{Distro: cluster.Kubeadm, Kubernetes: release, Position: s.position(), Words: words}
	if address := s.advertiseAddress(); address.addr().IsValid() {
		facts.NodeAddresses = append(facts.NodeAddresses, settingAt(address.Place, address.addr()))
	}
	if s.decidesCluster || isSet(s.join.Key("controlPlane")) {
		facts.APIPort = factOf(s.bindPort(), func(port given) (uint16, bool) {
			number, err := hostport.ParsePort(port.text)
			return number, err == nil
		})
	}
	if s.decidesCluster {
		s.addClusterFacts(&facts)
	}
	if !s.onlyJoins { // A joining node downloads the cluster's KubeletConfiguration.
		facts.Kubelet = s.kubeletFacts()
	}
	facts.ApplyFlags(flagsOf(s.args("apiServer")), flagsOf(s.args("controllerManager")), flagsOf(s.node().kubeletArgs()))
	if s.args("controllerManager").open() {
		facts.NodeRanges = cluster.NodeRanges{}
	}
	for _, absent := range []*errtypes.Position{
		&facts.Pods.Position, &facts.Services.Position, &facts.Domain.Position, &facts.DNS.Position,
		&facts.Endpoint.Position, &facts.APIPort.Position, &facts.SANs.Position,
	} {
		if *absent == (errtypes.Position{}) && s.decidesCluster && !s.cluster.present() {
			*absent = facts.Position
		}
	}
	return facts
}

// position returns where the most telling document starts.
func (s setup) position() errtypes.Position {
	for _, d := range []document{s.cluster, s.init, s.join, s.kubelet, s.proxy} {
		if d.present() {
			return d.Position()
		}
	}
	return errtypes.Position{}
}

// factOf returns the setting that read makes of g, which is unknown if it makes none.
func factOf[T any](g given, read func(given) (T, bool)) cluster.Setting[T] {
	value, ok := read(g)
	if !ok || !g.known {
		return cluster.Setting[T]{}
	}
	setting := settingAt(g.Place, value)
	setting.Default = !g.set
	return setting
}

func (s setup) addClusterFacts(facts *cluster.Facts) {
	subnets := func(g given) ([]netip.Prefix, bool) { return g.subnets(), g.text == "" || g.subnets() != nil }
	valid := func(judge schema.Judge) func(given) (string, bool) {
		return func(g given) (string, bool) {
			if g.text == "" {
				return "", true
			}
			f := judge(g.text)
			return g.text, f == nil || f.Severity == errtypes.Warning
		}
	}
	facts.Pods, facts.Services = factOf(s.podSubnet(), subnets), factOf(s.serviceSubnet(), subnets)
	facts.Domain = factOf(lookup(s.cluster.Place, "networking", "dnsDomain").orText("cluster.local"), valid(dnsNameRule))
	facts.Endpoint = factOf(lookup(s.cluster.Place, "controlPlaneEndpoint"), valid(endpointRule))
	if services := facts.Services; services.Known() && s.runsAddon("coredns", "dns") {
		address := []netip.Addr{cluster.NthAddress(services.Value[0], 10)}
		facts.DNS = cluster.Setting[[]netip.Addr]{Value: address, Default: true, Field: services.Field, Position: services.Position}
	}
	name := lookup(s.node().Place, "nodeRegistration", "name")
	facts.MoreSANs.NodeAddresses = len(facts.NodeAddresses) == 0
	facts.MoreSANs.NodeNames = !name.usable() || facts.MoreSANs.NodeAddresses
	facts.SANs = s.sans(facts, name)
}

// sans returns the names and addresses that kubeadm puts in the API server's certificate.
func (s setup) sans(facts *cluster.Facts, name given) cluster.Setting[[]cluster.Setting[string]] {
	listed := reach(s.cluster.Place, "apiServer", "certSANs")
	if listed.Expect(yamltree.KindSequence) != nil || !facts.Services.Known() || !facts.Domain.Known() {
		return cluster.Setting[[]cluster.Setting[string]]{}
	}
	var sans []cluster.Setting[string]
	seen := map[string]bool{"": true}
	add := func(san cluster.Setting[string]) {
		if san.Value = canonicalSAN(san.Value); !seen[san.Value] {
			seen[san.Value] = true
			sans = append(sans, san)
		}
	}
	add(settingAt(name.Place, strings.TrimSpace(name.text)))
	for _, fixed := range []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc"} {
		add(cluster.Setting[string]{Value: fixed, Default: true})
	}
	add(following(facts.Domain, "kubernetes.default.svc."+facts.Domain.Value))
	add(following(facts.Services, cluster.NthAddress(facts.Services.Value[0], 1).String()))
	address, endpoint := s.advertiseAddress(), lookup(s.cluster.Place, "controlPlaneEndpoint")
	add(settingAt(address.Place, address.text))
	host, _ := splitEndpoint(endpoint.text)
	add(settingAt(endpoint.Place, host))
	for _, item := range listed.Items() {
		add(settingAt(item, item.Node().Text()))
	}
	return settingAt(listed, sans)
}

// following returns a value that follows from a setting, at that setting's place.
func following[T any](from cluster.Setting[T], value string) cluster.Setting[string] {
	return cluster.Setting[string]{Value: value, Default: from.Default, Field: from.Field, Position: from.Position}
}

// kubeletFacts returns what is written in the KubeletConfiguration.
func (s setup) kubeletFacts() cluster.Kubelet {
	kubelet := cluster.Kubelet{
		Domain:  factOf(lookup(s.kubelet.Place, "clusterDomain"), func(g given) (string, bool) { return g.text, g.set }),
		MaxPods: factOf(lookup(s.kubelet.Place, "maxPods"), func(g given) (int, bool) { return g.number(), g.number() > 0 }),
	}
	var servers []netip.Addr
	for _, item := range s.kubelet.Key("clusterDNS").Items() {
		servers = append(servers, givenAt(item).addr())
	}
	if len(servers) > 0 && !slices.Contains(servers, netip.Addr{}) {
		kubelet.DNS = settingAt(s.kubelet.Key("clusterDNS"), servers)
	}
	return kubelet
}

func flagsOf(l argList) cluster.Flags {
	return func(name string) (values []cluster.Setting[string]) {
		for _, g := range l.flagValues(name) {
			values = append(values, cluster.Setting[string]{Value: g.text, Field: g.Path(), Position: g.Position()})
		}
		return values
	}
}
