package yamledit_test

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/yamledit"
)

func ExampleFile_AddDocument() {
	f, old := only("kind: Namespace\nmetadata: {name: old}\n")
	if _, err := f.AddDocument(yamledit.Raw("{kind: Namespace, metadata: {name: new}}")); err != nil {
		log.Fatal(err)
	}
	fmt.Print(old.Remove(), "\n", string(f.Bytes()))
	// Output:
	// <nil>
	// ---
	// kind: Namespace
	// metadata:
	//   name: new
}

func ExampleEditOptions_shared() {
	f, doc := only("dev: &defaults\n  replicas: 1\nprod: *defaults\n")
	_, err := f.Edit(yamledit.EditOptions{Shared: true}, func(*yamledit.File) error { return doc.Set("prod.replicas", 2) })
	fmt.Print(string(f.Bytes()), err)
	// Output:
	// dev: &defaults
	//   replicas: 2
	// prod: *defaults
	// <nil>
}

func TestAddDocument(t *testing.T) {
	for in, want := range map[string]string{
		"":                      "b: 2\n",
		"# top\n":               "# top\nb: 2\n",
		"a: 1":                  "a: 1\n---\nb: 2\n",
		"a: 1\r\n---\r\n":       "a: 1\r\n---\r\nb: 2\r\n",
		"a: 1\n...\n":           "a: 1\n...\n---\nb: 2\n",
		"a: 1\n---\n# c\n":      "a: 1\n---\n# c\n---\nb: 2\n",
		"a: 1\n---\n{b: 0x2}\n": "a: 1\n---\n{b: 0x2}\n",
		"{\"a\":1}\n{\"a\":2}":  "{\"a\":1}\n{\"a\":2}\n{\"b\":2}\n",
	} {
		f, err := yamledit.Parse([]byte(in))
		require.NoError(t, err)
		doc, err := f.AddDocument(map[string]int{"b": 2})
		require.NoError(t, err, in)
		assert.Equal(t, want, string(f.Bytes()))
		_, err = doc.Get("b")
		assert.NoError(t, err)
	}
	f, _ := only(pod)
	for value, reason := range map[yamledit.Raw]errtypes.Reason{
		"{apiVersion: v1, kind: Pod, metadata: {name: web}}": errtypes.Conflict, "text": errtypes.WrongType, "{kind: Pod, spec: []}": errtypes.WrongType,
	} {
		_, err := f.AddDocument(value)
		assert.ErrorIs(t, err, reason)
	}
	assert.False(t, f.Changed())
}

func TestDocumentsStayThemselves(t *testing.T) {
	const in = "kind: A\n---\nkind: List\nitems:\n- kind: B\n- kind: C\n---\nkind: D\n"
	f, err := yamledit.Parse([]byte(in))
	require.NoError(t, err)
	kind := func(kind string) *yamledit.Document {
		doc, err := f.Document(yamledit.Selector{Kind: kind})
		require.NoError(t, err)
		return doc
	}
	a, b, c, d := kind("A"), kind("B"), kind("C"), kind("D")
	var added *yamledit.Document
	edits := func(*yamledit.File) error {
		added, err = f.AddDocument(yamledit.Raw("kind: E"))
		return errors.Join(err, a.Remove(), b.Remove(), c.Set("kind", "F"), c.Set("v", 1), kind("F").Set("w", 2), d.Set("v", 3), kind("E").Set("v", 4))
	}
	_, err = f.Edit(yamledit.EditOptions{DryRun: true}, edits)
	require.NoError(t, err)
	require.Equal(t, in, string(f.Bytes()))
	require.ErrorIs(t, added.Set("v", 1), errtypes.NotFound)

	c = kind("C")
	_, err = f.Edit(yamledit.EditOptions{}, edits)
	require.NoError(t, err)
	assert.Equal(t, "---\nkind: List\nitems:\n- kind: F\n  v: 1\n  w: 2\n---\nkind: D\nv: 3\n---\nkind: E\nv: 4\n", string(f.Bytes()))
	for _, gone := range []*yamledit.Document{a, b} {
		assert.ErrorIs(t, gone.Set("v", 1), errtypes.NotFound)
		assert.ErrorIs(t, gone.Remove(), errtypes.NotFound)
	}
	_, err = f.Document(yamledit.Selector{Kind: "A"})
	assert.ErrorIs(t, err, errtypes.NotFound)
}

func TestAnEditInsideAnother(t *testing.T) {
	f, doc := only("a: &x 1\nb: *x\n")
	require.NoError(t, together(f, func() error {
		first := doc.Set("c", 1)
		_, err := f.Edit(yamledit.EditOptions{DryRun: true}, func(*yamledit.File) error { return doc.Set("d", 1) })
		return errors.Join(first, err, doc.Set("e", 1))
	}))
	assert.Equal(t, "a: &x 1\nb: *x\nc: 1\ne: 1\n", string(f.Bytes()))

	_, err := f.Edit(yamledit.EditOptions{Shared: true}, func(*yamledit.File) error {
		_ = doc.Delete("missing")
		return doc.Set("b", 2)
	})
	require.ErrorIs(t, err, errtypes.NotFound)
	assert.ErrorIs(t, doc.Set("a", 2), errtypes.SharedAnchor, "the option ends with its edit")
}

func FuzzAddDocument(f *testing.F) {
	clustercfgtest.FuzzEdit(f, yamledit.Parse, func(file *yamledit.File) error {
		_, err := file.AddDocument(yamledit.Raw(service))
		return err
	}, []byte(pod), []byte(values+"---\n"+custom), []byte(`{"kind": "Pod"}`))
}

func TestAddDocumentsWithoutNames(t *testing.T) {
	f, err := yamledit.Parse([]byte("a: 1\n"))
	require.NoError(t, err)
	add := func(text string) *yamledit.Document {
		doc, err := f.AddDocument(yamledit.Raw(text))
		require.NoError(t, err)
		return doc
	}
	add("b: 1")
	add("b: 1")
	require.NoError(t, add("a: 1").Set("a", 2))
	add("a: 2")
	require.NoError(t, add("b: 1").Remove())
	add("a: 1")
	add("b: 1")
	assert.Equal(t, "a: 2\n---\na: 1\n---\nb: 1\n", string(f.Bytes()))
}

// TestSelectorsFollowEdits holds a file that has been edited to one that is parsed anew.
func TestSelectorsFollowEdits(t *testing.T) {
	const in = "kind: A\nmetadata: {name: n0}\n---\nkind: List\nitems:\n- {kind: A, metadata: {name: n1}}\n- {kind: B, metadata: {name: n2}}\n" +
		"- {kind: B, metadata: {name: n3}}\n---\nkind: B\nmetadata: {name: n4}\n"
	describe := func(f *yamledit.File, s yamledit.Selector) string {
		doc, err := f.Document(s)
		if err != nil {
			return err.Error()
		}
		value, err := doc.Get(".")
		return fmt.Sprint(value.String(), value.Position, err)
	}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		name := func() string { return fmt.Sprint("n", r.IntN(6)) }
		f, err := yamledit.Parse([]byte(in))
		require.NoError(t, err)
		for range 12 {
			switch doc, err := f.Document(yamledit.Selector{Name: name()}); {
			case err != nil:
				_, _ = f.AddDocument(yamledit.Raw("{kind: A, metadata: {name: " + name() + "}}")) // It may be a conflict.
			case r.IntN(3) == 0:
				require.NoError(t, doc.Remove())
			default:
				require.NoError(t, doc.Set("metadata.name", name()))
			}
			fresh, err := yamledit.Parse(f.Bytes())
			require.NoError(t, err)
			s := []yamledit.Selector{{Name: name()}, {Kind: "B"}, {Kind: "A", Name: name()}}[r.IntN(3)]
			require.Equal(t, describe(fresh, s), describe(f, s), "%s", f.Bytes())
		}
	}
}

func TestItemOfAFormerList(t *testing.T) {
	f, err := yamledit.Parse([]byte("kind: List\nitems:\n- {kind: A, metadata: {name: a}}\n"))
	require.NoError(t, err)
	item, err := f.Document(yamledit.Selector{Name: "a"})
	require.NoError(t, err)
	require.NoError(t, f.Documents()[0].Set("kind", "Bag"))
	_, err = f.Document(yamledit.Selector{Kind: "Bag"})
	require.NoError(t, err)
	require.NoError(t, item.Set("metadata.name", "b"))
	require.NoError(t, item.Remove())
	assert.Equal(t, "kind: Bag\nitems: []\n", string(f.Bytes()))
}
