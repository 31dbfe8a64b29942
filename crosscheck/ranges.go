package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A network is the addresses of one kind of thing.
type network struct {
	name     string
	prefixes []netip.Prefix
	at       place // zero if it does not come from a file
}

const serviceSubnet = "the service subnet"

func (c *checker) ranges() {
	if slices.ContainsFunc(c.VPC, func(p netip.Prefix) bool { return !p.IsValid() }) {
		c.add(place{field: "vpc"}, place{}, errtypes.Finding{Reason: errtypes.InvalidValue, Rule: ruleBadInput, Message: "a CIDR is not valid"})
	}
	if c.begin("the subnets and the advertise address against the VPC", c.needConfig(), need{"the VPC's CIDRs", len(c.VPC) > 0}) {
		c.advertiseAddress()
	}
	if !c.begin("the pod subnet against the other ranges", c.needConfig()) {
		return
	}
	podSubnets, podErr := c.config.PodSubnets()
	serviceSubnets, serviceErr := c.config.ServiceSubnets()
	if !c.usable(podErr, serviceErr) {
		return
	}
	if len(podSubnets.Value) == 0 {
		c.skip("networking.podSubnet")
		c.podSubnetForCNI(placeOf(c, podSubnets))
	}
	pods := network{"the pod subnet", podSubnets.Value, placeOf(c, podSubnets)}
	services := network{serviceSubnet, serviceSubnets.Value, placeOf(c, serviceSubnets)}

	nodes := network{name: "the VPC", prefixes: c.VPC}
	if c.Kubeadm != nil { // The own check of a k3s config reports these.
		if addr, err := c.config.AdvertiseAddress(); err == nil && addr.Value.IsValid() && len(c.VPC) == 0 {
			nodes = network{"the node's address", []netip.Prefix{netip.PrefixFrom(addr.Value, addr.Value.BitLen())}, placeOf(c, addr)}
		}
		c.overlaps(pods, services)
	}
	c.overlaps(pods, nodes)
	c.overlaps(services, nodes)
}

func (c *checker) advertiseAddress() {
	addr, err := c.config.AdvertiseAddress()
	if err != nil || !addr.Value.IsGlobalUnicast() || !hasFamily(c.VPC, addr.Value) || contains(c.VPC, addr.Value) {
		return
	}
	c.add(placeOf(c, addr), place{}, errtypes.Finding{
		Severity: errtypes.Warning, Reason: ReasonOutsideVPC, Rule: ruleOutsideVPC,
		Message: fmt.Sprintf("%s is outside the VPC %s, so the node probably does not have it on an interface, and etcd cannot listen on it", addr.Value, phrase.List(c.VPC, 3)),
		Hint:    c.config.advertise,
	})
}

// podSubnetForCNI reports a CNI that gets no pod range for its nodes.
func (c *checker) podSubnetForCNI(at place) {
	needing := []sgrules.CNI{sgrules.Flannel, sgrules.FlannelWireGuard, sgrules.Canal, sgrules.KubeRouter}
	byFlag, _ := c.config.Arg(kubeadmcfg.ControllerManager, "cluster-cidr") // PodSubnets has read the document without error.
	if slices.Contains(needing, c.CNI) && len(byFlag) == 0 {
		c.add(at, place{}, errtypes.Finding{
			Reason: errtypes.Required, Rule: ruleNoPodSubnet,
			Message: fmt.Sprintf("%s needs a pod range for each node, and without a pod subnet no node gets one", c.CNI),
			Hint:    "set networking.podSubnet to the network in the CNI's own config, which is usually 10.244.0.0/16",
		})
	}
}

func (c *checker) overlaps(a, b network) {
	for _, p := range a.prefixes {
		for _, q := range b.prefixes {
			if !p.Overlaps(q) {
				continue
			}
			message := fmt.Sprintf("%s %s overlaps %s %s", a.name, p, b.name, q)
			rule := ruleVPCOverlap
			if b.at != (place{}) {
				message, rule = message+", from "+b.at.String(), ruleKubeadmOverlap
			}
			at, other := a.at, b.at
			if at.Line == 0 && other.Line > 0 { // The subnet is a default, in a document that is missing.
				at, other = other, place{}
			}
			f := errtypes.Finding{Reason: ReasonOverlap, Rule: rule, Message: message, Hint: "move " + a.name + " to a range that nothing else uses"}
			// The controller manager gives nodes the rest of the pod subnet. A CNI with its own allocator may not.
			if b.name == serviceSubnet && p.Bits() < q.Bits() {
				f.Severity = errtypes.Warning
			}
			c.add(at, other, f)
		}
	}
}
