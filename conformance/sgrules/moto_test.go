package sgrules_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/smithy-go/middleware"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/adapters/ec2"
	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A moto is a mock of EC2 with one VPC, and a client that notes its writes.
type moto struct {
	*sdk.Client
	url, vpc string
	writes   []string
}

func startMoto(t *testing.T) *moto {
	t.Helper()
	port := strconv.Itoa(lab.FreePort(t))
	cmd := lab.Command(t, "moto_server", "-H", "127.0.0.1", "-p", port)
	cmd.Env = append(cmd.Env, "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	server := lab.Start(t, cmd)

	m := &moto{url: "http://127.0.0.1:" + port}
	m.Client = sdk.New(sdk.Options{
		Region: "us-east-1", BaseEndpoint: &m.url, RetryMaxAttempts: 1,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "testing", SecretAccessKey: "testing"}, nil
		}),
		APIOptions: []func(*middleware.Stack) error{func(stack *middleware.Stack) error {
			if !strings.HasPrefix(stack.ID(), "Describe") {
				m.writes = append(m.writes, stack.ID())
			}
			return nil
		}},
	})
	server.Poll(t, "moto", func() error {
		out, err := m.CreateVpc(t.Context(), &sdk.CreateVpcInput{CidrBlock: aws.String("10.40.0.0/16")})
		if err == nil {
			m.vpc = *out.Vpc.VpcId
		}
		return err
	})
	return m
}

func (m *moto) newGroup(t *testing.T, name string) string {
	t.Helper()
	out, err := m.CreateSecurityGroup(t.Context(), &sdk.CreateSecurityGroupInput{GroupName: &name, Description: &name, VpcId: &m.vpc})
	require.NoError(t, err)
	return *out.GroupId
}

// groups reads through another call than the one that Sync uses.
func (m *moto) groups(t *testing.T, ids ...string) sgrules.Groups {
	t.Helper()
	out, err := m.DescribeSecurityGroups(t.Context(), &sdk.DescribeSecurityGroupsInput{GroupIds: ids})
	require.NoError(t, err)
	groups, err := ec2.FromGroups(out.SecurityGroups)
	require.NoError(t, err)
	return groups
}

// converge syncs want, and proves that a dry run before and a second run after
// make no write. It returns the writes of the run between.
func (m *moto) converge(t *testing.T, want sgrules.Group) []string {
	t.Helper()
	m.writes = nil
	planned, err := ec2.Sync(t.Context(), m, want, "demo", ec2.SyncOptions{DryRun: true, AllowEmpty: true})
	require.NoError(t, err)
	require.Empty(t, m.writes)

	done, err := ec2.Sync(t.Context(), m, want, "demo", ec2.SyncOptions{AllowEmpty: true})
	require.NoError(t, err)
	assert.Equal(t, planned, done)
	writes := m.writes

	m.writes = nil
	again, err := ec2.Sync(t.Context(), m, want, "demo", ec2.SyncOptions{})
	require.NoError(t, err)
	assert.Empty(t, again.Steps)
	assert.Empty(t, m.writes)
	return writes
}

func TestSync(t *testing.T) {
	m := startMoto(t)
	ids := map[sgrules.Role]string{sgrules.ControlPlane: m.newGroup(t, "control"), sgrules.Worker: m.newGroup(t, "worker")}
	foreign, err := ec2.ToPermissions(sgrules.Group{ID: "any", Rules: []sgrules.Entry{entry("tcp 9100", "192.0.2.0/24", "by hand")}}, sgrules.Ingress)
	require.NoError(t, err)
	_, err = m.AuthorizeSecurityGroupIngress(t.Context(), &sdk.AuthorizeSecurityGroupIngressInput{GroupId: aws.String(ids[sgrules.Worker]), IpPermissions: foreign})
	require.NoError(t, err)

	t.Run("from each distribution to the next", func(t *testing.T) {
		for i, d := range kube.Distros() {
			c := cluster(d, []kube.CNI{sgrules.CalicoIPIP, sgrules.CiliumWireGuard}[i%2])
			opts := sgrules.BuildOptions{Groups: ids, Self: sgrules.SelfRules(i % 3), Recommended: true}
			if i%2 == 0 {
				opts.Egress = cidrs("192.0.2.0/24")
			}
			want, err := sgrules.Build(c, opts)
			require.NoError(t, err)
			roles := map[sgrules.Role]sgrules.Endpoint{}
			for j, role := range []sgrules.Role{sgrules.ControlPlane, sgrules.Worker} {
				assert.NotEmpty(t, m.converge(t, want[j]))
				have := m.groups(t, ids[role])
				roles[role] = sgrules.Endpoint{Groups: have}
				for _, step := range sgrules.DiffRules(have[0], want[j]) { // Only what is not ours may differ.
					assert.Contains(t, []string{"ingress tcp 9100 from 192.0.2.0/24", "egress all traffic to 0.0.0.0/0"}, step.Entry.Rule.String(), d)
				}
			}
			assert.Empty(t, sgrules.Check(c, roles, sgrules.CheckOptions{}).Findings, d)
		}
	})

	t.Run("only a description", func(t *testing.T) {
		want := sgrules.Group{ID: m.newGroup(t, "described"), Rules: []sgrules.Entry{entry("tcp 22", "192.0.2.0/24", "old"), entry("4", "192.0.2.0/24", "old")}}
		m.converge(t, want)
		want.Rules[0].Description, want.Rules[1].Description = awkward, "new"
		assert.Equal(t, []string{"ModifySecurityGroupRules"}, m.converge(t, want))
	})

	t.Run("nothing wanted", func(t *testing.T) {
		m.converge(t, sgrules.Group{ID: ids[sgrules.Worker]})
		var left []string
		for _, e := range m.groups(t, ids[sgrules.Worker])[0].Rules {
			left = append(left, e.Rule.String())
		}
		assert.Equal(t, []string{"ingress tcp 9100 from 192.0.2.0/24", "egress all traffic to 0.0.0.0/0"}, left)
	})

	t.Run("errors", func(t *testing.T) {
		full := sgrules.Group{ID: m.newGroup(t, "full")}
		for i := range 61 {
			full.Rules = append(full.Rules, entry("tcp 22", fmt.Sprintf("192.0.2.%d/32", i), ""))
		}
		assert.Equal(t, sgrules.ReasonOverQuota, full.Check(sgrules.CheckOptions{})[0].Reason)
		_, err := ec2.Sync(t.Context(), m, full, "demo", ec2.SyncOptions{})
		assert.ErrorContains(t, err, "RulesPerSecurityGroupLimitExceeded")
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))

		full.ID = "sg-00000000000000000"
		_, err = ec2.Sync(t.Context(), m, full, "demo", ec2.SyncOptions{DryRun: true})
		assert.ErrorContains(t, err, "InvalidGroup.NotFound")
		assert.Equal(t, errtypes.Transient, errtypes.ClassOf(err))
	})
}
