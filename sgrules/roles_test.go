package sgrules_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

func TestByRole(t *testing.T) {
	type refs = map[sgrules.Role][]string
	a, b, moved := group("a"), group("b"), group("a")
	moved.Position.Line = 9
	for name, tt := range map[string]struct {
		groups sgrules.Groups
		refs   refs
		want   string
	}{
		"the only group":  {sgrules.Groups{a}, nil, "[a] [a]"},
		"named for roles": {sgrules.Groups{a, group("worker"), group("control-plane")}, nil, "[control-plane] [worker]"},
		"node and a list": {sgrules.Groups{a, b, group("c")}, refs{sgrules.AnyNode: {"a"}, sgrules.Worker: {"b, c"}}, "[a] [a b c]"},
		"no groups":       {nil, nil, "Empty"},
		"several":         {sgrules.Groups{a, b}, nil, "Ambiguous"},
		"mistyped":        {sgrules.Groups{a}, refs{sgrules.AnyNode: {"b"}}, "NotFound"},
		"given twice":     {sgrules.Groups{a, moved}, refs{sgrules.AnyNode: {"a"}}, "Duplicate"},
	} {
		roles, err := tt.groups.ByRole(tt.refs)
		got := fmt.Sprint(roles[sgrules.ControlPlane].Groups, roles[sgrules.Worker].Groups)
		if err != nil {
			got = string(errtypes.FindingsOf(err)[0].Reason)
		}
		assert.Equal(t, tt.want, got, name)
	}
}

func TestTheKubeletsPortBetweenWorkersIsOptional(t *testing.T) {
	check := func(c sgrules.Cluster, opts sgrules.BuildOptions) []string {
		groups, err := sgrules.Build(c, opts)
		require.NoError(t, err)
		roles, err := groups.ByRole(nil)
		require.NoError(t, err)
		var found []string
		for _, f := range sgrules.Check(c, roles, sgrules.CheckOptions{}).Findings {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule))
		}
		return found
	}
	c := cluster(sgrules.Kubeadm, sgrules.Flannel)
	assert.Equal(t, []string{"warning sg/kubelet-port-closed"}, check(c, sgrules.BuildOptions{}))
	assert.Empty(t, check(c, sgrules.BuildOptions{Recommended: true}))
	c.Omit = []string{"kubelet-metrics"}
	assert.Empty(t, check(c, sgrules.BuildOptions{}))
	assert.Empty(t, check(cluster(sgrules.K3s, ""), sgrules.BuildOptions{}))
}

func TestAHostFirewallLocksNobodyOut(t *testing.T) {
	bastion := sgrules.Flow{Name: "login", From: "bastion", To: sgrules.AnyNode, Traffic: sgrules.MustParseTraffic("tcp 22")}
	for want, c := range map[string]sgrules.Cluster{
		"[192.0.2.0/24]": {Admins: cidrs("192.0.2.0/24")},
		"[10.0.0.0/16]":  {},
		"[10.9.0.1/32]":  {Extra: []sgrules.Flow{bastion}, Networks: map[sgrules.Role][]netip.Prefix{"bastion": cidrs("10.9.0.1/32")}},
		"[]":             {Omit: []string{"ssh"}},
	} {
		c.Distro, c.VPC = sgrules.K3s, cidrs("10.0.0.0/16")
		rules, err := sgrules.BuildHost(c, sgrules.BuildHostOptions{})
		require.NoError(t, err)
		var sources []sgrules.Peer
		for _, e := range rules {
			if e.Rule.Traffic.Contains(bastion.Traffic) && e.Rule.Peer != sgrules.CIDRPeer(c.PodNetwork()[0]) {
				sources = append(sources, e.Rule.Peer)
			}
		}
		assert.Equal(t, want, fmt.Sprint(sources))
	}
}

func TestAHostFirewallAdmitsPods(t *testing.T) {
	for name, tc := range map[string]struct {
		sgrules.Cluster
		want string // the range, or "" for a refusal
	}{
		"k3s":                {sgrules.Cluster{Distro: sgrules.K3s}, "10.42.0.0/16"},
		"RKE2 with Cilium":   {sgrules.Cluster{Distro: sgrules.RKE2, CNI: sgrules.Cilium}, "10.42.0.0/16"},
		"k0s":                {sgrules.Cluster{Distro: sgrules.K0s}, "10.244.0.0/16"},
		"given":              {sgrules.Cluster{Distro: sgrules.K3s, Pods: cidrs("10.60.0.0/16")}, "10.60.0.0/16"},
		"kubeadm":            {sgrules.Cluster{Distro: sgrules.Kubeadm, CNI: sgrules.Flannel}, ""},
		"k3s with Cilium":    {sgrules.Cluster{Distro: sgrules.K3s, CNI: sgrules.Cilium}, ""},
		"the nodes' network": {sgrules.Cluster{Distro: sgrules.MKE}, ""},
	} {
		tc.VPC = cidrs("192.168.1.0/24")
		rules, err := sgrules.BuildHost(tc.Cluster, sgrules.BuildHostOptions{})
		if tc.want != "" {
			assert.Contains(t, rulesOf(rules), "ingress all traffic from "+tc.want, name)
			continue
		}
		require.ErrorContains(t, err, "shut pods out", name)
		_, err = sgrules.BuildHost(tc.Cluster, sgrules.BuildHostOptions{Force: true})
		require.NoError(t, err, name)
	}
}

func TestMetricsServerReachesTheControlPlanesKubelets(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.Kubeadm, CNI: sgrules.NoCNI, Omit: []string{"nodeports"}}
	assert.Contains(t, rulesOf(build(t, c, sgrules.BuildOptions{Recommended: true})[0].Rules), "ingress tcp 10250 from worker")
	control := group("sg-c", "all from self", "tcp 6443 from sg-w", "all to 0.0.0.0/0")
	worker := group("sg-w", "all from self", "all from sg-c", "all to 0.0.0.0/0")
	assert.Equal(t, []string{"warning sg/kubelet-port-closed"}, outcome(t, sgrules.Check(c, nodes(member(control), member(worker)), sgrules.CheckOptions{}).Findings))
}

func ExampleDiffGroups() {
	have := sgrules.Groups{group("sg-1", "tcp 22-23 from 10.0.0.0/8"), group("sg-2")}
	want := sgrules.Groups{group("sg-1", "tcp 22 from 10.0.0.0/8")}
	diff, _ := sgrules.DiffGroups(have, want, sgrules.DiffTrafficOptions{})
	for _, d := range diff {
		fmt.Println(d.Have, d.Removed, d.Steps, d.Traffic.Lost)
	}
	// Output:
	// sg-1 false [authorize ingress tcp 22 from 10.0.0.0/8 revoke ingress tcp 22-23 from 10.0.0.0/8] [ingress tcp 23 from 10.0.0.0/8]
	// sg-2 true [] []
}
