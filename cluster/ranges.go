package cluster

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

var ruleOverlap = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/subnet-overlap", Reason: ReasonOverlap, Former: []errtypes.Rule{"kubeadm/subnet-overlap", "k3s/subnet-overlap"},
	Summary: "Two of the pod subnet, the service subnet and the node's address overlap.",
	Detail: "It is an error if the subnets are equal, or the network plugin is known to take each node's range from the pod subnet. " +
		"A plugin that assigns addresses by itself works until two of them meet.",
	Bad:  k3sExample("cluster-cidr: 10.60.0.0/16\nservice-cidr: 10.60.0.0/16\n"),
	Good: k3sExample("cluster-cidr: 10.60.0.0/16\nservice-cidr: 10.61.0.0/16\n"),
})

// A network is one range, or one address, with what it is for.
type network struct {
	Setting[netip.Prefix]
	name string
}

func (n network) String() string {
	name := n.name
	if n.Default {
		name = "default " + name
	}
	if n.Value.IsSingleIP() {
		return fmt.Sprintf("%s %s", name, n.Value.Addr())
	}
	return fmt.Sprintf("%s %s", name, n.Value)
}

func networks(name string, ranges Setting[[]netip.Prefix]) (all []network) {
	for _, prefix := range ranges.Value {
		all = append(all, network{withValue(ranges, prefix), name})
	}
	return all
}

func (c *checker) overlaps() {
	pods, services := networks("pod subnet", c.Pods), networks("service subnet", c.Services)
	needsRanges := c.CNI.UsesNodeRanges()
	for _, p := range pods {
		for _, s := range services {
			// Of a larger pod subnet, the controller manager gives nodes the rest.
			// Many clusters of kubeadm rely on that.
			tolerated := p.Value.Bits() < s.Value.Bits() && c.Distro != K3s && c.Distro != RKE2
			c.overlap(p, s, p.Value == s.Value || needsRanges && !tolerated)
		}
	}
	for _, subnet := range append(pods, services...) {
		for _, addr := range c.NodeAddresses {
			c.overlap(subnet, network{withValue(addr, netip.PrefixFrom(addr.Value, addr.Value.BitLen())), "node address"}, needsRanges)
		}
	}
}

func (c *checker) overlap(a, b network, proved bool) {
	if !a.Value.Overlaps(b.Value) {
		return
	}
	if a.Default && !b.Default {
		a, b = b, a
	}
	mayBeReplaced := c.Partial && b.Default
	c.Record(ruleOverlap, collect.ErrorIf(proved && !mayBeReplaced),
		conflict(a.Setting, b.Setting, fmt.Sprintf("%s overlaps %s", a, b), ""))
}

var ruleNodeMask = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/node-mask", Reason: errtypes.OutOfRange, Former: []errtypes.Rule{"kubeadm/node-mask"}, Whole: true,
	Summary: "The controller manager cannot divide the pod subnet among the nodes, and exits.",
	Bad:     k3sExample("cluster-cidr: 10.60.0.0/25\n"),
	Good:    k3sExample("cluster-cidr: 10.60.0.0/16\n"),
})

func (c *checker) nodeRanges() {
	r := c.NodeRanges
	switch {
	case !r.Allocate.Value || !c.Pods.Known() || !r.Mask.Known() || !r.MaskIPv4.Known() || !r.MaskIPv6.Known():
	case len(c.Pods.Value) == 0:
		c.exits(errtypes.Required, conflict(r.Allocate, c.Pods, "it has no pod subnet to divide among nodes", "set "+c.Pods.Field))
	default:
		if fault := c.maskFlags(); fault != nil {
			c.exits(errtypes.Conflict, fault)
			return
		}
		for _, subnet := range c.Pods.Value {
			c.nodeRange(subnet)
		}
	}
}

// exits records a fault whose message says why the controller manager exits.
func (c *checker) exits(reason errtypes.Reason, f *errtypes.Finding) {
	f.Reason, f.Message = reason, "the controller manager exits, because "+f.Message
	c.Record(ruleNodeMask, collect.ErrorIf(!c.NodeRanges.Unsure), f)
}

// masks returns the flags for the IP family of a subnet and for the other one, and
// the size that a node gets by default.
func (r NodeRanges) masks(subnet netip.Prefix) (own, other Setting[int], usual int) {
	if subnet.Addr().Is6() {
		return r.MaskIPv6, r.MaskIPv4, 64
	}
	return r.MaskIPv4, r.MaskIPv6, 24
}

// maskFlags returns the fault of a flag that does not suit the pod subnet's IP families.
func (c *checker) maskFlags() *errtypes.Finding {
	both, first := c.NodeRanges.Mask, c.Pods.Value[0]
	own, other, _ := c.NodeRanges.masks(first)
	switch dual := len(c.Pods.Value) > 1; {
	case dual && both.Value != 0:
		return conflict(both, c.Pods, maskFlag+" is not allowed with two pod subnets", "use "+maskFlag+"-ipv4 and "+maskFlag+"-ipv6")
	case !dual && other.Value != 0:
		return conflict(other, c.Pods, fmt.Sprintf("this flag is not for the IP family of the pod subnet, %s", first), "remove it")
	case !dual && own.Value != 0 && both.Value != 0:
		return conflict(own, both, "this flag is not allowed together with "+maskFlag, "remove one of the two")
	}
	return nil
}

var ruleSmallPodRange = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/small-pod-range", Reason: errtypes.OutOfRange, Former: []errtypes.Rule{"kubeadm/small-pod-range"}, Whole: true,
	Summary: "The pod subnet has room for only one node, or gives each node fewer addresses than it may run pods.",
	Bad:     k3sExample("cluster-cidr: 10.60.0.0/24\n"),
	Good:    k3sExample("cluster-cidr: 10.60.0.0/16\n"),
})

func (c *checker) nodeRange(subnet netip.Prefix) {
	const mostNodeBits, reserved = 16, 2
	mask, _, usual := c.NodeRanges.masks(subnet)
	if c.NodeRanges.Mask.Value != 0 {
		mask = c.NodeRanges.Mask
	}
	size, maxPods := cmp.Or(mask.Value, usual), c.Kubelet.MaxPods
	switch hostBits := subnet.Addr().BitLen() - size; {
	case hostBits < 0: // The check of the flag reports it.
	case size < subnet.Bits() || subnet.Addr().Is6() && size-subnet.Bits() > mostNodeBits:
		at := mask
		if mask.Default {
			at = withValue(c.Pods, size)
		}
		c.exits(errtypes.OutOfRange, conflict(at, c.Pods, fmt.Sprintf("it cannot divide %s into a /%d for each node", subnet, size),
			"change the pod subnet, or "+maskFlag))
	case size == subnet.Bits():
		c.Warn(ruleSmallPodRange, conflict(c.Pods, mask, fmt.Sprintf("%s has room for only one node's /%d", subnet, size),
			"enlarge it, or raise "+maskFlag))
	case hostBits < mostNodeBits && maxPods.Value > 1<<hostBits-reserved:
		c.Warn(ruleSmallPodRange, conflict(maxPods, mask, fmt.Sprintf("the /%d that each node gets has too few addresses for %d pods", size, maxPods.Value),
			"lower "+maskFlag+", unless the network plugin assigns addresses"))
	}
}
