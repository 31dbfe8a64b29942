package sgrules

import (
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/printable"
)

// A Verdict says whether traffic gets through.
type Verdict uint8

const (
	// Unknown means that the rules prove neither that all of the traffic passes nor
	// that any of it is blocked. It is the zero value.
	Unknown Verdict = iota
	// Allowed means that all of the traffic passes, from every source.
	Allowed
	// Blocked means that at least some of it is stopped.
	Blocked
)

// String returns "unknown", "allowed" or "blocked".
func (v Verdict) String() string {
	switch v {
	case Allowed:
		return "allowed"
	case Blocked:
		return "blocked"
	default:
		return "unknown"
	}
}

// A Layer is one of the filters on a packet's way.
type Layer uint8

// The layers, in the order in which a packet meets them.
const (
	GroupEgress  Layer = iota // the egress rules of the sender's groups
	GroupIngress              // the ingress rules of the receiver's groups
	HostFirewall              // the receiver's own firewall
)

// String returns "security group egress", "security group ingress" or "host
// firewall".
func (l Layer) String() string {
	if l == HostFirewall {
		return "host firewall"
	}
	return "security group " + l.direction().String()
}

func (l Layer) direction() Direction {
	if l == GroupEgress {
		return Egress
	}
	return Ingress
}

// A Result says whether traffic gets through, and which rules decide that. Each
// layer is judged on all of the traffic, even if an earlier layer blocks it, so
// one result lists the gaps of all layers.
type Result struct {
	Verdict Verdict
	// Matches holds the rules that admit the traffic, or part of it. Where one
	// rule is enough for a layer, only that one is listed.
	Matches []Match
	// Gaps holds the traffic that is or may be blocked. It is empty if and only if
	// the verdict is Allowed.
	Gaps []Gap
}

// A Match is a rule that admits traffic.
type Match struct {
	Layer Layer
	// Owner names the group or the chain that holds the rule.
	Owner string
	Entry Entry
}

// String returns text such as "nodes: ingress tcp 443 from 10.0.0.0/16".
func (m Match) String() string { return printable.Text(m.Owner) + ": " + m.Entry.Rule.String() }

// A Gap is traffic that one layer stops, or may stop.
type Gap struct {
	// Verdict is Blocked or Unknown.
	Verdict Verdict
	Layer   Layer
	Traffic Traffic
	// Addresses are the sources concerned or, for GroupEgress, the
	// destinations. They are nil if the endpoint gave no Addresses.
	Addresses []netip.Prefix
	// Owner names the groups or the chain, as in "the group nodes
	// (aws_security_group.nodes)". It is empty for a chain without a name.
	Owner string
	// Why says what is not known, if the verdict is Unknown.
	Why string
	// Position is that of the rule that drops the traffic or is not fully
	// known, or else that of the group or chain that lacks a rule.
	Position errtypes.Position
}

// String returns text such as "host firewall blocks udp 53 from 10.0.0.0/16".
func (g Gap) String() string { return g.about(g.what()) }

func (g Gap) about(traffic string) string {
	if g.Verdict == Blocked {
		return fmt.Sprintf("%s blocks %s", g.Layer, traffic)
	}
	return fmt.Sprintf("%s may block %s: %s", g.Layer, traffic, g.Why)
}

func (g Gap) what() string {
	if len(g.Addresses) == 0 {
		return g.Traffic.String()
	}
	return g.Traffic.String() + " " + g.Layer.direction().preposition() + " " + list(g.Addresses)
}

// describeGaps returns the part of a message that lists each gap once, and
// names the owner of the first.
func describeGaps(gaps []Gap) string {
	var texts []string
	seen := map[string]bool{}
	for rest := gaps; len(rest) > 0; {
		first := rest[0]
		var traffic []string
		for ; len(rest) > 0 && rest[0].Verdict == first.Verdict && rest[0].Layer == first.Layer && rest[0].Why == first.Why; rest = rest[1:] {
			if text := rest[0].String(); !seen[text] {
				seen[text], traffic = true, append(traffic, rest[0].what())
			}
		}
		if len(traffic) > 0 {
			texts = append(texts, first.about(list(traffic)))
		}
	}
	if gaps[0].Owner == "" {
		return list(texts)
	}
	return list(texts) + "; see " + gaps[0].Owner
}
