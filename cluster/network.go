package cluster

import "net/netip"

// A Network is what the config of a network plugin says.
type Network struct {
	// Plugin is "Flannel", "Canal", "Calico" or "Cilium", as [CNI.Plugin] returns it.
	Plugin string
	// Pools are the ranges of pods' addresses, and Fit says how they must suit the pod subnet.
	Pools []Setting[netip.Prefix]
	Fit   Fit
	// ReplacesProxy says whether the plugin does the work of kube-proxy.
	ReplacesProxy Setting[bool]
	// FindsAPI says whether the plugin is given the API server's own address. Otherwise
	// it calls the kubernetes Service.
	FindsAPI Setting[bool]
}

// A Fit is what a network plugin asks of the pod subnet.
type Fit uint8

// The ways in which pools relate to the pod subnet.
const (
	// Independent pools have nothing to do with it.
	Independent Fit = iota
	// AroundNodeRanges says that the plugin takes each node's range from the pod subnet,
	// and exits if it has pools and that range is outside them.
	AroundNodeRanges
	// InsideAdvised pools should lie in it, since kube-proxy tells pods from outsiders by it.
	InsideAdvised
	// InsideRequired is like InsideAdvised, but on kubeadm the plugin's installer insists.
	InsideRequired
)
