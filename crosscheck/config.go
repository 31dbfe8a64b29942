package crosscheck

import (
	"net/netip"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// settings are what the checks need to know of a cluster. A kubeadm config has
// them as it is, and [k3sSettings] gives them for k3s and RKE2.
type settings interface {
	PodSubnets() (subnets, error)
	ServiceSubnets() (subnets, error)
	DNSDomain() (cluster.Setting[string], error)
	ClusterDomain() (cluster.Setting[string], error)
	ClusterDNS() (cluster.Setting[[]netip.Addr], error)
	AdvertiseAddress() (cluster.Setting[netip.Addr], error)
	BindPort() (cluster.Setting[uint16], error)
	ControlPlaneEndpoint() (cluster.Setting[string], error)
	EffectiveSANs() (sans []cluster.Setting[string], complete bool, err error)
	Arg(c kubeadmcfg.Component, name string) ([]cluster.Setting[string], error)
}

// A config is the cluster's settings, with what differs between the programs
// that read them. Its settings are nil if no config was given.
type config struct {
	settings
	terms
	// file is what findings call the config, whatever name it was read under, and
	// unnamed is what they call it if it has no name at all.
	file, unnamed string
	// sanFields are the fields that a missing SAN belongs in, the best first.
	sanFields []string
	// excuse says why the server may have a SAN that the config lacks, or is empty.
	excuse func(hostport.Host) string
	// The rules for a kubelet's domain and DNS address that are not the cluster's.
	domainRule, dnsRule errtypes.Rule
}

// terms are the words that findings use for a kind of config.
type terms struct {
	noun      string // such as "kubeadm config"
	whole     string // the config that has the cluster's settings, and not only a node's
	program   string
	sanKey    string
	stale     string // why a certificate may lack a SAN of the config
	reissue   string // how to get a certificate with the config's SANs
	renew     string
	advertise string // what to do about a public address
}

func (c *checker) kubeadmConfig() config {
	k := config{
		file: c.Names.Kubeadm, unnamed: "kubeadm", sanFields: []string{"apiServer.certSANs", "controlPlaneEndpoint", ""},
		domainRule: ruleKubeadmDomain, dnsRule: ruleKubeadmDNS,
		terms: terms{
			noun: "kubeadm config", whole: "the kubeadm config that the cluster was made with", program: "kubeadm", sanKey: "apiServer.certSANs",
			stale: "kubeadm keeps a certificate that exists",
			// Without the config, kubeadm would leave out its SANs.
			reissue: `on each control-plane node, move apiserver.crt and apiserver.key away, ` +
				`run "kubeadm init phase certs apiserver --config FILE" with that node's kubeadm config, and restart the API server`,
			renew:     `renew it, for example with "kubeadm certs renew apiserver", and restart the API server`,
			advertise: "advertise the node's private address, and put the public one in controlPlaneEndpoint or apiServer.certSANs",
		},
		excuse: func(host hostport.Host) string {
			if c.mayBeTheNode(host) {
				return "it is the node's own name or address"
			}
			return ""
		},
	}
	if c.Kubeadm != nil {
		k.settings = c.Kubeadm
	}
	return k
}
