package sgrules_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

func TestParseTraffic(t *testing.T) {
	for text, want := range map[string]string{
		"all": "all traffic", "-1": "all traffic", "TCP 443": "tcp 443", "6 443-443": "tcp 443", "443/tcp": "tcp 443",
		"1-2/udp": "udp 1-2", "udp": "udp 0-65535", "4": "protocol 4", "protocol 17 53": "udp 53", "0": "protocol 0",
		"1": "icmp", "icmp 8": "icmp 8", "icmp 8/0": "icmp 8/0", "icmp 0/0": "icmp 0/0", "icmp 3/-1": "icmp 3", "58 128": "icmpv6 128",
	} {
		got, err := sgrules.ParseTraffic(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.String())
		assert.Equal(t, got, sgrules.MustParseTraffic(want))

		from, to := got.Ports()
		again, err := sgrules.NewTraffic(got.Protocol(), from, to)
		require.NoError(t, err)
		assert.Equal(t, got, again)
	}
	for text, reason := range map[string]errtypes.Reason{
		"": errtypes.Syntax, "tcp http": errtypes.Syntax, "tcp 1 2": errtypes.Syntax, "icmp 1-2": errtypes.Syntax,
		"ipip": errtypes.InvalidValue, "256": errtypes.InvalidValue, "icmp -1/3": errtypes.InvalidValue, "icmp 256": errtypes.OutOfRange,
		"tcp 70000": errtypes.InvalidPort, "udp 9-1": errtypes.InvalidPort,
		"all 80": sgrules.ReasonPortsIgnored, "132 80": sgrules.ReasonPortsIgnored,
	} {
		_, err := sgrules.ParseTraffic(text)
		assert.ErrorIs(t, err, reason, text)
	}
}

func TestParsePortRange(t *testing.T) {
	for text, want := range map[string]string{"30000-32767": "30000-32767", "30000+2767": "30000-32767", "80": "80-80"} {
		got, err := kube.ParsePortRange(text)
		require.NoError(t, err)
		assert.Equal(t, want, got.String())
	}
	for _, text := range []string{"", "9-1", "1-65536", "65535+1", "1:2", "-5", "1-2-3", "a+b"} {
		_, err := kube.ParsePortRange(text)
		assert.ErrorIs(t, err, errtypes.InvalidPort, text)
	}
}

func TestSpellingsOfOneRuleAreEqual(t *testing.T) {
	rules := map[sgrules.Rule]bool{rule("6 80 from 10.1.2.3/8"): true, rule("icmpv6 from FD00::1/8"): true}
	assert.True(t, rules[rule("80-80/tcp from 10.0.0.0/8")])
	assert.True(t, rules[rule("58 from fd00::/8")])
	assert.Equal(t, []string{"ingress all traffic from self"}, rulesOf(group("sg-1", "all from sg-1", "-1 from self").Normalized().Rules))

	_, err := sgrules.ParseCIDR("192.0.2.7")
	assert.ErrorContains(t, err, "write 192.0.2.7/32")
}

func TestSet(t *testing.T) {
	g := sgrules.Group{ID: "sg-1"}
	require.NoError(t, g.Set(rule("tcp 22 from self"), "old"))
	require.NoError(t, g.Set(rule("tcp 22 from sg-1"), "a._-:/()#,@[]+=&;{}!$* 9"))
	require.NoError(t, g.Set(rule("tcp 23 from self"), strings.Repeat("x", 255)))
	for description, reason := range map[string]errtypes.Reason{
		"a -> b": errtypes.InvalidValue, "it's": errtypes.InvalidValue, `"`: errtypes.InvalidValue, "a\nb": errtypes.InvalidValue,
		"é": errtypes.InvalidValue, strings.Repeat("x", 256): errtypes.OutOfRange,
	} {
		assert.ErrorIs(t, g.Set(rule("tcp 22 from self"), description), reason)
	}
	assert.ErrorIs(t, g.Set(sgrules.Rule{Peer: sgrules.SelfPeer()}, ""), errtypes.Required)
	assert.ErrorIs(t, g.Set(sgrules.Rule{Traffic: sgrules.AllTraffic(), Peer: sgrules.CIDRPeer(netip.Prefix{})}, ""), errtypes.Required)
	require.Len(t, g.Rules, 2)
	assert.Equal(t, "a._-:/()#,@[]+=&;{}!$* 9", g.Rules[0].Description)
}

func TestFind(t *testing.T) {
	groups := sgrules.Groups{{ID: "sg-1", Name: "default"}, {ID: "sg-2", Name: "Default"}, {ID: "sg-3", Name: "Nodes", Address: "aws_security_group.n"}}
	for _, ref := range []string{"sg-3", "nodes", "aws_security_group.n"} {
		g, err := groups.Find(ref)
		require.NoError(t, err)
		assert.Equal(t, "sg-3", g.ID)
	}
	_, err := groups.Find("default")
	assert.ErrorIs(t, err, errtypes.Ambiguous)
	assert.ErrorContains(t, err, "default = sg-1, Default = sg-2")
	_, err = groups.Find("")
	assert.ErrorIs(t, err, errtypes.NotFound)
	assert.ErrorContains(t, err, "Nodes = sg-3")
}

func TestAligned(t *testing.T) {
	want := sgrules.Groups{group("a", "tcp 1 from b", "tcp 2 from c"), group("b"), group("c")}
	want[0].Name, want[1].Address, want[2].Name = "A", "x.b", "twice"
	have := sgrules.Groups{{ID: "sg-1", Name: "a"}, {ID: "sg-2", Address: "x.b"}, {ID: "sg-3", Name: "twice"}, {ID: "sg-4", Name: "twice"}}
	got := want.Aligned(have)
	assert.Equal(t, []string{"sg-1", "sg-2", "c"}, []string{got[0].ID, got[1].ID, got[2].ID})
	assert.Equal(t, []string{"ingress tcp 1 from sg-2", "ingress tcp 2 from c"}, rulesOf(got[0].Rules))
	assert.Equal(t, "ingress tcp 1 from b", want[0].Rules[0].Rule.String())
}

func TestGroupCheck(t *testing.T) {
	for text, want := range map[string][]errtypes.Reason{
		"tcp 22 from 0.0.0.0/0":     {sgrules.ReasonOpenToWorld},
		"tcp 6443 from 128.0.0.0/1": {sgrules.ReasonOpenToWorld},
		"all from ::/0":             {sgrules.ReasonOpenToWorld},
		"icmp from ::/0":            {sgrules.ReasonWrongFamily},
		"tcp 443 from 0.0.0.0/0":    nil,
		"udp 22 from 0.0.0.0/0":     nil,
		"tcp 22 from 10.0.0.0/8":    nil,
		"all to 0.0.0.0/0":          nil,
	} {
		assert.Equal(t, want, reasons(group("sg-1", text).Check(sgrules.CheckOptions{})), text)
	}
}
