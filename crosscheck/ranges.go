package crosscheck

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

func (c *checker) ranges() {
	if slices.ContainsFunc(c.VPC, func(p netip.Prefix) bool { return !p.IsValid() }) {
		c.Error(ruleBadInput, &errtypes.Finding{Field: "vpc", Message: "a CIDR is not valid"})
	}
	if c.begin("the subnets and the node's address against the VPC", c.needConfig(), need{"the VPC's CIDRs", len(c.VPC) > 0}) {
		c.nodeAddress()
		c.overlaps("the pod subnet", c.Facts.Pods)
		c.overlaps("the service subnet", c.Facts.Services)
	}
}

var ruleOutsideVPC = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/address-outside-vpc", Reason: ReasonOutsideVPC,
	Summary: "The address that a config gives as the node's own is outside the VPC.",
	Detail:  "etcd listens on that address, so the node must have it on an interface. A cloud machine does not have its public address on one.",
	Bad:     errtypes.Example{k3sFile: "cluster-init: true\nnode-ip: 203.0.113.7\n", settingsFile: described("vpcCIDRs: [10.40.0.0/16]")},
	Good:    errtypes.Example{k3sFile: "cluster-init: true\nnode-ip: 10.40.1.10\n", settingsFile: described("vpcCIDRs: [10.40.0.0/16]")},
})

func (c *checker) nodeAddress() {
	if len(c.config.NodeAddresses) == 0 {
		return
	}
	own := c.config.NodeAddresses[0] // etcd listens on the first.
	if addr := own.Value; addr.IsGlobalUnicast() && hasFamily(c.VPC, addr) && !contains(c.VPC, addr) {
		c.Warn(ruleOutsideVPC, placeOf(c, own).finding(place{},
			fmt.Sprintf("%s is outside the VPC %s, so etcd may fail to listen on it", addr, phrase.List(c.VPC, 3)),
			cmp.Or(c.Facts.Words.Advertise, "give the node's private address")))
	}
}

var ruleVPCOverlap = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/vpc-overlap", Reason: ReasonOverlap,
	Summary: "The pod or service subnet overlaps the VPC.",
	Bad:     errtypes.Example{k3sFile: "cluster-cidr: 10.40.0.0/16\n", settingsFile: described("vpcCIDRs: [10.40.0.0/16]")},
	Good:    errtypes.Example{k3sFile: "cluster-cidr: 10.60.0.0/16\n", settingsFile: described("vpcCIDRs: [10.40.0.0/16]")},
})

func (c *checker) overlaps(name string, subnets cluster.Setting[[]netip.Prefix]) {
	if !c.has(needFact(name, subnets)) {
		return
	}
	severity := errtypes.Error
	if subnets.Default && c.Facts.Partial {
		severity = errtypes.Warning
	}
	for _, subnet := range subnets.Value {
		if i := slices.IndexFunc(c.VPC, subnet.Overlaps); i >= 0 {
			c.Record(ruleVPCOverlap, severity, placeOf(c, subnets).finding(place{},
				fmt.Sprintf("%s %s overlaps the VPC %s", name, subnet, c.VPC[i]), "give "+name+" an unused range"))
		}
	}
}

func contains(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}

func hasFamily(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Addr().Is4() == addr.Is4() })
}
