package sgrules

import (
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
)

// The distributions whose flows are known.
const (
	Kubeadm = cluster.Kubeadm
	K3s     = cluster.K3s
	RKE2    = cluster.RKE2
	K0s     = cluster.K0s
	EKS     = cluster.EKS
	MKE     = cluster.MKE
)

// The network plugins whose flows are known.
const (
	CalicoIPIP       = cluster.CalicoIPIP
	CalicoVXLAN      = cluster.CalicoVXLAN
	CalicoWireGuard  = cluster.CalicoWireGuard
	Cilium           = cluster.Cilium
	CiliumGeneve     = cluster.CiliumGeneve
	CiliumWireGuard  = cluster.CiliumWireGuard
	Flannel          = cluster.Flannel
	FlannelWireGuard = cluster.FlannelWireGuard
	Canal            = cluster.Canal
	KubeRouter       = cluster.KubeRouter
	AWSVPC           = cluster.AWSVPC
	NoCNI            = cluster.NoCNI // for a plugin whose flows are in Cluster.Extra
)

// defaults is what a distribution does when it is told nothing.
type defaults struct {
	cni          cluster.CNI
	apiPort      uint16
	nodePorts    cluster.PortRange
	nodePortFlag string
	runsPods     Role
	pods         string // the pod network, if it has one
}

func defaultsOf(d cluster.Distro) defaults {
	def := defaults{"", 6443, cluster.PortRange{First: 30000, Last: 32767}, "--service-node-port-range", AnyNode, ""}
	switch d {
	case Kubeadm:
	case K3s:
		def.cni, def.pods = Flannel, "10.42.0.0/16"
	case RKE2:
		def.cni, def.pods = Canal, "10.42.0.0/16"
	case K0s:
		def.cni, def.runsPods, def.pods = KubeRouter, Worker, "10.244.0.0/16"
	case EKS:
		def.cni, def.runsPods, def.apiPort, def.nodePortFlag = AWSVPC, Worker, 443, ""
	case MKE:
		def.cni, def.nodePorts, def.nodePortFlag = CalicoVXLAN, cluster.PortRange{First: 32768, Last: 35535}, "--nodeport-range"
		def.pods = "192.168.0.0/16"
	}
	return def
}

func flow(name string, from, to Role, traffic, reason string) Flow {
	return Flow{Name: name, From: from, To: to, Traffic: MustParseTraffic(traffic), Reason: reason}
}

// catalog returns the built-in flows of a cluster whose defaults are filled in.
func (c Cluster) catalog() []Flow {
	api := tcp(c.APIPort, c.APIPort)
	flows := []Flow{
		{Name: "api", From: Worker, To: ControlPlane, Traffic: api, Reason: "Kubernetes API"},
		{Name: "api-admin", From: Admin, To: ControlPlane, Traffic: api, Reason: "Kubernetes API for administrators"},
		{Name: "nodeports", From: Client, To: Worker, Traffic: Ports(TCP, c.NodePorts), Reason: "NodePort Services"},
		{Name: "nodeports", From: Client, To: Worker, Traffic: Ports(UDP, c.NodePorts), Reason: "NodePort Services"},
		flow("pods", Pod, defaultsOf(c.Distro).runsPods, "all", "Pods to the services of their nodes"),
		flow(podForwardFlow, Pod, Pod, "tcp", "Pods to pods, which the nodes forward"),
		flow(podForwardFlow, Pod, Pod, "udp", "Pods to pods, which the nodes forward"),
	}
	if c.Distro != EKS { // AWS runs that control plane and its load balancer.
		flows = slices.Insert(flows, 0, Flow{Name: "api", From: ControlPlane, To: ControlPlane, Traffic: api, Reason: "Kubernetes API"})
		flows = append(flows, Flow{Name: "api-health", From: LoadBalancer, To: ControlPlane, Traffic: api, Reason: "Load balancer and its health checks of the API"})
	}
	if c.NLB != nil {
		flows = append(flows, c.balancedFlows(api)...)
	}
	if len(c.PublicAddresses) > 0 {
		flows = append(flows, Flow{Name: "api-public", From: AnyNode, To: ControlPlane, Traffic: api, Reason: "Kubernetes API at its public address", Public: true})
	}
	if c.Distro != MKE && c.Distro != K3s { // k3s binds the port to loopback.
		flows = append(flows, flow(healthFlow, LoadBalancer, Worker, "tcp 10256", "Load balancer health checks of kube-proxy"))
	}
	return slices.Concat(flows, distroFlows(c.Distro), cniFlows(c.CNI, c.Distro))
}

// balancedFlows returns what it takes for nodes to reach the control plane
// through the NLB, whose addresses no reference to the control plane's group matches.
func (c Cluster) balancedFlows(api Traffic) []Flow {
	var flows []Flow
	listeners := []Traffic{api}
	for _, port := range map[cluster.Distro][]uint16{RKE2: {9345}, K0s: {8132, 9443}}[c.Distro] {
		t := tcp(port, port)
		listeners = append(listeners, t)
		flows = append(flows, Flow{Name: "join-health", From: LoadBalancer, To: ControlPlane, Traffic: t, Reason: "Load balancer and its health checks of the other listeners"})
	}
	if !c.NLB.Internal && c.NLB.preservesClientIP() && len(c.PublicAddresses) > 0 {
		for _, f := range distroFlows(c.Distro) {
			if slices.Contains(listeners[1:], f.Traffic) {
				f.Name, f.Reason, f.Public = "join-public", f.Reason+", at its public address", true
				flows = append(flows, f)
			}
		}
	}
	for _, t := range listeners {
		if c.NLB.Internal {
			flows = append(flows, Flow{Name: "nlb", From: AnyNode, To: LoadBalancer, Traffic: t, Reason: "Control plane through its load balancer"})
		}
	}
	return flows
}

func distroFlows(d cluster.Distro) []Flow {
	const cp = ControlPlane
	kubelet := func(from, to Role) Flow {
		return flow("kubelet", from, to, "tcp 10250", "Kubelet API for logs, exec and metrics")
	}
	switch d {
	case Kubeadm:
		return []Flow{flow("etcd", cp, cp, "tcp 2379-2380", "etcd clients and peers"), kubelet(cp, AnyNode)}
	case K3s:
		return []Flow{flow("etcd", cp, cp, "tcp 2379-2380", "Embedded etcd clients and peers"), kubelet(AnyNode, AnyNode)}
	case RKE2:
		return []Flow{
			flow("supervisor", AnyNode, cp, "tcp 9345", "RKE2 supervisor, through which nodes join"),
			flow("etcd", cp, cp, "tcp 2379-2381", "etcd clients, peers and metrics"),
			kubelet(AnyNode, AnyNode),
		}
	case K0s:
		return []Flow{
			flow("etcd", cp, cp, "tcp 2380", "etcd peers"),
			flow("join", cp, cp, "tcp 9443", "k0s API, through which controllers join"),
			flow("konnectivity", Worker, cp, "tcp 8132", "Konnectivity tunnel from the API server to workers"),
			kubelet(AnyNode, Worker),
		}
	case EKS:
		return []Flow{
			kubelet(cp, Worker),
			flow("webhook", cp, Worker, "tcp 9443", "Admission webhooks on the default port of controller-runtime"),
			flow("dns", Worker, Worker, "tcp 53", "Cluster DNS"),
			flow("dns", Worker, Worker, "udp 53", "Cluster DNS"),
		}
	case MKE:
		return append(mkeFlows(), kubelet(AnyNode, AnyNode))
	}
	return nil
}

func mkeFlows() []Flow {
	const cp = ControlPlane
	return []Flow{
		flow("ssh", Admin, AnyNode, "tcp 22", "SSH for the installer"),
		flow("winrm", Admin, Worker, "tcp 5986", "WinRM for the installer on Windows workers"),
		flow("mke", AnyNode, cp, "tcp 443", "MKE API"),
		flow("mke-admin", Admin, cp, "tcp 443", "MKE web interface and API for administrators"),
		flow("mke-health", LoadBalancer, cp, "tcp 443", "Load balancer and its health checks of MKE"),
		flow("swarm", AnyNode, cp, "tcp 2376-2377", "Swarm managers"),
		flow("mke-internal", AnyNode, cp, "tcp 12379-12388", "MKE stores, authentication, certificates, metrics and internal API"),
		flow("engine-proxy", AnyNode, AnyNode, "tcp 12376", "TLS proxy of the container engine"),
		flow("gossip", AnyNode, AnyNode, "tcp 7946", "Swarm gossip"),
		flow("gossip", AnyNode, AnyNode, "udp 7946", "Swarm gossip"),
		flow("vxlan", AnyNode, AnyNode, "udp 4789", "VXLAN overlay"),
		flow("bgp", AnyNode, AnyNode, "tcp 179", "BGP between nodes"),
	}
}

// cniFlows returns what the plugin needs, which depends on the distribution.
func cniFlows(n cluster.CNI, d cluster.Distro) []Flow {
	nodes := defaultsOf(d).runsPods
	mesh := func(name, traffic, reason string) []Flow { return []Flow{flow(name, nodes, nodes, traffic, reason)} }
	var (
		bgp        = mesh("bgp", "tcp 179", "BGP between nodes")
		ipip       = mesh("ipip", "protocol 4", "IP-in-IP overlay")
		vxlan      = mesh("vxlan", "udp 4789", "VXLAN overlay")
		linuxVXLAN = mesh("vxlan", "udp 8472", "VXLAN overlay")
		wireGuard  = mesh("wireguard", "udp 51820-51821", "WireGuard for IPv4 and IPv6")
		cilium     = mesh("cni-health", "tcp 4240", "Cilium health checks")
		calico     []Flow
	)
	if d != MKE && d != K0s { // Their port tables list no Typha.
		calico = mesh("typha", "tcp 5473", "Calico Typha")
	}
	if d == RKE2 {
		calico = append(calico, mesh("cni-health", "tcp 9098-9099", "Calico health checks")...)
	}
	switch n {
	case CalicoIPIP:
		return slices.Concat(bgp, ipip, calico)
	case CalicoVXLAN:
		return slices.Concat(vxlan, calico)
	case CalicoWireGuard:
		return slices.Concat(vxlan, wireGuard, calico)
	case Cilium:
		return slices.Concat(linuxVXLAN, cilium)
	case CiliumGeneve:
		return slices.Concat(mesh("geneve", "udp 6081", "Geneve overlay"), cilium)
	case CiliumWireGuard:
		return slices.Concat(linuxVXLAN, mesh("wireguard", "udp 51871", "WireGuard"), cilium)
	case Flannel:
		if d == RKE2 {
			return vxlan
		}
		return linuxVXLAN
	case FlannelWireGuard:
		if d == RKE2 { // Its chart sets one port for every backend, but not the one for IPv6.
			return slices.Concat(mesh("wireguard", "udp 4789", "WireGuard for IPv4"), mesh("wireguard", "udp 51821", "WireGuard for IPv6"))
		}
		return wireGuard
	case Canal:
		return slices.Concat(linuxVXLAN, mesh("cni-health", "tcp 9099", "Canal health checks"))
	case KubeRouter:
		return slices.Concat(bgp, ipip)
	case AWSVPC, NoCNI:
	}
	return nil
}
