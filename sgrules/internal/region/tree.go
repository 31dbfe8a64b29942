package region

import "iter"

// A tree is a segment tree over a row of cells. It counts the boxes of each
// kind that cover a cell. A cell is a hit if some box keeps it and none cuts it.
type tree struct {
	cells int
	nodes []node
}

type node struct {
	keep, cut int // boxes that cover the whole node
	gone      int // cells that are cut at this node or below
	hits      int // cells that are hits, judging by this node and those below
}

func newTree(cells int) tree { return tree{cells, make([]node, 4*cells)} }

// total returns the number of hits.
func (t *tree) total() int { return t.nodes[1].hits }

// add changes the counts of the cells from lo up to hi.
func (t *tree) add(lo, hi, keep, cut int) {
	var visit func(i, l, r int)
	visit = func(i, l, r int) {
		if hi <= l || r <= lo {
			return
		}
		n := &t.nodes[i]
		if lo <= l && r <= hi {
			n.keep += keep
			n.cut += cut
		} else {
			visit(2*i, l, (l+r)/2)
			visit(2*i+1, (l+r)/2, r)
		}
		n.gone, n.hits = 0, 0
		if r-l > 1 {
			left, right := t.nodes[2*i], t.nodes[2*i+1]
			n.gone, n.hits = left.gone+right.gone, left.hits+right.hits
		}
		if n.cut > 0 {
			n.gone, n.hits = r-l, 0
		} else if n.keep > 0 {
			n.hits = r - l - n.gone
		}
	}
	visit(1, 0, t.cells)
}

// next returns the first cell at or after from that is a hit, or that is not.
// It returns the number of cells if there is none.
func (t *tree) next(from int, hit bool) int {
	var visit func(i, l, r int, kept bool) int
	visit = func(i, l, r int, kept bool) int {
		if r <= from {
			return t.cells
		}
		n := t.nodes[i]
		hits := n.hits
		if kept {
			hits = r - l - n.gone
		}
		if hits == 0 || hits == r-l {
			if hit == (hits > 0) {
				return max(l, from)
			}
			return t.cells
		}
		kept = kept || n.keep > 0
		if found := visit(2*i, l, (l+r)/2, kept); found < t.cells {
			return found
		}
		return visit(2*i+1, (l+r)/2, r, kept)
	}
	return visit(1, 0, t.cells, false)
}

// runs yields the rows of hits that have a cell from first to last. A row is
// followed to its end, but starts no earlier than first.
func (t *tree) runs(first, last int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := t.next(first, true); lo <= last && lo < t.cells; {
			hi := t.next(lo, false)
			if !yield(lo, hi) {
				return
			}
			lo = t.next(hi, true)
		}
	}
}
