package checker_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

const cluster134 = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n"

var templateSamples = []struct{ about, name, text string }{
	{"a key twice in a shell template", "kubeadm.yaml.template", cluster + `apiServer:
  certSANs: [${PUBLIC_IP}, $NAME]
${MORE}
apiServer: # want error yaml/duplicate-key
  extraArgs: []
`},
	{"a key once in each of exclusive branches", "kubeadm.yaml.j2", cluster + `{% if ha %}
apiServer:
  certSans: [a.test] # want error kubeadm/unknown-field
{% else %}
apiServer:
  certSANs: ["a b"] # want error kubeadm/invalid-host
{% endif %}
{% if nodes | length > 1 %}
controlPlaneEndpoint: lb.test
{% endif %}
{% if nodes | length == 1 %}
controlPlaneEndpoint: one.test
{% endif %}
`},
	{"a branch that repeats a key which is always there", "kubeadm.yaml.j2", cluster + `clusterName: a
{% if a %}
clusterName: b # want error yaml/duplicate-key
imageRepository: a.test
{% endif %}
imageRepository: b.test # want warning yaml/duplicate-key
`},
	{"the release under a condition", "kubeadm.yaml.j2", cluster134 + `apiServer:
  extraArgs:
  - name: cloud-config # want error components/removed-flag
    value: "{{ file }}"
{% if old %}
  - name: cloud-provider # want warning components/removed-flag
    value: external
  - name: anonymus-auth # want error components/unknown-flag
    value: "false"
{% endif %}
---
` + kubelet + `featureGates:
{% if old %}
  NodeSwap: false # want warning components/locked-gate
{% endif %}
`},
	{"a key under one condition, and its items under others", "kubeadm.yaml.j2", cluster + `apiServer:
{% if a or b %}
  certSANs:
{% endif %}
{% if a %}
  - a.test
{% endif %}
{% if b %}
  - b.test
{% endif %}
`},
	{"a form for each API version", "kubeadm.yaml.j2", `apiVersion: kubeadm.k8s.io/{% if new %}v1beta4{% else %}{{ older }}{% endif %}
kind: ClusterConfiguration
kubernetesVersion: {{ version }}
apiServer:
  extraArgs:
{% if version < 31 %}
    profiling: "false"
{% else %}
  - {name: profiling, value: "false"}
{% endif %}
`},
	{"a value that an expression writes below its key", "kubelet.yaml.gotmpl", kubelet + `clusterDNS:
  {{- toYaml .dns | nindent 2 }}
{{- if eq .os "linux" }}
failSwapOn: never # want error yaml/wrong-type
{{- end }}
maxPods: {{ .pods }}
`},
	{"Terraform", "etc/rancher/k3s/config.yaml.tftpl", `token: ${token}
tls-san:
%{ for name in names ~}
  - ${name}
%{ endfor ~}
cluster-cidr: 10.42.0.0/33 # want error k3s/bad-value
`},
	{"ERB", "Corefile.erb", `.:53 {
<% @zones.each do |zone| -%>
    kubernetes <%= zone %> {
        pods sometimes # want error corefile/invalid-argument
    }
<% end -%>
    forward . <%= @upstreams.join(" ") %>
}
`},
	{"a Corefile with no telling name", "Corefile", `.:53 {
{% if upstream %}
    forward . {{ upstream }}
{% else %}
    forward . # want error corefile/missing-argument
{% endif %}
}
`},
	{"TOML", "runtime.j2", `version = {{ version }}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.{{ name }}]
runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.{{ name }}.options]
SystemdCgroup = {{ systemd | lower }}
[plugins."io.containerd.grpc.v1.cri"]
stream_idle_timeout = "4" # want error containerd/bad-value
`},
	{"a template in a ConfigMap of a chart", "chart/templates/dns.yaml", `kind: ConfigMap
metadata:
  name: {{ include "name" . }}
data:
  Corefile: |
    .:53 {
        forward . {{ .Values.upstream }}
        {{- if .Values.cache }}
        cache -1 # want error corefile/invalid-argument
        {{- end }}
    }
`},
	{"a heredoc in a templated script", "init.sh.j2", "cat >kubeadm.yaml <<EOF\n" + cluster + `apiServer:
  certSANs: [{{ vip }}, $(hostname), MASTER_IP]
{% if a %}
apiServer: {} # want error yaml/duplicate-key
{% endif %}
EOF
`},
	{"a templated unit", "kubelet.service.j2", `[Service]
ExecStart=/usr/bin/kubelet \
{% if a %}
  --max-pods={{ n }} \
{% endif %}
  --node-ip=NODE_IP
`},
	{"Jinja in a string of Ansible", "tasks.yml", "- copy:\n    dest: /etc/k.yaml\n    content: |\n" + indent(cluster+`{% if a %}
apiServer:
  certSans: [{{ a }}] # want error kubeadm/unknown-field
{% else %}
apiServer: {}
{% endif %}
`, 6)},
	{"a key that an expression writes", "kubeadm.yaml.j2", cluster + "apiServer:\n  extraVolumes: [{name: a, {{ key }}: /a, mountPath: /a}]\n"},
	{"words for sed", "kubeadm.yaml.j2", cluster + `controlPlaneEndpoint: LB_ADDRESS:6443
clusterName: @NAME@
networking:
  podSubnet: pod_cidr
  serviceSubnet: <SERVICES>
  dnsDomain: a..b # want error kubeadm/invalid-host
`},
	{"any word in a template without code", "kubeadm.tmpl", cluster + "networking:\n  podSubnet: pods\n  serviceSubnet: 10.0.0.0 # want error kubeadm/invalid-subnet\n"},
	{"brackets in a Corefile", "Corefile", ".:53 {\n    forward . << upstream >>\n    cache <TTL>\n}\n"},
	{"capitals in a plain file", "kubeadm.yaml", cluster + "networking:\n  podSubnet: POD_CIDR # want error kubeadm/invalid-subnet\n"},
	{"what a failed rendering leaves", "kubeadm.yaml", cluster + "networking:\n  podSubnet: <no value> # want error kubeadm/invalid-subnet\n"},
	{"a name that may be the one that is called", "admin.conf", strings.Replace(kubeconfigFor("<< server >>", ""), "name: a", "name: ${NAME}", 1)},
}

func TestTemplates(t *testing.T) {
	for _, s := range templateSamples {
		t.Run(s.about, func(t *testing.T) {
			for _, text := range []string{s.text, source.BOM + strings.ReplaceAll(s.text, "\n", "\r\n")} {
				clustercfgtest.Want(t, s.name, text, func(*source.Text) (errtypes.Report, error) {
					result := check(t, files{s.name: text}, checker.Options{})
					assert.Equal(t, "checked", statuses(result))
					assert.NotContains(t, fmt.Sprint(result.Report), "$_")
					return result.Report, nil
				})
			}
		})
	}
}

func TestATemplateOfSomethingElseDrawsNothing(t *testing.T) {
	result := check(t, files{
		"tasks.yml.j2":           "- name: restart kube-proxy\n{% if a %}\n  x: [\n{% endif %}\n",
		"unclosed.yaml.j2":       "note: ClusterConfiguration {{ a\n",
		"README.md.j2":           "Use this:\n\n" + mistyped + "{{ a",
		"chart/templates/a.yaml": service + "  labels: {{ .Values.a }}\n  kube-proxy: [\n",
	}, checker.Options{})
	assert.Empty(t, result.Documents)
	assert.Empty(t, result.Report)
}

func TestWhatATemplateHidesIsNamed(t *testing.T) {
	result := check(t, files{
		"a.yaml.j2":              cluster + "{% if a %}\netcd: [\n{% endif %}\n",
		"chart/templates/b.yaml": cluster + "apiServer: {{ .Values.anchor }}\n  certSANs: []\n",
	}, checker.Options{})
	assert.Empty(t, result.Findings)
	assert.Regexp(t, `a.yaml.j2:4:1: a branch of a template.*b.yaml:5.*a template: .*helm template.*as it stands`, fmt.Sprint(result.Skipped))
}

func TestATemplateOfRulesOrACertificateIsNotJudged(t *testing.T) {
	for name, text := range (files{
		"rules.v4.j2":      "*filter\n:INPUT DROP [0:0]\n{% for rule in rules %}\n{{ rule }}\n{% endfor %}\nCOMMIT\n",
		"rules.v4.tftpl":   "*filter\n:INPUT DROP [0:0]\n-A INPUT -p tcp --dport ${port} -j ACCEPT\nCOMMIT\n",
		"apiserver.crt.j2": "-----BEGIN CERTIFICATE-----\n{{ body }}\n-----END CERTIFICATE-----\n",
	}) {
		result := check(t, files{name: text}, checker.Options{Settings: checker.Settings{Distro: "k3s"}})
		assert.Empty(t, result.Findings, name)
		assert.Equal(t, "unread", statuses(result), name)
	}
}

func TestEachDocumentOfATemplateIsListedOnce(t *testing.T) {
	result := check(t, files{
		"a.yaml.j2": "{% if a %}\n" + cluster + "{% else %}\n" + cluster + "{% endif %}\n",
		"b.yaml.j2": "{% if a %}\nclusterName: a\n{% endif %}\n" + cluster + "{% if b %}\netcd: {}\n{% endif %}\n",
		"c.sh.j2":   "{% if a %}\nset -x\n{% endif %}\nkubeadm init --upload-certs\n",
	}, checker.Options{})
	assert.Equal(t, "a.yaml.j2:2 kubeadm; a.yaml.j2:6 kubeadm; b.yaml.j2:4 kubeadm; c.sh.j2:4 command-line", documents(result))
}

func TestATemplateBesideItsOutputIsNoSecondCluster(t *testing.T) {
	result := check(t, files{"k.yaml": cluster, "k.yaml.j2": cluster, "k.tmpl": cluster, "Corefile": strings.Replace(sound, "cluster.local", "other.test", 1)}, checker.Options{})
	assert.Equal(t, "Corefile:2 cluster/domain-mismatch", summary(result.Findings))
	assert.NotContains(t, fmt.Sprint(result.Skipped), "several clusters")
}

func TestFixesAndSuppressionsReachTheTemplate(t *testing.T) {
	const text = cluster + "clusterName: {{ name }}\n{% if a %}\napiServer:\n  certSans: [{{ a }}]\n{% else %}\n" +
		"# clustercfg:ignore kubeadm/unknown-field\nimagerepository: a.test\n{% endif %}\n"
	result, changes, err := checker.Fix(context.Background(), fsOf(files{"k.yaml.j2": text}), checker.Options{})
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, strings.Replace(text, "certSans", "certSANs", 1), string(changes[0].After))
	assert.Empty(t, result.Findings)
	assert.Equal(t, "k.yaml.j2:10 kubeadm/unknown-field", summary(result.Suppressed))
}

// branchy returns a template with n conditions. Every tenth has a fault.
func branchy(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "{%% if a%d %%}\n  - a%[1]d%s.test\n{%% endif %%}\n", i, map[bool]string{true: " b"}[i%10 == 0])
	}
	return cluster + "apiServer:\n  certSANs:\n" + text.String()
}

func TestEachOfManyBranchesIsChecked(t *testing.T) {
	findings := check(t, files{"k.yaml.j2": branchy(100)}, checker.Options{}).Findings
	require.Len(t, findings, 10)
	for i, f := range findings {
		assert.Equal(t, errtypes.Error, f.Severity)
		assert.Equal(t, 7+30*i, f.Line)
	}
}

func BenchmarkBranches(b *testing.B) {
	for _, n := range []int{10, 100, 1000, 10_000} {
		fsys := fsOf(files{"k.yaml.j2": branchy(n)})
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				_, err := checker.Check(context.Background(), fsys, checker.Options{})
				require.NoError(b, err)
			}
		})
	}
}

func FuzzTemplates(f *testing.F) {
	for i, s := range templateSamples {
		f.Add(uint8(i), s.text)
	}
	f.Fuzz(func(t *testing.T, sample uint8, text string) {
		name := templateSamples[int(sample)%len(templateSamples)].name
		for _, found := range check(t, files{name: text}, checker.Options{}).Findings {
			assert.LessOrEqual(t, found.Line, 1+strings.Count(text, "\n")+strings.Count(text, "\r"))
		}
	})
}
