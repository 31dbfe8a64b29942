package kubeadmcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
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

// A comment would change these faults, or they hold a credential.
func TestFramingAndCredentials(t *testing.T) {
	for _, c := range []struct{ config, want, says string }{
		{"# about\n" + next + pinned, "1 error Empty", "only comments"},
		{pinned + next + "\n", "5 error Empty", "only comments"},
		{pinned + "--- {apiVersion: kubeadm.k8s.io/v1beta4, kind: UpgradeConfiguration}\n", "4 error Syntax", "next line"},
		{strings.ReplaceAll(pinned+next+upgrade, "\n", "\r"), "1 error Syntax", "line feed"},
		{pinned + next + "null\n", "1 error Syntax", "null"},
		{pinned + next + flowKubelet, "5 error Syntax", "as JSON"},
		{"\n " + flowKubelet, "1 error Syntax", "comment line"},
		{jsonKubelet + "# end\n", "1 error Syntax", "as JSON"},
		{pinned + "dns: {token:" + token + "}\n", `4 error UnknownField dns["token <hidden>"]`, ""},
		{pinned + apiArgs + "  - a=hunter2\n", "6 error WrongType apiServer.extraArgs[0]", "mapping"},
		{pinned + apiArgs + "  - value: hunter2\n", "6 error Required apiServer.extraArgs[0]", "no name"},
		{cluster3 + "kubernetesVersion: v1.30.0\n" + apiArgs + "    password=hunter2:\n", `6 error InvalidValue apiServer.extraArgs["password <hidden>"]`, "separately"},
		{joining + "discovery: {file: {kubeConfigPath: \"http://a:hunter2@b\"}}\n", "4 error InvalidURL discovery.file.kubeConfigPath", "https"},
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

func TestAFloodOfWarningsHidesNoError(t *testing.T) {
	sans := strings.Repeat("  - 0.0.0.0\n", collect.Cap+1)
	report := parse(t, pinned+"apiServer:\n  certSANs:\n"+sans+"certificatesDir: pki\n").Check(kubeadmcfg.CheckOptions{})
	require.ErrorContains(t, report.Err(), "certificatesDir")
	require.Len(t, report.Skipped, 1)
	assert.Equal(t, errtypes.TooLarge, report.Skipped[0].Reason)
}

func TestALabelNamesARelease(t *testing.T) {
	k := parse(t, clusterDoc+"kubernetesVersion: stable-1.34\n")
	assert.Equal(t, cluster.Release(34), k.Facts().Kubernetes)
	require.NoError(t, k.Check(kubeadmcfg.CheckOptions{Kubernetes: "stable-1.34"}).Err())
}

func TestFacts(t *testing.T) {
	facts := parse(t, control("", podSubnet+withArgs("apiServer", "secure_port=443", "service_node_port_range=20000-22000"))).Facts()
	assert.Equal(t, uint16(443), facts.APIPort.Value)
	assert.Equal(t, cluster.PortRange{First: 20000, Last: 22000}, facts.NodePorts.Value)
	assert.Equal(t, "[10.244.0.0/16] [10.96.0.0/12] [10.96.0.10] cluster.local", fmt.Sprint(facts.Pods.Value, facts.Services.Value, facts.DNS.Value, " ", facts.Domain.Value))
	assert.True(t, facts.Services.Default)
	assert.Contains(t, values(facts.SANs.Value), "10.0.0.5")

	assert.False(t, parse(t, pinned+"networking: {podSubnet: $PODS}\n").Facts().Pods.Known())
	assert.False(t, parse(t, joining).Facts().Services.Known())
}

func TestCheckForAnotherKubeadm(t *testing.T) {
	k := parse(t, clusterDoc+"kubernetesVersion: v1.30.9\n")
	assert.Empty(t, k.Check(kubeadmcfg.CheckOptions{Kubernetes: "1.31"}).Findings)
	assert.Error(t, k.Check(kubeadmcfg.CheckOptions{Kubernetes: "1.30"}).Findings.Err())
	assert.ErrorContains(t, k.Check(kubeadmcfg.CheckOptions{Kubernetes: "v1.32.0"}).Findings.Err(), "nothing older than 1.31")
	assert.ErrorIs(t, k.Check(kubeadmcfg.CheckOptions{Kubernetes: "new"}).Findings.Err(), errtypes.InvalidValue)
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
