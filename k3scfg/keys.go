package k3scfg

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A Distro is the program that reads a config: [K3s] or [RKE2].
type Distro = cluster.Distro

// The programs.
const (
	K3s  = cluster.K3s
	RKE2 = cluster.RKE2
)

// A flag is a key that at least one release of the programs reads.
type flag struct {
	only   Distro // empty if both have it
	server bool   // an agent ignores it
	form   form
	judge  schema.Judge // nil if any text will do
}

type form uint8

const (
	single    form = iota
	list           // it may be repeated
	commaList      // each of its values is also split at commas
)

// otherNames gives the short or former name under which a key is read too.
var otherNames = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"config": "c", "data-dir": "d", "log": "l", "token": "t", "server": "s", keyNodeIP: "i", "write-kubeconfig": "o",
		"kube-controller-manager-arg": "kube-controller-arg", "kube-cloud-controller-manager-arg": "kube-cloud-controller-arg",
	}
})

// flags follows pkg/cli/cmds/server.go and agent.go of both programs, and root.go of RKE2.
var flags = sync.OnceValue(func() map[string]flag {
	all := map[string]flag{}
	add := func(only Distro, server bool) func(form, schema.Judge, string) {
		return func(form form, judge schema.Judge, names string) {
			for _, name := range strings.Fields(names) {
				all[name] = flag{only, server, form, judge}
			}
		}
	}
	node, server := add("", false), add("", true)
	node(single, nil, `config data-dir vmodule log token token-file node-name image-credential-provider-bin-dir
		image-credential-provider-config container-runtime-endpoint default-runtime snapshotter private-registry pause-image resolv-conf
		system-default-registry bind-address`)
	node(single, boolean, `debug alsologtostderr with-node-id selinux protect-kernel-defaults disable-default-registry-endpoint
		nonroot-devices enable-pprof`)
	node(single, integer, "v")
	node(single, port, "lb-server-port")
	node(single, schema.Optional(joinURL), "server")
	node(list, nil, "kubelet-arg kube-proxy-arg node-label node-taint airgap-extra-registry")
	node(commaList, schema.Optional(address), "node-ip node-external-ip")
	node(commaList, nil, "node-internal-dns node-external-dns")

	server(single, nil, `write-kubeconfig write-kubeconfig-group write-kubeconfig-name agent-token agent-token-file cluster-reset-restore-path helm-job-image
		servicelb-namespace datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile secrets-encryption-provider
		etcd-snapshot-name etcd-snapshot-dir etcd-snapshot-schedule-cron etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-access-key
		etcd-s3-secret-key etcd-s3-session-token etcd-s3-bucket etcd-s3-bucket-lookup-type etcd-s3-region etcd-s3-folder etcd-s3-proxy
		etcd-s3-config-secret write-kubeconfig-mode`)
	server(single, boolean, `tls-san-security cluster-reset secrets-encryption embedded-registry supervisor-metrics disable-agent
		disable-apiserver disable-controller-manager disable-scheduler disable-etcd disable-cloud-controller disable-kube-proxy
		etcd-expose-metrics etcd-disable-snapshots etcd-snapshot-compress etcd-s3 etcd-s3-skip-ssl-verify etcd-s3-insecure`)
	server(single, integer, "etcd-snapshot-retention etcd-s3-retention")
	server(single, kubevalue.Duration, "etcd-s3-timeout etcd-snapshot-reconcile-interval")
	server(single, schema.Optional(address), "advertise-address")
	server(single, schema.Optional(domain), keyDomain)
	server(single, kubevalue.PortRange, keyNodePorts)
	server(single, schema.OneOf("agent", "cluster", "pod", "disabled"), "egress-selector-mode")
	server(list, nil, "kube-apiserver-arg kube-controller-manager-arg kube-scheduler-arg kube-cloud-controller-manager-arg etcd-arg helm-controller-arg")
	server(commaList, nil, "disable")
	server(commaList, schema.Optional(san), keySANs)
	server(commaList, cidr, keyPods+" "+keyServices)
	server(commaList, address, keyDNS)

	node, server = add(K3s, false), add(K3s, true)
	node(single, nil, "flannel-iface flannel-conf flannel-cni-conf vpn-auth vpn-auth-file image-service-endpoint")
	node(single, boolean, "docker rootless prefer-bundled-bin disable-apiserver-lb")
	server(single, nil, "default-local-storage-path apiserver-bind-address")
	server(single, boolean, "cluster-init flannel-ipv6-masq flannel-external-ip disable-network-policy disable-helm-controller kine-tls")
	server(single, port, "https-listen-port advertise-port supervisor-port apiserver-port")
	server(single, schema.Optional(flannelBackend), "flannel-backend")
	server(list, nil, "kube-controller-arg kube-cloud-controller-arg")

	node, server = add(RKE2, false), add(RKE2, true)
	node(single, nil, `profile audit-policy-file pod-security-admission-config-file cloud-provider-name cloud-provider-config kubelet-path
		runtime-image`)
	node(single, boolean, "node-name-from-cloud-provider-metadata")
	node(commaList, schema.Optional(podResource), "control-plane-resource-requests control-plane-resource-limits")
	node(commaList, schema.Optional(podProbe), "control-plane-probe-configuration")
	for _, pod := range staticPods() {
		node(single, nil, pod+"-image")
		node(list, nil, pod+"-extra-mount "+pod+"-extra-env")
	}
	server(single, boolean, "enable-servicelb prime")
	server(commaList, schema.OneOf("canal", "calico", "cilium", "flannel", "multus", "none"), "cni")
	server(commaList, schema.Optional(ingressController), "ingress-controller")

	for key, name := range otherNames() {
		if len(name) == 1 {
			all[name] = all[key]
		}
	}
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

// distro returns the program that reads the files, or "" if nothing tells. sure is false
// if only the keys suggest it.
func (f *File) distro() (d Distro, sure bool) {
	if len(f.all()) == 0 {
		return "", false
	}
	if f.inferred {
		return f.opts.Check.Distro, false
	}
	if d := cmp.Or(f.opts.Check.Distro, f.distroByPath()); d != "" {
		return d, true
	}
	return f.distroByKeys(), false
}

func (f *File) distroByPath() Distro {
	for _, stream := range f.all() {
		for _, d := range []Distro{K3s, RKE2} {
			if strings.Contains(filepath.ToSlash(stream.Source().Name()), "rancher/"+string(d)+"/config.yaml") {
				return d
			}
		}
	}
	return ""
}

// distroByKeys returns the only program that the keys and values point to.
func (f *File) distroByKeys() Distro {
	signs := map[Distro]bool{}
	for e := range f.entries() {
		signs[flags()[e.key].only] = true
	}
	signs[RKE2] = signs[RKE2] || f.joinPort() == rke2JoinPort ||
		slices.ContainsFunc(f.values("disable"), func(v value) bool { return strings.HasPrefix(v.text, "rke2-") })
	switch {
	case signs[K3s] == signs[RKE2]:
		return ""
	case signs[K3s]:
		return K3s
	}
	return RKE2
}

// reads reports whether the program has a key, or may have.
func (f *File) reads(key string) bool {
	flag, known := flags()[key]
	if !known || flag.only == "" {
		return known
	}
	d, _ := f.distro()
	return d == "" || d == flag.only
}
