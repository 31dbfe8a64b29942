package kubeadmcfg

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

func settingAt[T any](at yamltree.Place, value T) cluster.Setting[T] {
	n := at.Node()
	return cluster.Setting[T]{Value: value, Default: n.Len() == 0 && n.Text() == "", Field: at.Path(), Position: at.Position()}
}

// orDefaults returns the document of a kind. For one that is missing it returns
// an empty document, which kubeadm fills with defaults.
func (f *Config) orDefaults(kind Kind) (document, error) {
	if f.has(kind) || f.unparsed() != nil {
		return f.readable(kind)
	}
	absent := document{Place: f.stream.Document(len(f.stream.Documents())), kind: kind, apiVersion: kind.apiVersions()[0]}
	return absent, f.hiddenKinds()
}

func (f *Config) cluster() (document, error) {
	if !f.has(InitConfiguration) {
		d, err := f.readable(ClusterConfiguration)
		return d, withoutCreateHint(err)
	}
	return f.orDefaults(ClusterConfiguration)
}

// node returns the document that describes this node.
func (f *Config) node() (document, error) {
	if f.has(JoinConfiguration) && !f.has(InitConfiguration) {
		return f.readable(JoinConfiguration)
	}
	return f.orDefaults(InitConfiguration)
}

// read returns the place of a field whose value kubeadm accepts.
func (d document) read(keys ...string) (yamltree.Place, error) {
	at, s := d.Place, d.kind.shape()
	for _, key := range keys {
		if err := at.Expect(yamltree.KindMapping); err != nil {
			return at, err
		}
		at = at.Key(key)
		s, _ = s.Field(key, d.apiVersion)
	}
	return at, valueFaults(at, s, d.apiVersion).Err()
}

func (f *File) readCluster(keys ...string) (yamltree.Place, error) {
	d, err := f.docs().cluster()
	if err != nil {
		return yamltree.Place{}, err
	}
	return d.read(keys...)
}

func (f *File) readLocalEndpoint(key string) (yamltree.Place, error) {
	d, err := f.docs().node()
	switch {
	case err != nil:
		return yamltree.Place{}, err
	case d.kind == JoinConfiguration:
		return d.read("controlPlane", "localAPIEndpoint", key)
	}
	return d.read("localAPIEndpoint", key)
}

// KubernetesVersion returns kubernetesVersion as it is written. The default is
// the label "stable-1".
func (f *File) KubernetesVersion() (cluster.Setting[string], error) {
	f, err := f.within()
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	if f.docs().object != nil {
		at, err := f.docs().object.versionPlace()
		return settingAt(at, at.Node().Text()), err
	}
	at, err := f.readCluster("kubernetesVersion")
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	return settingAt(at, cmp.Or(at.Node().Text(), "stable-1")), nil
}

// ControlPlaneEndpoint returns controlPlaneEndpoint as "host:port", with the bind
// port if it has none of its own. It is "" if the field is not set.
func (f *File) ControlPlaneEndpoint() (cluster.Setting[string], error) {
	at, err := f.readCluster("controlPlaneEndpoint")
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	if at.Node().Text() == "" {
		return settingAt(at, ""), nil
	}
	host, port := splitEndpoint(at.Node().Text())
	number, _ := hostport.ParsePort(port)
	if port == "" {
		bind, err := f.BindPort()
		if err != nil {
			return cluster.Setting[string]{}, err
		}
		number = bind.Value
	}
	return settingAt(at, net.JoinHostPort(canonicalSAN(host), strconv.Itoa(int(number)))), nil
}

const defaultBindPort = 6443

// BindPort returns the port on which this node's API server listens.
func (f *File) BindPort() (cluster.Setting[uint16], error) {
	at, err := f.readLocalEndpoint("bindPort")
	if err != nil {
		return cluster.Setting[uint16]{}, err
	}
	port, err := hostport.ParsePort(at.Node().Text())
	setting := settingAt(at, port)
	if err != nil { // missing or 0
		setting.Value, setting.Default = defaultBindPort, true
	}
	return setting, nil
}

// AdvertiseAddress returns the address at which this node's API server is
// reached. It is the zero Addr if kubeadm is left to find one on the node.
func (f *File) AdvertiseAddress() (cluster.Setting[netip.Addr], error) {
	at, err := f.readLocalEndpoint("advertiseAddress")
	if err != nil {
		return cluster.Setting[netip.Addr]{}, err
	}
	addr, _ := netip.ParseAddr(canonicalSAN(at.Node().Text()))
	setting := settingAt(at, addr)
	if addr.IsUnspecified() || addr.IsLoopback() {
		setting.Value, setting.Default = netip.Addr{}, true
	}
	return setting, nil
}

// DNSDomain returns networking.dnsDomain.
func (f *File) DNSDomain() (cluster.Setting[string], error) {
	at, err := f.readCluster("networking", "dnsDomain")
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	return settingAt(at, cmp.Or(at.Node().Text(), "cluster.local")), nil
}

// PodSubnets returns networking.podSubnet, which has no default.
func (f *File) PodSubnets() (cluster.Setting[[]netip.Prefix], error) {
	return f.readSubnets("podSubnet", "")
}

// ServiceSubnets returns networking.serviceSubnet: one subnet or two.
func (f *File) ServiceSubnets() (cluster.Setting[[]netip.Prefix], error) {
	return f.readSubnets("serviceSubnet", defaultServiceSubnet)
}

func (f *File) readSubnets(key, fallback string) (cluster.Setting[[]netip.Prefix], error) {
	at, err := f.readCluster("networking", key)
	if err != nil {
		return cluster.Setting[[]netip.Prefix]{}, err
	}
	subnets, _ := readSubnets(cmp.Or(at.Node().Text(), fallback))
	return settingAt(at, subnets), nil
}

func (f *File) readKubelet(key string) (yamltree.Place, error) {
	d, err := f.docs().orDefaults(KubeletConfiguration)
	if err != nil {
		return yamltree.Place{}, err
	}
	return d.read(key)
}

// ClusterDomain returns clusterDomain of the KubeletConfiguration. The default
// is [File.DNSDomain].
func (f *File) ClusterDomain() (cluster.Setting[string], error) {
	at, err := f.readKubelet("clusterDomain")
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	setting := settingAt(at, at.Node().Text())
	if !setting.Default {
		return setting, nil
	}
	domain, err := f.DNSDomain()
	setting.Value = domain.Value
	return setting, err
}

// ClusterDNS returns clusterDNS of the KubeletConfiguration. The default is the
// tenth address of the first service subnet.
func (f *File) ClusterDNS() (cluster.Setting[[]netip.Addr], error) {
	at, err := f.readKubelet("clusterDNS")
	if err != nil {
		return cluster.Setting[[]netip.Addr]{}, err
	}
	if at.Node().Kind() == yamltree.KindNull {
		subnets, err := f.ServiceSubnets()
		if err != nil {
			return cluster.Setting[[]netip.Addr]{}, err
		}
		return settingAt(at, []netip.Addr{cluster.NthAddress(subnets.Value[0], 10)}), nil
	}
	setting := cluster.Setting[[]netip.Addr]{Field: at.Path(), Position: at.Position()}
	for _, item := range at.Items() {
		addr, _ := netip.ParseAddr(canonicalSAN(item.Node().Text()))
		setting.Value = append(setting.Value, addr)
	}
	return setting, nil
}

// Arg returns the values of one of a component's extra arguments, in the order
// of the file, and none if it is not set. It does not know kubeadm's own flags.
// The kubelet's are those of the InitConfiguration, or else the JoinConfiguration.
func (f *File) Arg(c Component, name string) ([]cluster.Setting[string], error) {
	f, err := f.within()
	if err != nil {
		return nil, err
	}
	_, keys, err := argsHome(c)
	if err != nil {
		return nil, err
	}
	find := f.docs().cluster
	if c == Kubelet {
		find = f.docs().node
	}
	d, err := find()
	if err != nil {
		return nil, err
	}
	args := d.args(d.Key(keys...))
	if fault := args.formFault(); fault != nil {
		return nil, fault
	}
	var values []cluster.Setting[string]
	for _, at := range args.values(name) {
		if err := at.Expect(yamltree.KindString); err != nil {
			return nil, err
		}
		values = append(values, cluster.Setting[string]{Value: at.Node().Text(), Field: at.Path(), Position: at.Position()})
	}
	return values, nil
}
