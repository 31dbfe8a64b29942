package yamledit_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/schemaedit"
	"github.com/clustercfg/clustercfg/yamledit"
)

// TestValuesCompareAndUnmarshal holds that go-cmp needs no options, and finds each value
// equal to what comes back from its JSON.
func TestValuesCompareAndUnmarshal(t *testing.T) {
	f, err := yamledit.Parse([]byte("a: [on, {b: 1.5}]\n"))
	require.NoError(t, err)
	value, err := f.Documents()[0].Get("a")
	require.NoError(t, err)
	type values struct {
		Value     yamledit.Value
		Selector  yamledit.Selector
		Field     schemaedit.Field
		Durations duration.Rules
		Ref       objref.Ref
		RefRule   objref.Rule
		Target    objref.Target
		Registry  objref.Registry
		Options   awsnames.GenerateOptions
	}
	want := values{
		value, yamledit.Selector{Kind: "Pod"}, schemaedit.Field{Path: "a"},
		duration.Rules{"ttl": duration.Rule{Max: time.Hour}.WithKeyword("Never", duration.Forever)},
		objref.Ref{Kind: "Service", Name: "a", EmptyGroup: true},
		objref.Rule{Kinds: []objref.GroupKind{{Group: "apps", Kind: "Deployment"}}, Immutability: objref.Immutable},
		objref.Target{Path: "spec.ref"}, objref.Registry{Name: "default"}, awsnames.GenerateOptions{Suffix: "nlb"},
	}
	data, err := json.Marshal(want)
	require.NoError(t, err)
	var got values
	assert.NotEmpty(t, cmp.Diff(want, got))
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Empty(t, cmp.Diff(want, got))
}
