// Package redact is the one place that decides what may be shown of a user's file.
//
// Excerpts, diffs and fixes go through a [Screen], which shows a value only if it is
// known to be harmless. A message quotes only the value of a field that its rule
// knows, and [Value] hides whatever in that has the shape of a credential, or follows
// the name of one.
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
	return replace(s, merge(secrets(s), namedValues(s), gluedValue(s)), func(string) string { return Hidden })
}

// looksSecret reports whether [Value] would hide any of s.
func looksSecret(s string) bool {
	return gluedValue(s) != nil || strings.ContainsFunc(s, func(r rune) bool { return r < 'A' && r != '-' && r != '.' || len(s) > 20 }) &&
		len(merge(secrets(s), namedValues(s))) > 0
}

// Address is [Value] for text that is meant to be a host or a URL. It also
// hides all that comes before an "@" or after a "?", which in other values may
// be an ordinary name.
func Address(s string) string {
	return replace(s, merge(secrets(s), inAddress(s)), func(string) string { return Hidden })
}

// Apply returns text with [Redacted] in place of the spans, which may overlap.
// Indentation and line ends stay, so the number of lines does not change.
func Apply(text string, spans []Span) string {
	return replace(text, merge(spans), func(secret string) string {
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

// merge sorts spans, joins those that touch, and drops the empty ones.
func merge(lists ...[]Span) []Span {
	spans := slices.Concat(lists...)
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

// secrets returns the credentials that can be told in text of any format: by their
// shape, or by the flag, variable or Corefile option before them.
func secrets(text string) []Span {
	return slices.Concat(privateKeys(text), encodedSecrets(text), urlSecrets(text), tokens(text), randomRuns(text), arguments(text))
}
