package yamltree

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

func streamOf(t *testing.T, text string) *Stream {
	t.Helper()
	s, err := ParseBytes("", []byte(text), Options{})
	require.NoError(t, err)
	return s
}

func listFields(s *Stream) error {
	doc := s.Document(0)
	return s.ListFields([]Place{doc.Key("x"), doc.Key("w"), doc.Key("p", "x"), doc.Key("q", "x")}, "name", "value")
}

func TestListFields(t *testing.T) {
	for before, after := range map[string]string{
		"x: # 1\n  # 2\n  a: b # 3\n\n  'c':   \"d\"\n  # 4\n": "x: # 1\n  # 2\n- name: a\n  value: b # 3\n\n- name: 'c'\n  value:   \"d\"\n  # 4\n",
		"l:\n  - 1\nx:\n  a: >- # 1\n    b\n\n    c\n  d:\n":   "l:\n  - 1\nx:\n  - name: a\n    value: >- # 1\n      b\n\n      c\n  - name: d\n    value:\n",
		"x:\n    a: |\n     b\n    # 1\n    on: c":             "x:\n  - name: a\n    value: |\n     b\n    # 1\n  - name: \"true\"\n    value: c",
		"x: {a: b, c, d: }\nw: {}\n":                           "x: [{name: a, value: b}, {name: c, value}, {name: d, value: } ]\nw: []\n",
		"x: {\n  a: b, # 1\n}\n":                               "x: [\n  {name: a, value: b}, # 1\n]\n",
		`{"x":{"a":"b","c":"d"}}`:                              `{"x":[{"name":"a","value":"b"},{"name":"c","value":"d"}]}`,
		"x: &a\n  a: b\nw: *a\n":                               "x: &a\n- name: a\n  value: b\nw: *a\n",
		"p: &p\n  x:\n    a: b\nq: *p\n":                       "p: &p\n  x:\n  - name: a\n    value: b\nq: *p\n",
		"x: &a {a: b}\nw:\n  <<: *a # 1\n  c: d\n":             "x: &a [{name: a, value: b}]\nw:\n- name: a\n  value: b # 1\n- name: c\n  value: d\n",
		"x: &a {a: b}\nw: {<<: *a, c: d}\n":                    "x: &a [{name: a, value: b}]\nw: [{name: a, value: b}, {name: c, value: d}]\n",
		"x: [a]\nw:\n":                                         "x: [a]\nw:\n",
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			s := streamOf(t, strings.ReplaceAll(before, "\n", newline))
			assert.NoError(t, listFields(s), before)
			assert.Equal(t, strings.ReplaceAll(after, "\n", newline), string(s.Bytes()))
		}
	}
	for text, reason := range map[string]errtypes.Reason{
		"x: &a {a: b}\nz: *a\n": errtypes.Unverified,
		"z: &a {a: b}\nx: *a\n": errtypes.Unverified,
		"x: {a: b, a: c}\n":     errtypes.DuplicateKey,
	} {
		s := streamOf(t, text)
		assert.ErrorIs(t, listFields(s), reason, text)
		assert.False(t, s.Changed())
	}
}

func TestHandOverComments(t *testing.T) {
	for before, after := range map[string]string{
		"k: 0\n# 1\n# 2\na: 1 # 3\nb:\n  c: 1\n": "k: 0\nb:\n  # 1\n  # 2\n  c: 1 # 3\n",
		"k: 0\na: 1 # 1\nb:\n  c: 1 # 2\n":       "k: 0\nb:\n  # 1\n  c: 1 # 2\n",
		"k: 0\na: # 1\n  1 # 2\nb:\n  c: 1\n":    "k: 0\nb:\n  # 1\n  # 2\n  c: 1\n",
		"k: 0\n# 1\na: 1 # 2\nb: {c: 1}\n":       "k: 0\n# 1\n# 2\nb: {c: 1}\n",
		"{\n k: 0,\n a: 1, # 1\n}\n":             "{\n k: 0,\n # 1\n}\n",
	} {
		s := streamOf(t, before)
		doc := s.Document(0)
		assert.NoError(t, doc.Key("a").HandOverComments(doc.Key("b", "c")))
		assert.NoError(t, doc.Key("a").Delete())
		assert.Equal(t, after, string(s.Bytes()))
	}
}

func TestInStepsUndoesEveryStep(t *testing.T) {
	s, failure := streamOf(t, "a: 1\n"), errors.New("failure")
	a := s.Document(0).Key("a")
	require.NoError(t, a.Set(String("b")))
	require.ErrorIs(t, s.InSteps(func() error {
		return errors.Join(a.Set(String("c")), a.Set(String("d")), failure)
	}), failure)
	assert.Equal(t, "a: b\n", string(s.Bytes()))
	assert.Equal(t, "b", a.Node().Text())
}
