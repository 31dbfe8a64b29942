package yamltree

import (
	"slices"
	"sort"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// Detached returns the mapping at p, such as an item of a List, as a text that parses
// alone. Its positions and edits map into the stream's, until the stream is edited.
// A mapping that shares values with others through an anchor is written out as JSON,
// which stands at p as a whole and takes no edit.
func (p Place) Detached() (*source.Text, error) {
	if err := p.Expect(KindMapping); err != nil {
		return nil, err
	}
	n, outer := p.Node(), p.stream.Source()
	switch {
	case n == nil || n.style != block && n.style != flow || p.stream.sharesAnchors(span{n.start(), n.end}):
		return outer.Nest(n.JSON(), source.Holder{At: func(int, int) errtypes.Position { return p.Position() }})
	case n.style == flow:
		return outer.Slice(n.body, n.end), nil
	}

	// Spaces stand in for the dashes before the first key.
	text := buffer(outer.Content())
	start := text.lineStart(n.body)
	lines, indent := outer.Slice(start, text.nextLine(n.end)), n.body-start
	return lines.Nest(slices.Concat([]byte(spaces(indent)), lines.Content()[indent:]), source.Holder{
		At: lines.At,
		Splice: func(edit errtypes.Splice) (errtypes.Splice, error) {
			if edit.Start < indent {
				return edit, p.Breaks(RuleUnsupportedLayout, "the edit cannot be written into this mapping where it stands", "")
			}
			return edit, nil
		},
	})
}

// A link is one end of the tie between an anchor and an alias, with the offset of the other.
type link struct{ at, other int }

// sharesAnchors reports whether an alias leads into a part of the text, or out of it.
func (s *Stream) sharesAnchors(part span) bool {
	m := s.memo
	m.Lock()
	defer m.Unlock()
	if m.links == nil {
		m.links = []link{}
		for _, anchor := range s.anchors {
			for _, alias := range anchor.aliases {
				m.links = append(m.links, link{anchor.start, alias}, link{alias, anchor.start})
			}
		}
		slices.SortFunc(m.links, func(a, b link) int { return a.at - b.at })
	}
	from := func(offset int) int {
		return sort.Search(len(m.links), func(i int) bool { return m.links[i].at >= offset })
	}
	return slices.ContainsFunc(m.links[from(part.start):from(part.end)], func(l link) bool { return l.other < part.start || l.other >= part.end })
}
