package sgrules

import (
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A Change is traffic that one version of a group admits and the other does not.
type Change struct {
	Direction Direction
	Traffic   Traffic
	Peers     []Peer
	// Unsure says that the other version may admit it after all, through an
	// unknown rule or a prefix list whose entries are not known.
	Unsure bool
}

// String returns text such as "ingress udp 30000-32767 from 203.0.113.0/24".
func (c Change) String() string {
	return c.Direction.String() + " " + c.Traffic.String() + " " + c.Direction.preposition() + " " + list(c.Peers)
}

// A TrafficDiff is what a change of rules does to traffic.
type TrafficDiff struct{ Lost, Gained []Change }

// DiffTrafficOptions are the options of [DiffTraffic].
type DiffTrafficOptions struct {
	// PrefixLists holds what is known about prefix lists, by ID.
	PrefixLists map[string]PrefixList
	// VPC holds the CIDRs that contain the members of all groups. A rule that
	// admits all of them also covers a group reference. The default is all of IPv4.
	VPC []netip.Prefix
}

// DiffTraffic returns the traffic that is lost and gained when have becomes
// want. Splitting, merging or respelling rules changes no traffic. To name the
// required flows among what is lost, use [Report.LostSince].
func DiffTraffic(have, want Group, opts DiffTrafficOptions) (TrafficDiff, error) {
	if f := cidrFault("vpc", opts.VPC); f != nil {
		return TrafficDiff{}, f
	}
	if len(opts.VPC) == 0 {
		opts.VPC = []netip.Prefix{region.IPv4()}
	}
	have, want = comparablePair(have, want)
	removed, added := onlyIn(have, want), onlyIn(want, have)
	var diff TrafficDiff
	d := differ{opts: opts, seats: map[Peer]netip.Addr{}, seated: map[netip.Addr]Peer{}, nextSeat: netip.IPv4Unspecified()}
	for _, d.direction = range []Direction{Ingress, Egress} {
		diff.Lost = append(diff.Lost, d.changes(removed, want)...)
		diff.Gained = append(diff.Gained, d.changes(added, have)...)
	}
	if d.err != nil {
		return TrafficDiff{}, d.err
	}
	return diff, nil
}

// A differ compares rules on two planes. One is that of real addresses. On the
// other, each peer whose addresses are not known has a made-up one, its seat.
type differ struct {
	algebra
	opts      DiffTrafficOptions
	direction Direction
	seats     map[Peer]netip.Addr
	seated    map[netip.Addr]Peer
	nextSeat  netip.Addr
}

// planes holds some rules as boxes.
type planes struct {
	addresses     []region.Box
	groups, lists []region.Box // by seat
}

// changes returns the traffic of entries that other does not admit.
func (d *differ) changes(entries []Entry, other Group) []Change {
	var mine, sure, maybe planes
	for _, e := range entries {
		d.place(&mine, e.Rule)
	}
	for _, e := range other.Rules {
		d.place(&sure, e.Rule)
	}
	for _, u := range other.Unknown {
		if !u.GroupsOnly {
			d.place(&maybe, u.Rule)
		} else if u.Rule.Direction == d.direction {
			maybe.groups = append(maybe.groups, region.Boxes(u.Rule.Traffic.span(), region.IPv4())...)
		}
	}
	world := []netip.Prefix{region.IPv4(), region.IPv6()}
	byAddress := d.minus(mine.addresses, sure.addresses)
	bySeat := slices.Concat(
		d.minus(mine.groups, sure.groups, d.throughout(d.opts.VPC, mine.groups, sure.addresses)),
		d.minus(mine.lists, sure.lists, d.throughout(world, mine.lists, sure.addresses)))

	anyList := everywhere(slices.Concat(sure.lists, maybe.lists))
	return slices.Concat(
		d.describe(byAddress, slices.Concat(maybe.addresses, anyList), addressPeers),
		d.describe(bySeat, slices.Concat(maybe.groups, anyList, everywhere(maybe.addresses)), d.seatPeers))
}

func (d *differ) place(p *planes, r Rule) {
	if r.Direction != d.direction || r.Traffic == (Traffic{}) {
		return
	}
	span := r.Traffic.span()
	switch known := d.opts.PrefixLists[r.Peer.id].CIDRs; {
	case r.Peer.kind == noPeer:
		p.addresses = append(p.addresses, region.Boxes(span, region.IPv4(), region.IPv6())...)
	case r.Peer.kind == cidrPeer:
		p.addresses = append(p.addresses, region.Boxes(span, r.Peer.cidr)...)
	case r.Peer.kind != listPeer:
		p.groups = append(p.groups, region.Box{Span: span, Addrs: d.seat(r.Peer)})
	case known != nil && cidrFault("", known) == nil:
		p.addresses = append(p.addresses, region.Boxes(span, known...)...)
	default:
		p.lists = append(p.lists, region.Box{Span: span, Addrs: d.seat(r.Peer)})
	}
}

func (d *differ) seat(p Peer) netipx.IPRange {
	addr, ok := d.seats[p]
	if !ok {
		addr, d.nextSeat = d.nextSeat, d.nextSeat.Next()
		d.seats[p], d.seated[addr] = addr, p
	}
	return netipx.IPRangeFrom(addr, addr)
}

// throughout returns, for every seat, the traffic of asked that admitted covers
// for all of cidrs.
func (d *differ) throughout(cidrs []netip.Prefix, asked, admitted []region.Box) []region.Box {
	traffic := d.minus(region.Flatten(asked))
	var area []region.Box
	for _, b := range traffic {
		area = append(area, region.Boxes(b.Span, cidrs...)...)
	}
	return everywhere(d.minus(traffic, region.Flatten(d.minus(area, admitted))))
}

// everywhere stretches boxes over every address, and so over every seat.
func everywhere(boxes []region.Box) []region.Box {
	var wide []region.Box
	for _, b := range boxes {
		wide = append(wide, region.Boxes(b.Span, region.IPv4(), region.IPv6())...)
	}
	return wide
}

// describe turns boxes into changes, which are unsure where they meet doubts.
func (d *differ) describe(boxes, doubts []region.Box, peers func(*netipx.IPSet) []Peer) []Change {
	sure, unsure := boxes, []region.Box(nil)
	if len(doubts) > 0 {
		sure = d.minus(boxes, doubts)
		unsure = d.minus(boxes, sure)
	}
	var changes []Change
	for _, band := range region.Bands(sure) {
		changes = append(changes, Change{d.direction, Traffic(band.Span), peers(band.Addrs), false})
	}
	for _, band := range region.Bands(unsure) {
		changes = append(changes, Change{d.direction, Traffic(band.Span), peers(band.Addrs), true})
	}
	return changes
}

func addressPeers(set *netipx.IPSet) []Peer { return cidrPeers(set.Prefixes()) }

func (d *differ) seatPeers(set *netipx.IPSet) []Peer {
	var peers []Peer
	for _, r := range set.Ranges() {
		for addr := r.From(); r.Contains(addr); addr = addr.Next() {
			peers = append(peers, d.seated[addr])
		}
	}
	slices.SortFunc(peers, Peer.compare)
	return peers
}
