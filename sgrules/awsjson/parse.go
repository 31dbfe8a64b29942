// Package awsjson reads and writes security groups in the JSON of the AWS CLI.
package awsjson

import (
	"io"
	"iter"
	"slices"

	"github.com/clustercfg/clustercfg/internal/gate"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/awsrule"
	"github.com/clustercfg/clustercfg/sgrules/internal/jsondoc"
	"github.com/clustercfg/clustercfg/source"
)

// Parse reads the output of "aws ec2 describe-security-groups" or "aws ec2
// describe-security-group-rules", whole or cut down to its array with --query.
// Any other JSON fails with WrongKind. Paginated output that has a NextToken
// fails with Truncated.
//
// Rules are read as AWS applies them: one that gives ports with all protocols
// admits everything, and leaves a warning in its group.
func Parse(data []byte) (sgrules.Groups, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, positions
// name it.
func Read(r io.Reader) (sgrules.Groups, error) { return gate.Read(r, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (sgrules.Groups, error) {
	doc, err := jsondoc.Parse(text)
	if err != nil {
		return nil, err
	}
	var groups sgrules.Groups
	switch root := doc.Root(); {
	case root.Has("SecurityGroups"):
		groups = readGroups(root.Get("SecurityGroups").Items())
	case root.Has("SecurityGroupRules"):
		groups = readRules(root.Get("SecurityGroupRules").Items())
	case isGroup(root):
		groups = readGroups(slices.Values([]jsondoc.Value{root}))
	case isGroup(first(root)):
		groups = readGroups(root.Items())
	case first(root).Has("IsEgress"):
		groups = readRules(root.Items())
	default:
		root.Fail(errtypes.WrongKind, "", "this is not the output of aws ec2 describe-security-groups or describe-security-group-rules")
	}
	if root := doc.Root(); root.Has("NextToken") && root.Get("NextToken").String() != "" {
		root.Get("NextToken").Fail(errtypes.Truncated, "run the command without --max-items and --no-paginate", "the output is incomplete: it is one page of several")
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	for i, g := range groups {
		groups[i] = g.Normalized()
	}
	return groups, nil
}

func isGroup(v jsondoc.Value) bool { return v.Has("GroupId") && v.Has("IpPermissions") }

// first returns the first element of an array, and otherwise v.
func first(v jsondoc.Value) jsondoc.Value {
	if v.IsArray() {
		for item := range v.Items() {
			return item
		}
	}
	return v
}

func readGroups(items iter.Seq[jsondoc.Value]) sgrules.Groups {
	var groups sgrules.Groups
	seen := map[string]bool{}
	for item := range items {
		g := sgrules.Group{ID: awsrule.ID(item.Get("GroupId")), Name: item.Get("GroupName").String(), Position: item.Position()}
		if seen[g.ID] {
			item.Get("GroupId").Fail(errtypes.Duplicate, "", "the group %s appears twice", phrase.Quote(g.ID))
		}
		seen[g.ID] = true
		for tag := range item.Get("Tags").Items() {
			if g.Tags == nil {
				g.Tags = map[string]string{}
			}
			g.Tags[tag.Get("Key").String()] = tag.Get("Value").String()
		}
		readPermissions(&g, sgrules.Ingress, item, "IpPermissions")
		readPermissions(&g, sgrules.Egress, item, "IpPermissionsEgress")
		groups = append(groups, g)
	}
	return groups
}

func readPermissions(g *sgrules.Group, d sgrules.Direction, item jsondoc.Value, key string) {
	permissions := item.Get(key)
	if !permissions.Exists() { // The CLI always writes both lists, so this one was cut out.
		g.Unknown = append(g.Unknown, sgrules.UnknownRule{
			Rule: sgrules.Rule{Direction: d, Traffic: sgrules.AllTraffic()}, Why: "the group has no " + key + " key", Position: g.Position,
		})
	}
	for permission := range permissions.Items() {
		traffic, warnings := awsrule.Traffic(permission, "IpProtocol", "FromPort", "ToPort")
		g.Warnings = append(g.Warnings, warnings...)
		position := permission.Position()
		for _, field := range []struct {
			list, key string
			read      func(jsondoc.Value) sgrules.Peer
		}{
			{"IpRanges", "CidrIp", awsrule.CIDR},
			{"Ipv6Ranges", "CidrIpv6", awsrule.CIDR},
			{"UserIdGroupPairs", "GroupId", awsrule.Group},
			{"PrefixListIds", "PrefixListId", awsrule.PrefixList},
		} {
			for peer := range permission.Get(field.list).Items() {
				g.Warnings = append(g.Warnings, awsrule.HostBits(peer.Get(field.key), field.key)...)
				g.Rules = append(g.Rules, sgrules.Entry{
					Rule:        sgrules.Rule{Direction: d, Traffic: traffic, Peer: field.read(peer.Need(field.key))},
					Description: peer.Get("Description").String(),
					Position:    position,
				})
			}
		}
	}
}

func readRules(items iter.Seq[jsondoc.Value]) sgrules.Groups {
	var groups sgrules.Groups
	index := map[string]int{}
	for item := range items {
		id := awsrule.ID(item.Get("GroupId"))
		if _, ok := index[id]; !ok {
			index[id] = len(groups)
			groups = append(groups, sgrules.Group{ID: id, Position: item.Position()})
		}
		traffic, warnings := awsrule.Traffic(item, "IpProtocol", "FromPort", "ToPort")
		rule := sgrules.Rule{Traffic: traffic, Peer: readPeer(item)}
		if item.Need("IsEgress").Bool() {
			rule.Direction = sgrules.Egress
		}
		g := &groups[index[id]]
		g.Warnings = append(g.Warnings, warnings...)
		for _, key := range []string{"CidrIpv4", "CidrIpv6"} {
			g.Warnings = append(g.Warnings, awsrule.HostBits(item.Get(key), key)...)
		}
		g.Rules = append(g.Rules, sgrules.Entry{Rule: rule, Description: item.Get("Description").String(), Position: item.Position()})
	}
	return groups
}

func readPeer(rule jsondoc.Value) sgrules.Peer {
	var peers []sgrules.Peer
	add := func(v jsondoc.Value, read func(jsondoc.Value) sgrules.Peer) {
		if v.Exists() {
			peers = append(peers, read(v))
		}
	}
	add(rule.Get("CidrIpv4"), awsrule.CIDR)
	add(rule.Get("CidrIpv6"), awsrule.CIDR)
	add(rule.Get("PrefixListId"), awsrule.PrefixList)
	add(rule.Get("ReferencedGroupInfo").Get("GroupId"), awsrule.Group)
	if len(peers) != 1 {
		rule.Fail(errtypes.InvalidValue, "give one of CidrIpv4, CidrIpv6, PrefixListId and ReferencedGroupInfo", "the rule has %d peers", len(peers))
		return sgrules.Peer{}
	}
	return peers[0]
}
