package cluster

import (
	"cmp"
	"net/netip"
	"reflect"
	"slices"
)

// With returns the facts of a cluster's config, completed by those of its other files:
// command lines, the configs of joining nodes, kubelets and runtimes, and that of the
// network plugin. f may be zero.
//
// What f knows stays, but for a default that such a file may replace. What it lacks is
// taken from the files that write it, and stays unknown if they disagree.
func (f Facts) With(parts ...Facts) Facts {
	parts = f.Related(parts...)
	f.Distro = cmp.Or(f.Distro, sole(parts, func(p Facts) Distro { return p.Distro }))
	f.Kubernetes = cmp.Or(f.Kubernetes, sole(parts, func(p Facts) Release { return p.Kubernetes }))
	f.CNI = cmp.Or(sole(parts, func(p Facts) CNI { return p.pluginMode() }), f.CNI)

	services, domain := f.Services, f.Domain
	complete(&f.Pods, f.Partial, parts, func(p Facts) Setting[[]netip.Prefix] { return p.Pods })
	complete(&f.Services, f.Partial, parts, func(p Facts) Setting[[]netip.Prefix] { return p.Services })
	complete(&f.Domain, f.Partial, parts, func(p Facts) Setting[string] { return p.Domain })
	if !services.Equal(f.Services) || !domain.Equal(f.Domain) { // These follow from the two.
		f.DNS, f.SANs = f.DNS.written(), Setting[[]Setting[string]]{}
	}
	complete(&f.DNS, f.Partial, parts, func(p Facts) Setting[[]netip.Addr] { return p.DNS })
	complete(&f.Endpoint, false, parts, func(p Facts) Setting[string] { return p.Endpoint })
	complete(&f.APIPort, f.Partial, parts, func(p Facts) Setting[uint16] { return p.APIPort })
	complete(&f.NodePorts, f.Partial, parts, func(p Facts) Setting[PortRange] { return p.NodePorts })
	complete(&f.Kubelet.DNS, false, parts, func(p Facts) Setting[[]netip.Addr] { return p.Kubelet.DNS })

	// Each node has its own of these, so the config's word counts no more than another's.
	all := append([]Facts{f}, parts...)
	f.Kubelet.CgroupDriver = agreed(all, f.Kubelet.CgroupDriver, func(p Facts) Setting[string] { return p.Kubelet.CgroupDriver })
	f.Kubelet.AsksRuntime = agreed(all, f.Kubelet.AsksRuntime, func(p Facts) Setting[bool] { return p.Kubelet.AsksRuntime })
	f.NodeAddresses = slices.Clip(f.NodeAddresses)
	for _, p := range parts {
		f.NodeAddresses = append(f.NodeAddresses, p.NodeAddresses...)
		if p.Proxy.Value || !f.Proxy.Known() { // One that was turned off may be run by other means.
			f.Proxy = cmp.Or(p.Proxy, f.Proxy)
		}
		if f.Partial && p.Distro == f.Distro { // A command line adds to the config.
			f.OneServer = f.OneServer && p.OneServer
		}
	}
	return f
}

// Related returns those of parts that can be of the cluster of f. It leaves out the
// files of another distribution, and the configs of network plugins if they, or f, name
// several plugins.
func (f Facts) Related(parts ...Facts) []Facts {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p Facts) bool { return f.Distro != "" && p.Distro != "" && p.Distro != f.Distro })
	plugin := cmp.Or(f.CNI.Plugin(), sole(parts, func(p Facts) string { return p.Network.Plugin }))
	return slices.DeleteFunc(parts, func(p Facts) bool { return p.Network.Plugin != "" && p.Network.Plugin != plugin })
}

// pluginMode returns the CNI, if f are the facts of that plugin's own config.
func (f Facts) pluginMode() CNI {
	if f.Network.Plugin == "" {
		return ""
	}
	return f.CNI
}

// sole returns the only value besides zero that the parts have, or zero.
func sole[T comparable](parts []Facts, of func(Facts) T) T {
	var found, zero T
	for _, p := range parts {
		if value := of(p); found == zero {
			found = value
		} else if value != zero && value != found {
			return zero
		}
	}
	return found
}

func complete[T any](own *Setting[T], overDefault bool, parts []Facts, of func(Facts) Setting[T]) {
	if !own.Known() || own.Default && overDefault {
		*own = agreed(parts, *own, of)
	}
}

// agreed returns the first setting that the parts write, or otherwise if they write none.
// It is unknown if they write several values.
func agreed[T any](parts []Facts, otherwise Setting[T], of func(Facts) Setting[T]) Setting[T] {
	var first Setting[T]
	for _, p := range parts {
		switch s := of(p); {
		case !s.isWritten():
		case !first.Known():
			first = s
		case !reflect.DeepEqual(s.Value, first.Value):
			return Setting[T]{}
		}
	}
	if !first.Known() {
		return otherwise
	}
	return first
}
