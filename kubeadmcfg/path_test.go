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

func setPath(kind kubeadmcfg.Kind, path, value string) edit {
	return func(k *kubeadmcfg.File) error { return k.Set(kind, path, value) }
}

func setInCluster(path, value string) edit {
	return setPath(kubeadmcfg.ClusterConfiguration, path, value)
}

func setInKubelet(path, value string) edit {
	return setPath(kubeadmcfg.KubeletConfiguration, path, value)
}

func unsetInCluster(path string) edit {
	return func(k *kubeadmcfg.File) error { return k.Unset(kubeadmcfg.ClusterConfiguration, path) }
}

const withArg = clusterDoc + "apiServer:\n  extraArgs:\n  - name: v\n    value: \"2\" # loud\n"

func TestSetByPath(t *testing.T) {
	testChanges(t, []change{
		{"a string stays one", clusterDoc, setInCluster("dns.imageTag", "1.10"), clusterDoc + "dns:\n  imageTag: \"1.10\"\n"},
		{"number", kubelet, setInKubelet("maxPods", "250"), kubelet + "maxPods: 250\n"},
		{"boolean", kubelet, setInKubelet(".failSwapOn", "false"), kubelet + "failSwapOn: false\n"},
		{"free key", kubelet, setInKubelet(`evictionHard["memory.available"]`, "5%"), kubelet + "evictionHard:\n  memory.available: 5%\n"},
		{"list", clusterDoc, setInCluster("apiServer.certSANs", "[a, b]"), clusterDoc + "apiServer:\n  certSANs:\n  - a\n  - b\n"},
		{"item", withArg, setInCluster("apiServer.extraArgs[name=v].value", "4"), clusterDoc + "apiServer:\n  extraArgs:\n  - name: v\n    value: \"4\" # loud\n"},
		{"v1beta3", cluster3, setInCluster("scheduler.extraArgs.v", "4"), cluster3 + "scheduler:\n  extraArgs:\n    v: \"4\"\n"},
		{"a fault elsewhere", clusterDoc + "certificatesDir: a\n", setInCluster("clusterName", "a"), clusterDoc + "certificatesDir: a\nclusterName: a\n"},
		{"unset", clusterDoc + "clusterName: a\n", unsetInCluster("clusterName"), clusterDoc},
		{"unset an item", withArg, unsetInCluster("apiServer.extraArgs[name=v]"), clusterDoc + "apiServer:\n  extraArgs: []\n"},
	})
	testRefusals(t, []refusal{
		{"mistyped", clusterDoc, setInCluster("networking.podsubnet", "a"), errtypes.UnknownField, "did you mean podSubnet"},
		{"misplaced", clusterDoc, setInCluster("podSubnet", "a"), errtypes.UnknownField, "belongs under networking"},
		{"other version", cluster3, setInCluster("proxy.disabled", "true"), errtypes.UnknownField, "not in kubeadm.k8s.io/v1beta3"},
		{"below a string", clusterDoc, setInCluster("clusterName.a", "b"), errtypes.UnknownField, "no such field"},
		{"key with dots", kubelet, setInKubelet("evictionHard.memory.available", "5%"), errtypes.UnknownField, "a key with dots in brackets"},
		{"item of a mapping", cluster3 + "scheduler: {extraArgs: {v: '2'}}\n", setInCluster("scheduler.extraArgs[name=v].value", "4"), errtypes.WrongType, "this is a mapping"},
		{"key of a list", clusterDoc, setInCluster("apiServer.extraArgs.v", "2"), errtypes.UnknownField, "this is a list"},
		{"later release", clusterDoc + "kubernetesVersion: v1.34.3\n", setInCluster("etcd.external.httpEndpoints", "['http://a']"), errtypes.UnknownField, "1.35"},
		{"unknown key in the value", clusterDoc, setInCluster("dns", "{bogus: 1}"), errtypes.UnknownField, "dns.bogus"},
		{"mistyped in the file", clusterDoc + "Networking: {}\n", setInCluster("networking.dnsDomain", "a"), errtypes.UnknownField, "3:1: Networking"},
		{"type", kubelet, setInKubelet("maxPods", "many"), errtypes.WrongType, "maxPods"},
		{"value", clusterDoc, setInCluster("networking.podSubnet", "10.0.0.0"), errtypes.InvalidValue, "not a subnet"},
		{"empty", kubelet, setInKubelet("maxPods", ""), errtypes.Syntax, "maxPods"},
		{"malformed", clusterDoc, setInCluster("dns", "{"+token), errtypes.Syntax, "dns"},
		{"no item", withArg, setInCluster("apiServer.extraArgs[name=x].value", "1"), errtypes.NotFound, `the names are "v"`},
		{"header", clusterDoc, setInCluster("apiVersion", "v1"), errtypes.Unsupported, "other than kind"},
		{"whole", clusterDoc, unsetInCluster("."), errtypes.Unsupported, "other than kind"},
		{"path", clusterDoc, setInCluster("a[", "1"), errtypes.Syntax, "the path"},
		{"no document", clusterDoc, setInKubelet("maxPods", "1"), errtypes.NotFound, "KubeletConfiguration"},
		{"no kind", clusterDoc, setPath("", "a", "1"), errtypes.WrongKind, "such as ClusterConfiguration"},
		{"unset a mistyping", clusterDoc + "clusterName: a\n", unsetInCluster("clustername"), errtypes.UnknownField, "did you mean"},
	})
	k := parse(t, clusterDoc+"bogus: 1\n")
	require.NoError(t, unsetInCluster("bogus")(k))
	assert.Equal(t, clusterDoc, string(k.Bytes()))
}

func TestGetByPath(t *testing.T) {
	k := parse(t, withArg+"dns: {disabled: yes}\n")
	for path, want := range map[string]string{
		"apiServer.extraArgs[name=v].value": "2",
		"apiServer.extraArgs":               `[{"name":"v","value":"2"}]`,
		"dns.disabled":                      "true",
		"networking.podSubnet":              "",
	} {
		got, err := k.Get(kubeadmcfg.ClusterConfiguration, path)
		require.NoError(t, err)
		assert.Equal(t, want, got.Value)
		assert.Equal(t, want == "", got.Default)
		if !got.Default {
			require.NoError(t, k.Set(kubeadmcfg.ClusterConfiguration, path, got.Value))
			assert.False(t, k.Changed(), "Set takes back what Get gives")
		}
	}
	got, err := k.Get(kubeadmcfg.ClusterConfiguration, "apiServer.extraArgs[-1].value")
	require.NoError(t, err)
	assert.Equal(t, "6:12 apiServer.extraArgs[0].value", got.Position.String()+" "+got.Field)
	_, err = k.Get(kubeadmcfg.ClusterConfiguration, "dns.disable")
	assert.ErrorIs(t, err, errtypes.UnknownField)
}

func TestParseFeatureGates(t *testing.T) {
	gates, err := kubeadmcfg.ParseFeatureGates(" A=true, kube:B = 0,,A=1,")
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"A": true, "B": false}, gates)
	gates, err = kubeadmcfg.ParseFeatureGates("")
	require.NoError(t, err)
	assert.Empty(t, gates)
	for _, list := range []string{"A", "A=yes", "=true", "A B=true", "A=true,A=false", "A=true B=true"} {
		_, err := kubeadmcfg.ParseFeatureGates(list)
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), list)
	}
}

// What the parser gives can be written, and is read back the same.
func FuzzParseFeatureGates(f *testing.F) {
	f.Add(" A=true, kube:B = 0,,A=1,")
	f.Fuzz(func(t *testing.T, list string) {
		gates, err := kubeadmcfg.ParseFeatureGates(list)
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		var parts []string
		for name, enabled := range gates {
			parts = append(parts, fmt.Sprint(name, "=", enabled))
		}
		again, err := kubeadmcfg.ParseFeatureGates(strings.Join(parts, ","))
		require.NoError(t, err)
		require.Equal(t, gates, again)
	})
}
