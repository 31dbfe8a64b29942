package ec2_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
)

// fake holds the rules of one group, and returns them two to a page.
type fake struct {
	rules  []types.SecurityGroupRule
	writes []string
	made   int
	fail   map[string]string // the error code for each kind of call
}

func (f *fake) call(kind string) error {
	if code := f.fail[kind]; code != "" {
		return &smithy.GenericAPIError{Code: code}
	}
	if !strings.HasPrefix(kind, "describe") {
		f.writes = append(f.writes, kind)
	}
	return nil
}

func (f *fake) DescribeSecurityGroups(context.Context, *sdk.DescribeSecurityGroupsInput, ...func(*sdk.Options)) (*sdk.DescribeSecurityGroupsOutput, error) {
	return &sdk.DescribeSecurityGroupsOutput{}, f.call("describe group")
}

func (f *fake) DescribeSecurityGroupRules(_ context.Context, in *sdk.DescribeSecurityGroupRulesInput, _ ...func(*sdk.Options)) (*sdk.DescribeSecurityGroupRulesOutput, error) {
	start, _ := strconv.Atoi(aws.ToString(in.NextToken))
	end := min(start+2, len(f.rules))
	out := &sdk.DescribeSecurityGroupRulesOutput{SecurityGroupRules: slices.Clone(f.rules[start:end])}
	if end < len(f.rules) {
		out.NextToken = aws.String(strconv.Itoa(end))
	}
	return out, f.call("describe")
}

func (f *fake) authorize(kind string, group *string, permissions []types.IpPermission, tags []types.TagSpecification) error {
	if err := f.call(kind); err != nil {
		return err
	}
	for _, p := range permissions {
		add := func(r types.SecurityGroupRule) {
			f.made++
			r.GroupId, r.SecurityGroupRuleId, r.Tags = group, aws.String(fmt.Sprint("sgr-", f.made)), tags[0].Tags
			r.IsEgress, r.IpProtocol, r.FromPort, r.ToPort = aws.Bool(kind == "authorize egress"), p.IpProtocol, p.FromPort, p.ToPort
			f.rules = append(f.rules, r)
		}
		for _, r := range p.IpRanges {
			add(types.SecurityGroupRule{CidrIpv4: r.CidrIp, Description: r.Description})
		}
		for _, r := range p.UserIdGroupPairs {
			add(types.SecurityGroupRule{ReferencedGroupInfo: &types.ReferencedSecurityGroup{GroupId: r.GroupId}, Description: r.Description})
		}
	}
	return nil
}

func (f *fake) AuthorizeSecurityGroupIngress(_ context.Context, in *sdk.AuthorizeSecurityGroupIngressInput, _ ...func(*sdk.Options)) (*sdk.AuthorizeSecurityGroupIngressOutput, error) {
	return nil, f.authorize("authorize ingress", in.GroupId, in.IpPermissions, in.TagSpecifications)
}

func (f *fake) AuthorizeSecurityGroupEgress(_ context.Context, in *sdk.AuthorizeSecurityGroupEgressInput, _ ...func(*sdk.Options)) (*sdk.AuthorizeSecurityGroupEgressOutput, error) {
	return nil, f.authorize("authorize egress", in.GroupId, in.IpPermissions, in.TagSpecifications)
}

func (f *fake) ModifySecurityGroupRules(_ context.Context, in *sdk.ModifySecurityGroupRulesInput, _ ...func(*sdk.Options)) (*sdk.ModifySecurityGroupRulesOutput, error) {
	if err := f.call("modify"); err != nil {
		return nil, err
	}
	for _, update := range in.SecurityGroupRules {
		for i, r := range f.rules {
			if *r.SecurityGroupRuleId == *update.SecurityGroupRuleId {
				f.rules[i].Description = update.SecurityGroupRule.Description
			}
		}
	}
	return &sdk.ModifySecurityGroupRulesOutput{}, nil
}

func (f *fake) revoke(kind string, ids []string) error {
	if err := f.call(kind); err != nil {
		return err
	}
	f.rules = slices.DeleteFunc(f.rules, func(r types.SecurityGroupRule) bool {
		return slices.Contains(ids, *r.SecurityGroupRuleId) && aws.ToBool(r.IsEgress) == (kind == "revoke egress")
	})
	return nil
}

func (f *fake) RevokeSecurityGroupIngress(_ context.Context, in *sdk.RevokeSecurityGroupIngressInput, _ ...func(*sdk.Options)) (*sdk.RevokeSecurityGroupIngressOutput, error) {
	return nil, f.revoke("revoke ingress", in.SecurityGroupRuleIds)
}

func (f *fake) RevokeSecurityGroupEgress(_ context.Context, in *sdk.RevokeSecurityGroupEgressInput, _ ...func(*sdk.Options)) (*sdk.RevokeSecurityGroupEgressOutput, error) {
	return nil, f.revoke("revoke egress", in.SecurityGroupRuleIds)
}
