package source

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/textdiff"
)

// Format prints the name and the size under every verb, and none of the text, which
// may hold credentials.
func (s *Text) Format(f fmt.State, _ rune) {
	if s == nil {
		fmt.Fprint(f, "<nil>")
		return
	}
	fmt.Fprintf(f, "source.Text(%q, %d bytes)", s.name, s.Size())
}

// Equal reports whether both have the same name and bytes. Either may be nil.
func (s *Text) Equal(other *Text) bool {
	if s == nil || other == nil {
		return s == other
	}
	return s.name == other.name && bytes.Equal(s.Bytes(), other.Bytes())
}

// Diff returns the change as a unified diff that is safe to log, or "" if nothing
// changed. A value reads REDACTED unless it is known to be harmless, as an address or
// the name of a context is. Comments are hidden too. A changed credential still shows
// as a changed line.
//
// Pass as typed what the user asked to write, to show those values and the ones that
// they replace. Even then, what has the name or the shape of a credential is hidden.
func (c Change) Diff(typed ...string) string {
	if c.Before == nil || c.After == nil {
		return ""
	}
	return textdiff.Unified(c.Before.name, c.Before.text, c.After.text, typed...)
}

// Excerpt returns the line with that number, without its end, and with REDACTED for
// each value that is not known to be harmless. The text before the first of those is
// unchanged. A line that the text does not have is empty, and so is each of a text over 64 MiB.
func (s *Text) Excerpt(line int) string {
	text, hidden := s.screened(line)
	return strings.TrimRight(redact.Apply(text, hidden), "\r\n")
}

// screened returns a line, and what to hide of it.
func (s *Text) screened(line int) (text string, hidden []redact.Span) {
	if len(s.text) > limits.MaxBytes { // Screening takes three times the memory of the text.
		return "", nil
	}
	starts := s.lineStarts()
	if line < 1 || line > len(starts) {
		return "", nil
	}
	s.screenMutex.Lock()
	defer s.screenMutex.Unlock()
	if s.screen == nil {
		whole, lines := string(s.text), make([]string, len(starts))
		for i := len(starts) - 1; i >= 0; i-- {
			whole, lines[i] = whole[:starts[i]], whole[starts[i]:]
		}
		s.screen = redact.NewScreen(lines)
	}
	return s.screen.Raw(line - 1), s.screen.Hidden(line-1, nil)
}

// repeatsHidden reports whether the new text of an edit has a word that an excerpt
// would hide in the text that it replaces, or could not show at all.
func (s *Text) repeatsHidden(edit errtypes.Splice) bool {
	const shortest, longestLine = 3, 1 << 16
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	if redact.Value(edit.Text) != edit.Text {
		return true
	}
	old, repeated := map[string]bool{}, map[string]bool{}
	for _, word := range words(string(s.text[edit.Start:edit.End])) {
		old[word] = len(word) >= shortest
	}
	for _, word := range words(edit.Text) {
		if old[word] {
			repeated[word] = true
		}
	}
	first, _ := s.LineColumn(edit.Start)
	last, _ := s.LineColumn(edit.End)
	for line := first; line <= last && len(repeated) > 0; line++ {
		if len(s.text) > limits.MaxBytes || s.Offset(line+1, 1)-s.Offset(line, 1) > longestLine {
			return true // Compact JSON has all its findings on one line.
		}
		text, hidden := s.screened(line)
		for _, span := range hidden {
			for word := range repeated {
				if strings.Contains(text[span.Start:span.End], word) {
					return true
				}
			}
		}
	}
	return false
}
