package region

import (
	"cmp"
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/clustercfg/clustercfg/internal/input"
)

// MaxBoxes bounds a result. n rules that each open one port to everybody, with
// n that each open everything to one address, leave n² holes; this many boxes
// take about as much memory as the largest input.
const MaxBoxes = 1 << 20

// Subtract returns, as disjoint boxes, the points that are in keep and not in
// cut. It sweeps along the addresses with a segment tree over the traffic, so
// n boxes in and k out take O((n+k) log n) time.
func Subtract(keep, cut []Box) ([]Box, error) {
	if len(keep) == 0 {
		return nil, nil
	}
	s := newSweep(keep, cut)
	for _, e := range s.events(keep, cut) {
		if s.step(e); s.closed > MaxBoxes {
			return nil, input.TooLarge.Finding("the rules cut the traffic into more than a million pieces", "ask about fewer ports or addresses, or merge rules")
		}
	}
	return s.out, nil
}

// An edge lies just before an address, or just past the last one of a family.
type edge struct {
	addr netip.Addr
	past bool
}

func (e edge) compare(f edge) int {
	if c := e.addr.Compare(f.addr); c != 0 || e.past == f.past {
		return c
	}
	if e.past {
		return 1
	}
	return -1
}

// before returns the last address that lies before the edge.
func (e edge) before() netip.Addr {
	if e.past {
		return e.addr
	}
	return e.addr.Prev()
}

// An event is the start or the end of a box that covers the cells lo to hi.
type event struct {
	at        edge
	lo, hi    int
	keep, cut int
}

// A run is a longest row of cells that are in the result since some address.
type run struct {
	lo    int
	since edge
}

type sweep struct {
	marks  []uint32 // cell i is the traffic from marks[i] to marks[i+1]
	tree   tree
	open   []run // by the cell that follows the run
	closed int
	out    []Box
}

func newSweep(keep, cut []Box) *sweep {
	marks := make([]uint32, 0, 2*(len(keep)+len(cut)))
	for _, boxes := range [][]Box{keep, cut} {
		for _, b := range boxes {
			marks = append(marks, b.Span.lo, b.Span.hi)
		}
	}
	slices.Sort(marks)
	marks = slices.Compact(marks)
	return &sweep{marks: marks, tree: newTree(max(len(marks)-1, 1)), open: make([]run, len(marks))}
}

func (s *sweep) events(keep, cut []Box) []event {
	events := make([]event, 0, 2*(len(keep)+len(cut)))
	add := func(b Box, keep, cut int) {
		if b.Span.Empty() {
			return
		}
		lo, _ := slices.BinarySearch(s.marks, b.Span.lo)
		hi, _ := slices.BinarySearch(s.marks, b.Span.hi)
		end := edge{addr: b.Addrs.To().Next()}
		if !end.addr.IsValid() {
			end = edge{b.Addrs.To(), true}
		}
		events = append(events, event{edge{addr: b.Addrs.From()}, lo, hi, keep, cut}, event{end, lo, hi, -keep, -cut})
	}
	for _, b := range keep {
		add(b, 1, 0)
	}
	for _, b := range cut {
		add(b, 0, 1)
	}
	// At one edge, what shrinks the result goes first, so that no run opens only to close again.
	slices.SortFunc(events, func(a, b event) int {
		return cmp.Or(a.at.compare(b.at), cmp.Compare(a.keep-a.cut, b.keep-b.cut))
	})
	return events
}

// step applies e. If that changes the result, it closes the runs that e touches
// and opens the ones that take their place.
func (s *sweep) step(e event) {
	t := &s.tree
	was := t.total()
	if t.add(e.lo, e.hi, e.keep, e.cut); t.total() == was {
		return
	}
	t.add(e.lo, e.hi, -e.keep, -e.cut)
	start := e.lo
	for _, hi := range t.runs(max(e.lo-1, 0), e.hi) {
		start = min(start, s.open[hi].lo)
		s.close(hi, e.at)
	}
	t.add(e.lo, e.hi, e.keep, e.cut)
	for lo, hi := range t.runs(start, e.hi) {
		s.open[hi] = run{lo, e.at}
	}
}

func (s *sweep) close(hi int, at edge) {
	s.closed++
	if r := s.open[hi]; r.since != at {
		s.out = append(s.out, Box{Span{s.marks[r.lo], s.marks[hi]}, netipx.IPRangeFrom(r.since.addr, at.before())})
	}
}
