package source

import (
	"bytes"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
)

// stride bounds the bytes that one position counts through. Compact JSON is all
// one line, so counting from the start of the line would take quadratic time.
const stride = 256

// A lineIndex turns offsets into lines and columns. As in an editor, a line
// ends at LF, CRLF or a lone CR.
type lineIndex struct {
	starts []int32 // the offset of each line
	counts []int32 // the characters before each stride of the text
}

//nolint:gosec // The size limit keeps offsets far below 2^31.
func (s *Text) lines() *lineIndex {
	s.indexOnce.Do(func() {
		x := lineIndex{starts: make([]int32, 1, 1+bytes.Count(s.text, []byte("\n"))), counts: []int32{0}}
		for i, c := range s.text {
			if c == '\n' || c == '\r' && (i+1 == len(s.text) || s.text[i+1] != '\n') {
				x.starts = append(x.starts, int32(i+1))
			}
		}
		for part := range slices.Chunk(s.text, stride) {
			x.counts = append(x.counts, x.counts[len(x.counts)-1]+int32(characters(part)))
		}
		s.index = x
	})
	return &s.index
}

// Position returns where an offset in the text stands in the outermost file.
func (s *Text) Position(offset int) errtypes.Position {
	return s.At(s.LineColumn(offset))
}

// LineColumn returns the line and column of an offset within this text alone.
func (s *Text) LineColumn(offset int) (line, column int) {
	x := s.lines()
	line, _ = slices.BinarySearch(x.starts, int32(offset+1)) //nolint:gosec // See lines.
	before := func(offset int) int {
		return int(x.counts[offset/stride]) + characters(s.text[offset-offset%stride:offset])
	}
	return line, 1 + before(offset) - before(int(x.starts[line-1]))
}

// Offset is the reverse of LineColumn. A position that the text does not have
// gives the nearest offset in its line, or in the text.
func (s *Text) Offset(line, column int) int {
	x := s.lines()
	if line > len(x.starts) {
		return len(s.text)
	}
	line = max(line, 1)
	start, end := int(x.starts[line-1]), len(s.text)
	if line < len(x.starts) {
		end = int(x.starts[line]) - 1
	}
	offset := start + sort.Search(end-start, func(i int) bool {
		_, c := s.LineColumn(start + i)
		return c >= column
	})
	for offset < end && !utf8.RuneStart(s.text[offset]) {
		offset++
	}
	return offset
}

// At returns where a line and column of this text stand in the outermost file.
// Either may be 0 for "not known", so At(0, 0) stands for the whole source.
func (s *Text) At(line, column int) errtypes.Position {
	if s.outer != nil {
		return s.holder.At(line, column)
	}
	return errtypes.Position{File: s.name, Line: line, Column: column}
}

// characters counts the characters that start in text.
func characters(text []byte) int {
	n := 0
	for _, c := range text {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}
