package crosscheck_test

import (
	"crypto/x509"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

func TestK3s(t *testing.T) {
	calling := func(host string) crosscheck.Input {
		k, err := kubeconfig.Parse([]byte("apiVersion: v1\nkind: Config\ncurrent-context: a\ncontexts: [{name: a, context: {cluster: a}}]\n" +
			"clusters: [{name: a, cluster: {server: 'https://" + host + ":6443'}}]\n"))
		require.NoError(t, err)
		return crosscheck.Input{Kubeconfig: k}
	}
	dns, err := corefile.Parse([]byte(".:53 {\n    kubernetes cluster.local\n}\n"))
	require.NoError(t, err)
	firewall, err := hostfw.Read(strings.NewReader("table inet f {\nchain in {\ntype filter hook input priority 0; policy drop;\ntcp dport 6443 accept\n}\n}\n"))
	require.NoError(t, err)
	guarded := crosscheck.Input{Nodes: map[sgrules.Role]sgrules.Endpoint{sgrules.ControlPlane: {Firewall: firewall}}}

	inVPC := crosscheck.Input{VPC: []netip.Prefix{netip.MustParsePrefix("10.42.0.0/20")}}

	const san = "tls-san: [a.test]\n"
	for _, c := range []struct {
		config     string
		in         crosscheck.Input
		want, hint string
	}{
		{san, calling("a.test"), "", ""},
		{san, calling("127.0.0.1"), "", ""},
		{san + "node-external-ip: 203.0.113.7", calling("203.0.113.7"), "", ""},
		{san, calling("b.test"), "error cluster/name-not-in-sans", "tls-san"},
		{san, calling("203.0.113.7"), "warning cluster/name-not-in-sans", "tls-san"},
		{san + "node-ip: 10.0.0.2", calling("203.0.113.7"), "error cluster/name-not-in-sans", "tls-san"},
		{san + "tls-san-security: false", calling("b.test"), "warning cluster/name-not-in-sans", "tls-san"},
		{"cluster-init: true", calling("b.test"), "warning cluster/name-not-in-sans", "tls-san"},
		{"server: https://b.test:6443", calling("b.test"), "", ""},
		{san, crosscheck.Input{Certificate: &x509.Certificate{DNSNames: []string{"localhost"}}}, "warning cluster/stale-certificate", "restart"},
		{san, crosscheck.Input{Corefile: dns}, "", ""},
		{"cluster-domain: a.test", crosscheck.Input{Corefile: dns}, "error cluster/domain-mismatch", "equal"},
		{san + "kubelet-arg: cluster-dns=10.96.0.10", crosscheck.Input{}, "", ""}, // The file's own check reports it.
		{san, inVPC, "warning cluster/vpc-overlap", "pod subnet"},                 // The command line may give another range.
		{"cluster-cidr: 10.42.0.0/16", inVPC, "error cluster/vpc-overlap", "pod subnet"},
		{"kube-apiserver-arg: [secure-port=7443]", guarded, "", ""}, // k3s listens in front of that port.
		{san, guarded, "", ""},
		{"https-listen-port: 7443", guarded, "error cluster/port-blocked", "config.yaml"},
	} {
		c.in.K3s, err = k3scfg.Parse([]byte(c.config))
		require.NoError(t, err)
		var got []string
		for _, f := range crosscheck.Check(c.in).Findings {
			got = append(got, fmt.Sprint(f.Severity, " ", f.Rule))
			assert.Contains(t, f.Hint, c.hint)
			assert.NotContains(t, f.String(), "kubeadm")
		}
		assert.Equal(t, c.want, strings.Join(got, "; "), c.config)
	}
}
