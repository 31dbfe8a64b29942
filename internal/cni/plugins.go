package cni

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// flannel reads the ConfigMap of Flannel, or that of Canal, which includes Flannel.
func flannel(configMap yamltree.Place) cluster.Facts {
	data := configMap.Key("data")
	conf, _ := parseString(data.Key("net-conf.json"))
	facts := cluster.Facts{Network: cluster.Network{Plugin: "Flannel", Fit: cluster.AroundNodeRanges}}
	if conf.Key("EnableIPv4").Node().Text() != "false" {
		facts.Network.Pools = pools(conf.Key("Network"))
	}
	if conf.Key("EnableIPv6").Node().Text() == "true" {
		facts.Network.Pools = append(facts.Network.Pools, pools(conf.Key("IPv6Network"))...)
	}
	backend := conf.Key("Backend").Node()
	if backend.Get("Port") == nil && backend.Get("ListenPort") == nil {
		facts.CNI = map[string]cluster.CNI{"vxlan": cluster.Flannel, "wireguard": cluster.FlannelWireGuard}[backend.Get("Type").Text()]
	}
	if strings.Contains(data.Key("cni_network_config").Node().Text(), "calico") {
		if facts.Network.Plugin = "Canal"; facts.CNI == cluster.Flannel {
			facts.CNI = cluster.Canal
		}
	}
	return facts
}

// calicoInstallation reads the settings of Calico's operator.
func calicoInstallation(spec yamltree.Place) cluster.Facts {
	if other := spec.Key("cni", "type").Node().Text(); other != "" && other != "Calico" { // It only enforces policies.
		return cluster.Facts{}
	}
	network := spec.Key("calicoNetwork")
	facts := cluster.Facts{Network: cluster.Network{
		Plugin: "Calico", Fit: cluster.InsideRequired, ReplacesProxy: isOneOf(network.Key("linuxDataplane"), "bpf", "iptables nftables"),
	}}
	for _, pool := range network.Key("ipPools").Items() {
		facts.Network.Pools = append(facts.Network.Pools, podPools(pool)...)
		switch mode := pool.Key("encapsulation").Node().Text(); {
		case strings.HasPrefix(mode, "IPIP"):
			facts.CNI = cluster.CalicoIPIP
		case strings.HasPrefix(mode, "VXLAN"):
			facts.CNI = cluster.CalicoVXLAN
		}
	}
	return facts
}

func calicoChart(object yamltree.Place) cluster.Facts {
	return chartFacts(object, func(values yamltree.Place) cluster.Facts { return calicoInstallation(values.Key("installation")) })
}

// podPools returns the range of one of Calico's pools, if pods get addresses from it.
func podPools(pool yamltree.Place) []cluster.Setting[netip.Prefix] {
	uses := pool.Key("allowedUses").Node()
	forPods := uses.Len() == 0
	for _, use := range uses.Items() {
		forPods = forPods || use.Text() == "Workload"
	}
	if !forPods || pool.Key("disabled").Node().Text() == "true" {
		return nil
	}
	return pools(pool.Key("cidr"))
}

// calicoPool reads a further pool, which is often outside the pod subnet on purpose.
func calicoPool(object yamltree.Place) cluster.Facts {
	return cluster.Facts{Network: cluster.Network{Plugin: "Calico", Pools: podPools(object.Key("spec"))}}
}

func calicoFelix(object yamltree.Place) cluster.Facts {
	return cluster.Facts{Network: cluster.Network{Plugin: "Calico", ReplacesProxy: settingAt(object.Key("spec", "bpfEnabled"), true)}}
}

// calicoNode reads the DaemonSet of an installation without the operator.
func calicoNode(daemonSet yamltree.Place) cluster.Facts {
	facts := cluster.Facts{Network: cluster.Network{Plugin: "Calico", Fit: cluster.InsideAdvised}}
	for _, container := range daemonSet.Key("spec", "template", "spec", "containers").Items() {
		for _, variable := range container.Key("env").Items() {
			value := variable.Key("value")
			on := slices.Contains([]string{"always", "crosssubnet", "true"}, strings.ToLower(value.Node().Text()))
			switch name := variable.Key("name").Node().Text(); {
			case name == "CALICO_IPV4POOL_CIDR" || name == "CALICO_IPV6POOL_CIDR":
				facts.Network.Pools = append(facts.Network.Pools, pools(value)...)
			case name == "CALICO_IPV4POOL_IPIP" && on:
				facts.CNI = cluster.CalicoIPIP
			case name == "CALICO_IPV4POOL_VXLAN" && on:
				facts.CNI = cluster.CalicoVXLAN
			case name == "FELIX_BPFENABLED" && on:
				facts.Network.ReplacesProxy = settingAt(value, true)
			}
		}
	}
	return facts
}

// cilium holds the settings that Cilium's ConfigMap and its chart's values both have.
type cilium struct {
	ipam, routing, tunnel        string
	wireGuard                    bool
	poolV4, poolV6, hasV4, hasV6 yamltree.Place
	replacement                  yamltree.Place
}

func (c cilium) facts() cluster.Facts {
	facts := cluster.Facts{Network: cluster.Network{Plugin: "Cilium", ReplacesProxy: isOneOf(c.replacement, "true strict", "false disabled")}}
	switch c.ipam {
	case "kubernetes":
		facts.Network.Fit = cluster.AroundNodeRanges
	case "cluster-pool", "":
		if c.hasV4.Node().Text() != "false" {
			facts.Network.Pools = pools(c.poolV4)
		}
		if c.hasV6.Node().Text() == "true" {
			facts.Network.Pools = append(facts.Network.Pools, pools(c.poolV6)...)
		}
	}
	switch {
	case c.routing == "native" || c.tunnel == "disabled":
		facts.CNI = cluster.NoCNI // It has no overlay.
	case c.tunnel == "geneve":
		facts.CNI = cluster.CiliumGeneve
	case c.wireGuard:
		facts.CNI = cluster.CiliumWireGuard
	default:
		facts.CNI = cluster.Cilium
	}
	return facts
}

func ciliumConfig(configMap yamltree.Place) cluster.Facts {
	data := configMap.Key("data")
	text := func(key string) string { return data.Key(key).Node().Text() }
	return cilium{
		ipam: text("ipam"), routing: text("routing-mode"), tunnel: cmp.Or(text("tunnel-protocol"), text("tunnel")), wireGuard: text("enable-wireguard") == "true",
		poolV4: data.Key("cluster-pool-ipv4-cidr"), poolV6: data.Key("cluster-pool-ipv6-cidr"), hasV4: data.Key("enable-ipv4"), hasV6: data.Key("enable-ipv6"),
		replacement: data.Key("kube-proxy-replacement"),
	}.facts().Written() // It may be a patch.
}

func ciliumChart(object yamltree.Place) cluster.Facts {
	ipam := "cluster-pool"
	if chartOf(object.Node()) == "rke2-cilium" {
		ipam = "kubernetes"
	}
	return chartFacts(object, func(values yamltree.Place) cluster.Facts { return ciliumValues(values, ipam) })
}

// ciliumValues reads the values of a chart whose default for ipam.mode is ipam.
func ciliumValues(values yamltree.Place, ipam string) cluster.Facts {
	text := func(keys ...string) string { return values.Key(keys...).Node().Text() }
	c := cilium{
		ipam: cmp.Or(text("ipam", "mode"), ipam), routing: text("routingMode"), tunnel: cmp.Or(text("tunnelProtocol"), text("tunnel")),
		wireGuard: text("encryption", "enabled") == "true" && text("encryption", "type") == "wireguard",
		poolV4:    values.Key("ipam", "operator", "clusterPoolIPv4PodCIDRList"), poolV6: values.Key("ipam", "operator", "clusterPoolIPv6PodCIDRList"),
		hasV4: values.Key("ipv4", "enabled"), hasV6: values.Key("ipv6", "enabled"), replacement: values.Key("kubeProxyReplacement"),
	}
	facts := c.facts()
	if c.ipam == "cluster-pool" && c.poolV4.Node() == nil && text("ipv4", "enabled") != "false" && text("ipam", "operator", "clusterPoolIPv4PodCIDR") == "" {
		facts.Network.Pools = append(facts.Network.Pools, settingAt(c.poolV4, netip.MustParsePrefix("10.0.0.0/8")))
	}
	ways := [][]string{{"k8sServiceHost"}, {"k8sServiceHostRef"}, {"k8s", "apiServerURLs"}, {"kubeConfigPath"}, {"extraEnv"}, {"extraConfig"}}
	facts.Network.FindsAPI = settingAt(values.Key(ways[0]...), slices.ContainsFunc(ways, func(keys []string) bool { return values.Key(keys...).Node() != nil }))
	return facts
}
