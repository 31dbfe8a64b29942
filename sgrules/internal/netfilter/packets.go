package netfilter

import (
	"cmp"
	"net/netip"
	"slices"
	"sync"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// packets is a set that may be known only in part.
type packets struct {
	sure  []region.Box
	maybe []region.Box // includes sure
	doubt doubt        // why the two differ
}

type doubt struct {
	why string
	at  place
}

func exactly(boxes []region.Box) packets { return packets{sure: boxes, maybe: boxes} }

func (p packets) isExact() bool { return slices.Equal(p.sure, p.maybe) }

// add makes p the union of p and q. p must own its slices.
func (p *packets) add(q packets) {
	if p.doubt.why == "" && !q.isExact() {
		p.doubt = q.doubt
	}
	p.sure, p.maybe = append(p.sure, q.sure...), append(p.maybe, q.maybe...)
}

// A pile is a union of packets that grows with each rule, and that later rules look into.
type pile struct {
	sure, maybe region.Index
	doubt       doubt
}

func (p *pile) add(q packets) {
	if p.doubt.why == "" && !q.isExact() {
		p.doubt = q.doubt
	}
	p.sure.Add(q.sure...)
	p.maybe.Add(q.maybe...)
}

func notUnderstood(s statement) doubt {
	if s.word(0) == "xt" && len(s) >= 3 {
		return doubt{"the " + s.word(1) + " " + phrase.Quote(s[2].unquoted()) + " is not understood", s[0].at}
	}
	return doubt{phrase.Quote(s.String()) + " is not understood", s[0].at}
}

func bothFamilies() []netip.Prefix { return []netip.Prefix{region.IPv4(), region.IPv6()} }

// everything returns all packets. The caller must not change them.
var everything = sync.OnceValue(func() []region.Box { return region.Boxes(region.All(), bothFamilies()...) })

func protocols(numbers ...sgrules.Protocol) []region.Box {
	var boxes []region.Box
	for _, p := range numbers {
		boxes = append(boxes, region.Boxes(region.Protocols(int(p), int(p)), bothFamilies()...)...)
	}
	return boxes
}

// maxWork bounds the steps spent on one path through a ruleset, in which sets
// multiply and chains can jump to one another twice over at every level.
const maxWork = limits.MaxBytes

// Each rule, up to a number, adds to that bound, so that a long blocklist fits.
const (
	workPerRule   = 4096
	creditedRules = 50_000
)

// The costs of the operations that take longer than comparing two boxes.
const (
	costOfRule  = 256
	costOfValue = 32
	costOfEntry = 64
	costOfSweep = 16 // for each box
)

// A budget does set arithmetic until it has done too much, or meets an error.
type budget struct {
	in   place // of the chain that it is being spent on
	work int
	err  error
}

func tooLarge(in place) error {
	return collect.Fault(input.TooLarge, in.file.At(0, 0), "the ruleset expands beyond the size limit", "give only the table that filters input")
}

func (e *budget) fail(err error) { e.err = cmp.Or(e.err, err) }

// spend accounts for work, and reports whether to go on.
func (e *budget) spend(steps int) bool {
	if e.work += steps; e.work > maxWork && e.err == nil {
		e.fail(tooLarge(e.in))
	}
	return e.err == nil
}

// fewBoxes is how many boxes are compared with each of many others, sooner than sweep those.
const fewBoxes = 8

// near returns the boxes of an index that may matter to p.
func (e *budget) near(index *region.Index, p packets) []region.Box {
	if len(p.maybe) > fewBoxes {
		return index.All()
	}
	boxes, steps := index.Near(p.maybe)
	e.spend(steps)
	return boxes
}

func (e *budget) minus(keep, cut []region.Box) []region.Box {
	if len(keep) > 0 && len(keep) <= fewBoxes && e.spend(len(cut)) { // Most rules have nothing to do with most drops.
		var near []region.Box
		for _, c := range cut {
			if c.Touches(keep) {
				near = append(near, c)
			}
		}
		cut = near
	}
	if len(keep) == 0 || len(cut) == 0 {
		return keep
	}
	if !e.spend(costOfSweep * (len(keep) + len(cut))) {
		return nil
	}
	rest, err := region.Subtract(keep, cut)
	e.fail(err)
	e.spend(costOfSweep * len(rest))
	return rest
}

func (e *budget) intersect(a, b []region.Box) []region.Box {
	if len(a) > 64 && len(b) > 64 { // Two sweeps take less time than every pair.
		return e.minus(a, e.minus(a, b))
	}
	if !e.spend(len(a) * len(b)) {
		return nil
	}
	var shared []region.Box
	for _, x := range a {
		for _, y := range b {
			if box, ok := x.Intersect(y); ok && e.spend(costOfSweep) {
				shared = append(shared, box)
			}
		}
	}
	return shared
}

// both returns the packets that are in p and in q.
func (e *budget) both(p, q packets) packets {
	sure := e.intersect(p.sure, q.sure)
	if p.isExact() {
		if q.isExact() {
			return exactly(sure)
		}
		p.doubt = q.doubt
	}
	return packets{sure, e.intersect(p.maybe, q.maybe), p.doubt}
}

// without returns the packets that are in p and not in q.
func (e *budget) without(p, q packets) packets {
	if p.isExact() {
		if q.isExact() {
			return exactly(e.minus(p.sure, q.sure))
		}
		p.doubt = q.doubt
	}
	return packets{e.minus(p.sure, q.maybe), e.minus(p.maybe, q.sure), p.doubt}
}

func (e *budget) entries(boxes []region.Box, at place, comment string) []sgrules.Entry {
	if len(boxes) == 0 {
		return nil
	}
	var entries []sgrules.Entry
	position := at.position()
	for _, b := range boxes {
		for _, piece := range b.Span.Pieces() {
			for _, cidr := range b.Addrs.Prefixes() {
				if !e.spend(costOfEntry) {
					return nil
				}
				rule := sgrules.Rule{Traffic: sgrules.Traffic(piece), Peer: sgrules.CIDRPeer(cidr)}
				entries = append(entries, sgrules.Entry{Rule: rule, Description: comment, Position: position})
			}
		}
	}
	return entries
}
