package sgrules

import (
	"cmp"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/printable"
)

// A Peer is the far end of a rule: a CIDR, a security group, the rule's own
// group or a prefix list. Peers are comparable. The zero Peer is not valid in a
// rule.
type Peer struct {
	kind peerKind
	cidr netip.Prefix
	id   string
}

type peerKind uint8

const (
	noPeer peerKind = iota
	selfPeer
	groupPeer
	cidrPeer
	listPeer
)

// CIDRPeer returns the peer for a range of addresses. It clears the host bits,
// as AWS does. An invalid prefix gives the zero Peer.
func CIDRPeer(cidr netip.Prefix) Peer {
	if !cidr.IsValid() {
		return Peer{}
	}
	return Peer{kind: cidrPeer, cidr: cidr.Masked()}
}

// GroupPeer returns the peer for the members of the group with this
// [Group.ID]. An empty ID gives the zero Peer.
func GroupPeer(id string) Peer { return namedPeer(groupPeer, id) }

// SelfPeer returns the peer for the members of the group that holds the rule.
func SelfPeer() Peer { return Peer{kind: selfPeer} }

// PrefixListPeer returns the peer for a managed prefix list. An empty ID gives
// the zero Peer.
func PrefixListPeer(id string) Peer { return namedPeer(listPeer, id) }

func namedPeer(kind peerKind, id string) Peer {
	if id == "" {
		return Peer{}
	}
	return Peer{kind: kind, id: id}
}

// ParseCIDR reads a CIDR and clears its host bits, as AWS does. It refuses a
// bare address, and says what to write.
func ParseCIDR(s string) (netip.Prefix, error) {
	cidr, err := netip.ParsePrefix(s)
	if err == nil {
		return cidr.Masked(), nil
	}
	hint := "write it like 203.0.113.0/24 or 2001:db8::/48"
	if addr, err := netip.ParseAddr(s); err == nil {
		hint = "write " + netip.PrefixFrom(addr, addr.BitLen()).String() + " for that one address"
	}
	return netip.Prefix{}, refuse(errtypes.InvalidValue, "", hint, "%s is not a CIDR", phrase.Quote(s))
}

// CIDR returns the peer's addresses, if it is a CIDR.
func (p Peer) CIDR() (netip.Prefix, bool) { return p.cidr, p.kind == cidrPeer }

// Group returns the ID of the group that the peer refers to, if it refers to
// one. own is the ID of the group that holds the rule, and the result for
// [SelfPeer].
func (p Peer) Group(own string) (string, bool) {
	switch p.kind {
	case selfPeer:
		return own, true
	case groupPeer:
		return p.id, true
	default:
		return "", false
	}
}

// PrefixList returns the ID of the peer's prefix list, if it is one.
func (p Peer) PrefixList() (string, bool) {
	if p.kind != listPeer {
		return "", false
	}
	return p.id, true
}

// String returns the CIDR, the ID or "self".
func (p Peer) String() string {
	switch p.kind {
	case noPeer:
		return "an unknown peer"
	case selfPeer:
		return "self"
	case cidrPeer:
		return p.cidr.String()
	default:
		return printable.Text(p.id)
	}
}

func (p Peer) compare(q Peer) int {
	return cmp.Or(cmp.Compare(p.kind, q.kind), netipx.ComparePrefix(p.cidr, q.cidr), strings.Compare(p.id, q.id))
}

// A PrefixList is what is known about a managed prefix list.
type PrefixList struct {
	// CIDRs are its entries. Nil means that they are not known, which makes
	// verdicts that depend on them unknown.
	CIDRs []netip.Prefix
	// MaxEntries is the number of rules that a reference to the list counts as in
	// the quota: the maximum size of a customer-managed list, or the weight of an
	// AWS-managed one. Zero means that it is not known.
	MaxEntries int
	// IPv6 says that it counts against the IPv6 quota.
	IPv6 bool
}
