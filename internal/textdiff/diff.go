// Package textdiff prints unified diffs of configuration files without their
// credentials.
package textdiff

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/source"
)

// contextLines is the number of unchanged lines shown around a change.
const contextLines = 3

// Unified returns the unified diff of two versions of the named file, or "" if
// their text is the same.
//
// Tokens, passwords and keys read REDACTED, in changed lines and in context
// alike. Lines are compared before they are redacted, so a changed secret still
// shows as a changed line. A diff that hides something cannot be applied.
func Unified(name string, before, after []byte) string {
	numbers := map[string]rune{}
	a, b := newVersion(before, numbers), newVersion(after, numbers)
	changes := changedLines(a.ids, b.ids, len(numbers))
	if len(changes) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", name, name)
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*contextLines {
			n++
		}
		writeHunk(&out, a, b, changes[:n])
		changes = changes[n:]
	}
	return out.String()
}

// SafeLines returns the lines of a file of any format, without their line ends
// and with credentials hidden, for showing a few of them. The text of a line
// before its first credential is unchanged.
func SafeLines(data []byte) []string {
	lines := newVersion(data, map[string]rune{}).redacted
	for i, line := range lines {
		lines[i] = strings.TrimRight(redact.Apply(line, redact.RandomRuns(line)), "\r\n")
	}
	return lines
}

// A version is one side of a diff, line by line.
type version struct {
	ids      []rune // equal for equal lines, so that a diff of runes is a diff of lines
	raw      []string
	redacted []string
}

func newVersion(data []byte, numbers map[string]rune) version {
	if src, err := source.New("", data); err == nil {
		data = src.Content()
	}
	text := string(data)
	v := version{raw: splitLines(text), redacted: splitLines(hide(text))}
	for _, line := range v.raw {
		if _, ok := numbers[line]; !ok {
			numbers[line] = rune(len(numbers)) //nolint:gosec // No input has 2^31 lines.
		}
		v.ids = append(v.ids, numbers[line])
	}
	return v
}

func splitLines(text string) []string {
	lines := strings.SplitAfter(text, "\n")
	if last := len(lines) - 1; lines[last] == "" {
		return lines[:last]
	}
	return lines
}

func writeHunk(out *strings.Builder, a, b version, changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(contextLines, first.Start), min(contextLines, len(a.raw)-last.End)
	i, j := first.Start-lead, first.ReplStart-lead
	fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(i, last.End+trail), lineRange(j, last.ReplEnd+trail))

	contextUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			writeLine(out, ' ', stricter(a.raw[i], a.redacted[i], b.redacted[j]))
		}
	}
	for _, change := range changes {
		contextUpTo(change.Start)
		for ; i < change.End; i++ {
			writeLine(out, '-', a.redacted[i])
		}
		for ; j < change.ReplEnd; j++ {
			writeLine(out, '+', b.redacted[j])
		}
	}
	contextUpTo(last.End + trail)
}

// stricter returns an unchanged line with all hidden that either version hides.
// The versions can disagree, because the lines around it differ.
func stricter(raw, a, b string) string {
	switch {
	case a == raw:
		return b
	case b == raw, b == a:
		return a
	}
	return redact.Apply(raw, []redact.Span{{End: len(raw)}})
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

func writeLine(out *strings.Builder, sign byte, line string) {
	out.WriteByte(sign)
	out.WriteString(line)
	if !strings.HasSuffix(line, "\n") {
		out.WriteString("\n\\ No newline at end of file\n")
	}
}
