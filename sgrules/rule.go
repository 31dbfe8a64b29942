package sgrules

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
)

// A Direction says whether a rule applies to incoming or outgoing traffic.
type Direction uint8

// The two directions.
const (
	Ingress Direction = iota
	Egress
)

// String returns "ingress" or "egress".
func (d Direction) String() string {
	if d == Egress {
		return "egress"
	}
	return "ingress"
}

func (d Direction) preposition() string {
	if d == Egress {
		return "to"
	}
	return "from"
}

// A Rule admits some traffic from, or to, one peer. It holds only the fields by
// which AWS identifies a rule, in normal form, so rules compare with == and can
// be map keys.
type Rule struct {
	Direction Direction
	Traffic   Traffic
	Peer      Peer
}

// String returns text such as "ingress tcp 443 from 10.0.0.0/16".
func (r Rule) String() string {
	return strings.Join([]string{r.Direction.String(), r.Traffic.String(), r.Direction.preposition(), r.Peer.String()}, " ")
}

func (r Rule) compare(s Rule) int {
	if c := cmp.Or(cmp.Compare(r.Direction, s.Direction), r.Traffic.span().Compare(s.Traffic.span())); c != 0 {
		return c
	}
	return r.Peer.compare(s.Peer)
}

// An Entry is a Rule plus its description and position.
type Entry struct {
	Rule        Rule
	Description string
	// Address is that of the Terraform resource that holds the rule, if there is one.
	Address string
	// Position is where a reader found the rule.
	Position errtypes.Position
}

// label returns the rule with its Terraform address, for a message.
func (e Entry) label() string {
	if e.Address == "" {
		return e.Rule.String()
	}
	return e.Rule.String() + " (" + e.Address + ")"
}

// Validate refuses an entry that AWS would refuse.
func (e Entry) Validate() error {
	f := e.fault()
	if f == nil {
		return nil
	}
	f.Position, f.Rule = e.Position, faults.InvalidRule.Rule
	return f
}

func (e Entry) fault() *errtypes.Finding {
	switch r := e.Rule; {
	case r.Direction > Egress:
		return refuse(errtypes.InvalidValue, "direction", "", "%d is neither Ingress nor Egress", r.Direction)
	case r.Traffic == Traffic{}:
		return refuse(errtypes.Required, "traffic", "", "the rule has no traffic")
	case !r.Traffic.fitsRule():
		return refuse(errtypes.Unsupported, "traffic", "", "one rule cannot express %s", r.Traffic)
	case r.Peer == Peer{}:
		return refuse(errtypes.Required, "peer", "", "the rule for %s has no peer", r.Traffic)
	}
	return descriptionFault("description", e.Description)
}

const (
	maxDescription   = 255
	descriptionMarks = "._-:/()#,@[]+=&;{}!$*"
)

func descriptionFault(field, s string) *errtypes.Finding {
	for _, r := range s {
		plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == ' '
		if !plain && !strings.ContainsRune(descriptionMarks, r) {
			return refuse(errtypes.InvalidValue, field, "use ASCII letters, digits, spaces and "+descriptionMarks, "AWS refuses %s in %s", strconv.QuoteRune(r), phrase.Quote(s))
		}
	}
	if len(s) > maxDescription {
		return refuse(errtypes.OutOfRange, field, "", "has %d characters, and AWS's limit is %d", len(s), maxDescription)
	}
	return nil
}

// An UnknownRule stands for rules that may exist but that the input does not
// fully specify, such as those of a Terraform plan with values known only after
// apply. It can make a verdict unknown, and never makes one allowed.
type UnknownRule struct {
	// Rule is the widest rule that these could be. A zero Peer means any peer.
	Rule Rule
	// GroupsOnly narrows a zero Peer to any security group.
	GroupsOnly bool
	// Why says what is not known.
	Why      string
	Position errtypes.Position
}
