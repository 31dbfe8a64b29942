package kubeadmcfg_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func merging(text string) edit { return patch(anyCluster + text) }

func replacing(text string) edit {
	return func(k *kubeadmcfg.File) error {
		_, err := k.Patch([]byte(anyCluster+text), kubeadmcfg.PatchOptions{ReplaceLists: true})
		return err
	}
}

// madeUp lets an edit write flags that no release has.
func madeUp(e edit) edit {
	return func(k *kubeadmcfg.File) error {
		_, err := k.Edit(kubeadmcfg.EditOptions{Force: true}, e)
		return err
	}
}

func TestPatchKeepsWhatItDoesNotName(t *testing.T) {
	const args = clusterDoc + "apiServer:\n  extraArgs:\n"
	arg := func(name, value string) string { return "  - {name: " + name + ", value: " + value + "}\n" }
	testChanges(t, []change{
		{"arguments", args + arg("a", "p") + arg("b", "q") + arg("a", "r"), madeUp(merging("apiServer: {extraArgs: [{name: c, value: s}, {name: a, value: t}]}")),
			args + arg("a", "t") + arg("b", "q") + arg("c", "s")},
		{"a repeated flag", args + arg("a", "p") + arg("b", "q"), madeUp(merging("apiServer: {extraArgs: [{name: a, value: s}, {name: a, value: t}]}")),
			args + arg("a", "s") + arg("b", "q") + arg("a", "t")},
		{"v1beta3", cluster3 + "apiServer: {extraArgs: {a: p, b: q}}", madeUp(merging("apiServer: {extraArgs: [{name: a, value: s}, {name: c, value: t}]}")),
			cluster3 + "apiServer: {extraArgs: {a: s, b: q, c: t}}"},
		{"volumes", clusterDoc + "scheduler: {extraVolumes: [{name: a}]}", merging("scheduler: {extraVolumes: [{name: b}]}"),
			clusterDoc + "scheduler: {extraVolumes: [{name: a}, {name: b}]}"},
		{"a volume's fields", clusterDoc + "scheduler: {extraVolumes: [{name: a, readOnly: true}]}", merging("scheduler: {extraVolumes: [{name: a, hostPath: /b}]}"),
			clusterDoc + "scheduler: {extraVolumes: [{name: a, readOnly: true, hostPath: /b}]}"},
		{"SANs", clusterDoc + "apiServer: {certSANs: [A]}", merging("apiServer: {certSANs: [b, a]}"), clusterDoc + "apiServer: {certSANs: [A, b]}"},
		{"an underscore", args + arg("a_b", "p"), merging("apiServer: {extraArgs: {a-b: q}}"), args + arg("a-b", "q")},
		{"gates", args + arg("feature-gates", `"A=true,B=true"`), merging("apiServer: {extraArgs: {feature-gates: 'B=false,C=true'}}"),
			args + arg("feature-gates", `"A=true,B=false,C=true"`)},
		{"gates in v1beta3", cluster3 + "apiServer: {extraArgs: {feature-gates: 'A=true'}}", merging("apiServer: {extraArgs: {feature-gates: B=true}}"),
			cluster3 + "apiServer: {extraArgs: {feature-gates: 'A=true,B=true'}}"},
		{"gates, replaced", args + arg("feature-gates", "A=true"), replacing("apiServer: {extraArgs: {feature-gates: B=true}}"), args + arg("feature-gates", "B=true")},
		{"kubeadm's own taint", initDoc, patch("nodeRegistration: {taints: [{key: a, effect: NoExecute}]}"),
			initDoc + "nodeRegistration:\n  taints:\n  - key: node-role.kubernetes.io/control-plane\n    effect: NoSchedule\n  - key: a\n    effect: NoExecute\n"},
		{"no taints", initDoc, patch("nodeRegistration: {taints: []}"), initDoc + "nodeRegistration:\n  taints: []\n"},
		{"phases", initDoc + "skipPhases: [preflight]", patch("skipPhases: [addon]"), initDoc + "skipPhases: [preflight, addon]"},
		{"another list that only grows", kubelet + "clusterDNS: [10.0.0.1]", patch("clusterDNS: [10.0.0.1, 10.0.0.2]"), kubelet + "clusterDNS: [10.0.0.1, 10.0.0.2]"},
	})
	testRefusals(t, []refusal{
		{"another list", initDoc + "bootstrapTokens: [{token: " + token + "}]\n", patch("bootstrapTokens: [{ttl: 1h}]"), kubeadmcfg.ReasonDropped, "drops 1 of its entries"},
		{"an empty list", args + arg("a", "p"), merging("apiServer: {extraArgs: []}"), kubeadmcfg.ReasonDropped, `these flags: "a"`},
		{"add over a mapping", args + arg("a", "p"), patch("[{op: add, path: /apiServer, value: {extraArgs: []}}]"), kubeadmcfg.ReasonDropped, `these flags: "a"`},
		{"an empty value", args + arg("a", "p"), merging("apiServer:\n  extraArgs:\n"), yamltree.RuleEmptyValue.Reason, "patch:3:"},
		{"an empty flag", args + arg("a", "p"), merging("apiServer:\n  extraArgs:\n    a:\n"), yamltree.RuleEmptyValue.Reason, "write null"},
		{"no name", clusterDoc, merging("apiServer: {extraArgs: [{value: s}]}"), errtypes.Required, "patch:2:25"},
		{"a fault has its line", args + arg("a", "p"), merging("apiServer:\n  extraArgs:\n  - {name: b, value: 2}"), errtypes.WrongType, "patch:4:5"},
	})
}

func TestPatchWarnings(t *testing.T) {
	const config = withArg + "  extraVolumes: [{name: a}, {name: b}]\n"
	const dropsV = anyCluster + "apiServer:\n  extraArgs: [{name: etcd-prefix, value: hunter2}]\n"
	for _, c := range []struct{ config, patch, says string }{
		{config, dropsV, `patch:3:3: warning: apiServer.extraArgs: the patch replaces the whole value, and so drops these flags: "v"`},
		{cluster3 + "apiServer: {extraArgs: {v: '2'}}", dropsV, `drops these flags: "v"`},
		{config, anyCluster + "apiServer: {extraVolumes: []}", `drops these volumes: "a", "b"`},
		{config, "- {op: add, path: /apiServer/extraVolumes, value: [{name: b}]}", `drops these volumes: "a"`},
		{config, dropsV + next + anyCluster + "apiServer: {extraArgs: {v: '3'}}", ""},
		{config, anyCluster + "apiServer: {extraArgs: null, certSANs: [a]}", ""},
		{config, "- {op: remove, path: /apiServer/extraVolumes/0}", ""},
		{config, kubelet + "maxPods: 1", "patch:2:7: warning: kind: the patch is skipped: the file has no KubeletConfiguration"},
		{config, "kind: ClusterConfig\npatch: []", "the patch is skipped: kubeadm does not read the kind"},
		{config, cluster3 + "clusterName: a", `the patch is skipped: it is for "kubeadm.k8s.io/v1beta3"`},
	} {
		k := parse(t, c.config)
		warnings, err := k.Patch([]byte(c.patch), kubeadmcfg.PatchOptions{SkipUnmatched: true, ReplaceLists: true})
		require.NoError(t, err, c.patch)
		if c.says == "" {
			assert.Empty(t, warnings)
			continue
		}
		require.Len(t, warnings, 1, c.patch)
		assert.Contains(t, warnings[0].String(), c.says)
		assert.Equal(t, warnings[0].Reason == kubeadmcfg.ReasonDropped, k.Changed())
		assertNoCredential(t, warnings[0].String())
	}
}

// kubeadm ignores such a key, and a later release may read it.
func TestPatchAcceptsAKeyThatIsLikeNoField(t *testing.T) {
	k := parse(t, clusterDoc+"kubernetesVersion: v1.34.3\n"+next+kubelet)
	assert.NoError(t, patch(anyCluster+"bogusField: 1\n"+next+kubelet+"bogusField: 1\n")(k))
}

func TestNoDocumentIsAddedToAnObsoleteFile(t *testing.T) {
	add := func(k *kubeadmcfg.File) error { return k.AddDocuments(kubeadmcfg.ClusterConfiguration) }
	testRefusals(t, []refusal{{"v1beta2", "apiVersion: kubeadm.k8s.io/v1beta2\nkind: InitConfiguration\n", add, errtypes.UnsupportedVersion, "too old"}})
}
