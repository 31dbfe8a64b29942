package components_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var wholeLine = components.Holder{Form: components.Words, Complete: true}

func etcdArgs(tb testing.TB, release cluster.Release, h components.Holder, words string) *components.Args {
	tb.Helper()
	list, err := json.Marshal(strings.Fields(words))
	require.NoError(tb, err)
	stream, err := yamltree.ParseBytes("f.yaml", list, yamltree.Options{})
	require.NoError(tb, err)
	return components.Program{Component: components.Etcd, Release: release}.Args(h, components.Place(stream.Document(0)))
}

func verdicts(findings errtypes.Findings) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s %s", f.Severity, strings.TrimPrefix(string(f.Rule), "components/")))
	}
	return strings.Join(all, "; ")
}

const (
	memberA = "--name=a --initial-advertise-peer-urls=http://10.0.0.1:2380 --listen-peer-urls=http://10.0.0.1:2380 "
	memberB = "--name=b --initial-advertise-peer-urls=http://10.0.0.2:2380 --listen-peer-urls=http://10.0.0.2:2380 "
	both    = "--initial-cluster=a=http://10.0.0.1:2380,b=http://10.0.0.2:2380 "
)

func TestEtcd(t *testing.T) {
	k3s, open := components.Holder{Form: components.Pairs, Distro: cluster.K3s}, components.Holder{Form: components.Words, Open: true}
	for _, tt := range []struct {
		release           cluster.Release
		holder            components.Holder
		words, want, text string
	}{
		{34, wholeLine, memberA + both + "-data-dir /a --v=2 --auto-compaction-retention 8", "", ""},
		{34, wholeLine, "--data_dir=/a", "error unknown-flag", "did you mean data-dir"},
		{34, wholeLine, "--enable-v2=false", "error removed-flag", "etcd 3.6 refuses --enable-v2, which was removed in 3.6"},
		{0, wholeLine, "--enable-v2=false", "warning removed-flag", ""},
		{33, wholeLine, "--feature-gates=InitialCorruptCheck=true", "error flag-too-new", "added in 3.6"},
		{35, wholeLine, "--feature-gates=InitialCorruptChecks=true", "error unknown-gate", ""},
		{37, wholeLine, "--experimental-compaction-batch-limit=9", "error removed-flag", "use --compaction-batch-limit"},
		{21, wholeLine, "--anything", "", ""},
		{34, wholeLine, "--quota-backend-bytes=8GB", "error flag-value", "no unit"},
		{34, wholeLine, "--listen-peer-urls=http://cp1:2380", "error flag-value", "IP address"},
		{34, wholeLine, "--listen-peer-urls=http://cp1:2380 --config-file=/a", "", ""},
		{34, wholeLine, "--listen-client-urls=http://0.0.0.0:2379", "error missing-flag", "--advertise-client-urls"},
		{34, wholeLine, "--listen-peer-urls=https://0.0.0.0:2380", "error missing-flag", "--peer-cert-file"},
		{34, wholeLine, "--listen-peer-urls=http://0.0.0.0:2380,http://127.0.0.1:2380", "error conflicting-flags", "takes that port"},
		{34, wholeLine, "--heartbeat-interval=250", "error conflicting-flags", "5 times"},
		{34, open, "--heartbeat-interval=250 --listen-client-urls=https://0.0.0.0:2379 " + both, "", ""},
		{34, open, memberA + "--initial-cluster=b=http://10.0.0.2:2380", "warning etcd-member", ""},

		{34, wholeLine, memberA + "--initial-cluster=b=http://10.0.0.1:2380", "error etcd-member", `its name, "a"`},
		{34, wholeLine, memberA + "--initial-cluster=a=https://10.0.0.1:2380", "error etcd-member", "https://10.0.0.1:2380"},
		{34, wholeLine, memberA + "--initial-cluster=a=http://10.0.0.9:2380 --initial-cluster-state=existing", "", ""},
		{34, wholeLine, memberA + "--initial-cluster=a=http://a.test:2380", "", ""},
		{34, wholeLine, memberA + "--initial-cluster=${MEMBERS}", "", ""},
		{34, wholeLine, memberA + both + "--name=${NAME}", "", ""},
		{34, wholeLine, memberA + "--initial-cluster=a=http://me:hunter2@10.0.0.9:2380", "error etcd-member", ""},
		{34, wholeLine, memberA + both + "--listen-peer-urls=http://localhost:2380", "warning etcd-peers", "only on loopback"},
		{34, wholeLine, memberA + both + "--listen-peer-urls=https://0.0.0.0:2380 --peer-auto-tls", "warning etcd-peers", "speak http"},
		{34, wholeLine, "--name=a --initial-cluster=a=http://localhost:2380,b=http://10.0.0.2:2380", "warning etcd-peers", "cannot reach"},
		{34, wholeLine, "--name=a --initial-cluster=a=http://localhost:2380,b=http://localhost:3380", "", ""},

		{34, k3s, "heartbeat-interval=1000 cipher-suites=[TLS_AES_128_GCM_SHA256] grpc-keepalive-timeout=5000000000", "", ""},
		{34, k3s, "election-timeout=1000", "error conflicting-flags", "which is 500"},
		{34, k3s, "snapshot_count=5", "warning unknown-flag", "ignores it"},
		{37, k3s, "experimental-initial-corrupt-check=true", "warning removed-flag", "ignores"},
		{34, k3s, "cipher-suites=TLS_AES_128_GCM_SHA256", "error flag-value", "brackets"},
		{34, k3s, "quota-backend-bytes=8G", "error flag-value", ""},
	} {
		findings := etcdArgs(t, tt.release, tt.holder, tt.words).Check().Findings
		assert.Equal(t, tt.want, verdicts(findings), "%s: %v", tt.words, findings)
		assert.Contains(t, fmt.Sprint(findings), tt.text, tt.words)
		assert.NotContains(t, fmt.Sprint(findings), "hunter2")
	}
}

func TestCompareEtcdMembers(t *testing.T) {
	for second, want := range map[string]string{
		memberB + both: "",
		memberB + "--initial-cluster=b=http://10.0.0.2:2380,a=http://10.0.0.1:2380":   "",
		memberB + "--initial-cluster=b=http://10.0.0.2:2380,a=http://10.0.0.11:2380":  "--initial-cluster differs",
		memberB + both + "--initial-cluster-token=hunter2":                            "--initial-cluster-token differs",
		memberB + both + "--initial-cluster-token=${TOKEN}":                           "",
		memberB + both + "--initial-cluster-token=x --initial-cluster-state=existing": "",
		"--name=b --initial-cluster=a=http://10.9.0.1:2380,b=http://10.9.0.2:2380":    "",
	} {
		found := components.CompareEtcdMembers(etcdArgs(t, 34, wholeLine, memberA+both), nil, etcdArgs(t, 34, wholeLine, second))
		require.Len(t, found, 3)
		assert.Empty(t, found[0])
		assert.Equal(t, want != "", len(found[2]) == 1, second)
		assert.Contains(t, fmt.Sprint(found[2]), want)
		assert.NotContains(t, fmt.Sprint(found), "hunter2")
	}
}

func BenchmarkEtcdMembers(b *testing.B) {
	for _, n := range []int{10, 10_000} {
		var others strings.Builder
		for i := range n {
			fmt.Fprintf(&others, ",m%d=http://m%[1]d.test:2380", i)
		}
		args := etcdArgs(b, 34, wholeLine, memberA+strings.TrimSpace(both)+others.String())
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				args.Check()
			}
		})
	}
}
