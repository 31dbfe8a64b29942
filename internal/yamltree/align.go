package yamltree

// An alignment says what becomes of each written entry of a collection.
type alignment struct {
	kept    []*Node // the value wanted for each entry; nil if the entry goes
	hunks   []hunk
	renamed map[string]string // the new key for an old one
}

// A hunk replaces the written entries from one index up to another. Either side
// may be empty.
type hunk struct {
	from, to int
	added    []entry
}

// newAlignment gathers the hunks. added maps the index of a kept entry, or the
// number of entries, to what is put before it.
func newAlignment(kept []*Node, added map[int][]entry) alignment {
	a := alignment{kept: kept}
	from := 0
	for i := 0; i <= len(kept); i++ {
		if i < len(kept) && kept[i] == nil {
			continue
		}
		if from < i || len(added[i]) > 0 {
			a.hunks = append(a.hunks, hunk{from, i, added[i]})
		}
		from = i + 1
	}
	return a
}

// alignFields matches fields by key. New ones go last, which is after any "<<".
func alignFields(old, want *Node) alignment {
	written := old.syntax()
	kept := make([]*Node, len(written))
	has := make(map[string]bool, len(written))
	renamed := renames(old, want)
	for _, key := range renamed {
		has[key] = true
	}
	for i, e := range written {
		if e.merge {
			kept[i] = e.value
			continue
		}
		now, wanted := old.entries[old.find(e.key)], want.Get(e.key)
		if key, ok := renamed[e.key]; ok {
			kept[i] = want.Get(key)
			continue
		}
		switch {
		case wanted == nil, has[e.key] && (want.dedupe || !now.repeated):
		case now.merged && !now.value.Equal(wanted): // a later << hides this entry, so it has to move below it
		case now.merged, now.start != e.start && !want.dedupe:
			kept[i] = e.value
		default:
			kept[i] = wanted
		}
		has[e.key] = has[e.key] || kept[i] != nil
	}
	var added []entry
	for _, e := range want.entries {
		_, gone := renamed[e.key]
		if now := old.Get(e.key); !has[e.key] && (gone || now == nil || !now.Equal(e.value)) {
			added = append(added, e)
		}
	}
	a := newAlignment(kept, map[int][]entry{len(written): added})
	a.renamed = renamed
	return a
}

// renames maps each key of old that [Place.Rename] changed to its key in want.
func renames(old, want *Node) map[string]string {
	if want.origin != old {
		return nil
	}
	renamed := map[string]string{}
	for _, e := range want.entries {
		if e.from == 0 {
			continue
		}
		if was := old.entries[e.from-1]; was.key != e.key && !was.merged {
			renamed[was.key] = e.key
		}
	}
	return renamed
}

// alignItems matches the items of a draft with those that they came from, and
// the items of any other list by their values.
func alignItems(old, want *Node) alignment {
	var sources []int
	if want.origin == old {
		sources = make([]int, len(want.entries))
		for i, e := range want.entries {
			sources[i] = int(e.from) - 1
		}
	} else {
		sources = matchItems(old, want)
	}
	kept := make([]*Node, len(old.entries))
	added := map[int][]entry{}
	pending := 0
	for i, buffer := range sources {
		if buffer < 0 {
			continue
		}
		kept[buffer] = want.entries[i].value
		if pending < i {
			added[buffer] = want.entries[pending:i]
		}
		pending = i + 1
	}
	added[len(kept)] = want.entries[pending:]
	return newAlignment(kept, added)
}

// matchItems returns, for each wanted item, the index of the old item to make
// it from, or -1. The indexes rise. Equal items are matched first; those left
// between two matches are paired off in order.
func matchItems(old, want *Node) []int {
	unused := map[string][]int{}
	for i, e := range old.entries {
		id := e.value.Fingerprint()
		unused[id] = append(unused[id], i)
	}
	sources := make([]int, len(want.entries))
	next := 0
	for i, e := range want.entries {
		id := e.value.Fingerprint()
		candidates := unused[id]
		for len(candidates) > 0 && candidates[0] < next {
			candidates = candidates[1:]
		}
		if sources[i], unused[id] = -1, candidates; len(candidates) > 0 {
			sources[i], next = candidates[0], candidates[0]+1
		}
	}

	matched := make([]bool, len(old.entries))
	for _, buffer := range sources {
		if buffer >= 0 {
			matched[buffer] = true
		}
	}
	next = 0
	for i := range sources {
		if sources[i] < 0 && next < len(matched) && !matched[next] {
			sources[i] = next
		}
		next = max(next, sources[i]+1)
	}
	return sources
}
