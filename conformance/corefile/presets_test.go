package corefile_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/corefile"
)

const apiService, apiServiceIP = "kubernetes.default.svc.cluster.local", "10.96.0.1"

func addrs(texts ...string) []netip.Addr {
	var all []netip.Addr
	for _, text := range texts {
		all = append(all, netip.MustParseAddr(text))
	}
	return all
}

func TestClusterPresets(t *testing.T) {
	n := newNode(t)
	via6 := []netip.AddrPort{netip.MustParseAddrPort(upstream6)}
	for _, distro := range []cluster.Distro{corefile.Kubeadm, corefile.K3s, corefile.RKE2, corefile.EKS} {
		for family, tt := range map[string]struct {
			opts           corefile.RenderClusterOptions
			server, answer string
		}{
			"as shipped": {corefile.RenderClusterOptions{}, "127.0.0.1:53", upstream4Answer},
			"IPv6":       {corefile.RenderClusterOptions{Bind: addrs("::1"), Upstreams: via6}, "[::1]:53", upstream6Answer},
			"dual-stack": {corefile.RenderClusterOptions{Bind: addrs("::1", "127.0.0.1"), Upstreams: via6}, "127.0.0.1:53", upstream6Answer},
		} {
			t.Run(fmt.Sprint(distro, " ", family), func(t *testing.T) {
				f, err := corefile.RenderCluster(distro, tt.opts)
				require.NoError(t, err)
				n.requireAnswers(t, string(f.Bytes()), tt.server, map[string]string{apiService: apiServiceIP, "www.test": tt.answer})
			})
		}
		t.Run(fmt.Sprint(distro, " for 1.8.4"), func(t *testing.T) {
			f, err := corefile.RenderCluster(distro, corefile.RenderClusterOptions{CoreDNSVersion: "1.8.4"})
			require.NoError(t, err)
			p, serves := n.start(t, "1.8.4", string(f.Bytes()))
			require.True(t, serves, p.Log())
		})
	}
}

// The only IPv6 loopback address is ::1, so the IPv6 presets borrow more for the
// lab's own loopback interface.
const local6, kubeDNS6, second6 = "fd00::1", "fd00::2", "fd00::3"

func TestNodeLocalPresets(t *testing.T) {
	n := newNode(t)
	for _, address := range []string{local6, kubeDNS6, second6} {
		lab.Run(t, lab.Command(t, "ip", "address", "replace", address+"/128", "dev", "lo", "nodad"))
	}
	serveUpstream(t, "["+second6+"]:53", second4Answer)
	for _, mode := range []corefile.NodeLocalMode{corefile.IPTables, corefile.IPVS, corefile.Cilium} {
		for family, tt := range map[string]struct {
			local           string
			kubeDNS, second []string
		}{
			"IPv4":       {"127.0.0.20", []string{"127.0.0.10"}, []string{"127.0.0.3"}},
			"IPv6":       {local6, []string{kubeDNS6}, []string{second6}},
			"dual-stack": {"127.0.0.20", []string{kubeDNS6, "127.0.0.10"}, []string{second6, "127.0.0.3"}},
		} {
			opts := corefile.RenderNodeLocalOptions{LocalIP: netip.MustParseAddr(tt.local), ClusterDNS: addrs(tt.kubeDNS...), ClusterUpstream: addrs(tt.second...)}
			if mode == corefile.IPVS {
				opts.ClusterDNS = opts.ClusterUpstream // The Service itself answers.
			}
			for _, opts.NodeCache = range []bool{false, true} {
				t.Run(fmt.Sprintf("%s %s base=%t", mode, family, opts.NodeCache), func(t *testing.T) {
					if opts.NodeCache {
						opts.ClusterUpstream = nil
					}
					f, err := corefile.RenderNodeLocal(mode, opts)
					require.NoError(t, err)
					// This is what node-cache does to a base file.
					text := strings.NewReplacer("__PILLAR__CLUSTER__DNS__", tt.second[len(tt.second)-1], "__PILLAR__UPSTREAM__SERVERS__", "/etc/resolv.conf").Replace(string(f.Bytes()))
					n.requireAnswers(t, text, netip.AddrPortFrom(opts.LocalIP, 53).String(), map[string]string{apiService: second4Answer, "www.test": upstream4Answer})
				})
			}
		}
	}
}

func TestRKE2Template(t *testing.T) {
	n := newNode(t)
	tmpl, err := corefile.ParseTemplate(readFile(t, testdata, "nodelocal.tmpl"), corefile.ParseTemplateOptions{})
	require.NoError(t, err)
	f, err := tmpl.Render(map[string]string{"domain": "cluster.local", "localIP": "127.0.0.20", "clusterDNS": "127.0.0.3,::1"}, corefile.CheckOptions{})
	require.NoError(t, err)
	n.requireAnswers(t, string(f.Bytes()), "127.0.0.20:53", map[string]string{apiService: second4Answer, "www.test": upstream4Answer})
}

func TestEditsTakeEffect(t *testing.T) {
	n := newNode(t)
	f, err := corefile.RenderCluster(corefile.Kubeadm, corefile.RenderClusterOptions{Bind: addrs("127.0.0.1")})
	require.NoError(t, err)
	require.NoError(t, f.SetStubZone("stub.test", second4))
	require.NoError(t, f.SetUpstreams(".", "corp.test", upstream6))
	require.NoError(t, f.AddHost(".", netip.MustParseAddr("127.0.0.7"), "a.test"))
	require.NoError(t, f.AddHost(".", netip.MustParseAddr("127.0.0.8"), "b.test", "gone.test"))
	require.NoError(t, f.RemoveHost(".", "gone.test"))
	require.NoError(t, f.SetPlugin(".", "rewrite name old.test", "a.test"))
	require.NoError(t, f.AddPlugin(".", corefile.Directive{Name: "template", Args: []string{"IN", "A", "made.test"}, Options: []corefile.Directive{
		{Name: "match", Args: []string{`^x\d\.made\.test\.$|" #`}},
		{Name: "answer", Args: []string{`{{ .Name }} 60 IN A {{ "127.0.0.9" }}`}},
	}}))
	n.requireAnswers(t, string(f.Bytes()), "127.0.0.1:53", map[string]string{
		apiService: apiServiceIP, "www.test": upstream4Answer, "x.stub.test": second4Answer, "x.corp.test": upstream6Answer,
		"a.test": "127.0.0.7", "b.test": "127.0.0.8", "gone.test": upstream4Answer, "old.test": "127.0.0.7", "x1.made.test": "127.0.0.9",
	})
}
