package crosscheck

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// plugins returns the facts of the network plugin's configs.
func (c *checker) plugins() []cluster.Facts {
	return slices.DeleteFunc(slices.Clone(c.Parts), func(p cluster.Facts) bool { return p.Network.Plugin == "" })
}

// network compares the configs of the network plugin with the cluster.
func (c *checker) network() {
	plugins := c.plugins()
	// Of several that each could install the plugin, only one is in use.
	mains := slices.DeleteFunc(slices.Clone(plugins), func(p cluster.Facts) bool { return p.Network.Fit == cluster.Independent })
	sure := !c.Unsure && len(mains) <= 1
	for _, p := range plugins {
		for _, pool := range p.Network.Pools {
			c.poolAgainstPods(p.Network, pool, sure)
			c.poolAgainstOthers(p.Network, pool)
		}
	}
	c.podSubnetForCNI(mains, sure)
	c.proxy(plugins)
}

var rulePool = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/cni-range", Reason: ReasonOutsideSubnet,
	Summary: "The range in the config of Flannel or Calico does not suit the pod subnet.",
	Detail:  "Flannel exits on a node whose range is outside its Network. On kubeadm, Calico's operator refuses a pool outside the pod subnet.",
	Bad:     errtypes.Example{"kubeadm.yaml": kubeadmHead + "networking: {podSubnet: 10.224.0.0/16}\n", "flannel.yaml": exampleFlannel},
	Good:    errtypes.Example{"kubeadm.yaml": kubeadmHead + "networking: {podSubnet: 10.244.0.0/16}\n", "flannel.yaml": exampleFlannel},
})

func (c *checker) poolAgainstPods(n cluster.Network, pool cluster.Setting[netip.Prefix], sure bool) {
	pods := c.Facts.Pods
	i := slices.IndexFunc(pods.Value, func(p netip.Prefix) bool { return p.Addr().Is4() == pool.Value.Addr().Is4() })
	if i < 0 {
		return
	}
	subnet, fault := pods.Value[i], ""
	switch {
	case n.Fit == cluster.Independent:
	case n.Fit == cluster.AroundNodeRanges && !covers(pool.Value, subnet):
		// The first nodes may get ranges in the part that the two share.
		fault, sure = "exits on each node whose range is outside it", sure && !pool.Value.Overlaps(subnet)
	case n.Fit == cluster.AroundNodeRanges || covers(subnet, pool.Value):
	case n.Fit == cluster.InsideRequired && c.Facts.Distro == cluster.Kubeadm:
		fault = "refuses a pool outside it"
	case c.Facts.Proxy.Value || !c.Facts.Proxy.Known():
		fault, sure = "gives pods addresses that kube-proxy takes for outsiders'", false
	}
	if at := placeOf(c, pods); fault != "" {
		c.Record(rulePool, collect.ErrorIf(sure && (!pods.Default || !c.Facts.Partial)), placeOf(c, pool).finding(at,
			fmt.Sprintf("%s does not suit the pod subnet %s: %s %s", pool.Value, subnet, n.Plugin, fault), "match "+at.String()))
	}
}

var rulePoolOverlap = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/cni-overlap", Reason: ReasonOverlap,
	Summary: "A pool of Calico or Cilium holds a node's address, or overlaps the VPC or the service subnet.",
	Detail:  "The plugin routes a block of the pool to each node, and other addresses in that block can then not be reached.",
	Bad:     errtypes.Example{k3sFile: "flannel-backend: none\ncluster-init: true\nnode-ip: 10.0.0.2\n", "cilium.yaml": exampleCilium("cluster-pool-ipv4-cidr: 10.0.0.0/8")},
	Good:    errtypes.Example{k3sFile: "flannel-backend: none\ncluster-init: true\nnode-ip: 10.0.0.2\n", "cilium.yaml": exampleCilium("cluster-pool-ipv4-cidr: 10.20.0.0/16")},
})

func (c *checker) poolAgainstOthers(n cluster.Network, pool cluster.Setting[netip.Prefix]) {
	prefix := pool.Value.Masked()
	if n.Fit == cluster.AroundNodeRanges || slices.Contains(c.Facts.Pods.Value, prefix) { // The pod subnet has been judged.
		return
	}
	warn := func(other place, fault string) {
		name := "pool"
		if pool.Default {
			name = "default pool"
		}
		c.Warn(rulePoolOverlap, placeOf(c, pool).finding(other, fmt.Sprintf("%s's %s %s %s", n.Plugin, name, pool.Value, fault), "give pods an unused range"))
	}
	node := slices.IndexFunc(c.Facts.NodeAddresses, func(a cluster.Setting[netip.Addr]) bool { return prefix.Contains(a.Value) })
	switch vpc := slices.IndexFunc(c.VPC, prefix.Overlaps); {
	case node >= 0:
		at := placeOf(c, c.Facts.NodeAddresses[node])
		warn(at, fmt.Sprintf("holds the node's address %s, at %s", c.Facts.NodeAddresses[node].Value, at.Position))
	case vpc >= 0:
		warn(place{}, "overlaps the VPC "+c.VPC[vpc].String())
	case contains(c.Facts.Services.Value, prefix.Addr()): // Cilium's default holds the usual one, far beyond the blocks in use.
		warn(placeOf(c, c.Facts.Services), "lies in the service subnet, "+placeOf(c, c.Facts.Services).String())
	}
}

func covers(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Overlaps(inner)
}

var ruleNoPodSubnet = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/no-pod-subnet", Reason: errtypes.Required,
	Summary: "The CNI needs a pod subnet, and the cluster has none.",
	Detail: "Flannel, Canal, kube-router and Cilium with the IPAM mode kubernetes take each node's range from its Node object. " +
		"The controller manager fills that in only when there is a pod subnet. Calico's operator reads kubeadm's.",
	Bad:  errtypes.Example{"kubeadm.yaml": kubeadmHead, "flannel.yaml": exampleFlannel},
	Good: errtypes.Example{"kubeadm.yaml": kubeadmHead + "networking: {podSubnet: 10.244.0.0/16}\n", "flannel.yaml": exampleFlannel},
})

func (c *checker) podSubnetForCNI(plugins []cluster.Facts, sure bool) {
	pods := c.Facts.Pods
	if !pods.Known() || len(pods.Value) > 0 {
		return
	}
	report := func(plugin string, at place, sure bool) {
		c.Record(ruleNoPodSubnet, collect.ErrorIf(sure), placeOf(c, pods).finding(at,
			plugin+" needs a pod subnet, and the cluster has none", "set it to the CNI's own range"))
	}
	needs := slices.IndexFunc(plugins, func(p cluster.Facts) bool { return p.Network.Fit != cluster.InsideAdvised })
	switch cni := cmp.Or(c.CNI, c.config.CNI); {
	case cni.UsesNodeRanges():
		report(string(cni), place{}, true)
	case needs >= 0:
		report(plugins[needs].Network.Plugin, place{Position: plugins[needs].Position}, sure)
	default:
		c.begin("the pod subnet against the other ranges", need{pods.Field, false})
	}
}

var ruleNoProxy = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/no-service-proxy", Reason: errtypes.Required,
	Summary: "kube-proxy is turned off, and the network plugin does not replace it, or cannot find the API server without it.",
	Bad:     errtypes.Example{"kubeadm.yaml": kubeadmHead + "proxy: {disabled: true}\n", "cilium.yaml": exampleCilium(`kube-proxy-replacement: "false"`)},
	Good:    errtypes.Example{"kubeadm.yaml": kubeadmHead + "proxy: {disabled: true}\n", "cilium.yaml": exampleCilium(`kube-proxy-replacement: "true"`)},
})

// proxy only warns, since any program may be installed to do that work.
func (c *checker) proxy(plugins []cluster.Facts) {
	proxy := c.Facts.Proxy
	if !proxy.Known() || proxy.Value {
		return
	}
	c.check = "that something replaces kube-proxy"
	plugin, other := cmp.Or(c.CNI, c.Facts.CNI).Plugin(), place{}
	known := len(plugins) == 0 && c.config.CNI != "" && !c.MoreFiles // The distribution installs the plugin with its defaults.
	for _, p := range plugins {
		n := p.Network
		switch plugin = n.Plugin; {
		case n.ReplacesProxy.Value && n.FindsAPI.Known() && !n.FindsAPI.Value:
			c.Warn(ruleNoProxy, placeOf(c, n.FindsAPI).finding(placeOf(c, proxy),
				"without kube-proxy, "+plugin+" cannot reach the API server through its Service", "set k8sServiceHost and k8sServicePort"))
			return
		case n.ReplacesProxy.Value:
			return
		case n.ReplacesProxy.Known() || plugin == "Flannel" || plugin == "Canal":
			known, other = true, place{Position: cmp.Or(n.ReplacesProxy.Position, p.Position)}
		}
	}
	if !c.has(need{"the network plugin's whole config", known}) {
		return
	}
	hint := map[string]string{
		"Cilium": "set kubeProxyReplacement, k8sServiceHost and k8sServicePort",
		"Calico": "turn on its eBPF data plane, or keep kube-proxy",
	}[plugin]
	c.Warn(ruleNoProxy, placeOf(c, proxy).finding(other, "kube-proxy is off, and "+plugin+" does not replace it, so Services fail", cmp.Or(hint, "keep kube-proxy")))
}
