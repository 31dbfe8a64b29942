package region

import (
	"cmp"
	"slices"

	"go4.org/netipx"
)

// An Index is a growing list of boxes, in which those that touch another are found
// without a look at each. The zero Index is empty.
type Index struct {
	boxes []Box
	// hulls hold all but the latest few boxes. Each has twice as many as the next, or more.
	hulls []*hull
	held  int
}

// A hull is the smallest box around some others.
type hull struct {
	Box
	boxes  []Box
	halves [2]*hull // nil if it has few boxes
}

const fewBoxes = 16

// Add appends boxes.
func (x *Index) Add(boxes ...Box) { x.boxes = append(x.boxes, boxes...) }

// All returns the boxes in the order in which they were added.
func (x *Index) All() []Box { return slices.Clip(x.boxes) }

// Near returns the boxes that touch any of others, and how many it has looked at.
func (x *Index) Near(others []Box) (near []Box, steps int) {
	if len(x.boxes)-x.held >= fewBoxes {
		x.regroup()
	}
	scan := func(boxes []Box) {
		steps += len(boxes)
		for _, b := range boxes {
			if b.Touches(others) {
				near = append(near, b)
			}
		}
	}
	var visit func(h *hull)
	visit = func(h *hull) {
		switch steps++; {
		case !h.Touches(others):
		case h.halves[0] == nil:
			scan(h.boxes)
		default:
			visit(h.halves[0])
			visit(h.halves[1])
		}
	}
	for _, h := range x.hulls {
		visit(h)
	}
	scan(x.boxes[x.held:])
	return near, steps
}

// regroup puts the latest boxes into a hull, with those of the hulls that are not much larger.
func (x *Index) regroup() {
	for n := len(x.hulls); n > 0 && len(x.hulls[n-1].boxes) < 2*(len(x.boxes)-x.held); n-- {
		x.held, x.hulls = x.held-len(x.hulls[n-1].boxes), x.hulls[:n-1]
	}
	boxes := slices.Clone(x.boxes[x.held:])
	slices.SortFunc(boxes, func(a, b Box) int { return cmp.Or(a.Addrs.From().Compare(b.Addrs.From()), a.Span.Compare(b.Span)) })
	x.held, x.hulls = len(x.boxes), append(x.hulls, hullOf(boxes))
}

// hullOf takes boxes in the order of their first addresses.
func hullOf(boxes []Box) *hull {
	h, parts := &hull{Box: boxes[0], boxes: boxes}, boxes
	if half := len(boxes) / 2; len(boxes) > fewBoxes {
		h.halves = [2]*hull{hullOf(boxes[:half]), hullOf(boxes[half:])}
		parts = []Box{h.halves[0].Box, h.halves[1].Box}
	}
	for _, b := range parts {
		if h.Span = (Span{min(h.Span.lo, b.Span.lo), max(h.Span.hi, b.Span.hi)}); h.Addrs.To().Less(b.Addrs.To()) {
			h.Addrs = netipx.IPRangeFrom(h.Addrs.From(), b.Addrs.To())
		}
	}
	return h
}
