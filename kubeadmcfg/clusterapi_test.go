package kubeadmcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// controlPlaneObject has seven lines before those of spec, which are at the margin.
func controlPlaneObject(api, version, spec string) string {
	return "apiVersion: controlplane.cluster.x-k8s.io/" + api + "\nkind: KubeadmControlPlane\nmetadata: {name: lab}\nspec:\n  version: " + version +
		" # pinned\n  kubeadmConfigSpec:\n    format: cloud-config\n    " + strings.ReplaceAll(spec, "\n", "\n    ") + "\n"
}

func workerTemplate(args string) string {
	return "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfigTemplate\nspec:\n  template:\n    spec:\n" +
		"      joinConfiguration: {nodeRegistration: {kubeletExtraArgs: " + args + "}}\n"
}

func linesAndRules(t *testing.T, text string, opts kubeadmcfg.CheckOptions) string {
	f, err := kubeadmcfg.Parse([]byte(text))
	require.NoError(t, err, text)
	var found []string
	for _, finding := range f.Check(opts).Findings {
		found = append(found, fmt.Sprintf("%d %s %s", finding.Line, finding.Severity, finding.Rule))
	}
	return strings.Join(found, "; ")
}

func TestAControlPlaneWithoutAVersionIsAPatch(t *testing.T) {
	whole := controlPlaneObject("v1beta1", "v1.33.4", "clusterConfiguration: {apiServer: {extraArgs: {oidc-client-id: a}}}")
	assert.Equal(t, "8 error components/missing-flag", linesAndRules(t, whole, kubeadmcfg.CheckOptions{}))
	assert.Empty(t, linesAndRules(t, strings.Replace(whole, "version: v1.33.4", "", 1), kubeadmcfg.CheckOptions{}))
}

func TestCheckOfClusterAPI(t *testing.T) {
	const mapped, listed = "clusterConfiguration: {apiServer: {extraArgs: {cloud-provider: external}}}", "clusterConfiguration: {apiServer: {extraArgs: [{name: cloud-provider, value: external}]}}"
	machines := func(version string) string {
		return "---\napiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineDeployment\nspec: {template: {spec: {version: " + version + "}}}\n"
	}
	for text, want := range map[string]string{
		controlPlaneObject("v1beta1", "v1.33.4", mapped):      "8 error components/removed-flag",
		controlPlaneObject("v1beta2", "v1.33.4", listed):      "8 error components/removed-flag",
		controlPlaneObject("v1beta1", "${VERSION}", mapped):   "8 warning components/removed-flag",
		controlPlaneObject("v1beta2", "v1.32.3", mapped):      "8 error yaml/wrong-type",
		controlPlaneObject("v1alpha4", "v1.33.4", mapped):     "",
		controlPlaneObject("v1beta1", "v1.37.0", "files: []"): "",

		controlPlaneObject("v1beta1", "v1.33.4", "clusterConfiguration: {apiServer: {certSans: []}, novel: 1}"): "8 error kubeadm/unknown-field; 8 warning kubeadm/unknown-field",
		controlPlaneObject("v1beta2", "v1.33.4", "clusterConfiguration: {networking: {}}"):                      "8 error kubeadm/unknown-field",
		// Cluster API fills in what is left out, and has fields of its own.
		controlPlaneObject("v1beta2", "v1.30.3", `clusterConfiguration:
  certificateValidityPeriodDays: 365
  controllerManager: {extraArgs: [{name: node-cidr-mask-size-ipv6, value: "64"}]}
initConfiguration: {timeouts: {discoverySeconds: 5}, nodeRegistration: {name: "{{ local_hostname }}"}}
joinConfiguration: {controlPlane: {}, discovery: {bootstrapToken: {}}}`): "",

		workerTemplate("{container-runtime: remote}") + machines("v1.29.4"):                       "6 error components/removed-flag",
		workerTemplate("{container-runtime: remote}") + machines("v1.29.4") + machines("v1.25.3"): "6 warning components/removed-flag",
		`{"kind": "List", "items": [{"apiVersion": "bootstrap.cluster.x-k8s.io\/v1beta1", "kind": "KubeadmConfig", "x": "cluster.x-k8s.io/",
		"spec": {"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": {"node-labels": "node-role.kubernetes.io/a="}}}}}]}`: "2 error components/restricted-node-label",
	} {
		assert.Equal(t, want, linesAndRules(t, text, kubeadmcfg.CheckOptions{}), text)
	}
}

func TestEditsOfAControlPlane(t *testing.T) {
	const spec = "clusterConfiguration:\n  apiServer:\n    extraArgs:\n      v: \"2\" # loud"
	text := controlPlaneObject("v1beta1", "v1.32.3", spec)
	workers := "---\n" + workerTemplate("{v: '1'}")
	gate := func(c ...kubeadmcfg.Component) func(*kubeadmcfg.File) error {
		return func(f *kubeadmcfg.File) error {
			return f.SetFeatureGates(map[string]bool{"A": true}, kubeadmcfg.SetFeatureGatesOptions{Components: c})
		}
	}
	const kubeletGate = "Configuration:\n      nodeRegistration:\n        kubeletExtraArgs:\n          feature-gates: A=true\n"
	for want, edit := range map[string]func(*kubeadmcfg.File) error{
		text + "        certSANs:\n        - a.test\n":             func(f *kubeadmcfg.File) error { return f.AddCertSANs("a.test") },
		strings.Replace(text, `"2"`, `"4"`, 1):                     func(f *kubeadmcfg.File) error { return f.SetArg(kubeadmcfg.APIServer, "v", "4") },
		strings.Replace(text, "v1.32.3", "v1.37.1", 1):             func(f *kubeadmcfg.File) error { return f.SetKubernetesVersion("1.37.1") },
		text + "    init" + kubeletGate + "    join" + kubeletGate: gate(kubeadmcfg.Kubelet),
		text: func(f *kubeadmcfg.File) error { return f.AddDocuments(kubeadmcfg.InitConfiguration) },
	} {
		f, err := kubeadmcfg.Parse([]byte(text + workers))
		require.NoError(t, err)
		for range 2 {
			require.NoError(t, edit(f))
			assert.Equal(t, want+workers, string(f.Bytes()))
		}
	}

	f, err := kubeadmcfg.Parse([]byte(controlPlaneObject("v1beta2", "v1.32.3", "files: []")))
	require.NoError(t, err)
	require.NoError(t, gate()(f))
	assert.Equal(t, 5, strings.Count(string(f.Bytes()), "- name: feature-gates\n"))
	values, err := f.Arg(kubeadmcfg.Scheduler, "feature-gates")
	require.NoError(t, err)
	assert.Equal(t, "spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs[0].value", values[0].Field)

	before := string(f.Bytes())
	assert.ErrorIs(t, gate(kubeadmcfg.KubeProxy)(f), errtypes.NotFound)
	assert.ErrorIs(t, f.Migrate(), errtypes.Unsupported)
	assert.ErrorIs(t, f.SetCRISocket(kubeadmcfg.ContainerdSocket), errtypes.Unsupported)
	assert.ErrorIs(t, f.AddDocuments(kubeadmcfg.KubeletConfiguration), errtypes.Unsupported)
	assert.Equal(t, before, string(f.Bytes()))

	f, err = kubeadmcfg.Parse([]byte(text + "---\n" + text))
	require.NoError(t, err)
	assert.ErrorIs(t, f.AddCertSANs("a.test"), errtypes.Ambiguous)
}

func TestUpgradeOfAControlPlane(t *testing.T) {
	with := func(version, arg string) string {
		return controlPlaneObject("v1beta1", version, "clusterConfiguration:\n  apiServer:\n    extraArgs:\n"+arg+"      v: \"2\" # loud") +
			"---\n" + workerTemplate("{feature-gates: PodDisruptionConditions=true}")
	}
	f, err := kubeadmcfg.Parse([]byte(with("v1.32.3", "      cloud-provider: external\n")))
	require.NoError(t, err)
	changes, err := f.Upgrade("v1.34.3")
	require.NoError(t, err)
	assert.Len(t, changes, 2, "the flag, and the release that is skipped")
	assert.Equal(t, with("v1.34.3", ""), string(f.Bytes()))

	f, err = kubeadmcfg.Parse([]byte(with("v1.29.4", "      enable-admission-plugins: NodeRestriction,SecurityContextDeny\n")))
	require.NoError(t, err)
	_, err = f.Upgrade("1.30")
	assert.ErrorContains(t, err, "SecurityContextDeny")
	assert.False(t, f.Changed())
}

func TestCheckOfKind(t *testing.T) {
	const head = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes:\n- image: kindest/node:v1.34.3@sha256:00\n"
	patch := func(text string) string {
		return head + "kubeadmConfigPatches:\n- |\n  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n"
	}
	const removed = "kind: ClusterConfiguration\nmetadata: {name: config}\napiServer: {extraArgs: {cloud-provider: external}}"
	for text, want := range map[string]string{
		head + "featureGates: {SidecarContainers: false}\n": "5 error components/locked-gate",
		head + "featureGates: {SidecarContainers: 'no'}\n":  "5 error yaml/wrong-type",
		patch(removed): "9 error components/removed-flag",
		patch(removed + "\napiVersion: kubeadm.k8s.io/v1beta2"):                                         "",
		patch("kind: InitConfiguration\nnodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}"): "",
		patch("kind: JoinConfiguration\nnodeRegistration: {kubeletExtraArgs: {max-pod: '2'}}"):          "8 error components/unknown-flag",
		patch("kind: KubeProxyConfiguration\nmode: ipvss"):                                              "8 error components/field-value",
		patch("kind: ClusterConfig"):                                                                    "7 warning kubeadm/unknown-kind",
		patch("kind: a: b"):                                                                             "7 error yaml/syntax",
		head + `  kubeadmConfigPatchesJSON6902:
  - {version: v1beta3, kind: ClusterConfiguration, patch: '[{op: add, path: /apiServer/extraArgs/cloud-provider, value: x}]'}`: "6 error components/removed-flag",
	} {
		assert.Equal(t, want, linesAndRules(t, text, kubeadmcfg.CheckOptions{}), text)
	}
	assert.Equal(t, "9 warning components/deprecated-flag", linesAndRules(t, patch(removed), kubeadmcfg.CheckOptions{KubeadmVersion: "1.32"}))
}
