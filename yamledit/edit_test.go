package yamledit_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/yamledit"
)

type edit func(*yamledit.Document) error

func set(path string, value any) edit {
	return func(d *yamledit.Document) error { return d.Set(path, value) }
}

func add(path string, values ...any) edit {
	return func(d *yamledit.Document) error { return d.Append(path, values...) }
}

func remove(path string) edit { return func(d *yamledit.Document) error { return d.Delete(path) } }

func merge(patch string) edit {
	return func(d *yamledit.Document) error { return d.MergePatch(strings.NewReader(patch)) }
}

func operate(operations string) edit {
	return func(d *yamledit.Document) error { return d.JSONPatch(strings.NewReader("[" + operations + "]")) }
}

func together(f *yamledit.File, edits func() error) error {
	_, err := f.Edit(yamledit.EditOptions{}, func(*yamledit.File) error { return edits() })
	return err
}

const commented = "l:\n- a # about a\n- b # about b\n"

var edits = []struct {
	name, in string
	edit     edit
	want     string
}{
	{"a string stays a string", "a: b # c\n", set("a", "on"), "a: \"on\" # c\n"},
	{"a struct", "a: b\n", set("c", struct {
		Z int      `json:"z"`
		A []string `json:"a"`
	}{1, []string{"<x>"}}), "a: b\nc:\n  z: 1\n  a:\n  - \"<x>\"\n"},
	{"nil", "a: b\n", set("a", nil), "a: null\n"},
	{"large numbers", "a: []\n", set("a", []any{uint64(math.MaxUint64), 1e21}), "a:\n- 18446744073709551615\n- 1e+21\n"},
	{"raw keeps its spelling", "a: b\n", set("a", yamledit.Raw("[1.30, 0644, yes]")), "a:\n- 1.30\n- 0644\n- yes\n"},
	{"JSON keeps the spelling that it can", `{"a":1}`, merge("a: [1.30, 0644, yes]"), `{"a":[1.30,420,true]}`},
	{"a mode stays octal", "a: 0644\n", set("a", 0o600), "a: 0600\n"},
	{"delete several", "l: [a, b, c, [d, e]]\n", func(d *yamledit.Document) error { return d.Delete("l[0]", "l[3][0]", "l[1]", "l[=a]") }, "l: [c, [e]]\n"},
	{"raw inside a map", "{}", set("a", map[string]any{"b": yamledit.Raw("on")}), "{\n  \"a\": {\n    \"b\": true\n  }\n}"},
	{"raw null", "a: b\n", set("a", yamledit.Raw("~")), "a: null\n"},
	{"text that looks like an escape", "a: b\n", set("a", []string{`\ufffd`, "\uFFFD"}), "a:\n- \\ufffd\n- \uFFFD\n"},
	{"an empty file", "# c\n", set("a.b", 1), "# c\na:\n  b: 1\n"},
	{"beside an empty document", "---\n---\na: b\n---\n", set("a", "c"), "---\n---\na: c\n---\n"},
	{"JSON keeps its escapes", `{"a":"\ud83d\ude80\/","b":1}`, set("b", "/"), `{"a":"\ud83d\ude80\/","b":"/"}`},
	{"append", commented, add("l", "c"), commented + "- c\n"},
	{"append what is there", commented, add("l", "a"), commented},
	{"append a flag again", "l: [--x, a]\n", add("l", "--x", "b"), "l: [--x, a, --x, b]\n"},
	{"append nothing", "a: b\n", add("l"), "a: b\n"},
	{"delete by value", commented, remove("l[=a]"), "l:\n- b # about b\n"},
	{"merge", "a: {b: 1, c: 2} # d\ne: f\n", merge("{a: {b: null, x: {z: null}}, e: {g: h}}"), "a: {c: 2, x: {}} # d\ne:\n  g: h\n"},
	{"merge reorders", commented, merge("l: [b, a]"), "l:\n- b # about b\n- a # about a\n"},
	{"merge changes an item", "l:\n- {name: a, v: 1} # a\n", merge("l: [{name: b}, {v: 2, name: a}]"), "l:\n- {name: b}\n- {name: a, v: 2} # a\n"},
	{"a list is replaced", commented, operate("{op: replace, path: /l, value: [c]}"), "l:\n- c\n"},
	{"merge removes a directive", "$patch: x\na: b\n", merge("$patch: null"), "a: b\n"},
	{"move an item", commented, operate(`{op: move, from: /l/0, path: /l/-}`), "l:\n- b # about b\n- a # about a\n"},
	{"move a key", "a: 0x1 # c\nb: 2\nz: 3\n", operate(`{op: move, from: /a, path: /b}`), "b: 0x1 # c\nz: 3\n"},
	{"copy, then change", "a: [1]\n", operate(`{op: copy, from: /a, path: /b}, {op: add, path: /a/-, value: 2}`), "a: [1, 2]\nb:\n- 1\n"},
}

func TestEdits(t *testing.T) {
	for _, tc := range edits {
		f, doc := only(tc.in)
		require.NoError(t, tc.edit(doc), tc.name)
		assert.Equal(t, tc.want, string(f.Bytes()), tc.name)
		assert.Equal(t, tc.in != tc.want, f.Changed(), tc.name)
	}
}

func TestRefusals(t *testing.T) {
	const in = "a.b: &x c\nd: *x\nl: [1]\ntwice: 1\ntwice: 2\n"
	for _, tc := range []struct {
		edit    edit
		reason  errtypes.Reason
		message string
	}{
		{set("", 1), errtypes.Syntax, "the path is empty"},
		{set("a.b", 1), errtypes.Ambiguous, `as in ["a.b"]`},
		{remove("a.b"), errtypes.Ambiguous, `as in ["a.b"]`},
		{set("[0]", 1), errtypes.WrongType, "this is a mapping, so it has no list items"},
		{set("l[0].k", 1), errtypes.WrongType, `this is a number, so it has no key "k"`},
		{set(`["a.b"]`, 1), errtypes.SharedAnchor, "would also change line 2"},
		{set("l[1]", 1), errtypes.NotFound, "length 1"},
		{set("l[*]", 1), errtypes.Ambiguous, "wildcard"},
		{set("twice", 2), errtypes.DuplicateKey, "line 4 and again on line 5"},
		{set("e", math.NaN()), errtypes.InvalidValue, "e: the new value, of type float64"},
		{set("e", "\xff"), errtypes.InvalidValue, "UTF-8"},
		{set("e", []string{"\xff"}), errtypes.InvalidValue, "UTF-8"},
		{set("e", yamledit.Raw("a: b: c")), errtypes.Syntax, "value:1"},
		{set("e", yamledit.Raw("")), errtypes.Empty, "the value is empty"},
		{set("e", json.RawMessage(`{"a":1,"a":2}`)), errtypes.DuplicateKey, "value:1"},
		{add("d", 1), errtypes.WrongType, "must be a list"},
		{remove("e"), errtypes.NotFound, `it has "a.b", "d", "l", "twice"`},
		{remove("."), errtypes.Unsupported, "whole document"},
		{merge("[]"), errtypes.WrongType, "patch:1:1: a merge patch is a mapping"},
		{merge("e: 1\n---\nf: 2"), errtypes.Ambiguous, "patch:3:1"},
		{merge("l: [" + strings.Repeat("a,", 250_000) + "]"), errtypes.TooLarge, "too many values"},
		{set("e", yamledit.Raw("---")), errtypes.Empty, "the value is empty"},
		{set("e", yamledit.Input("{a: }")), errtypes.Required, "the key has no value"},
		{merge("l:\n  # - 2\n"), errtypes.Required, "patch:1:1: l: the key has no value"},
		{operate("{op: replace, path: /l, value: }"), errtypes.Required, "the key has no value"},
		{merge("l: [2]"), errtypes.Conflict, "drops l[0]"},
		{merge("l: []"), errtypes.Conflict, "drops l[0]"},
		{merge("l: {a: b}"), errtypes.Conflict, "drops l[0]"},
		{operate("{op: add, path: /l, value: [2]}"), errtypes.Conflict, "drops l[0]"},
		{merge("# nothing"), errtypes.Empty, "the patch is empty"},
		{merge("l:\n- $patch: delete"), errtypes.Unsupported, "patch:2:3"},
		{merge("{e: 1, twice: 3}"), errtypes.DuplicateKey, "line 4"},
		{operate(`{op: add, path: /e, value: 1}, {op: test, path: /d, value: x}`), errtypes.Conflict, "[1].value"},
		{operate(`{op: move, from: /l/0, path: /l/1}`), errtypes.NotFound, "length 1"},
		{operate(`{op: test, path: /twice, value: 2}`), errtypes.DuplicateKey, "line 4"},
	} {
		f, doc := only(in)
		err := tc.edit(doc)
		require.ErrorIs(t, err, tc.reason, tc.message)
		assert.ErrorContains(t, err, tc.message)
		assert.False(t, f.Changed(), tc.message)

		err = together(f, func() error {
			require.NoError(t, doc.Set("new", 1))
			_ = tc.edit(doc)
			return nil
		})
		require.ErrorIs(t, err, tc.reason, "an ignored error must fail the Edit")
		assert.Equal(t, in, string(f.Bytes()))
	}
}

func TestAppendSeesEarlierEdits(t *testing.T) {
	f, doc := only("l: [[a]]\nm: [x]\n")
	require.NoError(t, together(f, func() error {
		for _, e := range []edit{add("l", "b"), add("l", "b"), add("l[0]", "c"), add("l", []string{"a", "c"}), add("m", "w"), set("m[0]", "z"), add("m", "z")} {
			require.NoError(t, e(doc))
		}
		return nil
	}))
	assert.Equal(t, "l: [[a, c], b]\nm: [z, w]\n", string(f.Bytes()))
}

func TestValue(t *testing.T) {
	f, doc := only("m: &m {z: 'on', a: [on, 0x10, ~]}\nk: *m\n")
	get := func(path string) yamledit.Value {
		value, err := doc.Get(path)
		require.NoError(t, err)
		return value
	}
	assert.Equal(t, "z: \"on\"\na:\n- true\n- 16\n- null", get("k").String())
	assert.Equal(t, "on true null", fmt.Sprintf("%s %s %s", get("m.z"), get("m.a[0]"), get("m.a[-1]")))
	assert.Equal(t, "m.a[1]", get("m.a[=16]").Field)
	assert.EqualError(t, get("m.z").Decode(new(int)), "1:11: m.z: the value is a string, and cannot be decoded into *int")
	assert.ErrorContains(t, get("m").Decode(new(struct{ Z bool })), "cannot be decoded into bool")
	assert.ErrorIs(t, get("m").Decode(nil), errtypes.Required)

	_, empty := only("# nothing\n")
	_, err := empty.Get(".")
	assert.ErrorIs(t, err, errtypes.NotFound)

	require.NoError(t, together(f, func() error {
		require.NoError(t, doc.Set("x.a", 1))
		before := get("x")
		require.NoError(t, doc.Set("x.b", 2))
		return doc.Set("old", before)
	}))
	assert.Equal(t, "a: 1", get("old").String())
}

func TestSelector(t *testing.T) {
	f, err := yamledit.Parse([]byte(`kind: Pod
metadata: {name: a, namespace: x}
---
---
kind: List
items:
- {kind: Pod, metadata: {name: a, namespace: z}}
- {kind: Service}
`))
	require.NoError(t, err)
	assert.Len(t, f.Documents(), 2)
	for s, want := range map[yamledit.Selector]string{
		{Kind: "Service"}:             "items[1].kind",
		{Kind: "List"}:                "kind",
		{Name: "a", Namespace: "z"}:   "items[0].kind",
		{Kind: "Pod", Namespace: "x"}: "kind",
	} {
		doc, err := f.Document(s)
		require.NoError(t, err)
		value, err := doc.Get("kind")
		require.NoError(t, err)
		assert.Equal(t, want, value.Field)
		assert.ErrorIs(t, doc.Delete("."), errtypes.Unsupported)
	}
	_, err = f.Document(yamledit.Selector{Kind: "Pod"})
	require.ErrorIs(t, err, errtypes.Ambiguous)
	assert.ErrorContains(t, err, `namespace "x" on line 1; kind "Pod", name "a", namespace "z" on line 7`)
	_, err = f.Document(yamledit.Selector{Kind: "pod"})
	require.ErrorIs(t, err, errtypes.NotFound)
	assert.ErrorContains(t, err, `kind "Service" on line 8`)
}

func TestZeroValues(t *testing.T) {
	_, doc := only("a: b\n")
	for _, receiver := range []any{(*yamledit.File)(nil), &yamledit.File{}, (*yamledit.Document)(nil), &yamledit.Document{}, yamledit.Value{}, doc} {
		v := reflect.ValueOf(receiver)
		for i := range v.NumMethod() {
			method := v.Method(i)
			if name := v.Type().Method(i).Name; name == "Format" || name == "Equal" {
				continue
			}
			var args []reflect.Value
			for j := range method.Type().NumIn() {
				if !method.Type().IsVariadic() || j < method.Type().NumIn()-1 {
					args = append(args, reflect.Zero(method.Type().In(j)))
				}
			}
			results := method.Call(args)
			if last := results[len(results)-1]; len(args) > 0 {
				assert.False(t, last.IsNil(), "%T.%s gave no error", receiver, v.Type().Method(i).Name)
			}
		}
	}
	_, err := yamledit.Read(nil)
	assert.ErrorIs(t, err, errtypes.Required)
	assert.ErrorIs(t, yamledit.EditFile(context.Background(), "f", nil), errtypes.Required)
}

func TestParallelWriters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(path, []byte("l: []\n"), 0o600))
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Add(1)
		go func() {
			defer writers.Done()
			assert.NoError(t, yamledit.EditFile(context.Background(), path, func(f *yamledit.File) error { return f.Documents()[0].Append("l", i) }))
		}()
	}
	writers.Wait()
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, 20, strings.Count(string(saved), "\n- "))
}

func TestReadFileFindsWhatEditFileDoes(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	require.NoError(t, os.WriteFile(filepath.Join(home, "values.yaml"), []byte("a: 1\n"), 0o600))
	require.NoError(t, yamledit.EditFile(context.Background(), "~/values.yaml", func(f *yamledit.File) error { return f.Documents()[0].Set("a", 2) }))
	f, err := yamledit.ReadFile("~/values.yaml")
	require.NoError(t, err)
	assert.Equal(t, "a: 2\n", string(f.Bytes()))
}
