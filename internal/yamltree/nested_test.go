package yamltree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/source"
)

// holders have the words one, two and three in the string k.
var holders = map[string]string{
	"literal":       "k: |\n  é: one\n\n   b: two\n  c: three\n",
	"folded":        "k: > # one\n  é: one\n\n  b:\n  two\n    c: three\n",
	"plain":         "k: é one\n  two\n\n  three\n",
	"single quotes": "k: 'é''s one\n\n  ''two''\r\n  three'\n",
	"kubectl":       "k: \"\\xE9: one \\n    b:\n  \\\"\\U0001F680\\\" two\\n\\tc:\\\n  \\ three\\n\"\n",
	"KYAML":         "---\n{\n  k: \"\\\n     a: one\\n\\\n    \\  b: two\\n\\\n     c: three\\n\\\n    \",\n}\n",
	"JSON":          `{"é": 1, "k": "\ufeff\ud83d\ude80: one\r\n\ud83d\u0020\/: two\n\u003c\\n: three"}`,
}

func TestNestedPositions(t *testing.T) {
	for name, in := range holders {
		s, err := ParseBytes("f", []byte(in), Options{Manifest: true})
		require.NoError(t, err, name)
		inner, err := at(s, "k").Nested()
		require.NoError(t, err, name)
		for _, word := range []string{"one", "two", "three"} {
			inside, outside := strings.Index(string(inner.Content()), word), strings.LastIndex(in, word)
			assert.Equal(t, s.source.Position(outside), inner.Position(inside), "%s: the start of %s", name, word)
			assert.Equal(t, s.source.Position(outside+len(word)), inner.Position(inside+len(word)), "%s: the end of %s", name, word)
			line, _ := inner.LineColumn(inside)
			assert.LessOrEqual(t, inner.At(line, 0).Line, s.source.Position(outside).Line, name)
		}
		assert.Equal(t, at(s, "k").Position(), inner.At(0, 0), name)

		edited := strings.Replace(string(inner.Content()), "two", "2", 1)
		whole, err := inner.File(inner.With([]byte(edited)).Bytes())
		require.NoError(t, err, name)
		fixed, err := inner.Fix("", []byte(edited))[0].Apply([]byte(in))
		require.NoError(t, err, name)
		if at(s, "k").Node().style.quoted() { // A fix keeps its folds and escapes.
			whole = []byte(strings.Replace(in, "two", "2", 1))
		}
		assert.Equal(t, string(whole), string(fixed), name)
	}
}

func TestFixThroughTwoSources(t *testing.T) {
	in := source.BOM + "first\nk: \"a: 1\\nb: 2\\n\"\n"
	file, err := source.New("", []byte(in))
	require.NoError(t, err)
	outer, err := Parse(file.Slice(len("first\n"), len(file.Content())), Options{})
	require.NoError(t, err)
	text, err := at(outer, "k").Nested()
	require.NoError(t, err)
	inner, err := Parse(text, Options{})
	require.NoError(t, err)
	assert.Equal(t, "2:11", at(inner, "b").KeyPosition().String())
	fixed, err := at(inner, "b").RenameFix("", "on")[0].Apply([]byte(in))
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(in, "b:", `\"on\":`, 1), string(fixed))
}

// FuzzNested holds that each letter of a string is found on that letter, or on
// the escape that spells it.
func FuzzNested(f *testing.F) {
	for _, in := range holders {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		s, err := ParseBytes("", []byte(in), Options{Manifest: true})
		n := &Node{}
		if err == nil {
			n = at(s, "k").Node()
		}
		if n.Kind() != KindString || n.style == alias || n.props != nil || strings.ContainsAny(string(s.text), "\u0085\u2028\u2029") {
			return
		}
		inner, err := at(s, "k").Nested()
		require.NoError(t, err)
		for i, c := range inner.Content() {
			position := inner.Position(i)
			if found := s.text.at(s.source.Offset(position.Line, position.Column)); 'a' <= c && c <= 'z' && found != '\\' {
				require.Equal(t, string(c), string(found), "offset %d of %q", i, inner.Content())
			}
		}
	})
}
