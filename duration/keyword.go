package duration

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Forever is the longest duration, about 292 years. It suits a keyword such as "Never".
const Forever time.Duration = math.MaxInt64

// A Keyword is a word that stands for a duration.
type Keyword struct {
	Word     string
	Duration time.Duration
}

// WithKeyword returns a rule that also accepts word, spelled exactly so, and
// parses it to d. An empty word is ignored: see [Rule.Optional] for that.
func (r Rule) WithKeyword(word string, d time.Duration) Rule {
	if word != "" {
		others := slices.DeleteFunc(slices.Clone(r.Keywords), func(k Keyword) bool { return k.Word == word })
		r.Keywords = slices.Concat(others, []Keyword{{word, d}})
	}
	return r
}

// words returns each keyword as spell writes it.
func (r Rule) words(spell func(string) string) []string {
	var words []string
	for _, k := range r.Keywords {
		words = append(words, spell(k.Word))
	}
	return words
}

// alternatives returns ", or A or B", or "" if there is no keyword.
func (r Rule) alternatives() string {
	if len(r.Keywords) == 0 {
		return ""
	}
	return ", or " + strings.Join(r.words(strconv.Quote), " or ")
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
