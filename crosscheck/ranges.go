package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A network is the addresses of one kind of thing.
type network struct {
	name     string
	prefixes []netip.Prefix
	at       place // zero if it does not come from a file
}

func (c *checker) ranges() {
	if slices.ContainsFunc(c.VPC, func(p netip.Prefix) bool { return !p.IsValid() }) {
		c.add(place{field: "vpc"}, place{}, errtypes.Finding{Reason: errtypes.InvalidValue, Message: "a CIDR is not valid"})
	}
	c.begin("the pod and service subnets against the VPC", c.needKubeadm(), need{"the VPC's CIDRs", len(c.VPC) > 0})
	if !c.begin("the pod subnet against the other ranges", c.needKubeadm()) {
		return
	}
	podSubnets, podErr := c.Kubeadm.PodSubnets()
	serviceSubnets, serviceErr := c.Kubeadm.ServiceSubnets()
	if !c.usable(podErr, serviceErr) {
		return
	}
	if len(podSubnets.Value) == 0 {
		c.skip("networking.podSubnet")
	}
	pods := network{"the pod subnet", podSubnets.Value, placeOf(c, podSubnets)}
	services := network{"the service subnet", serviceSubnets.Value, placeOf(c, serviceSubnets)}

	nodes := network{name: "the VPC", prefixes: c.VPC}
	if addr, err := c.Kubeadm.AdvertiseAddress(); err == nil && addr.Value.IsValid() && len(c.VPC) == 0 {
		nodes = network{"the node's address", []netip.Prefix{netip.PrefixFrom(addr.Value, addr.Value.BitLen())}, placeOf(c, addr)}
	}
	c.overlaps(pods, services)
	c.overlaps(pods, nodes)
	c.overlaps(services, nodes)
}

func (c *checker) overlaps(a, b network) {
	for _, p := range a.prefixes {
		for _, q := range b.prefixes {
			if !p.Overlaps(q) {
				continue
			}
			message := fmt.Sprintf("%s %s overlaps %s %s", a.name, p, b.name, q)
			var rule errtypes.Rule
			if b.at != (place{}) {
				message, rule = message+", from "+b.at.String(), ruleKubeadmOverlap
			}
			at, other := a.at, b.at
			if at.Line == 0 && other.Line > 0 { // The subnet is a default, in a document that is missing.
				at, other = other, place{}
			}
			c.add(at, other, errtypes.Finding{Reason: ReasonOverlap, Rule: rule, Message: message, Hint: "move " + a.name + " to a range that nothing else uses"})
		}
	}
}
