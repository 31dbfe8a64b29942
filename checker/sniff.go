package checker

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// A sniffer tells in one pass whether a text holds any mark of a format or a container.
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
	for _, c := range containers() {
		marks = append(marks, c.marks...)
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

func containsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// lines yields the lines of text that are neither blank nor comments, trimmed.
func lines(text []byte) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for len(text) > 0 {
			end := bytes.IndexAny(text, "\r\n")
			if end < 0 {
				end = len(text) - 1
			}
			line := bytes.TrimSpace(text[:end+1])
			if text = text[end+1:]; len(line) > 0 && line[0] != '#' && !yield(string(line)) {
				return
			}
		}
	}
}

func firstLine(text []byte) string {
	for line := range lines(text) {
		if !strings.HasPrefix(line, "---") || strings.HasPrefix(line, "----") {
			return line
		}
	}
	return ""
}

func firstWord(text []byte) string {
	word, _, _ := strings.Cut(firstLine(text), " ")
	return word
}
