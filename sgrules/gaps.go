package sgrules

import (
	"slices"

	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// algebra chains subtractions and keeps the first error.
type algebra struct{ err error }

func (a *algebra) minus(keep []region.Box, cut ...[]region.Box) []region.Box {
	if a.err != nil {
		return nil
	}
	var rest []region.Box
	rest, a.err = region.Subtract(keep, slices.Concat(cut...))
	return rest
}

// gaps returns what the filter does not surely admit.
func (f *filter) gaps() ([]Gap, error) {
	if f.settled {
		return nil, nil
	}
	var a algebra
	sure, maybe := f.sure, boxesOf(f.doubts)
	if drops := boxesOf(f.drops); len(drops) > 0 {
		sure, maybe = a.minus(sure, drops), a.minus(maybe, drops)
	}
	unproven := a.minus(f.asked, sure)
	var blocked []region.Box
	if len(f.far.Addresses) > 0 {
		if blocked = unproven; len(maybe) > 0 {
			blocked = a.minus(unproven, maybe)
		}
	} else {
		// The machines may be anywhere in the range, so traffic is blocked
		// only if it is for all of the range.
		unproven = region.Flatten(unproven)
		blocked = a.minus(unproven, region.Flatten(maybe), region.Flatten(sure))
	}
	var unknown []region.Box
	if len(maybe) > 0 || len(f.far.Addresses) == 0 {
		unknown = a.minus(unproven, blocked)
	}
	return slices.Concat(f.describe(Blocked, blocked, f.drops), f.describe(Unknown, unknown, f.doubts)), a.err
}

func boxesOf(notes []note) []region.Box {
	boxes := make([]region.Box, len(notes))
	for i, n := range notes {
		boxes[i] = n.box
	}
	return boxes
}

// describe turns boxes into gaps, each pointing at the first note about it.
func (f *filter) describe(verdict Verdict, boxes []region.Box, notes []note) []Gap {
	var gaps []Gap
	budget := region.MaxBoxes // Searching the notes for every gap must not take quadratic time.
	for _, band := range region.Bands(boxes) {
		gap := Gap{Verdict: verdict, Layer: f.layer, Traffic: Traffic(band.Span), Owner: f.owner, Position: f.position}
		exact := len(f.far.Addresses) > 0
		if exact {
			gap.Addresses = band.Addrs.Prefixes()
		}
		i := slices.IndexFunc(notes[:min(len(notes), budget)], func(n note) bool {
			if !gap.Traffic.overlaps(Traffic(n.box.Span)) {
				return false
			}
			if exact {
				return band.Addrs.OverlapsRange(n.box.Addrs)
			}
			// A drop for part of the range need not be what stops these machines.
			return verdict == Unknown || n.box.Addrs == f.asked[0].Addrs
		})
		budget = max(budget-len(notes), 0)
		switch {
		case i >= 0:
			gap.Why, gap.Position = notes[i].why, notes[i].position
		case verdict == Unknown && exact:
			gap.Why = "some rules are not fully known"
		case verdict == Unknown:
			gap.Why = "the rules admit it for some addresses only, and the machines' addresses are not known"
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
