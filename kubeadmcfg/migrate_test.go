package kubeadmcfg_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

var migrate = (*kubeadmcfg.File).Migrate

func TestMigrate(t *testing.T) {
	const health = "timeouts:\n  controlPlaneComponentHealthCheck: "
	testChanges(t, []change{
		{"nothing to do", clusterDoc + next + kubelet, migrate, ""},
		{
			"every list of arguments, and other documents",
			init3 + "nodeRegistration:\n  kubeletExtraArgs:\n    v: '2' # loud\n" + next + kubelet + "maxPods:   9 # few\n" + next + cluster3 +
				"apiServer:\n  extraArgs:\n    # why\n    z: b\n\n    a: d\nscheduler: {extraArgs: {a: b}}\ncontrollerManager:\n  extraArgs: {}\netcd: {local: {extraArgs: {a: b}}}\n",
			migrate,
			initDoc + "nodeRegistration:\n  kubeletExtraArgs:\n  - name: v\n    value: '2' # loud\n" + next + kubelet + "maxPods:   9 # few\n" + next + clusterDoc +
				"apiServer:\n  extraArgs:\n    # why\n  - name: z\n    value: b\n\n  - name: a\n    value: d\nscheduler: {extraArgs: [{name: a, value: b}]}\n" +
				"controllerManager:\n  extraArgs: []\netcd: {local: {extraArgs: [{name: a, value: b}]}}\n",
		},
		{
			"shared arguments stay shared",
			cluster3 + "scheduler:\n  extraArgs: &a\n    v: '2'\ncontrollerManager:\n  extraArgs: *a\n", migrate,
			clusterDoc + "scheduler:\n  extraArgs: &a\n  - name: v\n    value: '2'\ncontrollerManager:\n  extraArgs: *a\n",
		},
		{
			"the timeout moves with its comments",
			cluster3 + "apiServer:\n  # slow disks\n  timeoutForControlPlane: 9m # measured\n" + next + init3 + next + join3, migrate,
			clusterDoc + "apiServer: {}\n" + next + initDoc + "timeouts:\n  # slow disks\n  controlPlaneComponentHealthCheck: 9m # measured\n" + next + join + health + "9m\n",
		},
		{"a document is added for the timeout", kubelet + next + cluster3 + "apiServer: {timeoutForControlPlane: 9m}\n", migrate, kubelet + next + clusterDoc + "apiServer: {}\n" + next + initDoc + health + "9m\n"},
		{
			"but not for the default", cluster3 + "apiServer:\n  certSANs: [a]\n  timeoutForControlPlane: 4m0s # usual\n", migrate,
			clusterDoc + "apiServer:\n  certSANs: [a]\n  # usual\n",
		},
		{"an empty timeout", cluster3 + "apiServer: {timeoutForControlPlane: null}\n", migrate, clusterDoc + "apiServer: {}\n"},
		{
			"the same timeout in both forms", initDoc + health + "540s\n" + next + cluster3 + "apiServer: {timeoutForControlPlane: 9m}\n", migrate,
			initDoc + health + "540s\n" + next + clusterDoc + "apiServer: {}\n",
		},
		{
			"discovery", join3 + "discovery:\n  timeout: 1m\n  file: {kubeConfigPath: /a}\n", migrate,
			join + "discovery:\n  file: {kubeConfigPath: /a}\ntimeouts:\n  discovery: 1m\n",
		},
		{
			"JSON", `{"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": "ClusterConfiguration", "scheduler": {"extraArgs": {"v": "2"}}}`, migrate,
			`{"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration", "scheduler": {"extraArgs": [{"name": "v", "value": "2"}]}}`,
		},
	})
	const args = "scheduler: {extraArgs: {a: b}}\n"
	testRefusals(t, []refusal{
		{"v1beta2", init3 + next + "apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration\n", migrate, errtypes.UnsupportedVersion, "too old"},
		{"a key would come to life", cluster3 + "dns: {disabled: true}\n", migrate, errtypes.UnknownField, "dns.disabled: v1beta3 ignores"},
		{"a mistyped kind", "apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguraton\n" + next + cluster3, migrate, errtypes.WrongKind, "did you mean InitConfiguration?"},
		{"it may be a ConfigMap's", cluster3 + "apiServer: {timeoutForControlPlane: 9m}\n", migrate, errtypes.Unsupported, "only a ClusterConfiguration"},
		{"nor does an upgrade add to that", cluster3 + "apiServer: {timeoutForControlPlane: 9m}\n", upgradeTo("1.34"), errtypes.Unsupported, "only a ClusterConfiguration"},
		{"a release that cannot read the result", cluster3 + "kubernetesVersion: v1.29.4\n", migrate, errtypes.UnsupportedVersion, "upgrade"},
		{"duplicate key", cluster3 + args + args, migrate, errtypes.DuplicateKey, "scheduler"},
		{"two of a kind", cluster3 + next + cluster3, migrate, errtypes.Ambiguous, "again on line"},
		{"two timeouts", initDoc + health + "1m\n" + next + cluster3 + args + "apiServer: {timeoutForControlPlane: 9m}\n", migrate, errtypes.Conflict, "another value"},
	})
}

func TestMigrationBringsInNoFinding(t *testing.T) {
	k := parse(t, cluster3+"kubernetesVersion: v1.34.3\napiServer:\n  extraArgs: {insecure-port: '0', feature-gates: Nope=true, profiling: maybe}\n")
	require.Len(t, errtypes.FindingsOf(k.Check(kubeadmcfg.CheckOptions{}).Findings.Err()), 3)
	_, err := k.Edit(kubeadmcfg.EditOptions{Strict: true}, migrate)
	require.NoError(t, err)
	require.True(t, k.Changed())
}

// asV1beta4 is a slow, plain migration of decoded documents. It leaves out the
// timeouts, and turns each list of arguments into a mapping.
func asV1beta4(docs documents) documents {
	for _, doc := range docs {
		if doc["apiVersion"] == "kubeadm.k8s.io/v1beta3" {
			doc["apiVersion"] = "kubeadm.k8s.io/v1beta4"
		}
		for _, path := range []string{"apiServer.timeoutForControlPlane", "discovery.timeout", "timeouts.discovery", "timeouts.controlPlaneComponentHealthCheck"} {
			without(doc, path)
		}
		for _, path := range []string{"apiServer", "controllerManager", "scheduler", "etcd.local", "nodeRegistration"} {
			for _, v := range (documents{doc}).at(path) {
				holder, _ := v.(map[string]any)
				argsAsMapping(holder, "extraArgs")
				argsAsMapping(holder, "kubeletExtraArgs")
			}
		}
	}
	// An empty document may have been added for a timeout.
	return slices.DeleteFunc(docs, func(doc map[string]any) bool {
		return len(doc) == 0 || len(doc) == 2 && doc["kind"] == "InitConfiguration"
	})
}

func argsAsMapping(holder map[string]any, key string) {
	if list, ok := holder[key].([]any); ok {
		mapping := map[string]any{}
		for _, v := range list {
			item, _ := v.(map[string]any)
			mapping[fmt.Sprint(item["name"])] = item["value"]
		}
		holder[key] = mapping
	}
}

// rewritten holds an edit of the whole file to the laws. It may be refused only the first
// time, and then as bad input and without a credential.
func rewritten(t *testing.T, config string, e edit) (_ *kubeadmcfg.File, done bool) {
	return clustercfgtest.Laws(t, []byte(config), kubeadmcfg.Parse, func(k *kubeadmcfg.File) error {
		err := e(k)
		if err != nil {
			require.False(t, done, err)
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), err)
			require.NotContains(t, err.Error(), token)
		}
		done = true
		return err
	})
}

// oldLayouts returns a v1beta3 file in the ways that people and programs write it.
func oldLayouts(tb testing.TB) []string {
	return append(layoutsOf(tb, testdata(tb, "v1beta3.yaml")),
		kubelet+next+cluster3+"apiServer: {timeoutForControlPlane: 9m, # 1\n  extraArgs: &a {a: b}} # 2\nscheduler:\n  extraArgs:\n    <<: *a # 3\n    c: |\n      d\n")
}

func FuzzMigrate(f *testing.F) {
	for _, config := range oldLayouts(f) {
		require.NoError(f, forced(migrate)(parse(f, config)))
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		k, err := kubeadmcfg.Parse([]byte(config))
		if err != nil {
			return
		}
		opts := kubeadmcfg.CheckOptions{Kubernetes: "1.34"}
		findings := k.Check(opts).Findings
		k, done := rewritten(t, config, migrate)
		if !done || findings.Err() != nil {
			return
		}
		require.NoError(t, k.Check(opts).Findings.Err(), "a valid file stays valid")
		for _, comment := range regexp.MustCompile(` # \w+\s`).FindAllString(config, -1) {
			require.Contains(t, string(k.Bytes())+"\n", strings.TrimSpace(comment))
		}
		if old, readable := read([]byte(config)); readable {
			docs, readable := read(k.Bytes())
			require.True(t, readable)
			require.NotContains(t, docs.at("apiVersion"), "kubeadm.k8s.io/v1beta3")
			require.Equal(t, asV1beta4(old), asV1beta4(docs), "nothing else changes")
		}
	})
}
