package cluster

import (
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Facts are what a config says about its cluster, in terms that every distribution
// shares. A field is left zero if it is not known: because the config has a
// placeholder or a bad value there, or because it describes only a joining node.
// No check relies on what is not known.
type Facts struct {
	Distro     Distro
	Kubernetes Release
	CNI        CNI
	// Position is where the config starts.
	Position errtypes.Position
	Words    Words
	// Partial says that a command line that was not seen may replace any default.
	// A conflict with a default is then only a warning.
	Partial bool

	// Pods and Services hold one range, or one of each IP family with the primary
	// first. Pods is known and empty in a cluster that has no pod range.
	Pods, Services Setting[[]netip.Prefix]
	NodeRanges     NodeRanges
	// NodeAddresses are addresses that the node must have on an interface.
	NodeAddresses []Setting[netip.Addr]
	Domain        Setting[string]
	// DNS holds the addresses of the DNS Service that the distribution makes.
	DNS     Setting[[]netip.Addr]
	Kubelet KubeletFacts

	// Endpoint is the "host" or "host:port" in front of the API servers. It is known
	// and empty if there is none.
	Endpoint Setting[string]
	// APIPort is the port on which the API server listens.
	APIPort   Setting[uint16]
	NodePorts Setting[PortRange]
	// SANs are the names in the API server's certificate. Those that the distribution
	// adds are marked as defaults. The outer Field is the one that takes a new name.
	SANs     Setting[[]Setting[string]]
	MoreSANs MoreSANs
	// Issuers are the API server's service-account-issuer flags, if any is written.
	Issuers Setting[[]string]
	// OneServer says that the control plane cannot have a second node, and ExternalStore
	// that its data is not in an etcd on those nodes.
	OneServer, ExternalStore bool
	// Proxy says whether kube-proxy runs.
	Proxy Setting[bool]

	// Joins is the "host:port" through which a node joins the cluster, and
	// JoinsControlPlane says that it is to become a server.
	Joins             Setting[string]
	JoinsControlPlane Setting[bool]
	// Runtime and Network come from the configs of a container runtime and a network plugin.
	Runtime Runtime
	Network Network
}

// A Runtime is what the config of a container runtime says.
type Runtime struct {
	CgroupDriver Setting[string]
	// TellsKubelet says that every release that reads the config names its driver when asked.
	TellsKubelet bool
}

// KubeletFacts are the settings that are written for the kubelet itself, and can so
// differ from the cluster's.
type KubeletFacts struct {
	Domain  Setting[string]
	DNS     Setting[[]netip.Addr]
	MaxPods Setting[int]
	// CgroupDriver may also be the distribution's default.
	CgroupDriver Setting[string]
	// AsksRuntime is the feature gate KubeletCgroupDriverFromCRI.
	AsksRuntime Setting[bool]
}

// NodeRanges says how the controller manager divides the pod range among nodes.
type NodeRanges struct {
	// Allocate says whether it does.
	Allocate Setting[bool]
	// Mask, MaskIPv4 and MaskIPv6 are the flags that start with node-cidr-mask-size.
	// Each defaults to 0, which stands for /24 in IPv4 and /64 in IPv6.
	Mask, MaskIPv4, MaskIPv6 Setting[int]
	// Unsure says that something else may change these flags, so that their faults
	// are only warnings.
	Unsure bool
}

// MoreSANs says which names a server may put in its certificate that its config
// does not show.
type MoreSANs struct {
	// NodeNames stands for the nodes' host names, NodeAddresses for their addresses
	// in the private network, and PublicAddresses for any others that they have.
	NodeNames, NodeAddresses, PublicAddresses bool
	// Any is not empty if any name may be there. It is a clause that says how, such
	// as "--tls-san is on the command line".
	Any string
}

// Words are a distribution's own terms and advice, for messages and hints.
type Words struct {
	// Config names the kind of file, such as "kubeadm config".
	Config string
	// Stale is a clause that says why a certificate may lack a SAN of the config.
	Stale string
	// Reissue says how to get a serving certificate with the config's SANs, and Renew
	// how to replace one that has expired.
	Reissue, Renew string
	// Advertise says what to do if a public address is given as the node's own.
	Advertise string
}

// Written returns the facts without those that rest on a default. They are all
// that is known of a document that something else will add to, such as a template.
func (f Facts) Written() Facts {
	f.Pods, f.Services, f.Domain, f.DNS = f.Pods.written(), f.Services.written(), f.Domain.written(), f.DNS.written()
	f.Endpoint, f.APIPort, f.NodePorts = f.Endpoint.written(), f.APIPort.written(), f.NodePorts.written()
	k, n := &f.Kubelet, &f.Network
	k.Domain, k.DNS, k.MaxPods, k.CgroupDriver = k.Domain.written(), k.DNS.written(), k.MaxPods.written(), k.CgroupDriver.written()
	n.ReplacesProxy, n.FindsAPI = n.ReplacesProxy.written(), n.FindsAPI.written()
	n.Pools = slices.DeleteFunc(slices.Clone(n.Pools), func(s Setting[netip.Prefix]) bool { return s.Default })
	f.Proxy, f.Runtime.CgroupDriver = f.Proxy.written(), f.Runtime.CgroupDriver.written()
	f.Issuers, f.OneServer = Setting[[]string]{}, false // More may be added.
	f.NodeAddresses = slices.DeleteFunc(slices.Clone(f.NodeAddresses), func(s Setting[netip.Addr]) bool { return s.Default })
	f.NodeRanges, f.SANs = NodeRanges{}, Setting[[]Setting[string]]{} // Both depend on what is not written.
	return f
}

// NthAddress returns the address that lies n after the first of a range. The
// kubernetes Service has number 1 of the service range, and the DNS Service
// usually number 10.
func NthAddress(prefix netip.Prefix, n int) netip.Addr {
	addr := prefix.Masked().Addr()
	for range n {
		addr = addr.Next()
	}
	return addr
}
