package sgrules_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/firewalld"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
	"github.com/clustercfg/clustercfg/sgrules/ufw"
	"github.com/clustercfg/clustercfg/source"
)

// outcome lists findings by severity and rule, each of which must be a listed one.
func outcome(t *testing.T, findings errtypes.Findings) []string {
	t.Helper()
	var out []string
	for _, f := range findings {
		assert.True(t, slices.ContainsFunc(slices.Concat(sgrules.CheckRules(), input.Rules()), func(r errtypes.RuleInfo) bool { return r.Rule == f.Rule }), f)
		out = append(out, f.Severity.String()+" "+string(f.Rule))
	}
	slices.Sort(out)
	return slices.Compact(out)
}

func TestEKS(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.EKS, Omit: []string{"nodeports"}}
	control := group("sg-c", "tcp 443 from sg-n")
	open := group("sg-n", "all from self", "all from sg-c", "all to 0.0.0.0/0")
	primary, narrowed, tagged := group("sg-p", "all to 0.0.0.0/0"), group("sg-p"), open
	primary.Name, narrowed.Tags = "eks-cluster-sg-demo-123", map[string]string{"aws:eks:cluster-name": "demo"}
	primary.Tags = map[string]string{"kubernetes.io/cluster/demo": "owned"}
	tagged.Tags = primary.Tags
	least := []string{"tcp 53 from self", "udp 53 from self", "tcp 9443-10250 from sg-c", "all to 0.0.0.0/0"}
	for name, test := range map[string]struct {
		control, worker sgrules.Endpoint
		want            []string
	}{
		"without the primary group": {member(control), member(open), []string{"warning sg/flow-unknown"}},
		"with it":                   {member(control, primary), member(open), nil},
		"with it on the nodes":      {member(control), member(open, primary), nil},
		"with it narrowed":          {member(control, narrowed), member(open), []string{"error sg/flow-blocked", "warning sg/add-on-port-closed"}},
		"tagged twice":              {member(control), member(tagged, primary), []string{"warning sg/cluster-tag-twice"}},
		"the least":                 {member(control, primary), member(group("sg-n", least...)), []string{"warning sg/add-on-port-closed", "warning sg/pods-isolated"}},
	} {
		assert.Equal(t, test.want, outcome(t, sgrules.Check(c, nodes(test.control, test.worker), sgrules.CheckOptions{}).Findings), name)
	}
	assert.Empty(t, control.Unknown, "the caller's groups stay as they were")

	for recommended, want := range map[bool][]string{false: {"warning sg/add-on-port-closed", "warning sg/pods-isolated"}, true: nil} {
		groups := build(t, c, sgrules.BuildOptions{Recommended: recommended})
		assert.Equal(t, want, outcome(t, sgrules.Check(c, nodes(member(groups[0]), member(groups[1])), sgrules.CheckOptions{}).Findings))
	}
	c.Omit = append(c.Omit, "add-ons", "pod-to-pod")
	assert.Empty(t, sgrules.Check(c, nodes(member(control, primary), member(group("sg-n", least...))), sgrules.CheckOptions{}).Findings)
}

func TestAClosedHealthPort(t *testing.T) {
	node := member(group("sg-1", "all from self", "tcp 6443 from 10.40.0.0/16", "all to 0.0.0.0/0"))
	check := func(d kube.Distro, nlb *sgrules.NLB, balancer sgrules.Endpoint) []string {
		roles := nodes(node, node)
		roles[sgrules.LoadBalancer] = balancer
		c := sgrules.Cluster{Distro: d, CNI: sgrules.Flannel, VPC: cidrs("10.40.0.0/16"), NLB: nlb, Omit: []string{"nodeports"}}
		return outcome(t, sgrules.Check(c, roles, sgrules.CheckOptions{}).Findings)
	}
	nlb := &sgrules.NLB{Internal: true, IPTargets: true}
	assert.Empty(t, check(sgrules.Kubeadm, nil, sgrules.Endpoint{}), "a VPC alone implies no load balancer")
	assert.Equal(t, []string{"error sg/flow-blocked"}, check(sgrules.Kubeadm, nlb, sgrules.Endpoint{}))
	assert.Equal(t, []string{"error sg/flow-blocked"}, check(sgrules.Kubeadm, nil, member(group("sg-lb", "all to 0.0.0.0/0"))))
	assert.Empty(t, check(sgrules.K3s, nlb, sgrules.Endpoint{}))
}

func TestVendorsPorts(t *testing.T) {
	named := func(c sgrules.Cluster, name string) []string {
		flows, err := c.Flows()
		require.NoError(t, err)
		return texts(slices.DeleteFunc(flows, func(f sgrules.Flow) bool { return f.Name != name || f.To != sgrules.ControlPlane }))
	}
	public := sgrules.Cluster{Distro: sgrules.RKE2, VPC: cidrs("10.40.0.0/16"), PublicAddresses: cidrs("192.0.2.7/32"), NLB: &sgrules.NLB{}}
	assert.Equal(t, []string{"tcp 9345 from control-plane to control-plane", "tcp 9345 from worker to control-plane"}, named(public, "join-public"))
	assert.Contains(t, rulesOf(build(t, public, sgrules.BuildOptions{})[0].Rules), "ingress tcp 9345 from 192.0.2.7/32")
	public.Distro = sgrules.K0s
	assert.Equal(t, []string{"tcp 9443 from control-plane to control-plane", "tcp 8132 from worker to control-plane"}, named(public, "join-public"))
	public.NLB.IPTargets = true // The connections then come from the load balancer.
	assert.Empty(t, named(public, "join-public"))
	assert.Subset(t, named(sgrules.Cluster{Distro: sgrules.RKE2, CNI: sgrules.FlannelWireGuard}, "wireguard"),
		[]string{"udp 4789 from worker to control-plane", "udp 51821 from worker to control-plane"})
}

func TestHostBits(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.K3s, Admins: cidrs("198.51.100.7/24"), VPC: cidrs("10.40.0.0/16")}
	assert.Equal(t, []string{"warning: admins: 198.51.100.7/24 means all of 198.51.100.0/24 " +
		"(write that, or 198.51.100.7/32 for one address)"}, texts(c.Check()))
	assert.Equal(t, []string{"warning sg/host-bits"}, outcome(t, build(t, c, sgrules.BuildOptions{Egress: cidrs("192.0.2.1/24")})[0].Check(sgrules.CheckOptions{})))
	for _, text := range []string{
		`{"GroupId": "sg-1", "IpPermissions": [{"IpProtocol": "4", "IpRanges": [{"CidrIp": "10.1.2.3/8"}]}]}`,
		`[{"GroupId": "sg-1", "IsEgress": true, "IpProtocol": "4", "CidrIpv6": "fd00::1/8"}]`,
		`{"version": 4, "resources": [{"type": "aws_security_group", "name": "a", "instances": [{"attributes": {"ingress": [{"protocol": "4", "cidr_blocks": ["10.1.2.3/8"]}]}}]}]}`,
	} {
		groups, err := sgjson.Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, []string{"warning sg/host-bits"}, outcome(t, groups[0].Check(sgrules.CheckOptions{})), text)
	}
}

func TestFindingsHaveAListedRuleAndNameTheirFile(t *testing.T) {
	assert.True(t, slices.IsSortedFunc(sgrules.CheckRules(), func(a, b errtypes.RuleInfo) int { return strings.Compare(string(a.Rule), string(b.Rule)) }))
	paths, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	shapes, err := filepath.Glob("testdata/shapes/*")
	require.NoError(t, err)
	var all errtypes.Findings
	for _, path := range append(paths, shapes...) {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text := string(data)
		for _, variant := range []string{text, text[:len(text)/2], strings.ReplaceAll(text, `"tcp"`, `"tpc"`), strings.ReplaceAll(text, `"tcp"`, `[]`)} {
			src, err := source.New(path, []byte(variant))
			require.NoError(t, err)
			groups, err := sgjson.Load(src)
			findings := errtypes.FindingsOf(err)
			if err == nil {
				findings = sgrules.Check(cluster(sgrules.K3s, ""), nodes(member(groups...), member(groups...)), sgrules.CheckOptions{Quota: 2}).Findings
			}
			for _, f := range findings {
				assert.Equal(t, path, f.File, f)
			}
			all = append(all, findings...)
		}
	}
	all = append(all, sgrules.Check(sgrules.Cluster{}, nil, sgrules.CheckOptions{}).Findings...)
	assert.Subset(t, outcome(t, all), []string{
		"error input/truncated", "error sg/flow-blocked", "error sg/invalid-cluster", "error sg/invalid-rule", "error sg/malformed-json",
		"warning sg/over-quota",
	})
}

func TestZeroValues(t *testing.T) {
	var (
		c       sgrules.Cluster
		g       sgrules.Group
		nothing *sgrules.Group
	)
	second := func(_ any, err error) error { return err }
	for i, err := range []error{
		second(c.Flows()), second(c.NodePortFlag()), second(sgrules.Build(c, sgrules.BuildOptions{})), second(sgrules.BuildHost(c, sgrules.BuildHostOptions{})),
		sgrules.Check(c, nil, sgrules.CheckOptions{}).Err(), sgrules.Check(cluster(sgrules.EKS, ""), nil, sgrules.CheckOptions{}).Err(),
		second(sgrules.Reach(sgrules.Endpoint{}, sgrules.Endpoint{}, sgrules.Traffic{}, sgrules.ReachOptions{})), second(sgrules.Groups(nil).Find("")),
		g.Set(sgrules.Rule{}, ""), nothing.Set(rule("all from self"), ""), g.Validate(), sgrules.Entry{}.Validate(),
		second(sgjson.Read(nil)), second(awsjson.Read(nil)), second(terraform.Read(nil)), second(sgjson.Load(nil)), second(sgjson.Parse(nil)),
		second(awsjson.Render(sgrules.Groups{g})), second(terraform.Render(sgrules.Groups{g})),
		second(nftables.Render([]sgrules.Entry{{}})), second(firewalld.Render([]sgrules.Entry{{}})), second(ufw.Render([]sgrules.Entry{{}})),
	} {
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), i)
	}
	assert.Empty(t, g.Check(sgrules.CheckOptions{}))
	assert.Empty(t, sgrules.DiffRules(g, g))
	assert.Empty(t, sgrules.Report{}.LostSince(sgrules.Report{}))
	assert.Empty(t, sgrules.Groups(nil).Aligned(nil))
	assert.Empty(t, sgrules.Firewall(nil).On(sgrules.PodToPod))
	assert.NoError(t, second(sgrules.DiffTraffic(sgrules.Group{Rules: []sgrules.Entry{{}}}, sgrules.Group{Unknown: []sgrules.UnknownRule{{}}}, sgrules.DiffTrafficOptions{})))
	hollow := sgrules.Endpoint{Firewall: sgrules.Firewall{{Rules: []sgrules.Entry{{}}, Drops: []sgrules.Entry{{}}, Unknown: []sgrules.UnknownRule{{}}}}}
	assert.NoError(t, second(sgrules.Reach(sgrules.Endpoint{}, hollow, sgrules.AllTraffic(), sgrules.ReachOptions{})))
	assert.Equal(t, sgrules.Peer{}, sgrules.CIDRPeer(netip.Prefix{}))
	assert.NotContains(t, strings.Join(texts([]any{sgrules.Rule{}, sgrules.Gap{}, sgrules.Match{}, sgrules.Step{}, sgrules.Change{}, sgrules.Flow{}, g}), ""), "PANIC")
}

func TestManyFindingsHideNoError(t *testing.T) {
	warned := strings.Repeat(`{"CidrIp": "10.1.2.3/8"},`, collect.Cap+10)
	_, err := awsjson.Parse([]byte(`{"GroupId": "sg-1", "IpPermissions": [{"IpProtocol": "4", "IpRanges": [` + warned + `{"CidrIp": "10.1"}]}]}`))
	assert.ErrorContains(t, err, `"10.1"`)
}
