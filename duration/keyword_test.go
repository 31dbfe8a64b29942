package duration_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
)

func ExampleRule_WithKeyword() {
	expireAfter := duration.Rule{Max: 720 * time.Hour}.WithKeyword("Never", duration.Forever)

	d, _ := expireAfter.Parse("expireAfter", "Never")
	fmt.Println(d == duration.Forever)
	_, err := expireAfter.Parse("expireAfter", "never")
	fmt.Println(err)
	// Output:
	// true
	// expireAfter: "never" is not a duration (did you mean Never?)
}

func TestKeywords(t *testing.T) {
	plain := duration.Rule{Positive: true, Max: time.Hour}
	const odd = "1 a.`\"|\n"
	rule := plain.WithKeyword("Off", 1).WithKeyword(odd, -1).WithKeyword("Off", 0)
	assert.Equal(t, plain, plain.WithKeyword("", 1))
	assert.Equal(t, []duration.Keyword{{Word: odd, Duration: -1}, {Word: "Off"}}, rule.Keywords)

	var schema struct{ Pattern string }
	require.NoError(t, json.Unmarshal(rule.JSONSchema(), &schema))
	for value, want := range map[string]time.Duration{"Off": 0, odd: -1, "1s": time.Second} {
		d, err := rule.Parse("", value)
		assert.NoError(t, err)
		assert.Equal(t, want, d)
		assert.NoError(t, rule.Validate("", d))
		assert.Regexp(t, schema.Pattern, value)
	}
	for _, value := range []string{"off", "Off ", "Off1s", "1 ab`\"|\n"} {
		_, err := rule.Parse("", value)
		assert.ErrorIs(t, err, errtypes.Syntax, value)
		assert.False(t, regexp.MustCompile(schema.Pattern).MatchString(value), value)
	}
	assert.NotContains(t, strings.Join(rule.Markers(), ""), "\n")
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = rule.Parse("", "Off") }))
}

func TestRuleExampleInGo(t *testing.T) {
	all := duration.CheckRules()
	rule := all[slices.IndexFunc(all, func(r errtypes.RuleInfo) bool { return r.Bad["example.go"] != "" })]
	run := func(example errtypes.Example) errtypes.Findings {
		text := strings.Split(example["example.go"], `"`) // Its strings have the odd indexes.
		return duration.Rules{text[1]: {Optional: true}}.Check(text[3], map[string]string{text[5]: text[7]})
	}
	assert.Equal(t, rule.Rule, run(rule.Bad)[0].Rule)
	assert.Empty(t, run(rule.Good))
}
