package configmap

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

const manifest = `kind: ConfigMap
metadata: {name: info}
data:
  other: old
  doc: | # inner
    a: old

    b: c
`

func TestReplace(t *testing.T) {
	for name, in := range map[string]string{
		"literal":        manifest,
		"CRLF":           strings.ReplaceAll(manifest, "\n", "\r\n"),
		"no final break": strings.TrimSuffix(manifest, "\n"),
		"among others":   "kind: Service\n---\n" + manifest + "---\nkind: ConfigMap\n",
		"JSON list":      `{"kind": "List", "items": [{"kind": "ConfigMap", "data": {"doc": "a: old\nb: \u003c\n"}}]}`,
	} {
		e, err := Open([]byte(in), "doc")
		require.NoError(t, err, name)
		out, err := e.Replace(bytes.Replace(e.Data(), []byte("old"), []byte("new"), 1))
		require.NoError(t, err, name)
		assert.Equal(t, strings.Replace(in, "a: old", "a: new", 1), string(out), name)
	}
}

func TestOpenRefuses(t *testing.T) {
	for _, tc := range []struct {
		in      string
		reason  errtypes.Reason
		message string
	}{
		{"", errtypes.WrongKind, "no ConfigMap"},
		{"kind: Secret\ndata: {doc: YQ==}\n", errtypes.WrongKind, "no ConfigMap"},
		{"kind: ConfigMap\n", errtypes.NotFound, "no data"},
		{"kind: ConfigMap\ndata: {a: b, c: d}\n", errtypes.NotFound, `the keys are "a", "c"`},
		{manifest + "---\n" + manifest, errtypes.Ambiguous, `"info", "info"`},
		{manifest + "data: {}\n", errtypes.DuplicateKey, "line 3 and again on line 9"},
		{"kind: ConfigMap\ndata: {doc: {a: b}}\n", errtypes.WrongType, "must be a string"},
	} {
		_, err := Open([]byte(tc.in), "doc")
		require.ErrorIs(t, err, tc.reason, tc.in)
		assert.ErrorContains(t, err, tc.message)
	}
}

func TestLocate(t *testing.T) {
	e, err := Open([]byte(manifest), "doc")
	require.NoError(t, err)
	got := e.Locate(errtypes.Findings{{
		Position: errtypes.Position{Line: 3, Column: 4},
		Related:  []errtypes.Position{{Line: 1}, {File: "other", Line: 1}},
	}})
	assert.Equal(t, errtypes.Findings{{
		Position: errtypes.Position{Line: 8, Column: 8},
		Related:  []errtypes.Position{{Line: 6}, {File: "other", Line: 1}},
	}}, got)
}
