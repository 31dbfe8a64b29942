package document

import (
	"net/netip"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var words = cluster.Words{
	Config: "kubeadm config",
	Stale:  "kubeadm keeps a certificate that exists",
	Reissue: "on each control-plane node, move apiserver.crt and apiserver.key away, " +
		`run "kubeadm init phase certs apiserver --config FILE" with that node's kubeadm config, and restart the API server`,
	Renew:     `renew it, for example with "kubeadm certs renew apiserver", and restart the API server`,
	Advertise: "advertise the node's private address, and put the public one in controlPlaneEndpoint or apiServer.certSANs",
}

// Facts returns what the documents say of their cluster, with kubeadm's defaults.
func (s Setup) Facts() cluster.Facts {
	facts := cluster.Facts{Distro: cluster.Kubeadm, Kubernetes: s.Release, Position: s.position(), Words: words}
	if address := s.AdvertiseAddress(); address.Addr().IsValid() {
		facts.NodeAddresses = append(facts.NodeAddresses, SettingAt(address.Place, address.Addr()))
	}
	if s.DecidesCluster || IsSet(s.Join.Key("controlPlane")) {
		facts.APIPort = factOf(s.BindPort(), func(port Value) (uint16, bool) {
			number, err := hostport.ParsePort(port.Text)
			return number, err == nil
		})
	}
	if s.DecidesCluster {
		s.addClusterFacts(&facts)
	}
	if s.OnlyJoins { // A joining node downloads the cluster's KubeletConfiguration.
		s.addJoinFacts(&facts)
	} else {
		facts.Kubelet = s.kubeletFacts()
	}
	manager := s.Args(components.ControllerManager)
	facts.ApplyFlags(s.Args(components.APIServer).Get, manager.Get, s.Args(components.Kubelet).Get)
	if !manager.Lookup("allocate-node-cidrs").Known { // A placeholder may stand for any flag.
		facts.NodeRanges = cluster.NodeRanges{}
	}
	for _, absent := range []*errtypes.Position{
		&facts.Pods.Position, &facts.Services.Position, &facts.Domain.Position, &facts.DNS.Position,
		&facts.Endpoint.Position, &facts.APIPort.Position, &facts.SANs.Position,
	} {
		if *absent == (errtypes.Position{}) && s.DecidesCluster && !s.Cluster.Present() {
			*absent = facts.Position
		}
	}
	return facts
}

// position returns where the most telling document starts.
func (s Setup) position() errtypes.Position {
	for _, d := range []Document{s.Cluster, s.Init, s.Join, s.Kubelet, s.Proxy} {
		if d.Present() {
			return d.Position()
		}
	}
	return errtypes.Position{}
}

// factOf returns the setting that read makes of g, which is unknown if it makes none.
func factOf[T any](g Value, read func(Value) (T, bool)) cluster.Setting[T] {
	value, ok := read(g)
	if !ok || !g.Known {
		return cluster.Setting[T]{}
	}
	setting := SettingAt(g.Place, value)
	setting.Default = !g.IsSet
	return setting
}

func (s Setup) addClusterFacts(facts *cluster.Facts) {
	subnets := func(g Value) ([]netip.Prefix, bool) { return g.Subnets(), g.Text == "" || g.Subnets() != nil }
	valid := func(judge schema.Judge) func(Value) (string, bool) {
		return func(g Value) (string, bool) {
			if g.Text == "" {
				return "", true
			}
			f := judge(g.Text)
			return g.Text, f == nil || f.Severity == errtypes.Warning
		}
	}
	facts.Pods, facts.Services = factOf(s.PodSubnet(), subnets), factOf(s.ServiceSubnet(), subnets)
	facts.Domain = factOf(Lookup(s.Cluster.Place, "networking", "dnsDomain").OrText(spec.DefaultDNSDomain), valid(spec.DNSNameRule))
	facts.Endpoint = factOf(Lookup(s.Cluster.Place, "controlPlaneEndpoint"), valid(spec.EndpointRule))
	facts.OneServer, facts.ExternalStore = facts.Endpoint.Known() && facts.Endpoint.Value == "", IsSet(s.Cluster.Key("etcd", "external"))
	facts.Proxy = s.proxy()
	if services := facts.Services; services.Known() && s.RunsAddon("coredns", "dns") {
		address := []netip.Addr{cluster.NthAddress(services.Value[0], 10)}
		facts.DNS = cluster.Setting[[]netip.Addr]{Value: address, Default: true, Field: services.Field, Position: services.Position}
	}
	name := Lookup(s.Node().Place, "nodeRegistration", "name")
	facts.MoreSANs.NodeAddresses = len(facts.NodeAddresses) == 0
	facts.MoreSANs.NodeNames = !name.Usable() || facts.MoreSANs.NodeAddresses
	facts.SANs = s.sans(facts, name)
}

// sans returns the names and addresses that kubeadm puts in the API server's certificate.
func (s Setup) sans(facts *cluster.Facts, name Value) cluster.Setting[[]cluster.Setting[string]] {
	listed := Reach(s.Cluster.Place, "apiServer", "certSANs")
	if listed.Expect(yamltree.KindSequence) != nil || !facts.Services.Known() || !facts.Domain.Known() {
		return cluster.Setting[[]cluster.Setting[string]]{}
	}
	var sans []cluster.Setting[string]
	seen := map[string]bool{"": true}
	add := func(san cluster.Setting[string]) {
		if san.Value = spec.CanonicalSAN(san.Value); !seen[san.Value] {
			seen[san.Value] = true
			sans = append(sans, san)
		}
	}
	add(SettingAt(name.Place, strings.TrimSpace(name.Text)))
	for _, fixed := range []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc"} {
		add(cluster.Setting[string]{Value: fixed, Default: true})
	}
	add(following(facts.Domain, "kubernetes.default.svc."+facts.Domain.Value))
	add(following(facts.Services, cluster.NthAddress(facts.Services.Value[0], 1).String()))
	address, endpoint := s.AdvertiseAddress(), Lookup(s.Cluster.Place, "controlPlaneEndpoint")
	add(SettingAt(address.Place, address.Text))
	host, _ := spec.SplitEndpoint(endpoint.Text)
	add(SettingAt(endpoint.Place, host))
	for _, item := range listed.Items() {
		add(SettingAt(item, item.Node().Text()))
	}
	return SettingAt(listed, sans)
}

// following returns a value that follows from a setting, at that setting's place.
func following[T any](from cluster.Setting[T], value string) cluster.Setting[string] {
	return cluster.Setting[string]{Value: value, Default: from.Default, Field: from.Field, Position: from.Position}
}

// kubeletFacts returns what is written in the KubeletConfiguration, with kubeadm's own cgroup driver.
func (s Setup) kubeletFacts() cluster.KubeletFacts {
	kubelet := s.Kubelet.Config(0).Facts().Kubelet
	const key, systemdFrom = "cgroupDriver", 22
	if s.DecidesCluster && !IsSet(s.Kubelet.Key(key)) && !s.Patched() && (s.Release == 0 || s.Release >= systemdFrom) {
		kubelet.CgroupDriver = cluster.Setting[string]{Value: "systemd", Default: true, Field: key, Position: s.position()}
	}
	return kubelet
}

// addJoinFacts is for a file that only joins.
func (s Setup) addJoinFacts(facts *cluster.Facts) {
	facts.Joins = factOf(Lookup(s.Join.Place, "discovery", "bootstrapToken", "apiServerEndpoint"), func(g Value) (string, bool) { return g.Text, g.IsSet })
	if at := s.Join.Key("controlPlane"); at.Node().Kind() == yamltree.KindMapping {
		facts.JoinsControlPlane = cluster.Setting[bool]{Value: true, Field: at.Path(), Position: at.KeyPosition()}
	}
}

// proxy is known only if the file turns kube-proxy off.
func (s Setup) proxy() cluster.Setting[bool] {
	switch {
	case s.Skips("addon/kube-proxy"):
		return SettingAt(s.Init.Key("skipPhases"), false)
	case !s.RunsAddon("kube-proxy", "proxy"):
		return SettingAt(s.Cluster.Key("proxy", "disabled"), false)
	}
	return cluster.Setting[bool]{}
}
