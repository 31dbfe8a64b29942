package ec2_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/adapters/ec2"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

func cidr(s string) sgrules.Peer { return sgrules.CIDRPeer(netip.MustParsePrefix(s)) }

func entry(d sgrules.Direction, traffic string, peer sgrules.Peer, description string) sgrules.Entry {
	return sgrules.Entry{Rule: sgrules.Rule{Direction: d, Traffic: sgrules.MustParseTraffic(traffic), Peer: peer}, Description: description}
}

func versions() (before, after sgrules.Group) {
	const in, out = sgrules.Ingress, sgrules.Egress
	before = sgrules.Group{ID: "sg-1", Rules: []sgrules.Entry{
		entry(in, "tcp 22", cidr("192.0.2.0/24"), ""), entry(in, "tcp 443", cidr("192.0.2.0/24"), ""),
		entry(in, "4", sgrules.SelfPeer(), "old"), entry(out, "all", cidr("0.0.0.0/0"), ""), entry(out, "udp 53", sgrules.GroupPeer("sg-2"), ""),
	}}
	after = sgrules.Group{ID: "sg-1", Rules: []sgrules.Entry{
		entry(in, "tcp 22", cidr("192.0.2.0/25"), ""), entry(in, "tcp 443", cidr("192.0.2.0/24"), ""),
		entry(in, "4", sgrules.GroupPeer("sg-1"), ""), entry(out, "tcp", cidr("0.0.0.0/0"), ""), entry(out, "udp 53", sgrules.GroupPeer("sg-2"), ""),
	}}
	return before, after
}

func synced(t *testing.T, client *fake, want sgrules.Group, owner string) ec2.SyncResult {
	t.Helper()
	client.writes = nil
	result, err := ec2.Sync(t.Context(), client, want, owner, ec2.SyncOptions{})
	require.NoError(t, err)
	return result
}

func TestSyncConvergesOverSeveralPages(t *testing.T) {
	before, after := versions()
	client := &fake{}
	synced(t, client, before, "demo")

	client.writes = nil
	planned, err := ec2.Sync(t.Context(), client, after, "demo", ec2.SyncOptions{DryRun: true})
	require.NoError(t, err)
	assert.Empty(t, client.writes)
	assert.Len(t, planned.Steps, 5)

	assert.Equal(t, planned, synced(t, client, after, "demo"))
	assert.Equal(t, []string{"authorize ingress", "authorize egress", "modify", "revoke ingress", "revoke egress"}, client.writes)
	groups, err := ec2.FromRules(client.rules)
	require.NoError(t, err)
	assert.Equal(t, sgrules.Groups{after.Normalized()}, groups)

	assert.Empty(t, synced(t, client, after, "demo").Steps)
	assert.Empty(t, client.writes)
}

func TestSyncLeavesOtherOwnersAlone(t *testing.T) {
	before, after := versions()
	client := &fake{}
	synced(t, client, before, "other")
	client.rules[0].Tags = nil

	assert.Len(t, synced(t, client, after, "demo").Foreign, 2)
	assert.Equal(t, []string{"authorize ingress", "authorize egress"}, client.writes)

	_, err := ec2.Sync(t.Context(), client, sgrules.Group{ID: "sg-1"}, "demo", ec2.SyncOptions{AllowEmpty: true})
	require.NoError(t, err)
	groups, err := ec2.FromRules(client.rules)
	require.NoError(t, err)
	assert.Equal(t, sgrules.Groups{before.Normalized()}, groups)
}

func TestSyncStopsAtAFailureAndResumes(t *testing.T) {
	for _, test := range []struct {
		call, code string
		class      errtypes.Class
		steps      int
	}{
		{"describe group", "InvalidGroup.NotFound", errtypes.Transient, 0},
		{"describe", "RequestLimitExceeded", errtypes.Transient, 0},
		{"authorize ingress", "RulesPerSecurityGroupLimitExceeded", errtypes.Rejected, 0},
		{"authorize egress", "RulesPerSecurityGroupLimitExceeded", errtypes.Unknown, 1},
		{"revoke ingress", "InvalidSecurityGroupRuleId.NotFound", errtypes.Transient, 3},
	} {
		t.Run(test.call, func(t *testing.T) {
			before, after := versions()
			client := &fake{}
			synced(t, client, before, "demo")
			client.writes, client.fail = nil, map[string]string{test.call: test.code}

			result, err := ec2.Sync(t.Context(), client, after, "demo", ec2.SyncOptions{})
			require.ErrorAs(t, err, new(smithy.APIError))
			assert.Equal(t, test.class, errtypes.ClassOf(err))
			assert.Len(t, result.Steps, test.steps)
			assert.Len(t, client.writes, test.steps)

			client.fail = nil
			assert.Len(t, synced(t, client, after, "demo").Steps, 5-test.steps)
		})
	}
}

func TestSyncRefusesBeforeAnyCall(t *testing.T) {
	with := func(peer sgrules.Peer, description string) sgrules.Group {
		return sgrules.Group{ID: "sg-1", Rules: []sgrules.Entry{entry(sgrules.Ingress, "all", peer, description)}}
	}
	for name, test := range map[string]struct {
		want   sgrules.Group
		owner  string
		reason errtypes.Reason
	}{
		"no owner":      {sgrules.Group{ID: "sg-1"}, "", errtypes.Required},
		"stand-in ID":   {sgrules.Group{ID: "worker"}, "demo", errtypes.InvalidValue},
		"stand-in peer": {with(sgrules.GroupPeer("worker"), ""), "demo", errtypes.InvalidValue},
		"description":   {with(sgrules.SelfPeer(), "a -> b"), "demo", errtypes.InvalidValue},
		"unknown rule":  {sgrules.Group{ID: "sg-1", Unknown: make([]sgrules.UnknownRule, 1)}, "demo", errtypes.Unsupported},
	} {
		_, err := ec2.Sync(t.Context(), nil, test.want, test.owner, ec2.SyncOptions{})
		assert.ErrorIs(t, err, test.reason, name)
	}
}

func TestPermissionsRoundTrip(t *testing.T) {
	want := sgrules.Group{ID: "sg-1", Name: "nodes"}
	for _, traffic := range []string{"all", "4", "tcp 80-90", "udp", "icmp 8/0", "icmpv6"} {
		for _, peer := range []sgrules.Peer{cidr("10.0.0.0/8"), cidr("fd00::/8"), sgrules.SelfPeer(), sgrules.GroupPeer("sg-2"), sgrules.PrefixListPeer("pl-1")} {
			want.Rules = append(want.Rules, entry(sgrules.Ingress, traffic, peer, peer.String()), entry(sgrules.Egress, traffic, peer, ""))
		}
	}
	ingress, err := ec2.ToPermissions(want, sgrules.Ingress)
	require.NoError(t, err)
	assert.Len(t, ingress, 6)
	egress, err := ec2.ToPermissions(want, sgrules.Egress)
	require.NoError(t, err)

	got, err := ec2.FromGroups([]types.SecurityGroup{{GroupId: &want.ID, GroupName: &want.Name, IpPermissions: ingress, IpPermissionsEgress: egress}})
	require.NoError(t, err)
	assert.Equal(t, sgrules.Groups{want.Normalized()}, got)
}

func TestFromRulesReadsAsAWSApplies(t *testing.T) {
	groups, err := ec2.FromRules([]types.SecurityGroupRule{{
		GroupId: aws.String("sg-1"), IpProtocol: aws.String("-1"), FromPort: aws.Int32(9100), ToPort: aws.Int32(9100), CidrIpv4: aws.String("10.40.1.1/16"),
	}})
	require.NoError(t, err)
	assert.Equal(t, "ingress all traffic from 10.40.0.0/16", groups[0].Rules[0].Rule.String())
	assert.Equal(t, sgrules.ReasonPortsIgnored, groups[0].Warnings[0].Reason)

	for reason, rule := range map[errtypes.Reason]types.SecurityGroupRule{
		errtypes.Required:     {IpProtocol: aws.String("-1")},
		errtypes.InvalidPort:  {IpProtocol: aws.String("tcp"), CidrIpv4: aws.String("10.0.0.0/8")},
		errtypes.InvalidValue: {},
	} {
		_, err := ec2.FromRules([]types.SecurityGroupRule{rule})
		assert.ErrorIs(t, err, reason)
	}
}

func TestFromGroupsKeepsTagsAndWarnsOfHostBits(t *testing.T) {
	groups, err := ec2.FromGroups([]types.SecurityGroup{{
		Tags:          []types.Tag{{Key: aws.String("a"), Value: aws.String("b")}},
		IpPermissions: []types.IpPermission{{IpProtocol: aws.String("4"), IpRanges: []types.IpRange{{CidrIp: aws.String("10.1.2.3/8")}}}},
	}})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "b"}, groups[0].Tags)
	require.Len(t, groups[0].Warnings, 1)
	assert.True(t, slices.ContainsFunc(sgrules.CheckRules(), func(r errtypes.RuleInfo) bool { return r.Rule == groups[0].Warnings[0].Rule }))
}

func TestNilArguments(t *testing.T) {
	for _, client := range []ec2.Client{nil, (*sdk.Client)(nil)} {
		_, err := ec2.Sync(t.Context(), client, sgrules.Group{ID: "sg-1"}, "owner", ec2.SyncOptions{})
		assert.ErrorIs(t, err, errtypes.Required)
	}
	_, err := ec2.FromRules([]types.SecurityGroupRule{{}})
	assert.ErrorIs(t, err, errtypes.InvalidValue)
	_, err = ec2.ToPermissions(sgrules.Group{}, sgrules.Ingress)
	assert.ErrorIs(t, err, errtypes.Required)
	assert.NoError(t, ec2.Classify(nil))
}

func TestClassify(t *testing.T) {
	api := func(code string) error {
		return fmt.Errorf("wrapped: %w", &smithy.GenericAPIError{Code: code, Message: "RequestLimitExceeded"})
	}
	for err, class := range map[error]errtypes.Class{
		api("RequestLimitExceeded"):                         errtypes.Transient,
		api("InvalidPermission.Duplicate"):                  errtypes.Transient,
		api("InvalidParameterValue"):                        errtypes.Rejected,
		api("UnauthorizedOperation"):                        errtypes.Unknown,
		api("SomethingNew"):                                 errtypes.Unknown,
		&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}: errtypes.Transient,
		context.Canceled:                                    errtypes.Unknown,
		errors.New("InvalidParameterValue"):                 errtypes.Unknown,
	} {
		assert.Equal(t, class, errtypes.ClassOf(ec2.Classify(err)), "%v", err)
		assert.ErrorIs(t, ec2.Classify(err), err)
	}
	assert.NoError(t, ec2.Classify(nil))
}

func TestSyncRevokesEverythingOnlyWhenAsked(t *testing.T) {
	before, _ := versions()
	client, empty := &fake{}, sgrules.Group{ID: before.ID}
	synced(t, client, empty, "demo") // There is nothing to lose yet.
	synced(t, client, before, "demo")

	client.writes = nil
	_, err := ec2.Sync(t.Context(), client, empty, "demo", ec2.SyncOptions{})
	require.ErrorIs(t, err, errtypes.Empty)
	assert.Empty(t, client.writes)

	result, err := ec2.Sync(t.Context(), client, empty, "demo", ec2.SyncOptions{AllowEmpty: true})
	require.NoError(t, err)
	assert.Len(t, result.Steps, len(before.Rules))
	assert.Empty(t, client.rules)
}
