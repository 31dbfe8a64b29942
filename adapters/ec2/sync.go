package ec2

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

// OwnerTag is the key of the tag that [Sync] puts on the rules that it adds.
const OwnerTag = "clustercfg/owner"

// Client is the part of the SDK's *ec2.Client that [Sync] uses.
type Client interface {
	DescribeSecurityGroups(context.Context, *ec2.DescribeSecurityGroupsInput, ...func(*ec2.Options)) (*ec2.DescribeSecurityGroupsOutput, error)
	DescribeSecurityGroupRules(context.Context, *ec2.DescribeSecurityGroupRulesInput, ...func(*ec2.Options)) (*ec2.DescribeSecurityGroupRulesOutput, error)
	AuthorizeSecurityGroupIngress(context.Context, *ec2.AuthorizeSecurityGroupIngressInput, ...func(*ec2.Options)) (*ec2.AuthorizeSecurityGroupIngressOutput, error)
	AuthorizeSecurityGroupEgress(context.Context, *ec2.AuthorizeSecurityGroupEgressInput, ...func(*ec2.Options)) (*ec2.AuthorizeSecurityGroupEgressOutput, error)
	ModifySecurityGroupRules(context.Context, *ec2.ModifySecurityGroupRulesInput, ...func(*ec2.Options)) (*ec2.ModifySecurityGroupRulesOutput, error)
	RevokeSecurityGroupIngress(context.Context, *ec2.RevokeSecurityGroupIngressInput, ...func(*ec2.Options)) (*ec2.RevokeSecurityGroupIngressOutput, error)
	RevokeSecurityGroupEgress(context.Context, *ec2.RevokeSecurityGroupEgressInput, ...func(*ec2.Options)) (*ec2.RevokeSecurityGroupEgressOutput, error)
}

var _ Client = (*ec2.Client)(nil)

// SyncOptions are the options of [Sync].
type SyncOptions struct {
	// DryRun returns the steps without changing anything.
	DryRun bool
	// AllowEmpty lets a group without rules revoke all of the owner's. Otherwise that is
	// refused with Empty, because such a group usually comes from a failed look-up.
	AllowEmpty bool
}

// A SyncResult says what [Sync] did.
type SyncResult struct {
	// Steps lists the changes that were made, even if a later one failed. In a dry
	// run it lists the changes that would be made.
	Steps []sgrules.Step
	// Foreign holds the unwanted rules that were left in place because they are not
	// tagged with this owner.
	Foreign []sgrules.Entry
}

// Sync changes the rules of the existing group want.ID to those of want. It
// adds before it revokes, and writes nothing if nothing differs.
//
// It tags the rules that it adds with [OwnerTag] and owner, and changes or
// revokes only rules with that tag. A wanted rule that somebody else made is
// left as it is.
//
// Errors are classified by [Classify], except that after the first change no
// error is Rejected, because that class promises that nothing was applied.
// After any error, calling Sync again is safe.
func Sync(ctx context.Context, client Client, want sgrules.Group, owner string, opts SyncOptions) (SyncResult, error) {
	if err := validate(want, owner); err != nil {
		return SyncResult{}, err
	}
	if sdk, isSDK := client.(*ec2.Client); ctx == nil || client == nil || isSDK && sdk == nil {
		return SyncResult{}, &errtypes.Finding{Reason: errtypes.Required, Message: "the context and the client must not be nil"}
	}
	s := syncer{client: client, group: want.ID, owner: owner, owned: map[sgrules.Rule]string{}}
	have, err := s.read(ctx)
	if err != nil {
		return SyncResult{}, fmt.Errorf("reading the rules of %s: %w", want.ID, Classify(err))
	}
	var result SyncResult
	var steps []sgrules.Step
	for _, step := range sgrules.DiffRules(have, want) {
		if _, ours := s.owned[step.Entry.Rule]; ours || step.Action == sgrules.Authorize {
			steps = append(steps, step)
		} else if step.Action == sgrules.Revoke {
			result.Foreign = append(result.Foreign, step.Entry)
		}
	}
	if len(want.Rules) == 0 && len(steps) > 0 && !opts.AllowEmpty {
		return result, &errtypes.Finding{
			Reason: errtypes.Empty, Field: "rules", Hint: "to remove them all, set AllowEmpty",
			Message: fmt.Sprintf("no rule is wanted, so all %d of the owner's rules in %s would be revoked", len(steps), want.ID),
		}
	}
	for len(steps) > 0 {
		batch := nextBatch(steps)
		if !opts.DryRun {
			if err := Classify(s.take(ctx, batch)); err != nil {
				if len(result.Steps) > 0 && errtypes.ClassOf(err) == errtypes.Rejected {
					err = errtypes.Mark(err, errtypes.Unknown)
				}
				return result, fmt.Errorf("%s %s on %s: %w", batch[0].Action, batch[0].Entry.Rule.Direction, want.ID, err)
			}
		}
		result.Steps, steps = append(result.Steps, batch...), steps[len(batch):]
	}
	return result, nil
}

func validate(want sgrules.Group, owner string) error {
	if owner == "" {
		return &errtypes.Finding{Reason: errtypes.Required, Field: "owner", Message: "an owner is needed, to mark the rules that Sync may change", Hint: "give the cluster's name"}
	}
	ids := []string{want.ID}
	for _, e := range want.Rules {
		if id, ok := e.Rule.Peer.Group(want.ID); ok {
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		if !strings.HasPrefix(id, "sg-") {
			return &errtypes.Finding{
				Reason: errtypes.InvalidValue, Field: "id", Message: strconv.Quote(id) + " is not the ID of a group that exists",
				Hint: "create the groups first, and give their IDs in BuildOptions.Groups",
			}
		}
	}
	return want.Validate()
}

// nextBatch returns the leading steps that one call can take.
func nextBatch(steps []sgrules.Step) []sgrules.Step {
	end := slices.IndexFunc(steps, func(s sgrules.Step) bool {
		return s.Action != steps[0].Action || s.Entry.Rule.Direction != steps[0].Entry.Rule.Direction
	})
	if end < 0 {
		return steps
	}
	return steps[:end]
}

type syncer struct {
	client       Client
	group, owner string
	owned        map[sgrules.Rule]string // the IDs of the owner's rules
}

func (s *syncer) take(ctx context.Context, batch []sgrules.Step) error {
	entries := make([]sgrules.Entry, len(batch))
	for i, step := range batch {
		entries[i] = step.Entry
	}
	switch batch[0].Action {
	case sgrules.Authorize:
		return s.authorize(ctx, entries)
	case sgrules.UpdateDescription:
		return s.describe(ctx, entries)
	default:
		return s.revoke(ctx, entries)
	}
}

func (s *syncer) authorize(ctx context.Context, entries []sgrules.Entry) (err error) {
	d := entries[0].Rule.Direction
	rules := permissions(s.group, entries, d)
	tags := []types.TagSpecification{{
		ResourceType: types.ResourceTypeSecurityGroupRule,
		Tags:         []types.Tag{{Key: aws.String(OwnerTag), Value: &s.owner}},
	}}
	if d == sgrules.Ingress {
		_, err = s.client.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &s.group, IpPermissions: rules, TagSpecifications: tags})
	} else {
		_, err = s.client.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: &s.group, IpPermissions: rules, TagSpecifications: tags})
	}
	return err
}

func (s *syncer) describe(ctx context.Context, entries []sgrules.Entry) error {
	input := &ec2.ModifySecurityGroupRulesInput{GroupId: &s.group}
	for _, e := range entries {
		rule := request(s.group, e)
		rule.Description = &e.Description // An empty one clears the old.
		input.SecurityGroupRules = append(input.SecurityGroupRules, types.SecurityGroupRuleUpdate{
			SecurityGroupRuleId: aws.String(s.owned[e.Rule]), SecurityGroupRule: &rule,
		})
	}
	_, err := s.client.ModifySecurityGroupRules(ctx, input)
	return err
}

// revoke goes by ID, so that it cannot hit an equal rule that somebody else has
// made since.
func (s *syncer) revoke(ctx context.Context, entries []sgrules.Entry) (err error) {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = s.owned[e.Rule]
	}
	if entries[0].Rule.Direction == sgrules.Ingress {
		_, err = s.client.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &s.group, SecurityGroupRuleIds: ids})
	} else {
		_, err = s.client.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: &s.group, SecurityGroupRuleIds: ids})
	}
	return err
}
