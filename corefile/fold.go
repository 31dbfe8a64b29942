package corefile

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

// A fold holds a block with a long hosts plugin. It shows an edit of hosts only the lines
// that concern it, so that the edit's cost does not grow with the plugin.
type fold struct {
	src        *syntax.Source
	head, tail string
	// lines run from the plugin's second line up to where an entry would be added.
	// One that was removed is empty.
	lines []string
	// byWord has the lines that have, or had, a name or an address. Options are under "".
	byWord map[string][]int
	shown  []int
}

// seam is the comment that stands between the parts which a fold shows.
const seam = "#\x00"

// newFold returns nil unless the block in text has a hosts plugin that is long and plain.
func (d *draft) newFold(text string) *fold {
	const shortest = 1024
	if len(text) < shortest || strings.Contains(text, seam) {
		return nil
	}
	tree := d.parse(text)
	if tree == nil || len(tree.children()) != 1 {
		return nil
	}
	hosts := tree.children()[0].filter(startingWith("hosts"))
	if len(hosts) != 1 {
		return nil
	}
	lines := hosts[0].children()
	if i := slices.IndexFunc(lines, startingWith("fallthrough")); i >= 0 {
		lines = lines[:i]
	}
	spansLines := func(t syntax.Token) bool { return t.Quoted || t.IsBrace() }
	if len(lines) < 3 || slices.ContainsFunc(lines, func(n *node) bool { return n.words[0] == "import" || slices.ContainsFunc(n.tokens, spansLines) }) {
		return nil
	}
	first, last := lines[0].last(), lines[len(lines)-1].last()
	if _, endsLine := (&editor{text: text}).lineEnd(last); !endsLine {
		return nil
	}
	after := func(t *syntax.Token) int { return t.End() + strings.IndexByte(text[t.End():], '\n') + 1 }
	f := &fold{src: first.Source, head: text[:after(first)], tail: text[after(last):], byWord: map[string][]int{}}
	f.append(text[after(first):after(last)])
	return f
}

func (f *fold) append(text string) {
	for _, line := range strings.SplitAfter(text, "\n") {
		if line != "" {
			f.lines = append(f.lines, "")
			f.set(len(f.lines)-1, line)
		}
	}
}

func (f *fold) set(i int, text string) {
	f.lines[i] = text
	tokens, _, _ := syntax.Lex(f.src.With("\n" + text)) // It is part of a text that has been parsed.
	for j, t := range tokens {
		word, isAddr := hostKey(t.Text)
		if j == 0 && !isAddr {
			word = ""
		}
		f.byWord[word] = append(f.byWord[word], i)
	}
}

// hostKey returns a name or an address in one spelling.
func hostKey(word string) (key string, isAddr bool) {
	if addr, err := netip.ParseAddr(word); err == nil {
		return addr.Unmap().String(), true
	}
	return syntax.Canonical(word), false
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// show returns the block with the lines that have one of the words, and the last of the
// others, which a new entry may have to follow.
func (f *fold) show(words []string) string {
	chosen := map[int]bool{}
	for _, word := range words {
		key, _ := hostKey(word)
		for _, i := range f.byWord[key] {
			chosen[i] = true
		}
	}
	for _, i := range f.byWord[""] {
		chosen[i] = true
	}
	last := len(f.lines) - 1
	for last > 0 && (chosen[last] || isBlank(f.lines[last])) {
		last--
	}
	chosen[last] = true
	f.shown = slices.DeleteFunc(slices.Sorted(maps.Keys(chosen)), func(i int) bool { return i < 0 || i >= len(f.lines) })
	parts := []string{f.head}
	for _, i := range f.shown {
		parts = append(parts, f.lines[i])
	}
	return strings.Join(append(parts, f.tail), seam+syntax.LineEnding(f.head))
}

// update takes back what was shown, with the edit made.
func (f *fold) update(text string) {
	parts := strings.Split(text, seam)
	f.head, f.tail = parts[0], cutLeadingEOL(parts[len(parts)-1])
	for j, i := range f.shown {
		if line := cutLeadingEOL(parts[j+1]); line != f.lines[i] {
			f.set(i, line)
		}
	}
	for n := len(f.lines); n > 0; n-- { // A new entry has come with the last line that is not blank.
		last := f.lines[n-1]
		if f.lines = f.lines[:n-1]; !isBlank(last) {
			first, added, _ := strings.Cut(last, "\n")
			f.lines = append(f.lines, first+"\n")
			f.append(added)
			break
		}
		f.tail = last + f.tail
	}
}

func (f *fold) text() string { return f.head + strings.Join(f.lines, "") + f.tail }
