// Package region is set arithmetic on packets. A packet is a point in a plane
// whose axes are the peer's address and a traffic number: eight bits of
// protocol, then sixteen of port, or of ICMP type and code. Every rule is a box
// in that plane.
package region

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"go4.org/netipx"
)

// The widths, on the traffic axis, of one ICMP type and of one protocol.
const (
	PerType     = 1 << 8
	PerProtocol = 1 << 16
)

// A Span is a half-open interval of traffic numbers. The zero Span is empty.
type Span struct{ lo, hi uint32 }

// All returns the span of every protocol.
func All() Span { return Protocols(0, 255) }

// Protocols returns the span of the protocols from first to last.
func Protocols(first, last int) Span {
	return span(first*PerProtocol, (last+1)*PerProtocol)
}

// Ports returns the span of one protocol's ports from first to last.
func Ports(protocol, first, last int) Span {
	return span(protocol*PerProtocol+first, protocol*PerProtocol+last+1)
}

func span(lo, hi int) Span {
	if lo >= hi {
		return Span{}
	}
	return Span{uint32(lo), uint32(hi)} //nolint:gosec // Traffic numbers have 24 bits.
}

// Bounds returns the first and the last number of a span that is not empty.
func (s Span) Bounds() (first, last int) { return int(s.lo), int(s.hi) - 1 }

// Empty reports whether s holds nothing.
func (s Span) Empty() bool { return s.lo >= s.hi }

// Intersect returns what s and t share.
func (s Span) Intersect(t Span) Span { return span(int(max(s.lo, t.lo)), int(min(s.hi, t.hi))) }

// Compare orders spans by their start, then their end.
func (s Span) Compare(t Span) int { return cmp.Or(cmp.Compare(s.lo, t.lo), cmp.Compare(s.hi, t.hi)) }

// Pieces cuts s where a person would: into whole protocols, ports of one
// protocol, whole ICMP types and codes of one type.
func (s Span) Pieces() []Span {
	var pieces []Span
	for _, p := range s.cut(PerProtocol) {
		if protocol := p.lo / PerProtocol; p.hi-p.lo < PerProtocol && (protocol == 1 || protocol == 58) {
			pieces = append(pieces, p.cut(PerType)...)
		} else {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// cut returns the whole units in s, and what is left before and after them.
func (s Span) cut(unit uint32) []Span {
	start := min((s.lo+unit-1)/unit*unit, s.hi)
	end := max(s.hi/unit*unit, start)
	return slices.DeleteFunc([]Span{{s.lo, start}, {start, end}, {end, s.hi}}, Span.Empty)
}

// A Box is some traffic to or from a range of addresses.
type Box struct {
	Span  Span
	Addrs netipx.IPRange
}

// Intersect returns what b and c share, and whether that is anything.
func (b Box) Intersect(c Box) (Box, bool) {
	s := b.Span.Intersect(c.Span)
	if s.Empty() {
		return Box{}, false
	}
	from, to := b.Addrs.From(), b.Addrs.To()
	if from.Less(c.Addrs.From()) {
		from = c.Addrs.From()
	}
	if c.Addrs.To().Less(to) {
		to = c.Addrs.To()
	}
	return Box{s, netipx.IPRangeFrom(from, to)}, !to.Less(from)
}

// Touches reports whether b shares anything with any of the boxes.
func (b Box) Touches(boxes []Box) bool {
	return slices.ContainsFunc(boxes, func(c Box) bool {
		_, ok := b.Intersect(c)
		return ok
	})
}

// IPv4 returns the prefix of every IPv4 address.
func IPv4() netip.Prefix { return netip.PrefixFrom(netip.IPv4Unspecified(), 0) }

// IPv6 returns the prefix of every IPv6 address.
func IPv6() netip.Prefix { return netip.PrefixFrom(netip.IPv6Unspecified(), 0) }

// Boxes returns a box of s for each prefix.
func Boxes(s Span, prefixes ...netip.Prefix) []Box {
	boxes := make([]Box, len(prefixes))
	for i, p := range prefixes {
		boxes[i] = Box{s, netipx.RangeOfPrefix(p)}
	}
	return boxes
}

// Flatten forgets the addresses of boxes, by giving them all the same one.
func Flatten(boxes []Box) []Box {
	one := netipx.IPRangeFrom(netip.IPv4Unspecified(), netip.IPv4Unspecified())
	flat := make([]Box, len(boxes))
	for i, b := range boxes {
		flat[i] = Box{b.Span, one}
	}
	return flat
}

// A Band is one piece of traffic with all the addresses that it concerns.
type Band struct {
	Span  Span
	Addrs *netipx.IPSet
}

// Bands gathers boxes by piece of traffic, in order.
func Bands(boxes []Box) []Band {
	sets := map[Span]*netipx.IPSetBuilder{}
	for _, b := range boxes {
		for _, piece := range b.Span.Pieces() {
			if sets[piece] == nil {
				sets[piece] = new(netipx.IPSetBuilder)
			}
			sets[piece].AddRange(b.Addrs)
		}
	}
	bands := make([]Band, 0, len(sets))
	for _, piece := range slices.SortedFunc(maps.Keys(sets), Span.Compare) {
		set, _ := sets[piece].IPSet() // It fails only on an invalid range, and a box has none.
		bands = append(bands, Band{piece, set})
	}
	return bands
}
