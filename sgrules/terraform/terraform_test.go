package terraform_test

import (
	"fmt"
	"log"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
)

// The files in testdata are OpenTofu's own output for
// the tests in conformance/sgrules, which write them with -update.

func read(t *testing.T, name string) sgrules.Groups {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	groups, err := terraform.Parse(data)
	require.NoError(t, err)
	return groups
}

// summary lists a group's rules, and its unknown ones after a question mark.
func summary(g sgrules.Group) []string {
	var lines []string
	for _, e := range g.Rules {
		lines = append(lines, e.Rule.String())
	}
	for _, u := range g.Unknown {
		lines = append(lines, "? "+u.Rule.String())
	}
	return lines
}

func TestPlanWithModules(t *testing.T) {
	const (
		throughLocal = "? ingress tcp 1003 from 192.0.2.0/24"
		counted      = "? ingress tcp 1002 from 10.40.0.0/16"
	)
	got := map[string][]string{}
	for _, g := range read(t, "modules-plan.json") {
		got[g.Name] = summary(g)
	}
	assert.Equal(t, map[string][]string{
		"control": {
			"ingress tcp 6443 from module.cluster.module.worker.aws_security_group.this[0]", "ingress tcp 6443 from 198.51.100.0/24",
			"? ingress tcp 6443 from an unknown peer", "? ingress tcp 22 from an unknown peer", throughLocal,
		},
		"worker": {"ingress tcp 30000-32767 from 203.0.113.0/24", "ingress udp 30000-32767 from 203.0.113.0/24", "egress all traffic to 0.0.0.0/0", throughLocal},
		"pair-0": {counted, counted, throughLocal},
		"pair-1": {"ingress tcp 1001 from aws_security_group.pair[0]", counted, counted, throughLocal},
		"mixed":  {"? ingress tcp 1004 from an unknown peer", "? ingress tcp 1005 from an unknown peer", throughLocal},
		"twice":  {"ingress tcp 1007 from aws_security_group.pair[0]", "ingress udp 1007 from aws_security_group.pair[0]", throughLocal},
		"late":   {"? ingress all traffic from an unknown peer", throughLocal},
	}, got)
}

func TestBothStatesAgree(t *testing.T) {
	shown, file := read(t, "modules-state.json"), read(t, "modules.tfstate.json")
	require.Len(t, shown, 7)
	for _, want := range shown {
		got, err := file.Find(want.Address)
		require.NoError(t, err)
		assert.NotEmpty(t, got.Rules)
		assert.Equal(t, summary(want), summary(got))
	}
}

func TestADeletedRuleIsGoneThoughItsGroupStillListsIt(t *testing.T) {
	worker, err := read(t, "modules-second-plan.json").Find("worker")
	require.NoError(t, err)
	assert.Equal(t, []string{"ingress tcp 30000-32767 from 203.0.113.0/24", "egress all traffic to 0.0.0.0/0"}, summary(worker))
}

func TestUnusualPlans(t *testing.T) {
	change := func(kind, after, unknown string) string {
		return fmt.Sprintf(`{"address": "%s.x", "type": %[1]q, "change": {"after": %s, "after_unknown": %s}}`, kind, after, unknown)
	}
	group := change("aws_security_group", `{"id": "sg-1", "ingress": [], "egress": []}`, "{}")
	rule := func(after, unknown string) string {
		return group + "," + change("aws_security_group_rule", `{"security_group_id": "sg-1", "type": "egress", "self": true, `+after+"}", unknown)
	}
	anything := []string{"? ingress all traffic from an unknown peer", "? egress all traffic to an unknown peer"}
	for name, test := range map[string]struct {
		changes, more string
		want          []string
	}{
		"unknown port":      {rule(`"protocol": "udp", "to_port": 1`, `{"from_port": true}`), "", []string{"? egress udp 0-65535 to self"}},
		"unknown protocol":  {rule(`"from_port": 1, "to_port": 1`, `{"protocol": true}`), "", []string{"? egress all traffic to self"}},
		"ports with -1":     {rule(`"protocol": "-1", "from_port": 1, "to_port": 1`, "{}"), "", []string{"egress all traffic to self"}},
		"failed plan":       {group, `, "errored": true`, anything},
		"targeted plan":     {group, `, "complete": false`, anything},
		"no configuration":  {change("aws_security_group", "{}", `{"id": true, "ingress": true, "egress": true}`), "", anything},
		"the default group": {change("aws_default_security_group", `{"ingress": [{"protocol": "4", "self": true}]}`, "{}"), "", []string{"ingress protocol 4 from self"}},
		"part of a list": {
			rule(`"protocol": "4", "cidr_blocks": ["10.0.0.0/8", null]`, `{"cidr_blocks": [false, true]}`), "",
			[]string{"egress protocol 4 to self", "egress protocol 4 to 10.0.0.0/8", "? egress protocol 4 to an unknown peer"},
		},
		"another stack's group": {
			change("aws_vpc_security_group_ingress_rule", `{"security_group_id": "sg-9", "ip_protocol": "icmp", "prefix_list_id": "pl-1"}`, "{}"), "",
			append([]string{"ingress icmp from pl-1"}, anything...),
		},
	} {
		groups, err := terraform.Parse(fmt.Appendf(nil, `{"resource_changes": [%s]%s}`, test.changes, test.more))
		require.NoError(t, err, name)
		require.Len(t, groups, 1, name)
		assert.Equal(t, test.want, summary(groups[0]), name)
		assert.Equal(t, name == "ports with -1", len(groups[0].Warnings) > 0, name)
	}
}

func TestParseRefuses(t *testing.T) {
	for input, reason := range map[string]errtypes.Reason{
		`{"format_version": "1.0"}`:                          errtypes.Empty,
		`{"format_version": "2.0", "resource_changes": []}`:  errtypes.UnsupportedVersion,
		`{"version": 3, "terraform_version": "0.11.14"}`:     errtypes.UnsupportedVersion,
		`{"resource": {"aws_security_group": {}}}`:           errtypes.WrongKind,
		`{"resource_changes": [{"type": "t", "change": 1}]}`: errtypes.WrongType,
	} {
		_, err := terraform.Parse([]byte(input))
		assert.ErrorIs(t, err, reason, input)
	}
}

func ExampleRender() {
	nodes := sgrules.Group{ID: "nodes", Name: "demo-nodes"}
	if err := nodes.Set(sgrules.Rule{Traffic: sgrules.MustParseTraffic("protocol 4"), Peer: sgrules.SelfPeer()}, "IPIP"); err != nil {
		log.Fatal(err)
	}
	text, err := terraform.Render(sgrules.Groups{nodes})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// variable "vpc_id" {
	//   description = "The VPC of the security groups"
	//   type        = string
	// }
	//
	// resource "aws_security_group" "demo_nodes" {
	//   name   = "demo-nodes"
	//   vpc_id = var.vpc_id
	// }
	//
	// resource "aws_vpc_security_group_ingress_rule" "demo_nodes_protocol_4_from_self" {
	//   security_group_id            = aws_security_group.demo_nodes.id
	//   ip_protocol                  = "4"
	//   from_port                    = -1
	//   to_port                      = -1
	//   referenced_security_group_id = aws_security_group.demo_nodes.id
	//   description                  = "IPIP"
	// }
}

func TestRender(t *testing.T) {
	with := func(peer sgrules.Peer, description string) sgrules.Entry {
		return sgrules.Entry{Rule: sgrules.Rule{Traffic: sgrules.AllTraffic(), Peer: peer}, Description: description}
	}
	text, err := terraform.Render(sgrules.Groups{{ID: "sg-1", Rules: []sgrules.Entry{
		with(sgrules.CIDRPeer(netip.MustParsePrefix("1::2/128")), "${a} $b"), with(sgrules.CIDRPeer(netip.MustParsePrefix("1:2::/128")), ""),
		with(sgrules.PrefixListPeer("\"%{x}\n"), ""),
	}}})
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(text), `resource "aws_vpc_security_group_ingress_rule" "sg_1_all_traffic_from_1_2_128" {`), "%s", text)
	for _, want := range []string{`"sg_1_all_traffic_from_1_2_128-2"`, `= "\u0024{a} $b"`, `= "\u0022\u0025{x}\u000a"`, `security_group_id = "sg-1"`} {
		assert.Contains(t, string(text), want)
	}

	for reason, groups := range map[errtypes.Reason]sgrules.Groups{
		errtypes.NotFound:     {{ID: "sg-1", Rules: []sgrules.Entry{with(sgrules.GroupPeer("worker"), "")}}},
		errtypes.Duplicate:    {{ID: "sg-1"}, {ID: "sg-1"}},
		errtypes.Required:     {{ID: "worker"}},
		errtypes.Conflict:     {{ID: "worker", Name: "Default"}},
		errtypes.InvalidValue: {{ID: "worker", Name: "sg-worker"}},
		errtypes.Unsupported:  read(t, "modules-plan.json"),
	} {
		_, err := terraform.Render(groups)
		assert.ErrorIs(t, err, reason)
	}
}

func TestInlineBlocksAgainstARuleResource(t *testing.T) {
	const (
		inline   = `[{"protocol": "tcp", "from_port": 80, "to_port": 80, "cidr_blocks": ["10.0.0.0/8"]}]`
		resource = `{"security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": 80, "to_port": 80, "cidr_ipv4": "10.0.0.0/8"}`
		plan     = `{"resource_changes": [
			{"address": "aws_security_group.a", "type": "aws_security_group",
			 "change": {"before": {"id": "sg-1", "ingress": %s}, "after": {"id": "sg-1", "ingress": %s}, "after_unknown": {}}},
			{"address": "aws_vpc_security_group_ingress_rule.b", "type": "aws_vpc_security_group_ingress_rule",
			 "change": {"before": %s, "after": %s, "after_unknown": {}}}],
			"configuration": {"root_module": {"resources": [{"address": "aws_security_group.a", "expressions": {%s}}]}}}`
		blocks = `"ingress": {}`
	)
	for name, test := range map[string]struct {
		groupAfter, ruleBefore, ruleAfter, configured string
		want                                          sgrules.Verdict
	}{
		"the resource stays":       {inline, resource, resource, "", sgrules.Allowed},
		"the resource is deleted":  {inline, resource, "null", "", sgrules.Blocked},
		"the blocks revoke it":     {"[]", resource, resource, blocks, sgrules.Unknown},
		"it moves into the blocks": {inline, resource, "null", blocks, sgrules.Unknown},
		"it moves out of them":     {"[]", "null", resource, blocks, sgrules.Allowed},
	} {
		groups, err := terraform.Parse(fmt.Appendf(nil, plan, inline, test.groupAfter, test.ruleBefore, test.ruleAfter, test.configured))
		require.NoError(t, err, name)
		from := sgrules.Endpoint{Addresses: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
		result, err := sgrules.Reach(from, sgrules.Endpoint{Groups: groups}, sgrules.MustParseTraffic("tcp 80"), sgrules.ReachOptions{})
		require.NoError(t, err, name)
		assert.Equal(t, test.want, result.Verdict, name)
	}
}

func TestAGroupOfAnotherAccountIsThatGroup(t *testing.T) {
	const ref = `"222222222222/sg-2"`
	for kind, values := range map[string]string{
		"aws_vpc_security_group_ingress_rule": `"security_group_id": "sg-1", "ip_protocol": "-1", "referenced_security_group_id": ` + ref,
		"aws_security_group_rule":             `"security_group_id": "sg-1", "type": "ingress", "protocol": "-1", "source_security_group_id": ` + ref,
		"aws_security_group":                  `"id": "sg-1", "ingress": [{"protocol": "-1", "security_groups": [` + ref + `]}]`,
	} {
		groups, err := terraform.Parse(fmt.Appendf(nil,
			`{"format_version": "1.0", "values": {"root_module": {"resources": [{"address": "%s.a", "mode": "managed", "type": %[1]q, "values": {%s}}]}}}`, kind, values))
		require.NoError(t, err, kind)
		assert.Equal(t, sgrules.GroupPeer("sg-2"), groups[0].Rules[0].Rule.Peer, kind)
	}
}
