package checker_test

import (
	"context"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
)

var exampleTime = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func TestRuleExamples(t *testing.T) {
	check := func(t *testing.T, example errtypes.Example) *checker.Result {
		fsys := fstest.MapFS{}
		for name, text := range example {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
		result, err := checker.Check(context.Background(), fsys, checker.Options{Now: exampleTime})
		require.NoError(t, err)
		return result
	}
	for _, rule := range checker.Rules() {
		t.Run(string(rule.Rule), func(t *testing.T) {
			require.NotEmpty(t, rule.Bad, "the rule has no bad example")
			require.NotEmpty(t, rule.Good, "the rule has no good example")
			require.NotEqual(t, rule.Bad, rule.Good)
			if rule.Bad["command"] != "" || rule.Bad["example.go"] != "" {
				return // The command's tests run the one, and those of the rule's package cover the other.
			}
			breaks := func(f errtypes.Finding) bool { return f.Rule == rule.Rule }
			bad, good := check(t, rule.Bad), check(t, rule.Good)
			assert.True(t, slices.ContainsFunc(bad.Findings, breaks), "the bad example gives %v, and skips %v", bad.Findings, bad.Skipped)
			assert.NotEmpty(t, good.Documents, "nothing in the good example is checked")
			assert.NoError(t, good.Err())
			assert.False(t, slices.ContainsFunc(good.Findings, breaks), "the good example gives %v", good.Findings)
		})
	}
}
