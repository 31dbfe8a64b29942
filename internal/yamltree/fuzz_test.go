package yamltree

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/errtypes"
)

// judge returns what Kubernetes makes of the first document of text.
func judge(text []byte) (meaning any, err error) {
	encoded, err := k8syaml.YAMLToJSON(text)
	if err == nil {
		err = json.Unmarshal(encoded, &meaning)
	}
	return meaning, err
}

func decoded(t testing.TB, n *Node) (meaning any) {
	require.NoError(t, json.Unmarshal(n.JSON(), &meaning))
	return meaning
}

func requireJudgeAgrees(t testing.TB, s *Stream) {
	t.Helper()
	want, err := judge(s.Bytes())
	require.NoError(t, err, "%q", s.Bytes())
	require.Equal(t, want, decoded(t, s.Document(0).Node()), "%q", s.Bytes())
}

// requireFreshTree holds the shortcuts to the plain way: the tree, with all its
// offsets, is what parsing the whole text without masks gives.
func requireFreshTree(t testing.TB, s *Stream) {
	t.Helper()
	fresh, err := parseMasked(s.source, nil, 0, 0)
	require.NoError(t, err, "%q", s.text)
	if !reflect.DeepEqual(fresh, s.tree) {
		require.Equal(t, fresh, s.tree, "%q", s.text)
	}
}

// A scribbler makes random edits, both to a stream and to plain JSON values.
type scribbler struct {
	*rand.Rand
	word string
}

func (r scribbler) text() string {
	words := []string{r.word, "a", "b", "name", "on", "0123", "*.x", "fd00::", "a: b", "x\ny\n", "", "<<", "https://h:1", longRun}
	return words[r.IntN(len(words))]
}

func (r scribbler) value(depth int) *Node {
	switch r.IntN(8 - 2*min(depth, 2)) {
	case 0:
		return []*Node{Null(), Bool(true), number("-7"), Mapping(), Sequence()}[r.IntN(5)]
	case 4, 6:
		return Mapping(Field{r.text(), r.value(depth + 1)}, Field{r.text(), r.value(depth + 1)})
	case 5, 7:
		return Sequence([]*Node{r.value(depth + 1), r.value(depth + 1)}[r.IntN(2):]...)
	}
	return String(r.text())
}

// edit makes one change at or below p, and returns what meaning, the value at
// p, must become. again repeats the change, if a repeat must do nothing.
func (r scribbler) edit(t testing.TB, p Place, meaning any) (want any, again func() error, err error) {
	value := r.value(0)
	set := func(p Place) func() error { return func() error { return p.Set(value) } }
	switch old := meaning.(type) {
	case map[string]any:
		key := r.text()
		if n := p.Node(); n.Len() > 0 && r.IntN(4) > 0 {
			key = n.entries[r.IntN(n.Len())].key
		}
		switch _, has := old[key]; {
		case r.IntN(12) == 0:
		case !has:
			old[key] = decoded(t, value)
			return old, set(p.Key(key)), set(p.Key(key))()
		case r.IntN(5) == 0:
			delete(old, key)
			return old, p.Key(key).Delete, p.Key(key).Delete()
		default:
			old[key], again, err = r.edit(t, p.Key(key), old[key])
			return old, again, err
		}
	case []any:
		switch i := r.IntN(len(old) + 1); {
		case r.IntN(12) == 0:
		case i == len(old) || r.IntN(6) == 0:
			return slices.Insert(old, i, decoded(t, value)), nil, p.Insert(i, value)
		case r.IntN(4) == 0:
			return slices.Delete(old, i, i+1), nil, p.Index(i).Delete()
		default:
			old[i], again, err = r.edit(t, p.Index(i), old[i])
			return old, again, err
		}
	}
	return decoded(t, value), set(p), set(p)()
}

// checkLaws makes a few random edits to the first document of in, and holds
// each to the edit contract. It returns the error that stopped it, if any.
func checkLaws(t testing.TB, in, word string, seed uint64) error {
	s, err := ParseBytes("", []byte(in), Options{})
	if err != nil {
		require.Len(t, errtypes.FindingsOf(err), 1)
		return nil
	}
	require.Equal(t, in, string(s.Bytes()))
	requireFreshTree(t, s)
	if _, err := judge([]byte(in)); err != nil {
		return nil //nolint:nilerr // There is no verdict to compare with.
	}
	requireJudgeAgrees(t, s)

	r := scribbler{rand.New(rand.NewPCG(seed, 0)), strings.ToValidUTF8(word, "?")}
	for range 3 {
		before, wasJSON, others := string(s.Bytes()), json.Valid(s.text) && s.Document(0).Node().Len() > 0, s.root.entries[min(1, s.root.Len()):]
		want := decoded(t, s.Document(0).Node())
		var again func() error
		err := s.Edit(func() (err error) {
			for n := 1 + r.IntN(2)*r.IntN(4); n > 0 && err == nil; n-- {
				want, again, err = r.edit(t, s.Document(0), want)
			}
			return err
		})
		requireFreshTree(t, s)
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			require.Equal(t, before, string(s.Bytes()), "a failed edit changed the text")
			return fmt.Errorf("%q to %v: %w", before, want, err)
		}
		after := string(s.Bytes())
		got, err := judge([]byte(after))
		require.NoError(t, err, "%q became %q", before, after)
		require.Equal(t, want, got, "%q became %q", before, after)
		require.Equal(t, after != in, s.Changed())
		require.True(t, !wasJSON || json.Valid(s.text), "%q is no longer JSON: %q", before, after)
		for i, doc := range others {
			require.True(t, doc.value.Equal(s.Document(i+1).Node()), "%q became %q", before, after)
		}
		if again != nil {
			require.NoError(t, again())
			require.Equal(t, after, string(s.Bytes()), "a repeated edit changed the text")
		}
	}
	return nil
}

func samples() []string {
	var all []string
	for _, tc := range edits {
		all = append(all, tc.in, tc.want)
	}
	for in := range meanings {
		all = append(all, in)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func FuzzEdit(f *testing.F) {
	for i, in := range samples() {
		f.Add(in, "word", uint64(i))
	}
	f.Fuzz(func(t *testing.T, in, word string, seed uint64) {
		if err := checkLaws(t, in, word, seed); err != nil {
			t.Log(err)
		}
	})
}

// TestRandomEdits also holds that verification, which makes any edit safe, is
// not what makes ordinary edits fail.
func TestRandomEdits(t *testing.T) {
	for _, in := range samples() {
		for seed := range uint64(25) {
			err := checkLaws(t, in, "it's", seed)
			keepsBlankLines := strings.Contains(in, "|+")
			if errors.Is(err, errtypes.Unverified) && !keepsBlankLines {
				t.Error(err)
			}
		}
	}
}

// FuzzOnlyTargetBytes holds that replacing a scalar, or adding a field or item,
// leaves every byte outside the target alone.
func FuzzOnlyTargetBytes(f *testing.F) {
	for i, in := range samples() {
		f.Add(in, uint64(i))
		f.Add(in, uint64(i+1000))
	}
	f.Fuzz(func(t *testing.T, in string, seed uint64) {
		s, err := ParseBytes("", []byte(in), Options{})
		if err != nil || s.root.Len() == 0 {
			return
		}
		r := rand.New(rand.NewPCG(seed, 0))
		p := s.Document(r.IntN(s.root.Len()))
		for n := p.Node(); n.Len() > 0 && (n.style == block || n.style == flow) && n.written == nil && r.IntN(4) > 0; n = p.Node() {
			i := r.IntN(n.Len())
			p = p.child(n, i, n.entries[i])
		}
		old, before := *p.Node(), string(s.text)
		switch {
		case old.kind <= KindString && old.props == nil && !old.style.empty():
			if p.Set(String("new")) == nil {
				after := string(s.text)
				require.True(t, strings.HasPrefix(after, before[:old.body]) && strings.HasSuffix(after, before[old.end:]), "%q became %q", before, after)
			}
			return
		case old.Len() == 0 || old.style != block && old.style != flow || old.Get("new") != nil:
			return
		case old.kind == KindMapping:
			err = p.Key("new").Set(Sequence(String("new")))
		default:
			err = p.Append(Mapping(Field{"new", Null()}))
		}
		// A "+" may have to go from the header of a block scalar that ends the file.
		if err == nil {
			require.True(t, isSubsequence(strings.ReplaceAll(before, "+", ""), string(s.text)), "%q became %q", before, s.text)
		}
	})
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		part = strings.TrimPrefix(part, whole[i:i+1])
	}
	return part == ""
}
