package yamltree

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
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

// FuzzNestedFix holds that a fix of a nested text gives the string that new value, and
// changes no other.
func FuzzNestedFix(f *testing.F) {
	const lines = "  a b: c\n    - d  e\n\n  \tf 'g' \"h\"\n   \n  i j k \n  l m\n"
	ins := []string{"k: |\n" + lines + "z: 1\n", "k: |2+\n " + lines + "\n", "k: &x |-\n" + lines + "z: *x", "k: |\r\n" + strings.ReplaceAll(lines, "\n", "\r\n")}
	for _, in := range holders {
		ins = append(ins, in)
	}
	for _, in := range ins {
		for seed := range uint64(60) {
			f.Add(in, []string{"", "x", " ", "\n", "x\n  y\n", "\n---\n", `'"\`, "\t#", "\r", "\u2028", "\x7f", " \n\n "}[seed%12], seed)
		}
	}
	f.Fuzz(func(t *testing.T, in, text string, seed uint64) {
		s, err := ParseBytes("", []byte(in), Options{Manifest: true})
		if err != nil || at(s, "k").Node().Kind() != KindString || strings.Contains(at(s, "k").Node().Text(), source.BOM) {
			return
		}
		inner, err := at(s, "k").Nested()
		require.NoError(t, err)
		r, old := rand.New(rand.NewPCG(seed, 0)), []rune(string(inner.Content()))
		start := r.IntN(len(old) + 1)
		want := string(old[:start]) + text + string(old[min(start+r.IntN(6), len(old)):])
		fixes := inner.Fix("", []byte(want))
		if at(s, "k").Set(String(want)) != nil || !s.Changed() || s.parsed.UTF16() {
			require.Empty(t, fixes)
			return
		}
		require.Len(t, fixes, 1)
		fixed, err := fixes[0].Apply([]byte(in))
		require.NoError(t, err)
		after, err := ParseBytes("", fixed, Options{Manifest: true})
		require.NoError(t, err, "%q", fixed)
		require.True(t, after.root.Equal(s.root), "%q does not hold %q", fixed, want)
	})
}

// TestCostOfFixes counts the bytes that are parsed and the entries that are aligned.
func TestCostOfFixes(t *testing.T) {
	const n = 300
	items := numbered(n, "- nmae: a@\n  b: c\n")
	for name, in := range map[string]string{
		"block":  "k: |\n  " + indented(items, "\n", "  "),
		"quotes": "k: " + doubleQuote(items) + "\n",
		"JSON":   `{"k": ` + doubleQuote(items) + "}",
	} {
		outer, err := ParseBytes("", []byte(in), Options{Manifest: true})
		require.NoError(t, err)
		text, err := at(outer, "k").Nested()
		require.NoError(t, err)
		inner, err := Parse(text, Options{})
		require.NoError(t, err)
		for i := range n {
			require.Len(t, inner.Document(0).Index(i).Key("nmae").RenameFix("", "name"), 1)
		}
		assert.Less(t, inner.memo.spent.Load(), int64(2*len(items)), name)
		assert.Less(t, outer.memo.spent.Load(), int64(3*len(in)), name)
	}
}

func TestCostlyFixesRunOut(t *testing.T) {
	s := mustParse(t, "a: &x 1\nb: *x\n")
	require.Len(t, at(s, "b").RenameFix("", "c"), 1)
	s.memo.spent.Add(2 * fixBytes)
	assert.Empty(t, at(s, "b").RenameFix("", "c"))
	assert.NoError(t, at(s, "b").Rename("c"))
}

func TestNestedTextsInParallel(t *testing.T) {
	const n = 8
	in := numbered(n, "k@: old@\n")
	s := mustParse(t, in)
	var fixers sync.WaitGroup
	for i := range n {
		fixers.Add(1)
		go func() {
			defer fixers.Done()
			inner, err := at(s, fmt.Sprint("k", i)).Nested()
			assert.NoError(t, err)
			fixed, err := inner.Fix("", []byte("new"))[0].Apply([]byte(in))
			assert.NoError(t, err)
			assert.Equal(t, strings.Replace(in, fmt.Sprint("old", i), "new", 1), string(fixed))
		}()
	}
	fixers.Wait()
}
