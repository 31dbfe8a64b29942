package corefile_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestQuote(t *testing.T) {
	for value, want := range map[string]string{
		"a": "a", "": `""`, "a b": `"a b"`, "a#b": `"a#b"`, `a"b`: `a"b`, `"a"`: `"\"a\""`, `a\`: `a\`, `\d \\`: `"\d \\"`,
		"a\u00a0b": "\"a\u00a0b\"", "import": "import", "{}": "{}", "{$}": "{$}", "{{ $n }}": `"{{ $n }}"`,
	} {
		got, err := corefile.Quote(value)
		require.NoError(t, err, value)
		assert.Equal(t, want, got)
	}
	for _, value := range []string{"{", "}", "{$A}", "x{%A%}", "{{$n}}", `a \`, `a \"`, "\xff", "a\nb", "a\r", "\x00"} {
		_, err := corefile.Quote(value)
		assert.ErrorIs(t, err, errtypes.InvalidValue, "%q", value)
	}
}

func TestRenderReportsEveryValue(t *testing.T) {
	_, err := corefile.Render([]corefile.Block{
		{Keys: []string{"", "a,", "(s)", "import"}},
		{Directives: []corefile.Directive{{Name: "tsig", Options: []corefile.Directive{{Name: "secret", Args: []string{"key", "hunter2\n"}}, {Name: "import"}}}}},
	}, corefile.CheckOptions{})
	var fields []string
	for _, f := range errtypes.FindingsOf(err) {
		fields = append(fields, f.Field)
	}
	assert.Equal(t, []string{"keys[0]", "keys[1]", "keys[2]", "keys[3]", "keys", "tsig.secret.args[1]", "tsig.names[1]"}, fields)
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestRenderChecks(t *testing.T) {
	blocks := parse(t, readFile(t, "testdata/cases/ok-cluster-full.Corefile")).Blocks()
	f, err := corefile.Render(blocks, corefile.CheckOptions{})
	require.NoError(t, err)
	assert.Equal(t, readFile(t, "testdata/cases/ok-cluster-full.Corefile"), string(f.Bytes()))
	_, err = corefile.Render(blocks, corefile.CheckOptions{CoreDNSVersion: "1.8.4"})
	assert.ErrorIs(t, err, errtypes.UnsupportedVersion)
}

func addrs(list string) []netip.Addr {
	var all []netip.Addr
	for _, text := range strings.Fields(list) {
		all = append(all, netip.MustParseAddr(text))
	}
	return all
}

func TestRenderCluster(t *testing.T) {
	const (
		kubernetes = "kubernetes|cluster.local|in-addr.arpa|ip6.arpa{pods|insecure;fallthrough|in-addr.arpa|ip6.arpa"
		forward    = "forward|.|/etc/resolv.conf"
	)
	for distro, want := range map[cluster.Distro]string{
		corefile.Kubeadm: "health{lameduck|5s};ready;" + kubernetes + ";ttl|30};prometheus|:9153;" + forward +
			"{max_concurrent|1000};cache|30{disable|success|cluster.local;disable|denial|cluster.local};loop;reload;loadbalance",
		corefile.K3s: "health;ready;" + kubernetes + "};hosts|/etc/coredns/NodeHosts{ttl|60;reload|15s;fallthrough};prometheus|:9153;" +
			"cache|30;loop;reload;loadbalance;import|/etc/coredns/custom/*.override;" + forward,
		corefile.RKE2: "health{lameduck|10s};ready;" + kubernetes + ";ttl|30};prometheus|0.0.0.0:9153;" + forward + ";cache|30;loop;reload;loadbalance",
		corefile.EKS:  "health{lameduck|5s};ready;" + kubernetes + "};prometheus|:9153;" + forward + ";cache|30;loop;reload;loadbalance",
	} {
		f, err := corefile.RenderCluster(distro, corefile.RenderClusterOptions{})
		require.NoError(t, err)
		assert.Equal(t, ".:53{errors;"+want+"}", outline(f.Blocks()))
		assert.Equal(t, distro == corefile.K3s, strings.HasSuffix(string(f.Bytes()), "}\nimport /etc/coredns/custom/*.server\n"))
		assert.Empty(t, f.Check(corefile.CheckOptions{ProbePorts: []uint16{8080, 8181}}).Findings)

		f, err = corefile.RenderCluster(distro, corefile.RenderClusterOptions{
			Domain: "K8s.Example.", CoreDNSVersion: "1.6.2", Bind: addrs("::ffff:10.0.0.1 fd00::1"),
			Upstreams: []netip.AddrPort{netip.MustParseAddrPort("[fd00::2]:53"), netip.MustParseAddrPort("[fd00::3]:54")},
		})
		require.NoError(t, err)
		for _, line := range []string{"bind 10.0.0.1 fd00::1\n", "kubernetes k8s.example ", "forward . fd00::2 [fd00::3]:54\n"} {
			assert.Contains(t, string(f.Bytes()), line)
		}
	}

	_, err := corefile.RenderCluster("gke", corefile.RenderClusterOptions{Domain: "a b", CoreDNSVersion: "x", Bind: addrs("fe80::1%eth0"), Upstreams: make([]netip.AddrPort, 1)})
	assert.Len(t, errtypes.FindingsOf(err), 5)
}

func TestRenderNodeLocal(t *testing.T) {
	type options = corefile.RenderNodeLocalOptions
	dual, second, local6 := addrs("fd00::a 10.96.0.10"), addrs("10.96.0.11 fd00::b"), netip.MustParseAddr("fd00::1")
	for _, tt := range []struct {
		mode corefile.NodeLocalMode
		opts options
		want string // bind, the cluster's upstream, health and the root's upstream; or the error
	}{
		{corefile.IPTables, options{ClusterDNS: dual, ClusterUpstream: second}, "169.254.20.10 10.96.0.10, 10.96.0.11, 169.254.20.10:8080, /etc/resolv.conf"},
		{corefile.IPTables, options{ClusterDNS: dual, ClusterUpstream: second, LocalIP: local6}, "fd00::1 fd00::a, fd00::b, [fd00::1]:8080, /etc/resolv.conf"},
		{corefile.IPTables, options{ClusterDNS: dual, NodeCache: true}, "169.254.20.10 10.96.0.10, __PILLAR__CLUSTER__DNS__, 169.254.20.10:8080, __PILLAR__UPSTREAM__SERVERS__"},
		{corefile.IPVS, options{ClusterDNS: dual, NodeCache: true}, "169.254.20.10, 10.96.0.10, 169.254.20.10:8080, __PILLAR__UPSTREAM__SERVERS__"},
		{corefile.Cilium, options{NodeCache: true}, "0.0.0.0, __PILLAR__CLUSTER__DNS__, , __PILLAR__UPSTREAM__SERVERS__"},
		{corefile.Cilium, options{ClusterUpstream: second[1:]}, "::, fd00::b, , /etc/resolv.conf"},
		{corefile.IPTables, options{ClusterDNS: dual}, "ClusterUpstream Required"},
		{corefile.IPTables, options{ClusterDNS: dual, ClusterUpstream: dual}, "ClusterUpstream ForwardLoop"},
		{corefile.IPVS, options{ClusterDNS: dual[:1]}, "LocalIP Required"},
		{corefile.IPVS, options{ClusterDNS: dual[1:], LocalIP: local6}, "ClusterDNS Required"},
		{corefile.IPVS, options{ClusterDNS: dual, Domains: []string{"a", ""}}, "Domains[1] InvalidHost"},
		{"nftables", options{}, "mode InvalidValue"},
	} {
		f, err := corefile.RenderNodeLocal(tt.mode, tt.opts)
		if findings := errtypes.FindingsOf(err); err != nil {
			require.Len(t, findings, 1)
			assert.Equal(t, tt.want, findings[0].Field+" "+string(findings[0].Reason))
			continue
		}
		blocks := f.Blocks()
		require.Len(t, blocks, 4)
		args := func(block int, plugin string) string {
			return strings.TrimPrefix(strings.Join(blocks[block].Find(plugin)[0].Args, " "), ". ")
		}
		assert.Equal(t, tt.want, strings.Join([]string{args(3, "bind"), args(2, "forward"), args(0, "health"), args(3, "forward")}, ", "))
		assert.Empty(t, f.Check(corefile.CheckOptions{NodeCache: tt.opts.NodeCache}).Findings)
		assert.Equal(t, []corefile.Token{{Text: "cluster.local", Position: errtypes.Position{Line: 1, Column: 1}}}, f.ClusterDomains())
	}
}
