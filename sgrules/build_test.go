package sgrules_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

func cluster(d kube.Distro, cni kube.CNI) sgrules.Cluster {
	return sgrules.Cluster{
		Distro: d, CNI: cni, VPC: cidrs("10.40.0.0/16"), Pods: cidrs("192.168.0.0/16"),
		Admins: cidrs("198.51.100.0/24", "2001:db8::/48"), Clients: cidrs("203.0.113.0/24"),
	}
}

func build(t *testing.T, c sgrules.Cluster, opts sgrules.BuildOptions) sgrules.Groups {
	t.Helper()
	groups, err := sgrules.Build(c, opts)
	require.NoError(t, err)
	return groups
}

func TestWhatIsBuiltPassesTheCheck(t *testing.T) {
	for _, d := range kube.Distros() {
		for _, cni := range kube.CNIs() {
			for _, opts := range []sgrules.BuildOptions{{}, {Self: sgrules.SelfTCPUDPICMP}, {Self: sgrules.SelfAll, Egress: cidrs("192.0.2.0/24")}} {
				c := cluster(d, cni)
				c.PublicAddresses = cidrs("192.0.2.7/32")
				c.Extra = []sgrules.Flow{{Name: "ping", From: sgrules.Admin, To: sgrules.AnyNode, Traffic: sgrules.MustParseTraffic("icmp 8")}}
				groups, roles := build(t, c, opts), map[sgrules.Role]sgrules.Endpoint{}
				for i, role := range []sgrules.Role{sgrules.ControlPlane, sgrules.Worker} {
					rules, err := sgrules.BuildHost(c, sgrules.BuildHostOptions{Role: role, Self: opts.Self})
					require.NoError(t, err)
					roles[role] = sgrules.Endpoint{Groups: groups[i : i+1], Firewall: sgrules.Firewall{{Rules: rules}}}
				}
				assert.Empty(t, failing(evaluate(t, c, roles)), "%s %s %+v", d, cni, opts)
			}
		}
	}
}

func TestEveryBuiltRuleIsNeeded(t *testing.T) {
	for _, d := range kube.Distros() {
		c := cluster(d, sgrules.CalicoIPIP)
		c.Omit = []string{"api-health", "proxy-health", "mke-health"} // The VPC's CIDR covers the nodes too.
		c.Omit = slices.DeleteFunc(c.Omit, func(name string) bool { return !slices.Contains(flowNames(t, cluster(d, sgrules.CalicoIPIP)), name) })
		groups := build(t, c, sgrules.BuildOptions{Egress: []netip.Prefix{}})
		groups[0].Name = "eks-cluster-sg-demo" // Or else EKS would add a group that is not known.
		for i, g := range groups {
			for j, e := range g.Rules {
				less := slices.Clone(groups)
				less[i].Rules = slices.Delete(slices.Clone(g.Rules), j, j+1)
				assert.ErrorIs(t, sgrules.Check(c, nodes(member(less[0]), member(less[1])), sgrules.CheckOptions{}).Err(),
					sgrules.ReasonFlowBlocked, "%s: %s: %s", d, g, e.Rule)
			}
		}
	}
}

func flowNames(t *testing.T, c sgrules.Cluster) []string {
	t.Helper()
	flows, err := c.Flows()
	require.NoError(t, err)
	var names []string
	for _, f := range flows {
		names = append(names, f.Name)
	}
	return names
}

func TestPortsBetweenNodes(t *testing.T) {
	for _, test := range []struct {
		distro kube.Distro
		cni    kube.CNI
		want   []string
	}{
		{sgrules.Kubeadm, sgrules.CalicoIPIP, []string{"protocol 4", "tcp 179", "tcp 2379-2380", "tcp 5473", "tcp 6443", "tcp 10250"}},
		{sgrules.Kubeadm, sgrules.CalicoWireGuard, []string{"tcp 2379-2380", "tcp 5473", "tcp 6443", "tcp 10250", "udp 4789", "udp 51820-51821"}},
		{sgrules.Kubeadm, sgrules.CiliumGeneve, []string{"tcp 2379-2380", "tcp 4240", "tcp 6443", "tcp 10250", "udp 6081"}},
		{sgrules.K3s, "", []string{"tcp 2379-2380", "tcp 6443", "tcp 10250", "udp 8472"}},
		{sgrules.K3s, sgrules.CiliumWireGuard, []string{"tcp 2379-2380", "tcp 4240", "tcp 6443", "tcp 10250", "udp 8472", "udp 51871"}},
		{sgrules.RKE2, "", []string{"tcp 2379-2381", "tcp 6443", "tcp 9099", "tcp 9345", "tcp 10250", "udp 8472"}},
		{sgrules.RKE2, sgrules.Flannel, []string{"tcp 2379-2381", "tcp 6443", "tcp 9345", "tcp 10250", "udp 4789"}},
		{sgrules.RKE2, sgrules.CalicoVXLAN, []string{"tcp 2379-2381", "tcp 5473", "tcp 6443", "tcp 9098-9099", "tcp 9345", "tcp 10250", "udp 4789"}},
		{sgrules.K3s, sgrules.FlannelWireGuard, []string{"tcp 2379-2380", "tcp 6443", "tcp 10250", "udp 51820-51821"}},
		{sgrules.K0s, sgrules.CalicoVXLAN, []string{"tcp 2380", "tcp 6443", "tcp 8132", "tcp 9443", "tcp 10250", "udp 4789"}},
		{sgrules.K0s, "", []string{"protocol 4", "tcp 179", "tcp 2380", "tcp 6443", "tcp 8132", "tcp 9443", "tcp 10250"}},
		{sgrules.EKS, "", []string{"tcp 53", "tcp 443", "tcp 9443", "tcp 10250", "udp 53"}},
		{sgrules.MKE, "", []string{"tcp 179", "tcp 443", "tcp 2376-2377", "tcp 6443", "tcp 7946", "tcp 10250", "tcp 12376", "tcp 12379-12388", "udp 4789", "udp 7946"}},
	} {
		shared := sgrules.BuildOptions{Groups: map[sgrules.Role]string{sgrules.ControlPlane: "nodes", sgrules.Worker: "nodes"}}
		var got []string
		for _, e := range build(t, sgrules.Cluster{Distro: test.distro, CNI: test.cni}, shared)[0].Rules {
			if e.Rule.Direction == sgrules.Ingress {
				assert.Equal(t, sgrules.SelfPeer(), e.Rule.Peer, "nothing is admitted from outside by default")
				got = append(got, e.Rule.Traffic.String())
			}
		}
		assert.Equal(t, test.want, got, "%s %s", test.distro, test.cni)
	}
}

// The vendors' port tables, by who calls whom. c is the control plane and w the workers.
func TestWhoCallsWhom(t *testing.T) {
	const mesh = "cc cw wc ww"
	for d, want := range map[kube.Distro]map[string]string{
		sgrules.Kubeadm: {"tcp 6443": "cc wc", "tcp 2379-2380": "cc", "tcp 10250": "cc cw"},
		sgrules.K3s:     {"tcp 6443": "cc wc", "tcp 2379-2380": "cc", "tcp 10250": mesh},
		sgrules.RKE2:    {"tcp 6443": "cc wc", "tcp 9345": "cc wc", "tcp 2379-2381": "cc", "tcp 10250": mesh},
		sgrules.K0s:     {"tcp 6443": "cc wc", "tcp 2380": "cc", "tcp 9443": "cc", "tcp 8132": "wc", "tcp 10250": "cw ww"},
		sgrules.EKS:     {"tcp 443": "wc", "tcp 10250": "cw", "tcp 9443": "cw", "tcp 53": "ww", "udp 53": "ww"},
		sgrules.MKE: {
			"tcp 6443": "cc wc", "tcp 443": "cc wc", "tcp 2376-2377": "cc wc", "tcp 12379-12388": "cc wc",
			"tcp 179": mesh, "tcp 7946": mesh, "udp 7946": mesh, "udp 4789": mesh, "tcp 10250": mesh, "tcp 12376": mesh,
		},
	} {
		flows, err := sgrules.Cluster{Distro: d, CNI: sgrules.NoCNI}.Flows()
		require.NoError(t, err)
		got := map[string]string{}
		for _, f := range flows {
			got[f.Traffic.String()] = strings.TrimSpace(got[f.Traffic.String()] + " " + string(f.From[:1]+f.To[:1]))
		}
		assert.Equal(t, want, got, d)
	}
}

func TestSelfRulesKeepIPIP(t *testing.T) {
	groups := build(t, sgrules.Cluster{Distro: sgrules.Kubeadm, CNI: sgrules.CalicoIPIP}, sgrules.BuildOptions{
		Groups: map[sgrules.Role]string{sgrules.ControlPlane: "sg-1", sgrules.Worker: "sg-1"}, Self: sgrules.SelfTCPUDPICMP,
	})
	assert.Equal(t, []string{
		"ingress icmp from self", "ingress protocol 4 from self", "ingress tcp 0-65535 from self", "ingress udp 0-65535 from self",
		"egress all traffic to 0.0.0.0/0",
	}, rulesOf(groups[0].Rules))
}

func TestOneNodePortRange(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.K3s, NodePorts: kube.PortRange{First: 100, Last: 200}, VPC: cidrs("10.0.0.0/16"), Admins: cidrs("198.51.100.0/24")}
	inherited := []string{"ingress tcp 100-200 from 198.51.100.0/24", "ingress udp 100-200 from 198.51.100.0/24"}
	assert.Subset(t, rulesOf(build(t, c, sgrules.BuildOptions{})[1].Rules), inherited)
	host, err := sgrules.BuildHost(c, sgrules.BuildHostOptions{})
	require.NoError(t, err)
	assert.Subset(t, rulesOf(host), inherited)

	for d, want := range map[kube.Distro]string{sgrules.K3s: "--service-node-port-range=100-200", sgrules.MKE: "--nodeport-range=100-200", sgrules.EKS: ""} {
		c.Distro = d
		flag, err := c.NodePortFlag()
		assert.Equal(t, want, flag)
		assert.Equal(t, want == "", err != nil)
	}
}

func TestOwnFlowsAndRoles(t *testing.T) {
	c := sgrules.Cluster{
		Distro: sgrules.K3s, Omit: []string{"vxlan"}, Networks: map[sgrules.Role][]netip.Prefix{"registry": cidrs("192.0.2.0/24")},
		Extra: []sgrules.Flow{
			{Name: "ssh", From: "bastion", To: sgrules.AnyNode, Traffic: sgrules.MustParseTraffic("tcp 22")},
			{Name: "pull", From: sgrules.Worker, To: "registry", Traffic: sgrules.MustParseTraffic("tcp 443")},
		},
	}
	assert.NotContains(t, flowNames(t, c), "vxlan")
	groups := build(t, c, sgrules.BuildOptions{Egress: []netip.Prefix{}})
	assert.Subset(t, rulesOf(groups[1].Rules), []string{"ingress tcp 22 from bastion", "egress tcp 443 to 192.0.2.0/24"})
	assert.Equal(t, []string{"egress tcp 22 to control-plane", "egress tcp 22 to worker"}, rulesOf(groups[2].Rules))

	roles := nodes(member(groups[0]), member(groups[1]))
	assert.ErrorContains(t, sgrules.Check(c, roles, sgrules.CheckOptions{}).Err(), "the role bastion has neither")
	roles["bastion"] = member(groups[2])
	assert.Empty(t, failing(evaluate(t, c, roles)))
	roles["workers"] = member(groups[1])
	assert.ErrorIs(t, sgrules.Check(c, roles, sgrules.CheckOptions{}).Err(), errtypes.NotFound)
}

func TestClusterCheck(t *testing.T) {
	ssh := sgrules.MustParseTraffic("tcp 22")
	own := func(f sgrules.Flow) func(*sgrules.Cluster) {
		return func(c *sgrules.Cluster) { c.Extra = []sgrules.Flow{f} }
	}
	for _, test := range []struct {
		change func(*sgrules.Cluster)
		field  string
		reason errtypes.Reason
	}{
		{func(c *sgrules.Cluster) { c.Distro = "kops" }, "distro", errtypes.InvalidValue},
		{func(c *sgrules.Cluster) { c.CNI = "" }, "cni", errtypes.Required},
		{func(c *sgrules.Cluster) { c.CNI = "calico" }, "cni", errtypes.InvalidValue},
		{func(c *sgrules.Cluster) { c.NodePorts = kube.PortRange{First: 9, Last: 1} }, "nodePorts", errtypes.InvalidPort},
		{func(c *sgrules.Cluster) { c.Admins = []netip.Prefix{} }, "admins", errtypes.Empty},
		{func(c *sgrules.Cluster) { c.VPC = []netip.Prefix{{}} }, "vpc", errtypes.InvalidValue},
		{func(c *sgrules.Cluster) { c.VPC, c.NLB = nil, &sgrules.NLB{} }, "vpc", errtypes.Required},
		{func(c *sgrules.Cluster) { c.Omit = []string{"ipip"} }, "omit", errtypes.NotFound},
		{func(c *sgrules.Cluster) { c.Networks = map[sgrules.Role][]netip.Prefix{"admin": c.VPC} }, "networks.admin", errtypes.Conflict},
		{own(sgrules.Flow{Name: "x", From: sgrules.Admin, To: sgrules.Worker}), "extra[0]", errtypes.Required},
		{own(sgrules.Flow{Name: "x", From: sgrules.Admin, To: sgrules.Client, Traffic: ssh}), "extra[0]", errtypes.InvalidValue},
		{own(sgrules.Flow{Name: "x", From: sgrules.Admin, To: sgrules.Worker, Traffic: ssh, Reason: "it's"}), "extra[0].reason", errtypes.InvalidValue},
		{func(c *sgrules.Cluster) { c.Admins, c.Clients = nil, nil }, "clients", sgrules.ReasonNoAddresses},
		{own(sgrules.Flow{Name: "x", From: "admins", To: sgrules.Worker, Traffic: ssh}), "extra[0]", errtypes.NotFound},
		{func(c *sgrules.Cluster) { c.Unwrapped = true }, "cni", sgrules.ReasonUnwrappedPods},
		{func(c *sgrules.Cluster) { c.NLB = &sgrules.NLB{} }, "nlb", sgrules.ReasonPublicAddress},
	} {
		c := cluster(sgrules.Kubeadm, sgrules.Flannel)
		test.change(&c)
		findings := c.Check()
		if assert.Equal(t, []errtypes.Reason{test.reason}, reasons(findings), test.field) {
			assert.Equal(t, test.field, findings[0].Field)
		}
		_, err := sgrules.Build(c, sgrules.BuildOptions{})
		assert.Equal(t, findings.Err(), err)
	}
}

func TestGroupReferenceWithPublicAddresses(t *testing.T) {
	g := group("sg-1", "all from self", "all to 0.0.0.0/0")
	c := sgrules.Cluster{Distro: sgrules.K3s, PublicAddresses: cidrs("192.0.2.7/32"), Omit: []string{"nodeports"}}
	report := evaluate(t, c, nodes(member(g), member(g)))
	assert.Equal(t, []string{"blocked tcp 6443 from control-plane to control-plane", "blocked tcp 6443 from worker to control-plane"}, failing(report))
	assert.Contains(t, reasons(report.Findings), sgrules.ReasonPublicAddress)

	require.NoError(t, g.Set(rule("tcp 6443 from 192.0.2.7/32"), ""))
	assert.Empty(t, evaluate(t, c, nodes(member(g), member(g))).Findings)
}

func TestNodesReachTheirLoadBalancer(t *testing.T) {
	for d, ports := range map[kube.Distro][]string{sgrules.K3s: {"6443"}, sgrules.RKE2: {"6443", "9345"}, sgrules.K0s: {"6443", "8132", "9443"}} {
		c := sgrules.Cluster{Distro: d, VPC: cidrs("10.40.0.0/16")}
		opts := sgrules.BuildOptions{Egress: cidrs("192.0.2.0/24")}
		direct := build(t, c, opts)
		c.NLB = &sgrules.NLB{Internal: true, IPTargets: true}
		balanced := build(t, c, opts)
		for _, port := range ports {
			assert.Contains(t, rulesOf(balanced[0].Rules), "ingress tcp "+port+" from 10.40.0.0/16", d)
			assert.Contains(t, rulesOf(balanced[1].Rules), "egress tcp "+port+" to 10.40.0.0/16", d)
		}
		assert.Empty(t, failing(evaluate(t, c, nodes(member(balanced[0]), member(balanced[1])))), d)
		assert.Contains(t, failing(evaluate(t, c, nodes(member(direct[0]), member(direct[1])))), "blocked tcp 6443 from worker to load-balancer", d)
	}
}

func TestFlowsWithoutAddressesAreListed(t *testing.T) {
	control := member(group("sg-1", "all from self", "all to self"))
	worker := control
	worker.Firewall = sgrules.Firewall{{Rules: group("", "all from 0.0.0.0/0").Rules}}
	assert.Equal(t, []string{
		"tcp 6443 from admin to control-plane", "all traffic from pod to worker",
		"tcp 0-65535 from pod to pod", "udp 0-65535 from pod to pod", "tcp 6443 from load-balancer to control-plane",
	}, texts(evaluate(t, sgrules.Cluster{Distro: sgrules.K3s, Clients: cidrs("203.0.113.0/24")}, nodes(control, worker)).LeftOut))
	assert.Empty(t, evaluate(t, cluster(sgrules.K3s, ""), nodes(control, worker)).LeftOut)
}

func TestRolesThatCannotBeJudged(t *testing.T) {
	c, g := cluster(sgrules.K3s, ""), member(group("sg-1", "all from self", "all to self"))
	host := sgrules.Endpoint{Firewall: sgrules.Firewall{{}}}
	for want, roles := range map[string]map[sgrules.Role]sgrules.Endpoint{
		"the role worker has no security group": nodes(g, host),
		"no flow goes to the role admin":        {sgrules.ControlPlane: g, sgrules.Worker: g, sgrules.Admin: host},
		"a group has no ID":                     nodes(member(group("", "all from self", "all to self")), member(group("", "all from self"))),
	} {
		err := sgrules.Check(c, roles, sgrules.CheckOptions{}).Err()
		assert.ErrorContains(t, err, want)
	}
	_, err := sgrules.Build(c, sgrules.BuildOptions{Groups: map[sgrules.Role]string{sgrules.ControlPlane: "nodes", sgrules.Worker: "Nodes"}})
	assert.ErrorIs(t, err, errtypes.Duplicate)
}

func TestANodePortRangeMayStartAtZero(t *testing.T) {
	flag, err := sgrules.Cluster{Distro: sgrules.K3s, NodePorts: kube.PortRange{Last: 32767}}.NodePortFlag()
	require.NoError(t, err)
	assert.Equal(t, "--service-node-port-range=1-32767", flag)
}
