package awsnames

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A rule says which names of a kind are valid. A name is an opening, a body and
// an ending. The lengths count the characters of all three, and the other
// fields are about the body.
type rule struct {
	min, max int
	opening  string // what every name starts with
	ending   string // what a name may end with

	alphabet *charset
	edges    edges
	// allowsRun judges two or more symbols in a row. Nil allows all.
	allowsRun func(run string) bool
	// shape says what else is wrong with a body, or "".
	shape func(body string) string

	reservedPrefixes  []string
	reservedSuffixes  []string
	reservedName      string
	reservedInAnyCase bool
}

// edges is a set of demands on the first and last characters.
type edges uint8

const (
	alnumFirst edges = 1 << iota
	letterFirst
	alnumLast

	alnumBoth = alnumFirst | alnumLast
)

// A fault is the first thing that is wrong with a name.
type fault struct {
	reason      errtypes.Reason
	wrong, hint string // wrong follows the name
}

func invalid(wrong string) *fault { return &fault{errtypes.InvalidValue, wrong, ""} }

func (f *fault) finding(kind Kind, name string) *errtypes.Finding {
	return &errtypes.Finding{Reason: f.reason, Rule: ruleInvalid.Rule, Message: fmt.Sprintf("%s %s %s", kind, phrase.Quote(name), f.wrong), Hint: f.hint}
}

// judge returns nil for a valid name.
func (r *rule) judge(name string) *fault {
	length := utf8.RuneCountInString(name)
	body, opened := strings.CutPrefix(name, r.opening)
	body = strings.TrimSuffix(body, r.ending)
	switch {
	case name == "" && r.min == 0:
		return nil
	case body == "":
		return &fault{errtypes.Required, "names nothing", ""}
	case length < r.min:
		return &fault{errtypes.OutOfRange, fmt.Sprintf("is shorter than %d characters", r.min), ""}
	case length > r.max:
		return &fault{errtypes.OutOfRange, fmt.Sprintf("has %d characters, and the limit is %d", length, r.max), "generate one that fits; names that are merely cut can collide"}
	case !opened:
		return invalid(fmt.Sprintf("does not start with %q", r.opening))
	}
	return cmp.Or(r.judgeShape(body), r.judgeReserved(body))
}

func (r *rule) judgeShape(body string) *fault {
	if c := r.alphabet.firstOutside(body); c != "" {
		return &fault{errtypes.InvalidValue, fmt.Sprintf("contains %q", c), "use only " + r.alphabet.String()}
	}
	for i := 0; r.allowsRun != nil && i < len(body); i++ {
		run := leadingRun(body[i:])
		if len(run) > 1 && !r.allowsRun(run) {
			return invalid("contains " + phrase.Quote(run))
		}
		i += len(run)
	}
	switch {
	case r.edges&letterFirst != 0 && !isLetter(body[0]):
		return invalid("does not start with a letter")
	case r.edges&alnumFirst != 0 && !isAlnum(body[0]):
		return invalid("does not start with a letter or a digit")
	case r.edges&alnumLast != 0 && !isAlnum(body[len(body)-1]):
		return invalid("does not end with a letter or a digit")
	case r.shape != nil && r.shape(body) != "":
		return invalid(r.shape(body))
	}
	return nil
}

// leadingRun returns the bytes before the first ASCII letter or digit.
func leadingRun(text string) string {
	i := 0
	for i < len(text) && !isAlnum(text[i]) {
		i++
	}
	return text[:i]
}

func (r *rule) judgeReserved(body string) *fault {
	isWord := func(text, word string) bool {
		return text == word || r.reservedInAnyCase && len(text) == len(word) && strings.EqualFold(text, word)
	}
	for _, prefix := range r.reservedPrefixes {
		if isWord(body[:min(len(body), len(prefix))], prefix) {
			return &fault{ReasonReserved, fmt.Sprintf("starts with %q, which is reserved", r.opening+prefix), ""}
		}
	}
	for _, suffix := range r.reservedSuffixes {
		if strings.HasSuffix(body, suffix) {
			return &fault{ReasonReserved, fmt.Sprintf("ends with %q, which is reserved", suffix), ""}
		}
	}
	if isWord(body, r.reservedName) {
		return &fault{ReasonReserved, "is reserved", ""}
	}
	return nil
}
