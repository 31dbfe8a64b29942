// Package names_test has the real AWS provider and apimachinery judge awsnames.
package names_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

// resources holds, for each kind that the provider judges, a resource type and
// a body in which only the name can be wrong.
var resources = map[awsnames.Kind][2]string{
	awsnames.AutoScalingGroup:         {"aws_autoscaling_group", `"name": %s, "min_size": 1, "max_size": 1, "launch_configuration": "c"`},
	awsnames.ClassicLoadBalancer:      {"aws_elb", `"name": %s, "listener": {"instance_port": 1, "instance_protocol": "tcp", "lb_port": 1, "lb_protocol": "tcp"}`},
	awsnames.EKSCluster:               {"aws_eks_cluster", `"name": %s, "role_arn": "` + roleARN + `", "vpc_config": {"subnet_ids": ["s"]}`},
	awsnames.EKSNodeGroup:             {"aws_eks_node_group", `"node_group_name": %s, "cluster_name": "c", "node_role_arn": "` + roleARN + `", "subnet_ids": ["s"], "scaling_config": {"desired_size": 1, "max_size": 1, "min_size": 1}`},
	awsnames.EventBridgeRule:          {"aws_cloudwatch_event_rule", `"name": %s, "schedule_expression": "rate(1 day)"`},
	awsnames.IAMInstanceProfile:       {"aws_iam_instance_profile", `"name": %s`},
	awsnames.IAMPolicy:                {"aws_iam_policy", `"name": %s, "policy": "{}"`},
	awsnames.IAMRole:                  {"aws_iam_role", `"name": %s, "assume_role_policy": "{}"`},
	awsnames.IAMUser:                  {"aws_iam_user", `"name": %s`},
	awsnames.KeyPair:                  {"aws_key_pair", `"key_name": %s, "public_key": "k"`},
	awsnames.KMSAlias:                 {"aws_kms_alias", `"name": %s, "target_key_id": "k"`},
	awsnames.LambdaFunction:           {"aws_lambda_function", `"function_name": %s, "role": "` + roleARN + `", "filename": "f"`},
	awsnames.LaunchTemplate:           {"aws_launch_template", `"name": %s`},
	awsnames.LoadBalancer:             {"aws_lb", `"name": %s, "subnets": ["s"]`},
	awsnames.LogGroup:                 {"aws_cloudwatch_log_group", `"name": %s`},
	awsnames.RuleDescription:          {"aws_security_group_rule", `"description": %s, "type": "ingress", "protocol": "tcp", "from_port": 1, "to_port": 1, "self": true, "security_group_id": "g"`},
	awsnames.S3Bucket:                 {"aws_s3_bucket", `"bucket": %s`},
	awsnames.Secret:                   {"aws_secretsmanager_secret", `"name": %s`},
	awsnames.SecurityGroup:            {"aws_security_group", `"name": %s`},
	awsnames.SecurityGroupDescription: {"aws_security_group", `"description": %s`},
	awsnames.TargetGroup:              {"aws_lb_target_group", `"name": %s`},
}

const roleARN = "arn:aws:iam::123456789012:role/r"

// bases are awkward for one kind or another.
var bases = []string{
	"a", "orchard", "Orchard_Staging.example.com", "-edge-", "a--b", "9 lives", "世界", "/a//b", "10.0.0.1", "${a} %{b} \"c\" \\",
	"internal-api", "sg-a", "aws/a", "alias/aws/a", "db-master",
	strings.Repeat("a", 33), strings.Repeat("a", 126), strings.Repeat("orchard-", 80),
}

func generated(t *testing.T, kind awsnames.Kind) []string {
	t.Helper()
	var names []string
	for _, base := range bases {
		for _, suffix := range []string{"", "6443"} {
			name, err := awsnames.Generate(kind, base, awsnames.GenerateOptions{Suffix: suffix})
			require.NoError(t, err)
			names = append(names, name)
		}
	}
	return names
}

// A sample is a name that is put to the provider.
type sample struct {
	kind      awsnames.Kind
	name      string
	generated bool
}

func TestProviderAcceptsOurNames(t *testing.T) {
	var samples []sample
	for kind := range resources {
		for _, name := range generated(t, kind) {
			samples = append(samples, sample{kind, name, true})
		}
		for _, name := range bases {
			samples = append(samples, sample{kind, name, false})
		}
	}
	refusals := validate(t, samples)

	judged := map[awsnames.Kind]bool{}
	for i, s := range samples {
		if len(refusals[i]) == 0 {
			continue
		}
		judged[s.kind] = true
		assert.False(t, s.generated, "the provider refuses the generated %s %q: %s", s.kind, s.name, refusals[i])
		assert.NotEmpty(t, awsnames.Check(s.kind, []string{s.name}), "only the provider refuses the %s %q: %s", s.kind, s.name, refusals[i])
	}
	for kind := range resources {
		assert.True(t, judged[kind], "the provider refuses no %s, so its consent proves nothing", kind)
	}
	t.Logf("%d kinds, %d generated names, %d raw names of which the provider refuses %d",
		len(resources), len(resources)*len(bases)*2, len(resources)*len(bases), len(refusals))
}

// validate returns the provider's errors, by the index of the sample.
func validate(t *testing.T, samples []sample) map[int][]string {
	t.Helper()
	literal := strings.NewReplacer("${", "$${", "%{", "%%{")
	var lines []string
	for i, s := range samples {
		name, err := json.Marshal(literal.Replace(s.name))
		require.NoError(t, err)
		resource := resources[s.kind]
		lines = append(lines, fmt.Sprintf(`{%q: {"n%d": {%s}}}`, resource[0], i, fmt.Sprintf(resource[1], name)))
	}
	tofu := lab.InitTofu(t, "")
	tofu.WriteFile(t, "names.tf.json", `{"resource": [`+strings.Join(lines, ",\n")+`]}`)

	var report struct {
		Diagnostics []struct {
			Severity, Summary string
			Range             struct{ Start struct{ Line int } }
		}
	}
	result := lab.Try(t, tofu.Command(t, "validate", "-json"))
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Output())
	refusals := map[int][]string{}
	for _, d := range report.Diagnostics {
		if i := d.Range.Start.Line - 1; d.Severity == "error" && !slices.Contains(refusals[i], d.Summary) {
			require.GreaterOrEqual(t, i, 0, d.Summary)
			refusals[i] = append(refusals[i], d.Summary)
		}
	}
	return refusals
}
