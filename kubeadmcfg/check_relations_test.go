package kubeadmcfg_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

// control returns a config for a first node at 10.0.0.5, with more lines for its
// InitConfiguration and its ClusterConfiguration, and more documents.
func control(node, body string, docs ...string) string {
	if !strings.Contains(node, "localAPIEndpoint") {
		node += "\nlocalAPIEndpoint: {advertiseAddress: 10.0.0.5}"
	}
	config := initDoc + "nodeRegistration:\n  name: cp1\n  criSocket: unix:///run/cri.sock\n" + node + "\n" + next + pinned + body + "\n"
	return strings.Join(append([]string{config}, docs...), next)
}

// flags returns "name=value" pairs as a list of extra arguments.
func flags(pairs ...string) string {
	var items []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		items = append(items, fmt.Sprintf("{name: %q, value: %q}", name, value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func withArgs(component string, pairs ...string) string {
	return component + ":\n  extraArgs: " + flags(pairs...) + "\n"
}

func withEtcd(pairs ...string) string { return "etcd: {local: {extraArgs: " + flags(pairs...) + "}}\n" }

func withKubeletArgs(pairs ...string) string { return "  kubeletExtraArgs: " + flags(pairs...) }

func withVolumes(volumes ...string) string {
	return "  extraVolumes: [{" + strings.Join(volumes, "}, {") + "}]\n"
}

const (
	pods       = "networking: {podSubnet: 10.244.0.0/16}\n"
	dualStack  = "networking: {podSubnet: \"10.244.0.0/16,fd00:10::/56\", serviceSubnet: \"10.96.0.0/16,fd00:20::/112\"}\n"
	firstValue = ".extraArgs[0].value"
	kubeletArg = "nodeRegistration.kubeletExtraArgs[0].value"
)

// An outcome is a config with all that Check says of it: "severity rule field"
// for each finding, and "skip what" for each skip.
type outcome struct{ config, want string }

func testOutcomes(t *testing.T, outcomes []outcome) {
	t.Helper()
	for _, o := range outcomes {
		report := evaluate(t, o.config)
		var got []string
		for _, f := range report.Findings {
			got = append(got, fmt.Sprint(f.Severity, " ", strings.TrimPrefix(string(f.Rule), "kubeadm/"), " ", f.Field))
		}
		for _, s := range report.Skipped {
			got = append(got, "skip "+s.What)
		}
		assert.Equal(t, o.want, strings.Join(got, "; "), "%s\n%v", o.config, report)
	}
}

// evaluate checks a config from a named source, and holds each finding to what
// all must have.
func evaluate(t *testing.T, config string) errtypes.Report {
	t.Helper()
	src, err := source.New("kubeadm.yaml", []byte(config))
	require.NoError(t, err)
	k, err := kubeadmcfg.Load(src)
	report := errtypes.Report{Findings: errtypes.FindingsOf(err)}
	if err == nil {
		report = k.Check(kubeadmcfg.CheckOptions{})
	}
	rules := slices.Concat(kubeadmcfg.CheckRules(), components.CheckRules(), input.Rules(), yamltree.Rules())
	for _, f := range report.Findings {
		assert.True(t, slices.ContainsFunc(rules, func(r errtypes.RuleInfo) bool { return r.Rule == f.Rule }), "no listed rule: %v", f)
		assert.Equal(t, "kubeadm.yaml", f.File, f)
		for _, fix := range f.Fixes {
			fixed, err := fix.Apply([]byte(config))
			require.NoError(t, err)
			for _, left := range parse(t, string(fixed)).Check(kubeadmcfg.CheckOptions{}).Findings {
				assert.False(t, left.Rule == f.Rule && left.Field == f.Field, "still there after its fix: %v", f)
			}
		}
	}
	for _, s := range report.Skipped {
		assert.Equal(t, "kubeadm.yaml", s.File, s)
	}
	return report
}

func TestNetworkRelations(t *testing.T) {
	const manager = "controllerManager"
	testOutcomes(t, []outcome{
		{control("", pods), ""},
		{control("", dualStack), ""},
		{control("", "networking: {podSubnet: 10.0.0.0/16}"), "warning subnet-overlap networking.podSubnet"},
		{control("localAPIEndpoint: {advertiseAddress: 10.100.0.5}", ""), "warning subnet-overlap networking.serviceSubnet"},
		{control("", `networking: {podSubnet: "fd00:10::/56"}`), "warning ip-family networking.podSubnet"},
		{control("", `networking: {serviceSubnet: "fd00:20::/112"}`), "error ip-family localAPIEndpoint.advertiseAddress"},
		{control("", withArgs("apiServer", "advertise-address=fd00::5")), "error ip-family apiServer" + firstValue},
		{control("", withArgs("apiServer", "advertise-address=fd00::5", "endpoint-reconciler-type=none")), ""},
		{control("", withArgs("apiServer", "service-cluster-ip-range=10.96.0.0/12")), ""},
		{control("", withArgs("apiServer", "service-cluster-ip-range=10.32.0.0/16")), "warning contradicting-arg apiServer" + firstValue},
		{control("", pods+withArgs(manager, "cluster-cidr=10.32.0.0/16")), "warning contradicting-arg controllerManager" + firstValue},
		{control("", pods, proxy+"clusterCIDR: 10.32.0.0/16\n"), "warning conflicting-documents clusterCIDR"},
		{control("", pods, proxy+"clusterCIDR: 10.240.0.0/12\n"), ""},

		{control("", withArgs(manager, "allocate-node-cidrs=true")), "error node-mask controllerManager" + firstValue},
		{control("", withArgs(manager, "allocate-node-cidrs=true", "cluster-cidr=10.32.0.0/16")), ""},
		{control("", dualStack+withArgs(manager, "node-cidr-mask-size=25")), "error node-mask controllerManager" + firstValue},
		{control("", dualStack+withArgs(manager, "node-cidr-mask-size=25", "allocate-node-cidrs=false")), ""},
		{control("", dualStack+withArgs(manager, "node-cidr-mask-size=25", "controllers=*,bootstrapsigner,-nodeipam")), "skip the value of --controllers"},
		{control("", dualStack+withArgs(manager, "node-cidr-mask-size-ipv4=25", "node-cidr-mask-size-ipv6=66")), ""},
		{control("", pods+withArgs(manager, "node-cidr-mask-size-ipv6=64")), "error node-mask controllerManager" + firstValue},
		{control("", pods+withArgs(manager, "node-cidr-mask-size-ipv4=25", "node-cidr-mask-size=25")), "error node-mask controllerManager" + firstValue},
		{control("", pods+withArgs(manager, "node-cidr-mask-size=15")), "error node-mask controllerManager" + firstValue},
		{control("", "networking: {podSubnet: 10.244.0.0/24}"), "warning small-pod-range networking.podSubnet"},
		{control("", "networking: {podSubnet: 10.244.0.0/24}\n"+withArgs(manager, "node-cidr-mask-size=26")), ""},
		{control("", pods, kubelet+"maxPods: 254\n"), ""},
		{control("", pods, kubelet+"maxPods: 255\n"), "warning small-pod-range maxPods"},

		{control("", "", kubelet+"clusterDNS: [10.96.0.10, 10.96.0.11]\nclusterDomain: Cluster.local.\n"), ""},
		{control("", "", kubelet+"clusterDNS: [10.96.0.11]\n"), "warning cluster-dns clusterDNS"},
		{control("", "dns: {disabled: true}", kubelet+"clusterDNS: [10.96.0.11]\n"), ""},
		{control("", "", kubelet+"clusterDNS: [10.96.0.10, 8.8.8.8]\n"), "warning cluster-dns clusterDNS"},
		{control("", dualStack, kubelet+"clusterDNS: [\"fd00:20::a\"]\n"), "warning cluster-dns clusterDNS"},
		{control("", "", kubelet+"clusterDNS: [169.254.20.10]\n"), "skip a link-local cluster DNS address"},
		{control("", "networking: {dnsDomain: k8s.test}", kubelet+"clusterDomain: cluster.local\n"), "warning cluster-domain clusterDomain"},
		{kubelet + "clusterDNS: [10.32.0.10]\nclusterDomain: k8s.test\n", ""},
	})
}

func TestPodRelations(t *testing.T) {
	const volume = "apiServer.extraVolumes"
	anonymous := withArgs("apiServer", "anonymous-auth=false")
	testOutcomes(t, []outcome{
		{control("", anonymous), "error failing-probe apiServer" + firstValue},
		{pinned + anonymous, "warning failing-probe apiServer" + firstValue},
		{control("patches: {directory: /p}", anonymous), "skip whether a setting suits the pod of the API server"},
		{control("skipPhases: [control-plane]", anonymous), "skip whether a setting suits the pod of the API server"},
		{control("", withArgs("apiServer", "authorization-mode=AlwaysAllow")), "error failing-probe apiServer" + firstValue},
		{control("", withArgs("apiServer", "secure-port=443")), "error failing-probe apiServer" + firstValue},
		{control("localAPIEndpoint: {bindPort: 443}", withArgs("apiServer", "secure-port=443")), ""},
		{control("", withArgs("apiServer", "bind-address=127.0.0.1")), "error failing-probe apiServer" + firstValue},
		{control("", withArgs("apiServer", "bind-address=10.0.0.5")), ""},
		{control("", withArgs("apiServer", "bind-address=::")), ""},
		{control("", withArgs("scheduler", "secure-port=10260")), "error failing-probe scheduler" + firstValue},
		{control("", withArgs("controllerManager", "secure-port=10257", "bind-address=0.0.0.0")), ""},
		{control("localAPIEndpoint: {bindPort: 2379}", ""), "error port-in-use localAPIEndpoint.bindPort"},
		{control("localAPIEndpoint: {bindPort: 2379}", `etcd: {external: {endpoints: ["http://a:2379"]}}`), ""},

		{control("", withArgs("apiServer", "disable-admission-plugins=NodeRestriction")), "error contradicting-arg apiServer" + firstValue},
		{control("", withArgs("apiServer", "disable-admission-plugins=NodeRestriction", "enable-admission-plugins=AlwaysPullImages")), ""},
		{control("", withArgs("apiServer", "authorization-mode=RBAC")), "warning replaces-default apiServer" + firstValue},
		{control("", withArgs("apiServer", "authorization-mode=Node", "authorization-mode=RBAC")), ""},
		{control("", withArgs("apiServer", "enable-bootstrap-token-auth=false")), "warning replaces-default apiServer" + firstValue},
		{control("", withArgs("apiServer", "allow-privileged=false")), "warning replaces-default apiServer" + firstValue},
		{control("", withArgs("controllerManager", "controllers=*")), "warning replaces-default controllerManager" + firstValue + "; skip the value of --controllers"},

		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a, mountPath: /a, pathType: File")), ""},
		{control("", "apiServer:\n"+withVolumes("name: Audit_log, hostPath: /a, mountPath: /a")), "error invalid-volume " + volume + "[0].name"},
		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a")), "error invalid-volume " + volume + "[0].mountPath"},
		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a/../b, mountPath: /a")), "error invalid-volume " + volume + "[0].hostPath"},
		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a, mountPath: /a, pathType: file")), "error invalid-volume " + volume + "[0].pathType"},
		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a, mountPath: /a", "name: a, hostPath: /b, mountPath: /b")), "warning volume-clash " + volume + "[1].name"},
		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a, mountPath: /a", "name: b, hostPath: /b, mountPath: /a")), "error volume-clash " + volume + "[1].mountPath"},
		{control("", "apiServer:\n"+withVolumes("name: a, hostPath: /a, mountPath: /etc/ssl/certs")), "error volume-clash " + volume + "[0].mountPath"},
		{control("", "apiServer:\n"+withVolumes("name: ca-certs, hostPath: /a, mountPath: /etc/ssl/certs")), ""},
		{control("", "apiServer:\n"+withVolumes("name: k8s-certs, hostPath: /a, mountPath: /a")), "error volume-clash " + volume + "[0].name"},
		{control("", "apiServer:\n"+withVolumes("name: k8s-certs, hostPath: /etc/kubernetes, mountPath: /etc/kubernetes")), ""},
	})
}

func TestFlagFilesMustBeMounted(t *testing.T) {
	const unmounted = " unmounted-path apiServer" + firstValue
	policy, log := withArgs("apiServer", "audit-policy-file=/etc/audit/policy.yaml"), withArgs("apiServer", "audit-log-path=/var/log/audit.log")
	testOutcomes(t, []outcome{
		{control("", policy), "error" + unmounted},
		{control("", policy+withVolumes("name: a, hostPath: /a, mountPath: /etc/audit/")), ""},
		{control("", policy+withVolumes("name: a, hostPath: /a, mountPath: /etc/audit/policy.yaml")), ""},
		{control("", policy+withVolumes("name: a, hostPath: /etc/audit, mountPath: /etc/aud")), "error" + unmounted},
		{control("", policy+"scheduler:\n"+withVolumes("name: a, hostPath: /a, mountPath: /etc/audit")), "error" + unmounted},
		{control("", policy+withVolumes("name: a, hostPath: /a, mountPath: $DIR")), "skip whether a flag's path is mounted"},
		{control("", policy+"certificatesDir: /etc/audit"), ""},
		{control("", policy+`etcd: {external: {endpoints: ["https://a"], caFile: /etc/audit/ca.crt}}`), ""},
		{control("", withArgs("apiServer", "audit-policy-file=/etc/kubernetes/pki/../policy.yaml")), "error" + unmounted},
		{control("", withArgs("scheduler", "config=/etc/kubernetes/pki/a.yaml")), "error unmounted-path scheduler" + firstValue},
		{control("", log), "warning" + unmounted},
		{control("", log+withVolumes("name: a, hostPath: /a, mountPath: /var/log")), ""},
		{control("", log+withVolumes("name: a, hostPath: /a, mountPath: /var/log, readOnly: true")), "error" + unmounted},
		{control("", withArgs("apiServer", "audit-log-path=/dev/stdout")), ""},
	})
}

func TestArgumentsAreJudgedForTheRelease(t *testing.T) {
	removed := withArgs("apiServer", "cloud-provider=external")
	testOutcomes(t, []outcome{
		{control("", removed), "error components/removed-flag apiServer.extraArgs[0].name"},
		{control("", withArgs("scheduler", "feature-gates=SidecarContainers=false")), "error components/locked-gate scheduler" + firstValue},
		{control("", withArgs("controllerManager", "terminated-pod-gc-threshold=many")), "error components/flag-value controllerManager" + firstValue},
		{control(withKubeletArgs("node-labels=node-role.kubernetes.io/worker="), ""), "error components/restricted-node-label " + kubeletArg},
	})
	old := parse(t, clusterDoc+"kubernetesVersion: v1.32.3\n"+removed)
	require.NoError(t, old.Check(kubeadmcfg.CheckOptions{}).Findings.Err())
	require.ErrorContains(t, old.Check(kubeadmcfg.CheckOptions{KubeadmVersion: "1.33"}).Findings.Err(), "cloud-provider")

	require.NoError(t, parse(t, clusterDoc+removed).Check(kubeadmcfg.CheckOptions{}).Findings.Err(), "some release has it")
	require.Error(t, parse(t, clusterDoc+withArgs("apiServer", "profiling=maybe")).Check(kubeadmcfg.CheckOptions{}).Findings.Err(), "no release takes it")
}

func TestEtcdRelations(t *testing.T) {
	const skip, wrong = "skip etcd's flags", "error etcd-address etcd.local" + firstValue + "; skip etcd's flags"
	testOutcomes(t, []outcome{
		{control("", withEtcd("anything=1")), skip},
		{control("", withEtcd("listen-client-urls=https://10.0.0.5:2379")), wrong},
		{control("", withEtcd("listen-client-urls=http://127.0.0.1:2379")), wrong},
		{control("", withEtcd("listen-client-urls=https://0.0.0.0:2379")), skip},
		{control("", withEtcd("listen-client-urls=https://10.0.0.5:2379", "advertise-client-urls=https://10.0.0.5:2379")), skip},
		{control("", withEtcd("listen-client-urls=https://cp1:2379")), wrong},
		{control("", withEtcd("advertise-client-urls=https://10.0.0.5:4001")), strings.Replace(wrong, "error", "warning", 1)},
		{control("", withEtcd("advertise-client-urls=https://etcd.test:4001")), skip},
		{control("", withEtcd("name=etcd0")), wrong},
		{control("", withEtcd("name=cp1")), skip},
		{control("", withEtcd("name=etcd0", "initial-cluster=etcd0=https://10.0.0.5:2380")), skip},
		{control("", withEtcd("initial-advertise-peer-urls=https://10.0.0.6:2380")), wrong},
		{control("", withEtcd("data-dir=/mnt/etcd")), "warning unmounted-path etcd.local" + firstValue + "; " + skip},
		{control("", withEtcd("cert-file=/etc/etcd/server.crt")), "error unmounted-path etcd.local" + firstValue + "; " + skip},
		{control("", withEtcd("cert-file=/etc/kubernetes/pki/etcd/own.crt")), skip},
	})
}

func TestNodeRelations(t *testing.T) {
	const endpoint = "controlPlaneEndpoint: lb:6443"
	testOutcomes(t, []outcome{
		{control(withKubeletArgs("hostname-override=CP1"), ""), ""},
		{control(withKubeletArgs("hostname-override=other"), ""), "warning contradicting-arg " + kubeletArg},
		{control("  taints: [{key: a, effect: NoSchedul}]", ""), "error invalid-value nodeRegistration.taints[0].effect"},
		{control("skipPhases: [addon/kube-proxy, certs/all]", ""), ""},
		{control("skipPhases: [kube-proxy]", ""), "error unknown-phase skipPhases[0]"},
		{joining + fileDiscovery + "skipPhases: [future]", "warning unknown-phase skipPhases[0]"},
		{control("", "", kubelet+"staticPodPath: /etc/kubelet.d\n"), "warning conflicting-documents staticPodPath"},
		{control("skipPhases: [addon/kube-proxy]", "", proxy), "warning ignored-document kind"},
		{control("", "", joining+fileDiscovery+"controlPlane: {}\n"), "warning conflicting-documents controlPlane"},
		{control("", endpoint, joining+fileDiscovery+"controlPlane: {}\n"), ""},
		{
			control("certificateKey: "+certKey, endpoint, joining+fileDiscovery+"controlPlane: {certificateKey: "+strings.Repeat("a", 64)+"}\n"),
			"warning conflicting-documents controlPlane.certificateKey",
		},
		{control("localAPIEndpoint: {advertiseAddress: 127.0.0.1}", ""), "warning doubtful-address localAPIEndpoint.advertiseAddress"},
		{control("localAPIEndpoint: {advertiseAddress: 1.2.3.4}", ""), "warning example-value localAPIEndpoint.advertiseAddress"},
		{control("bootstrapTokens: [{token: "+token+"}]", ""), "warning example-value bootstrapTokens[0].token"},
		{control("", "imageRepository: k8s.gcr.io"), "warning retired-registry imageRepository"},
		{control("", "dns: {imageRepository: k8s.gcr.io/coredns}"), "warning retired-registry dns.imageRepository"},
		{control("", "imageRepository: k8s.gcr.io.mirror.test"), ""},
	})
}

// Whatever a placeholder stands for, it draws no finding.
func TestPlaceholdersAreNotChecked(t *testing.T) {
	config := control(withKubeletArgs("hostname-override=cp1")+"\nskipPhases: [preflight]\nbootstrapTokens: [{usages: [authentication]}]\n"+
		"localAPIEndpoint: {advertiseAddress: \"fd00::5\", bindPort: 443}",
		"controlPlaneEndpoint: lb\ncertificatesDir: /pki\nfeatureGates: {RootlessControlPlane: false}\n"+
			"networking: {podSubnet: \"fd00:10::/64\", serviceSubnet: \"fd00:20::/112\", dnsDomain: k8s.test}\n"+
			withArgs("apiServer", "secure-port=443", "bind-address=fd00::5", "audit-policy-file=/a/policy", "client-ca-file=/pki/a", "enable-admission-plugins=NodeRestriction")+
			withVolumes("name: a, hostPath: /a, mountPath: /a, readOnly: true, pathType: Directory")+
			withArgs("controllerManager", "node-cidr-mask-size-ipv6=72", "feature-gates=WatchList=true")+
			withEtcd("name=cp1", "listen-client-urls=https://[fd00::5]:2379", "advertise-client-urls=https://[fd00::5]:2379"),
		kubelet+"clusterDNS: [\"fd00:20::a\"]\nclusterDomain: k8s.test\n",
		joining+"discovery: {bootstrapToken: {token: "+token+", apiServerEndpoint: \"lb:443\", caCertHashes: [\"sha256:"+certKey+"\"]}}\n")
	require.Empty(t, evaluate(t, config).Findings)

	doc := func(stream *yamltree.Stream, i int, field string) yamltree.Place {
		steps, err := yamlpath.Parse(field)
		require.NoError(t, err)
		at, err := steps.Place(stream.Document(i))
		require.NoError(t, err)
		return at
	}
	read := func() *yamltree.Stream {
		stream, err := yamltree.ParseBytes("", []byte(config), yamltree.Options{})
		require.NoError(t, err)
		return stream
	}
	tried := 0
	var visit func(i int, at yamltree.Place)
	visit = func(i int, at yamltree.Place) {
		for key := range at.Node().Fields() {
			visit(i, at.Key(key))
		}
		for _, item := range at.Items() {
			visit(i, item)
		}
		if field := at.Path(); field != "" && field != "kind" && field != "apiVersion" {
			stream := read()
			require.NoError(t, doc(stream, i, field).Set(yamltree.String("${VALUE}")))
			assert.Empty(t, evaluate(t, string(stream.Bytes())).Findings, field)
			tried++
		}
	}
	for i, root := range read().Documents() {
		visit(i, root)
	}
	assert.Greater(t, tried, 70)
	assert.Len(t, evaluate(t, pinned+"controlPlaneEndpoint: \"{{ lb }}:6443\"\n").Skipped, 1)
}
