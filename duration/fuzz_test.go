package duration_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
)

// goSyntax is the grammar in the documentation of time.ParseDuration.
var goSyntax = regexp.MustCompile(`^[-+]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|m|h))+)$`)

// laws returns a function that holds one value against time.ParseDuration, for
// several rules and their patterns.
func laws(tb testing.TB) func(testing.TB, string) {
	patterns := map[*regexp.Regexp]duration.Rule{}
	for _, rule := range []duration.Rule{plain, positive, bounded, optional} {
		patterns[regexp.MustCompile(decode(tb, rule.JSONSchema()).Pattern)] = rule
	}
	return func(tb testing.TB, value string) {
		for pattern, rule := range patterns {
			want, reason := reference(rule, value)
			got, err := rule.Parse("d", value)
			if got != want || (err == nil) != (reason == "") || (err != nil && !errors.Is(err, reason)) {
				tb.Fatalf("%v: Parse(%q) = %v, %v; want %v, %q", rule, value, got, err, want, reason)
			}
			// A pattern lets a value through only if size is all that is wrong
			// with it, and even then not a plain zero.
			sizeOnly := reason == errtypes.OutOfRange && strings.ContainsAny(value, "123456789")
			if pattern.MatchString(value) != (err == nil || sizeOnly) {
				tb.Fatalf("%v: the pattern and Parse disagree on %q: %v", rule, value, err)
			}
			checkAdvice(tb, rule, err)
		}
	}
}

func reference(rule duration.Rule, value string) (time.Duration, errtypes.Reason) {
	d, err := time.ParseDuration(value)
	switch {
	case value == "" && rule.Optional:
		return rule.Default, ""
	case value == "":
		return 0, errtypes.Required
	case err != nil && !goSyntax.MatchString(value):
		return 0, errtypes.Syntax
	case value[0] == '-':
		return 0, duration.ReasonNegative
	case err != nil, rule.Positive && d == 0, d < rule.Min, rule.Max > 0 && d > rule.Max:
		return 0, errtypes.OutOfRange
	}
	return d, ""
}

// checkAdvice fails if a hint advises a value that the rule would refuse in turn.
func checkAdvice(tb testing.TB, rule duration.Rule, err error) {
	for _, f := range errtypes.FindingsOf(err) {
		for _, prefix := range []string{"write ", "add a unit, as in "} {
			if advice, ok := strings.CutPrefix(f.Hint, prefix); ok && f.Hint != generalHint {
				if _, err := rule.Parse("", advice); err != nil {
					tb.Fatalf("%v: %v advises a bad value: %v", rule, f, err)
				}
			}
		}
	}
}

func TestEveryShortString(t *testing.T) {
	check := laws(t)
	var extend func(prefix string, left int)
	extend = func(prefix string, left int) {
		check(t, prefix)
		if left > 0 {
			for _, c := range "019.+-nuµμmshd" {
				extend(prefix+string(c), left-1)
			}
		}
	}
	extend("", 4)
}

func TestLongNumbers(t *testing.T) {
	check := laws(t)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	digits := func() string {
		return pick("", "0", "000000000000", "1", "59", "2562047", "2562048", "9223372036854775807", "9223372036854775808")
	}
	for range 10000 {
		value := pick("", "", "+", "-")
		for range 1 + random.IntN(3) {
			value += digits() + pick("", ".") + digits() + pick("ns", "us", "µs", "μs", "ms", "s", "m", "h", "d")
		}
		check(t, value)
	}
}

func FuzzParse(f *testing.F) {
	for _, tc := range accepted {
		f.Add(tc.value)
	}
	for _, tc := range refused {
		f.Add(tc.value)
	}
	for _, tc := range hints {
		f.Add(tc.value)
	}
	check := laws(f)
	f.Fuzz(func(t *testing.T, value string) { check(t, value) })
}
