package duration

import (
	"fmt"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

var rules collect.Rules

// CheckRules describes the checks that this package's findings name.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

const exampleConfig = "version: 1\ndurations:\n- {field: timeout, max: 72h}\n"

var (
	ruleMissing = rules.Add(errtypes.RuleInfo{
		Rule: "duration/missing", Reason: errtypes.Required,
		Summary: "A duration that is required is empty.",
		Bad:     errtypes.Example{".clustercfg.yaml": exampleConfig, "values.yaml": "timeout: ''\n"},
		Good:    errtypes.Example{".clustercfg.yaml": exampleConfig, "values.yaml": "timeout: 30s\n"},
	})
	ruleOutOfRange = rules.Add(errtypes.RuleInfo{
		Rule: "duration/out-of-range", Reason: errtypes.OutOfRange,
		Summary: "A duration is negative, or shorter or longer than its field allows.",
		Bad:     errtypes.Example{".clustercfg.yaml": exampleConfig, "values.yaml": "timeout: 96h\n"},
		Good:    errtypes.Example{".clustercfg.yaml": exampleConfig, "values.yaml": "timeout: 72h\n"},
	})
	ruleSyntax = rules.Add(errtypes.RuleInfo{
		Rule: "duration/syntax", Reason: errtypes.Syntax,
		Summary: "A value is not a duration that Go can read, such as 90s or 1h30m.",
		Detail:  "Go has no unit for days, and a number needs a unit.",
		Bad:     errtypes.Example{".clustercfg.yaml": exampleConfig, "values.yaml": "timeout: 2d\n"},
		Good:    errtypes.Example{".clustercfg.yaml": exampleConfig, "values.yaml": "timeout: 48h\n"},
	})
)

// maxStudied bounds the length of a value that a hint tries to mend.
const maxStudied = 48

// refuse says why the rule does not accept value.
func (r Rule) refuse(field, value string) *errtypes.Finding {
	f := &errtypes.Finding{Reason: ruleOutOfRange.Reason, Rule: ruleOutOfRange.Rule, Field: field, Hint: "give " + r.String()}
	d, err := time.ParseDuration(value)
	var problem string
	switch {
	case value == "":
		f.Reason, f.Rule, f.Message = ruleMissing.Reason, ruleMissing.Rule, "a value is required"
		return f
	case err != nil && !wellFormed(value):
		f.Reason, f.Rule, problem, f.Hint = ruleSyntax.Reason, ruleSyntax.Rule, "is not a duration", r.syntaxHint(value)
	case value[0] == '-':
		f.Reason, problem = ReasonNegative, "is negative"
	case err != nil:
		problem = "is longer than Go can hold, about 292 years"
	case r.Max != 0 && r.least() > r.Max:
		problem, f.Hint = "is refused, as every duration is", "correct the rule: its minimum is above its maximum"
	case d == 0 && strings.ContainsAny(value, "123456789"):
		problem = "is read as zero"
	case d == 0:
		problem = "is zero"
	case d < r.least():
		problem = "is too short"
	default:
		problem = "is too long"
	}
	f.Message = phrase.Quote(value) + " " + problem
	return f
}

// wellFormed reports whether value is a sign and terms in Go's syntax, whatever
// their size. time.ParseDuration has one error for overflow and for bad syntax.
func wellFormed(value string) bool {
	if value[0] == '+' || value[0] == '-' {
		value = value[1:]
	}
	for {
		var number, unit string
		number, unit, value = cutTerm(value)
		if !isNumber(number) || !isUnit(unit) {
			return false
		}
		if value == "" {
			return true
		}
	}
}

const numberChars = "0123456789."

// cutTerm splits s into its leading number, the text from there to the next
// number, and the rest.
func cutTerm(s string) (number, unit, rest string) {
	rest = strings.TrimLeft(s, numberChars)
	number = s[:len(s)-len(rest)]
	if i := strings.IndexAny(rest, numberChars); i >= 0 {
		return number, rest[:i], rest[i:]
	}
	return number, rest, ""
}

func isNumber(s string) bool {
	return s != "" && s != "." && strings.Count(s, ".") <= 1 && strings.Trim(s, numberChars) == ""
}

func isUnit(s string) bool {
	switch s {
	case "ns", "us", "\u00b5s", "\u03bcs", "ms", "s", "m", "h":
		return true
	}
	return false
}

// syntaxHint says how to mend a malformed value. It spells out a replacement
// only if the meaning is beyond doubt, and advises only one that the rule accepts.
func (r Rule) syntaxHint(value string) string {
	general := "write numbers with the units ns, us, ms, s, m or h, as in 1h30m" + r.alternatives()
	if len(value) > maxStudied {
		return general
	}
	if meant := phrase.Closest(value, r.words(strings.Clone)); meant != "" {
		return "did you mean " + meant + "?"
	}
	value = strings.TrimPrefix(strings.Trim(value, " \t\r\n\"'\ufeff\u00a0"), "+")
	if d, ok := guess(value); ok {
		if r.allows(d) {
			return "write " + format(d)
		}
		return fmt.Sprintf("that would be %s, but the value must be %s", format(d), r)
	}
	for _, unit := range []string{"s", "m", "h", "ms"} {
		if d, err := time.ParseDuration(value + unit); err == nil && isNumber(value) && r.allows(d) {
			return "add a unit, as in " + value + unit
		}
	}
	switch {
	case wellFormed(value + "h"):
		return "add a unit to the last number: ns, us, ms, s, m or h"
	case strings.ContainsAny(value, ",_"):
		return "use a point for a fraction, and no other separator"
	}
	return general
}
