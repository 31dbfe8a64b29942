package duration

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Forever is the longest duration, about 292 years. It suits a keyword such as "Never".
const Forever time.Duration = math.MaxInt64

// WithKeyword returns a rule that also accepts word, spelled exactly so, and
// parses it to d. The bounds do not apply to it. An empty word is ignored: see
// [Rule.Optional] for that.
func (r Rule) WithKeyword(word string, d time.Duration) Rule {
	var kept keywords
	for other, value := range r.keywords.all() {
		if other != word {
			kept = kept.with(other, value)
		}
	}
	if r.keywords = kept; word != "" {
		r.keywords = kept.with(word, d)
	}
	return r
}

// keywords holds "NANOSECONDS LENGTH WORD" for each keyword. It is a string so
// that rules stay comparable.
type keywords string

func (k keywords) with(word string, d time.Duration) keywords {
	return k + keywords(fmt.Sprintf("%d %d %s", int64(d), len(word), word))
}

func (k keywords) all() iter.Seq2[string, time.Duration] {
	return func(yield func(string, time.Duration) bool) {
		for rest := string(k); rest != ""; {
			var value, length string
			value, rest, _ = strings.Cut(rest, " ")
			length, rest, _ = strings.Cut(rest, " ")
			d, _ := strconv.ParseInt(value, 10, 64)
			n, _ := strconv.Atoi(length)
			if !yield(rest[:n], time.Duration(d)) {
				return
			}
			rest = rest[n:]
		}
	}
}

// lookup returns the duration of the first keyword that matches.
func (k keywords) lookup(match func(string, time.Duration) bool) (time.Duration, bool) {
	for word, d := range k.all() {
		if match(word, d) {
			return d, true
		}
	}
	return 0, false
}

// spelled returns each keyword as spell writes it.
func (k keywords) spelled(spell func(string) string) []string {
	var words []string
	for word := range k.all() {
		words = append(words, spell(word))
	}
	return words
}

// alternatives returns ", or A or B", or "" if there is no keyword.
func (k keywords) alternatives() string {
	if k == "" {
		return ""
	}
	return ", or " + strings.Join(k.spelled(strconv.Quote), " or ")
}

// literal returns a pattern for exactly word, in RE2 and in ECMA-262 alike.
func literal(word string) string {
	var b strings.Builder
	for _, r := range word {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\x%02x`, r)
		}
	}
	return "^" + b.String() + "$"
}

func either(separator string, alternatives []string, last string) string {
	return strings.Join(append(slices.Clip(alternatives), last), separator)
}
