package k3scfg

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// Facts returns what the node's files say about its cluster. Of a node that is not
// known to be a server, that is only its addresses and its kubelet's settings. The
// files do not tell the release.
func (f *File) Facts() cluster.Facts {
	if len(f.all()) == 0 {
		return cluster.Facts{}
	}
	distro, _ := f.distro()
	const restart = "restart k3s or RKE2 on each server"
	facts := cluster.Facts{
		Distro: distro, Kubernetes: f.release(), Position: f.start(), Partial: true,
		Words: cluster.Words{
			Config: "config.yaml", Stale: "a server reads tls-san only when it starts", Reissue: restart, Renew: restart + ", which renews it",
			Advertise: "put the node's private address in node-ip, and the public one in node-external-ip or tls-san",
		},
	}
	for _, v := range f.given(keyNodeIP) {
		if addr, err := netip.ParseAddr(v.text); err == nil {
			facts.NodeAddresses = append(facts.NodeAddresses, settingAt(v, addr))
		}
	}
	if f.IsServer() {
		f.serverFacts(&facts, distro)
	}
	listens := facts.APIPort
	facts.ApplyFlags(f.flagsOf(APIServer), f.flagsOf(ControllerManager), f.flagsOf(Kubelet))
	if distro != RKE2 {
		facts.APIPort = listens // k3s itself listens there, and passes requests on to secure-port.
	}
	if f.isOn("disable-controller-manager") {
		facts.NodeRanges = cluster.NodeRanges{}
	}
	return facts
}

func (f *File) serverFacts(facts *cluster.Facts, distro Distro) {
	facts.CNI = f.cni(distro)
	facts.Pods, facts.Services = known(f.PodSubnets()), known(f.ServiceSubnets())
	facts.NodePorts, facts.APIPort = known(f.NodePorts()), f.apiPort(distro)
	if domain := known(f.DNSDomain()); !placeholder.In(domain.Value) {
		facts.Domain = domain
	}
	hasDNS := !slices.ContainsFunc(f.given("disable"), func(v value) bool { return v.text == "coredns" || v.text == "rke2-coredns" })
	if dns := f.clusterDNS(); hasDNS || !dns.Default {
		facts.DNS = dns
	}
	if f.isOn("disable-kube-proxy") {
		facts.Proxy = settingAt(f.last("disable-kube-proxy"), false)
	}
	facts.ExternalStore = len(f.given("datastore-endpoint")) > 0
	facts.OneServer = distro == K3s && !facts.ExternalStore && !f.isOn("cluster-init") && len(f.given("server")) == 0 // It uses SQLite.
	facts.Endpoint = byDefault(f, "server", "")                                                                       // No key names a load balancer of the API.
	if facts.Domain.Known() && facts.Services.Known() {
		facts.SANs = f.sans(facts.Domain.Value, facts.Services.Value[0])
	}
	// A server also answers to the names and addresses of the other servers.
	facts.MoreSANs = cluster.MoreSANs{NodeNames: true, NodeAddresses: true, PublicAddresses: len(f.given(keyNodeIP)) == 0}
	switch {
	case f.isOff("tls-san-security"):
		facts.MoreSANs.Any = "the server adds it on request, as it may with tls-san-security off"
	case len(f.given(keySANs)) == 0:
		facts.MoreSANs.Any = "it is a server's own name or address, or --tls-san is on the command line"
	}
}

// known returns an unknown setting in place of an error, which the check reports.
func known[T any](s cluster.Setting[T], err error) cluster.Setting[T] {
	if err != nil {
		return cluster.Setting[T]{}
	}
	return s
}

// cni returns the plugin that the program installs, or "" if that is not known.
func (f *File) cni(distro Distro) cluster.CNI {
	key, plugins := "flannel-backend", map[string]cluster.CNI{"": cluster.Flannel, "vxlan": cluster.Flannel, "wireguard-native": cluster.FlannelWireGuard}
	if distro == RKE2 {
		key, plugins = "cni", map[string]cluster.CNI{
			"": cluster.Canal, "canal": cluster.Canal, "calico": cluster.CalicoVXLAN, "cilium": cluster.Cilium, "flannel": cluster.Flannel,
		}
	}
	return plugins[f.last(key).text]
}

func (f *File) apiPort(distro Distro) cluster.Setting[uint16] {
	const key = "https-listen-port"
	v := f.last(key)
	if v.text == "" || distro == RKE2 {
		return byDefault[uint16](f, key, 6443)
	}
	port, err := strconv.ParseUint(v.text, 0, 16)
	return known(settingAt(v, cmp.Or(uint16(port), 6443)), err)
}

// clusterDNS returns cluster-dns, or else the tenth address of each service range.
func (f *File) clusterDNS() cluster.Setting[[]netip.Addr] {
	var addrs []netip.Addr
	values, err := f.sound(keyDNS)
	for _, v := range values {
		addrs = append(addrs, netip.MustParseAddr(v.text))
	}
	if err != nil {
		return cluster.Setting[[]netip.Addr]{}
	}
	if len(values) > 0 {
		return settingAt(values[0], addrs)
	}
	services, err := f.ServiceSubnets()
	for _, p := range services.Value {
		addrs = append(addrs, cluster.NthAddress(p, 10))
	}
	return known(byDefault(f, keyDNS, addrs), err)
}

func (f *File) sans(domain string, services netip.Prefix) cluster.Setting[[]cluster.Setting[string]] {
	sans := byDefault(f, keySANs, f.Values(keySANs))
	if len(sans.Value) > 0 {
		sans.Default, sans.Position = false, sans.Value[0].Position
	}
	own := []string{
		"localhost", "127.0.0.1", "::1", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc." + domain,
		cluster.NthAddress(services, 1).String(),
	}
	for _, key := range []string{"node-name", keyNodeIP, "node-external-ip", "advertise-address", "bind-address"} {
		for _, v := range f.given(key) {
			own = append(own, v.text)
		}
	}
	for _, name := range own {
		sans.Value = append(sans.Value, byDefault(f, keySANs, name))
	}
	return sans
}
