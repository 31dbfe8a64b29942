package sgrules_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

func TestReach(t *testing.T) {
	sender := group("sg-s", "all to 0.0.0.0/0")
	inVPC := sgrules.Endpoint{Groups: sgrules.Groups{sender}, Within: cidrs("10.0.0.0/16")}
	unsure := group("sg-1")
	unsure.Unknown = []sgrules.UnknownRule{{Rule: rule("tcp 80 from ?"), GroupsOnly: true, Why: "after apply"}}
	for name, test := range map[string]struct {
		from, to sgrules.Endpoint
		traffic  string
		verdict  sgrules.Verdict
		want     []string // the gaps, or if there are none the matches
	}{
		"several rules of several groups together": {
			outside("10.0.0.0/24"), member(group("a", "tcp 1-5 from 10.0.0.0/8", "udp from 10.0.0.0/8"), group("b", "tcp 6-9 from 10.0.0.0/25", "tcp from 10.0.0.128/25")),
			"tcp 1-9", sgrules.Allowed,
			[]string{"a: ingress tcp 1-5 from 10.0.0.0/8", "b: ingress tcp 6-9 from 10.0.0.0/25", "b: ingress tcp 0-65535 from 10.0.0.128/25"},
		},
		"exact ports and sources": {
			outside("10.0.0.0/24"), member(group("a", "tcp 1-5 from 10.0.0.0/8", "tcp 6-8 from 10.0.0.0/26")), "tcp 1-9", sgrules.Blocked,
			[]string{"security group ingress blocks tcp 6-9 from 10.0.0.64/26, 10.0.0.128/25", "security group ingress blocks tcp 9 from 10.0.0.0/26"},
		},
		"other protocols and ICMP types": {
			outside("10.0.0.0/8"), member(group("a", "tcp from 0.0.0.0/0", "icmp 3/4 from 0.0.0.0/0")), "all", sgrules.Blocked,
			[]string{
				"security group ingress blocks protocol 0 from 10.0.0.0/8", "security group ingress blocks icmp 0-2 from 10.0.0.0/8",
				"security group ingress blocks icmp 3/0-3 from 10.0.0.0/8", "security group ingress blocks icmp 3/5-255 from 10.0.0.0/8",
				"security group ingress blocks icmp 4-255 from 10.0.0.0/8", "security group ingress blocks protocols 2-5 from 10.0.0.0/8",
				"security group ingress blocks protocols 7-255 from 10.0.0.0/8",
			},
		},
		"IPv4 does not admit IPv6": {
			outside("::/0"), member(group("a", "all from 0.0.0.0/0")), "tcp 80", sgrules.Blocked, []string{"security group ingress blocks tcp 80 from ::/0"},
		},
		"ICMPv6 is not of IPv4": {
			sgrules.Endpoint{}, member(group("a", "all from 0.0.0.0/0")), "icmpv6", sgrules.Blocked, []string{"security group ingress blocks icmpv6"},
		},
		"no egress": {
			member(group("b")), member(group("a", "all from b")), "tcp 80", sgrules.Blocked, []string{"security group egress blocks tcp 80"},
		},
		"self is not another group": {
			inVPC, member(group("a", "all from self")), "tcp 80", sgrules.Blocked, []string{"security group ingress blocks tcp 80"},
		},
		"a subnet of the VPC": {
			inVPC, member(group("a", "all from 10.0.1.0/24")), "tcp 80", sgrules.Unknown,
			[]string{"security group ingress may block tcp 80: the rules admit it for some addresses only, and the machines' addresses are not known"},
		},
		"a prefix list": {
			outside("10.0.0.0/8"), member(group("a", "all from pl-1")), "tcp 80", sgrules.Unknown,
			[]string{"security group ingress may block tcp 80 from 10.0.0.0/8: the entries of pl-1 are not known"},
		},
		"an unknown group may be the sender's": {
			inVPC, member(unsure), "tcp 80", sgrules.Unknown, []string{"security group ingress may block tcp 80: after apply"},
		},
		"an unknown group is not an outsider's": {
			outside("10.0.0.0/8"), member(unsure), "tcp 80", sgrules.Blocked, []string{"security group ingress blocks tcp 80 from 10.0.0.0/8"},
		},
		"anybody": {
			sgrules.Endpoint{}, member(group("a", "tcp 80 from b", "tcp 81 from 0.0.0.0/0")), "tcp 80-82", sgrules.Blocked,
			[]string{"security group ingress blocks tcp 82", "security group ingress may block tcp 80: a rule admits it only for the members of b"},
		},
	} {
		result, err := sgrules.Reach(test.from, test.to, sgrules.MustParseTraffic(test.traffic), sgrules.ReachOptions{})
		require.NoError(t, err, name)
		assert.Equal(t, test.verdict, result.Verdict, name)
		got := texts(result.Gaps)
		if got == nil {
			got = texts(result.Matches)
		}
		assert.Equal(t, test.want, got, name)
	}
}

func TestAGridOfHolesIsRefused(t *testing.T) {
	g := group("sg-1")
	for i := range 1100 {
		g.Rules = append(g.Rules,
			sgrules.Entry{Rule: rule(fmt.Sprintf("tcp %d from 0.0.0.0/0", 2*i))},
			sgrules.Entry{Rule: rule(fmt.Sprintf("all from 10.%d.%d.0/32", i/256, i%256))})
	}
	_, err := sgrules.Reach(outside("10.0.0.0/8"), member(g), sgrules.MustParseTraffic("tcp"), sgrules.ReachOptions{})
	assert.ErrorIs(t, err, errtypes.TooLarge)
}

func TestDiffWithUnknowns(t *testing.T) {
	have := group("sg-1", "tcp 80-81 from 10.0.0.0/8", "tcp 90 from sg-2", "tcp 91 from pl-1", "tcp 92 from sg-2")
	want := group("sg-1", "tcp 81 from pl-2", "tcp 92 from 10.0.0.0/16")
	want.Unknown = []sgrules.UnknownRule{{Rule: rule("tcp from ?"), GroupsOnly: true}}
	assert.Equal(t, []string{
		"authorize ingress tcp 81 from pl-2", "authorize ingress tcp 92 from 10.0.0.0/16",
		"revoke ingress tcp 80-81 from 10.0.0.0/8", "revoke ingress tcp 91 from pl-1",
	}, texts(sgrules.DiffRules(have, want)))

	diff, err := sgrules.DiffTraffic(have, want, sgrules.DiffTrafficOptions{VPC: cidrs("10.0.0.0/16")})
	require.NoError(t, err)
	unsure := map[string]bool{}
	for _, c := range diff.Lost {
		unsure[c.String()] = c.Unsure
	}
	assert.Equal(t, map[string]bool{
		"ingress tcp 80 from 10.0.0.0/8": false, "ingress tcp 81 from 10.0.0.0/8": true,
		"ingress tcp 90 from sg-2": true, "ingress tcp 91 from pl-1": true,
	}, unsure)
}

func TestStepsThatAnUnknownRuleCouldMakeNeedless(t *testing.T) {
	want := sgrules.Group{ID: "sg-1"}
	for _, s := range []string{"tcp 5-6 from ?", "tcp 1-10 from ?", "tcp 8-20 from ?", "udp from sg-1", "4 to ?"} {
		want.Unknown = append(want.Unknown, sgrules.UnknownRule{Rule: rule(s)})
	}
	have := group("sg-1", "tcp 7 from ::/0", "tcp 1-10 from pl-1", "tcp 9-20 from b", "udp 1 from self", "tcp 7-11 from b", "udp 1 from b", "4 from b")
	assert.Equal(t, []string{"revoke ingress protocol 4 from b", "revoke ingress tcp 7-11 from b", "revoke ingress udp 1 from b"}, texts(sgrules.DiffRules(have, want)))
	assert.Len(t, sgrules.DiffRules(want, have), 3)
}

func TestLostSinceSeesAFlowGetWorse(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.K3s, Clients: cidrs("203.0.113.0/24")}
	report := func(ports string) sgrules.Report {
		g := member(group("sg-1", "all from self", "all to self", "tcp "+ports+" from 203.0.113.0/24"))
		return evaluate(t, c, nodes(g, g))
	}
	assert.Len(t, report("30000-30005").LostSince(report("30000-31000")), 1)
	assert.Empty(t, report("30000-31000").LostSince(report("30000-30005")))
}
