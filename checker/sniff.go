package checker

import (
	"bytes"
	"encoding/binary"
	"regexp"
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
	// context is set if the mark is one of some [mentions].
	context *regexp.Regexp
}

// mentions are words that many other files have too. They count as marks only in a text
// that also matches the pattern context, which is fast if it starts with a literal.
type mentions struct {
	words   []string
	context string
}

const (
	shortestMark = 6
	step         = shortestMark - 3
)

func slot(text []byte) uint32 { return binary.LittleEndian.Uint32(text) * 2654435761 >> 20 }

var allMarks = sync.OnceValue(func() *sniffer {
	var s sniffer
	add := func(marks []string, context *regexp.Regexp) {
		for _, mark := range marks {
			for offset := range step {
				at := slot([]byte(mark[offset:]))
				s[at] = append(s[at], window{[]byte(mark), offset, context})
			}
		}
	}
	for _, f := range formats() {
		if add(f.marks, nil); f.mentions.words != nil {
			add(f.mentions.words, regexp.MustCompile(f.mentions.context))
		}
	}
	for _, c := range containers() {
		add(c.marks, nil)
	}
	return &s
})

func (s *sniffer) in(text []byte) bool {
	var lacking []*regexp.Regexp
	for i := 0; i+4 <= len(text); i += step {
		for _, w := range s[slot(text[i:])] {
			switch {
			case i < w.offset, !bytes.HasPrefix(text[i-w.offset:], w.mark), slices.Contains(lacking, w.context), endsInComment(text[:i+1]):
			case w.context == nil || w.context.Match(text):
				return true
			default:
				lacking = append(lacking, w.context)
			}
		}
	}
	return false
}

// endsInComment reports whether the last line of text is surely a comment. One with a
// backslash may be a part of a quoted string that has further lines.
func endsInComment(text []byte) bool {
	const longest = 256 // Compact JSON has all its marks on one line.
	near := text[max(0, len(text)-longest):]
	start := bytes.LastIndexAny(near, "\r\n") + 1
	line := bytes.TrimLeft(near[start:], " \t")
	return (start > 0 || len(near) == len(text)) && bytes.HasPrefix(line, []byte("#")) && !bytes.Contains(line, []byte(`\`))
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
