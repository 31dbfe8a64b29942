package validation_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/duration"
)

// A helm is one release of Helm, with the formats of its complaints about a key.
type helm struct {
	tool                      string
	refused, missing, unknown string
	negative                  string // what follows refused for "-1s"
}

// eachHelm runs test with both of the schema validators that Helm has had.
func eachHelm(t *testing.T, test func(*testing.T, helm)) {
	t.Helper()
	for _, h := range []helm{
		{"helm", "'/timeouts/%s'", "missing property '%s'", "'%s' not allowed", ": '-1s' does not match"},
		{"helm-3.17.3", "- timeouts.%s:", "%s is required", "property %s is not allowed", " Does not match pattern"},
	} {
		t.Run(h.tool, func(t *testing.T) { test(t, h) })
	}
}

func (h helm) template(t *testing.T, chart, values string) lab.Result {
	t.Helper()
	cmd := lab.Command(t, h.tool, "template", "demo", chart, "--values", "-")
	cmd.Stdin = strings.NewReader(values)
	return lab.Try(t, cmd)
}

// beyondPatterns lists, for each rule, exactly the edge cases that Helm admits
// and Go refuses.
func beyondPatterns() map[string][]string {
	overflow := []string{"2562048h", "9223372036854775808ns", "2562047h48m"}
	zero := []string{"0.1ns", "0.00100000000000us", wrapsTo0}
	outOfBounds := []string{
		".5s", "500ms", "999ms", "1ns", "1us", microSign, greekMu, "0h1ns",
		"1.5h", "30m1h", "1h1ns", "1h1m1s1ms1ms", "100000s", "2562047h", "9223372036854775807ns",
	}
	return map[string][]string{
		"plain":    overflow,
		"positive": slices.Concat(overflow, zero),
		"optional": slices.Concat(overflow, zero),
		"keyword":  slices.Concat(overflow, zero),
		"bounded":  slices.Concat(overflow, zero, outOfBounds),
	}
}

// newChart returns the directory of a chart with the given schema for "timeouts".
func newChart(t *testing.T, timeouts json.RawMessage) string {
	t.Helper()
	dir := t.TempDir()
	lab.WriteFile(t, dir, "Chart.yaml", "{apiVersion: v2, name: test, version: 0.1.0}")
	lab.WriteFile(t, dir, "values.schema.json", fmt.Sprintf(`{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"timeouts": %s}}`, timeouts))
	return dir
}

func TestHelmAgreesWithGo(t *testing.T) {
	chart := newChart(t, durationRules.JSONSchema())
	eachHelm(t, func(t *testing.T, h helm) {
		tooLax := map[string][]string{}
		for _, value := range edgeCases {
			result := h.template(t, chart, fmt.Sprintf("timeouts: {plain: %+[1]q, positive: %+[1]q, bounded: %+[1]q, optional: %+[1]q, keyword: %+[1]q}", value))
			refusesAny := false
			for key, rule := range durationRules {
				refuses := strings.Contains(result.Stderr, fmt.Sprintf(h.refused, key))
				refusesAny = refusesAny || refuses
				if _, err := rule.Parse(key, value); err == nil {
					assert.False(t, refuses, "%s: Helm refuses %q, which Go accepts", key, value)
				} else if !refuses {
					tooLax[key] = append(tooLax[key], value)
				}
			}
			require.Equal(t, !result.OK(), refusesAny, "%q: %s", value, result.Stderr)
		}
		for key, want := range beyondPatterns() {
			assert.ElementsMatch(t, want, tooLax[key], key)
			agreed := len(edgeCases) - len(tooLax[key])
			assert.GreaterOrEqual(t, agreed, 60)
			t.Logf("%s: Helm agrees with Go on %d of %d", key, agreed, len(edgeCases))
		}
	})
}

func TestHelmValuesThatAreNotStrings(t *testing.T) {
	chart := newChart(t, duration.Rules{"must": {}, "may": {Optional: true}}.JSONSchema())
	eachHelm(t, func(t *testing.T, h helm) {
		for values, refusal := range map[string]string{
			"{must: 0s}":           "",
			"{must: '0', may: ''}": "",
			"{must: 1s, may: }":    "",
			"{must: 0}":            fmt.Sprintf(h.refused, "must"),
			"{must: 1s, may: 30}":  fmt.Sprintf(h.refused, "may"),
			"{must: }":             "must",
			"{may: 1s}":            fmt.Sprintf(h.missing, "must"),
			"{must: 1s, mya: 1s}":  fmt.Sprintf(h.unknown, "mya"),
		} {
			result := h.template(t, chart, "timeouts: "+values)
			assert.Equal(t, refusal == "", result.OK(), "%s: %s", values, result.Stderr)
			assert.Contains(t, result.Stderr, refusal)
		}
	})
}
