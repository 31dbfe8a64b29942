package kubeadmcfg_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func patchByName(text string) edit {
	return func(k *kubeadmcfg.File) error {
		_, err := k.Patch([]byte(anyCluster+text), kubeadmcfg.PatchOptions{})
		return err
	}
}

func TestPatchMergesByName(t *testing.T) {
	const args = clusterDoc + "apiServer:\n  extraArgs:\n"
	arg := func(name, value string) string { return "  - {name: " + name + ", value: " + value + "}\n" }
	testChanges(t, []change{
		{"arguments", args + arg("a", "p") + arg("b", "q") + arg("a", "r"), patchByName("apiServer: {extraArgs: [{name: c, value: s}, {name: a, value: t}]}"),
			args + arg("a", "t") + arg("b", "q") + arg("c", "s")},
		{"a repeated flag", args + arg("a", "p") + arg("b", "q"), patchByName("apiServer: {extraArgs: [{name: a, value: s}, {name: a, value: t}]}"),
			args + arg("a", "s") + arg("b", "q") + arg("a", "t")},
		{"v1beta3", cluster3 + "apiServer: {extraArgs: {a: p, b: q}}", patchByName("apiServer: {extraArgs: [{name: a, value: s}, {name: c, value: t}]}"),
			cluster3 + "apiServer: {extraArgs: {a: s, b: q, c: t}}"},
		{"volumes", clusterDoc + "scheduler: {extraVolumes: [{name: a}]}", patchByName("scheduler: {extraVolumes: [{name: b}]}"),
			clusterDoc + "scheduler: {extraVolumes: [{name: a}, {name: b}]}"},
		{"other lists are replaced", clusterDoc + "apiServer: {certSANs: [a]}", patchByName("apiServer: {certSANs: [b]}"), clusterDoc + "apiServer: {certSANs: [b]}"},
	})
	testRefusals(t, []refusal{
		{"no name", clusterDoc, patchByName("apiServer: {extraArgs: [{value: s}]}"), errtypes.Required, "patch:2:25"},
		{"a fault has its line", args + arg("a", "p"), patchByName("apiServer:\n  extraArgs:\n  - {name: b, value: 2}"), errtypes.WrongType, "patch:4:5"},
	})
}

func TestPatchWarnings(t *testing.T) {
	const config = withArg + "  extraVolumes: [{name: a}, {name: b}]\n"
	const dropsV = anyCluster + "apiServer:\n  extraArgs: [{name: x, value: hunter2}]\n"
	for _, c := range []struct{ config, patch, says string }{
		{config, dropsV, `patch:3:3: warning: apiServer.extraArgs: the patch replaces the whole list, and so drops these flags: "v" (`},
		{cluster3 + "apiServer: {extraArgs: {v: '2'}}", dropsV, `drops these flags: "v"`},
		{config, anyCluster + "apiServer: {extraVolumes: []}", `drops these volumes: "a", "b"`},
		{config, "- {op: add, path: /apiServer/extraVolumes, value: [{name: b}]}", `drops these volumes: "a" (`},
		{config, dropsV + next + anyCluster + "apiServer: {extraArgs: {v: '3'}}", ""},
		{config, anyCluster + "apiServer: {extraArgs: null, certSANs: [a]}", ""},
		{config, "- {op: remove, path: /apiServer/extraVolumes/0}", ""},
		{config, kubelet + "maxPods: 1", "patch:2:7: warning: kind: the patch is skipped: the file has no KubeletConfiguration"},
		{config, "kind: ClusterConfig\npatch: []", "the patch is skipped: kubeadm does not read the kind"},
		{config, cluster3 + "clusterName: a", `the patch is skipped: it is for "kubeadm.k8s.io/v1beta3"`},
	} {
		k := parse(t, c.config)
		warnings, err := k.Patch([]byte(c.patch), kubeadmcfg.PatchOptions{SkipUnmatched: true})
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

// Patch judges what kubeadm does. What only a component refuses is left to Check.
func TestPatchAcceptsWhatComponentsRefuse(t *testing.T) {
	k := parse(t, clusterDoc+"kubernetesVersion: v1.34.3\n"+next+kubelet+next+proxy)
	assert.NoError(t, patch(anyCluster+"bogusField: 1\napiServer: {extraArgs: {insecure-port: x}}\n"+next+
		kubelet+"cgroupDriver: none\nmaxPods: -1\nevictionHard: {a: b}\nfeatureGates: {Nope: true}\n"+next+proxy+"mode: none\n")(k))
}

func TestNoDocumentIsAddedToAnObsoleteFile(t *testing.T) {
	add := func(k *kubeadmcfg.File) error { return k.AddDocuments(kubeadmcfg.ClusterConfiguration) }
	testRefusals(t, []refusal{{"v1beta2", "apiVersion: kubeadm.k8s.io/v1beta2\nkind: InitConfiguration\n", add, errtypes.UnsupportedVersion, "too old"}})
}
