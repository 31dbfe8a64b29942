package kubeadmcfg

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

// network checks that the address ranges, the node's address and the cluster's
// DNS settings fit together.
func (c *checker) network(s setup) {
	c.families(s)
	c.rangeArgs(s)
	facts := s.Facts(c.target)
	if s.cluster.nodeMaskFault() != nil || lookup(s.node().Place, "patches", "directory").set || s.skips(controllerManagerPod.phase) {
		facts.NodeRanges = cluster.NodeRanges{}
	}
	facts.NodeRanges.Unsure = !s.init.present()
	c.Add(facts.Check())
}

func sameFamily(a, b netip.Addr) bool { return a.Is4() == b.Is4() }

func (c *checker) families(s setup) {
	args := s.args("apiServer")
	services := args.flag("service-cluster-ip-range").or(s.serviceSubnet())
	subnets := services.subnets()
	if len(subnets) == 0 || !services.known {
		return
	}
	address, reconciler := args.flag("advertise-address").or(s.advertiseAddress()), args.flag("endpoint-reconciler-type")
	if address.addr().IsValid() && !sameFamily(address.addr(), subnets[0].Addr()) && reconciler.known && reconciler.text != "none" {
		c.addForPod(s, apiServerPod, address.Place, against(services, broken(ruleIPFamily, errtypes.Conflict,
			fmt.Sprintf("the API server exits unless this address is in the IP family of the first service subnet, %s", subnets[0]),
			"change the address, or networking.serviceSubnet")))
	}
	if pods := s.podSubnet(); len(pods.subnets()) == 1 && !sameFamily(pods.subnets()[0].Addr(), subnets[0].Addr()) {
		c.addAt(pods.Place, against(services, warn(ruleIPFamily, errtypes.Conflict,
			fmt.Sprintf("pods get no address in the IP family of the first service subnet, %s, so they cannot reach Services", subnets[0]),
			"give podSubnet and serviceSubnet the same IP families")))
	}
}

// rangeArgs reports ranges that are written twice, and differ.
func (c *checker) rangeArgs(s setup) {
	services, pods := s.serviceSubnet(), s.podSubnet()
	for _, twice := range []struct {
		copy, original given
		field, effect  string
	}{
		{s.args("apiServer").flag("service-cluster-ip-range"), services, "serviceSubnet", "kubeadm takes the addresses of the DNS Service and of the API server's certificate from"},
		{s.args("controllerManager").flag("cluster-cidr"), pods, "podSubnet", "kubeadm configures kube-proxy from"},
	} {
		copied, original := twice.copy.subnets(), twice.original.subnets()
		if len(copied) > 0 && len(original) > 0 && copied[0] != original[0] {
			c.addAt(twice.copy.Place, against(twice.original, warn(ruleContradictingArg, errtypes.Conflict,
				fmt.Sprintf("the range is %s here, but %s networking.%s, which is %s", copied[0], twice.effect, twice.field, original[0]),
				"remove the argument, and set networking."+twice.field)))
		}
	}
	proxied := lookup(s.proxy.Place, "clusterCIDR")
	for _, subnet := range s.args("controllerManager").flag("cluster-cidr").or(pods).subnets() {
		covers := func(p netip.Prefix) bool { return p.Overlaps(subnet) && p.Bits() <= subnet.Bits() }
		if len(proxied.subnets()) > 0 && !slices.ContainsFunc(proxied.subnets(), covers) {
			c.addAt(proxied.Place, against(pods, warn(ruleConflictingDocuments, errtypes.Conflict,
				fmt.Sprintf("this does not cover the pod subnet %s, so kube-proxy treats traffic from pods as coming from outside", subnet),
				"remove clusterCIDR; kubeadm sets it from networking.podSubnet")))
		}
	}
}
