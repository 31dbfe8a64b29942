package checker_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/objref"
)

func TestCheckDurations(t *testing.T) {
	rule := duration.Rule{Positive: true}.WithKeyword("Never", duration.Forever)
	for text, want := range map[string]string{
		"a: {ttl: 1h}\n---\nb: 1\n":              "",
		"a:\n- ttl: Never\n- ttl: never\n":       ":3 duration/syntax",
		"a: {ttl: 30}":                           ":1 duration/syntax",
		"a: {ttl: [1s, 0s]}":                     ":1 duration/out-of-range",
		"a: {ttl: }":                             ":1 duration/missing",
		"a: {ttl: true}":                         ":1 yaml/wrong-type",
		"a: {ttl: '${TTL}'}":                     "",
		"a: {tll: 1s}":                           ":0 clustercfg/no-such-field",
		"kind: List\nitems:\n- a: {ttl: 2d}\n":   ":3 duration/syntax",
		"x: &x {ttl: 2d}\na: [*x, *x, *x, *x]\n": ":1 duration/syntax",
	} {
		report, err := checker.CheckDurations(strings.NewReader(text), "a.ttl", rule)
		require.NoError(t, err)
		assert.Equal(t, want, summary(report.Findings), text)
	}
	_, err := checker.CheckDurations(nil, "a", rule)
	assert.ErrorIs(t, err, errtypes.Required)
	_, err = checker.CheckReferences(strings.NewReader("a: b"), "a[", objref.Rule{})
	assert.ErrorIs(t, err, errtypes.Syntax)
}

// These entries are part of version 1 of the config, with every key.
const fieldsVersion1 = `durations:
- {field: timeouts.*, paths: [values.yaml], positive: true, optional: false, min: 1s, max: 1h}
- {field: spec.expireAfter, kind: NodePool, keywords: [Never]}
references:
- field: spec.parentRefs
  defaultGroup: gateway.networking.k8s.io
  defaultKind: Gateway
  kinds: [Gateway.gateway.networking.k8s.io, Service]
- {field: spec.infrastructureRef, groupKey: apiGroup, customOnly: true, versioned: false, names: dns-label}
`

func TestFieldsThatTheConfigLists(t *testing.T) {
	with := func(name, text string) files {
		tree := files{".clustercfg.yaml": fieldsVersion1, "chart/values.yaml": "timeouts: {a: 1s}\n"}
		tree[name] = text
		return tree
	}
	run(t, map[string]scenario{
		"too long":      {files: with("chart/values.yaml", "timeouts:\n  a: 1s\n  b: 2h\n"), want: "chart/values.yaml:3 duration/out-of-range"},
		"another file":  {files: with("other.yaml", "timeouts: {a: 2h}\n")},
		"in no file":    {files: with("chart/values.yaml", "timeout: {}\n"), want: ".clustercfg.yaml:2 clustercfg/no-such-field"},
		"by kind":       {files: with("a.yaml", "kind: Other\nspec: {expireAfter: 1d}\n---\nkind: NodePool\nspec: {expireAfter: 1d}\n"), want: "a.yaml:5 duration/syntax"},
		"suppressed":    {files: with("a.yaml", "kind: NodePool\nspec: {expireAfter: 1d} # clustercfg:ignore duration/syntax\n")},
		"defaults":      {files: with("a.yaml", "spec:\n  parentRefs:\n  - {name: a}\n  - {name: b, group: '', kind: Service}\n  - {name: c, kind: Service}\n"), want: "a.yaml:5 ref/unknown-kind"},
		"apiGroup":      {files: with("a.yaml", "spec: {infrastructureRef: {apiGroup: a.test/v1, kind: A, name: a}}\n"), want: "a.yaml:1 ref/malformed"},
		"a wrong entry": {files: files{".clustercfg.yaml": "references: [{field: a, defaultGroup: A}, {}]\n"}, want: ".clustercfg.yaml:1 clustercfg/bad-config; .clustercfg.yaml:1 clustercfg/bad-config"},
	})
}

func TestTheHintForAMistypedGroupKeyNamesTheRulesOwn(t *testing.T) {
	for want, rule := range map[string]objref.Rule{"group": {}, "apiGroup": {APIGroupKey: true}} {
		report, err := checker.CheckReferences(strings.NewReader("{kind: Issuer, name: a, apigroup: a.test}"), ".", rule)
		require.NoError(t, err)
		require.Len(t, report.Findings, 1)
		assert.Equal(t, "did you mean "+want+"?", report.Findings[0].Hint)
	}
}

func TestAConfigWithCrossedBoundsOpens(t *testing.T) {
	result := check(t, files{".clustercfg.yaml": "durations:\n- {field: timeout, min: 1h, max: 1s}\n", "a.yaml": "timeout: 1m\n"}, checker.Options{})
	require.Len(t, result.Findings, 1)
	assert.ErrorContains(t, result.Err(), "its minimum is above its maximum")
}
