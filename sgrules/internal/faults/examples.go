package faults

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Permission returns an item of IpPermissions, for a CIDR, a group or a prefix list.
func Permission(protocol string, from, to int, peer string) string {
	list, key := "IpRanges", "CidrIp"
	if strings.HasPrefix(peer, "sg-") {
		list, key = "UserIdGroupPairs", "GroupId"
	} else if strings.HasPrefix(peer, "pl-") {
		list, key = "PrefixListIds", "PrefixListId"
	}
	return fmt.Sprintf(`    {"IpProtocol": %q, "FromPort": %d, "ToPort": %d, %q: [{%q: %q}]}`, protocol, from, to, list, key, peer)
}

// All returns the item that admits everything from a peer.
func All(peer string) string { return Permission("-1", -1, -1, peer) }

// Group returns a group with these ingress permissions, which lets everything out.
func Group(id, permissions string) string {
	return fmt.Sprintf("  {\"GroupId\": %q, \"IpPermissions\": [\n%s\n  ], \"IpPermissionsEgress\": [\n%s\n  ]}", id, permissions, All("0.0.0.0/0"))
}

// Files returns the example for a rule: a file of groups, and any lines of .clustercfg.yaml.
func Files(groups []string, settings ...string) errtypes.Example {
	example := errtypes.Example{"groups.json": "{\"SecurityGroups\": [\n" + strings.Join(groups, ",\n") + "\n]}\n"}
	if len(settings) > 0 {
		example[".clustercfg.yaml"] = "version: 1\n" + strings.Join(settings, "\n") + "\n"
	}
	return example
}

// Groups is [Files] for one group, sg-1.
func Groups(permissions string, settings ...string) errtypes.Example {
	return Files([]string{Group("sg-1", permissions)}, settings...)
}

// Ruleset returns the example of a host firewall with one rule.
func Ruleset(rule string) errtypes.Example {
	return errtypes.Example{"node.nft": "flush ruleset\ntable inet filter {\n  chain input {\n    type filter hook input priority 0; policy drop;\n    " + rule + "\n  }\n}\n"}
}

// Command returns the example of a group that admits everything from its members and
// from the VPC, with these flags for "sg check".
func Command(flags string) errtypes.Example {
	example := Groups(All("sg-1") + ",\n" + All("10.0.0.0/16"))
	example["command"] = "clustercfg sg check -f groups.json --vpc-cidr 10.0.0.0/16 " + flags
	return example
}

func stateExample(version string) errtypes.Example {
	return errtypes.Example{
		"state.json": `{"format_version": "` + version + `", "values": {"root_module": {"resources": [
  {"address": "aws_security_group.nodes", "mode": "managed", "type": "aws_security_group", "values": {"id": "sg-1"}}
]}}}` + "\n",
		"command": "clustercfg check --sg state.json",
	}
}
