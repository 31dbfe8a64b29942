package yamltree

import (
	"slices"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
)

func (s buffer) lineStarts() []int {
	starts := []int{0}
	for i := s.lineEnd(0); i < len(s); i = s.lineEnd(i) {
		i += s.breakAt(i)
		starts = append(starts, i)
	}
	return starts
}

// position returns the line and column of one offset. For many, use a gazetteer.
func (s buffer) position(offset int) errtypes.Position {
	g := gazetteer{src: s}
	return g.position(offset)
}

// A gazetteer turns offsets into lines and columns.
type gazetteer struct {
	src  buffer
	file string

	// Made when first needed.
	starts []int // the offset of each line
	counts []int // the characters before each stride of the text
}

// stride bounds the bytes that one answer counts through. Compact JSON is all
// one line, so counting from the start of the line would take quadratic time.
const stride = 256

func (g *gazetteer) position(offset int) errtypes.Position {
	if g.starts == nil {
		g.starts, g.counts = g.src.lineStarts(), []int{0}
		for part := range slices.Chunk(g.src, stride) {
			g.counts = append(g.counts, g.counts[len(g.counts)-1]+part.characters())
		}
	}
	line, _ := slices.BinarySearch(g.starts, offset+1)
	return errtypes.Position{File: g.file, Line: line, Column: 1 + g.charactersBefore(offset) - g.charactersBefore(g.starts[line-1])}
}

func (g *gazetteer) charactersBefore(offset int) int {
	return g.counts[offset/stride] + g.src[offset-offset%stride:offset].characters()
}

// characters counts the characters that start in s.
func (s buffer) characters() int {
	n := 0
	for _, c := range s {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}
