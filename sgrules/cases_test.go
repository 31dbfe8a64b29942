package sgrules_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
)

// Each of these tests replays a publicly reported failure. The file of the same
// name in testdata gives its source; its input is model-written.

type incident map[string]json.RawMessage

func load(t *testing.T, name string) incident {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	var file struct{ Input incident }
	require.NoError(t, json.Unmarshal(data, &file))
	return file.Input
}

func (in incident) groups(t *testing.T) sgrules.Groups {
	t.Helper()
	groups, err := awsjson.Parse(in["SecurityGroups"])
	require.NoError(t, err)
	return groups
}

// group makes a group of a list of ingress permissions.
func (in incident) group(t *testing.T, key string) sgrules.Group {
	t.Helper()
	groups, err := awsjson.Parse(fmt.Appendf(nil, `{"GroupId": "sg-0aaaaaaaaaaaaaaa1", "IpPermissions": %s,
		"IpPermissionsEgress": [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}]}`, in[key]))
	require.NoError(t, err)
	return groups[0]
}

func TestAllProtocolsWithPorts(t *testing.T) {
	_, err := sgrules.NewTraffic(sgrules.AllProtocols, 9100, 9100)
	require.ErrorIs(t, err, sgrules.ReasonPortsIgnored)

	g := load(t, "all-with-ports").group(t, "rules")
	assert.Equal(t, sgrules.AllTraffic(), g.Rules[0].Rule.Traffic)
	assert.Equal(t, []errtypes.Reason{sgrules.ReasonPortsIgnored}, reasons(g.Check(sgrules.CheckOptions{})))
	assert.NoError(t, g.Check(sgrules.CheckOptions{}).Err())

	result, err := sgrules.Reach(outside("10.40.1.1/32"), member(g), sgrules.MustParseTraffic("tcp 22"), sgrules.ReachOptions{})
	require.NoError(t, err)
	assert.Equal(t, sgrules.Allowed, result.Verdict)
}

func TestGroupingCausesNoChurn(t *testing.T) {
	in := load(t, "grouping")
	have, want := in.group(t, "actual"), in.group(t, "desired")
	assert.Len(t, want.Rules, 5)
	assert.Empty(t, sgrules.DiffRules(have, want))
}

func TestIPIPIsNotTCPUDPOrICMP(t *testing.T) {
	g := load(t, "ipip").groups(t)[0]
	check := func(cni kube.CNI) []string {
		return failing(evaluate(t, sgrules.Cluster{Distro: sgrules.Kubeadm, CNI: cni}, nodes(member(g), member(g))))
	}
	want := []string{
		"blocked protocol 4 from control-plane to control-plane", "blocked protocol 4 from control-plane to worker",
		"blocked protocol 4 from worker to control-plane", "blocked protocol 4 from worker to worker",
	}
	assert.Equal(t, want, check(sgrules.CalicoIPIP))
	assert.Empty(t, check(sgrules.CalicoVXLAN))
	require.NoError(t, g.Set(rule("94 from self"), ""))
	assert.Equal(t, want, check(sgrules.CalicoIPIP))
	require.NoError(t, g.Set(rule("4 from self"), ""))
	assert.Empty(t, check(sgrules.CalicoIPIP))
}

func TestNarrowingLosesNodePorts(t *testing.T) {
	in := load(t, "nodeport")
	ports, err := kube.ParsePortRange(strings.Trim(string(in["nodeport_range"]), `"`))
	require.NoError(t, err)
	c := sgrules.Cluster{Distro: sgrules.MKE, NodePorts: ports}
	require.NoError(t, json.Unmarshal(in["clients"], &c.Clients))
	var open []string
	require.NoError(t, json.Unmarshal(in["host_firewall"], &open))
	host := sgrules.Chain{}
	for _, traffic := range open {
		host.Rules = append(host.Rules, sgrules.Entry{Rule: rule(traffic + " from 0.0.0.0/0")})
	}

	before, after := member(in.group(t, "before")), member(in.group(t, "after"))
	var lost []string
	for _, f := range evaluate(t, c, nodes(after, after)).LostSince(evaluate(t, c, nodes(before, before))) {
		lost = append(lost, f.Flow.Traffic.String())
	}
	assert.Equal(t, []string{"tcp 32768-35535", "udp 32768-35535"}, lost)

	after.Firewall = sgrules.Firewall{host}
	result, err := sgrules.Reach(sgrules.Endpoint{Addresses: c.Clients}, after, sgrules.Ports(sgrules.TCP, ports), sgrules.ReachOptions{})
	require.NoError(t, err)
	assert.Equal(t, []string{
		"security group ingress blocks tcp 32768-35535 from 203.0.113.0/24",
		"host firewall blocks tcp 32768-35535 from 203.0.113.0/24",
	}, texts(result.Gaps))

	c.Clients = []netip.Prefix{}
	_, err = sgrules.Build(c, sgrules.BuildOptions{})
	assert.ErrorIs(t, err, errtypes.Empty)
}

func TestPrefixListsCountByMaximumSize(t *testing.T) {
	g := load(t, "quota").group(t, "rules")
	lists := map[string]sgrules.PrefixList{"pl-0c0c0c0c": {MaxEntries: 30, CIDRs: cidrs("192.0.2.0/24", "198.51.100.0/24")}}
	assert.Contains(t, g.Check(sgrules.CheckOptions{PrefixLists: lists})[0].Message, "count as 61 for IPv4 and 1 for IPv6")
	assert.Equal(t, []errtypes.Reason{sgrules.ReasonOverQuota}, reasons(g.Check(sgrules.CheckOptions{PrefixLists: lists})))
	assert.Empty(t, g.Check(sgrules.CheckOptions{PrefixLists: lists, Quota: 61}))
	assert.Equal(t, []errtypes.Reason{sgrules.ReasonQuotaUnknown}, reasons(g.Check(sgrules.CheckOptions{})))
}

func TestWebhookListensOnAnotherPort(t *testing.T) {
	groups := load(t, "webhook").groups(t)
	report := evaluate(t, sgrules.Cluster{Distro: sgrules.EKS, Omit: []string{"dns"}}, nodes(member(groups[0]), member(groups[1])))
	assert.Equal(t, []string{"blocked tcp 9443 from control-plane to worker"}, failing(report))
	assert.ErrorContains(t, report.Findings.Err(), "webhook: control-plane to worker: security group ingress blocks tcp 9443")
}

func TestHairpin(t *testing.T) {
	control := member(load(t, "hairpin").groups(t)[0])
	on, off := true, false
	for _, test := range []struct {
		nlb  sgrules.NLB
		want bool
	}{
		{sgrules.NLB{Internal: true}, true},
		{sgrules.NLB{Internal: true, PreserveClientIP: &off}, false},
		{sgrules.NLB{Internal: true, IPTargets: true}, false},
		{sgrules.NLB{Internal: true, IPTargets: true, PreserveClientIP: &on}, true},
		{sgrules.NLB{}, false},
	} {
		c := sgrules.Cluster{Distro: sgrules.Kubeadm, CNI: sgrules.NoCNI, VPC: cidrs("10.40.0.0/16"), NLB: &test.nlb}
		report := evaluate(t, c, nodes(control, control))
		assert.Equal(t, "tcp 6443 from control-plane to control-plane", report.Flows[0].Flow.String())
		assert.Equal(t, sgrules.Allowed, report.Flows[0].Result.Verdict)
		assert.Equal(t, test.want, slices.Contains(reasons(report.Findings), sgrules.ReasonHairpin), "%+v", test.nlb)
	}
}

func TestSevenRuleMKE(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.MKE, VPC: cidrs("10.40.0.0/16"), Admins: cidrs("198.51.100.0/24"), Clients: cidrs("203.0.113.0/24")}
	groups, err := sgrules.Build(c, sgrules.BuildOptions{
		Groups: map[sgrules.Role]string{sgrules.ControlPlane: "mke", sgrules.Worker: "mke"}, Self: sgrules.SelfAll,
	})
	require.NoError(t, err)
	require.Len(t, groups, 1)
	g := groups[0]
	require.Equal(t, []string{
		"ingress all traffic from self",
		"ingress tcp 22 from 198.51.100.0/24",
		"ingress tcp 443 from 10.40.0.0/16", "ingress tcp 443 from 198.51.100.0/24",
		"ingress tcp 5986 from 198.51.100.0/24",
		"ingress tcp 6443 from 10.40.0.0/16", "ingress tcp 6443 from 198.51.100.0/24",
		"ingress tcp 32768-35535 from 203.0.113.0/24",
		"ingress udp 32768-35535 from 203.0.113.0/24",
		"egress all traffic to 0.0.0.0/0",
	}, rulesOf(g.Rules))
	assert.Empty(t, sgrules.Check(c, nodes(member(g), member(g)), sgrules.CheckOptions{}).Findings)

	g.Rules = slices.Delete(g.Rules, 7, 9)
	assert.Equal(t, []string{
		"error: nodeports: client to worker: security group ingress blocks tcp 32768-35535 from 203.0.113.0/24; see the group mke (needed for: NodePort Services)",
		"error: nodeports: client to worker: security group ingress blocks udp 32768-35535 from 203.0.113.0/24; see the group mke (needed for: NodePort Services)",
	}, texts(sgrules.Check(c, nodes(member(g), member(g)), sgrules.CheckOptions{}).Findings))
}
