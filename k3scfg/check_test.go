package k3scfg_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

func summary(t *testing.T, findings errtypes.Findings) string {
	t.Helper()
	rules := slices.Concat(k3scfg.CheckRules(), components.CheckRules(), cluster.CheckRules(), yamltree.Rules())
	var lines []string
	for _, f := range findings {
		assert.True(t, slices.ContainsFunc(rules, func(info errtypes.RuleInfo) bool { return info.Rule == f.Rule }), f)
		assert.NotContains(t, f.String(), "hunter")
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, strings.TrimPrefix(string(f.Rule), "k3s/")))
	}
	return strings.Join(lines, "; ")
}

func TestRules(t *testing.T) {
	for folder, opts := range map[string]k3scfg.CheckOptions{
		"either": {}, "k3s": {Distro: k3scfg.K3s, Kubernetes: "1.34"}, "rke2": {Distro: k3scfg.RKE2, Kubernetes: "1.34"}, "open": {Open: true},
	} {
		clustercfgtest.WantFiles(t, "testdata/"+folder+"/*.yaml", func(text *source.Text) (errtypes.Report, error) {
			f, err := k3scfg.Load(text)
			return f.Check(opts), err
		})
	}
}

func TestEachRuleNamesItsSource(t *testing.T) {
	for _, rule := range k3scfg.CheckRules() {
		assert.Regexp(t, `Source: .*pkg/[a-z0-9_/]+\.go`, rule.Detail, rule.Rule)
	}
}

func TestJoinPorts(t *testing.T) {
	for distro, ports := range map[k3scfg.Distro]map[string]bool{
		k3scfg.RKE2: {"9345": false, "9435": true, "9354": true, "9346": true, "934": true, "443": false, "19345": false, "6433": false},
		k3scfg.K3s:  {"6443": false, "6433": true, "6434": true, "9345": true, "443": false, "8443": false, "16443": false, "9435": false},
		"":          {"9345": false, "9435": true, "6433": true, "7443": false},
	} {
		for port, warns := range ports {
			got := summary(t, node(t, "server: https://a:"+port).Check(k3scfg.CheckOptions{Distro: distro}).Findings)
			assert.Equal(t, map[bool]string{true: "0:1 warning join-port"}[warns], got, "%s %s", distro, port)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	for files, want := range map[string]string{
		"debug: maybe|debug: true":                                "",
		"cluster-cidr: 10.1.0.0/16|cluster-cidr+: 10.2.0.0/16":    "0:1 error bad-value",
		"service-cidr: 10.9.0.0/16|cluster-dns: 10.43.0.10":       "1:1 warning cluster/dns-address",
		"kubelet-arg: [max-pods=many]|kubelet-arg: [max-pods=9]":  "",
		"kubelet-arg: [max-pods=many]|kubelet-arg+: [v=2]":        "0:1 error components/flag-value",
		"server: admin:hunter2@10.0.0.1:6443|token:hunter2: true": "0:1 error bad-value; 1:1 warning unknown-key",
	} {
		assert.Equal(t, want, summary(t, node(t, files).Check(k3scfg.CheckOptions{}).Findings), files)
	}
}

func TestOptions(t *testing.T) {
	f := node(t, "kubelet-arg: max-pods=9|kubelet-arg+: [network-plugin=cni]\nkube-cloud-controller-manager-arg: a=b")
	report := f.Check(k3scfg.CheckOptions{Kubernetes: "v1.34.3+k3s1"})
	assert.Equal(t, "1:1 error components/removed-flag", summary(t, report.Findings))
	assert.Len(t, report.Skipped, 1)
	for version, want := range map[string]string{"1.29": "", "1.30": "0:1 error bad-value"} {
		assert.Equal(t, want, summary(t, node(t, "profile: cis-1.23").Check(k3scfg.CheckOptions{Kubernetes: version}).Findings), version)
	}
	require.Error(t, f.Check(k3scfg.CheckOptions{Distro: "k0s"}).Findings.Err())
	require.Error(t, f.Check(k3scfg.CheckOptions{Kubernetes: "new"}).Findings.Err())
}

func TestFixes(t *testing.T) {
	const text = "tls_san: [a] # why\n"
	fixed, err := node(t, text).Check(k3scfg.CheckOptions{}).Findings[0].Fixes[0].Apply([]byte(text))
	require.NoError(t, err)
	assert.Equal(t, "tls-san: [a] # why\n", string(fixed))
	for _, files := range []string{"data_dir: /a", "tls-san: a|tls_san: b", "tls_san: [{a: b}]", "tls_san_security: false"} {
		assert.Empty(t, node(t, files).Check(k3scfg.CheckOptions{}).Findings[0].Fixes, files)
	}
}

func TestServers(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"cluster-cidr: 10.1.0.0/16,fd01::/56", "cluster-cidr: [10.1.0.0/16, 'fd01:0::/56']", "0:1 warning ip-family"},
		{"cluster-init: true", "cluster-dns: 10.43.0.10\ncluster-domain: cluster.local\nsecrets-encryption: no\ndisable: traefik", ""},
		{"cluster-cidr: 10.1.0.0/16", "server: https://a:6443\nwrite-kubeconfig-mode: '600'", ""},
		{"cluster-cidr: 10.1.0.0/16", "cluster-cidr: ${PODS}", ""},
		{"cluster-cidr: 10.1.0.0/16", "cluster-cidr: 10.2.0.0/16", "0:1 error servers-disagree"},
		{"agent-token: hunter2", "agent-token: hunter3", "0:1 error servers-disagree"},
		{"flannel-backend: none", "tls-san: a", "0:1 warning servers-disagree"},
		{"disable: [servicelb]", "cluster-init: true\ndisable: [traefik]", "0:2 error servers-disagree"},
		{"secrets-encryption: true", "cni: canal", ""},
		{"supervisor-metrics: true", "supervisor-metrics: false", "0:1 error servers-disagree"},
		{"embedded-registry: true", "embedded-registry: false\ncni: canal", "0:1 error servers-disagree"},
		{"cluster-cidr: 10.1.0.0/16,fd01::/56", "node-ip: 10.0.0.2", "0:1 warning ip-family"},
		{"cluster-cidr: 10.1.0.0/16,fd01::/56", "node-ip: fd02::2,10.0.0.2", ""},
	} {
		assert.Equal(t, c.want, summary(t, node(t, c.second).Check(k3scfg.CheckOptions{Peers: []*k3scfg.File{node(t, c.first)}}).Findings), c)
	}
}
