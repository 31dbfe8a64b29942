package kubeadmcfg_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestSetAGoValue(t *testing.T) {
	set := func(kind kubeadmcfg.Kind, path string, value any) edit {
		return func(k *kubeadmcfg.File) error { return k.Set(kind, path, value) }
	}
	const config, node = kubeadmcfg.ClusterConfiguration, kubeadmcfg.KubeletConfiguration
	type conntrack struct {
		Min int `json:"min"`
	}
	testChanges(t, []change{
		{"a number", kubelet, set(node, "maxPods", 250), kubelet + "maxPods: 250\n"},
		{"a duration", kubelet, set(node, "syncFrequency", 90*time.Second), kubelet + "syncFrequency: 1m30s\n"},
		{"addresses", kubelet, set(node, "clusterDNS", []netip.Addr{netip.MustParseAddr("10.96.0.10")}), kubelet + "clusterDNS:\n- 10.96.0.10\n"},
		{"arguments", clusterDoc, set(config, "scheduler.extraArgs", []components.Arg{{Name: "v", Value: "2"}}), clusterDoc + "scheduler:\n  extraArgs:\n  - name: v\n    value: \"2\"\n"},
		{"a nil slice", kubelet, set(node, "clusterDNS", []string(nil)), kubelet + "clusterDNS: []\n"},
		{"a nil map", kubelet, set(node, "kubeReserved", map[string]string(nil)), kubelet + "kubeReserved: {}\n"},
		{"a struct", proxy, set(kubeadmcfg.KubeProxyConfiguration, "conntrack", conntrack{5}), proxy + "conntrack:\n  min: 5\n"},
		{"text that looks like a number", kubelet, set(node, "kubeReserved", "{cpu: 1.50}"), kubelet + "kubeReserved:\n  cpu: \"1.50\"\n"},
		{"a fraction as it was typed", kubelet, set(node, "memoryThrottlingFactor", "0.90"), kubelet + "memoryThrottlingFactor: 0.90\n"},
	})
	testRefusals(t, []refusal{
		{"a number for a string", clusterDoc, set(config, "dns.imageTag", 1.10), errtypes.WrongType, "string"},
		{"nil", clusterDoc, set(config, "clusterName", nil), errtypes.InvalidValue, "nil"},
		{"no JSON", clusterDoc, set(config, "clusterName", func() {}), errtypes.InvalidValue, "JSON"},
		{"a field that kubeadm lacks", clusterDoc, set(config, "dns", conntrack{5}), errtypes.UnknownField, "dns.min"},
	})
}

func TestDecode(t *testing.T) {
	var config struct {
		ClusterName string
		APIServer   struct{ CertSANs []string }
	}
	require.NoError(t, parse(t, testdata(t, "cluster.yaml")).Decode(kubeadmcfg.ClusterConfiguration, &config))
	assert.Equal(t, "test", config.ClusterName)
	assert.Equal(t, []string{"localhost", "127.0.0.1"}, config.APIServer.CertSANs)

	decode := func(target any) edit {
		return func(k *kubeadmcfg.File) error { return k.Decode(kubeadmcfg.ClusterConfiguration, target) }
	}
	var numbered struct {
		Name int `json:"clusterName"`
	}
	testRefusals(t, []refusal{
		{"a key that kubeadm ignores", clusterDoc + "apiServer: {certSans: [a]}\n", decode(&config), errtypes.UnknownField, "certSANs?"},
		{"another type", clusterDoc + "clusterName: hunter2\n", decode(&numbered), errtypes.WrongType, "3:14: clusterName"},
		{"no pointer", clusterDoc, decode(config), errtypes.Required, "pointer"},
		{"no document", initDoc, decode(&config), errtypes.NotFound, "no ClusterConfiguration"},
	})
}

func TestJoinBeforeTheCAExists(t *testing.T) {
	j := kubeadmcfg.Join{Endpoint: "lb", Token: token, UnsafeSkipCAVerification: true}
	k, err := kubeadmcfg.NewJoin("1.34", j)
	require.NoError(t, err)
	require.NoError(t, k.Check(kubeadmcfg.CheckOptions{}).Err())
	assert.Contains(t, string(k.Bytes()), "unsafeSkipCAVerification: true")

	j.CACertHashes = []string{caHash}
	k, err = kubeadmcfg.NewJoin("1.34", j)
	require.NoError(t, err)
	assert.NotContains(t, string(k.Bytes()), "unsafe", "a hash is always used")
}

func TestCredentialsNeverPrint(t *testing.T) {
	j := kubeadmcfg.Join{Endpoint: "lb", Token: token, CertificateKey: certKey}
	k := parse(t, initDoc+"certificateKey: "+certKey+"\n")
	var out bytes.Buffer
	for _, value := range []any{j, &j, k, *k, []kubeadmcfg.Join{j}} {
		fmt.Fprintf(&out, "%v %+v %#v %s %d\n", value, value, value, value, value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "join", j, "file", k, "joins", []kubeadmcfg.Join{j})
	assertNoCredential(t, out.String())
	assert.Contains(t, out.String(), "Endpoint:lb")
}
