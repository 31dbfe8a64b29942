package check

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// network checks that the address ranges, the node's address and the cluster's
// DNS settings fit together.
func (c *checker) network(s document.Setup) {
	c.families(s)
	c.rangeArgs(s)
	facts := s.Facts(c.target)
	if s.Cluster.NodeMaskFault() != nil || document.Lookup(s.Node().Place, "patches", "directory").IsSet || s.Skips(ControllerManagerPod.phase) {
		facts.NodeRanges = cluster.NodeRanges{}
	}
	facts.NodeRanges.Unsure = !s.Init.Present()
	c.Add(facts.Check())
}

func sameFamily(a, b netip.Addr) bool { return a.Is4() == b.Is4() }

func (c *checker) families(s document.Setup) {
	args := s.Args("apiServer")
	services := args.Flag("service-cluster-ip-range").Or(s.ServiceSubnet())
	subnets := services.Subnets()
	if len(subnets) == 0 || !services.Known {
		return
	}
	address, reconciler := args.Flag("advertise-address").Or(s.AdvertiseAddress()), args.Flag("endpoint-reconciler-type")
	if address.Addr().IsValid() && !sameFamily(address.Addr(), subnets[0].Addr()) && reconciler.Known && reconciler.Text != "none" {
		c.addForPod(s, APIServerPod, address.Place, document.Against(services, finding.Broken(finding.RuleIPFamily, errtypes.Conflict,
			fmt.Sprintf("the API server exits unless this address is in the IP family of the first service subnet, %s", subnets[0]),
			"change the address, or networking.serviceSubnet")))
	}
	if pods := s.PodSubnet(); len(pods.Subnets()) == 1 && !sameFamily(pods.Subnets()[0].Addr(), subnets[0].Addr()) {
		c.addAt(pods.Place, document.Against(services, finding.Warn(finding.RuleIPFamily, errtypes.Conflict,
			fmt.Sprintf("pods get no address in the IP family of the first service subnet, %s, so they cannot reach Services", subnets[0]),
			"give podSubnet and serviceSubnet the same IP families")))
	}
}

// rangeArgs reports ranges that are written twice, and differ.
func (c *checker) rangeArgs(s document.Setup) {
	services, pods := s.ServiceSubnet(), s.PodSubnet()
	for _, twice := range []struct {
		copy, original document.Value
		field, effect  string
	}{
		{s.Args("apiServer").Flag("service-cluster-ip-range"), services, "serviceSubnet", "kubeadm takes the addresses of the DNS Service and of the API server's certificate from"},
		{s.Args("controllerManager").Flag("cluster-cidr"), pods, "podSubnet", "kubeadm configures kube-proxy from"},
	} {
		copied, original := twice.copy.Subnets(), twice.original.Subnets()
		if len(copied) > 0 && len(original) > 0 && copied[0] != original[0] {
			c.addAt(twice.copy.Place, document.Against(twice.original, finding.Warn(finding.RuleContradictingArg, errtypes.Conflict,
				fmt.Sprintf("the range is %s here, but %s networking.%s, which is %s", copied[0], twice.effect, twice.field, original[0]),
				"remove the argument, and set networking."+twice.field)))
		}
	}
	proxied := document.Lookup(s.Proxy.Place, "clusterCIDR")
	for _, subnet := range s.Args("controllerManager").Flag("cluster-cidr").Or(pods).Subnets() {
		covers := func(p netip.Prefix) bool { return p.Overlaps(subnet) && p.Bits() <= subnet.Bits() }
		if len(proxied.Subnets()) > 0 && !slices.ContainsFunc(proxied.Subnets(), covers) {
			c.addAt(proxied.Place, document.Against(pods, finding.Warn(finding.RuleConflictingDocuments, errtypes.Conflict,
				fmt.Sprintf("this does not cover the pod subnet %s, so kube-proxy treats traffic from pods as coming from outside", subnet),
				"remove clusterCIDR; kubeadm sets it from networking.podSubnet")))
		}
	}
}
