package sgrules

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// MarshalText returns the same text as [Traffic.String].
func (t Traffic) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// widePattern matches traffic that no single rule can express: several protocols,
// ICMP types, or codes of one type.
var widePattern = lazy.Regexp(`^(protocols|icmp|icmpv6) (?:(\d{1,3})/)?(\d{1,3})-(\d{1,3})$`)

// UnmarshalText reads what [ParseTraffic] reads, and all that [Traffic.String] writes.
func (t *Traffic) UnmarshalText(text []byte) error {
	if t == nil {
		return refuse(errtypes.Required, "", "", "the traffic is nil")
	}
	parsed, err := ParseTraffic(string(text))
	if m := widePattern().FindStringSubmatch(string(text)); m != nil {
		parsed = wideTraffic(m[1], m[2], m[3], m[4])
	}
	if err != nil && parsed.String() != string(text) {
		return err
	}
	*t = parsed
	return nil
}

func wideTraffic(name, icmpType, from, to string) Traffic {
	kind, _ := strconv.Atoi(icmpType) // The pattern admits only digits.
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(to)
	switch p, _ := ParseProtocol(name); {
	case max(kind, last) > 255:
		return Traffic{}
	case !p.hasTypes():
		return Traffic(region.Protocols(first, last))
	case icmpType == "":
		return Traffic(region.Ports(int(p), first*region.PerType, (last+1)*region.PerType-1))
	default:
		return Traffic(region.Ports(int(p), kind*region.PerType+first, kind*region.PerType+last))
	}
}

// MarshalText returns the same text as [Peer.String]. An ID that would be read back
// as another kind of peer starts with "group:" or "prefix-list:".
func (p Peer) MarshalText() ([]byte, error) {
	switch {
	case p.id == "":
		return []byte(p.String()), nil
	case parsePeer(p.id) == p:
		return []byte(p.id), nil
	case p.kind == listPeer:
		return []byte("prefix-list:" + p.id), nil
	}
	return []byte("group:" + p.id), nil
}

// UnmarshalText reads what [Peer.MarshalText] writes.
func (p *Peer) UnmarshalText(text []byte) error {
	if p == nil {
		return refuse(errtypes.Required, "", "", "the peer is nil")
	}
	*p = parsePeer(string(text))
	return nil
}

func parsePeer(s string) Peer {
	cidr, err := netip.ParsePrefix(s)
	switch kind, id, _ := strings.Cut(s, ":"); {
	case err == nil:
		return CIDRPeer(cidr)
	case s == SelfPeer().String():
		return SelfPeer()
	case s == Peer{}.String():
		return Peer{}
	case kind == "group":
		return GroupPeer(id)
	case kind == "prefix-list":
		return PrefixListPeer(id)
	case strings.HasPrefix(s, "pl-"):
		return PrefixListPeer(s)
	}
	return GroupPeer(s)
}
