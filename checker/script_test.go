package checker_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

func scriptSamples(tb testing.TB) files {
	paths, err := filepath.Glob("testdata/scripts/*")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	samples := files{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(tb, err)
		samples[filepath.Base(path)] = string(text)
	}
	return samples
}

func TestScriptsAndTheirHosts(t *testing.T) {
	for name, text := range scriptSamples(t) {
		for _, text := range []string{text, source.BOM + strings.ReplaceAll(text, "\n", "\r\n")} {
			t.Run(name, func(t *testing.T) {
				clustercfgtest.Want(t, name, text, func(*source.Text) (errtypes.Report, error) {
					return check(t, files{name: text}, checker.Options{Settings: checker.Settings{Kubernetes: "1.34"}}).Report, nil
				})
			})
		}
	}
}

func unit(lines ...string) string { return "[Service]\n" + strings.Join(lines, "\n") + "\n" }

func TestCommandLines(t *testing.T) {
	const dropIns, bad = "kubelet.service.d/", "ExecStart=/usr/bin/kubelet --none-such"
	for _, tt := range []struct {
		files files
		want  string
	}{
		{files{"kubelet.service": unit(`ExecStart=-/usr/bin/kubelet \`, "# --none", `  --v=2 --max-pods "many"`)}, "kubelet.service:4:21 --max-pods"},
		{files{"kubelet.service": unit(`Environment="A=--v=x" B=2`, "ExecStart=/usr/bin/kubelet $A --max-pods=${B} --hostname-override=%H")}, "kubelet.service:2:16 --v"},
		{files{"kubelet.service": unit("Environment=A=--v=x", "Environment=A=--v=2", "ExecStart=/usr/bin/kubelet $A")}, ""},
		{files{"kubelet.service": unit("ExecStartPre=/usr/bin/kubelet --none-such", `ExecStart=/bin/sh -c 'exec kubelet --v=x'`)}, "kubelet.service:3:36 --v"},
		{files{"kubelet.service": unit(bad), dropIns + "10-a.conf": unit("ExecStart=", "ExecStart=/opt/start")}, ""},
		{files{"kubelet.service": unit(bad), dropIns + "10-a.conf": unit("Nice=1")}, "kubelet.service:2:28 --none-such"},
		{files{dropIns + "10-a.conf": unit("Environment=MORE=--v=x")}, dropIns + "10-a.conf:2:18 --v"},
		{files{dropIns + "10-a.conf": unit("Environment=MORE=--v=x"), dropIns + "20-b.conf": unit("Environment=MORE=")}, ""},
		{files{"default/kubelet": "# extra\nKUBELET_EXTRA_ARGS=--v=2 --max-pods=many\n"}, "default/kubelet:2:26 --max-pods"},
		{files{"k3s.service": unit(`ExecStart=/usr/local/bin/k3s \`, `  server '--cluster-cidr' \`, "  '10.0.0.0'")}, "k3s.service:4:4 --cluster-cidr"},
		{files{"a.sh": "kubeadm init \\\n  --pod-network-cidr=10.0.0.0 --skip-phases=preflight"}, "a.sh:2:22 --pod-network-cidr"},
		{files{"a.sh": "kubeadm init --apiserver-cert-extra-sans a.test,a..b"}, "a.sh:1:49 --apiserver-cert-extra-sans"},
		{files{"a.sh": "# clustercfg:ignore components/unknown-flag\nkubelet \\\n --a \\\r\n --b\nkubelet --c"}, "a.sh:5:9 --c"},
		{files{"a.sh": "kube-scheduler --config=$CONFIG; kube-apiserver --v=2 \"$@\""}, ""},
		{files{"a.sh": "kubeadm init --kubernetes-version v1.34.3\nkubelet --container-runtime=remote"}, "a.sh:2:9 --container-runtime"},
	} {
		var got []string
		for _, f := range check(t, tt.files, checker.Options{}).Findings {
			got = append(got, fmt.Sprint(f.Position, " ", f.Field))
		}
		assert.Equal(t, tt.want, strings.Join(got, "; "), tt.files)
	}
	assert.Contains(t, summary(check(t, files{"a.sh": "K8S_VERSION=1.34\nkube-apiserver --v=2"}, checker.Options{}).Findings), "a.sh:2 components/missing-flag", "a whole command lacks flags")
}

func TestACommandLineDescribesItsCluster(t *testing.T) {
	for _, command := range []string{"kubeadm init --service-dns-domain", "curl -sfL https://get.k3s.io | sh -s - --cluster-domain"} {
		assert.Empty(t, check(t, files{"up.sh": command + " cluster.local", "Corefile": sound}, checker.Options{}).Findings)
		findings := check(t, files{"up.sh": command + " other.local", "Corefile": sound}, checker.Options{}).Findings
		require.Len(t, findings, 1, command)
		assert.Contains(t, findings[0].Message, "other.local")
	}
}

func TestFixesReachTheScript(t *testing.T) {
	const start = "/usr/bin/kubelet"
	heredoc := func(open, margin, args string) string {
		body := cluster + "apiServer:\n  extraArgs:\n" + args + "  - {name: v, value: '2'}\n"
		return open + "\n" + margin + strings.ReplaceAll(body, "\n", "\n"+margin) + "EOF\n"
	}
	const gone = "  - name: insecure-port\n    value: '0'\n"
	for _, tt := range []struct{ name, before, after string }{
		{"a.sh", "kubelet --v=2 \\\n  --container-runtime 'remote' \\\n  --max-pods=9\n", "kubelet --v=2 \\\n  --max-pods=9\n"},
		{"a.sh", "kubelet --v=2 \\\n  \"--container-runtime=remote\"\ndate\n", "kubelet --v=2\ndate\n"},
		{"a.sh", "kubelet --feature-gates=\"DryRun=true,AllBeta=true\" --Max-pods=$N\n", "kubelet --feature-gates=\"AllBeta=true\" --max-pods=$N\n"},
		{"a.sh", "A=--container-runtime=remote\nkubelet $A\nother $A\n", "A=--container-runtime=remote\nkubelet $A\nother $A\n"},
		{"a.sh", "k3s server --kubelet-arg container-runtime=remote --v 2\n", "k3s server --v 2\n"},
		{"a.env", "KUBELET_ARGS=\"--container-runtime=remote --v=2\"\n", "KUBELET_ARGS=\"--v=2\"\n"},
		{"a.service", unit("ExecStart="+start+` \`, `  --v=2 \`, "  --container-runtime=remote", "Nice=1"), unit("ExecStart="+start+` \`, "  --v=2", "Nice=1")},
		{"a.sh", heredoc("cat >a <<EOF", "", gone), heredoc("cat >a <<EOF", "", "")},
		{"a.sh", heredoc("cat >a <<-EOF", "\t", gone), heredoc("cat >a <<-EOF", "\t", "")},
		{"a.tf", heredoc("content = <<-EOF", "    ", gone), heredoc("content = <<-EOF", "    ", "")},
	} {
		opts := checker.Options{Settings: checker.Settings{Kubernetes: "1.32"}}
		_, changes, err := checker.Fix(context.Background(), fsOf(files{tt.name: tt.before}), opts)
		require.NoError(t, err)
		assert.Equal(t, tt.after, string(append(changes, checker.Change{After: []byte(tt.before)})[0].After))
	}
}

func TestTheReleaseComesFromVariables(t *testing.T) {
	const script = "kube-apiserver --cloud-provider=external \"$@\"\n" // 1.33 has lost the flag.
	fails := func(more files) bool {
		more["roles/a/files/up.sh"] += script
		return check(t, more, checker.Options{}).Failed()
	}
	for name, text := range map[string]string{
		"roles/a/defaults/main.yml": "k3s_version: %s+k3s1\n",
		"roles/a/files/up.sh":       "KUBERNETES_VERSION=\"${KUBERNETES_VERSION:-%s}\"\n",
		"install.sh":                "curl -sfL https://get.k3s.io | INSTALL_K3S_VERSION=%s+k3s1 sh -\n",
		"variables.tf":              "variable \"kubernetes_version\" {\n  type = string\n  default = \"%s\"\n}\n",
		"Makefile":                  "K8S_VERSION ?= %s\n",
		"Vagrantfile":               "K8S_VERSION = ENV['V'] || \"%s\"\n",
	} {
		assert.True(t, fails(files{name: fmt.Sprintf(text, "v1.34.3")}), name)
		assert.False(t, fails(files{name: fmt.Sprintf(text, "v1.30.1")}), name)
	}
	assert.False(t, fails(files{"a.yml": "# k3s_version: v1.34.3\nold_k3s_version: v1.34.3\n"}))
	assert.False(t, fails(files{"a.yml": "k3s_version: v1.34.3\n", "b.yml": "k3s_version: v1.30.3\n"}), "they disagree")
	assert.False(t, fails(files{"a.yml": "k3s_version: v1.34.3\n", "roles/a/vars/b.yml": "k3s_version: v1.30.3\n"}), "the nearest counts")
}

func BenchmarkScripts(b *testing.B) {
	for _, n := range []int{100, 1000} {
		script := strings.Repeat("kubelet --v=2 --node-ip=$IP\ncat >>a.yaml <<EOF\n---\n"+service+"EOF\n", n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				_, err := checker.Check(context.Background(), fsOf(files{"a.sh": script}), checker.Options{})
				require.NoError(b, err)
			}
		})
	}
}

func FuzzScripts(f *testing.F) {
	for name, text := range scriptSamples(f) {
		f.Add(name, text)
	}
	f.Add("a.service", unit(`Environment="A=--v=x"`, `ExecStart=/usr/bin/kubelet $A \`, " --container-runtime=${B}%H"))
	f.Add("a.env", "KUBELET_ARGS=\"--container-runtime=remote --v=2\"\nETCD_INITIAL_CLUSTER=a\n")
	f.Fuzz(func(t *testing.T, name, text string) {
		opts := checker.Options{Inputs: []checker.Input{{Name: name, Data: []byte(text)}}, Settings: checker.Settings{Kubernetes: "1.34"}}
		result, err := checker.Check(context.Background(), nil, opts)
		require.NoError(t, err)
		for _, f := range result.Findings {
			assert.LessOrEqual(t, f.Line, 1+strings.Count(text, "\n")+strings.Count(text, "\r"))
			for _, fix := range f.Fixes {
				_, err := fix.Apply([]byte(text))
				assert.NoError(t, err)
			}
		}
	})
}

func TestAnExpressionInAScriptIsOneWord(t *testing.T) {
	for name, text := range map[string]string{
		"a.sh":      "kubeadm init --pod-network-cidr={{ pods }} --service-cidr=10.96.0.0/99\n",
		"b.sh":      "k3s server --cluster-cidr {{ pods | default('x') }} --service-cidr=10.96.0.0/99\n",
		"c.service": unit("ExecStart=/usr/local/bin/k3s server --cluster-cidr={{ .Pods }} --service-cidr=10.96.0.0/99"),
		"d.sh":      "docker ps '--format={{ if }}'\nkubeadm init --service-cidr=10.96.0.0/99\n",
		"e.sh":      "kubeadm init --service-dns-domain=a,b --service-dns-domain '' --service-cidr=10.96.0.0/99\n",
	} {
		result := check(t, files{name: text}, checker.Options{})
		require.Len(t, result.Findings, 1, name)
		assert.Contains(t, result.Findings[0].Field, "service-cidr", name)
	}
}
