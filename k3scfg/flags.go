package k3scfg

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Distro is the program that reads a config: k3s or RKE2.
type Distro string

// The programs.
const (
	K3s  Distro = "k3s"
	RKE2 Distro = "rke2"
)

// A flag is a key that at least one release of the programs reads.
type flag struct {
	only   Distro // empty if both have it
	server bool   // an agent ignores it
	form   form
	judge  judge // nil if any text will do
}

type form uint8

const (
	single    form = iota
	list           // it may be repeated
	commaList      // each of its values is also split at commas
)

// A judge returns nil, or a finding that has no rule or place yet.
type judge func(text string) *errtypes.Finding

var flags = sync.OnceValue(func() map[string]flag {
	all := map[string]flag{}
	add := func(only Distro, server bool) func(form, judge, string) {
		return func(form form, judge judge, names string) {
			for _, name := range strings.Fields(names) {
				all[name] = flag{only, server, form, judge}
			}
		}
	}
	node, server := add("", false), add("", true)
	node(single, nil, `config c data-dir d vmodule log l token t token-file s i node-name image-credential-provider-bin-dir
		image-credential-provider-config container-runtime-endpoint default-runtime snapshotter private-registry pause-image resolv-conf
		system-default-registry bind-address`)
	node(single, boolean, `debug alsologtostderr with-node-id selinux protect-kernel-defaults disable-default-registry-endpoint
		nonroot-devices enable-pprof disable-apiserver-lb`)
	node(single, integer, "v")
	node(single, port, "lb-server-port")
	node(single, optional(joinURL), "server")
	node(list, nil, "kubelet-arg kube-proxy-arg node-label node-taint airgap-extra-registry")
	node(commaList, optional(address), "node-ip node-external-ip")
	node(commaList, nil, "node-internal-dns node-external-dns")

	server(single, nil, `write-kubeconfig o write-kubeconfig-group write-kubeconfig-name agent-token agent-token-file cluster-reset-restore-path helm-job-image
		servicelb-namespace datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile secrets-encryption-provider
		etcd-snapshot-name etcd-snapshot-dir etcd-snapshot-schedule-cron etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-access-key
		etcd-s3-secret-key etcd-s3-session-token etcd-s3-bucket etcd-s3-bucket-lookup-type etcd-s3-region etcd-s3-folder etcd-s3-proxy
		etcd-s3-config-secret write-kubeconfig-mode`)
	server(single, boolean, `tls-san-security cluster-reset secrets-encryption embedded-registry supervisor-metrics disable-agent
		disable-apiserver disable-controller-manager disable-scheduler disable-etcd disable-cloud-controller disable-kube-proxy
		etcd-expose-metrics etcd-disable-snapshots etcd-snapshot-compress etcd-s3 etcd-s3-skip-ssl-verify etcd-s3-insecure`)
	server(single, integer, "etcd-snapshot-retention etcd-s3-retention")
	server(single, kubevalue.Duration, "etcd-s3-timeout etcd-snapshot-reconcile-interval")
	server(single, optional(address), "advertise-address")
	server(single, optional(domain), keyDomain)
	server(single, kubevalue.PortRange, keyNodePorts)
	server(single, oneOf("agent", "cluster", "pod", "disabled"), "egress-selector-mode")
	server(list, nil, "kube-apiserver-arg kube-controller-manager-arg kube-scheduler-arg kube-cloud-controller-manager-arg etcd-arg helm-controller-arg")
	server(commaList, nil, "disable")
	server(commaList, optional(san), keySANs)
	server(commaList, cidr, keyPods+" "+keyServices)
	server(commaList, address, keyDNS)

	node, server = add(K3s, false), add(K3s, true)
	node(single, nil, "flannel-iface flannel-conf flannel-cni-conf vpn-auth vpn-auth-file image-service-endpoint")
	node(single, boolean, "docker rootless prefer-bundled-bin")
	server(single, nil, "default-local-storage-path apiserver-bind-address")
	server(single, boolean, "cluster-init flannel-ipv6-masq flannel-external-ip disable-network-policy disable-helm-controller kine-tls")
	server(single, port, "https-listen-port advertise-port supervisor-port apiserver-port")
	server(single, optional(flannelBackend), "flannel-backend")
	server(list, nil, "kube-controller-arg kube-cloud-controller-arg")

	node, server = add(RKE2, false), add(RKE2, true)
	node(single, nil, `profile audit-policy-file pod-security-admission-config-file cloud-provider-name cloud-provider-config kubelet-path
		runtime-image`)
	node(single, boolean, "node-name-from-cloud-provider-metadata")
	node(list, nil, "control-plane-resource-requests control-plane-resource-limits control-plane-probe-configuration")
	for _, pod := range strings.Fields("kube-apiserver kube-controller-manager kube-scheduler kube-proxy cloud-controller-manager etcd") {
		node(single, nil, pod+"-image")
		node(list, nil, pod+"-extra-mount "+pod+"-extra-env")
	}
	server(single, boolean, "enable-servicelb prime")
	server(commaList, oneOf("canal", "calico", "cilium", "flannel", "multus", "none"), "cni")
	server(commaList, nil, "ingress-controller")
	return all
})

const (
	keySANs      = "tls-san"
	keyPods      = "cluster-cidr"
	keyServices  = "service-cidr"
	keyDNS       = "cluster-dns"
	keyDomain    = "cluster-domain"
	keyNodeIP    = "node-ip"
	keyNodePorts = "service-node-port-range"
)

func optional(j judge) judge {
	return func(text string) *errtypes.Finding {
		if text == "" {
			return nil
		}
		return j(text)
	}
}

func oneOf(names ...string) judge {
	return func(text string) *errtypes.Finding {
		if slices.Contains(names, text) {
			return nil
		}
		return kubevalue.IsNot(text, "a known value", "use one of "+strings.Join(names, ", "))
	}
}

func boolean(text string) *errtypes.Finding {
	if _, err := strconv.ParseBool(text); err != nil {
		return kubevalue.IsNot(text, "a boolean", "write true or false")
	}
	return nil
}

func integer(text string) *errtypes.Finding {
	if _, err := strconv.ParseInt(text, 0, 64); err != nil {
		return kubevalue.IsNot(text, "a whole number", "")
	}
	return nil
}

// port allows 0, which stands for the default.
func port(text string) *errtypes.Finding {
	if _, err := strconv.ParseUint(text, 0, 16); err != nil {
		return &errtypes.Finding{Reason: errtypes.InvalidPort, Message: phrase.Quote(text) + " is not a port", Hint: "give a number up to 65535"}
	}
	return nil
}

func address(text string) *errtypes.Finding {
	if _, err := netip.ParseAddr(text); err != nil {
		return kubevalue.IsNot(text, "an IP address", "write it like 10.0.0.2 or fd00::2, without spaces")
	}
	return nil
}

func cidr(text string) *errtypes.Finding {
	if _, err := netip.ParsePrefix(text); err != nil {
		return kubevalue.IsNot(text, "an address range", "write it like 10.42.0.0/16 or fd00:42::/56, without spaces")
	}
	return nil
}

func parseSAN(text string) (hostport.Host, error) {
	return hostport.ParseHost(text, hostport.Options{Wildcard: true, Resolvable: true})
}

// san gives a warning, because the programs start with any name.
func san(text string) *errtypes.Finding {
	if _, err := parseSAN(text); err != nil {
		f := errtypes.FindingsOf(err)[0]
		f.Severity = errtypes.Warning
		return &f
	}
	return nil
}

func domain(text string) *errtypes.Finding {
	if host, err := hostport.ParseHost(text, hostport.Options{Resolvable: true}); err != nil || host.Addr().IsValid() {
		return kubevalue.IsNot(text, "a DNS name", "write it like cluster.local")
	}
	return nil
}

func flannelBackend(text string) *errtypes.Finding {
	name, _, _ := strings.Cut(text, "=") // Older releases take options after it.
	if name == "ipsec" || name == "wireguard" {
		return &errtypes.Finding{
			Severity: errtypes.Warning, Reason: errtypes.InvalidValue, Message: "only old releases of k3s have the backend " + name, Hint: "use wireguard-native",
		}
	}
	if name == "tailscale" { // It is chosen through vpn-auth.
		return nil
	}
	return oneOf("vxlan", "host-gw", "wireguard-native", "none")(name)
}

func joinURL(text string) *errtypes.Finding {
	if u, err := url.Parse(text); err != nil || u.Scheme != "https" || u.Hostname() == "" {
		return &errtypes.Finding{
			Reason: errtypes.InvalidURL, Message: phrase.QuoteAddress(text) + " is not an https URL",
			Hint: "write it like https://HOST:6443 for k3s, or https://HOST:9345 for RKE2",
		}
	}
	return nil
}
