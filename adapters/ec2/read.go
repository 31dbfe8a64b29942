package ec2

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustercfg/clustercfg/sgrules"
)

// pageSize is the most rules that EC2 returns at once.
const pageSize = 1000

// read returns the group as it is, and notes which of its rules are the owner's.
func (s *syncer) read(ctx context.Context) (sgrules.Group, error) {
	have := sgrules.Group{ID: s.group}
	// A filter for the rules of a missing group matches nothing, without an error.
	group, err := s.client.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{s.group}})
	if err != nil {
		return have, err
	}
	descriptions := referenceDescriptions(group.SecurityGroups)
	pages := ec2.NewDescribeSecurityGroupRulesPaginator(s.client, &ec2.DescribeSecurityGroupRulesInput{
		Filters:    []types.Filter{{Name: aws.String("group-id"), Values: []string{s.group}}},
		MaxResults: aws.Int32(pageSize),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return have, err
		}
		for _, rule := range page.SecurityGroupRules {
			if err := add(&have, rule); err != nil {
				return have, err
			}
			entry := &have.Rules[len(have.Rules)-1]
			if rule.Description == nil {
				entry.Description = descriptions[entry.Rule]
			}
			if slices.ContainsFunc(rule.Tags, s.isOwnerTag) {
				s.owned[entry.Rule] = aws.ToString(rule.SecurityGroupRuleId)
			}
		}
	}
	return have, nil
}

func (s *syncer) isOwnerTag(t types.Tag) bool {
	return aws.ToString(t.Key) == OwnerTag && aws.ToString(t.Value) == s.owner
}

// referenceDescriptions returns the descriptions of the rules that refer to
// groups. moto, which callers test against, lists them only with the group, and
// Sync would otherwise write them again on every run.
func referenceDescriptions(groups []types.SecurityGroup) map[sgrules.Rule]string {
	descriptions := map[sgrules.Rule]string{}
	for _, sg := range groups {
		g := sgrules.Group{ID: aws.ToString(sg.GroupId)}
		for _, rule := range rulesOf(sg) {
			if rule.ReferencedGroupInfo != nil && add(&g, rule) == nil {
				descriptions[g.Rules[len(g.Rules)-1].Rule] = aws.ToString(rule.Description)
			}
		}
	}
	return descriptions
}
