package yamltree

import (
	"slices"
	"sort"
)

// A matching says which old item each wanted item of a list is made from. The
// item then keeps its text and comments, wherever it stands.
type matching struct {
	old, want *Node
	sources   []int  // for each wanted item, the index of the old one, or -1
	used      []bool // for each old item, whether it is a source
}

func (m *matching) link(wanted, source int) { m.sources[wanted], m.used[source] = source, true }

// alignItems matches the items of a draft with those that they came from, and
// the items of any other list by their values. commented reports whether an old
// item has a comment.
func alignItems(old, want *Node, commented func(int) bool) alignment {
	m := matching{old, want, make([]int, len(want.entries)), make([]bool, len(old.entries))}
	replaced := want.origin != old
	for i, e := range want.entries {
		if m.sources[i] = -1; !replaced && e.from > 0 {
			m.link(i, int(e.from)-1)
		}
	}
	if slices.Contains(m.sources, -1) && slices.Contains(m.used, false) {
		if m.byValue(); replaced {
			m.byIdentity()
		}
	}
	stays := longestRise(m.sources)
	if replaced {
		m.byPosition(stays, commented)
	}

	kept := make([]*Node, len(old.entries))
	added := map[int][]entry{}
	var pending []entry
	moves := false
	for i, e := range want.entries {
		source := m.sources[i]
		if !stays[i] {
			e.from, moves = int32(source+1), moves || source >= 0 //nolint:gosec // The size limit bounds an index.
			pending = append(pending, e)
		} else if kept[source] = e.value; pending != nil {
			added[source], pending = pending, nil
		}
	}
	added[len(kept)] = pending
	a := newAlignment(kept, added)
	if a.rearranged = replaced || moves; !replaced {
		a.moved = m.used
	}
	return a
}

// byValue links equal items, in their order.
func (m *matching) byValue() {
	unused := map[string][]int{}
	for i, e := range m.old.entries {
		if !m.used[i] {
			id := e.value.Fingerprint()
			unused[id] = append(unused[id], i)
		}
	}
	for i, e := range m.want.entries {
		if m.sources[i] >= 0 {
			continue
		}
		if id := e.value.Fingerprint(); len(unused[id]) > 0 {
			m.link(i, unused[id][0])
			unused[id] = unused[id][1:]
		}
	}
}

// identity returns the field that says what a mapping in a list stands for: its
// name, or else its first field.
func identity(item *Node) (key string, value *Node) {
	if name := item.Get("name"); name != nil {
		return "name", name
	}
	if item.kind != KindMapping || item.Len() == 0 {
		return "", nil
	}
	return item.entries[0].key, item.entries[0].value
}

// byIdentity links each wanted mapping to the only unused one whose identity it has.
func (m *matching) byIdentity() {
	holders := map[[2]string][]int{}
	for i, e := range m.old.entries {
		if key, value := identity(e.value); !m.used[i] && value.Text() != "" {
			id := [2]string{key, value.text}
			holders[id] = append(holders[id], i)
		}
	}
	for i, e := range m.want.entries {
		for key, value := range e.value.Fields() {
			if found := holders[[2]string{key, value.text}]; m.sources[i] < 0 && len(found) == 1 && !m.used[found[0]] {
				m.link(i, found[0])
			}
		}
	}
}

// byPosition pairs off, in order, the items that are left between two that stay,
// so that as little text as possible changes. It never gives an old item's
// comment to what is plainly another value.
func (m *matching) byPosition(stays []bool, commented func(int) bool) {
	next := 0
	for i, e := range m.want.entries {
		if stays[i] {
			next = m.sources[i] + 1
		}
		if m.sources[i] >= 0 || next == len(m.used) || m.used[next] {
			continue
		}
		if alike(m.old.entries[next].value, e.value) || !commented(next) {
			m.link(i, next)
			stays[i] = true
		}
		next++
	}
}

// alike reports whether want looks like a changed version of the item old.
func alike(old, want *Node) bool {
	if old.kind != want.kind || old.kind != KindMapping {
		return old.kind == KindSequence && want.kind == KindSequence
	}
	key, id := identity(old)
	if same := id != nil && id.Equal(want.Get(key)); same || key == "name" {
		return same
	}
	equal := 0
	for _, e := range old.entries {
		if value := want.Get(e.key); value != nil && value.Equal(e.value) {
			equal++
		}
	}
	return 2*equal > old.Len()
}

// longestRise marks as many of the numbers as possible that are not negative
// and rise from left to right. Those items stay, and the others move around them.
func longestRise(numbers []int) []bool {
	marked := make([]bool, len(numbers))
	if slices.IsSorted(numbers) {
		for i, number := range numbers {
			marked[i] = number >= 0
		}
		return marked
	}
	lasts := []int{-1}                  // for each length, the index that ends the best rise of that length
	before := make([]int, len(numbers)) // the index before each in its rise
	for i, number := range numbers {
		if number >= 0 {
			length := sort.Search(len(lasts)-1, func(k int) bool { return numbers[lasts[k+1]] >= number })
			if before[i] = lasts[length]; length+1 == len(lasts) {
				lasts = append(lasts, 0)
			}
			lasts[length+1] = i
		}
	}
	for i := lasts[len(lasts)-1]; i >= 0; i = before[i] {
		marked[i] = true
	}
	return marked
}
