package corefile

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A NodeLocalMode says how a pod's queries reach the node-local DNS cache.
type NodeLocalMode string

// The modes. Where the cache takes over the address of the kube-dns Service, it needs
// a second Service for the same CoreDNS pods, usually named kube-dns-upstream.
const (
	// IPTables is for kube-proxy's iptables mode. The cache listens on the local
	// address and on that of kube-dns, and forwards the cluster's zones to the second Service.
	IPTables NodeLocalMode = "iptables"
	// IPVS is for kube-proxy's IPVS mode. The cache listens only on the local
	// address, and forwards the cluster's zones to kube-dns.
	IPVS NodeLocalMode = "ipvs"
	// Cilium is for a Cilium local redirect policy that sends the traffic of kube-dns
	// to the cache's pod. The cache listens on all addresses of that pod, and forwards
	// the cluster's zones to the second Service.
	Cilium NodeLocalMode = "cilium"
)

// RenderNodeLocalOptions adjust [RenderNodeLocal].
//
// The cache listens on one address family. In a dual-stack cluster, give the
// addresses of both families; only those in the family of LocalIP are used.
type RenderNodeLocalOptions struct {
	// Domains holds the cluster domains. The default is cluster.local.
	Domains []string
	// LocalIP is the address of the cache on each node. The default is 169.254.20.10,
	// so an IPv6-only cluster must set it. Cilium mode does not need it, and uses it
	// only to choose between IPv4 and IPv6.
	LocalIP netip.Addr
	// ClusterDNS holds the addresses of the kube-dns Service. Cilium mode does not
	// need them.
	ClusterDNS []netip.Addr
	// ClusterUpstream holds the addresses of the second Service, kube-dns-upstream.
	// They are not needed in IPVS mode, or if NodeCache is set.
	ClusterUpstream []netip.Addr
	// Upstreams get the queries for names outside the cluster. Port 0 stands for 53.
	// The default is the node's /etc/resolv.conf, or a placeholder if NodeCache is set.
	Upstreams []netip.AddrPort
	// NodeCache writes __PILLAR__ placeholders for the upstreams that are not given.
	// node-cache, the program of NodeLocal DNSCache, replaces them when it starts.
	// Plain CoreDNS cannot run such a file.
	NodeCache bool
}

// Equal reports whether all fields are the same. It lets go-cmp compare the addresses.
func (o RenderNodeLocalOptions) Equal(other RenderNodeLocalOptions) bool {
	return reflect.DeepEqual(o, other)
}

// RenderNodeLocal returns the Corefile of the node-local DNS cache.
func RenderNodeLocal(mode NodeLocalMode, opts RenderNodeLocalOptions) (*File, error) {
	var in inputs
	var keys []string
	if len(opts.Domains) == 0 {
		opts.Domains = []string{defaultDomain}
	}
	for i, domain := range opts.Domains {
		keys = append(keys, in.domain(fmt.Sprintf("Domains[%d]", i), domain)+":53")
	}
	absent := resolvConf
	if opts.NodeCache {
		absent = rules.PlaceholderUpstreams
	}
	upstreams, wiring := in.upstreams(opts.Upstreams, absent), in.wire(mode, opts)
	if err := in.faults.Err(); err != nil {
		return nil, err
	}
	block := func(keys []string, cache, forward Directive) Block {
		return Block{Keys: keys, Directives: []Directive{
			directive("errors"), cache, directive("reload"), directive("loop"),
			directive("bind", texts(wiring.bind)...), forward, directive("prometheus", ":9253"),
		}}
	}
	cache, toCluster := directive("cache", "30"), directive("forward", ".", wiring.cluster).with(directive("force_tcp"))
	blocks := []Block{
		block(keys, directive("cache").with(directive("success", "9984", "30"), directive("denial", "9984", "5")), toCluster),
		block([]string{"in-addr.arpa:53"}, cache, toCluster),
		block([]string{"ip6.arpa:53"}, cache, toCluster),
		block([]string{".:53"}, cache, directive("forward", append([]string{"."}, upstreams...)...)),
	}
	blocks[0].Directives = append(blocks[0].Directives, directive("health", wiring.health...))
	return Render(blocks, CheckOptions{NodeCache: opts.NodeCache})
}

// A wiring is what differs between the modes.
type wiring struct {
	bind    []netip.Addr
	cluster string // where the cluster's zones go
	health  []string
}

func (in *inputs) wire(mode NodeLocalMode, opts RenderNodeLocalOptions) wiring {
	const healthPort = 8080
	kubeDNS, second := in.addrs("ClusterDNS", opts.ClusterDNS), in.addrs("ClusterUpstream", opts.ClusterUpstream)
	local := in.localIP(mode, opts.LocalIP, slices.Concat(kubeDNS, second))
	w := wiring{bind: []netip.Addr{local}, health: []string{netip.AddrPortFrom(local, healthPort).String()}}
	switch mode {
	case IPVS:
		w.cluster = in.ofFamily("ClusterDNS", kubeDNS, local).String()
		return w
	case IPTables:
		w.bind = append(w.bind, in.ofFamily("ClusterDNS", kubeDNS, local))
	case Cilium:
		w = wiring{bind: []netip.Addr{netip.IPv4Unspecified()}}
		if local.Is6() {
			w.bind[0] = netip.IPv6Unspecified()
		}
	default:
		in.fail("mode", errtypes.InvalidValue, phrase.Quote(string(mode))+" is not a known mode", "use iptables, ipvs or cilium")
		return w
	}
	if w.cluster = rules.PlaceholderClusterDNS; len(second) > 0 || !opts.NodeCache {
		addr := in.ofFamily("ClusterUpstream", second, local)
		if w.cluster = addr.String(); addr.IsValid() && slices.Contains(kubeDNS, addr) {
			in.fail("ClusterUpstream", ReasonForwardLoop, "in this mode the cache itself listens on "+w.cluster+", so it would forward to itself", "give the address of a second Service for the same pods")
		}
	}
	return w
}

func (in *inputs) localIP(mode NodeLocalMode, given netip.Addr, services []netip.Addr) netip.Addr {
	if given.IsValid() {
		return in.addr("LocalIP", given)
	}
	if len(services) == 0 || slices.ContainsFunc(services, func(addr netip.Addr) bool { return !addr.Is6() }) {
		return netip.AddrFrom4([4]byte{169, 254, 20, 10})
	}
	if mode != Cilium {
		in.fail("LocalIP", errtypes.Required, "an IPv6-only cluster has no default local address", "choose an unused address from fd00::/8")
	}
	return netip.IPv6Unspecified()
}

// ofFamily returns the first address in the family of local.
func (in *inputs) ofFamily(field string, addrs []netip.Addr, local netip.Addr) netip.Addr {
	if i := slices.IndexFunc(addrs, func(addr netip.Addr) bool { return addr.Is6() == local.Is6() }); i >= 0 {
		return addrs[i]
	}
	family, service := "IPv4", "kube-dns"
	if local.Is6() {
		family = "IPv6"
	}
	if field == "ClusterUpstream" {
		service = "kube-dns-upstream"
	}
	in.fail(field, errtypes.Required, "this mode needs the "+family+" address of the "+service+" Service", "give the Service's address in the same family as the local address")
	return netip.Addr{}
}
