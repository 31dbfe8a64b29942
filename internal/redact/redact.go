// Package redact is the one place that decides what is a credential. Messages,
// source excerpts and diffs all hide what it finds.
//
// It knows a credential by its shape, such as a private key or the password in
// a URL, or by the name before it, such as "token". A short password with no
// name near it cannot be told from other text, so never quote a value that may
// be one.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// Hidden stands for a credential in a message.
	Hidden = "<hidden>"
	// Redacted stands for a credential in a file's text, as it does in the
	// output of "kubectl config view".
	Redacted = "REDACTED"
)

// A Span is the text from Start up to End, in bytes.
type Span struct{ Start, End int }

// Value returns a user's value or key with its credentials hidden, for a
// message. phrase.Quote calls it.
func Value(s string) string {
	found := slices.Concat(Find(s), RandomRuns(s), namedValues(s))
	return replace(s, Merge(found), func(string) string { return Hidden })
}

// Address is [Value] for text that is meant to be a host or a URL. It also
// hides all that comes before an "@" or after a "?", which in other values may
// be an ordinary name.
func Address(s string) string {
	found := slices.Concat(Find(s), RandomRuns(s), InAddress(s))
	return replace(s, Merge(found), func(string) string { return Hidden })
}

// Line returns one line of a file of any format with its credentials hidden.
// Text before the first of them is unchanged. It cannot know that a short line
// continues a secret from the line above: with the whole file at hand, use
// textdiff.SafeLines.
func Line(line string) string {
	return Apply(line, slices.Concat(Find(line), RandomRuns(line), Fields(line)))
}

// Apply returns text with [Redacted] in place of the spans, which may overlap.
// Indentation and line ends stay, so the number of lines does not change.
func Apply(text string, spans []Span) string {
	return replace(text, Merge(spans), func(secret string) string {
		lines := strings.Split(secret, "\n")
		for i, line := range lines {
			if content := strings.TrimSpace(line); content != "" {
				lines[i] = strings.Replace(line, content, Redacted, 1)
			}
		}
		return strings.Join(lines, "\n")
	})
}

func replace(text string, merged []Span, with func(secret string) string) string {
	if len(merged) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range merged {
		out.WriteString(text[done:s.Start])
		out.WriteString(with(text[s.Start:s.End]))
		done = s.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// Merge sorts spans, joins those that touch, and drops the empty ones.
func Merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged []Span
	for _, s := range spans {
		switch last := len(merged) - 1; {
		case s.Start >= s.End:
		case last >= 0 && s.Start <= merged[last].End:
			merged[last].End = max(merged[last].End, s.End)
		default:
			merged = append(merged, s)
		}
	}
	return merged
}

// Find returns the credentials that can be told in text of any format: by their
// shape, or by the flag, variable or Corefile option before them.
func Find(text string) []Span {
	return slices.Concat(privateKeys(text), encodedSecrets(text), urlSecrets(text), tokens(text), arguments(text))
}
