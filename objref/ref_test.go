package objref_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/objref"
)

func TestRefInJSON(t *testing.T) {
	for text, want := range map[string]objref.Ref{
		`{"kind":"Service","name":"a"}`:                     {Kind: "Service", Name: "a"},
		`{"group":"","kind":"Service","name":"a"}`:          {Kind: "Service", Name: "a", EmptyGroup: true},
		`{"apiGroup":"apps","kind":"DaemonSet","name":"a"}`: {APIGroup: "apps", Kind: "DaemonSet", Name: "a"},
		`{"apiVersion":"v1","kind":"Pod","name":"a"}`:       {APIVersion: "v1", Kind: "Pod", Name: "a"},
	} {
		var ref objref.Ref
		require.NoError(t, json.Unmarshal([]byte(text), &ref))
		assert.Equal(t, want, ref)
		again, err := json.Marshal(ref)
		require.NoError(t, err)
		assert.JSONEq(t, text, string(again))
	}
}

func TestRuleExampleInGo(t *testing.T) {
	rule := objref.CheckRules()[0]
	run := func(example errtypes.Example) error {
		text := strings.Split(example["example.go"], `"`) // Its strings have the odd indexes.
		return objref.Rule{Immutability: objref.Immutable}.ValidateUpdate(text[1], objref.Ref{Kind: text[3], Name: text[5]}, objref.Ref{Kind: text[7], Name: text[9]})
	}
	assert.Equal(t, rule.Rule, errtypes.FindingsOf(run(rule.Bad))[0].Rule)
	assert.NoError(t, run(rule.Good))
}
