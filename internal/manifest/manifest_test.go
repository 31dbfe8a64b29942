package manifest

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

const manifest = `kind: ConfigMap
metadata: {name: info}
data:
  other: old
  doc: | # inner
    a: old

    b: c
`

func open(t *testing.T, text string) (*source.Text, error) {
	file, err := source.New("cm.yaml", []byte(text))
	require.NoError(t, err)
	return Entry(file, "doc")
}

func TestReplace(t *testing.T) {
	for name, in := range map[string]string{
		"literal":        manifest,
		"BOM":            source.BOM + manifest,
		"CRLF":           strings.ReplaceAll(manifest, "\n", "\r\n"),
		"no final break": strings.TrimSuffix(manifest, "\n"),
		"among others":   "kind: Service\n---\n" + manifest + "---\nkind: ConfigMap\n",
		"JSON list":      `{"kind": "List", "items": [{"kind": "ConfigMap", "data": {"doc": "a: old\nb: \u003c\n"}}]}`,
	} {
		e, err := open(t, in)
		require.NoError(t, err, name)
		edited := bytes.Replace(e.Content(), []byte("old"), []byte("new"), 1)
		out, err := e.File(edited)
		require.NoError(t, err, name)
		assert.Equal(t, strings.Replace(in, "a: old", "a: new", 1), string(out), name)

		fixed, err := e.Fix("renew", edited)[0].Apply([]byte(in))
		require.NoError(t, err, name)
		assert.Equal(t, out, fixed, name)
	}
}

func TestOpenRefuses(t *testing.T) {
	for _, tc := range []struct {
		in      string
		reason  errtypes.Reason
		message string
	}{
		{"", errtypes.WrongKind, "no ConfigMap or Secret (it is empty)"},
		{"kind: Pod\n", errtypes.WrongKind, `no ConfigMap or Secret (its kind is "Pod")`},
		{"kind: Secret\ndata: {doc: 'a: b'}\n", errtypes.WrongType, "must be base64"},
		{"kind: ConfigMap\n", errtypes.NotFound, "no data"},
		{"kind: ConfigMap\ndata: {a: b, c: d}\n", errtypes.NotFound, `the keys are "a", "c"`},
		{manifest + "---\n" + manifest, errtypes.Ambiguous, `"info", "info"`},
		{manifest + "data: {}\n", errtypes.DuplicateKey, "line 3 and again on line 9"},
		{"kind: ConfigMap\ndata: {doc: {a: b}}\n", errtypes.WrongType, "must be a string"},
	} {
		_, err := open(t, tc.in)
		require.ErrorIs(t, err, tc.reason, tc.in)
		assert.ErrorContains(t, err, tc.message)
	}
}

func TestPositionsAreInTheManifest(t *testing.T) {
	e, err := open(t, manifest)
	require.NoError(t, err)
	assert.Equal(t, "cm.yaml:8:8", e.At(3, 4).String())
	assert.Equal(t, "cm.yaml:6", e.At(1, 0).String())
	assert.Equal(t, "cm.yaml:5:8", e.At(0, 0).String())
}
