package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func (c *checker) dns() {
	needCorefile := need{"a Corefile", c.Corefile != nil}
	if c.begin("the Corefile's cluster domain against dnsDomain", c.needKubeadm(), needCorefile) {
		c.corefileDomain()
	}
	if c.begin("the Corefile's cluster DNS addresses against the service subnet", c.needKubeadm(), needCorefile) {
		c.cacheAddresses()
	}
	if c.begin("the kubelet's cluster domain and DNS addresses against the cluster's", c.needKubeadm()) {
		c.kubeletDomain()
		c.kubeletAddresses()
	}
}

func (c *checker) tokenPlace(t corefile.Token) place {
	return place{Position: inFile(t.Position, c.Names.Corefile)}
}

func sameDomain(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, "."), strings.TrimSuffix(b, "."))
}

func (c *checker) corefileDomain() {
	want, err := c.Kubeadm.DNSDomain()
	if !c.usable(err) {
		return
	}
	domains := c.Corefile.ClusterDomains()
	if len(domains) == 0 {
		c.skip("a Corefile that spells out a cluster domain")
		return
	}
	if !slices.ContainsFunc(domains, func(t corefile.Token) bool { return sameDomain(t.Text, want.Value) }) {
		c.wrongDomain(c.tokenPlace(domains[0]), domains[0].Text, want)
	}
}

func (c *checker) kubeletDomain() {
	want, wantErr := c.Kubeadm.DNSDomain()
	got, gotErr := c.Kubeadm.ClusterDomain()
	if c.usable(wantErr, gotErr) && !sameDomain(got.Value, want.Value) {
		c.wrongDomain(placeOf(c, got), got.Value, want)
	}
}

func (c *checker) wrongDomain(at place, got string, want kubeadmcfg.Setting[string]) {
	c.add(at, placeOf(c, want), errtypes.Finding{
		Reason:  ReasonDomainMismatch,
		Message: fmt.Sprintf("the cluster domain is %q here, but %q in %s", got, want.Value, placeOf(c, want)),
		Hint:    fmt.Sprintf("write %s, or Service names will not resolve", want.Value),
	})
}

// An address is an IP address in the Corefile.
type address struct {
	netip.Addr
	at place
}

// addresses returns the IP addresses among the arguments of a directive.
func (c *checker) addresses(d corefile.Directive) []address {
	var found []address
	for i, arg := range d.Args {
		hp, err := hostport.Parse(strings.TrimPrefix(arg, "dns://"), hostport.Options{})
		if addr := hp.Host.Addr(); err == nil && addr.IsValid() {
			found = append(found, address{addr, c.tokenPlace(d.Tokens()[1+i])})
		}
	}
	return found
}

// bound returns the addresses that a block listens on.
func (c *checker) bound(b corefile.Block) []address {
	var found []address
	for _, bind := range b.Find("bind") {
		found = append(found, c.addresses(bind)...)
	}
	return found
}

// cacheAddresses checks the Services that a node-local cache forwards the
// cluster's domain to, and stands in for.
func (c *checker) cacheAddresses() {
	services, err := c.Kubeadm.ServiceSubnets()
	if !c.usable(err) {
		return
	}
	domains := c.Corefile.ClusterDomains()
	for _, b := range c.Corefile.Blocks() {
		servesCluster := slices.ContainsFunc(b.Keys, func(key string) bool {
			zone, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(key, ","), "dns://"), ":")
			return slices.ContainsFunc(domains, func(t corefile.Token) bool { return sameDomain(t.Text, zone) })
		})
		if !servesCluster || len(b.Find("kubernetes")) > 0 {
			continue
		}
		for _, forward := range b.Find("forward") {
			for _, upstream := range c.addresses(forward) {
				c.serviceAddress(upstream, services)
			}
		}
		// The first address is the cache's own. It takes over a Service by binding that too.
		if bound := c.bound(b); len(bound) > 1 && !slices.ContainsFunc(bound, func(a address) bool { return contains(services.Value, a.Addr) }) {
			c.serviceAddress(bound[len(bound)-1], services)
		}
	}
}

func (c *checker) kubeletAddresses() {
	services, servicesErr := c.Kubeadm.ServiceSubnets()
	servers, serversErr := c.Kubeadm.ClusterDNS()
	if !c.usable(servicesErr, serversErr) {
		return
	}
	var cached []address
	if c.Corefile != nil {
		for _, b := range c.Corefile.Blocks() {
			cached = append(cached, c.bound(b)...)
		}
	}
	for i, addr := range servers.Value {
		server := address{addr, placeOf(c, servers)}
		switch {
		case slices.ContainsFunc(cached, func(a address) bool { return a.Addr == addr }):
		case addr.IsLinkLocalUnicast() && len(cached) == 0:
			c.check = fmt.Sprintf("that something on each node answers at %s", addr)
			c.skip("the node-local Corefile")
		case i == 0 && contains(services.Value[1:], addr):
			c.add(server.at, placeOf(c, services), errtypes.Finding{
				Severity: errtypes.Warning, Reason: ReasonWrongFamily,
				Message: fmt.Sprintf("kubeadm gives the DNS Service an address only in %s, the first subnet of %s, and %s is in the second", services.Value[0], placeOf(c, services), addr),
				Hint:    "put an address of the first subnet first, or make the kube-dns Service dual-stack",
			})
		default:
			c.serviceAddress(server, services)
		}
	}
}

// serviceAddress reports a cluster DNS address that no Service can have.
func (c *checker) serviceAddress(a address, services kubeadmcfg.Setting[[]netip.Prefix]) {
	if contains(services.Value, a.Addr) || a.IsLoopback() {
		return
	}
	reason, fault := ReasonOutsideSubnet, "is outside"
	if !slices.ContainsFunc(services.Value, func(p netip.Prefix) bool { return p.Addr().Is4() == a.Is4() }) {
		reason, fault = ReasonWrongFamily, "is not of the IP family of"
	}
	usual := services.Value[0].Masked().Addr()
	for range 10 {
		usual = usual.Next()
	}
	c.add(a.at, placeOf(c, services), errtypes.Finding{
		Reason:  reason,
		Message: fmt.Sprintf("the cluster DNS address %s %s %s, which is %s", a.Addr, fault, placeOf(c, services), join(services.Value)),
		Hint:    fmt.Sprintf("use the address of a DNS Service; kubeadm gives kube-dns %s", usual),
	})
}

func contains(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}
