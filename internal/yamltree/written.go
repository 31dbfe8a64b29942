package yamltree

import "iter"

// This file is for callers that work on the text itself, such as one that hides
// credentials in it. Offsets are valid until the stream is edited.

// Written yields the fields or items of a collection as its text has them: with
// every duplicate key, and with "<<" as a key. The key of an item is "".
func (n *Node) Written() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		for _, e := range n.syntax() {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// An Extent is where a value stands in the text.
type Extent struct {
	// Before follows the colon or dash. Any anchor and tag start there.
	Before int
	// Start and End enclose the content, without quotes or a block scalar's header.
	Start, End int
	// Alias says that the text is only an alias. Aliases holds the Start of
	// each alias that leads to this value.
	Alias   bool
	Aliases []int
	// Tag is the value's tag, such as "!!str", or "".
	Tag string
	// Anchored says that the value has an anchor.
	Anchored bool
}

// Extent returns where n, a value of s, stands.
func (s *Stream) Extent(n *Node) Extent {
	e := Extent{Before: n.lead, Start: n.body, End: n.end, Alias: n.style == alias}
	if p := n.props; p != nil {
		e.Before, e.Aliases, e.Tag, e.Anchored = p.start, p.aliases, p.tag, p.anchor != ""
	}
	if n.style.quoted() {
		e.Start, e.End = e.Start+1, e.End-1
	} else if n.style.blockScalar() {
		e.Start = s.text.lineEnd(e.Start)
	}
	return e
}
