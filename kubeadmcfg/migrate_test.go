package kubeadmcfg_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

var migrate = (*kubeadmcfg.File).Migrate

func TestMigrate(t *testing.T) {
	const health = "timeouts:\n  controlPlaneComponentHealthCheck: "
	testChanges(t, []change{
		{"nothing to do", cluster + next + kubelet, migrate, ""},
		{
			"every list of arguments, and other documents",
			init3 + "nodeRegistration:\n  kubeletExtraArgs:\n    v: '2' # loud\n" + next + kubelet + "maxPods:   9 # few\n" + next + cluster3 +
				"apiServer:\n  extraArgs:\n    # why\n    z: b\n\n    a: d\nscheduler: {extraArgs: {a: b}}\ncontrollerManager:\n  extraArgs: {}\netcd: {local: {extraArgs: {a: b}}}\n",
			migrate,
			initDoc + "nodeRegistration:\n  kubeletExtraArgs:\n  - name: v\n    value: '2' # loud\n" + next + kubelet + "maxPods:   9 # few\n" + next + cluster +
				"apiServer:\n  extraArgs:\n    # why\n  - name: z\n    value: b\n\n  - name: a\n    value: d\nscheduler: {extraArgs: [{name: a, value: b}]}\n" +
				"controllerManager:\n  extraArgs: []\netcd: {local: {extraArgs: [{name: a, value: b}]}}\n",
		},
		{
			"shared arguments stay shared",
			cluster3 + "scheduler:\n  extraArgs: &a\n    v: '2'\ncontrollerManager:\n  extraArgs: *a\n", migrate,
			cluster + "scheduler:\n  extraArgs: &a\n  - name: v\n    value: '2'\ncontrollerManager:\n  extraArgs: *a\n",
		},
		{
			"the timeout moves with its comments",
			cluster3 + "apiServer:\n  # slow disks\n  timeoutForControlPlane: 9m # measured\n" + next + init3 + next + join3, migrate,
			cluster + "apiServer: {}\n" + next + initDoc + "timeouts:\n  # slow disks\n  controlPlaneComponentHealthCheck: 9m # measured\n" + next + join + health + "9m\n",
		},
		{"a document is added for the timeout", cluster3 + "apiServer: {timeoutForControlPlane: 9m}\n", migrate, cluster + "apiServer: {}\n" + next + initDoc + health + "9m\n"},
		{
			"but not for the default", cluster3 + "apiServer:\n  certSANs: [a]\n  timeoutForControlPlane: 4m0s # usual\n", migrate,
			cluster + "apiServer:\n  certSANs: [a]\n  # usual\n",
		},
		{"an empty timeout", cluster3 + "apiServer: {timeoutForControlPlane: null}\n", migrate, cluster + "apiServer: {}\n"},
		{
			"the same timeout in both forms", initDoc + health + "540s\n" + next + cluster3 + "apiServer: {timeoutForControlPlane: 9m}\n", migrate,
			initDoc + health + "540s\n" + next + cluster + "apiServer: {}\n",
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
		{"duplicate key", cluster3 + args + args, migrate, errtypes.DuplicateKey, "scheduler"},
		{"two of a kind", cluster3 + next + cluster3, migrate, errtypes.Ambiguous, "again on line"},
		{"two timeouts", initDoc + health + "1m\n" + next + cluster3 + args + "apiServer: {timeoutForControlPlane: 9m}\n", migrate, errtypes.Conflict, "another value"},
	})
}
