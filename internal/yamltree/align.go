package yamltree

// An alignment says what becomes of each written entry of a collection.
type alignment struct {
	kept    []*Node // the value wanted for each entry; nil if the entry goes or moves
	hunks   []hunk
	renamed map[string]string // the new key for an old one

	rearranged bool   // a list that is replaced as a whole, or in which an item moves
	moved      []bool // which of the items that are not kept move; nil if the list is replaced
}

// A hunk replaces the written entries from one index up to another. Either side
// may be empty.
type hunk struct {
	from, to int
	added    []entry  // in a list, one that moves here has its from set
	texts    []string // for each added entry; a moved item has its old text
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
			a.hunks = append(a.hunks, hunk{from, i, added[i], make([]string, len(added[i]))})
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
