package components

import (
	"net/netip"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Facts returns what the arguments say about their cluster.
func (a *Args) Facts() cluster.Facts {
	var facts cluster.Facts
	if a == nil {
		return facts
	}
	switch a.program.Component {
	case APIServer:
		facts.ApplyFlags(a.Get, nil, nil)
	case ControllerManager:
		facts.ApplyFlags(nil, a.Get, nil)
	case Kubelet:
		facts.ApplyFlags(nil, nil, a.Get)
	case KubeProxy:
		facts.Proxy = cluster.Setting[bool]{Value: true, Field: string(KubeProxy)}
	}
	return facts
}

// Facts returns what is written in the config of a kubelet. Another program's gives none.
func (d ConfigDocument) Facts() cluster.Facts {
	if d.Program.Component != Kubelet || !d.known() {
		return cluster.Facts{}
	}
	text := func(s string) (string, error) { return s, nil }
	kubelet := cluster.KubeletFacts{
		Domain:       written(d.root().Key("clusterDomain"), text),
		MaxPods:      written(d.root().Key("maxPods"), strconv.Atoi),
		CgroupDriver: written(d.root().Key("cgroupDriver"), text),
		AsksRuntime:  written(d.root().Key("featureGates", "KubeletCgroupDriverFromCRI"), strconv.ParseBool),
	}
	list := d.root().Key("clusterDNS")
	var servers []netip.Addr
	for _, item := range list.Items() {
		servers = append(servers, written(item, netip.ParseAddr).Value)
	}
	if len(servers) > 0 && !slices.Contains(servers, netip.Addr{}) {
		kubelet.DNS = cluster.Setting[[]netip.Addr]{Value: servers, Field: list.Path(), Position: list.Position()}
	}
	return cluster.Facts{Position: d.root().Position(), Kubelet: kubelet}
}

// written returns the scalar at a place. It is unknown if there is none that parse takes.
func written[T any](at yamltree.Place, parse func(string) (T, error)) cluster.Setting[T] {
	text := at.Node().Text()
	value, err := parse(text)
	if text == "" || err != nil || placeholder.In(text) {
		return cluster.Setting[T]{}
	}
	return cluster.Setting[T]{Value: value, Field: at.Path(), Position: at.Position()}
}
