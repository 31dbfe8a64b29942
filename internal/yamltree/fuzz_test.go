package yamltree

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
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
	fresh, err := parseMasked(s.source, nil, 0, 0, nil)
	if s.opts.Manifest {
		fresh, err = s.opts.parse(s.source, nil)
	}
	require.NoError(t, err, "%q", s.text)
	forgetMasks(t, s.root)
	forgetMasks(t, fresh.root)
	require.NoError(t, s.Err(), "%q", s.text)
	if !reflect.DeepEqual(fresh, s.tree) {
		require.Equal(t, fresh, s.tree, "%q", s.text)
	}
}

// forgetMasks takes the one trace of the masks out of a tree, after checking it.
func forgetMasks(t testing.TB, n *Node) {
	if n.masked {
		_, err := base64.StdEncoding.DecodeString(n.text)
		require.Equal(t, err == nil, n.IsBase64(), n.text)
		n.masked = false
	}
	for _, e := range n.syntax() {
		forgetMasks(t, e.value)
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
			key = n.all()[r.IntN(n.Len())].key
		}
		switch _, has := old[key]; {
		case r.IntN(12) == 0:
		case has && r.IntN(8) == 0 && p.Node().Get(r.word+"2") == nil:
			old[r.word+"2"] = old[key]
			delete(old, key)
			return old, nil, p.Key(key).Rename(r.word + "2")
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
		case r.IntN(5) == 0:
			return r.rearrange(t, p, old)
		case i < len(old) && r.IntN(6) == 0:
			item, to := old[i], r.IntN(len(old))
			return slices.Insert(slices.Delete(old, i, i+1), to, item), nil, p.Move(i, to)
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

// rearrange replaces the list at p by some of its items and a new one, shuffled.
func (r scribbler) rearrange(t testing.TB, p Place, old []any) (want any, again func() error, err error) {
	items := []*Node{r.value(0)}
	for i := range old {
		items = append(items, p.Index(i).Snapshot())
	}
	r.Shuffle(len(items), reflect.Swapper(items))
	list := Sequence(items[r.IntN(2):]...)
	set := func() error { return p.Set(list) }
	return decoded(t, list), set, set()
}

// checkLaws makes a few random edits to the first document of in, and holds
// each to the edit contract. It returns the error that stopped it, if any.
func checkLaws(t testing.TB, in, word string, seed uint64) error {
	// The judge reads all text as YAML, to which NEL, LS and PS are line breaks.
	s, err := ParseBytes("", []byte(in), Options{Literals: seed%3 > 0, Manifest: seed%2 == 1 && !strings.ContainsAny(in, "\u0085\u2028\u2029")})
	if err != nil {
		require.Len(t, errtypes.FindingsOf(err), 1)
		requireListedRule(t, err)
		return nil
	}
	require.Equal(t, in, string(s.Bytes()))
	requireFreshTree(t, s)
	if _, err := judge([]byte(in)); err != nil {
		return nil //nolint:nilerr // There is no verdict to compare with.
	}
	requireJudgeAgrees(t, s)

	for round := range uint64(3) {
		before, wasJSON, others := string(s.Bytes()), json.Valid(s.text) && s.Document(0).Node().Len() > 0, s.root.entries[min(1, s.root.Len()):]
		var want any
		var again func() error
		change := func() (err error) {
			r := scribbler{rand.New(rand.NewPCG(seed, round)), strings.ToValidUTF8(word, "?")}
			want = decoded(t, s.Document(0).Node())
			for n := 1 + r.IntN(2)*r.IntN(4); n > 0 && err == nil; n-- {
				want, again, err = r.edit(t, s.Document(0), want)
			}
			return err
		}
		fixes := s.Document(0).Fix("", change)
		err := s.Edit(change)
		requireFreshTree(t, s)
		if len(fixes) > 0 || string(s.Bytes()) != before && !s.parsed.UTF16() {
			require.Len(t, fixes, 1, "%q became %q", before, s.text)
			fixed, _ := fixes[0].Apply([]byte(before))
			require.Equal(t, string(s.Bytes()), string(fixed), "a fix of %q is not what the edit does", before)
			require.NoError(t, err)
		}
		if err != nil {
			requireListedRule(t, err)
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			require.Equal(t, before, string(s.Bytes()), "a failed edit changed the text")
			return fmt.Errorf("%q to %v: %w", before, want, err)
		}
		after := string(s.Bytes())
		got, err := judge([]byte(after))
		if err != nil && s.json > 0 { // kubectl reads a manifest as JSON first, whose keys may be longer than YAML's.
			err = json.NewDecoder(bytes.NewReader(s.text)).Decode(&got)
		}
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

func TestTaggedScalars(t *testing.T) {
	for _, tag := range []string{"null", "bool", "int", "float", "binary", "timestamp", "str", "other"} {
		for _, text := range []string{
			"", "~", "null", "on", "False", "0", "-0", "-0.0", "0x1F", "0o17", "0b11", "1_000", "1.5", "1e3", ".5", ".inf", "9007199254740993",
			"18446744073709551615", "99999999999999999999", "YQ==", "/w==", "4pw=", "YQ", "2001-12-14", "2001-12-14T21:59:43.10-05:00", "2001-13-14", " 1",
		} {
			in := fmt.Sprintf("k: !!%s %q\n", tag, text)
			_, wantErr := judge([]byte(in))
			s, err := ParseBytes("", []byte(in), Options{})
			require.Equal(t, wantErr == nil, err == nil, in)
			if err == nil {
				requireJudgeAgrees(t, s)
			}
		}
	}
}

func samples() []string {
	var all []string
	for _, tc := range edits {
		all = append(all, tc.in, tc.want)
	}
	for in := range meanings {
		all = append(all, in)
	}
	all = append(all, "a: &x [b]\nc: *x\nd: [e, f]\n---\ng: h\n", "{\"a\": [1, {\"b\": []}, \"c\"]}\n---\nd: e\n", "a: [b: c, {d: , e}, [f],\n  g, ]\n")
	slices.Sort(all)
	return slices.Compact(all)
}

// FuzzLazy holds a stream that locates its values late, after edits have moved them, to one
// that locates them at once.
func FuzzLazy(f *testing.F) {
	const nested = "a:\n  b:\n  - c: |\n      é\n\n    d: [e, {f: g}] # h\n  - - i\n      j\n  ? k\n  : - 'l\n      m'\nn1:\n  o:\n  p:\n    q:\n---\n- r: 1\n  r: 2\n- ! s\n"
	for i, in := range append(samples(), withAnchors, nested, strings.ReplaceAll(nested, "\n", "\r\n"), "a:\n  b: .inf\n", "a:\n  ~: b\n", "a:\n  1: b\n  '1': c\n") {
		for seed := range 8 {
			f.Add(in, uint64(8*i+seed))
		}
	}
	f.Fuzz(func(t *testing.T, in string, seed uint64) {
		eager, wantErr := ParseBytes("", []byte(in), Options{})
		lazy, err := ParseBytes("", []byte(in), Options{Lazy: true})
		if wantErr != nil {
			require.True(t, err != nil || errors.Is(wantErr, errtypes.Unsupported), "%q is not refused", in)
			return
		}
		require.NoError(t, err)
		for round := range seed % 4 {
			edit := func(s *Stream) error {
				meaning := decoded(t, eager.Document(0).Node())
				_, _, err := scribbler{rand.New(rand.NewPCG(seed, round)), "word"}.edit(t, s.Document(0), meaning)
				return err
			}
			require.Equal(t, fmt.Sprint(edit(lazy)), fmt.Sprint(edit(eager)))
			require.Equal(t, string(eager.Bytes()), string(lazy.Bytes()))
		}
		requireFreshTree(t, lazy)
	})
}

func FuzzEdit(f *testing.F) {
	for i, in := range samples() {
		f.Add(in, "word", uint64(i))
	}
	f.Add("a: [x]\n", strings.Repeat("k", 1100), uint64(193))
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

// TestCommentsFollowTheirItems replaces lists in which each comment names its
// item. No comment may be lost while its item stays, or stand by another.
func TestCommentsFollowTheirItems(t *testing.T) {
	for _, layout := range [][3]string{
		{"l:\n", "- v@ # v@\n", ""},
		{"l:\n", "  # v@\n  - v@\n\n", "z: 1"},
		{"l:\r\n", "# v@\r\n- name: v@ # v@\r\n  k: [0]\r\n", ""},
		{"l: [\n", "  # v@\n  v@, # v@\n", "]\n"},
		{"l: [", "v@, # v@\n    ", "]\n"},
		{"{l: [", "{\n  name: \"v@\", # v@\n}, ", "]}\n"},
	} {
		for seed := range uint64(100) {
			r := rand.New(rand.NewPCG(seed, 0))
			s := mustParse(t, layout[0]+numbered(5, layout[1])+layout[2])
			var items []*Node
			var want []string
			for _, i := range r.Perm(7)[:1+r.IntN(7)] {
				item := String(fmt.Sprint("v", i))
				if want = append(want, item.text); i < 5 {
					want = append(want[:len(want)-1], mention.FindAllString(strings.ReplaceAll(layout[1], "@", fmt.Sprint(i)), -1)...)
				}
				if strings.Contains(layout[1], "name") {
					item = Mapping(Field{"name", item}, Field{"k", Sequence(number(fmt.Sprint(r.IntN(2))))})
				}
				items = append(items, item)
			}
			require.NoError(t, at(s, "l").Set(Sequence(items...)))
			require.Equal(t, want, mention.FindAllString(string(s.text), -1), "%s", s.text)
		}
	}
}

var mention = regexp.MustCompile(`(# )?v\d`)

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		part = strings.TrimPrefix(part, whole[i:i+1])
	}
	return part == ""
}
