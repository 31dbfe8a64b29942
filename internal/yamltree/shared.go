package yamltree

import "slices"

// Shared runs edits that reach all the users of an anchor. Each Set, Delete and so on
// is made where its target is written, even if its path leads through an alias or a
// "<<". It takes effect at once, so that the next one sees what it did to the aliases.
// If edits fails, the stream is put back.
func (s *Stream) Shared(edits func() error) error {
	if s.draft != nil {
		return s.Document(0).Breaks(RuleSharedAnchor, "an edit of shared values cannot be part of an edit that leaves them alone", "make it before or after that edit")
	}
	defer func(was bool) { s.shared = was }(s.shared)
	s.shared = true
	return s.InSteps(edits)
}

// edit makes one change at p. ofValue says that it changes the value there, and not
// the entry that holds it.
func (p Place) edit(ofValue bool, change func(Place) error) error {
	return EditAll([]*Stream{p.stream}, func() (err error) {
		if p.stream.shared {
			if p, err = p.written(ofValue); err != nil {
				return err
			}
		}
		return change(p)
	})
}

// written returns the place at which the text spells out the entry at p or, with
// ofValue, its value.
func (p Place) written(ofValue bool) (Place, error) {
	if err := p.Unique(); err != nil || p.parent == nil {
		return p, err
	}
	parent, err := p.parent.written(true)
	p.parent = &parent
	e := p.entryUnder(p.stream.root)
	switch {
	case err != nil || e == nil:
	case e.value.style == alias && ofValue:
		i := slices.IndexFunc(p.stream.anchors, func(a *properties) bool { return slices.Contains(a.aliases, e.value.body) })
		anchor := p.stream.anchors[i]
		return p.search(anchor.start, func(other entry) bool { return other.value.props == anchor })
	case e.merged:
		return p.search(e.start, func(other entry) bool { return other.value == e.value })
	}
	return p, err
}

// search returns the place of the wanted entry, which covers the offset, in the
// document of p.
func (p Place) search(offset int, wanted func(entry) bool) (Place, error) {
	at, _ := p.Steps()
	for n := at.Node(); ; {
		entries := n.syntax()
		i := slices.IndexFunc(entries, func(e entry) bool { return e.start <= offset && offset < e.value.end })
		if i < 0 || n.style == alias || entries[i].merge {
			return p, p.Breaks(RuleUnsupportedLayout, "no path leads to where the shared value is written", "give it a key of its own")
		}
		if at, n = at.child(n, i, entries[i]), entries[i].value; wanted(entries[i]) {
			return at, nil
		}
	}
}

// equalAsWritten is like Equal, but lets the aliases and merged fields that the
// draft want leaves alone take on the new value of their anchor.
func (n *Node) equalAsWritten(want *Node) bool {
	switch {
	case n.style == alias && want.style == alias && want.origin == nil:
		return true
	case n.kind != want.kind || n.text != want.text:
		return false
	case n.kind != KindMapping:
		return slices.EqualFunc(n.all(), want.all(), func(a, b entry) bool { return a.value.equalAsWritten(b.value) })
	}
	for _, e := range n.all() {
		wanted := want.find(e.key)
		inherited := e.merged && (wanted < 0 || want.at(wanted).merged)
		if !inherited && (wanted < 0 || !e.value.equalAsWritten(want.at(wanted).value)) {
			return false
		}
	}
	return !slices.ContainsFunc(want.all(), func(e entry) bool { return !e.merged && n.find(e.key) < 0 })
}
