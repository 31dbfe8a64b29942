package kubeadmcfg

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// network checks that the address ranges, the node's address and the cluster's
// DNS settings fit together.
func (c *checker) network(s setup) {
	c.overlaps(s)
	c.families(s)
	c.rangeArgs(s)
	c.nodeRanges(s)
	c.clusterDNS(s)
	c.clusterDomain(s)
}

func (c *checker) overlaps(s setup) {
	address := s.advertiseAddress()
	for i, subnets := range []given{s.podSubnet(), s.serviceSubnet()} {
		what := []string{"pod", "service"}[i]
		for _, subnet := range subnets.subnets() {
			if !subnet.Contains(address.addr()) {
				continue
			}
			f := warn(ruleSubnetOverlap, errtypes.Conflict,
				fmt.Sprintf("the %s subnet %s holds the node's own address, %s", what, subnet, address.addr()),
				"a "+what+" could get the address of a node; move the subnet to a range that nothing else uses")
			if s.cluster.present() {
				c.addAt(subnets.Place, against(address, f))
			} else {
				c.addAt(address.Place, f)
			}
		}
	}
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

// nodeRanges checks how the controller manager divides the pod subnet among nodes.
func (c *checker) nodeRanges(s setup) {
	args := s.args("controllerManager")
	allocate, pods := args.flag("allocate-node-cidrs"), args.flag("cluster-cidr").or(s.podSubnet())
	if s.podSubnet().set {
		allocate = allocate.orText("true")
	}
	allocator := args.flag("cidr-allocator-type").orText("RangeAllocator")
	if !allocate.is(true) || allocator.text != "RangeAllocator" || !runsController(args, "nodeipam", "node-ipam-controller") {
		return
	}
	if !pods.set && pods.known {
		c.addForPod(s, controllerManagerPod, allocate.Place, broken(ruleNodeMask, errtypes.Required,
			"the controller manager exits, because it has no pod subnet to divide among nodes", "set networking.podSubnet"))
	}
	subnets := pods.subnets()
	if len(subnets) == 0 || !c.maskFlags(s, args, subnets) {
		return
	}
	for _, subnet := range subnets {
		flag, size := maskFlagFor(subnet.Addr())
		mask := args.flag(singleMaskFlag).or(args.flag(flag))
		if mask.known {
			c.nodeRange(s, pods, subnet, mask, cmp.Or(mask.number(), size))
		}
	}
}

const singleMaskFlag = "node-cidr-mask-size"

// maskFlagFor returns the flag that sizes a node's subnet in the family of addr,
// and its default.
func maskFlagFor(addr netip.Addr) (string, int) {
	if addr.Is6() {
		return singleMaskFlag + "-ipv6", 64
	}
	return singleMaskFlag + "-ipv4", 24
}

// runsController reports whether a controller that is on by default is known to run.
func runsController(args argList, names ...string) bool {
	controllers := args.listFlag("controllers").orText("*")
	for _, item := range controllers.items() {
		if name, off := strings.CutPrefix(item, "-"); slices.Contains(names, name) {
			return !off
		}
	}
	return controllers.known && slices.Contains(controllers.items(), "*")
}

// maskFlags reports mask flags that do not suit the pod subnet's IP families, and
// returns whether they all do.
func (c *checker) maskFlags(s setup, args argList, subnets []netip.Prefix) bool {
	refuse := func(flag given, message, hint string) bool {
		c.addForPod(s, controllerManagerPod, flag.Place, broken(ruleNodeMask, errtypes.Conflict, "the controller manager exits, because "+message, hint))
		return false
	}
	single := args.flag(singleMaskFlag)
	if len(subnets) == 2 {
		return single.number() == 0 ||
			refuse(single, singleMaskFlag+" is not allowed with two pod subnets", "use "+singleMaskFlag+"-ipv4 and "+singleMaskFlag+"-ipv6")
	}
	own, _ := maskFlagFor(subnets[0].Addr())
	for _, name := range []string{singleMaskFlag + "-ipv4", singleMaskFlag + "-ipv6"} {
		switch flag := args.flag(name); {
		case flag.number() == 0:
		case name != own:
			return refuse(flag, fmt.Sprintf("%s is not for the IP family of the pod subnet, %s", name, subnets[0]), "remove it")
		case single.number() != 0:
			return refuse(flag, name+" is not allowed together with "+singleMaskFlag, "remove one of the two")
		}
	}
	return true
}

func (c *checker) nodeRange(s setup, pods given, subnet netip.Prefix, mask given, size int) {
	const mostNodeBits, reserved = 16, 2
	hostBits, maxPods := subnet.Addr().BitLen()-size, s.node().kubeletArgs().flag("max-pods").or(lookup(s.kubelet.Place, "maxPods"))
	switch {
	case s.cluster.nodeMaskFault() != nil || hostBits < 0: // kubeadm or the flag's own check refuses it.
	case size < subnet.Bits() || subnet.Addr().Is6() && size-subnet.Bits() > mostNodeBits:
		c.addForPod(s, controllerManagerPod, mask.or(pods).Place, broken(ruleNodeMask, errtypes.OutOfRange,
			fmt.Sprintf("the controller manager exits, because it cannot divide %s into a /%d for each node", subnet, size),
			"change the pod subnet, or the controller manager's "+singleMaskFlag))
	case size == subnet.Bits():
		c.addAt(pods.Place, against(mask, warn(ruleSmallPodRange, errtypes.OutOfRange,
			fmt.Sprintf("each node gets a /%d, so %s has room for only one node", size, subnet),
			"use a larger podSubnet, or raise the controller manager's "+singleMaskFlag)))
	case hostBits < mostNodeBits && maxPods.number() > 1<<hostBits-reserved:
		c.addAt(maxPods.Place, against(mask, warn(ruleSmallPodRange, errtypes.OutOfRange,
			fmt.Sprintf("the /%d that each node gets has too few addresses for %d pods", size, maxPods.number()),
			"lower the controller manager's "+singleMaskFlag+", unless the network plugin assigns addresses by itself")))
	}
}

func (c *checker) clusterDNS(s setup) {
	services := s.serviceSubnet()
	subnets := services.subnets()
	if len(subnets) == 0 {
		return
	}
	setting := s.node().kubeletArgs().listFlag("cluster-dns")
	servers := setting.items()
	if !setting.set {
		setting.Place, servers = s.kubelet.Key("clusterDNS"), nil
		for _, item := range setting.Node().Items() {
			servers = append(servers, item.Text())
		}
	}
	usual := nthAddress(subnets[0], 10)
	for i, server := range servers {
		var doubt string
		switch addr := (given{text: server}).addr(); {
		case !addr.IsValid() || addr == usual:
		case addr.IsLinkLocalUnicast():
			c.skip(setting.Place, "a link-local cluster DNS address", "only the node-local cache's own config shows that it listens there")
		case !slices.ContainsFunc(subnets, func(p netip.Prefix) bool { return p.Contains(addr) }):
			doubt = "is outside the service subnet " + joinSubnets(subnets)
		case i == 0 && !subnets[0].Contains(addr):
			doubt = "is in the second service subnet, and kubeadm gives the DNS Service an address only in the first"
		case i == 0 && s.runsAddon("coredns", "dns"):
			doubt = "is not the address of the DNS Service"
		}
		if doubt != "" {
			c.addAt(setting.Place, against(services, warn(ruleClusterDNS, errtypes.Conflict,
				fmt.Sprintf("pods are told to use the DNS server %s, which %s", canonicalSAN(server), doubt),
				fmt.Sprintf("write %s, which kubeadm gives kube-dns, unless you run another DNS server at that address", usual))))
		}
	}
}

func (c *checker) clusterDomain(s setup) {
	want := lookup(s.cluster.Place, "networking", "dnsDomain").orText("cluster.local")
	got := s.node().kubeletArgs().flag("cluster-domain").or(lookup(s.kubelet.Place, "clusterDomain"))
	if got.usable() && want.known && !strings.EqualFold(strings.TrimSuffix(got.text, "."), strings.TrimSuffix(want.text, ".")) {
		c.addAt(got.Place, against(want, warn(ruleClusterDomain, errtypes.Conflict,
			fmt.Sprintf("the cluster domain is %s here, but networking.dnsDomain is %s", phrase.Quote(got.text), phrase.Quote(want.text)),
			"make the two equal, or Service names will not resolve in pods")))
	}
}
