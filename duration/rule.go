package duration

import (
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
)

// ReasonNegative is the reason for a value that starts with a minus sign. That
// includes "-0s", because a schema's pattern cannot tell it from "-1s".
const ReasonNegative errtypes.Reason = "Negative"

// A Rule says which durations a field may hold. The zero Rule requires a value
// and accepts any that is not negative.
type Rule struct {
	// Positive refuses zero as well.
	Positive bool
	// Min and Max are inclusive bounds. Zero means no bound.
	Min, Max time.Duration
	// Optional accepts a missing or empty value.
	Optional bool
	// Default is what a missing or empty value stands for if the rule is
	// Optional. The bounds do not apply to it, so zero can mean "not set".
	Default time.Duration
	// Keywords are accepted too. The bounds do not apply to them.
	Keywords []Keyword
}

// Parse returns the duration that value spells, if the rule accepts it. field is
// the path that an error names, such as "spec.timeout". A valid value costs no
// allocation.
func (r Rule) Parse(field, value string) (time.Duration, error) {
	if value == "" && r.Optional {
		return r.Default, nil
	}
	for _, k := range r.Keywords {
		if k.Word == value {
			return k.Duration, nil
		}
	}
	d, err := time.ParseDuration(value)
	if err != nil || value[0] == '-' || !r.allows(d) {
		return 0, r.refuse(field, value)
	}
	return d, nil
}

// Validate judges a duration that is already parsed, such as a flag or a
// metav1.Duration. Such a value is never missing, so Optional has no effect.
// The duration of a keyword is accepted.
func (r Rule) Validate(field string, d time.Duration) error {
	if r.allows(d) || slices.ContainsFunc(r.Keywords, func(k Keyword) bool { return k.Duration == d }) {
		return nil
	}
	return r.refuse(field, format(d))
}

// String says what the rule accepts, such as "a duration from 1s to 5m".
func (r Rule) String() string {
	return "a duration " + r.bounds() + r.alternatives()
}

func (r Rule) allows(d time.Duration) bool {
	return d >= r.least() && (r.Max == 0 || d <= r.Max)
}

// least returns the shortest duration that the rule accepts.
func (r Rule) least() time.Duration {
	if r.Positive {
		return max(r.Min, time.Nanosecond)
	}
	return max(r.Min, 0)
}

func (r Rule) bounds() string {
	switch aboveZero := r.Positive && r.Min <= 0; {
	case aboveZero && r.Max == 0:
		return "above 0s"
	case aboveZero:
		return "above 0s and up to " + format(r.Max)
	case r.Max == 0:
		return "of " + format(r.least()) + " or more"
	default:
		return "from " + format(r.least()) + " to " + format(r.Max)
	}
}

// format is d.String without the zero terms at its end: "48h", not "48h0m0s".
func format(d time.Duration) string {
	s := d.String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}
