package kubeadmcfg

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

func (f *File) readCluster(keys ...string) (yamltree.Place, error) {
	d, err := f.docs().Cluster()
	if err != nil {
		return yamltree.Place{}, err
	}
	return check.Read(d, keys...)
}

func (f *File) readLocalEndpoint(key string) (yamltree.Place, error) {
	d, err := f.docs().Node()
	switch {
	case err != nil:
		return yamltree.Place{}, err
	case d.Kind == JoinConfiguration:
		return check.Read(d, "controlPlane", "localAPIEndpoint", key)
	}
	return check.Read(d, "localAPIEndpoint", key)
}

// KubernetesVersion returns kubernetesVersion as it is written. The default is
// the label "stable-1".
func (f *File) KubernetesVersion() (cluster.Setting[string], error) {
	return f.readText("stable-1", "kubernetesVersion")
}

// readText returns a string of the ClusterConfiguration, or its default.
func (f *File) readText(fallback string, keys ...string) (cluster.Setting[string], error) {
	at, err := f.readCluster(keys...)
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	return document.SettingAt(at, cmp.Or(at.Node().Text(), fallback)), nil
}

// ControlPlaneEndpoint returns controlPlaneEndpoint as "host:port", with the bind
// port if it has none of its own. It is "" if the field is not set.
func (f *File) ControlPlaneEndpoint() (cluster.Setting[string], error) {
	endpoint, err := f.readText("", "controlPlaneEndpoint")
	if endpoint.Value == "" {
		return endpoint, err
	}
	host, port := spec.SplitEndpoint(endpoint.Value)
	number, _ := hostport.ParsePort(port)
	if port == "" {
		bind, err := f.BindPort()
		if err != nil {
			return cluster.Setting[string]{}, err
		}
		number = bind.Value
	}
	endpoint.Value = net.JoinHostPort(spec.CanonicalSAN(host), strconv.Itoa(int(number)))
	return endpoint, nil
}

// BindPort returns the port on which this node's API server listens.
func (f *File) BindPort() (cluster.Setting[uint16], error) {
	at, err := f.readLocalEndpoint("bindPort")
	if err != nil {
		return cluster.Setting[uint16]{}, err
	}
	port, err := hostport.ParsePort(at.Node().Text())
	setting := document.SettingAt(at, port)
	if err != nil { // missing or 0
		setting.Value, setting.Default = spec.DefaultBindPort, true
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
	addr := document.ValueAt(at).Addr()
	setting := document.SettingAt(at, addr)
	if addr.IsUnspecified() || addr.IsLoopback() {
		setting.Value, setting.Default = netip.Addr{}, true
	}
	return setting, nil
}

// DNSDomain returns networking.dnsDomain.
func (f *File) DNSDomain() (cluster.Setting[string], error) {
	return f.readText(spec.DefaultDNSDomain, "networking", "dnsDomain")
}

// PodSubnets returns networking.podSubnet, which has no default.
func (f *File) PodSubnets() (cluster.Setting[[]netip.Prefix], error) {
	return f.readSubnets("podSubnet", "")
}

// ServiceSubnets returns networking.serviceSubnet: one subnet or two.
func (f *File) ServiceSubnets() (cluster.Setting[[]netip.Prefix], error) {
	return f.readSubnets("serviceSubnet", spec.DefaultServiceSubnet)
}

func (f *File) readSubnets(key, fallback string) (cluster.Setting[[]netip.Prefix], error) {
	at, err := f.readCluster("networking", key)
	if err != nil {
		return cluster.Setting[[]netip.Prefix]{}, err
	}
	subnets, _ := spec.ReadSubnets(cmp.Or(at.Node().Text(), fallback))
	return document.SettingAt(at, subnets), nil
}

func (f *File) readKubelet(key string) (yamltree.Place, error) {
	d, err := f.docs().OrDefaults(KubeletConfiguration)
	if err != nil {
		return yamltree.Place{}, err
	}
	return check.Read(d, key)
}

// ClusterDomain returns clusterDomain of the KubeletConfiguration. The default
// is [File.DNSDomain].
func (f *File) ClusterDomain() (cluster.Setting[string], error) {
	at, err := f.readKubelet("clusterDomain")
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	setting := document.SettingAt(at, at.Node().Text())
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
		return document.SettingAt(at, []netip.Addr{cluster.NthAddress(subnets.Value[0], 10)}), nil
	}
	setting := cluster.Setting[[]netip.Addr]{Field: at.Path(), Position: at.Position()}
	for _, item := range at.Items() {
		setting.Value = append(setting.Value, document.ValueAt(item).Addr())
	}
	return setting, nil
}

// Arg returns the values of one of a component's extra arguments, in the order
// of the file, and none if it is not set. It does not know kubeadm's own flags.
// The kubelet's are those of the InitConfiguration, or else the JoinConfiguration.
func (f *File) Arg(c Component, name string) ([]cluster.Setting[string], error) {
	_, keys, err := spec.ArgsHome(c)
	if err != nil {
		return nil, err
	}
	find := f.docs().Cluster
	if c == Kubelet {
		find = f.docs().Node
	}
	d, err := find()
	if err != nil {
		return nil, err
	}
	if fault := document.FormFault(d.Key(keys...), d.APIVersion); fault != nil {
		return nil, fault
	}
	args := d.Args(c, 0)
	if flag := args.Flag(name); flag.IsSet {
		if err := flag.Expect(yamltree.KindString); err != nil {
			return nil, err
		}
	}
	return args.Get(name), nil
}
