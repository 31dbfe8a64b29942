package awsnames_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/errtypes"
)

func ExampleGenerateFrom() {
	for _, parts := range [][]string{{"team-a", "dev"}, {"team", "a-dev"}} {
		fmt.Println(awsnames.GenerateFrom(awsnames.LoadBalancer, parts, awsnames.GenerateOptions{}))
	}
	// Output:
	// team-a-dev-bim7nbhlfd <nil>
	// team-a-dev-rbc45vjqpr <nil>
}

func TestGoldenNamesFromParts(t *testing.T) {
	data, err := os.ReadFile("testdata/golden-parts.json")
	require.NoError(t, err)
	var cases []struct {
		Kind         awsnames.Kind
		Parts        []string
		Suffix, Name string
	}
	require.NoError(t, json.Unmarshal(data, &cases))
	require.NotEmpty(t, cases)
	for _, tc := range cases {
		name, err := awsnames.GenerateFrom(tc.Kind, tc.Parts, awsnames.GenerateOptions{Suffix: tc.Suffix})
		require.NoError(t, err)
		assert.Equal(t, tc.Name, name)
		assert.Empty(t, awsnames.Check(tc.Kind, []string{name}))
	}
	for _, parts := range [][]string{nil, {"team", ""}} {
		_, err := awsnames.GenerateFrom(awsnames.IAMRole, parts, awsnames.GenerateOptions{})
		assert.ErrorIs(t, err, errtypes.Required)
	}
}

func TestRuleExamples(t *testing.T) {
	run := func(example errtypes.Example) errtypes.Findings {
		var quoted []string
		for i, text := range strings.Split(example["example.go"], `"`) {
			if i%2 == 1 {
				quoted = append(quoted, text)
			}
		}
		return awsnames.Check(awsnames.Kind(quoted[0]), quoted[1:])
	}
	for _, rule := range awsnames.CheckRules() {
		assert.Equal(t, rule.Rule, run(rule.Bad)[0].Rule)
		assert.Empty(t, run(rule.Good), rule.Rule)
	}
}
