package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
)

func TestRealPlanWithExclusiveAndForgottenRules(t *testing.T) {
	got := map[string][]string{}
	for _, g := range read(t, "exclusive-plan.json") {
		got[g.Name] = summary(g)
	}
	assert.Equal(t, map[string][]string{
		"strict": {"ingress tcp 1 from 192.0.2.0/24", "ingress tcp 4 from 192.0.2.0/24"},
		"lax":    {"ingress tcp 3 from 192.0.2.0/24"},
	}, got)
}

func changed(kind, actions, before, after, marks string) string {
	return fmt.Sprintf(`{"address": "%s.x", "mode": "managed", "type": %[1]q, "change": {"actions": [%s], "before": %s, "after": %s, "after_unknown": {%s}}}`,
		kind, actions, before, after, marks)
}

func TestOtherResourcesAndActions(t *testing.T) {
	const (
		group = `{"id": "sg-1", "name": "nodes", "tags_all": {"a": "b"}, "ingress": [{"protocol": "4", "self": true}]}`
		rule  = `{"id": "sgr-1", "security_group_rule_id": "sgr-1", "security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_ipv4": "0.0.0.0/0"}`

		inline, own = "ingress protocol 4 from self", "ingress tcp 22 from 0.0.0.0/0"
		anything    = "? ingress all traffic from an unknown peer; ? egress all traffic to an unknown peer"
	)
	ruleThat := func(actions, after string) string {
		return changed("aws_vpc_security_group_ingress_rule", actions, rule, after, "")
	}
	create := func(kind, after, marks string) string {
		return ruleThat(`"no-op"`, rule) + "," + changed(kind, `"create"`, "null", after, marks)
	}
	exclusive := func(ids, marks string) string {
		return create("aws_vpc_security_group_rules_exclusive", `{"security_group_id": "sg-1", "ingress_rule_ids": `+ids+`}`, marks)
	}
	for changes, want := range map[string]string{
		ruleThat(`"delete"`, "null"):                                         inline,
		ruleThat(`"forget"`, "null"):                                         inline + "; " + own,
		ruleThat(`"forget", "create"`, strings.ReplaceAll(rule, "22", "23")): inline + "; " + own + "; ingress tcp 23 from 0.0.0.0/0",
		ruleThat(`"transmute"`, rule):                                        "? " + inline + "; ? " + own + "; " + anything,

		exclusive(`[]`, ""):                           "",
		exclusive(`["sgr-1"]`, ""):                    own,
		exclusive(`["sgr-9"]`, ""):                    "? " + inline,
		exclusive(`null`, `"ingress_rule_ids": true`): "? " + inline + "; ? " + own,
		create("aws_vpc_security_group_rules_exclusive", `{}`, `"security_group_id": true`): "? " + inline + "; ? " + own,

		create("aws_vpc_security_group_novel", `{"security_group_id": "sg-1"}`, ""):                         "? " + inline + "; ? " + own + "; " + anything,
		create("aws_vpc_security_group_novel", `{"security_group_id": "sg-2"}`, ""):                         inline + "; " + own,
		create("aws_vpc_security_group_vpc_association", `{"security_group_id": "sg-1"}`, ""):               inline + "; " + own,
		create("awscc_ec2_security_group_ingress", `{"group_id": "sg-1"}`, ""):                              inline + "; " + own + "; " + anything,
		create("aws_cloudformation_stack", `{"template_body": "Type: AWS::EC2::SecurityGroupIngress"}`, ""): inline + "; " + own + "; " + anything,
		create("aws_cloudformation_stack", `{"template_body": "Type: AWS::S3::Bucket"}`, ""):                inline + "; " + own,
	} {
		groups, err := terraform.Parse([]byte(`{"resource_changes": [` + changed("aws_security_group", `"no-op"`, group, group, "") + "," + changes + `]}`))
		require.NoError(t, err, changes)
		assert.Equal(t, want, strings.Join(summary(groups[0]), "; "), changes)
		assert.Equal(t, map[string]string{"a": "b"}, groups[0].Tags)
	}

	plan := `{"resource_changes": [` + changed("aws_security_group", `"forget"`, group, "null", "") + "," + ruleThat(`"no-op"`, rule) + `]}`
	groups, err := terraform.Parse([]byte(plan))
	require.NoError(t, err)
	assert.Equal(t, []string{inline, own}, summary(groups[0]))
	assert.Contains(t, groups[0].Check(sgrules.CheckOptions{})[0].String(), "nodes: "+own+" (aws_vpc_security_group_ingress_rule.x) opens SSH")
	_, err = terraform.Parse([]byte(strings.ReplaceAll(plan, "0.0.0.0/0", "nowhere")))
	assert.ErrorContains(t, err, "is not a CIDR (aws_vpc_security_group_ingress_rule.x)")
}
