// Package textdiff prints unified diffs of configuration files without their
// credentials.
package textdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// contextLines is the number of unchanged lines shown around a change.
const contextLines = 3

// Unified returns the unified diff of two versions of the named file, in UTF-8, or ""
// if they are the same.
//
// A value reads REDACTED unless it is known to be harmless. A new value also shows if
// it is part of one of the typed texts, and then so does the value that it replaces.
// Lines are compared before they are redacted, so a changed secret still shows as a
// changed line.
func Unified(name string, before, after []byte, typed ...string) string {
	old, fresh := splitLines(string(before)), splitLines(string(after))
	changes := changedLines(old, fresh)
	if len(changes) == 0 {
		return ""
	}
	p := printer{a: version{old, redact.NewScreen(old)}, b: version{fresh, redact.NewScreen(fresh)}, typed: typed}
	fmt.Fprintf(&p.out, "--- %[1]s\n+++ %[1]s\n", printable.Text(name))
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*contextLines {
			n++
		}
		p.hunk(changes[:n])
		changes = changes[n:]
	}
	return p.out.String()
}

// A version is one side of a diff.
type version struct {
	lines []string
	*redact.Screen
}

type printer struct {
	a, b  version
	typed []string
	out   strings.Builder
}

func splitLines(text string) []string {
	lines := strings.SplitAfter(text, "\n")
	if last := len(lines) - 1; lines[last] == "" {
		return lines[:last]
	}
	return lines
}

func (p *printer) hunk(changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(contextLines, first.Start), min(contextLines, len(p.a.lines)-last.End)
	i, j := first.Start-lead, first.ReplStart-lead
	fmt.Fprintf(&p.out, "@@ -%s +%s @@\n", lineRange(i, last.End+trail), lineRange(j, last.ReplEnd+trail))

	contextUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 { // The versions can disagree on a line, because those above it differ.
			p.line(' ', p.a.lines[i], slices.Concat(p.a.Hidden(i, nil), p.b.Hidden(j, nil)))
		}
	}
	for _, change := range changes {
		contextUpTo(change.Start)
		p.change(change)
		i, j = change.End, change.ReplEnd
	}
	contextUpTo(last.End + trail)
}

func (p *printer) change(c lcs.Diff) {
	asked := map[string]bool{} // for each key among the new lines, whether all its values were typed
	isTyped := func(key, value string) bool {
		typed := slices.ContainsFunc(p.typed, func(text string) bool { return strings.Contains(text, value) })
		earlier, seen := asked[key]
		asked[key] = typed && (earlier || !seen)
		return typed
	}
	var added [][]redact.Span
	for j := c.ReplStart; j < c.ReplEnd; j++ {
		added = append(added, p.b.Hidden(j, isTyped))
	}
	inPlace := c.End-c.Start == c.ReplEnd-c.ReplStart
	for i := c.Start; i < c.End; i++ {
		p.line('-', p.a.lines[i], p.a.Hidden(i, func(key, _ string) bool { return inPlace && key != "" && asked[key] }))
	}
	for j, hidden := range added {
		p.line('+', p.b.lines[c.ReplStart+j], hidden)
	}
}

func (p *printer) line(sign byte, line string, hidden []redact.Span) {
	p.out.WriteByte(sign)
	p.out.WriteString(printable.Line(redact.Apply(line, hidden)))
	if !strings.HasSuffix(line, "\n") {
		p.out.WriteString("\n\\ No newline at end of file\n")
	}
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
