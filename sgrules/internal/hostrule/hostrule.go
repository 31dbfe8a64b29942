// Package hostrule holds what the renderers of host firewalls have in common.
package hostrule

import (
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A Rule is an ingress rule with a CIDR peer.
type Rule struct {
	Source      netip.Prefix
	Protocol    sgrules.Protocol
	From, To    int
	Description string

	entry sgrules.Entry
}

// Lines calls line for each entry. It reports every entry that no host firewall
// can express, or that line refuses.
func Lines(entries []sgrules.Entry, line func(Rule) (string, error)) ([]string, error) {
	var lines []string
	var faults errtypes.Findings
	for _, e := range entries {
		r, err := convert(e)
		if err == nil {
			var text string
			text, err = line(r)
			lines = append(lines, text)
		}
		faults = append(faults, errtypes.FindingsOf(err)...)
	}
	return lines, faults.Err()
}

func convert(e sgrules.Entry) (Rule, error) {
	if err := e.Validate(); err != nil {
		return Rule{}, err
	}
	source, isCIDR := e.Rule.Peer.CIDR()
	r := Rule{Source: source, Protocol: e.Rule.Traffic.Protocol(), Description: e.Description, entry: e}
	r.From, r.To = e.Rule.Traffic.Ports()
	switch {
	case e.Rule.Direction != sgrules.Ingress:
		return r, r.Refuse("the generated firewall filters only incoming traffic", "")
	case !isCIDR:
		return r, r.Refuse("a host firewall cannot refer to security groups or prefix lists", "give the peer as a CIDR")
	case r.Protocol == sgrules.ICMP && source.Addr().Is6(), r.Protocol == sgrules.ICMPv6 && source.Addr().Is4():
		return r, r.Refuse("the protocol and the CIDR are for different address families", "use icmp with IPv4 and icmpv6 with IPv6")
	}
	return r, nil
}

// Refuse returns the error for a rule that a format cannot express.
func (r Rule) Refuse(why, hint string) error {
	return &errtypes.Finding{
		Reason:   errtypes.Unsupported,
		Position: r.entry.Position,
		Message:  fmt.Sprintf("cannot write %s: %s", r.entry.Rule, why),
		Hint:     hint,
	}
}

// HasPorts reports whether the rule is for some, but not all, TCP or UDP ports.
func (r Rule) HasPorts() bool {
	return (r.Protocol == sgrules.TCP || r.Protocol == sgrules.UDP) && (r.From > 0 || r.To < 65535)
}

// HasType reports whether the rule is for one ICMP or ICMPv6 type.
func (r Rule) HasType() bool {
	return (r.Protocol == sgrules.ICMP || r.Protocol == sgrules.ICMPv6) && r.From >= 0
}

// Ports returns the port, or the first and last with a separator between them.
func (r Rule) Ports(separator string) string {
	if r.From == r.To {
		return fmt.Sprint(r.From)
	}
	return fmt.Sprint(r.From, separator, r.To)
}
