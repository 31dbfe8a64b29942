package checker_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// inTurn reports whether the plain way of fixing, one fix and then a check, turns text into
// want in some order, and ends there.
func inTurn(t *testing.T, name, text, want string, opts checker.Options, tried map[string]bool) bool {
	if tried[text] {
		return false
	}
	tried[text] = true
	before, ends := check(t, files{name: text}, opts), true
	for _, f := range before.Findings {
		if len(f.Fixes) == 0 {
			continue
		}
		fixed, err := f.Fixes[0].Apply([]byte(text))
		require.NoError(t, err)
		left := len(errtypes.FindingsOf(before.Err()))
		if f.Severity == errtypes.Error {
			left--
		}
		if len(errtypes.FindingsOf(check(t, files{name: string(fixed)}, opts).Err())) > left {
			continue
		}
		if ends = false; inTurn(t, name, string(fixed), want, opts, tried) {
			return true
		}
	}
	return ends && text == want
}

// The entries clash, repeat each other, and leave their list empty.
func TestFixesTogetherGiveWhatTheyGiveInTurn(t *testing.T) {
	flags := []string{"insecure-port=0", "insecure-port=0", "address=0.0.0.0", "enable-swagger-ui=true", "audit-log-max-age=3", "audit-log-max-age=4", "audit-logmaxage=3", "v=2"}
	each := func(form string) (entries []string) {
		for _, flag := range flags {
			name, value, _ := strings.Cut(flag, "=")
			entries = append(entries, strings.NewReplacer("NAME", name, "VALUE", value).Replace(form))
		}
		return entries
	}
	const capi = "apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: KubeadmControlPlane\nmetadata: {name: a}\nspec:\n  version: v1.34.3\n" +
		"  kubeadmConfigSpec:\n    clusterConfiguration:\n      apiServer:\n        extraArgs:\n"
	random, fixed := rand.New(rand.NewPCG(26, 1)), 0
	opts := checker.Options{Settings: checker.Settings{Kubernetes: "1.34"}}
	modern := strings.Replace(cluster, "1.32", "1.34", 1)
	for _, tc := range []struct {
		name, before, between, after string
		entries                      []string
	}{
		{"k.yaml", modern + "apiServer:\n  extraArgs:\n", "", "clusterName: a\n", each("  - name: NAME\n    value: \"VALUE\"\n")},
		{"k.yaml", modern + "apiServer:\n  extraArgs:\n", "  # why\n\n", "", each("  - {name: NAME, value: \"VALUE\"} # so\n")},
		{"k.yaml", modern + "apiServer:\n  extraArgs: [", ", ", "]\n", each("{name: NAME, value: \"VALUE\"}")},
		{"k.yaml", modern + "apiServer:\n", "", "", []string{"  certSans: [a.test]\n", "  certsans: [b.test]\n", "  extraargs: []\n", "  extravolumes: []\n"}},
		{"capi.yaml", capi, "", "", each("        - name: NAME\n          value: \"VALUE\"\n")},
		{"rancher/k3s/config.yaml", "kube-apiserver-arg:\n", "", "tls-sans: [a.test]\n", each("- NAME=VALUE\n")},
		{"pod.yaml", pod("r.test/kube-apiserver:v1.34.3", "kube-apiserver"), "", "", each("    - --NAME=VALUE\n")},
		{"kubelet.yaml", kubelet + "featureGates:\n", "", "maxpods: 1\n", []string{"  PodDisruptionConditions: true\n", "  CSIMigration: true\n", "  TTLAfterFinished: true\n"}},
		{"kubelet.yaml", kubelet, "", "", []string{"maxpods: 1\n", "MaxPods: 2\n", "cgroupdriver: systemd\n", "Port: 1\n"}},
		{"Corefile", ".:53 {\n", "", "}\n", []string{"  cache 30s\n", "  forward . 10.0.0.2\n  {\n    force_tcp\n  }\n", "  cahce 5\n", "  erors\n", "  errrors\n"}},
	} {
		for round := range 15 {
			var entries []string
			for _, i := range random.Perm(len(tc.entries))[:2+random.IntN(len(tc.entries)-1)] {
				entries = append(entries, tc.entries[i])
			}
			text := tc.before + strings.Join(entries, tc.between) + tc.after
			if round%3 == 2 && !strings.Contains(tc.name, "/") {
				text = configMap("a", tc.name, text)
			}
			_, changes, err := checker.Fix(context.Background(), fsOf(files{tc.name: text}), opts)
			require.NoError(t, err)
			got := text
			for _, change := range changes {
				got, fixed = string(change.After), fixed+len(change.Fixed)
			}
			assert.True(t, inTurn(t, tc.name, text, got, opts, map[string]bool{}), "from\n%s\nto\n%s", text, got)
		}
	}
	assert.Greater(t, fixed, 200)
}

func TestManyFaultsTakeFewChecks(t *testing.T) {
	for _, tc := range crowded {
		var checks atomic.Int64
		counter := checker.Rule{RuleInfo: errtypes.RuleInfo{Rule: "test/count"}, Format: checker.Containerd, Check: func(*source.Text) errtypes.Report {
			checks.Add(1)
			return errtypes.Report{}
		}}
		tree := files{"f": crowd(tc.around, tc.item, 400), "containerd/config.toml": "version = 2\n"}
		_, changes, err := checker.Fix(context.Background(), fsOf(tree), checker.Options{Rules: []checker.Rule{counter}})
		require.NoError(t, err)
		require.Len(t, changes, 1, tc.name)
		assert.Len(t, changes[0].Fixed, 400, tc.name)
		assert.Contains(t, []int64{2, 3}, checks.Load(), tc.name)
	}
}
