// Package phrase makes the pieces that findings are written with.
package phrase

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/internal/redact"
)

// maxQuoted is how many characters of a value a message repeats.
const maxQuoted = 80

// maxSearched is how many bytes of a value are searched for credentials. The
// rest is never shown.
const maxSearched = 4096

// Quote returns a user's value in quotes, with its credentials hidden, and with
// "..." after the quotes if it had to be cut.
func Quote(value string) string { return quote(value, redact.Value) }

// QuoteAddress is [Quote] for a value that is meant to be a host or a URL. It
// hides any user information and query, however malformed the rest is.
func QuoteAddress(value string) string { return quote(value, redact.Address) }

func quote(value string, hide func(string) string) string {
	value = hide(value[:min(len(value), maxSearched)])
	characters := 0
	for i := range value {
		if characters++; characters > maxQuoted {
			return fmt.Sprintf("%q...", value[:i])
		}
	}
	return fmt.Sprintf("%q", value)
}

// List joins at most that many values with commas, and counts the rest.
func List[T any](values []T, most int) string {
	var texts []string
	for _, v := range values[:min(len(values), most)] {
		texts = append(texts, fmt.Sprint(v))
	}
	if len(values) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(values)-most)
	}
	return strings.Join(texts, ", ")
}

// Field returns the path of key in the object at parent, which may be empty.
func Field(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// Closest returns the name that word is probably a mistyping of, or "". Case,
// spaces, hyphens and underscores do not count. Names of four characters may be
// one slip away, and names of ten may be two. The fewest slips win, and then the
// first name.
func Closest(word string, names []string) (closest string) {
	const longest = 100 // No name is near this long.
	if len(word) > longest {
		return ""
	}
	var buffers [2][longest]byte
	typed, fewest := fold(buffers[0][:0], word), 3
	for _, name := range names {
		folded := fold(buffers[1][:0], name)
		for slips, shortest := range []int{1, 4, 10}[:fewest] {
			if len(folded) >= shortest && within(slips, typed, folded) {
				closest, fewest = name, slips
				break
			}
		}
	}
	return closest
}

// fold appends word to a buffer, in lower case and without its separators.
func fold(buffer []byte, word string) []byte {
	for _, r := range word {
		if r != ' ' && r != '-' && r != '_' {
			buffer = utf8.AppendRune(buffer, unicode.ToLower(r))
		}
	}
	return buffer
}

// within reports whether a becomes b by at most that many slips: a character
// added, dropped, changed, or swapped with the next.
func within(slips int, a, b []byte) bool {
	if max(len(a)-len(b), len(b)-len(a)) > slips {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 || slips == 0 {
		return max(len(a), len(b)) <= slips
	}
	slips--
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(slips, a[1:], b[1:]) || within(slips, a[1:], b) || within(slips, a, b[1:]) ||
		swapped && within(slips, a[2:], b[2:])
}
