package cluster

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// Flags gives the values that a config adds to one flag of a component, in order.
// The name has no leading dashes. A nil Flags has none.
type Flags func(name string) []Setting[string]

// ApplyFlags puts the components' flags in place of the facts that they override,
// and fills in NodeRanges and the default of NodePorts. A flag whose value is a
// placeholder, or is not valid, leaves its fact unknown.
func (f *Facts) ApplyFlags(apiServer, controllerManager, kubelet Flags) {
	if f == nil {
		return
	}
	const nodePorts = "service-node-port-range"
	if f.Services.Known() && !f.NodePorts.Known() {
		f.NodePorts = Setting[PortRange]{Value: PortRange{30000, 32767}, Default: true, Field: nodePorts, Position: f.Position}
	}
	override(&f.APIPort, apiServer.last("secure-port"), hostport.ParsePort)
	override(&f.NodePorts, apiServer.last(nodePorts), ParsePortRange)
	override(&f.Services, apiServer.last("service-cluster-ip-range"), listOf(parseRange))

	f.NodeRanges = f.nodeRanges(controllerManager)
	override(&f.Pods, controllerManager.last("cluster-cidr"), listOf(parseRange))

	text := func(s string) (string, error) { return s, nil }
	override(&f.Kubelet.Domain, kubelet.last("cluster-domain"), text)
	override(&f.Kubelet.CgroupDriver, kubelet.last("cgroup-driver"), text)
	override(&f.Kubelet.AsksRuntime, kubelet.gate("KubeletCgroupDriverFromCRI"), strconv.ParseBool)
	override(&f.Kubelet.DNS, kubelet.joined("cluster-dns"), listOf(netip.ParseAddr))
	override(&f.Kubelet.MaxPods, kubelet.last("max-pods"), strconv.Atoi)

	override(&f.Issuers, apiServer.joined("service-account-issuer"), listOf(text))
	if len(f.NodeAddresses) == 0 {
		var own Setting[[]netip.Addr]
		override(&own, kubelet.last("node-ip"), listOf(netip.ParseAddr))
		for _, addr := range slices.DeleteFunc(own.Value, func(a netip.Addr) bool { return !a.IsGlobalUnicast() }) {
			f.NodeAddresses = append(f.NodeAddresses, withValue(own, addr))
		}
	}
}

const maskFlag = "node-cidr-mask-size"

func (f *Facts) nodeRanges(flags Flags) NodeRanges {
	allocator := flags.last("cidr-allocator-type")
	if allocator.Known() && allocator.Value != "RangeAllocator" || !runsNodeIPAM(flags.joined("controllers")) {
		return NodeRanges{}
	}
	mask := func(name string) Setting[int] {
		size := Setting[int]{Default: true, Field: name, Position: f.Position}
		override(&size, flags.last(name), strconv.Atoi)
		return size
	}
	// Each distribution turns allocation on if it has a pod range.
	ranges := NodeRanges{
		Allocate: withValue(f.Pods, len(f.Pods.Value) > 0),
		Mask:     mask(maskFlag), MaskIPv4: mask(maskFlag + "-ipv4"), MaskIPv6: mask(maskFlag + "-ipv6"),
	}
	override(&ranges.Allocate, flags.last("allocate-node-cidrs"), strconv.ParseBool)
	return ranges
}

// runsNodeIPAM reports whether the controller that divides the pod range is known to run.
func runsNodeIPAM(controllers Setting[string]) bool {
	if !controllers.Known() {
		return true
	}
	items := strings.Split(controllers.Value, ",")
	for _, item := range items {
		if name, off := strings.CutPrefix(item, "-"); name == "nodeipam" || name == "node-ipam-controller" {
			return !off
		}
	}
	return !placeholder.In(controllers.Value) && slices.Contains(items, "*")
}

func (flags Flags) all(name string) []Setting[string] {
	if flags == nil {
		return nil
	}
	return flags(name)
}

// last returns the value that counts for a flag that takes one.
func (flags Flags) last(name string) Setting[string] {
	values := flags.all(name)
	if len(values) == 0 {
		return Setting[string]{}
	}
	return values[len(values)-1]
}

// joined returns the value of a flag that takes a list, to which each use adds.
func (flags Flags) joined(name string) Setting[string] {
	values := flags.all(name)
	if len(values) == 0 {
		return Setting[string]{}
	}
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.Value
	}
	return withValue(values[0], strings.Join(texts, ","))
}

// gate returns the value that counts for a feature gate.
func (flags Flags) gate(name string) (value Setting[string]) {
	gates := flags.joined("feature-gates")
	for _, pair := range strings.Split(gates.Value, ",") {
		if text, ok := strings.CutPrefix(strings.TrimSpace(pair), name+"="); ok {
			value = withValue(gates, text)
		}
	}
	return value
}

func override[T any](fact *Setting[T], flag Setting[string], parse func(string) (T, error)) {
	if !flag.Known() {
		return
	}
	*fact = Setting[T]{}
	if value, err := parse(flag.Value); err == nil && !placeholder.In(flag.Value) {
		*fact = withValue(flag, value)
	}
}

func listOf[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(list string) ([]T, error) {
		var items []T
		for _, text := range strings.Split(list, ",") {
			item, err := parse(strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
}

func parseRange(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(text)
	return prefix.Masked(), err
}
