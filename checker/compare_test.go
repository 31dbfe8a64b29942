package checker_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func flannelFor(network string) string {
	return configMap("kube-flannel-cfg", "net-conf.json", `{"Network": "`+network+`", "Backend": {"Type": "vxlan"}}`)
}

func calicoFor(pool string) string {
	return "apiVersion: operator.tigera.io/v1\nkind: Installation\nspec:\n  calicoNetwork:\n    ipPools: [{cidr: " + pool + "}]\n"
}

func chart(kind, name, values string) string {
	return "kind: " + kind + "\nmetadata: {name: " + name + "}\nspec:\n  chart: " + name + "\n  valuesContent: |\n" + indent(values, 4)
}

const withPods = cluster + "networking: {podSubnet: 10.244.0.0/16}\n"

func TestThePluginsRanges(t *testing.T) {
	const node = "cluster-init: true\nflannel-backend: none\nnode-ip: 10.0.0.2\n"
	const calicoNode = "kind: DaemonSet\nmetadata: {name: calico-node}\nspec: {template: {spec: {containers: [{env: [{name: CALICO_IPV4POOL_CIDR, value: 192.168.0.0/16}]}]}}}\n"
	const flux = "kind: HelmRelease\nspec:\n  chart: {spec: {chart: cilium}}\n  values:\n    ipam: {operator: {clusterPoolIPv4PodCIDRList: [10.0.0.0/16]}}\n"
	run(t, map[string]scenario{
		"Flannel, wider":         {files: files{"k": withPods, "f": flannelFor("10.0.0.0/8")}},
		"Flannel, a placeholder": {files: files{"k": withPods, "f": flannelFor("${POD_CIDR}")}},
		"Flannel, other folder":  {files: files{"a/k": withPods, "b/f": flannelFor("10.1.0.0/16")}},
		"two plugins":            {files: files{"k": withPods, "f": flannelFor("10.1.0.0/16"), "c": calicoFor("10.2.0.0/16")}, skipped: "several network plugins"},
		"two clusters":           {files: files{"k": withPods, "l": cluster, "f": flannelFor("10.1.0.0/16")}, skipped: "several clusters"},
		"not the distribution's": {files: files{"config.yaml": "cluster-init: true\n", "c": calicoFor("10.2.0.0/16")}},
		"Calico, inside":         {files: files{"k": withPods, "c": calicoFor("10.244.0.0/18")}},
		"Calico, no subnet":      {files: files{"k": cluster, "c": calicoFor("10.244.0.0/18")}, want: "k:1 cluster/no-pod-subnet"},
		"Calico by manifest":     {files: files{"k": withPods, "c": calicoNode}, want: "c:3 cluster/cni-range"},
		"a pool among Services":  {files: files{"k": withPods, "p": "apiVersion: projectcalico.org/v3\nkind: IPPool\nspec: {cidr: 10.100.0.0/16}\n"}, want: "p:3 cluster/cni-overlap"},
		"a pool for balancers":   {files: files{"k": withPods, "p": "apiVersion: projectcalico.org/v3\nkind: IPPool\nspec: {cidr: 10.100.0.0/16, allowedUses: [LoadBalancer]}\n"}},
		"Cilium's default":       {files: files{"config.yaml": node, "c": chart("HelmChart", "cilium", "debug: {}\n")}, want: "c:6 cluster/cni-overlap"},
		"Cilium by node ranges":  {files: files{"config.yaml": node, "c": chart("HelmChart", "cilium", "ipam: {mode: kubernetes}\n")}},
		"Cilium by Flux":         {files: files{"config.yaml": node, "c": flux}, want: "c:5 cluster/cni-overlap"},
		"an agent in the pool":   {files: files{"a.yaml": "cluster-init: true\nflannel-backend: none\n", "b.yaml": "server: https://a.test:6443\nnode-ip: 10.0.0.3\nnode-label: [a=b]\ntoken: x\n", "c": flux}, want: "c:5 cluster/cni-overlap"},
	})
}

func TestOnlyFilesOfOneClusterConflictWithAnError(t *testing.T) {
	other := flannelFor("10.1.0.0/16")
	for name, tc := range map[string]struct {
		files files
		fails bool
	}{
		"side by side":        {files{"k": withPods, "f": other}, true},
		"Calico's operator":   {files{"k": withPods, "f": calicoFor("192.168.0.0/16")}, true},
		"for the first nodes": {files{"k": withPods, "f": flannelFor("10.244.0.0/20")}, false},
		"one of two variants": {files{"k": withPods, "f": other, "g": flannelFor("10.244.0.0/16")}, false},
		"beside a script":     {files{"up.sh": "kubeadm init --pod-network-cidr 10.244.0.0/16\n", "f": other}, false},
		"a default of k3s":    {files{"config.yaml": "cluster-init: true\n", "f": other}, false},
	} {
		result := check(t, tc.files, checker.Options{})
		assert.Regexp(t, `^f:\d+ cluster/cni-range$`, summary(result.Findings), name)
		assert.Equal(t, tc.fails, result.Failed(), name)
	}
}

func TestSomethingMustReplaceKubeProxy(t *testing.T) {
	const config, manifest, off = "etc/rancher/rke2/config.yaml", "var/lib/rancher/rke2/server/manifests/c", "disable-kube-proxy: true\n"
	const noProxy = withPods + "proxy: {disabled: true}\n"
	cilium := func(values string) string { return chart("HelmChartConfig", "rke2-cilium", values) }
	run(t, map[string]scenario{
		"Canal":            {files: files{config: off}, want: config + ":1 cluster/no-service-proxy"},
		"another plugin":   {files: files{config: off + "cni: none\n"}},
		"no API address":   {files: files{config: off + "cni: cilium\n", manifest: cilium("kubeProxyReplacement: true\n")}, want: manifest + ":6 cluster/no-service-proxy"},
		"other values":     {files: files{config: off + "cni: cilium\n", manifest: cilium("debug: {}\n")}, want: config + ":1 cluster/no-service-proxy"},
		"values elsewhere": {files: files{config: off + "cni: cilium\n", "charts/c": cilium("kubeProxyReplacement: true\n")}},
		"Calico's eBPF":    {files: files{config: off + "cni: calico\n", manifest: chart("HelmChartConfig", "rke2-calico", "installation: {calicoNetwork: {linuxDataplane: BPF}}\n")}},
		"kubeadm alone":    {files: files{"k": noProxy}},
		"with Flannel":     {files: files{"k": noProxy, "f": flannelFor("10.244.0.0/16")}, want: "k:5 cluster/no-service-proxy"},
		"run by hand":      {files: files{"k": noProxy, "f": flannelFor("10.244.0.0/16"), "p": pod("r.test/kube-proxy:v1.32.3", "kube-proxy")}},
	})
	named := check(t, files{config: off + "cni: cilium\n"}, checker.Options{Inputs: []checker.Input{{Path: config}}})
	assert.Empty(t, named.Findings, "the chart's values may be in a file that was not named")
}

func TestCgroupDrivers(t *testing.T) {
	const (
		toml = "etc/containerd/config.toml"
		v2   = "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc]\nruntime_type = \"io.containerd.runc.v2\"\n"
		v3   = "version = 3\n[plugins.\"io.containerd.cri.v1.runtime\".containerd.runtimes.runc]\nruntime_type = \"io.containerd.runc.v2\"\n"
		want = toml + ":2 cluster/cgroup-driver"
	)
	old := strings.NewReplacer("1.32", "1.30", "v1beta4", "v1beta3").Replace(cluster)
	run(t, map[string]scenario{
		"kubeadm's default":    {files: files{"k": cluster, toml: v2}, want: want},
		"the kubelet asks":     {files: files{"k": cluster, toml: v3}},
		"too old to ask":       {files: files{"k": old, toml: v3}, want: want},
		"told not to ask":      {files: files{"k": cluster + "---\n" + kubelet + "featureGates: {KubeletCgroupDriverFromCRI: false}\n", toml: v3}, want: want},
		"both cgroupfs":        {files: files{"k": old, "var/lib/kubelet/config.yaml": kubelet + "cgroupDriver: cgroupfs\n", toml: v2}},
		"a lone kubelet":       {files: files{"var/lib/kubelet/config.yaml": kubelet + "cgroupDriver: systemd\n", toml: v2}, want: want},
		"kubelets that differ": {files: files{"a": kubelet + "cgroupDriver: systemd\n", "b": kubelet + "cgroupDriver: cgroupfs\n", toml: v2}},
	})
}

func TestANodesFilesAgainstTheCluster(t *testing.T) {
	join := func(endpoint string) string {
		return "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\nnodeRegistration: {criSocket: \"unix:///run/c.sock\"}\ndiscovery:\n  bootstrapToken:\n    apiServerEndpoint: " + endpoint +
			"\n    token: exampl.0000000000000000\n    caCertHashes: [sha256:" + strings.Repeat("ab", 32) + "]\n"
	}
	const endpoint = cluster + "controlPlaneEndpoint: api.test:6443\n"
	server := func(flags ...string) string {
		return "[Service]\nExecStart=/bin/kube-apiserver --etcd-servers=http://127.0.0.1:2379 --service-account-key-file=/a --service-account-signing-key-file=/b " + strings.Join(flags, " ") + "\n"
	}
	const a, b = "--service-account-issuer=https://a.test", "--service-account-issuer=https://b.test"
	run(t, map[string]scenario{
		"the kubelet's DNS":       {files: files{"k": cluster, "l": kubelet + "clusterDNS: [10.43.0.10]\n"}, want: "l:3 cluster/dns-address"},
		"the kubelet's domain":    {files: files{"k": cluster, "l": kubelet + "clusterDomain: other.test\n"}, want: "l:3 cluster/domain-mismatch"},
		"a sound kubelet":         {files: files{"k": cluster, "l": kubelet + "clusterDNS: [10.96.0.10]\nclusterDomain: cluster.local\n"}},
		"with only a unit":        {files: files{"a.service": server(a, "--service-cluster-ip-range=10.32.0.0/24"), "l": kubelet + "clusterDNS: [10.96.0.10]\n"}, want: "l:3 cluster/dns-address"},
		"a join to another name":  {files: files{"k": endpoint, "j": join("lb.example.com:6443")}, want: "j:6 cluster/name-not-in-sans"},
		"a join to any server":    {files: files{"k": endpoint, "j": join("10.0.0.7:6443")}},
		"a worker's join":         {files: files{"k": cluster, "j": join("10.0.0.7:6443")}},
		"two issuers":             {files: files{"a.service": server(a), "b.service": server(b)}, want: "b.service:2 cluster/issuer-mismatch"},
		"each accepts both":       {files: files{"a.service": server(a, b), "b.service": server(b, a)}},
		"issuers of two clusters": {files: files{"cluster1/a.service": server(a), "cluster2/a.service": server(b)}},
	})
}

func TestCopiesOfAStaticPod(t *testing.T) {
	text := strings.Replace(pod("r.test/kube-scheduler:v1.32.3", "kube-scheduler"), "{}", "{name: s}", 1)
	const dir = "etc/kubernetes/manifests/"
	run(t, map[string]scenario{
		"on a node":     {files: files{dir + "a.yaml": text, dir + "other.yaml": text}, want: dir + "other.yaml:3 pod/duplicate-manifest"},
		"left by patch": {files: files{dir + "a.yaml": text, dir + "a.yaml.orig": text}, want: dir + "a.yaml.orig:3 pod/duplicate-manifest"},
		"hidden":        {files: files{dir + "a.yaml": text, dir + ".a.yaml": text}},
		"variants":      {files: files{"manifests/cp1.yaml": text, "manifests/cp2.yaml": text}},
	})
}

func TestNamesThatTheCacheKeepsFromCoreDNS(t *testing.T) {
	dns := func(plugin, zone, upstream string) files {
		block := func(zone, to string) string {
			return zone + " {\n    bind 169.254.20.10\n    forward . " + to + "\n}\n"
		}
		cache := block("cluster.local", "10.96.0.10") + block(zone, "10.96.0.10") + block(".", upstream)
		return files{"Corefile": strings.Replace(sound, "    forward", "    "+plugin+"\n    forward", 1), "cache.Corefile": cache}
	}
	const want = "Corefile:3 cluster/cache-bypasses-coredns"
	run(t, map[string]scenario{
		"a rewrite":       {files: dns("rewrite name db.corp.test db.default.svc.cluster.local", "in-addr.arpa", "/etc/resolv.conf"), want: want},
		"a forward":       {files: dns("forward corp.test 10.1.0.2", "in-addr.arpa", "192.0.2.53"), want: want},
		"passed by zone":  {files: dns("forward a.corp.test 10.1.0.2", "corp.test", "/etc/resolv.conf")},
		"all is passed":   {files: dns("forward corp.test 10.1.0.2", "in-addr.arpa", "10.96.0.10")},
		"nothing its own": {files: dns("log", "in-addr.arpa", "/etc/resolv.conf")},
	})
}

func TestAFirewallIsJudgedByTheConfigBesideIt(t *testing.T) {
	firewall := func(rules string) string {
		return "table inet t {\n chain c {\n  type filter hook input priority 0; policy drop\n  ip saddr 10.42.0.0/16 accept\n" +
			"  meta l4proto { tcp, udp } th dport { 6443, 10250, 30000-32767 } accept\n  " + rules + "\n }\n}\n"
	}
	const one, ha = "tls-san: [a.test]\ndefault-local-storage-path: /data\nnode-ip: 192.168.1.10\n", "cluster-init: true\n"
	for name, tc := range map[string]struct{ config, rules, blocked string }{
		"the overlay":      {one, "", "vxlan"},
		"its backend":      {one + "flannel-backend: wireguard-native\n", "udp dport 8472 accept", "wireguard"},
		"SQLite":           {one, "udp dport 8472 accept", ""},
		"etcd":             {ha, "udp dport 8472 accept", "etcd"},
		"the nodes' range": {one, "ip saddr 192.168.1.0/24 accept", ""},
		"another range":    {one, "ip saddr 192.168.7.0/24 accept", "vxlan"},
		"no address":       {ha, "ip saddr 192.168.7.0/24 accept", ""},
	} {
		result := check(t, files{"config.yaml": tc.config, "f.nft": firewall(tc.rules)}, checker.Options{})
		var flows []string
		for _, f := range result.Findings {
			flows = append(flows, f.Field)
		}
		assert.Equal(t, tc.blocked, strings.Join(flows, " "), name)
		assert.False(t, result.Failed(), name)
	}
}

func TestPoolsOfWorkersMustReachEachOther(t *testing.T) {
	groups := func(bAdmits string) string {
		group := func(id, peers string) string {
			const all = `[{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}]`
			pairs := `{"GroupId": "` + strings.Join(strings.Fields(peers), `"}, {"GroupId": "`) + `"}`
			return `{"GroupId": "` + id + `", "IpPermissionsEgress": ` + all + `, "IpPermissions": [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "192.0.2.0/24"}], "UserIdGroupPairs": [` + pairs + `]}]}`
		}
		return `{"SecurityGroups": [` + group("sg-c", "sg-c sg-a sg-b") + "," + group("sg-a", "sg-c sg-a sg-b") + "," + group("sg-b", bAdmits) + "]}"
	}
	const settings = "distro: k3s\nvpcCIDRs: [10.0.0.0/16]\nadminCIDRs: [192.0.2.0/24]\nroles: {control-plane: [sg-c]}\nworkerPools: {a: [sg-a], b: [sg-b]}\n"
	assert.NoError(t, check(t, files{".clustercfg.yaml": settings, "g.json": groups("sg-c sg-a sg-b")}, checker.Options{}).Err())
	assert.ErrorContains(t, check(t, files{".clustercfg.yaml": settings, "g.json": groups("sg-c sg-b")}, checker.Options{}).Err(), "worker/a to worker/b")
}
