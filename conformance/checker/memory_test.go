package checker_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// times repeats item n times, with the count in the place of each @.
func times(n int, item string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(item, "@", strconv.Itoa(i)))
	}
	return text.String()
}

// TestLargestInputs checks the costliest files that the limits admit, each in a
// folder with two copies of itself.
func TestLargestInputs(t *testing.T) {
	if !lab.Full() {
		t.Skip("only in the full run: it takes minutes")
	}
	const (
		values     = 990_000
		kubeconfig = "apiVersion: v1\nkind: Config\nclusters:\n- name: c\n  cluster: {server: 'https://a.test'}\n"
		kubeadm    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.0\n"
		kubelet    = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		apiServer  = "kind: Pod\napiVersion: v1\nspec:\n containers:\n - image: r.test/kube-apiserver:v1.34.0\n   command:\n   - kube-apiserver\n"
		filter     = "*filter\n:INPUT DROP [0:0]\n"
	)
	aliased := func(document string) string {
		return "kind: ConfigMap\ndata:\n  k: &x " + strconv.Quote(document) + "\n" + times(10, "  k@: *x\n")
	}
	cli := lab.Build(t, "./cmd/clustercfg")
	for name, text := range map[string]func() string{
		"simple values":    func() string { return kubeconfig + "x:\n" + times(values, "- a\n") },
		"pairs":            func() string { return kubeconfig + "x: [" + times(values, "?a,") + "]\n" },
		"duplicate keys":   func() string { return kubeadm + times(values, "a: 1\n") },
		"unknown flags":    func() string { return apiServer + times(values, "   - --x@\n") },
		"unknown k3s keys": func() string { return "tls-san: [a.test]\nwrite-kubeconfig-mode: '0644'\n" + times(values, "k@:\n") },
		"aliased faults": func() string {
			return kubeconfig + "x: &x [" + times(990, "1,") + "]\nusers:\n" + times(1000, "- user: {exec: {args: *x}}\n")
		},
		"merged faults": func() string {
			return kubelet + "x: &x {" + times(900, "k@: 1,") + "}\nreservedMemory: [" + times(500, "{<<: *x},") + "]\n"
		},
		"aliased documents": func() string { return aliased(kubeconfig + "x: [" + times(900_000, "a,") + "]\n") },
		"iptables rules":    func() string { return filter + times(990_000, "-A INPUT -p tcp --dport 1 -j ACCEPT\n") + "COMMIT\n" },
		"iptables lists": func() string {
			return filter + times(75_000, "-A INPUT -s "+times(99, "a,")+"a\n") + "COMMIT\n"
		},
		"iptables options":   func() string { return filter + times(8_000, "-A INPUT"+times(990, " -f")+"\n") + "COMMIT\n" },
		"iptables chains":    func() string { return filter + times(990_000, ":c@\n") + "COMMIT\n" },
		"iptables, repeated": func() string { return times(330_000, filter+"COMMIT\n") },
	} {
		t.Run(name, func(t *testing.T) {
			dir, text := t.TempDir(), text()
			for _, folder := range []string{"a", "b", "c"} {
				require.NoError(t, os.Mkdir(filepath.Join(dir, folder), 0o700))
				lab.WriteFile(t, filepath.Join(dir, folder), "config.yaml", text)
			}
			used, result := lab.Peak(t, cli, "check", dir)
			assert.NotContains(t, result.Output(), "holds no cluster config")
			t.Logf("%d MiB", used>>20)
		})
	}
}

// TestLargestDump fixes a List that is nearly as large as an input may be, with a fault at its end.
func TestLargestDump(t *testing.T) {
	if !lab.Full() {
		t.Skip("only in the full run: it takes minutes")
	}
	item := "- " + strings.ReplaceAll(strings.TrimSpace(unrelated[strings.Index(unrelated, "---\n")+4:]), "\n", "\n  ") + "\n"
	list := "apiVersion: v1\nitems:\n" + times(250<<20/(len(item)+40), item) +
		"- kind: ConfigMap\n  data: {Corefile: \".:53 {\\n  cache 30s\\n}\"}\nkind: List\n"
	used, result := lab.Peak(t, lab.Build(t, "./cmd/clustercfg"), "check", "--fix", lab.WriteFile(t, t.TempDir(), "all.yaml", list))
	assert.Contains(t, result.Output(), "fixed: ")
	assert.Contains(t, result.Output(), "checked 1 Corefile: 0 errors")
	t.Logf("%d MiB for %d MiB", used>>20, len(list)>>20)
}
