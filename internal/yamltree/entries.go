package yamltree

import (
	"maps"
	"slices"
	"sort"
)

// indexFrom is the size from which a mapping is worth indexing.
const indexFrom = 16

// pieceLen bounds the entries that one insertion or removal shifts.
const pieceLen = 128

// pieces hold the entries of a long draft while entries are inserted or removed
// in its middle. In one slice, each of those would shift all that follows.
type pieces struct {
	parts [][]entry
	ends  []int // the number of entries up to the end of each part
	found int   // the index of the key that was last searched for, which is often the next too
}

func split(entries []entry) *pieces {
	p := &pieces{}
	for part := range slices.Chunk(entries, pieceLen) {
		p.parts, p.ends = append(p.parts, part), append(p.ends, p.len()+len(part))
	}
	return p
}

func (p *pieces) len() int {
	if len(p.ends) == 0 {
		return 0
	}
	return p.ends[len(p.ends)-1]
}

// find returns the part that has the entry with index i, and its index there.
// The index after the last entry is in the last part.
func (p *pieces) find(i int) (part, index int) {
	part, _ = slices.BinarySearch(p.ends, i+1)
	part = min(part, len(p.parts)-1)
	return part, i - p.ends[part] + len(p.parts[part])
}

// replace puts added in the place of that many entries, at most one, at index i.
func (p *pieces) replace(i, removed int, added []entry) {
	k, j := p.find(i)
	part := slices.Replace(p.parts[k], j, j+removed, added...)
	p.parts[k] = part
	for l := k; l < len(p.ends); l++ {
		p.ends[l] += len(added) - removed
	}
	if half := len(part) / 2; half > pieceLen {
		p.parts = slices.Replace(p.parts, k, k+1, part[:half:half], part[half:])
		p.ends = slices.Insert(p.ends, k, p.ends[k]-len(part)+half)
	}
}

// A swap is the one entry in which a copy of a collection differs from it. Most edits change
// one entry of each collection on their way, and so need not copy or compare the others.
type swap struct {
	index int
	entry
}

// swapped returns a copy of the collection n with e as the entry with index i.
func (n *Node) swapped(i int, e entry) *Node {
	changed := *n
	changed.entries, changed.swap = n.all(), &swap{i, e}
	return &changed
}

// with returns a draft of the collection n in which the entry with index i has that value.
func (n *Node) with(i int, value *Node) *Node {
	if !n.mutable && n.origin == nil {
		d := n.swapped(i, *n.at(i))
		d.mutable, d.sharedIndex, d.origin, d.swap.value = true, true, n, value
		return d
	}
	if n.swap == nil || n.swap.index != i {
		n = n.draft()
	}
	n.at(i).value = value
	return n
}

// unswap gives n entries of its own.
func (n *Node) unswap() {
	if n.swap == nil {
		return
	}
	n.entries = slices.Clone(n.entries)
	n.entries[n.swap.index], n.swap = n.swap.entry, nil
	if n.origin != nil {
		n.number()
	}
}

// number ties each entry of a new draft to that of its origin.
func (n *Node) number() {
	for i := range n.entries {
		n.entries[i].from = int32(i + 1)
	}
}

// Len returns the number of items or fields.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	if n.locate(); n.pieces != nil {
		return n.pieces.len()
	}
	return len(n.entries)
}

// at returns the entry with index i, which Len or find has shown to exist.
func (n *Node) at(i int) *entry {
	if n.swap != nil && n.swap.index == i {
		return &n.swap.entry
	}
	if n.pieces == nil {
		return &n.entries[i]
	}
	part, index := n.pieces.find(i)
	return &n.pieces.parts[part][index]
}

// all returns the entries, which it first puts in one slice of their own.
func (n *Node) all() []entry {
	n.locate()
	if n.unswap(); n.pieces != nil {
		n.entries, n.pieces = slices.Concat(n.pieces.parts...), nil
	}
	return n.entries
}

// settle gives every draft at or below n its entries in one slice. The planner needs that.
func (n *Node) settle() {
	if n.mutable {
		for _, e := range n.all() {
			e.value.settle()
		}
	}
}

// replace puts added in the place of that many entries, at most one, at index i.
func (n *Node) replace(i, removed int, added ...entry) {
	if n.pieces == nil && len(n.entries)-i > 2*pieceLen {
		n.entries, n.pieces = nil, split(n.entries)
	}
	if n.pieces != nil {
		n.pieces.replace(i, removed, added)
	} else {
		n.entries = slices.Replace(n.entries, i, i+removed, added...)
	}
}

// find returns the index of key in a mapping's entries, or -1.
func (n *Node) find(key string) int {
	if n.Kind() != KindMapping {
		return -1
	}
	if n.locate(); n.index != nil {
		rank, ok := n.index[key]
		switch {
		case !ok:
			return -1
		case rank < n.Len() && n.at(rank).key == key:
			return rank
		}
		if p := n.pieces; p != nil && p.found < p.len() && n.at(p.found).key == key {
			return p.found
		}
		i := sort.Search(min(rank, n.Len()), func(i int) bool { return n.index[n.at(i).key] >= rank })
		if n.pieces != nil {
			n.pieces.found = i
		}
		return i
	}
	entries := n.entries // A swap keeps the key.
	if n.pieces != nil {
		entries = n.all()
	}
	for i := range entries {
		if entries[i].key == key {
			return i
		}
	}
	return -1
}

// put adds e to a mapping, in the place of an entry with its key if there is one.
func (n *Node) put(e entry) {
	if i := n.find(e.key); i >= 0 {
		*n.at(i) = e
		return
	}
	if n.replace(n.Len(), 0, e); n.index == nil {
		n.reindex()
	} else {
		n.ownIndex()[e.key] = n.index[n.at(n.Len()-2).key] + 1
	}
}

// remove takes out the entry with index i.
func (n *Node) remove(i int) {
	delete(n.ownIndex(), n.at(i).key)
	if n.replace(i, 1); n.Len() == 0 {
		n.index = nil
	}
}

// rename gives the entry with index i a key that the mapping lacks.
func (n *Node) rename(i int, key string) {
	e := n.at(i)
	if index := n.ownIndex(); index != nil {
		index[key] = index[e.key]
		delete(index, e.key)
	}
	e.key, e.moved = key, false
}

// ownIndex returns the index for a change. A draft shares its origin's until then.
func (n *Node) ownIndex() map[string]int {
	if n.sharedIndex {
		n.index, n.sharedIndex = maps.Clone(n.index), false
	}
	return n.index
}

func (n *Node) reindex() {
	n.index, n.sharedIndex = nil, false
	if n.kind == KindMapping && n.Len() >= indexFrom {
		n.index = make(map[string]int, n.Len())
		for i, e := range n.all() {
			n.index[e.key] = i
		}
	}
}

// draft returns a version of the collection n that may be changed.
func (n *Node) draft() *Node {
	if n.unswap(); n.mutable {
		return n
	}
	n.locate()
	d := *n
	d.mutable, d.sharedIndex, d.entries = true, true, slices.Clone(n.entries)
	if d.origin == nil {
		d.origin = n
		d.number()
	}
	return &d
}
