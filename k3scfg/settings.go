package k3scfg

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

func settingAt[T any](v value, x T) cluster.Setting[T] {
	return cluster.Setting[T]{Value: x, Field: v.field, Position: v.position()}
}

func byDefault[T any](f *File, key string, x T) cluster.Setting[T] {
	return cluster.Setting[T]{Value: x, Default: true, Field: key, Position: f.start()}
}

// start returns the position of a key that no file sets: the start of the first file
// that has any key.
func (f *File) start() errtypes.Position {
	for _, stream := range f.all() {
		if stream.Document(0).Node().Len() > 0 {
			return stream.Source().Position(0)
		}
	}
	if len(f.all()) == 0 {
		return errtypes.Position{}
	}
	return f.streams[f.own].Source().Position(0)
}

// Values returns what the node has for any key, such as "tls-san", once all of
// its files are merged. Lists of names and addresses are split at commas. Empty
// values are left out.
func (f *File) Values(key string) []cluster.Setting[string] {
	var settings []cluster.Setting[string]
	for _, v := range f.given(key) {
		settings = append(settings, settingAt(v, v.text))
	}
	return settings
}

// IsServer reports whether the config has a key that only a server reads. The file
// does not name the node's role, so IsServer is false for a server that has no such
// key.
func (f *File) IsServer() bool {
	joins := len(f.given("server")) > 0
	// Many configs of agents have write-kubeconfig-mode, to no effect.
	serverOnly := func(key string) bool {
		return flags()[key].server && (!joins || !strings.HasPrefix(key, "write-kubeconfig"))
	}
	return len(slices.Collect(f.entriesWhere(serverOnly))) > 0
}

// sound returns the values of a key, or the fault of the first that is wrong.
func (f *File) sound(key string) ([]value, error) {
	values := f.values(key)
	for _, v := range values {
		if fault := v.fault(flags()[key].judge); fault != nil {
			return nil, fault
		}
	}
	return slices.DeleteFunc(values, func(v value) bool { return v.text == "" }), nil
}

// PodSubnets returns cluster-cidr. The default is 10.42.0.0/16, or fd00:42::/56
// if the first node-ip is IPv6.
func (f *File) PodSubnets() (cluster.Setting[[]netip.Prefix], error) {
	return f.subnets(keyPods, "10.42.0.0/16", "fd00:42::/56")
}

// ServiceSubnets returns service-cidr. The default is 10.43.0.0/16, or
// fd00:43::/112 if the first node-ip is IPv6.
func (f *File) ServiceSubnets() (cluster.Setting[[]netip.Prefix], error) {
	return f.subnets(keyServices, "10.43.0.0/16", "fd00:43::/112")
}

func (f *File) subnets(key, usual, usual6 string) (cluster.Setting[[]netip.Prefix], error) {
	values, err := f.sound(key)
	if err != nil {
		return cluster.Setting[[]netip.Prefix]{}, err
	}
	if len(values) == 0 {
		if own := f.given(keyNodeIP); len(own) > 0 && address(own[0].text) == nil && strings.Contains(own[0].text, ":") {
			usual = usual6
		}
		return byDefault(f, key, []netip.Prefix{netip.MustParsePrefix(usual)}), nil
	}
	var prefixes []netip.Prefix
	for _, v := range values {
		prefixes = append(prefixes, netip.MustParsePrefix(v.text).Masked())
	}
	return settingAt(values[0], prefixes), nil
}

// DNSDomain returns cluster-domain. The default is cluster.local.
func (f *File) DNSDomain() (cluster.Setting[string], error) {
	values, err := f.sound(keyDomain)
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	if len(values) == 0 {
		return byDefault(f, keyDomain, "cluster.local"), nil
	}
	return settingAt(values[0], values[0].text), nil
}

// NodePorts returns service-node-port-range, or the API server's argument of
// that name, which overrides it. The default is 30000-32767.
func (f *File) NodePorts() (cluster.Setting[cluster.PortRange], error) {
	values, err := f.sound(keyNodePorts)
	if err != nil {
		return cluster.Setting[cluster.PortRange]{}, err
	}
	all := f.Arg(APIServer, keyNodePorts)
	if len(all) == 0 && len(values) > 0 {
		all = f.Values(keyNodePorts)
	}
	if len(all) == 0 || all[len(all)-1].Value == "" {
		return byDefault(f, keyNodePorts, cluster.PortRange{First: 30000, Last: 32767}), nil
	}
	last := all[len(all)-1]
	ports, err := cluster.ParsePortRange(last.Value)
	if faults := errtypes.FindingsOf(err); len(faults) > 0 {
		faults[0].Field, faults[0].Position = last.Field, last.Position
		return cluster.Setting[cluster.PortRange]{}, &faults[0]
	}
	return cluster.Setting[cluster.PortRange]{Value: ports, Field: last.Field, Position: last.Position}, nil
}
