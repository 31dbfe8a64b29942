package yamledit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/yamledit"
)

// meaning returns what Kubernetes makes of the first document of text.
func meaning(text []byte) (value any, err error) {
	if json.Unmarshal(text, &value) != nil || !strings.ContainsAny(strings.TrimSpace(string(text))[:1], "[{") {
		value = nil
		err = k8syaml.Unmarshal(text, &value)
	}
	return value, err
}

// A step is an edit, and the same edit of plain Go values.
type step struct {
	edit       edit
	want       any  // the value that it makes of the one it was chosen for
	repeatable bool // a second time must change nothing
	adds       bool // it only adds text
}

// choose returns a random edit at or below the value old, which has the given
// path and JSON pointer.
func choose(r *rand.Rand, word string, old any, path, pointer string) step {
	value := []any{word, "on", 1.5, false, []any{word}, map[string]any{word: "0644"}}[r.IntN(6)]
	text := func(v any) string { data, _ := json.Marshal(v); return string(data) }
	switch old := old.(type) {
	case map[string]any:
		want, key := maps.Clone(old), word
		if keys := slices.Sorted(maps.Keys(old)); len(keys) > 0 && r.IntN(4) > 0 {
			key = keys[r.IntN(len(keys))]
		}
		inner := fmt.Sprintf("%s[%q]", path, key)
		_, has := old[key]
		switch n := r.IntN(6); {
		case !has:
			want[key] = value
			return step{set(inner, value), want, true, len(old) > 0}
		case n == 0:
			delete(want, key)
			return step{remove(inner), want, true, false}
		case n == 1 && pointer == "":
			want[key] = []any{value}
			if reflect.ValueOf(old[key]).Kind() == reflect.Slice || reflect.ValueOf(old[key]).Kind() == reflect.Map {
				return step{set(inner, want[key]), want, true, false} // A patch would not drop what that holds.
			}
			return step{merge(text(map[string]any{key: want[key]})), want, true, false}
		}
		s := choose(r, word, old[key], inner, pointer+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
		want[key], s.want = s.want, want
		return s
	case []any:
		want, i := slices.Clone(old), r.IntN(len(old)+1)
		switch n := r.IntN(4); {
		case i == len(old):
			if !slices.ContainsFunc(old, func(item any) bool { return reflect.DeepEqual(item, value) }) {
				want = append(want, value)
			}
			return step{add(path, value), want, true, len(old) > 0}
		case n == 0:
			return step{remove(fmt.Sprintf("%s[%d]", path, i-len(old))), slices.Delete(want, i, i+1), false, false}
		case n == 1:
			move := text(map[string]string{"op": "move", "from": fmt.Sprint(pointer, "/", i), "path": pointer + "/-"})
			return step{operate(move), append(slices.Delete(want, i, i+1), old[i]), false, false}
		}
		s := choose(r, word, old[i], fmt.Sprintf("%s[%d]", path, i), fmt.Sprint(pointer, "/", i))
		want[i], s.want = s.want, want
		return s
	}
	return step{set(path, value), value, true, false}
}

// FuzzLaws holds every kind of edit to the five guarantees of the package.
func FuzzLaws(f *testing.F) {
	for i, tc := range edits {
		for seed := range uint64(12) {
			f.Add(tc.want, "it's", seed+uint64(100*i))
		}
	}
	f.Add("a: &x {k: [v]}\r\nb:\r\n  <<: *x\r\nc: *x\r\nd: 1\r\nd: 2\r\n", "k", uint64(1))
	f.Fuzz(func(t *testing.T, in, word string, seed uint64) {
		file, err := yamledit.Parse([]byte(in))
		if err != nil {
			require.NotEmpty(t, errtypes.FindingsOf(err)[0].Rule)
			return
		}
		clustercfgtest.Laws(t, []byte(in), yamledit.Parse, func(*yamledit.File) error { return nil })
		old, err := meaning([]byte(in))
		if err != nil || old == nil || strings.ContainsAny(in, "\u0085\u2028\u2029") || strings.HasPrefix(word, "$") {
			return // Kubernetes' YAML reader is no judge of these.
		}
		doc := file.Documents()[0]
		s := choose(rand.New(rand.NewPCG(seed, 0)), strings.ToValidUTF8(word, "?"), old, ".", "")
		if err := s.edit(doc); err != nil {
			require.Equal(t, in, string(file.Bytes()))
			refusals := []error{errtypes.SharedAnchor, errtypes.DuplicateKey, errtypes.Unverified, errtypes.TooDeep, errtypes.Unsupported}
			if strings.Contains(in, "kind") {
				refusals = append(refusals, errtypes.WrongType, errtypes.Conflict)
			}
			require.True(t, slices.ContainsFunc(refusals, func(reason error) bool { return errors.Is(err, reason) }), err)
			return
		}
		out := string(file.Bytes())
		got, err := meaning([]byte(out))
		require.NoError(t, err, out)
		require.Equal(t, s.want, got, out)
		require.Equal(t, out != in, file.Changed())
		if s.adds && utf8.ValidString(in) && !strings.ContainsAny(in, "*+") { // An alias is written out, |+ may change, and UTF-16 is converted.
			rest := in
			for i := range len(out) {
				rest = strings.TrimPrefix(rest, out[i:i+1])
			}
			require.True(t, rest == "" || hasBarePair(in), "%q became %q", in, out)
		}
		if s.repeatable {
			clustercfgtest.Laws(t, []byte(in), yamledit.Parse, func(file *yamledit.File) error { return s.edit(file.Documents()[0]) })
		}
	})
}

// hasBarePair reports whether text may hold a mapping without braces, as in
// [a: b]. That is written anew when it gains a key.
func hasBarePair(text string) bool {
	_, inside, _ := strings.Cut(text, "[")
	return !json.Valid([]byte(text)) && strings.ContainsAny(inside, ":?")
}
