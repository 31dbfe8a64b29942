package yamledit

import (
	"slices"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
)

func (s source) lineStarts() []int {
	starts := []int{0}
	for i := s.lineEnd(0); i < len(s); i = s.lineEnd(i) {
		i += s.breakAt(i)
		starts = append(starts, i)
	}
	return starts
}

// position returns the line and column of one offset. For many, use a gazetteer.
func (s source) position(offset int) errtypes.Position {
	g := gazetteer{src: s}
	return g.position(offset)
}

// A gazetteer turns offsets into lines and columns.
type gazetteer struct {
	src    source
	file   string
	starts []int

	// The last answer. Counting on from it keeps many positions on one long
	// line, as in compact JSON, from taking quadratic time.
	offset int
	last   errtypes.Position
}

func (g *gazetteer) position(offset int) errtypes.Position {
	if g.starts == nil {
		g.starts = g.src.lineStarts()
	}
	line, _ := slices.BinarySearch(g.starts, offset+1)
	if line != g.last.Line {
		g.offset, g.last = g.starts[line-1], errtypes.Position{File: g.file, Line: line, Column: 1}
	}
	if offset >= g.offset {
		g.last.Column += utf8.RuneCount(g.src[g.offset:offset])
	} else {
		g.last.Column -= utf8.RuneCount(g.src[offset:g.offset])
	}
	g.offset = offset
	return g.last
}
