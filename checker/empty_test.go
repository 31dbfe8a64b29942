package checker_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

func TestAnEmptyConfigGivesNoAllClear(t *testing.T) {
	for _, tc := range []struct{ name, text, found, named string }{
		{"kubeadm.yaml", "", fails, fails},
		{"kubeadm.yaml", "null\n", fails, fails},
		{"kubeadm.yaml", "---\n# later\n", passes, fails},
		{"kubeconfig", "\n", fails, fails},
		{"Corefile", "", fails, fails},
		{"pki/apiserver.crt", "", fails, fails},
		{"manifests/kube-apiserver.yaml", "", fails, fails},
		{"var/lib/kubelet/config.yaml", "", fails, fails},
		{"admin.conf", "", passes, fails},
		{"kubeadm-join.yaml", "", passes, fails},
		{"values.yaml", "", passes, passes},
		{"rancher/k3s/config.yaml", "", passes, passes},
		{"containerd/config.toml", "", passes, passes},
	} {
		for in, want := range map[string]string{".": tc.found, tc.name: tc.named} {
			got, said := outcome(t, fsOf(files{tc.name: tc.text}), checker.Input{Path: in})
			require.Equal(t, want, got, "%+v as %s: %s", tc, in, said)
			assert.Equal(t, want == fails, strings.Contains(said, "the input is empty") || strings.Contains(said, "holds no configuration"), "%+v as %s: %s", tc, in, said)
		}
	}
	got, _ := outcome(t, fsOf(files{"a": ""}), checker.Input{Path: "a", Format: checker.Kubeconfig})
	assert.Equal(t, fails, got)
	got, _ = outcome(t, nil, checker.Input{Data: []byte("null\n")})
	assert.Equal(t, fails, got)
}

func TestASlipInTheKindOfAConfigMap(t *testing.T) {
	for _, slip := range []string{"kind: Configmap", "kind: ConfigMpa", "knd: ConfigMap", "kind:"} {
		with := func(key, value string) string {
			text := strings.Replace(configMap("dns", key, value), "kind: ConfigMap", slip, 1)
			return summary(check(t, files{"a.yaml": text}, checker.Options{}).Findings)
		}
		assert.Regexp(t, `^a.yaml:[12] input/wrong-kind$`, with("Corefile", sound), slip)
		assert.Regexp(t, `^a.yaml:[12] input/wrong-kind$`, with("ClusterConfiguration", cluster), slip)
		assert.Empty(t, with("note", "about kube-proxy"), slip)
	}
}

func TestARemovedRuleMayStillBeSuppressed(t *testing.T) {
	assert.Empty(t, check(t, files{"a.yaml": "# clustercfg:ignore kubeadm/unset-cri-socket one runtime\n" + cluster}, checker.Options{}).Findings)
}

func TestALinkToNothingGivesNoAllClear(t *testing.T) {
	for name, want := range map[string]string{"Corefile": fails, "kubeadm.yaml": fails, "notes": passes} {
		dir := t.TempDir()
		if err := os.Symlink("gone", filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
		got, said := outcome(t, os.DirFS(dir), checker.Input{})
		assert.Equal(t, want, got, name)
		assert.Contains(t, said, "link", name)
	}
}
