package source

import (
	"bytes"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
)

// stride bounds the bytes that one position counts through. Compact JSON is all
// one line, so counting from the start of the line would take quadratic time.
const stride = 256

// A lineIndex turns offsets into lines and columns. Each part is built when it is first needed.
type lineIndex struct {
	startsOnce, countsOnce sync.Once
	starts, counts         []int32
}

// lineStarts returns the offset of each line. As in an editor, a line ends at LF, CRLF or a lone CR.
//
//nolint:gosec // The size limit keeps offsets far below 2^31.
func (s *Text) lineStarts() []int32 {
	x := &s.index
	x.startsOnce.Do(func() {
		x.starts = make([]int32, 1, 1+bytes.Count(s.text, []byte("\n")))
		for _, end := range []byte("\n\r") {
			for at := 0; ; {
				i := bytes.IndexByte(s.text[at:], end)
				if i < 0 {
					break
				}
				if at += i + 1; end == '\n' || at == len(s.text) || s.text[at] != '\n' {
					x.starts = append(x.starts, int32(at))
				}
			}
		}
		slices.Sort(x.starts)
	})
	return x.starts
}

// charactersIn counts the characters between two offsets.
func (s *Text) charactersIn(start, end int) int {
	if end-start <= stride {
		return characters(s.text[start:end])
	}
	x := &s.index
	x.countsOnce.Do(func() {
		x.counts = []int32{0} // the characters before each stride of the text
		for part := range slices.Chunk(s.text, stride) {
			x.counts = append(x.counts, x.counts[len(x.counts)-1]+int32(characters(part))) //nolint:gosec // See lineStarts.
		}
	})
	before := func(offset int) int {
		return int(x.counts[offset/stride]) + characters(s.text[offset-offset%stride:offset])
	}
	return before(end) - before(start)
}

// Position returns where an offset in the text stands in the outermost file.
func (s *Text) Position(offset int) errtypes.Position {
	return s.At(s.LineColumn(offset))
}

// LineColumn returns the line and column of an offset within this text alone.
func (s *Text) LineColumn(offset int) (line, column int) {
	starts := s.lineStarts()
	line, _ = slices.BinarySearch(starts, int32(offset+1)) //nolint:gosec // See lineStarts.
	return line, 1 + s.charactersIn(int(starts[line-1]), offset)
}

// Offset is the reverse of LineColumn. A position that the text does not have
// gives the nearest offset in its line, or in the text.
func (s *Text) Offset(line, column int) int {
	starts := s.lineStarts()
	if line > len(starts) {
		return len(s.text)
	}
	line = max(line, 1)
	start, end := int(starts[line-1]), len(s.text)
	if line < len(starts) {
		end = int(starts[line]) - 1
	}
	offset := start + sort.Search(end-start, func(i int) bool { return 1+s.charactersIn(start, start+i) >= column })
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
