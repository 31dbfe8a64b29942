package kubeadmcfg_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func setLabel(key, value string) edit {
	return func(k *kubeadmcfg.File) error { return k.SetNodeLabels(map[string]string{key: value}) }
}

func removeLabels(keys ...string) edit {
	return func(k *kubeadmcfg.File) error { return k.RemoveNodeLabels(keys...) }
}

func addTaint(key, value, effect string) edit {
	return func(k *kubeadmcfg.File) error {
		return k.AddTaints(kubeadmcfg.Taint{Key: key, Value: value, Effect: effect})
	}
}

func removeTaints(keys ...string) edit {
	return func(k *kubeadmcfg.File) error { return k.RemoveTaints(keys...) }
}

func TestNodeLabels(t *testing.T) {
	labels := func(value string) string {
		return init3 + "nodeRegistration: {kubeletExtraArgs: {node-labels: '" + value + "'}}\n"
	}
	testChanges(t, []change{
		{"first", join, setLabel("a.io/b", ""), join + "nodeRegistration:\n  kubeletExtraArgs:\n  - name: node-labels\n    value: a.io/b=\n"},
		{"others stay", labels("a=1, b=2"), all(setLabel("a", "3"), setLabel("node.kubernetes.io/c", "4")), labels("a=3, b=2,node.kubernetes.io/c=4")},
		{"remove one", labels("a=1,b=2"), removeLabels("a", "z"), labels("b=2")},
		{"remove the last", labels("a=1"), removeLabels("a"), init3 + "nodeRegistration: {kubeletExtraArgs: {}}\n"},
		{"remove none", join, removeLabels("a"), ""},
	})
	testRefusals(t, []refusal{
		{"a second label in the value", join, setLabel("a", "1,b=2"), errtypes.InvalidValue, "not a valid value"},
		{"prefix", join, setLabel("A.io/b", "1"), errtypes.InvalidValue, "not a valid key"},
		{"a role", join, setLabel("node-role.kubernetes.io/worker", ""), errtypes.InvalidValue, "may not give its own node"},
		{"no node", clusterDoc, setLabel("a", "1"), errtypes.NotFound, "InitConfiguration"},
	})
}

func TestTaints(t *testing.T) {
	const (
		role   = "node-role.kubernetes.io/control-plane"
		taints = "nodeRegistration:\n  taints:\n"
		own    = "  - key: " + role + "\n    effect: NoSchedule\n"
		gpu    = "  - key: gpu\n    value: \"true\"\n    effect: NoExecute\n"
		old    = cluster3 + "kubernetesVersion: v1.24.3\n" + next + init3
	)
	add := addTaint("gpu", "true", "NoExecute")
	testChanges(t, []change{
		{"worker", join, add, join + taints + gpu},
		{"control plane", initDoc, add, initDoc + taints + own + gpu},
		{"untainted control plane", initDoc + "nodeRegistration:\n  taints: []\n", add, initDoc + taints + gpu},
		{"new value", join + taints + gpu, addTaint("gpu", "", "NoExecute"), join + taints + "  - key: gpu\n    effect: NoExecute\n"},
		{"remove", initDoc + taints + own + gpu, removeTaints("gpu"), initDoc + taints + own},
		{"remove kubeadm's own", initDoc, removeTaints(role), initDoc + "nodeRegistration:\n  taints: []\n"},
		{"remove the last, and keep the list", initDoc + taints + own, removeTaints(role), initDoc + "nodeRegistration:\n  taints: []\n"},
		{"1.24 has two", old, removeTaints("node-role.kubernetes.io/master"), old + taints + own},
		{"remove none", initDoc, removeTaints("gpu"), ""},
	})
	testRefusals(t, []refusal{
		{"effect", join, addTaint("a", "", "noschedule"), errtypes.InvalidValue, "the effects are"},
		{"key", join, addTaint("", "", "NoSchedule"), errtypes.InvalidValue, "not a valid key"},
		{"mistyped", join + taints + "  - Key: gpu\n", add, errtypes.UnknownField, "did you mean key"},
	})
}
