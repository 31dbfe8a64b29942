// Package cni reads what the configs of Flannel, Calico and Cilium say about a cluster.
// It checks nothing: a value that it cannot read is unknown.
package cni

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Marks returns words of which each config has at least one.
func Marks() []string {
	return []string{"net-conf.json", "operator.tigera.io/", "projectcalico.org/", "calico-node", "cilium", "rke2-calico", "kubeProxyReplacement", "clusterPoolIPv"}
}

// Recognize reports whether a mapping is the config of a plugin.
func Recognize(n *yamltree.Node) bool { return readerOf(n) != nil }

// Facts returns what such a mapping says.
func Facts(object yamltree.Place) cluster.Facts {
	read := readerOf(object.Node())
	if read == nil {
		return cluster.Facts{}
	}
	facts := read(object)
	facts.Position = object.Position()
	return facts
}

func readerOf(n *yamltree.Node) func(yamltree.Place) cluster.Facts {
	kind, name, group := n.Get("kind").Text(), n.Get("metadata", "name").Text(), path.Dir(n.Get("apiVersion").Text())
	switch chart := chartOf(n); {
	case kind == "ConfigMap" && n.Get("data", "net-conf.json") != nil:
		return flannel
	case kind == "ConfigMap" && name == "cilium-config":
		return ciliumConfig
	case kind == "Installation" && group == "operator.tigera.io":
		return func(object yamltree.Place) cluster.Facts { return calicoInstallation(object.Key("spec")) }
	case kind == "IPPool" && strings.HasSuffix(group, "projectcalico.org"):
		return calicoPool
	case kind == "FelixConfiguration" && n.Get("spec", "bpfEnabled").Text() == "true":
		return calicoFelix
	case kind == "DaemonSet" && name == "calico-node":
		return calicoNode
	case chart == "cilium" || chart == "rke2-cilium":
		return ciliumChart
	case chart == "rke2-calico":
		return calicoChart
	case kind == "" && (n.Get("kubeProxyReplacement") != nil || n.Get("ipam", "operator", "clusterPoolIPv4PodCIDRList") != nil):
		return func(values yamltree.Place) cluster.Facts { return ciliumValues(values, "").Written() } // Helm may be given more.
	}
	return nil
}

// chartOf returns the name of the chart that an object of k3s, RKE2 or Flux installs or configures.
func chartOf(n *yamltree.Node) string {
	switch n.Get("kind").Text() {
	case "HelmChartConfig":
		return n.Get("metadata", "name").Text()
	case "HelmChart":
		return path.Base(n.Get("spec", "chart").Text())
	case "HelmRelease":
		if name := n.Get("spec", "chart", "spec", "chart").Text(); name != "" {
			return name
		}
		return n.Get("spec", "chartRef", "name").Text()
	}
	return ""
}

// chartFacts applies read to the values in such an object.
func chartFacts(object yamltree.Place, read func(values yamltree.Place) cluster.Facts) cluster.Facts {
	spec := object.Key("spec")
	values, whole := spec.Key("values"), true
	if content, ok := parseString(spec.Key("valuesContent")); ok {
		values, whole = content, values.Node() == nil
	} else if spec.Key("valuesContent").Node() != nil {
		whole = false
	}
	// Flux's objects are often patched, and the others can name further values.
	more := slices.ContainsFunc([]string{"set", "valuesSecrets"}, func(key string) bool { return spec.Key(key).Node() != nil })
	if !whole || more || object.Key("kind").Node().Text() == "HelmRelease" {
		return read(values).Written()
	}
	return read(values)
}

// parseString returns the YAML or JSON mapping that a string holds.
func parseString(at yamltree.Place) (yamltree.Place, bool) {
	text, err := at.Nested()
	if err != nil {
		return at, false
	}
	stream, err := yamltree.Parse(text, yamltree.Options{Manifest: true})
	if err != nil {
		return at, false
	}
	return stream.Document(0), stream.Document(0).Node().Kind() == yamltree.KindMapping
}

func settingAt[T any](at yamltree.Place, value T) cluster.Setting[T] {
	return cluster.Setting[T]{Value: value, Default: at.Node() == nil, Field: at.Path(), Position: at.Position()}
}

// isOneOf returns whether a scalar has one of the values on. It is off by default and
// with one of the values off, and otherwise unknown.
func isOneOf(at yamltree.Place, on, off string) cluster.Setting[bool] {
	text := strings.ToLower(at.Node().Text())
	if is := slices.Contains(strings.Fields(on), text); is || text == "" || slices.Contains(strings.Fields(off), text) {
		return settingAt(at, is)
	}
	return cluster.Setting[bool]{}
}

// pools returns the ranges in a list, or in a scalar with spaces or commas between them.
func pools(at yamltree.Place) (found []cluster.Setting[netip.Prefix]) {
	for _, item := range at.Items() {
		found = append(found, pools(item)...)
	}
	if text := at.Node().Text(); !placeholder.In(text) {
		for _, word := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
			if prefix, err := netip.ParsePrefix(word); err == nil {
				found = append(found, settingAt(at, prefix))
			}
		}
	}
	return found
}
