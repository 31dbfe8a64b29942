package duration_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/duration"
)

type schema struct {
	Description          string
	Type                 json.RawMessage
	Pattern              string
	Properties           map[string]json.RawMessage
	Required             []string
	AdditionalProperties *bool
	Validations          []struct{ Rule, Message string } `json:"x-kubernetes-validations"`
}

func decode(t testing.TB, data json.RawMessage) schema {
	t.Helper()
	var s schema
	require.NoError(t, json.Unmarshal(data, &s))
	return s
}

func TestCRDSchemaAndMarkers(t *testing.T) {
	for _, tc := range []struct {
		rule                   duration.Rule
		presence, cel, message string
	}{
		{plain, "+required", "duration(self) >= duration('0s')", "must be a duration of 0s or more"},
		{bounded, "+required", "duration(self) >= duration('1s') && duration(self) <= duration('1h')", "must be a duration from 1s to 1h"},
		{optional, "+optional", "self == '' || (duration(self) >= duration('1ns'))", "must be a duration above 0s"},
		{duration.Rule{Max: time.Minute}, "+required", "duration(self) >= duration('0s') && duration(self) <= duration('1m')", "must be a duration from 0s to 1m"},
	} {
		s := decode(t, tc.rule.CRDSchema())
		assert.JSONEq(t, `"string"`, string(s.Type))
		assert.Equal(t, decode(t, tc.rule.JSONSchema()).Pattern, s.Pattern)
		assert.Equal(t, []struct{ Rule, Message string }{{tc.cel, tc.message}}, s.Validations)
		assert.Equal(t, []string{
			tc.presence,
			"+kubebuilder:validation:Type=string",
			"+kubebuilder:validation:Pattern=`" + s.Pattern + "`",
			`+kubebuilder:validation:XValidation:rule="` + tc.cel + `",message="` + tc.message + `"`,
		}, tc.rule.Markers())
	}
}

func TestJSONSchema(t *testing.T) {
	assert.JSONEq(t, `"string"`, string(decode(t, plain.JSONSchema()).Type))

	s := decode(t, optional.JSONSchema())
	assert.JSONEq(t, `["string", "null"]`, string(s.Type))
	assert.Equal(t, "A duration above 0s, in the units ns, us, ms, s, m or h. The default is 1m.", s.Description)
	assert.Empty(t, s.Validations)
}

func TestObjectSchemas(t *testing.T) {
	rules := duration.Rules{"b": plain, `a"`: bounded, "c": optional}
	helm, crd := decode(t, rules.JSONSchema()), decode(t, rules.CRDSchema())
	for key, rule := range rules {
		assert.JSONEq(t, string(rule.JSONSchema()), string(helm.Properties[key]))
		assert.JSONEq(t, string(rule.CRDSchema()), string(crd.Properties[key]))
	}
	assert.Equal(t, []string{`a"`, "b"}, helm.Required)
	assert.Equal(t, helm.Required, crd.Required)
	assert.Equal(t, new(bool), helm.AdditionalProperties)
	assert.Nil(t, crd.AdditionalProperties, "a CRD may not have it beside properties")
}
