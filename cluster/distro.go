package cluster

import "strings"

// A Distro is a Kubernetes distribution.
type Distro string

// The known distributions.
const (
	Kubeadm Distro = "kubeadm"
	K3s     Distro = "k3s"
	RKE2    Distro = "rke2"
	K0s     Distro = "k0s"
	EKS     Distro = "eks"
	MKE     Distro = "mke" // Mirantis Kubernetes Engine 3
)

// Distros returns the known distributions.
func Distros() []Distro { return []Distro{Kubeadm, K3s, RKE2, K0s, EKS, MKE} }

// A CNI is a network plugin in one of its modes.
type CNI string

// The known network plugins.
const (
	CalicoIPIP       CNI = "calico-ipip"
	CalicoVXLAN      CNI = "calico-vxlan"
	CalicoWireGuard  CNI = "calico-wireguard" // VXLAN, encrypted
	Cilium           CNI = "cilium"           // VXLAN
	CiliumGeneve     CNI = "cilium-geneve"
	CiliumWireGuard  CNI = "cilium-wireguard" // VXLAN, encrypted
	Flannel          CNI = "flannel"          // VXLAN
	FlannelWireGuard CNI = "flannel-wireguard"
	Canal            CNI = "canal"
	KubeRouter       CNI = "kube-router"
	AWSVPC           CNI = "aws-vpc"
	NoCNI            CNI = "none" // no plugin, or one that is not listed here
)

// CNIs returns the known network plugins.
func CNIs() []CNI {
	return []CNI{
		CalicoIPIP, CalicoVXLAN, CalicoWireGuard, Cilium, CiliumGeneve, CiliumWireGuard,
		Flannel, FlannelWireGuard, Canal, KubeRouter, AWSVPC, NoCNI,
	}
}

// UsesNodeRanges reports whether the plugin always gives pods addresses from the
// range in their Node object. The others can assign addresses by themselves.
func (c CNI) UsesNodeRanges() bool {
	return c == Flannel || c == FlannelWireGuard || c == Canal || c == KubeRouter
}

// Plugin returns the name of the plugin without its mode, such as "Calico", or "" for none.
func (c CNI) Plugin() string {
	switch name, _, _ := strings.Cut(string(c), "-"); name {
	case "calico", "canal", "cilium", "flannel":
		return strings.ToUpper(name[:1]) + name[1:]
	case string(NoCNI):
		return ""
	}
	return string(c)
}
