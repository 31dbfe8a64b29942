package checker_test

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

// valueWord matches the start of a value in YAML or TOML, of a flag's, or of an argument in a Corefile.
var valueWord = regexp.MustCompile(`(?:[:=] ?|[\w.] )["\[]?([\w./-]+)(?:[ "\],}\n]|:\d)`)

// Each value of each rule's good example is left to an expression in turn.
func TestAnExpressionBringsInNoError(t *testing.T) {
	run := func(tree files) *checker.Result {
		result, err := checker.Check(context.Background(), fsOf(tree), checker.Options{Now: exampleTime})
		require.NoError(t, err)
		return result
	}
	tried := 0
	for _, rule := range checker.Rules() {
		sound := run(rule.Good)
		if sound.Err() != nil {
			continue
		}
		for _, d := range sound.Documents {
			text := rule.Good[d.File]
			for _, at := range valueWord.FindAllStringSubmatchIndex(text, -1) {
				tree := maps.Clone(rule.Good)
				delete(tree, d.File)
				tree[d.File+".j2"] = text[:at[2]] + "{{ value }}" + text[at[3]:]
				result := run(tree)
				assert.NoError(t, result.Err(), tree[d.File+".j2"])
				assert.NotContains(t, fmt.Sprint(result.Report), "$_", tree[d.File+".j2"])
				tried++
			}
		}
	}
	assert.Greater(t, tried, 1000)
}
