package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/internal/hostport"
)

// An address is the address of a DNS server. It is not valid where the Corefile
// has a placeholder, a variable or a name.
type address struct {
	netip.Addr
	at place
}

// addresses returns the arguments of a block's directives, from the one at first.
func addresses(b corefile.Block, directive string, first int) []address {
	var found []address
	for _, d := range b.Find(directive) {
		tokens := d.Tokens()
		for i := first; i < len(d.Args); i++ {
			hp, _ := hostport.Parse(strings.TrimPrefix(d.Args[i], "dns://"), hostport.Options{}) // The Corefile's own check reports a fault.
			found = append(found, address{hp.Host.Addr(), tokenPlace(tokens[1+i])})
		}
	}
	return found
}

// cacheBlocks returns the blocks in which a node-local cache serves the cluster's
// domain. The Corefile of the cluster's own DNS has none.
func (c *checker) cacheBlocks() []corefile.Block {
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
	if len(c.cacheFile().ClusterDomains()) == 0 {
		c.skip(needDomain)
	}
	for _, b := range blocks {
		for _, a := range append(addresses(b, "forward", 1), c.takenOver(addresses(b, "bind", 0))...) {
			if !a.IsValid() {
				c.skip("an IP address at " + a.at.String())
			} else if !a.IsLoopback() { // The cache may forward to another server on the node.
				c.addBetween(c.Facts.CheckDNSAddress(cluster.Setting[netip.Addr]{Value: a.Addr}), a.at, placeOf(c, c.Facts.Services))
			}
		}
	}
}

// takenOver returns the addresses that a cache binds to stand in for a Service.
// It has an address of its own too, and may have one in each family.
func (c *checker) takenOver(bound []address) []address {
	services := c.Facts.Services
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
			if hasOwn[a.BitLen()] = true; i > 0 && !slices.Contains(c.Facts.Kubelet.DNS.Value, a.Addr) {
				c.skip(fmt.Sprintf("%s in the kubelet's clusterDNS, if it is the cache's own address", a.Addr))
			}
		}
	}
	return taken
}

// kubeletAddresses reports a link-local DNS address at which the cache does not
// listen. The config's own check judges any other address.
func (c *checker) kubeletAddresses(blocks []corefile.Block) {
	var bound []address
	for _, b := range blocks {
		bound = append(bound, addresses(b, "bind", 0)...)
	}
	unknown := len(bound) == 0 || slices.ContainsFunc(bound, func(a address) bool { return !a.IsValid() || a.IsUnspecified() })
	servers := c.Facts.Kubelet.DNS
	for _, addr := range servers.Value {
		switch {
		case !addr.IsLinkLocalUnicast() || slices.ContainsFunc(bound, func(a address) bool { return a.Addr == addr }):
		case unknown:
			c.begin(fmt.Sprintf("that something on each node answers at %s", addr), need{"the node-local Corefile that binds it", false})
		default:
			if f := c.Facts.CheckDNSAddress(cluster.Setting[netip.Addr]{Value: addr}); f != nil {
				f.Message = fmt.Sprintf("pods are told to use the DNS server %s, but the node-local cache listens on %s", addr, bound[0].Addr)
				f.Hint = "write an address that the cache binds"
				c.addBetween(f, placeOf(c, servers), bound[0].at)
			}
		}
	}
}
