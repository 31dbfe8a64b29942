package awsnames_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestLengthsAndAlphabets(t *testing.T) {
	const (
		iam   = "A+,-.=@_"
		group = "A !#$&()*+,-./:;=@[]_{}"
		tag   = "A +-./:=@_é"
		all   = "A !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	)
	table := map[awsnames.Kind]struct {
		min, max int
		alphabet string // beside "a" and "0"
	}{
		awsnames.AutoScalingGroup:         {1, 255, strings.NewReplacer(" ", "", ":", "").Replace(all)},
		awsnames.ClassicLoadBalancer:      {1, 32, "A-"},
		awsnames.CloudFormationStack:      {1, 128, "A-"},
		awsnames.DNS1035Label:             {1, 63, "-"},
		awsnames.DNSLabel:                 {1, 63, "-"},
		awsnames.ECRRepository:            {2, 256, "-./_"},
		awsnames.EKSCluster:               {1, 100, "A-_"},
		awsnames.EKSFargateProfile:        {1, 0, "A-_"},
		awsnames.EKSNodeGroup:             {1, 63, "A-_"},
		awsnames.EventBridgeRule:          {1, 64, "A-._"},
		awsnames.IAMInstanceProfile:       {1, 128, iam},
		awsnames.IAMPolicy:                {1, 128, iam},
		awsnames.IAMRole:                  {1, 64, iam},
		awsnames.IAMUser:                  {1, 64, iam},
		awsnames.KeyPair:                  {1, 255, all},
		awsnames.KMSAlias:                 {1, 256 - len("alias/"), "A-/_"},
		awsnames.LabelValue:               {0, 63, "A-._"},
		awsnames.LambdaFunction:           {1, 64, "A-_"},
		awsnames.LaunchTemplate:           {3, 128, "A()-./_"},
		awsnames.LoadBalancer:             {1, 32, "A-"},
		awsnames.LogGroup:                 {1, 512, "A#-./_"},
		awsnames.PlacementGroup:           {1, 255, all},
		awsnames.RuleDescription:          {0, 255, group},
		awsnames.S3Bucket:                 {3, 63, "-."},
		awsnames.Secret:                   {1, 512, "A+-./=@_"},
		awsnames.SecurityGroup:            {1, 255, group},
		awsnames.SecurityGroupDescription: {1, 255, group},
		awsnames.SQSQueue:                 {1, 80, "A-_"},
		awsnames.STSSession:               {2, 64, iam},
		awsnames.TagKey:                   {1, 128, tag},
		awsnames.TagValue:                 {0, 256, tag},
		awsnames.TargetGroup:              {1, 32, "A-"},
	}
	require.Len(t, awsnames.Kinds(), len(table))
	for kind, want := range table {
		valid := func(name string) bool {
			if kind == awsnames.KMSAlias {
				name = "alias/" + name
			}
			return awsnames.Validate(kind, name) == nil
		}
		for _, n := range []int{0, 1, 2, 3, want.max, want.max + 1, 1000} {
			assert.Equal(t, n >= want.min && (n <= want.max || want.max == 0), valid(strings.Repeat("a", n)), "%s of length %d", kind, n)
		}
		var alphabet string
		for _, c := range all + "é€\x00\t\n\x7f" {
			if valid("a" + string(c) + "0") {
				alphabet += string(c)
			}
		}
		assert.Equal(t, want.alphabet, alphabet, kind)
	}
}

func TestValidate(t *testing.T) {
	const invalid, reserved = errtypes.InvalidValue, awsnames.ReasonReserved
	for kind, names := range map[awsnames.Kind]map[string]error{
		awsnames.LoadBalancer:        {"-a": invalid, "a-": invalid, "a--b": nil, "internal-a": reserved, "internal": nil, "": errtypes.Required},
		awsnames.TargetGroup:         {"-a": invalid, "a--b": nil, "internal-a": nil},
		awsnames.SecurityGroup:       {"sg-a": reserved, "SG-a": reserved, "Default": reserved, "defaults": nil},
		awsnames.EKSCluster:          {"_a": invalid, "1_": nil},
		awsnames.SQSQueue:            {"a.fifo": nil, "a.b.fifo": invalid, ".fifo": errtypes.Required, strings.Repeat("a", 76) + ".fifo": errtypes.OutOfRange},
		awsnames.LogGroup:            {"aws/a": reserved, "/aws/a": nil},
		awsnames.KMSAlias:            {"a": invalid, "alias/aws/a": reserved, "alias/aws": nil},
		awsnames.ECRRepository:       {"1.a__b---c/d": nil, "a___b": invalid, "a//b": invalid, "a-/b": invalid, "a/": invalid},
		awsnames.CloudFormationStack: {"1a": invalid, "a-": nil},
		awsnames.Secret:              {"db-master": nil},
		awsnames.TagKey:              {"aws:a": reserved, strings.Repeat("世", 128): nil, "a\xff": invalid},
		awsnames.LabelValue:          {"a.": invalid, "_a": invalid},
		awsnames.DNS1035Label:        {"1a": invalid, "a-": invalid, "a1": nil},
		awsnames.S3Bucket: {
			"a-an": invalid, "a-111122223333-an": invalid, "a-111122223333-us-west-2-an": nil, "plan": nil,
			"a..b": invalid, "10.0.0.1": invalid, "10.0.0.1.2": nil, "ab.": invalid, "a--b": nil,
			"xn--a": reserved, "sthree-a": reserved, "amzn-s3-demo-a": reserved,
			"a-s3alias": reserved, "a--ol-s3": reserved, "a.mrap": reserved, "a--x-s3": reserved, "a--table-s3": reserved,
		},
		"elb": {"a": errtypes.NotFound},
	} {
		for name, want := range names {
			assert.ErrorIs(t, awsnames.Validate(kind, name), want, "%s %q", kind, name)
		}
	}
	assert.Less(t, len(awsnames.Validate(awsnames.IAMRole, strings.Repeat("a", 1<<20)).Error()), 300)
}

func TestCheck(t *testing.T) {
	for kind, tc := range map[awsnames.Kind]struct{ names, want []string }{
		awsnames.IAMRole:       {[]string{"a", "b", "A", "a"}, []string{"names[2] error Collision", "names[3] error Collision"}},
		awsnames.EKSCluster:    {[]string{"a", "A", "A"}, []string{"names[2] error Collision"}},
		awsnames.LoadBalancer:  {[]string{"a", "A", "a.b"}, []string{"names[1] warning Collision", "names[2] error InvalidValue"}},
		awsnames.TargetGroup:   {[]string{"a--b"}, []string{"names[0] warning NotPortable"}},
		awsnames.SecurityGroup: {[]string{"a", "a "}, []string{"names[1] warning NotPortable", "names[1] error Collision"}},
		awsnames.TagKey:        {[]string{"team", "Team"}, []string{"names[1] warning Collision"}},
		awsnames.TagValue:      {[]string{"a", "A", "aws:a"}, []string{"names[2] warning NotPortable"}},
		awsnames.S3Bucket:      {nil, nil},
		"elb":                  {nil, []string{"kind error NotFound"}},
	} {
		var got []string
		for _, f := range awsnames.Check(kind, tc.names) {
			got = append(got, f.Field+" "+f.Severity.String()+" "+string(f.Reason))
		}
		assert.Equal(t, tc.want, got, kind)
	}
}
