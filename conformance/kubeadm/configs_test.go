package kubeadm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// each builds one configuration for each value, which it puts in the %s of format.
func each(build func(string) string, format string, values ...string) []string {
	configs := make([]string, len(values))
	for i, value := range values {
		configs[i] = build(fmt.Sprintf(format, value))
	}
	return configs
}

// agreements returns good and bad configurations. None says which it is: that
// is for kubeadm to judge.
func agreements(t *testing.T) []string {
	return slices.Concat(framingConfigs(t), hostConfigs(), clusterConfigs(), nodeConfigs())
}

func framingConfigs(t *testing.T) []string {
	whole, plain, initDoc := testdata(t, "cluster.yaml"), cluster(""), header("v1beta4", "InitConfiguration")
	asJSON, _ := yaml.YAMLToJSON([]byte(plain))
	flow := `{apiVersion: "kubeadm.k8s.io/v1beta4", kind: "ClusterConfiguration", kubernetesVersion: "` + release + "\"}\n"
	return []string{
		flow, "\n " + flow, "---\n" + flow, "# header\n" + flow, "\uFEFF" + flow, stream(initDoc, flow), stream(initDoc, "# next\n"+flow),
		stream(initDoc, string(asJSON)), string(asJSON) + "\n# end\n", strings.Replace(string(asJSON), "}", ",}", 1),
		whole, strings.ReplaceAll(whole, "\n", "\r\n"), "\uFEFF" + whole, strings.TrimSpace(whole), string(asJSON),
		strings.Split(whole, "89abcdef")[0], strings.Split(whole, `:6443"`)[0], utf16(plain),
		strings.ReplaceAll("# header\n"+plain, "\n", "\r"),
		"---\n" + plain, plain + "---\n", plain + "---", plain + "---\n\n", plain + "---\n---\n", "---\n---\n" + plain,
		plain + "---\n---\n" + initDoc, plain + "---\n---\n---\n" + initDoc, plain + "--- # next\n" + initDoc,
		"# header\n" + plain, "# header\n---\n" + plain, "\n---\n" + plain, "\uFEFF---\n" + plain, "\uFEFF# header\n---\n" + plain,
		plain + "---\n# nothing\n", stream(plain, "# nothing\n", initDoc), stream(plain, "null\n"), stream(plain, "{}\n"),
		"--- " + string(asJSON) + "\n", "%YAML 1.1\n---\n" + plain, plain + "...\n", plain + "...\n---\n" + initDoc,
		stream(plain, plain), stream(plain, clusterIn("v1beta3", "")), plain + initDoc, stream(plain, "- a\n"),
		stream(plain, "apiVersion: v1\nkind: ConfigMap\n"), stream(plain, "kind: InitConfiguration\n"),
		stream(plain, "apiVersion: kubeadm.k8s.io/v1beta4\n"), stream(plain, header("v1beta4", "InitConfig")),
		stream(plain, header("v1beta3", "InitConfiguration")), stream(plain, header("v1beta3", "ResetConfiguration")),
		stream(plain, header("v1beta4", "ResetConfiguration"), header("v1beta4", "UpgradeConfiguration")),
		stream(plain, "apiVersion: kubelet.config.k8s.io/v1\nkind: KubeletConfiguration\n"),
		clusterIn("v1beta2", ""), clusterIn("v1beta3", ""), clusterIn("v1beta5", ""), clusterIn("v1", ""),
		testdata(t, "cases/duplicate-apiserver/broken.yaml"), testdata(t, "cases/duplicate-apiserver/want.yaml"),
		testdata(t, "cases/arg-override/want.yaml"), testdata(t, "cases/patch-version/want.yaml"),
	}
}

func hostConfigs() []string {
	return slices.Concat(
		each(cluster, `apiServer: {certSANs: [%q]}`,
			"a", "API.Example.com", "*.example.com", "203.0.113.7", "fd00::1", "FD00::1", "010.0.0.1", "999.1.1.1", "1.2.3", "0.0.0.0",
			"::ffff:192.0.2.1", strings.Repeat("a", 64)+".com", strings.Repeat("a.", 127)+"a", "*", "*.*.x", "a*.x", "[fd00::1]",
			"fe80::1%eth0", "a:6443", "a.", "a_b", "", "https://a", "10.0.0.0/8", "bücher.example", " a", "a,b", "-a", "a..b"),
		each(cluster, `apiServer: {certSANs: %s}`, "a", "[null]", "[no]", "[123]", "[]", "null", "{}", "[a, a]"),
		each(cluster, `etcd: {local: {peerCertSANs: [%q]}}`, "etcd-1", "Etcd-1", "FD00::1", "*.x", "a_b"),
		each(cluster, `controlPlaneEndpoint: %q`,
			"", "a", "a:443", "a:", "fd00::1", "[fd00::1]:443", "[FD00::1]:443", "fd00::1:6443", "[a]:443", "010.0.0.1:443", "a:0443",
			"LB.example.com", "https://a:443", "a/b", "a.", "a_b", "*.a", "[fd00::1]", ":6443", "a:0", "a:65536", "a:+443", "a:https"),
		each(cluster, `networking: {dnsDomain: %q}`, "", "k8s.internal", "Cluster.local", "cluster.local.", "a_b", " a", "fd00::1"),
		each(initWith, `nodeRegistration: {name: %q}`, "cp1", "CP1", " cp1 ", "10.0.0.1", "cp_1", "cp1."),
		each(initWith, `localAPIEndpoint: {advertiseAddress: %q}`,
			"192.0.2.10", "fd00::10", "0.0.0.0", "", "cp1", "192.0.2.10:6443", "192.0.2.0/24", "999.1.1.1"),
		each(initWith, `localAPIEndpoint: {bindPort: %s}`, "443", "0", "-1", "65536", `"443"`, "443.0", "443.5", "0x1bb", "4294967297"),
	)
}

func clusterConfigs() []string {
	v1beta3 := func(body string) string { return clusterIn("v1beta3", body) }
	version := func(body string) string { return header("v1beta4", "ClusterConfiguration") + body + "\n" }
	args := []string{
		`[{name: v, value: "2"}]`, `{v: "2"}`, `[{name: v, value: 2}]`, `{v: 2}`, `{a: true}`, `[{name: a, value: on}]`, `[{name: a}]`,
		`[{value: a}]`, `[{name: a, vaue: b}]`, `[v=2]`, `[null]`, `[]`, `{}`, `null`, `{a: null}`, `{"": a}`,
		`[{name: a, value: b}, {name: a, value: a}]`, `[{name: a, value: b, mergeMethod: append}]`,
	}
	return slices.Concat(
		each(cluster, "scheduler: {extraArgs: %s}", args...),
		each(v1beta3, "scheduler: {extraArgs: %s}", args...),
		each(version, "kubernetesVersion: %s", "1.34.3", "v1.33.0", "v1.35.0", "v1.34.0-rc.1", "v1.34.3+k3s1", "v1.32.9", "v1.34", "1.34", "V1.34.3"),
		each(cluster, `networking: {serviceSubnet: %q}`,
			"10.0.0.0/12", "10.0.0.0/11", "10.0.0.0/28", "10.0.0.0/29", "10.0.0.1/16", "010.0.0.0/16", "fd00::/108", "fd00::/64", "10.0.0.0",
			"10.0.0.0/16,fd00::/112", "10.0.0.0/16, fd00::/112", "10.0.0.0/16,10.1.0.0/16", "10.0.0.0/16,fd00::/112,fd01::/112", "10.0.0.0/16,"),
		each(cluster, `networking: {podSubnet: %q}`,
			"10.0.0.0/8", "10.0.0.0/7", "10.1.0.0/24", "10.1.0.0/25", "fd00::/48", "fd00::/47", "fd00::/65", "fd00::/56,10.1.0.0/16"),
		each(cluster, "networking: {podSubnet: 10.1.0.0/26}\ncontrollerManager: {extraArgs: [%s]}",
			`{name: node-cidr-mask-size-ipv4, value: "28"}`, `{name: node-cidr-mask-size-ipv4, value: x}`,
			`{name: node-cidr-mask-size, value: "28"}`, `{name: allocate-node-cidrs, value: "false"}`),
		each(cluster, `etcd: {external: {endpoints: %s}}`,
			`["http://a:2379"]`, `["10.0.0.2:2379"]`, `["https://a"], caFile: /ca`, `["http://a"], caFile: /ca`, `["https://a"], caFile: ca`,
			`["https://a"], certFile: /c, keyFile: /k`, `["https://a"], caFile: /ca, certFile: /c`,
			`["https://a"], caFile: /ca, certFile: /c, keyFile: /k`, `["http://a"], httpEndpoints: ["http://a"]`),
		each(cluster, `imageRepository: %q`, "registry.k8s.io", "localhost:5000/k8s", "Mirror.example.com/a_b", "a/B", "https://a", "a/", "a/b:v1"),
		each(cluster, "featureGates: {%s}",
			"RootlessControlPlane: true", "NodeLocalCRISocket: yes", "EtcdLearnerMode: true", "WatchList: true", `PublicKeysECDSA: "true"`),
		each(cluster, "%s",
			"apiServer:", "apiServer: {}", "apiServer: []", "apiserver: {}", "apiServer: {certSans: [a]}", "certSANs: [a]", "metadata: {name: a}",
			"clusterName: a\nclusterName: a", "clusterName: 1", "clusterName: 2030-01-02", "certificatesDir: pki",
			"etcd: {local: {dataDir: etcd}}", `etcd: {local: {}, external: {endpoints: ["http://a"]}}`,
			"encryptionAlgorithm: ECDSA-P384", "encryptionAlgorithm: RSA-1024", "certificateValidityPeriod: 8760h",
			"certificateValidityPeriod: 365d", "certificateValidityPeriod: 60", `certificateValidityPeriod: ""`, "certificateValidityPeriod:",
			"apiServer: {timeoutForControlPlane: 4m}", "scheduler: &a {extraArgs: []}\ncontrollerManager: *a",
			"scheduler: &a {extraArgs: []}\napiServer: {<<: *a, certSANs: [a]}", "scheduler: &a {extraArgs: []}\napiServer: {<<: *a, extraArgs: []}"),
		each(v1beta3, "%s", "apiServer: {timeoutForControlPlane: 4m}", "proxy: {disabled: true}", "encryptionAlgorithm: RSA-2048"),
		each(withKubelet, "%s",
			"featureGates: {NoSuchGate: true}", `featureGates: {A: "true"}`, "cgroupdriver: systemd", "maxPods: many", "syncFrequency: 1",
			"syncFrequency: soon", "evictionHard: {memory.available: 100}", "clusterDNS: 10.96.0.10", "memoryReservationPolicy: None",
			"reservedMemory: [{limits: {memory: lots}}]"),
	)
}

func nodeConfigs() []string {
	reset := func(body string) string { return header("v1beta4", "ResetConfiguration") + body + "\n" }
	hash := "sha256:" + strings.Repeat("ab", 32)
	return slices.Concat(
		each(initWith, "bootstrapTokens: [{%s}]",
			"", "token: "+token, "token: abc", `token: ""`, "token: "+strings.ToUpper(token), "ttl: 0s", "ttl: 1d", `expires: "2030-01-02T15:04:05Z"`,
			"usages: [signing]", "usages: [signing, authentication]", "usages: [admin]", `groups: ["system:bootstrappers:a"]`, `groups: ["system:masters"]`),
		each(initWith, "certificateKey: %s", strings.Repeat("aB", 32), strings.Repeat("ab", 16), strings.Repeat("xy", 32)),
		each(initWith, `nodeRegistration: {criSocket: %q}`, "unix:///run/cri.sock", "/run/cri.sock", "unix:/run/cri.sock", "unixgram:///a", "npipe:////./pipe/cri", ""),
		each(initWith, "nodeRegistration: {%s}", "imagePullPolicy: Never", "imagePullPolicy: never", "taints: []", "taints: [a]"),
		each(join, "%s", "", discovery, discovery+"\ncontrolPlane: {}", discovery+"\ncontrolPlane: {certificateKey: abc}",
			discovery+"\ncaCertPath: /ca.pem", discovery+"\nlocalAPIEndpoint: {}", "discovery: {}",
			`discovery: {file: {kubeConfigPath: "https://a/b"}}`, `discovery: {file: {kubeConfigPath: "http://a/b"}}`, "discovery: {file: {}}",
			`discovery: {file: {kubeConfigPath: "https://a/b"}, tlsBootstrapToken: abc}`,
			strings.Replace(discovery, "{", `{file: {kubeConfigPath: "https://a/b"}, `, 1)),
		each(joinToken, "%s",
			`token: `+token+`, apiServerEndpoint: "[fd00::1]:6443", caCertHashes: ["`+hash+`"]`, `token: `+token+`, apiServerEndpoint: "a:6443"`,
			`token: `+token+`, apiServerEndpoint: a, unsafeSkipCAVerification: true`, `token: `+token+`, unsafeSkipCAVerification: true`,
			`token: `+token+`, apiServerEndpoint: "https://a:6443", unsafeSkipCAVerification: true`,
			`apiServerEndpoint: "a:6443", unsafeSkipCAVerification: true`),
		each(reset, "%s", "force: true", "unmountFlags: [MNT_DETACH]", "unmountFlags: [lazy]", "certificatesDir: pki"),
	)
}
