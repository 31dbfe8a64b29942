package yamltree

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

var manifests = map[string]string{
	`{"a": "\/\ud83d\ude80"}`:                   `[{"a":"/🚀"}]`,
	"\n\t{\"a\"\n:\"\x7f \u0085 \uFEFF\"}":      `[{"a":"\u007f \u0085 \ufeff"}]`,
	`[1.0, -0, 1E3, 1e999, true, null, "\/"]`:   `[[1,0,1000,1e999,true,null,"/"]]`,
	`{"a": "\/"}{"a": 2}` + "\n[]\n":            `[{"a":"/"},{"a":2},[]]`,
	`{"a": "\/"} # c` + "\n---\na: on\n":        `[{"a":"/"},{"a":true}]`,
	`{"a": "\/"}` + "\na: b\n":                  `[{"a":"/"},{"a":"b"}]`,
	"{a: on}\n":                                 `[{"a":true}]`,
	`{"` + strings.Repeat("k", 2000) + `": {}}`: `[{"` + strings.Repeat("k", 2000) + `":{}}]`,
}

func TestManifestsInJSON(t *testing.T) {
	for in, want := range manifests {
		s, err := ParseBytes("", []byte(in), Options{Manifest: true})
		require.NoError(t, err, in)
		assert.Equal(t, want, string(s.root.JSON()))

		doc := s.Document(0)
		if doc.Node().Kind() == KindSequence {
			require.NoError(t, doc.Append(String("new")), in)
		} else {
			require.NoError(t, doc.Key("new").Set(String("new")), in)
		}
		assert.True(t, isSubsequence(in, string(s.text)), "%q became %q", in, s.text)
		requireFreshTree(t, s)
	}
	_, err := ParseBytes("", []byte(`{"a": "\/"}`), Options{})
	assert.ErrorContains(t, err, "read as YAML")
}

func TestManifestsInJSONRefused(t *testing.T) {
	for in, want := range map[string]string{
		"{\"a\": \"\\/\",\n \"b\": 1,\n}":                   "3:1: invalid JSON: invalid character '}'",
		"{\"a\": \"\\/\", \"b\": [":                         "cut short",
		"{}\n{}\n{\"a\" 1}":                                 "3:6: invalid JSON",
		"{}\n---\na: b\nc: d: e\n":                          "4: invalid YAML",
		"{}\n---\n{\"a\": \"\\/\"}\n":                       "3: invalid YAML",
		"{\"a\": \"\xff\"}":                                 "not UTF-8",
		strings.Repeat("[", 201) + strings.Repeat("]", 201): "200 levels",
	} {
		_, err := ParseBytes("", []byte(in), Options{Manifest: true})
		require.ErrorContains(t, err, want, in)
		requireListedRule(t, err)
	}
}

// FuzzJSON holds the JSON reader to encoding/json for meaning, and to the YAML
// reader for offsets.
func FuzzJSON(f *testing.F) {
	for in := range manifests {
		f.Add(in)
	}
	f.Add(`{"a": [1, {"b": null}, []], "a": {}}`)
	f.Fuzz(func(t *testing.T, in string) {
		s, err := ParseBytes("", []byte(in), Options{Manifest: true})
		var want any
		if !buffer(in).startsLikeJSON() || !utf8.ValidString(in) || json.Unmarshal([]byte(in), &want) != nil {
			return
		}
		if err != nil {
			require.ErrorIs(t, err, errtypes.TooDeep)
			return
		}
		require.Equal(t, want, decoded(t, s.Document(0).Node()))
		if asYAML, err := parse(s.source, 0, nil); err == nil && !bytes.ContainsAny(s.text, "\u0085\u2028\u2029") && asYAML.root.Equal(s.root) {
			require.True(t, reflect.DeepEqual(asYAML.root, s.root) || strings.ContainsAny(in, "Ee"), in)
		}
	})
}
