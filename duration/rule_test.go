package duration_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
)

var (
	plain    = duration.Rule{}
	positive = duration.Rule{Positive: true}
	bounded  = duration.Rule{Min: time.Second, Max: time.Hour}
	optional = duration.Rule{Positive: true, Optional: true, Default: time.Minute}
)

var accepted = []struct {
	rule  duration.Rule
	value string
	want  time.Duration
}{
	{plain, "0", 0},
	{plain, "+0", 0},
	{plain, "0.1ns", 0},
	{plain, "+1h", time.Hour},
	{plain, ".5s", 500 * time.Millisecond},
	{plain, "1.s", time.Second},
	{plain, "007s", 7 * time.Second},
	{plain, "30m1h", 90 * time.Minute},
	{plain, "1\u00b5s", time.Microsecond},
	{plain, "1\u03bcs", time.Microsecond},
	{plain, "9223372036854775807ns", 1<<63 - 1},
	{plain, strings.Repeat("1s", 60), time.Minute},
	{positive, "0h1ns", 1},
	{bounded, "1000ms", time.Second},
	{bounded, "60m", time.Hour},
	{optional, "", time.Minute},
	{optional, "5s", 5 * time.Second},
	{duration.Rule{Optional: true, Default: time.Minute}, "0s", 0},
	{duration.Rule{Optional: true, Min: time.Second}, "", 0},
}

const generalHint = "write numbers with the units ns, us, ms, s, m or h, as in 1h30m"

var refused = []struct {
	rule          duration.Rule
	value         string
	reason        errtypes.Reason
	message, hint string
}{
	{plain, "", errtypes.Required, "a value is required", "give a duration of 0s or more"},
	{duration.Rule{Default: time.Second}, "", errtypes.Required, "a value is required", "give a duration of 0s or more"},
	{positive, "-1s", duration.ReasonNegative, `"-1s" is negative`, "give a duration above 0s"},
	{plain, "-0", duration.ReasonNegative, `"-0" is negative`, "give a duration of 0s or more"},
	{duration.Rule{Min: -time.Hour}, "-1s", duration.ReasonNegative, `"-1s" is negative`, "give a duration of 0s or more"},
	{plain, "-9999999h", duration.ReasonNegative, `"-9999999h" is negative`, "give a duration of 0s or more"},
	{optional, "0", errtypes.OutOfRange, `"0" is zero`, "give a duration above 0s"},
	{positive, "0.1ns", errtypes.OutOfRange, `"0.1ns" is read as zero`, "give a duration above 0s"},
	{bounded, "999ms", errtypes.OutOfRange, `"999ms" is too short`, "give a duration from 1s to 1h"},
	{bounded, "1h1ns", errtypes.OutOfRange, `"1h1ns" is too long`, "give a duration from 1s to 1h"},
	{duration.Rule{Positive: true, Max: 90 * time.Minute}, "2h", errtypes.OutOfRange, `"2h" is too long`, "give a duration above 0s and up to 1h30m"},
	{plain, "2562048h", errtypes.OutOfRange, `"2562048h" is longer than Go can hold, about 292 years`, "give a duration of 0s or more"},
	{plain, "2d", errtypes.Syntax, `"2d" is not a duration`, "write 48h"},
	{plain, strings.Repeat("x", 80) + "é", errtypes.Syntax, `"` + strings.Repeat("x", 80) + `"... is not a duration`, generalHint},
}

func TestParseAccepts(t *testing.T) {
	for _, tc := range accepted {
		got, err := tc.rule.Parse("timeout", tc.value)
		require.NoError(t, err, "%q", tc.value)
		assert.Equal(t, tc.want, got, "%q", tc.value)
	}
}

var ruleFor = map[errtypes.Reason]errtypes.Rule{
	errtypes.Required: "duration/missing", errtypes.Syntax: "duration/syntax",
	errtypes.OutOfRange: "duration/out-of-range", duration.ReasonNegative: "duration/out-of-range",
}

func TestParseRefuses(t *testing.T) {
	for _, tc := range refused {
		got, err := tc.rule.Parse("spec.timeout", tc.value)
		assert.Zero(t, got)
		assert.Equal(t, &errtypes.Finding{Reason: tc.reason, Rule: ruleFor[tc.reason], Field: "spec.timeout", Message: tc.message, Hint: tc.hint}, err)
	}
}

var hints = []struct {
	rule        duration.Rule
	value, want string
}{
	{plain, "1w", "write 168h"},
	{plain, "1d12h", "write 36h"},
	{plain, "1.5d", "write 36h"},
	{plain, "+1d", "write 24h"},
	{plain, "1H", "write 1h"},
	{plain, "5min", "write 5m"},
	{plain, "1 hour 30 minutes", "write 1h30m"},
	{plain, "90 sec", "write 1m30s"},
	{plain, "250 millis", "write 250ms"},
	{plain, "PT1H30M", "write 1h30m"},
	{plain, "P1DT1S", "write 24h0m1s"},
	{plain, "30s\r\n", "write 30s"},
	{plain, "\ufeff30s", "write 30s"},
	{plain, `"30s"`, "write 30s"},
	{plain, " 0", "write 0s"},
	{bounded, "2d", "that would be 48h, but the value must be a duration from 1s to 1h"},
	{plain, "30", "add a unit, as in 30s"},
	{plain, "0.0", "add a unit, as in 0.0s"},
	{duration.Rule{Min: time.Minute}, "30", "add a unit, as in 30m"},
	{bounded, "5000", "add a unit, as in 5000ms"},
	{plain, "1h30", "add a unit to the last number: ns, us, ms, s, m or h"},
	{plain, "1,5s", "use a point for a fraction, and no other separator"},
	{plain, "1_000s", "use a point for a fraction, and no other separator"},
	{plain, "1M", generalHint},
	{plain, "P1M", generalHint},
	{plain, "1y", generalHint},
	{plain, "106752d", generalHint},
	{plain, "1h-30m", generalHint},
	{plain, "-2d", generalHint},
	{plain, "1e3s", generalHint},
	{plain, ".s", generalHint},
	{plain, "P", generalHint},
	{plain, "+", generalHint},
	{optional, " ", generalHint},
}

func TestHints(t *testing.T) {
	for _, tc := range hints {
		_, err := tc.rule.Parse("", tc.value)
		require.ErrorIs(t, err, errtypes.Syntax, "%q", tc.value)
		assert.Equal(t, tc.want, errtypes.FindingsOf(err)[0].Hint, "%q", tc.value)
	}
}

func TestValidate(t *testing.T) {
	require.NoError(t, plain.Validate("d", 0))
	require.NoError(t, bounded.Validate("d", time.Hour))
	require.ErrorIs(t, plain.Validate("d", -1<<63), duration.ReasonNegative)
	require.ErrorIs(t, optional.Validate("d", 0), errtypes.OutOfRange)
	require.EqualError(t, bounded.Validate("d", 2*time.Hour), `d: "2h" is too long (give a duration from 1s to 1h)`)
}

func TestValidValueAllocatesNothing(t *testing.T) {
	for _, tc := range accepted {
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = tc.rule.Parse("timeout", tc.value) }), "%q", tc.value)
	}
}

func TestRules(t *testing.T) {
	rules := duration.Rules{"a": positive, "b": bounded, "c": optional}

	got, err := rules.Parse("data", map[string]string{"a": "1s", "b": "1m", "other": "text"})
	require.NoError(t, err)
	assert.Equal(t, map[string]time.Duration{"a": time.Second, "b": time.Minute, "c": time.Minute}, got)

	bad := map[string]string{"A": "1s", "b": "1m", "c": "-1s", "other": "text"}
	got, err = rules.Parse("", bad)
	assert.Nil(t, got, "a partial result could be applied by mistake")
	assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
	assert.Equal(t, rules.Check("", bad)[:2], errtypes.FindingsOf(err))

	var lines []string
	for _, f := range rules.Check("data", bad) {
		lines = append(lines, f.String())
	}
	assert.Equal(t, []string{
		"error: data.a: a value is required (give a duration above 0s)",
		`error: data.c: "-1s" is negative (give a duration above 0s)`,
		"warning: data.A: unknown key (did you mean a?)",
		"warning: data.other: unknown key (the known keys are a, b, c)",
	}, lines)

	mistyped := duration.Rules{"drainTimeout": optional}.Check("", map[string]string{"drain_timout": "1s"})
	require.Len(t, mistyped, 1)
	assert.Equal(t, "did you mean drainTimeout?", mistyped[0].Hint)
}

// BenchmarkParse sets a rule beside the standard library, on the same values.
func BenchmarkParse(b *testing.B) {
	for _, value := range []string{"30s", "1h15m30.5s"} {
		b.Run(value+"/time.ParseDuration", func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				if _, err := time.ParseDuration(value); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(value+"/Rule.Parse", func(b *testing.B) {
			rule := duration.Rule{Min: time.Second, Max: 2 * time.Hour}
			b.ReportAllocs()
			for range b.N {
				if _, err := rule.Parse("timeout", value); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestCrossedBoundsAreTheRulesFault(t *testing.T) {
	_, err := duration.Rule{Min: time.Hour, Max: time.Second}.Parse("timeout", "1m")
	assert.ErrorContains(t, err, "correct the rule")
}
