package cluster

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var ruleDNSAddress = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/dns-address", Reason: ReasonOutsideSubnet, Former: []errtypes.Rule{"kubeadm/cluster-dns", "k3s/cluster-dns"},
	Summary: "A cluster's config, a kubelet or a node-local Corefile has a DNS address that is not the DNS Service's.",
	Detail:  "By default that Service has the tenth address of the first service subnet.",
	Bad:     k3sExample("service-cidr: 10.61.0.0/16\ncluster-dns: 10.43.0.10\n"),
	Good:    k3sExample("service-cidr: 10.61.0.0/16\ncluster-dns: 10.61.0.10\n"),
})

// dnsAddresses gives only warnings, since a cache on each node may answer at any address.
func (c *checker) dnsAddresses() {
	for _, servers := range []Setting[[]netip.Addr]{c.DNS.written(), c.Kubelet.DNS.written()} {
		for _, addr := range servers.Value {
			if !addr.IsLinkLocalUnicast() {
				c.Warn(ruleDNSAddress, c.CheckDNSAddress(withValue(servers, addr)))
			} else {
				c.Skip(servers.Position, "a link-local cluster DNS address", "only the node-local cache's own config shows that it listens there")
			}
		}
	}
	if len(c.Kubelet.DNS.Value) == 0 || len(c.DNS.Value) == 0 {
		return
	}
	first, service := c.Kubelet.DNS.Value[0], c.DNS.Value[0]
	if slices.Contains(c.DNS.Value, first) || !c.inServices(first) {
		return
	}
	f := conflict(c.Kubelet.DNS, c.Services,
		fmt.Sprintf("%s is not the address of the DNS Service", first),
		fmt.Sprintf("write %s, unless another DNS server is there", service))
	if f.Reason = errtypes.Conflict; first.Is4() != service.Is4() {
		f.Reason = ReasonWrongFamily
		f.Message = fmt.Sprintf("%s is not of the IP family of the DNS Service", first)
	}
	c.Warn(ruleDNSAddress, f)
}

func (f Facts) inServices(addr netip.Addr) bool {
	return slices.ContainsFunc(f.Services.Value, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// CheckDNSAddress returns an error at server, which any file may name, if no Service
// of the cluster can have that address. It returns nil if one can, or may.
func (f Facts) CheckDNSAddress(server Setting[netip.Addr]) *errtypes.Finding {
	addr, services := server.Value, f.Services.Value
	if !addr.IsValid() || len(services) == 0 || f.inServices(addr) {
		return nil
	}
	reason, fault := ReasonOutsideSubnet, "is outside"
	if !slices.ContainsFunc(services, func(p netip.Prefix) bool { return p.Addr().Is4() == addr.Is4() }) {
		reason, fault = ReasonWrongFamily, "is not of the IP family of"
	}
	usual := NthAddress(services[0], 10)
	if len(f.DNS.Value) > 0 && f.inServices(f.DNS.Value[0]) {
		usual = f.DNS.Value[0]
	}
	byDefault := ""
	if f.Services.Default {
		byDefault = ": " + f.Services.Field + " defaults to"
	}
	found := conflict(server, f.Services,
		fmt.Sprintf("the DNS address %s %s the service subnet%s %s", addr, fault, byDefault, phrase.List(services, 2)),
		fmt.Sprintf("write the DNS Service's, such as %s", usual))
	found.Rule, found.Reason = ruleDNSAddress.Rule, reason
	return found
}

var ruleDomain = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/domain-mismatch", Reason: ReasonDomainMismatch, Former: []errtypes.Rule{"kubeadm/cluster-domain"},
	Summary: "A kubelet or a Corefile has another domain than the cluster's, so Service names do not resolve.",
	Bad:     k3sExample("cluster-domain: lab.local\nkubelet-arg: [cluster-domain=cluster.local]\n"),
	Good:    k3sExample("cluster-domain: lab.local\n"),
})

// CheckDomain returns an error at domain, which any file may name, if that is not
// the cluster's. It returns nil if it is, or may be.
func (f Facts) CheckDomain(domain Setting[string]) *errtypes.Finding {
	got, want := strings.TrimSuffix(domain.Value, "."), strings.TrimSuffix(f.Domain.Value, ".")
	if got == "" || want == "" || strings.EqualFold(got, want) || placeholder.In(got) || placeholder.In(want) {
		return nil
	}
	other := phrase.Quote(f.Domain.Value) + " in the cluster's config"
	if f.Domain.Default {
		other = f.Domain.Field + " defaults to " + phrase.Quote(f.Domain.Value)
	}
	found := conflict(domain, f.Domain,
		fmt.Sprintf("the cluster domain is %s here, but %s", phrase.Quote(domain.Value), other),
		"make the two equal")
	found.Rule, found.Reason = ruleDomain.Rule, ruleDomain.Reason
	return found
}
