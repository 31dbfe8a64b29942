package corefile

import (
	"cmp"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// The distributions that [RenderCluster] knows.
const (
	Kubeadm = cluster.Kubeadm
	K3s     = cluster.K3s
	RKE2    = cluster.RKE2
	EKS     = cluster.EKS
)

const (
	defaultDomain = "cluster.local"
	resolvConf    = "/etc/resolv.conf"
	dnsPort       = 53
)

// RenderClusterOptions adjust [RenderCluster]. The zero value gives the plugins and
// options that the distribution ships, in this package's layout.
type RenderClusterOptions struct {
	// Domain is the cluster domain. The default is cluster.local.
	Domain string
	// Upstreams get the queries for names outside the cluster. Port 0 stands for 53.
	// The default is the node's /etc/resolv.conf.
	Upstreams []netip.AddrPort
	// Bind holds the addresses to listen on. The default is all, IPv4 and IPv6.
	Bind []netip.Addr
	// CoreDNSVersion is the release of CoreDNS, as in [CheckOptions]. Options that
	// this release does not have yet are left out.
	CoreDNSVersion string
}

// Equal reports whether all fields are the same. It lets go-cmp compare the addresses.
func (o RenderClusterOptions) Equal(other RenderClusterOptions) bool {
	return reflect.DeepEqual(o, other)
}

// RenderCluster returns the Corefile that a distribution gives to the cluster's CoreDNS.
func RenderCluster(distro cluster.Distro, opts RenderClusterOptions) (*File, error) {
	var in inputs
	domain := in.domain("Domain", cmp.Or(opts.Domain, defaultDomain))
	upstreams, bind := in.upstreams(opts.Upstreams, resolvConf), in.addrs("Bind", opts.Bind)
	version, err := rules.ParseVersion(opts.CoreDNSVersion)
	in.note("CoreDNSVersion", err)
	if !slices.Contains([]cluster.Distro{Kubeadm, K3s, RKE2, EKS}, distro) {
		in.fail("distro", errtypes.InvalidValue, phrase.Quote(string(distro))+" is not a known distribution", "use kubeadm, k3s, rke2 or eks")
	}
	if err := in.faults.Err(); err != nil {
		return nil, err
	}
	plugins := clusterPlugins(distro, domain, upstreams, version)
	if len(bind) > 0 {
		plugins = slices.Insert(plugins, 0, directive("bind", texts(bind)...))
	}
	text, err := renderBlocks([]Block{{Keys: []string{".:53"}, Directives: plugins}})
	if err != nil {
		return nil, err
	}
	if distro == K3s {
		text += "import /etc/coredns/custom/*.server\n"
	}
	return checkedText(text, CheckOptions{CoreDNSVersion: opts.CoreDNSVersion})
}

func clusterPlugins(distro cluster.Distro, domain string, upstreams []string, version rules.Version) []Directive {
	var (
		health     = directive("health").with(directive("lameduck", "5s"))
		kubernetes = directive("kubernetes", domain, "in-addr.arpa", "ip6.arpa").with(
			directive("pods", "insecure"), directive("fallthrough", "in-addr.arpa", "ip6.arpa"))
		prometheus = directive("prometheus", ":9153")
		forward    = directive("forward", append([]string{"."}, upstreams...)...)
		cache      = directive("cache", "30")
		hosts      []Directive
		custom     []Directive
	)
	switch distro {
	case Kubeadm:
		kubernetes.Options = append(kubernetes.Options, directive("ttl", "30"))
		if !version.Before(rules.V(1, 6, 8)) {
			forward = forward.with(directive("max_concurrent", "1000"))
		}
		if !version.Before(rules.V(1, 9, 4)) {
			cache = cache.with(directive("disable", "success", domain), directive("disable", "denial", domain))
		}
	case K3s:
		health = directive("health")
		hosts = []Directive{directive("hosts", "/etc/coredns/NodeHosts").with(directive("ttl", "60"), directive("reload", "15s"), directive("fallthrough"))}
		custom = []Directive{directive("import", "/etc/coredns/custom/*.override")}
	case RKE2:
		health = health.with(directive("lameduck", "10s"))
		kubernetes.Options = append(kubernetes.Options, directive("ttl", "30"))
		prometheus = directive("prometheus", "0.0.0.0:9153")
	default:
	}
	head := slices.Concat([]Directive{directive("errors"), health, directive("ready"), kubernetes}, hosts, []Directive{prometheus})
	tail := []Directive{cache, directive("loop"), directive("reload"), directive("loadbalance")}
	if distro == K3s { // an imported forward for a narrower zone must come first
		return slices.Concat(head, tail, custom, []Directive{forward})
	}
	return slices.Concat(head, []Directive{forward}, tail)
}

// inputs gathers the faults of a caller's values, so that all are reported at once.
type inputs struct {
	faults errtypes.Findings
}

func (in *inputs) fail(field string, reason errtypes.Reason, message, hint string) {
	in.faults = append(in.faults, errtypes.Finding{Reason: reason, Field: field, Message: message, Hint: hint})
}

func (in *inputs) note(field string, err error) {
	for _, f := range errtypes.FindingsOf(err) {
		f.Field = field
		in.faults = append(in.faults, f)
	}
}

// domain returns a DNS name in lower case, without a final dot.
func (in *inputs) domain(field, name string) string {
	host, err := hostport.ParseHost(name, hostport.Options{Resolvable: true})
	in.note(field, err)
	if err == nil && (host.Addr().IsValid() || !syntax.IsDomainName(name)) {
		in.fail(field, errtypes.InvalidHost, phrase.QuoteAddress(name)+" is not a DNS name", "give a name such as corp.example, with at most 63 characters in a label")
	}
	return strings.TrimSuffix(host.String(), ".")
}

func (in *inputs) addr(field string, addr netip.Addr) netip.Addr {
	if !addr.IsValid() {
		in.fail(field, errtypes.Required, "the address is not set", "give an IP address")
	} else if addr.Zone() != "" {
		in.fail(field, errtypes.InvalidHost, "the address has an IPv6 zone, which is the part after %", "write "+addr.WithZone("").String())
	}
	return addr.Unmap()
}

func (in *inputs) addrs(field string, addrs []netip.Addr) []netip.Addr {
	var all []netip.Addr
	for i, addr := range addrs {
		all = append(all, in.addr(fmt.Sprintf("%s[%d]", field, i), addr))
	}
	return all
}

func (in *inputs) upstreams(upstreams []netip.AddrPort, absent string) []string {
	if len(upstreams) == 0 {
		return []string{absent}
	}
	var words []string
	for i, upstream := range upstreams {
		addr := in.addr(fmt.Sprintf("Upstreams[%d]", i), upstream.Addr())
		if port := upstream.Port(); port == 0 || port == dnsPort {
			words = append(words, addr.String())
		} else {
			words = append(words, netip.AddrPortFrom(addr, port).String())
		}
	}
	return words
}

func texts(addrs []netip.Addr) []string {
	words := make([]string, len(addrs))
	for i, addr := range addrs {
		words[i] = addr.String()
	}
	return words
}
