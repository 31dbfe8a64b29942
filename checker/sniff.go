package checker

import (
	"bytes"
	"encoding/binary"
	"sync"
)

// A sniffer tells in one pass whether a text holds any of the formats' marks.
// Most files of a repository hold none, and are never parsed.
//
// Every mark has at least shortestMark bytes, so it is enough to look at four
// bytes in every step: wherever a mark lies, one of those windows is inside it.
type sniffer [1 << 12][]window

// A window is four bytes of a mark, starting at offset.
type window struct {
	mark   []byte
	offset int
}

const (
	shortestMark = 6
	step         = shortestMark - 3
)

func slot(text []byte) uint32 { return binary.LittleEndian.Uint32(text) * 2654435761 >> 20 }

var allMarks = sync.OnceValue(func() *sniffer {
	var s sniffer
	var marks []string
	for _, f := range formats() {
		marks = append(marks, f.marks...)
	}
	for _, mark := range marks {
		for offset := range step {
			at := slot([]byte(mark[offset:]))
			s[at] = append(s[at], window{[]byte(mark), offset})
		}
	}
	return &s
})

func (s *sniffer) in(text []byte) bool {
	for i := 0; i+4 <= len(text); i += step {
		for _, w := range s[slot(text[i:])] {
			if i >= w.offset && bytes.HasPrefix(text[i-w.offset:], w.mark) {
				return true
			}
		}
	}
	return false
}
