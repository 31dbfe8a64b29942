package check

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

var (
	ruleNodeMask = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/node-mask", Reason: errtypes.OutOfRange, Whole: true,
		Summary: "kubeadm refuses a pod subnet that cannot be divided into node subnets of the size that is set.",
		Bad:     finding.InCluster("networking:\n  podSubnet: 10.244.0.0/25"),
		Good:    finding.InCluster("networking:\n  podSubnet: 10.244.0.0/16"),
	})
	ruleIPFamily = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/ip-family", Reason: errtypes.Conflict,
		Summary: "Two settings that must be of the same IP family are not.",
		Bad:     finding.InInit("localAPIEndpoint:\n  advertiseAddress: fd00::5"),
		Good:    finding.InInit("localAPIEndpoint:\n  advertiseAddress: 10.0.0.5"),
	})
	ruleContradictingArg = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/contradicting-arg", Reason: errtypes.Conflict,
		Summary: "An extra argument contradicts another field of the file.",
		Detail:  "kubeadm derives flags, certificates and add-ons from its own fields, and does not read them back from extra arguments. Set the field instead.",
		Bad:     finding.InCluster("apiServer:\n  extraArgs:\n  - {name: service-cluster-ip-range, value: \"10.32.0.0/16\"}"),
		Good:    finding.InCluster("networking:\n  serviceSubnet: 10.32.0.0/16"),
	})
)

// network checks that the address ranges, the node's address and the cluster's
// DNS settings fit together.
func (c *checker) network(s document.Setup) {
	c.families(s)
	c.rangeArgs(s)
	facts, refusal := s.Facts(), s.Cluster.NodeMaskFault()
	c.record(ruleNodeMask, s.Cluster.Key("networking", "podSubnet"), refusal)
	if refusal != nil || c.mayChange(controllerManagerPod) != "" {
		facts.NodeRanges = cluster.NodeRanges{}
	}
	facts.NodeRanges.Unsure = c.mayBePatched()
	if c.Open {
		facts = facts.Written()
	}
	c.Merge(facts.Check())
}

func sameFamily(a, b netip.Addr) bool { return a.Is4() == b.Is4() }

func (c *checker) families(s document.Setup) {
	args := s.Args(components.APIServer)
	services := args.Flag("service-cluster-ip-range").Or(s.ServiceSubnet())
	subnets := services.Subnets()
	if len(subnets) == 0 || !services.Known {
		return
	}
	address, reconciler := args.Flag("advertise-address").Or(s.AdvertiseAddress()), args.Flag("endpoint-reconciler-type")
	if address.Addr().IsValid() && !sameFamily(address.Addr(), subnets[0].Addr()) && reconciler.Known && reconciler.Text != "none" {
		c.failPod(apiServerPod, ruleIPFamily, document.Against(services, address.Breaks(ruleIPFamily,
			fmt.Sprintf("the API server exits unless this address is in the IP family of the first service subnet, %s", subnets[0]),
			"change the address, or that subnet")))
	}
	if pods := s.PodSubnet(); len(pods.Subnets()) == 1 && !sameFamily(pods.Subnets()[0].Addr(), subnets[0].Addr()) {
		c.warn(ruleIPFamily, pods.Place, services,
			fmt.Sprintf("pods get no address in the IP family of the first service subnet, %s, so they cannot reach Services", subnets[0]),
			"give both subnets the same IP families")
	}
}

// rangeArgs reports ranges that are written twice, and differ.
func (c *checker) rangeArgs(s document.Setup) {
	services, pods := s.ServiceSubnet(), s.PodSubnet()
	for _, twice := range []struct {
		copy, original document.Value
		name, effect   string
	}{
		{s.Args(components.APIServer).Flag("service-cluster-ip-range"), services, "service subnet", "DNS and the certificate use"},
		{s.Args(components.ControllerManager).Flag("cluster-cidr"), pods, "pod subnet", "kube-proxy uses"},
	} {
		copied, original := twice.copy.Subnets(), twice.original.Subnets()
		if len(copied) > 0 && len(original) > 0 && copied[0] != original[0] {
			hint := "remove the argument, and change that subnet"
			if !twice.original.IsSet { // Only that one has a default.
				hint = "remove the argument, and set networking.serviceSubnet"
			}
			c.warn(ruleContradictingArg, twice.copy.Place, twice.original,
				fmt.Sprintf("this is %s, but %s the %s, %s", copied[0], twice.effect, twice.name, original[0]), hint)
		}
	}
	proxied := document.Lookup(s.Proxy.Place, "clusterCIDR")
	for _, subnet := range s.Args(components.ControllerManager).Flag("cluster-cidr").Or(pods).Subnets() {
		covers := func(p netip.Prefix) bool { return p.Overlaps(subnet) && p.Bits() <= subnet.Bits() }
		if len(proxied.Subnets()) > 0 && !slices.ContainsFunc(proxied.Subnets(), covers) {
			c.warn(ruleConflictingDocuments, proxied.Place, pods,
				fmt.Sprintf("this does not cover the pod subnet %s, so kube-proxy treats traffic from pods as coming from outside", subnet),
				"remove it; kubeadm sets it")
		}
	}
}
