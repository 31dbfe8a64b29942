package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// An address is the address of a DNS server. It is not valid where the Corefile
// has a placeholder, a variable or a name.
type address struct {
	netip.Addr
	at place
}

type subnets = cluster.Setting[[]netip.Prefix]

// addresses returns the arguments of a block's directives, from the one at first.
func (c *checker) addresses(b corefile.Block, directive string, first int) []address {
	var found []address
	for _, d := range b.Find(directive) {
		tokens := d.Tokens()
		for i := first; i < len(d.Args); i++ {
			hp, _ := hostport.Parse(strings.TrimPrefix(d.Args[i], "dns://"), hostport.Options{}) // The Corefile's own check reports a fault.
			found = append(found, address{hp.Host.Addr(), c.tokenPlace(c.cacheFile(), tokens[1+i])})
		}
	}
	return found
}

// cacheBlocks returns the blocks in which a node-local cache serves the cluster's
// domain. The Corefile of the cluster's own DNS has none.
func (c *checker) cacheBlocks() []corefile.Block {
	if c.cacheFile() == nil {
		return nil
	}
	blocks, err := c.cacheFile().Expand(corefile.ExpandOptions{})
	if err != nil {
		blocks = c.cacheFile().Blocks()
	}
	domains := map[string]bool{}
	for _, t := range c.cacheFile().ClusterDomains() {
		domains[canonicalDomain(t.Text)] = true
	}
	return slices.DeleteFunc(blocks, func(b corefile.Block) bool {
		return len(b.Find("kubernetes")) > 0 || !slices.ContainsFunc(b.Keys, func(key string) bool {
			zone, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(key, ","), "dns://"), ":")
			return domains[canonicalDomain(zone)]
		})
	})
}

// cacheAddresses checks the Services that a node-local cache forwards the
// cluster's domain to, and stands in for.
func (c *checker) cacheAddresses(blocks []corefile.Block) {
	services, err := c.config.ServiceSubnets()
	if !c.usable(err) {
		return
	}
	if len(c.cacheFile().ClusterDomains()) == 0 {
		c.skip(needDomain)
	}
	servers, _ := c.clusterDNS() // the check of the kubelet reports an error
	asked := map[netip.Addr]bool{}
	for _, addr := range servers.Value {
		asked[addr] = true
	}
	for _, b := range blocks {
		for _, a := range append(c.addresses(b, "forward", 1), c.takenOver(c.addresses(b, "bind", 0), services, asked)...) {
			if !a.IsValid() {
				c.skip("an IP address at " + a.at.String())
			} else if !a.IsLoopback() { // The cache may forward to another server on the node.
				c.serviceAddress(ruleDNSAddress, a, services, "")
			}
		}
	}
}

// takenOver returns the addresses that a cache binds to stand in for a Service.
// It has an address of its own too, and may have one in each family.
func (c *checker) takenOver(bound []address, services subnets, asked map[netip.Addr]bool) []address {
	local := func(a address) bool { return a.IsLinkLocalUnicast() || a.IsLoopback() || a.IsUnspecified() }
	hasOwn := map[int]bool{} // by family
	for _, a := range bound {
		hasOwn[a.BitLen()] = hasOwn[a.BitLen()] || local(a)
	}
	var taken []address
	for i, a := range bound {
		switch {
		case local(a) || contains(services.Value, a.Addr):
		case hasOwn[a.BitLen()] || !a.IsValid() || i > 0 && !hasFamily(services.Value, a.Addr):
			taken = append(taken, a)
		default:
			if hasOwn[a.BitLen()] = true; i > 0 && !asked[a.Addr] {
				c.skip(fmt.Sprintf("%s in the kubelet's clusterDNS, if it is the cache's own address", a.Addr))
			}
		}
	}
	return taken
}

// clusterDNS returns the servers that the kubelet gives pods.
func (c *checker) clusterDNS() (cluster.Setting[[]netip.Addr], error) {
	servers, err := c.config.ClusterDNS()
	if err != nil {
		return servers, err
	}
	return override(servers, c.kubeletArg("cluster-dns"), func(s string) (addrs []netip.Addr, _ error) {
		for _, text := range strings.Split(s, ",") {
			addr, err := netip.ParseAddr(text)
			if err != nil {
				return nil, &errtypes.Finding{Reason: errtypes.InvalidValue, Message: phrase.Quote(text) + " is not an IP address"}
			}
			addrs = append(addrs, addr)
		}
		return addrs, nil
	})
}

func (c *checker) kubeletAddresses(blocks []corefile.Block) {
	services, servicesErr := c.config.ServiceSubnets()
	servers, serversErr := c.clusterDNS()
	if !c.usable(servicesErr, serversErr) {
		return
	}
	cached, open := map[netip.Addr]bool{}, false
	for _, b := range blocks {
		for _, a := range c.addresses(b, "bind", 0) {
			cached[a.Addr], open = true, open || !a.IsValid() || a.IsUnspecified()
		}
	}
	for i, addr := range servers.Value {
		server := address{addr, placeOf(c, servers)}
		switch {
		case cached[addr]:
		case addr.IsLinkLocalUnicast() && (open || len(cached) == 0):
			c.check = fmt.Sprintf("that something on each node answers at %s", addr)
			c.skip("the node-local Corefile that binds it")
		case i == 0 && c.Kubeadm != nil && contains(services.Value[1:], addr):
			c.add(server.at, placeOf(c, services), errtypes.Finding{
				Severity: errtypes.Warning, Reason: ReasonWrongFamily, Rule: c.config.dnsRule,
				Message: fmt.Sprintf("kubeadm gives the DNS Service an address only in %s, the first subnet of %s, and %s is in the second", services.Value[0], placeOf(c, services), addr),
				Hint:    "put an address of the first subnet first, or make the kube-dns Service dual-stack",
			})
		default:
			c.serviceAddress(c.config.dnsRule, server, services, "; for a node-local cache's address, give its Corefile")
		}
	}
}

// serviceAddress reports a cluster DNS address that no Service can have.
func (c *checker) serviceAddress(rule errtypes.Rule, a address, services subnets, otherwise string) {
	if contains(services.Value, a.Addr) {
		return
	}
	reason, fault := ReasonOutsideSubnet, "is outside"
	if !hasFamily(services.Value, a.Addr) {
		reason, fault = ReasonWrongFamily, "is not of the IP family of"
	}
	usual := services.Value[0].Masked().Addr()
	for range 10 {
		usual = usual.Next()
	}
	c.add(a.at, placeOf(c, services), errtypes.Finding{
		Reason:  reason,
		Rule:    rule,
		Message: fmt.Sprintf("the cluster DNS address %s %s %s, which is %s", a.Addr, fault, placeOf(c, services), phrase.List(services.Value, 2)),
		Hint:    fmt.Sprintf("use the address of a DNS Service; %s gives kube-dns %s%s", c.config.program, usual, otherwise),
	})
}

func contains(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}

func hasFamily(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Addr().Is4() == addr.Is4() })
}
