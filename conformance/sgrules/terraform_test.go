package sgrules_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
)

var update = flag.Bool("update", false, "write the plans and state of testdata/modules to sgrules/terraform/testdata")

// The real provider applies what we render, and moto must end up with the rules
// that were built.
func TestRenderedTerraform(t *testing.T) {
	t.Parallel()
	m := startMoto(t)
	built, err := sgrules.Build(cluster(sgrules.Kubeadm, sgrules.CalicoIPIP), sgrules.BuildOptions{
		Groups: map[sgrules.Role]string{sgrules.ControlPlane: "1 ${control}", sgrules.Worker: "worker"},
	})
	require.NoError(t, err)
	built[1].Rules = append(built[1].Rules, entry("icmp 8/0", "192.0.2.0/24", awkward), entry("icmp", "192.0.2.0/24", ""), entry("icmpv6", "fd00::/8", ""))
	text, err := terraform.Render(built)
	require.NoError(t, err)

	tofu := lab.InitTofu(t, m.url)
	tofu.WriteFile(t, "groups.tf", string(text))
	lab.Run(t, tofu.Command(t, "fmt", "-check", "-diff", "groups.tf"))
	lab.Run(t, tofu.Command(t, "validate"))
	planned := plan(t, tofu, "", "-var", "vpc_id="+m.vpc)
	lab.Run(t, tofu.Command(t, "apply", "plan"))

	for name, groups := range map[string]sgrules.Groups{"the plan": planned, "moto": m.groups(t)} {
		for _, want := range built.Aligned(groups) {
			have, err := groups.Find(want.ID)
			require.NoError(t, err, name)
			assert.Empty(t, have.Unknown, name)
			assert.Empty(t, sgrules.DiffRules(have, want), name)
		}
	}
}

// What the reader says of a plan must be borne out by applying it.
func TestPlanWithModules(t *testing.T) {
	t.Parallel()
	m := startMoto(t)
	tofu := lab.InitTofu(t, m.url)
	require.NoError(t, os.CopyFS(tofu.Dir, os.DirFS("testdata/modules")))
	lab.Run(t, tofu.Command(t, "get"))
	planned := plan(t, tofu, "modules-plan.json")
	lab.Run(t, tofu.Command(t, "apply", "plan"))

	raw, err := os.ReadFile(filepath.Join(tofu.Dir, "terraform.tfstate"))
	require.NoError(t, err)
	actual := m.groups(t)
	for name, groups := range map[string]sgrules.Groups{
		"plan":       planned.Aligned(actual),
		"state":      read(t, "modules-state.json", []byte(lab.Run(t, tofu.Command(t, "show", "-json")))),
		"state file": read(t, "modules.tfstate.json", raw),
	} {
		require.Len(t, groups, 7, name)
		for _, g := range groups {
			have, err := actual.Find(g.ID)
			require.NoError(t, err, name)
			assert.Empty(t, sgrules.DiffRules(have, g), "%s of %s", name, g)
			assert.True(t, name == "plan" || g.Unknown == nil, "%s of %s", name, g)
		}
	}

	// The refreshed group still lists the rule that this plan deletes.
	main, err := os.ReadFile("testdata/modules/main.tf")
	require.NoError(t, err)
	tofu.WriteFile(t, "main.tf", strings.Replace(string(main), `["tcp", "udp"]`, `["tcp"]`, 1))
	var steps []string
	for _, g := range plan(t, tofu, "modules-second-plan.json") {
		have, err := actual.Find(g.ID)
		require.NoError(t, err)
		for _, step := range sgrules.DiffRules(have, g) {
			steps = append(steps, fmt.Sprint(g, ": ", step))
		}
	}
	assert.Equal(t, []string{"worker: revoke ingress udp 30000-32767 from 203.0.113.0/24"}, steps)
}

// The second plan lists an old and a new rule as a group's only ones, and forgets
// a rule of another group.
func TestPlanWithExclusiveAndForgottenRules(t *testing.T) {
	t.Parallel()
	m := startMoto(t)
	tofu := lab.InitTofu(t, m.url)
	rule := func(name, group string, port int) string {
		return fmt.Sprintf(`resource "aws_vpc_security_group_ingress_rule" %q {
  security_group_id = aws_security_group.%s.id
  ip_protocol       = "tcp"
  from_port         = %[3]d
  to_port           = %[3]d
  cidr_ipv4         = "192.0.2.0/24"
}
`, name, group, port)
	}
	common := `resource "aws_security_group" "strict" { name = "strict" }
resource "aws_security_group" "lax" { name = "lax" }
` + rule("listed", "strict", 1) + rule("unlisted", "strict", 2)
	tofu.WriteFile(t, "main.tf", common+rule("forgotten", "lax", 3))
	lab.Run(t, tofu.Command(t, "apply", "-auto-approve"))
	tofu.WriteFile(t, "main.tf", common+rule("new", "strict", 4)+`removed {
  from = aws_vpc_security_group_ingress_rule.forgotten
  lifecycle { destroy = false }
}
resource "aws_vpc_security_group_rules_exclusive" "strict" {
  security_group_id = aws_security_group.strict.id
  ingress_rule_ids  = [aws_vpc_security_group_ingress_rule.listed.id, aws_vpc_security_group_ingress_rule.new.id]
  egress_rule_ids   = []
}
`)
	planned := plan(t, tofu, "exclusive-plan.json")
	lab.Run(t, tofu.Command(t, "apply", "plan"))
	require.Len(t, planned, 2)
	for _, g := range planned {
		have := m.groups(t, g.ID)[0]
		assert.Empty(t, g.Unknown, g.Name)
		assert.Empty(t, sgrules.DiffRules(have, g), g.Name)
		assert.Len(t, have.Rules, map[string]int{"strict": 2, "lax": 1}[g.Name], g.Name)
	}
}

func plan(t *testing.T, tofu *lab.Tofu, fixture string, args ...string) sgrules.Groups {
	t.Helper()
	lab.Run(t, tofu.Command(t, slices.Concat([]string{"plan", "-out=plan"}, args)...))
	return read(t, fixture, []byte(lab.Run(t, tofu.Command(t, "show", "-json", "plan"))))
}

func read(t *testing.T, fixture string, data []byte) sgrules.Groups {
	t.Helper()
	if *update && fixture != "" {
		var compact bytes.Buffer
		require.NoError(t, json.Compact(&compact, data))
		require.NoError(t, os.WriteFile("../../sgrules/terraform/testdata/"+fixture, append(compact.Bytes(), '\n'), 0o644))
	}
	groups, err := terraform.Parse(data)
	require.NoError(t, err)
	return groups
}
