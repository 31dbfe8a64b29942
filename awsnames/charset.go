package awsnames

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

const (
	upper       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower       = "abcdefghijklmnopqrstuvwxyz"
	digits      = "0123456789"
	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// assigned is the characters of one version of Unicode, so that the letters
// which a newer toolchain knows do not change a name.
var assigned = rangetable.Assigned("15.0.0")

// A charset is the characters that a name may hold.
type charset struct {
	ascii   [256]bool // indexed by any byte
	unicode bool      // also letters, numbers and spaces beyond ASCII
	symbols string
	// cleaned holds the nearest member of the set for each byte: itself, its
	// lower case, or else a hyphen.
	cleaned [256]byte
}

func newCharset(alnum, symbols string) *charset {
	c := &charset{symbols: symbols}
	copy(c.cleaned[:], strings.Repeat("-", len(c.cleaned)))
	for i := range len(upper) {
		c.cleaned[upper[i]] = lower[i]
	}
	for _, b := range []byte(alnum + symbols) {
		c.ascii[b], c.cleaned[b] = true, b
	}
	return c
}

func (c *charset) withUnicode() *charset {
	c.unicode = true
	return c
}

// firstOutside returns the first character of text that is not in the set, or "".
func (c *charset) firstOutside(text string) string {
	for i := 0; i < len(text); i++ {
		if c.ascii[text[i]] {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !c.unicode || !unicode.Is(assigned, r) || !unicode.In(r, unicode.L, unicode.N, unicode.Z) {
			return text[i : i+size]
		}
		i += size - 1
	}
	return ""
}

// appendCleaned appends the start of text, at most limit bytes, with only
// members of the set and no two symbols in a row.
func (c *charset) appendCleaned(buffer []byte, text string, limit int) []byte {
	start := len(buffer)
	buffer = slices.Grow(buffer, min(limit, len(text)))
	out, n := buffer[start:start+min(limit, len(text))], 0
	for i := 0; n < len(out) && i < len(text); n, i = n+1, i+1 {
		out[n] = c.cleaned[text[i]]
		if isAlnum(text[i]) {
			continue
		}
		for ; i+1 < len(text) && !isAlnum(text[i+1]); i++ {
			out[n] = '-'
		}
	}
	return buffer[:start+n]
}

// String lists the set for a person.
func (c *charset) String() string {
	list := "letters, digits"
	if !c.ascii['A'] {
		list = "lower-case " + list
	}
	if !c.unicode {
		list = strings.Replace(list, "letters", "ASCII letters", 1)
	}
	if c.ascii[' '] {
		list += ", spaces"
	}
	return list + " and " + strings.TrimSpace(c.symbols)
}

var alphanumerics = newCharset(upper+lower+digits, "").ascii

func isAlnum(b byte) bool { return alphanumerics[b] }

func isLetter(b byte) bool { return isAlnum(b) && b > '9' }

func toLower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// length counts the characters of text that is in the set.
func (c *charset) length(text string) int {
	if c.unicode {
		return utf8.RuneCountInString(text)
	}
	return len(text)
}
