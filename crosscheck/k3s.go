package crosscheck

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func (c *checker) k3sConfig() config {
	const restart = "restart k3s or RKE2 on each server"
	return config{
		settings: k3sSettings{c.K3s}, unnamed: "config.yaml", sanFields: []string{"tls-san", ""}, excuse: c.k3sExcuse,
		domainRule: ruleDomain, dnsRule: ruleDNSAddress,
		terms: terms{
			noun: "config.yaml", whole: "the config.yaml of a server", program: "the server", sanKey: "tls-san",
			stale: "a server reads tls-san only when it starts", reissue: restart, renew: restart + ", which renews it",
			advertise: "put the node's private address in node-ip, and the public one in node-external-ip or tls-san",
		},
	}
}

// k3sExcuse knows that a server also answers to the other servers' names and
// addresses, and that many get their flags from the install script.
func (c *checker) k3sExcuse(host hostport.Host) string {
	switch addr := host.Addr(); {
	case slices.ContainsFunc(c.K3s.Values("tls-san-security"), func(s cluster.Setting[string]) bool {
		on, err := strconv.ParseBool(s.Value)
		return err == nil && !on
	}):
		return "the server adds it on request, as it may with tls-san-security off"
	case len(c.K3s.Values("tls-san")) == 0:
		return "it is a server's own name or address, or --tls-san is on the command line"
	case !addr.IsValid() && c.mayBeTheNode(host),
		addr.IsValid() && (contains(c.VPC, addr) || len(c.VPC) == 0 && (addr.IsPrivate() || len(c.K3s.Values("node-ip")) == 0)):
		return "it is a server's own name or address"
	}
	return ""
}

// k3sSettings gives the settings of k3s or RKE2 in kubeadm's terms.
type k3sSettings struct{ file *k3scfg.File }

// ofServer converts a setting that only a server's config can tell.
func ofServer[T any](k k3sSettings, get func() (cluster.Setting[T], error)) (cluster.Setting[T], error) {
	if !k.file.IsServer() {
		return cluster.Setting[T]{}, &errtypes.Finding{Reason: errtypes.NotFound, Message: "the config has no key of a server"}
	}
	s, err := get()
	return cluster.Setting[T](s), err
}

func converted(values []cluster.Setting[string]) (all []cluster.Setting[string]) {
	for _, v := range values {
		all = append(all, cluster.Setting[string](v))
	}
	return all
}

func (k k3sSettings) PodSubnets() (subnets, error)     { return ofServer(k, k.file.PodSubnets) }
func (k k3sSettings) ServiceSubnets() (subnets, error) { return ofServer(k, k.file.ServiceSubnets) }

func (k k3sSettings) DNSDomain() (cluster.Setting[string], error) {
	return ofServer(k, k.file.DNSDomain)
}

// ClusterDomain is always the cluster's: the server hands it to each kubelet.
func (k k3sSettings) ClusterDomain() (cluster.Setting[string], error) { return k.DNSDomain() }

// ClusterDNS is empty, because the file's own check covers cluster-dns.
func (k3sSettings) ClusterDNS() (none cluster.Setting[[]netip.Addr], _ error) { return none, nil }

// ControlPlaneEndpoint is empty: no key names a load balancer of the API.
func (k3sSettings) ControlPlaneEndpoint() (none cluster.Setting[string], _ error) {
	return none, nil
}

// AdvertiseAddress returns node-ip, on which etcd listens. The key
// advertise-address may well be an address that the node does not have.
func (k k3sSettings) AdvertiseAddress() (own cluster.Setting[netip.Addr], _ error) {
	if values := k.file.Values("node-ip"); len(values) > 0 {
		own.Value, _ = netip.ParseAddr(values[0].Value) // The file's own check reports an error.
		own.Field, own.Position = values[0].Field, values[0].Position
	}
	return own, nil
}

func (k k3sSettings) BindPort() (cluster.Setting[uint16], error) {
	const key = "https-listen-port"
	if !k.file.IsServer() {
		_, err := k.DNSDomain()
		return cluster.Setting[uint16]{}, err
	}
	return override(cluster.Setting[uint16]{Value: 6443, Default: true, Field: key, Position: k.start()}, converted(k.file.Values(key)), hostport.ParsePort)
}

// start returns the position of a key that no file sets.
func (k k3sSettings) start() errtypes.Position {
	pods, _ := k.file.PodSubnets() // Only its file is used.
	return errtypes.Position{File: pods.Position.File}
}

func (k k3sSettings) EffectiveSANs() ([]cluster.Setting[string], bool, error) {
	domain, domainErr := k.DNSDomain()
	services, err := k.ServiceSubnets()
	if domainErr != nil {
		err = domainErr
	}
	if err != nil {
		return nil, false, err
	}
	sans := converted(k.file.Values("tls-san"))
	own := []string{
		"localhost", "127.0.0.1", "::1", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc." + domain.Value,
		services.Value[0].Addr().Next().String(),
	}
	for _, key := range []string{"node-name", "node-ip", "node-external-ip", "advertise-address", "bind-address"} {
		for _, v := range k.file.Values(key) {
			own = append(own, v.Value)
		}
	}
	for _, name := range own {
		sans = append(sans, cluster.Setting[string]{Value: name, Default: true, Position: domain.Position})
	}
	return sans, false, nil
}

func (k k3sSettings) Arg(c kubeadmcfg.Component, name string) ([]cluster.Setting[string], error) {
	switch {
	case c == kubeadmcfg.Kubelet:
		return converted(k.file.Arg(k3scfg.Kubelet, name)), nil
	case name == nodePortFlag:
		ports, err := ofServer(k, k.file.NodePorts)
		text := fmt.Sprintf("%d-%d", ports.Value.First, ports.Value.Last)
		return []cluster.Setting[string]{{Value: text, Field: ports.Field, Position: ports.Position}}, err
	}
	return nil, nil
}
