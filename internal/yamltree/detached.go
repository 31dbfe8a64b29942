package yamltree

import (
	"bytes"
	"slices"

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
	refusal := func() error {
		return p.Breaks(RuleUnsupportedLayout, "the edit cannot be written into this mapping where it stands", "")
	}
	switch {
	case n == nil || n.style != block && n.style != flow || p.stream.sharesAnchors(span{n.start(), n.end}):
		return outer.Nest(n.JSON(), source.Holder{
			At:      func(int, int) errtypes.Position { return p.Position() },
			Replace: func([]byte) ([]byte, error) { return nil, refusal() },
		})
	case n.style == flow:
		return outer.Slice(n.body, n.end), nil
	}

	// Spaces stand in for the dashes before the first key.
	text := buffer(outer.Content())
	start := text.lineStart(n.body)
	lines, indent := outer.Slice(start, text.nextLine(n.end)), n.body-start
	blank := []byte(spaces(indent))
	return lines.Nest(slices.Concat(blank, lines.Content()[indent:]), source.Holder{
		At: lines.At,
		Replace: func(data []byte) ([]byte, error) {
			if !bytes.HasPrefix(data, blank) {
				return nil, refusal()
			}
			return slices.Concat(text[start:n.body], data[indent:]), nil
		},
		Splice: func(edit errtypes.Splice) (errtypes.Splice, error) {
			if edit.Start < indent {
				return edit, refusal()
			}
			return edit, nil
		},
	})
}

// sharesAnchors reports whether an alias leads into a part of the text, or out of it.
func (s *Stream) sharesAnchors(part span) bool {
	inside := func(offset int) bool { return part.start <= offset && offset < part.end }
	return slices.ContainsFunc(s.anchors, func(a *properties) bool {
		return slices.ContainsFunc(a.aliases, func(offset int) bool { return inside(offset) != inside(a.start) })
	})
}
