package validation_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/duration"
)

const (
	microSign = "1\u00b5s"
	greekMu   = "1\u03bcs"
	wrapsTo0  = "9223372036854775808ns9223372036854775808ns"
)

var edgeCases = []string{
	// Go's syntax.
	"0", "+0", "0s", "+0s", "0h0m", "0.0s", ".0s", "1s", "+1h", ".5s", "1.s", "1.5h", "007s", "500ms", "999ms", "1000ms",
	"1ns", "1us", microSign, greekMu, "0h1ns", "0.1ns", "0.00100000000000us", "30m1h", "1s1s", "1h0m0s", "1h1ns", "60m",
	"1h1m1s1ms1ms", "100000s", "2562047h", "9223372036854775807ns", wrapsTo0, strings.Repeat("1s", 40),
	// Negative, or too long for Go.
	"-1s", "-0", "-0s", "-0.1ns", "-1h30m", "-.5s", "-9223372036854775808ns", "2562048h", "9223372036854775808ns", "2562047h48m",
	// Malformed.
	"", " ", "+", "-", ".", "s", ".s", "00", "0.0", "30", "1h30", "1h-30m", "1h+30m", "--1s", "++1s", "+-1s",
	" 1s", "1s ", "1s\n", "\n1s", "1s\r\n", "1s\n1s", "\n", "\ufeff1s", "1\u00a0s", "1 s", "1h 30m", "1.2.3s", "1..s", "1,5s", "1_000s", "1e3s", "0x10s",
	"1d", "1w", "1y", "1d12h", "1H", "1S", "1Ms", "1ss", "1\u039cs", "\u0661s", "\uff11s", "5min", "3 hours", "about 1h or so", "PT1H", "01:30:00", "Never", "null",
}

var durationRules = duration.Rules{
	"plain":    {},
	"positive": {Positive: true},
	"bounded":  {Min: time.Second, Max: time.Hour},
	"optional": {Positive: true, Optional: true},
	"keyword":  duration.Rule{Positive: true, Optional: true}.WithKeyword("Never", duration.Forever).WithKeyword("1 s", 0).WithKeyword("-1s", 0),
}

func TestAPIServerAgreesWithGo(t *testing.T) {
	timers := define(t, "Timer", durationRules.CRDSchema())
	for _, value := range edgeCases {
		for key, rule := range durationRules {
			spec := map[string]string{"plain": "1s", "positive": "1s", "bounded": "1s"}
			spec[key] = value
			verdict := timers.try(t, "a", toJSON(t, spec))
			if _, err := rule.Parse(key, value); err == nil {
				assert.NoError(t, verdict, "%s: %q", key, value)
			} else if assert.True(t, apierrors.IsInvalid(verdict), "%s: %q: %v", key, value, verdict) {
				assert.ErrorContains(t, verdict, "spec."+key)
			}
		}
	}
	t.Logf("compared %d values under %d rules", len(edgeCases), len(durationRules))

	verdict := timers.try(t, "a", []byte(`{"positive": "1s", "bounded": "1s"}`))
	require.ErrorContains(t, verdict, "spec.plain: Required")
	verdict = timers.try(t, "a", []byte(`{"plain": "1s", "positive": "1s", "bounded": "2h"}`))
	require.ErrorContains(t, verdict, "must be a duration from 1s to 1h")
}

func listOf(items []byte, bounds string) json.RawMessage {
	return fmt.Appendf(nil, `{"type": "array", %s "items": %s}`, bounds, items)
}

// tryCRD returns the server's verdict on a CRD with one field, storing nothing.
func tryCRD(t *testing.T, field json.RawMessage) lab.Result {
	t.Helper()
	cmd := lab.SharedAPIServer(t).Kubectl(t, "create", "--dry-run=server", "-f", "-")
	cmd.Stdin = strings.NewReader(string(crdWith("Budget", objectOf(t, map[string]json.RawMessage{"field": field}))))
	return lab.Try(t, cmd)
}

func TestDurationsFitTheCostBudgetInAnUnboundedList(t *testing.T) {
	costliest := duration.Rule{Min: time.Second, Max: time.Hour, Optional: true}
	result := tryCRD(t, listOf(costliest.CRDSchema(), ""))
	assert.True(t, result.OK(), result.Stderr)
}

// A controller with a metav1.Duration field must be able to decode whatever the
// schema lets in, and the schema must let in what such a field writes back.
func TestMetav1DurationRoundTrip(t *testing.T) {
	for _, value := range edgeCases {
		want, err := duration.Rule{}.Parse("", value)
		if err != nil {
			continue
		}
		var got metav1.Duration
		require.NoError(t, json.Unmarshal(toJSON(t, value), &got))
		assert.Equal(t, want, got.Duration)
		again, err := duration.Rule{}.Parse("", got.Duration.String())
		require.NoError(t, err)
		assert.Equal(t, want, again)
	}
}
