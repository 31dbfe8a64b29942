package awsnames

import (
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
}

func newCharset(alnum, symbols string) *charset {
	c := &charset{symbols: symbols}
	for _, b := range []byte(alnum + symbols) {
		c.ascii[b] = true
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

// clean returns the start of text, at most limit bytes, with only members of the set and
// no two symbols in a row. A letter becomes its lower case, and all else a hyphen.
func (c *charset) clean(text string, limit int) string {
	var out []byte
	for text != "" && len(out) < limit {
		b, size := text[0], max(len(leadingRun(text)), 1)
		switch {
		case c.ascii[b] && size == 1:
		case isLetter(b):
			b += 'a' - 'A'
		default:
			b = '-'
		}
		out, text = append(out, b), text[size:]
	}
	return string(out)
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

func isAlnum(b byte) bool { return isLetter(b) || '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

// length counts the characters of text that is in the set.
func (c *charset) length(text string) int {
	if c.unicode {
		return utf8.RuneCountInString(text)
	}
	return len(text)
}
