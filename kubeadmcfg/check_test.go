package kubeadmcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

const (
	version = "kubernetesVersion: v1.34.3\n"
	// What follows each of these starts on line 4.
	pinned  = clusterDoc + version
	joining = join + "nodeRegistration: {criSocket: \"unix:///cri.sock\"}\n"
	// What follows this starts on line 8.
	first = pinned + next + initDoc + "nodeRegistration: {criSocket: \"unix:///cri.sock\"}\n"

	fileDiscovery = "discovery: {file: {kubeConfigPath: /a}}\n"

	flowKubelet = `{apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration"}` + "\n"
	jsonKubelet = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}` + "\n"
)

// TestCheck gives each fault once, and wants that finding and no other.
func TestCheck(t *testing.T) {
	for _, c := range []struct{ config, want, says string }{
		// Documents.
		{"# about\n" + next + pinned, "1 error Empty", "only comments"},
		{pinned + next + "\n", "5 error Empty", "only comments"},
		{pinned + "--- {apiVersion: kubeadm.k8s.io/v1beta4, kind: UpgradeConfiguration}\n", "4 error Syntax", "next line"},
		{strings.ReplaceAll(pinned+next+upgrade, "\n", "\r"), "1 error Syntax", "line feed"},
		{pinned + next + "null\n", "1 error Syntax", "null"},
		{pinned + next + flowKubelet, "5 error Syntax", "as JSON"},
		{"\n " + flowKubelet, "1 error Syntax", "comment line"},
		{jsonKubelet + "# end\n", "1 error Syntax", "as JSON"},
		{joining + fileDiscovery + next + kubelet, "7 warning IgnoredDocument kind", "kubeadm join"},
		{pinned + next + pinned, "6 error Duplicate kind", "line 2 and again on line 6"},
		{pinned + next + "apiVersion: v1\nkind: ConfigMap\n", "6 error WrongKind kind", "the kinds are"},
		{pinned + next + "apiVersion: v1\nkind: initConfiguration\n", "6 error WrongKind kind", "did you mean InitConfiguration?"},
		{pinned + next + "maxPods: 5\n", "5 error Required kind", "no kind"},
		{pinned + next + "kind: KubeletConfiguration\n", "5 error Required apiVersion", "kubelet.config.k8s.io/v1beta1"},
		{pinned + next + "- a\n", "5 error WrongType", "a list"},
		{upgrade + "kind: ResetConfiguration\nnode: {}\n", "3 error DuplicateKey kind", `"---"`},

		// Versions.
		{clusterDoc, "1 warning UnpinnedVersion kubernetesVersion", "internet"},
		{clusterDoc + "kubernetesVersion: stable-1.34\n", "3 warning UnpinnedVersion kubernetesVersion", "stable-1.34"},
		{strings.TrimPrefix(first, pinned+next), "2 warning UnpinnedVersion", "add a ClusterConfiguration"},
		{clusterDoc + "kubernetesVersion: 1.30\n", "3 error WrongType kubernetesVersion", "such as v1.34.3"},
		{cluster3 + version, "1 warning Deprecated apiVersion", "migrate"},
		{cluster3 + "kubernetesVersion: v1.37.0\n", "1 error UnsupportedVersion apiVersion", "removed in 1.37"},
		{clusterDoc + "kubernetesVersion: v1.29.9\n", "1 error UnsupportedVersion apiVersion", "came in 1.31"},
		{clusterDoc + "kubernetesVersion: v1.30.9\n", "1 warning UnsupportedVersion apiVersion", "use kubeadm 1.31"},
		{clusterDoc + "kubernetesVersion: v1.31.9\nfeatureGates: {NodeLocalCRISocket: true}\n", "4 warning InvalidValue featureGates.NodeLocalCRISocket", "use kubeadm 1.32"},
		{
			pinned + "etcd: {external: {endpoints: [\"http://a\"], httpEndpoints: [\"http://b\"]}}\n",
			"4 warning UnknownField etcd.external.httpEndpoints", "use kubeadm 1.35",
		},
		{cluster1 + "kubernetesVersion: v1.37.2\n", "1 error UnsupportedVersion apiVersion", "experimental"},
		{cluster1 + "kubernetesVersion: v1.38.0\n" + apiArgs + item("profiling", `"false"`) + "    mergeMethod: append\n", "1 warning UnsupportedVersion apiVersion", "experimental"},

		// Keys.
		{testdata(t, "cases/duplicate-apiserver/broken.yaml"), "6 error DuplicateKey apiServer", "line 4 and again on line 6"},
		{pinned + "dns: &a {imageTag: a}\netcd: {local: {<<: *a, imageTag: b}}\n", "5 error DuplicateKey etcd.local.imageTag", "<<"},
		{pinned + "apiServer: {certSans: []}\n", "4 error UnknownField apiServer.certSans", "did you mean certSANs?"},
		{pinned + "contorlPlaneEndpont: a\n", "4 error UnknownField contorlPlaneEndpont", "did you mean controlPlaneEndpoint?"},
		{pinned + "podSubnet: a\n", "4 error UnknownField podSubnet", "under networking"},
		{pinned + "apiServer: {scheduler: {}}\n", "4 error UnknownField apiServer.scheduler", "top of the document"},
		{pinned + "cgroupDriver: systemd\n", "4 error UnknownField cgroupDriver", "in the KubeletConfiguration"},
		{pinned + "metadata: {}\n", "4 error UnknownField metadata", "ignores it"},
		{pinned + "apiServer: {timeoutForControlPlane: 4m}\n", "4 error UnknownField apiServer.timeoutForControlPlane", "only in kubeadm.k8s.io/v1beta3"},
		{pinned + next + kubelet + "defaultPodSysctls: {}\n", "7 error UnknownField defaultPodSysctls", "added in 1.37"},
		{clusterDoc + "kubernetesVersion: v1.38.0\nbrandNew: a\n", "4 warning UnknownField brandNew", "after 1.37"},
		{pinned + "dns: {token:" + token + "}\n", `4 error UnknownField dns["token:<hidden>"]`, ""},

		// Arguments.
		{pinned + apiArgs + "    a: x\n", "5 error WrongType apiServer.extraArgs", "from v1beta4"},
		{pinned + apiArgs + item("profiling", "on"), "7 error WrongType apiServer.extraArgs[0].value", "quotes"},
		{pinned + apiArgs + "  - a=hunter2\n", "6 error WrongType apiServer.extraArgs[0]", "mapping"},
		{pinned + apiArgs + "  - value: hunter2\n", "6 error Required apiServer.extraArgs[0]", "no name"},
		{pinned + apiArgs + item("--a", "x"), "6 error InvalidValue apiServer.extraArgs[0]", "write a"},
		{cluster3 + "kubernetesVersion: v1.30.0\n" + apiArgs + "    password=hunter2:\n", `6 error InvalidValue apiServer.extraArgs["password=<hidden>"]`, "separately"},
		{pinned + apiArgs + item("feature-gates", "A:true"), "7 error InvalidValue apiServer.extraArgs[0].value", "A=true"},
		{pinned + apiArgs + item("v", `"4"`) + item("v", `"10"`), "9 warning Reordered apiServer.extraArgs[1].value", "sort"},
		{pinned + apiArgs + item("enable-admission-plugins", "AlwaysPullImages"), "7 warning ReplacesDefault apiServer.extraArgs[0].value", "NodeRestriction"},
		{pinned + "featureGates: {WatchList: true}\n", "4 error InvalidValue featureGates.WatchList", "each component"},
		{kubelet + "featureGates: {MemoryQoS: \"true\"}\n", "3 error WrongType featureGates.MemoryQoS", "without quotes"},

		// Hosts and networks.
		{pinned + "apiServer: {certSANs: a}\n", "4 error WrongType apiServer.certSANs", "a line of its own"},
		{pinned + "apiServer: {certSANs: [a, \"b:1\"]}\n", "4 error InvalidHost apiServer.certSANs[1]", "write b"},
		{pinned + "apiServer: {certSANs: [null]}\n", "4 error Required apiServer.certSANs[0]", "empty"},
		{pinned + "apiServer: {certSANs: [010.0.0.1]}\n", "4 warning InvalidHost apiServer.certSANs[0]", "as 10.0.0.1"},
		{pinned + "apiServer: {certSANs: [999.1.1.1]}\n", "4 warning InvalidHost apiServer.certSANs[0]", "DNS name"},
		{pinned + "apiServer: {certSANs: [0.0.0.0]}\n", "4 warning InvalidHost apiServer.certSANs[0]", "listen"},
		{pinned + "apiServer: {certSANs: [\"::ffff:10.0.0.1\"]}\n", "4 warning InvalidHost apiServer.certSANs[0]", "IPv4"},
		{pinned + "apiServer: {certSANs: [" + strings.Repeat("x", 64) + "]}\n", "4 warning InvalidHost apiServer.certSANs[0]", "63"},
		{pinned + "etcd: {local: {peerCertSANs: [Etcd]}}\n", "4 error InvalidHost etcd.local.peerCertSANs[0]", "write etcd"},
		{pinned + "controlPlaneEndpoint: LB:443\n", "4 error InvalidHost controlPlaneEndpoint", "write lb"},
		{pinned + "controlPlaneEndpoint: https://lb:443\n", "4 error InvalidHost controlPlaneEndpoint", "is a URL"},
		{pinned + "controlPlaneEndpoint: lb:6443 --token " + token + "\n", "4 error InvalidPort controlPlaneEndpoint", "the port"},
		{pinned + "controlPlaneEndpoint: fd00::1:6443\n", "4 warning InvalidHost controlPlaneEndpoint", "[fd00::1]:6443"},
		{pinned + "networking: {podSubnet: 10.0.0.0/8}\n", "4 warning Conflict networking.podSubnet", "overlaps"},
		{pinned + "networking: {podSubnet: 10.0.0.0/25}\n", "4 error OutOfRange networking.podSubnet", "each node"},
		{first + "localAPIEndpoint: {advertiseAddress: \"fd00::1\"}\n", "8 error Conflict localAPIEndpoint.advertiseAddress", "IP family"},
		{first + "localAPIEndpoint: {bindPort: \"443\"}\n", "8 error WrongType localAPIEndpoint.bindPort", "remove the quotes"},
		{first + "localAPIEndpoint: {bindPort: 1.5}\n", "8 error WrongType localAPIEndpoint.bindPort", "whole number"},

		// Nodes.
		{join + fileDiscovery, "1 warning UnsetCRISocket nodeRegistration.criSocket", "two runtimes"},
		{reset + "criSocket: /run/cri.sock\n", "3 warning Deprecated criSocket", "unix://"},
		{first + "bootstrapTokens: [{token: " + token + "0}]\n", "8 error InvalidValue bootstrapTokens[0].token", "generate"},
		{first + "bootstrapTokens: [{ttl: 1d}]\n", "8 error InvalidValue bootstrapTokens[0].ttl", "days"},
		{first + "bootstrapTokens: [{expires: \"2030-01-02T15:04:05Z\"}]\n", "8 error Conflict bootstrapTokens[0].expires", "ttl"},
		{first + "bootstrapTokens: [{usages: [signing]}]\n", "8 error Required bootstrapTokens[0].usages", "authentication"},
		{joining, "1 error Required discovery", "bootstrapToken or file"},
		{joining + "discovery: {file: {}}\n", "4 error Required discovery.file.kubeConfigPath", "required"},
		{joining + "discovery: {file: {kubeConfigPath: \"http://a:hunter2@b\"}}\n", "4 error InvalidURL discovery.file.kubeConfigPath", "https"},
		{joining + "discovery: {bootstrapToken: {token: " + token + ", apiServerEndpoint: \"a:1\"}}\n", "4 error Required discovery.bootstrapToken.caCertHashes", "CA"},
		{
			joining + "discovery: {bootstrapToken: {token: " + token + ", apiServerEndpoint: a, unsafeSkipCAVerification: true}}\n",
			"4 error InvalidPort discovery.bootstrapToken.apiServerEndpoint", "a:6443",
		},
		{kubelet + "syncFrequency:\n", "3 error WrongType syncFrequency", "null"},

		// etcd.
		{pinned + "etcd: {local: {}, external: {endpoints: [\"http://a\"]}}\n", "4 error Conflict etcd.external", "both"},
		{pinned + "etcd: {external: {}}\n", "4 error Required etcd.external.endpoints", "endpoints"},
		{pinned + "etcd: {external: {endpoints: [\"http://a\"], caFile: /ca}}\n", "4 error InvalidURL etcd.external.endpoints[0]", "https"},
		{pinned + "etcd: {external: {endpoints: [\"https://a\"], keyFile: /k}}\n", "4 error Required etcd.external", "caFile"},
	} {
		t.Run(c.want, func(t *testing.T) {
			findings := evaluate(t, c.config).Findings
			require.Len(t, findings, 1, c.config)
			f := findings[0]
			assert.Equal(t, c.want, strings.TrimSpace(fmt.Sprint(f.Line, " ", f.Severity, " ", f.Reason, " ", f.Field)))
			assert.Contains(t, f.String(), c.says)
			assertNoCredential(t, f.String())
		})
	}
}

func TestCheckAccepts(t *testing.T) {
	for _, config := range []string{
		testdata(t, "cluster.yaml"), first, joining + fileDiscovery, kubelet, next + pinned + next, pinned + next + "--- # next\n" + upgrade,
		next + flowKubelet, pinned + next + "# kubelet\n" + flowKubelet, pinned + next + jsonKubelet,
		strings.ReplaceAll("# about\n"+pinned, "\n", "\r"),
		"\uFEFF" + next + pinned, cluster3 + "kubernetesVersion: 1.30.0\n", pinned + "apiServer:\ncontrolPlaneEndpoint: \"\"\n",
		pinned + apiArgs + item("enable-admission-plugins", "AlwaysPullImages") + item("enable-admission-plugins", "LimitRanger,NodeRestriction"),
		pinned + "scheduler: &a {extraArgs: []}\napiServer: {<<: *a, certSANs: [A.test]}\n",
	} {
		assert.Empty(t, parse(t, config).Check(kubeadmcfg.CheckOptions{}).Findings, config)
	}
}

func TestCheckReportsEverythingInOrder(t *testing.T) {
	k := parse(t, "# about\n"+next+clusterDoc+"clustername: a\ndns: {}\ndns: {}\nkubernetesVersion: v1\n")
	var reasons []errtypes.Reason
	for _, f := range k.Check(kubeadmcfg.CheckOptions{}).Findings {
		reasons = append(reasons, f.Reason)
	}
	assert.Equal(t, []errtypes.Reason{errtypes.Empty, errtypes.UnknownField, errtypes.DuplicateKey, errtypes.InvalidValue}, reasons)
}

func TestCheckStopsAtTooManyFindings(t *testing.T) {
	volumes := "- &v {a: x, b: x, c: x, d: x, e: x}\n" + strings.Repeat("  - *v\n", 4000)
	findings := parse(t, pinned+"apiServer:\n  extraVolumes:\n  "+volumes).Check(kubeadmcfg.CheckOptions{}).Findings
	require.Equal(t, 10_001, len(findings)) //nolint:testifylint // Len would print them all.
	assert.Equal(t, errtypes.TooLarge, findings[0].Reason)
}

func TestCheckForAnotherKubeadm(t *testing.T) {
	k := parse(t, clusterDoc+"kubernetesVersion: v1.30.9\n")
	assert.Empty(t, k.Check(kubeadmcfg.CheckOptions{KubeadmVersion: "1.31"}).Findings)
	assert.Error(t, k.Check(kubeadmcfg.CheckOptions{KubeadmVersion: "1.30"}).Findings.Err())
	assert.ErrorContains(t, k.Check(kubeadmcfg.CheckOptions{KubeadmVersion: "v1.32.0"}).Findings.Err(), "nothing older than 1.31")
	assert.ErrorIs(t, k.Check(kubeadmcfg.CheckOptions{KubeadmVersion: "new"}).Findings.Err(), errtypes.InvalidValue)
}

func TestParseErrorsHaveRules(t *testing.T) {
	for config, want := range map[string]errtypes.Rule{
		"# nothing\n": input.Empty.Rule,
		"kind: Pod\n": input.WrongKind.Rule,
		"a: [\n":      yamltree.RuleSyntax.Rule,
		clusterDoc + "networking:\n  podSubnet: 10.244.": input.Truncated.Rule,
	} {
		findings := evaluate(t, config).Findings
		require.Len(t, findings, 1, config)
		assert.Equal(t, want, findings[0].Rule, config)
	}
}

func TestMistypedKeyComesWithAFix(t *testing.T) {
	config := pinned + "apiServer:\n  certSans: # public\n  - a.test\n"
	findings := evaluate(t, config).Findings
	require.Len(t, findings, 1)
	require.Len(t, findings[0].Fixes, 1)
	fixed, err := findings[0].Fixes[0].Apply([]byte(config))
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(config, "certSans", "certSANs", 1), string(fixed))
}

func TestOnlyCredentialsAreHidden(t *testing.T) {
	const host = "master.clusterendpoints.example.com" // It starts with the shape of a token.
	assert.ErrorContains(t, evaluate(t, pinned+"apiServer: {certSANs: [\""+host+":6443\"]}\n").Findings.Err(), host)

	for _, secret := range []string{token, certKey} {
		for _, format := range []string{
			pinned + "%s: a\n", pinned + "featureGates: {%s: true}\n", pinned + "controlPlaneEndpoint: LB %s\n",
			pinned + next + "apiVersion: v1\nkind: %s\n", first + "skipPhases: [%s]\n", first + "localAPIEndpoint: {advertiseAddress: %s}\n",
			pinned + apiArgs + item("--%s", "a"), pinned + apiArgs + item("%s", "a"), pinned + apiArgs + item("v", "%s"),
			pinned + apiArgs + item("token-auth-file", "%s"), pinned + "networking: {podSubnet: %s}\n", pinned + next + kubelet + "clusterDomain: %s\n",
			joining + "discovery: {bootstrapToken: {token: " + token + ", apiServerEndpoint: %s, unsafeSkipCAVerification: true}}\n",
		} {
			findings := evaluate(t, fmt.Sprintf(format, secret)).Findings
			require.NotEmpty(t, findings, format)
			for _, f := range findings {
				assertNoCredential(t, f.String())
			}
		}
	}
}
