package ec2

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

// FromGroups converts the output of DescribeSecurityGroups. Rules are read as
// AWS applies them: one that gives ports with all protocols admits everything,
// and leaves a warning in its group.
func FromGroups(groups []types.SecurityGroup) (sgrules.Groups, error) {
	var out sgrules.Groups
	for _, sg := range groups {
		g := sgrules.Group{ID: aws.ToString(sg.GroupId), Name: aws.ToString(sg.GroupName)}
		for _, tag := range sg.Tags {
			if g.Tags == nil {
				g.Tags = map[string]string{}
			}
			g.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		for _, rule := range rulesOf(sg) {
			if err := add(&g, rule); err != nil {
				return nil, err
			}
		}
		out = append(out, g.Normalized())
	}
	return out, nil
}

func rulesOf(sg types.SecurityGroup) []types.SecurityGroupRule {
	var rules []types.SecurityGroupRule
	for _, p := range sg.IpPermissions {
		rules = append(rules, flatten(p, false)...)
	}
	for _, p := range sg.IpPermissionsEgress {
		rules = append(rules, flatten(p, true)...)
	}
	return rules
}

// flatten returns a rule for each peer of a permission.
func flatten(p types.IpPermission, egress bool) []types.SecurityGroupRule {
	var rules []types.SecurityGroupRule
	for _, r := range p.IpRanges {
		rules = append(rules, types.SecurityGroupRule{CidrIpv4: r.CidrIp, Description: r.Description})
	}
	for _, r := range p.Ipv6Ranges {
		rules = append(rules, types.SecurityGroupRule{CidrIpv6: r.CidrIpv6, Description: r.Description})
	}
	for _, r := range p.PrefixListIds {
		rules = append(rules, types.SecurityGroupRule{PrefixListId: r.PrefixListId, Description: r.Description})
	}
	for _, r := range p.UserIdGroupPairs {
		rules = append(rules, types.SecurityGroupRule{ReferencedGroupInfo: &types.ReferencedSecurityGroup{GroupId: r.GroupId}, Description: r.Description})
	}
	for i := range rules {
		r := &rules[i]
		r.IsEgress, r.IpProtocol, r.FromPort, r.ToPort = &egress, p.IpProtocol, p.FromPort, p.ToPort
	}
	return rules
}

// FromRules converts the output of DescribeSecurityGroupRules, into a group for
// each group ID. It reads rules as [FromGroups] does.
func FromRules(rules []types.SecurityGroupRule) (sgrules.Groups, error) {
	var out sgrules.Groups
	index := map[string]int{}
	for _, rule := range rules {
		id := aws.ToString(rule.GroupId)
		if _, ok := index[id]; !ok {
			index[id], out = len(out), append(out, sgrules.Group{ID: id})
		}
		if err := add(&out[index[id]], rule); err != nil {
			return nil, err
		}
	}
	for i, g := range out {
		out[i] = g.Normalized()
	}
	return out, nil
}

// add appends exactly one entry to g, or fails.
func add(g *sgrules.Group, r types.SecurityGroupRule) error {
	traffic, err := trafficOf(r)
	if errors.Is(err, sgrules.ReasonPortsIgnored) {
		warning := errtypes.FindingsOf(err)[0]
		warning.Severity, warning.Rule, warning.Field = errtypes.Warning, "sg/ports-ignored", g.String()
		g.Warnings = append(g.Warnings, warning)
		r.FromPort, r.ToPort = nil, nil
		traffic, err = trafficOf(r)
	}
	peer, peerErr := peerOf(g.ID, r)
	if faults := errtypes.FindingsOf(errors.Join(err, peerErr)); len(faults) > 0 {
		faults[0].Rule, faults[0].Field = "sg/invalid-rule", g.String()
		return &faults[0]
	}
	if cidr, _ := netip.ParsePrefix(aws.ToString(r.CidrIpv4) + aws.ToString(r.CidrIpv6)); cidr != cidr.Masked() {
		g.Warnings = append(g.Warnings, errtypes.Finding{
			Severity: errtypes.Warning, Reason: sgrules.ReasonHostBits, Rule: "sg/host-bits", Field: g.String(),
			Message: fmt.Sprintf("%s means all of %s", cidr, cidr.Masked()),
		})
	}
	rule := sgrules.Rule{Traffic: traffic, Peer: peer}
	if aws.ToBool(r.IsEgress) {
		rule.Direction = sgrules.Egress
	}
	g.Rules = append(g.Rules, sgrules.Entry{Rule: rule, Description: aws.ToString(r.Description)})
	return nil
}

func trafficOf(r types.SecurityGroupRule) (sgrules.Traffic, error) {
	protocol, err := sgrules.ParseProtocol(aws.ToString(r.IpProtocol))
	if err != nil {
		return sgrules.Traffic{}, err
	}
	port := func(p *int32) int {
		if p == nil {
			return -1
		}
		return int(*p)
	}
	return sgrules.NewTraffic(protocol, port(r.FromPort), port(r.ToPort))
}

func peerOf(own string, r types.SecurityGroupRule) (sgrules.Peer, error) {
	var group string
	if r.ReferencedGroupInfo != nil {
		group = aws.ToString(r.ReferencedGroupInfo.GroupId)
	}
	switch text := aws.ToString(r.CidrIpv4) + aws.ToString(r.CidrIpv6); {
	case text != "":
		cidr, err := sgrules.ParseCIDR(text)
		return sgrules.CIDRPeer(cidr), err
	case aws.ToString(r.PrefixListId) != "":
		return sgrules.PrefixListPeer(*r.PrefixListId), nil
	case group == "":
		return sgrules.Peer{}, &errtypes.Finding{Reason: errtypes.Required, Message: "a rule has no peer"}
	case group == own:
		return sgrules.SelfPeer(), nil
	}
	return sgrules.GroupPeer(group), nil
}

// ToPermissions returns a group's rules for one direction as the Authorize and
// Revoke calls take them, with one permission for each protocol and port range.
// It refuses what [sgrules.Group.Validate] refuses.
func ToPermissions(g sgrules.Group, d sgrules.Direction) ([]types.IpPermission, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	return permissions(g.ID, g.Normalized().Rules, d), nil
}

func permissions(own string, entries []sgrules.Entry, d sgrules.Direction) []types.IpPermission {
	var out []types.IpPermission
	var last sgrules.Traffic
	for _, e := range entries {
		if e.Rule.Direction != d {
			continue
		}
		r := request(own, e)
		if e.Rule.Traffic != last {
			out, last = append(out, types.IpPermission{IpProtocol: r.IpProtocol, FromPort: r.FromPort, ToPort: r.ToPort}), e.Rule.Traffic
		}
		switch p := &out[len(out)-1]; {
		case r.CidrIpv4 != nil:
			p.IpRanges = append(p.IpRanges, types.IpRange{CidrIp: r.CidrIpv4, Description: r.Description})
		case r.CidrIpv6 != nil:
			p.Ipv6Ranges = append(p.Ipv6Ranges, types.Ipv6Range{CidrIpv6: r.CidrIpv6, Description: r.Description})
		case r.PrefixListId != nil:
			p.PrefixListIds = append(p.PrefixListIds, types.PrefixListId{PrefixListId: r.PrefixListId, Description: r.Description})
		default:
			p.UserIdGroupPairs = append(p.UserIdGroupPairs, types.UserIdGroupPair{GroupId: r.ReferencedGroupId, Description: r.Description})
		}
	}
	return out
}

// request spells out one rule. A protocol without ports gets -1 for both.
func request(own string, e sgrules.Entry) types.SecurityGroupRuleRequest {
	from, to := e.Rule.Traffic.Ports()
	r := types.SecurityGroupRuleRequest{
		IpProtocol: aws.String(e.Rule.Traffic.Protocol().String()),
		FromPort:   aws.Int32(int32(from)), //nolint:gosec // Ports have 16 bits.
		ToPort:     aws.Int32(int32(to)),   //nolint:gosec // The same.
	}
	if e.Description != "" {
		r.Description = &e.Description
	}
	if id, ok := e.Rule.Peer.Group(own); ok {
		r.ReferencedGroupId = &id
	} else if id, ok := e.Rule.Peer.PrefixList(); ok {
		r.PrefixListId = &id
	} else if cidr, _ := e.Rule.Peer.CIDR(); cidr.Addr().Is4() {
		r.CidrIpv4 = aws.String(cidr.String())
	} else {
		r.CidrIpv6 = aws.String(cidr.String())
	}
	return r
}
