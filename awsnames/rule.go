package awsnames

import (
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

// A fault is the first thing that is wrong with a name. The zero value is none.
// It is put into words only on demand, because Generate meets faults as a
// matter of course.
type fault struct {
	problem problem
	detail  string
}

type problem uint8

const (
	none problem = iota
	isEmpty
	tooShort
	tooLong
	lacksOpening
	badCharacter
	badRun
	badShape
	reservedStart
	reservedEnd
	reservedWhole
)

func (r *rule) judge(name string) fault {
	length := utf8.RuneCountInString(name)
	body, opened := strings.CutPrefix(name, r.opening)
	body = strings.TrimSuffix(body, r.ending)
	switch {
	case name == "" && r.min == 0:
		return fault{}
	case body == "":
		return fault{problem: isEmpty}
	case length < r.min:
		return fault{problem: tooShort}
	case length > r.max:
		return fault{problem: tooLong}
	case !opened:
		return fault{problem: lacksOpening}
	}
	return r.judgeBody(body, body)
}

// judgeBody judges a body whose characters are known to be good, except in the
// part that is unchecked.
func (r *rule) judgeBody(body, unchecked string) fault {
	if c := r.alphabet.firstOutside(unchecked); c != "" {
		return fault{badCharacter, c}
	}
	for i := 0; r.allowsRun != nil && i < len(unchecked); i++ {
		if isAlnum(unchecked[i]) {
			continue
		}
		run := leadingRun(unchecked[i:])
		if len(run) > 1 && !r.allowsRun(run) {
			return fault{badRun, run}
		}
		i += len(run)
	}
	switch {
	case r.edges&letterFirst != 0 && !isLetter(body[0]):
		return fault{badShape, "does not start with a letter"}
	case r.edges&alnumFirst != 0 && !isAlnum(body[0]):
		return fault{badShape, "does not start with a letter or a digit"}
	case r.edges&alnumLast != 0 && !isAlnum(body[len(body)-1]):
		return fault{badShape, "does not end with a letter or a digit"}
	}
	if r.shape != nil {
		if wrong := r.shape(body); wrong != "" {
			return fault{badShape, wrong}
		}
	}
	return r.judgeReserved(body)
}

// leadingRun returns the bytes before the first ASCII letter or digit.
func leadingRun(text string) string {
	i := 0
	for i < len(text) && !isAlnum(text[i]) {
		i++
	}
	return text[:i]
}

func (r *rule) judgeReserved(body string) fault {
	if body == "" {
		return fault{}
	}
	first, last := toLower(body[0]), body[len(body)-1]
	for _, prefix := range r.reservedPrefixes {
		if first == prefix[0] && r.startsWith(body, prefix) {
			return fault{reservedStart, prefix}
		}
	}
	for _, suffix := range r.reservedSuffixes {
		if last == suffix[len(suffix)-1] && strings.HasSuffix(body, suffix) {
			return fault{reservedEnd, suffix}
		}
	}
	if len(body) == len(r.reservedName) && r.startsWith(body, r.reservedName) {
		return fault{problem: reservedWhole}
	}
	return fault{}
}

// startsWith looks for a reserved word, which is in lower case.
func (r *rule) startsWith(body, word string) bool {
	for i := range len(word) {
		if i == len(body) || body[i] != word[i] && (!r.reservedInAnyCase || toLower(body[i]) != word[i]) {
			return false
		}
	}
	return true
}

// explain returns the finding for a name that has the fault f.
func (r *rule) explain(kind Kind, name string, f fault) *errtypes.Finding {
	reason, wrong, hint := errtypes.InvalidValue, f.detail, ""
	switch length := utf8.RuneCountInString(name); f.problem {
	case isEmpty:
		reason, wrong = errtypes.Required, "names nothing"
	case tooShort:
		reason, wrong = errtypes.OutOfRange, fmt.Sprintf("is shorter than %d characters", r.min)
	case tooLong:
		reason, wrong = errtypes.OutOfRange, fmt.Sprintf("has %d characters, and the limit is %d", length, r.max)
		hint = "generate a name that fits, because names that are merely cut can collide"
	case lacksOpening:
		wrong = fmt.Sprintf("does not start with %q", r.opening)
	case badCharacter:
		wrong, hint = fmt.Sprintf("contains %q", f.detail), "use only "+r.alphabet.String()
	case badRun:
		wrong = "contains " + phrase.Quote(f.detail)
	case reservedStart:
		reason, wrong = ReasonReserved, fmt.Sprintf("starts with %q, which is reserved", r.opening+f.detail)
	case reservedEnd:
		reason, wrong = ReasonReserved, fmt.Sprintf("ends with %q, which is reserved", f.detail)
	case reservedWhole:
		reason, wrong = ReasonReserved, "is reserved"
	}
	return &errtypes.Finding{Reason: reason, Rule: ruleInvalid.Rule, Message: fmt.Sprintf("%s %s %s", kind, phrase.Quote(name), wrong), Hint: hint}
}
