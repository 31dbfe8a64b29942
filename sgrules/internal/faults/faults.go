// Package faults holds the rules that the readers of several formats share. They stand
// here because package sgrules, which lists them, cannot import its readers.
package faults

import (
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// Rules gathers these rules, and those of package sgrules.
var Rules collect.Rules

// Package sgrules exports and documents these reasons.
const (
	ReasonHostBits     errtypes.Reason = "HostBits"
	ReasonPortsIgnored errtypes.Reason = "PortsIgnored"
)

// The rules.
var (
	ChainLoop = Rules.Add(errtypes.RuleInfo{
		Rule: "firewall/chain-loop", Reason: errtypes.Cycle,
		Summary: "A firewall chain jumps back to itself.",
		Detail:  "The kernel refuses the ruleset.",
		Bad:     Ruleset("jump input"),
		Good:    Ruleset("tcp dport 22 accept"),
	})
	MissingChain = Rules.Add(errtypes.RuleInfo{
		Rule: "firewall/missing-chain", Reason: errtypes.NotFound,
		Summary: "A firewall rule jumps to a chain that does not exist.",
		Detail:  "The kernel refuses the ruleset.",
		Bad:     Ruleset("jump ssh"),
		Good:    Ruleset("tcp dport 22 accept"),
	})
	Summary = Rules.Add(errtypes.RuleInfo{
		Rule: "firewall/not-a-ruleset", Reason: errtypes.Unsupported,
		Summary: "The file is a summary of a firewall, such as the output of ufw status.",
		Detail:  "A summary leaves out rules that decide what passes. Give the output of nft list ruleset or iptables-save.",
		Bad:     errtypes.Example{"firewall.txt": "Status: active\n"},
		Good:    Ruleset("tcp dport 22 accept"),
	})
	Syntax = Rules.Add(errtypes.RuleInfo{
		Rule: "firewall/syntax", Reason: errtypes.Syntax,
		Summary: "A firewall file is not well formed.",
		Bad:     Ruleset("tcp dport 22 accept }"),
		Good:    Ruleset("tcp dport 22 accept"),
	})
	DuplicateGroup = Rules.Add(errtypes.RuleInfo{
		Rule: "sg/duplicate-group", Reason: errtypes.Duplicate,
		Summary: "A security group is given twice.",
		Bad:     Files([]string{Group("sg-1", ""), Group("sg-1", "")}),
		Good:    Files([]string{Group("sg-1", ""), Group("sg-2", "")}),
	})
	HostBits = Rules.Add(errtypes.RuleInfo{
		Rule: "sg/host-bits", Reason: ReasonHostBits,
		Summary: "A CIDR has bits set after its prefix, so it covers more than the address that it shows.",
		Detail:  "10.1.2.3/8 means 10.0.0.0/8. Write /32 for one address.",
		Bad:     Groups(Permission("tcp", 443, 443, "10.1.2.3/8")),
		Good:    Groups(Permission("tcp", 443, 443, "10.1.2.3/32")),
	})
	InvalidRule = Rules.Add(errtypes.RuleInfo{
		Rule: "sg/invalid-rule", Reason: errtypes.InvalidValue,
		Summary: "A security group or rule has a value that AWS refuses.",
		Bad:     Groups(Permission("tcp", 443, 80, "10.0.0.0/16")),
		Good:    Groups(Permission("tcp", 80, 443, "10.0.0.0/16")),
	})
	MalformedJSON = Rules.Add(errtypes.RuleInfo{
		Rule: "sg/malformed-json", Reason: errtypes.Syntax,
		Summary: "The JSON of security groups is not well formed, lacks a key or has a value of the wrong type.",
		Bad:     Groups(Permission("tcp", 6443, 6443, "10.0.0.0/16") + ","),
		Good:    Groups(Permission("tcp", 6443, 6443, "10.0.0.0/16")),
	})
	PortsIgnored = Rules.Add(errtypes.RuleInfo{
		Rule: "sg/ports-ignored", Reason: ReasonPortsIgnored,
		Summary: "A rule gives ports that AWS ignores, and so opens more than it says.",
		Detail:  "Only TCP and UDP rules can be limited by port.",
		Bad:     Groups(Permission("-1", 443, 443, "10.0.0.0/16")),
		Good:    Groups(Permission("tcp", 443, 443, "10.0.0.0/16")),
	})
	UnsupportedVersion = Rules.Add(errtypes.RuleInfo{
		Rule: "sg/unsupported-version", Reason: errtypes.UnsupportedVersion,
		Summary: "A Terraform plan or state has a format version that cannot be read.",
		Bad:     stateExample("2.0"),
		Good:    stateExample("1.0"),
	})
)

// CheckHostBits returns a warning for each CIDR that has bits set after its prefix.
func CheckHostBits(field string, cidrs ...netip.Prefix) errtypes.Findings {
	var fs errtypes.Findings
	for _, p := range cidrs {
		if p.IsValid() && p != p.Masked() {
			f := HostBits.Finding(fmt.Sprintf("%s means all of %s", p, p.Masked()),
				fmt.Sprintf("write that, or %s for one address", netip.PrefixFrom(p.Addr(), p.Addr().BitLen())))
			f.Severity, f.Field = errtypes.Warning, field
			fs = append(fs, *f)
		}
	}
	return fs
}
