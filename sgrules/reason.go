package sgrules

import (
	"cmp"
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
)

// The reasons that only this package and its format packages report.
const (
	ReasonFlowBlocked     errtypes.Reason = "FlowBlocked"             // the rules stop a required flow
	ReasonFlowUnknown     errtypes.Reason = "FlowUnknown"             // the rules may or may not admit a required flow
	ReasonNoAddresses     errtypes.Reason = "NoAddresses"             // flows are left out, because a role has no CIDRs
	ReasonPortsIgnored    errtypes.Reason = faults.ReasonPortsIgnored // a rule gives ports that AWS ignores, and so opens more
	ReasonOpenToWorld     errtypes.Reason = "OpenToWorld"             // anybody can reach an administrative port
	ReasonWrongFamily     errtypes.Reason = "WrongFamily"             // ICMP with an IPv6 range, or ICMPv6 with an IPv4 range
	ReasonOverQuota       errtypes.Reason = "OverQuota"               // more rules than the quota allows
	ReasonQuotaUnknown    errtypes.Reason = "QuotaUnknown"            // the size of a prefix list is needed to count the rules
	ReasonHairpin         errtypes.Reason = "Hairpin"                 // a target calls its own load balancer
	ReasonPublicAddress   errtypes.Reason = "PublicAddress"           // a group reference cannot match traffic between public addresses
	ReasonUnwrappedPods   errtypes.Reason = "UnwrappedPods"           // packets between nodes carry pod addresses
	ReasonHostBits        errtypes.Reason = faults.ReasonHostBits     // a CIDR has bits set after its prefix, which are dropped
	ReasonOptionalBlocked errtypes.Reason = "OptionalBlocked"         // the rules stop a flow that most, but not all, clusters need
)

// CheckRules describes the rules of this package and its format packages.
func CheckRules() []errtypes.RuleInfo { return faults.Rules.All() }

func refuse(reason errtypes.Reason, field, hint, format string, args ...any) *errtypes.Finding {
	return &errtypes.Finding{Reason: reason, Field: field, Message: fmt.Sprintf(format, args...), Hint: hint}
}

func warn(rule *errtypes.RuleInfo, field, hint, format string, args ...any) errtypes.Finding {
	return warnAt(errtypes.Position{}, rule, field, hint, format, args...)
}

func warnAt(at errtypes.Position, rule *errtypes.RuleInfo, field, hint, format string, args ...any) errtypes.Finding {
	f := collect.Fault(rule, at, fmt.Sprintf(format, args...), hint)
	f.Severity, f.Field = errtypes.Warning, field
	return *f
}

// under returns the findings of err, with this rule for those that have none.
func under(rule *errtypes.RuleInfo, err error) errtypes.Findings {
	fs := errtypes.FindingsOf(err)
	for i := range fs {
		fs[i].Rule = cmp.Or(fs[i].Rule, rule.Rule)
	}
	return fs
}

// list joins the first few items for a message, and counts the rest.
func list[T any](items []T) string { return phrase.List(items, 16) }
