package yamltree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

// numbered repeats pattern n times, with the count in the place of each @.
func numbered(n int, pattern string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(pattern, "@", strconv.Itoa(i)))
	}
	return b.String()
}

func TestColumnsOnALongLine(t *testing.T) {
	const item = `"é😀x", `
	s := mustParse(t, "# ü\n["+strings.Repeat(item, 300)+"]")
	for _, i := range []int{299, 0, 150, 23, 24} {
		assert.Equal(t, errtypes.Position{Line: 2, Column: 2 + i*len([]rune(item))}, s.Document(0).Index(i).Position())
	}
}

func TestDeleteAndAddInALargeMapping(t *testing.T) {
	const n = 4 * indexFrom
	for _, step := range []int{1, 2, 3} {
		s := mustParse(t, numbered(n, "k@: v\n"))
		var kept, added string
		require.NoError(t, s.Edit(func() error {
			for i := 0; i < n; i += step {
				require.NoError(t, at(s, fmt.Sprint("k", i)).Delete())
			}
			for i := range n {
				key := fmt.Sprint("k", i)
				if i%step == 0 {
					added += fmt.Sprintf("new%s: %d\n", key, i)
					key = "new" + key
					require.NoError(t, at(s, key).Set(Null()))
				} else {
					kept += fmt.Sprintf("%s: %d\n", key, i)
				}
				require.NoError(t, at(s, key).Set(number(fmt.Sprint(i))))
			}
			return nil
		}))
		assert.Equal(t, kept+added, string(s.Bytes()))
	}
}

// TestEditsInTheMiddleOfLongCollections holds the pieces of a draft to a slice.
func TestEditsInTheMiddleOfLongCollections(t *testing.T) {
	const n = 8 * pieceLen
	r := rand.New(rand.NewPCG(1, 0))
	s := mustParse(t, "l:\n"+numbered(n, "- v@\n")+"m:\n"+numbered(n, "  k@: v\n"))
	items, keys := strings.Fields(numbered(n, "v@ ")), strings.Fields(numbered(n, "k@ "))
	require.NoError(t, s.Edit(func() error {
		for step := range 3 * n {
			i, name := r.IntN(len(items)), fmt.Sprint("new", step)
			require.Equal(t, items[i], at(s, "l").Index(i).Node().Text())
			if step < n || step%3 == 0 {
				i %= 50 + step/n*n // The first of these make one piece grow.
				items = slices.Insert(items, i, name)
				require.NoError(t, at(s, "l").Insert(i, String(name)))
			} else {
				items = slices.Delete(items, i, i+1)
				require.NoError(t, at(s, "l").Index(i).Delete())
			}
			i = r.IntN(len(keys))
			require.NoError(t, at(s, "m").Key(keys[i]).Delete())
			require.NoError(t, at(s, "m").Key(name).Set(String("v")))
			keys = append(slices.Delete(keys, i, i+1), name)
		}
		return nil
	}))
	assert.Equal(t, "l:\n- "+strings.Join(items, "\n- ")+"\nm:\n  "+strings.Join(keys, ": v\n  ")+": v\n", string(s.Bytes()))
}

// BenchmarkScale has the shapes of input that invite quadratic time. Each
// should take about ten times as long at ten times the size.
func BenchmarkScale(b *testing.B) {
	fold := func(doc Place, _ int) error { return doc.FoldDuplicates() }
	each := func(change func(doc Place, i int) error) func(Place, int) error {
		return func(doc Place, n int) (err error) {
			for i := 0; err == nil && i < n; i++ {
				err = change(doc, i)
			}
			return err
		}
	}
	for _, tc := range []struct {
		name, pattern, around string
		work                  func(doc Place, n int) error
	}{
		{"fold mappings", "a: # c\n  k@: v # d\n", "%s", fold},
		{"fold lists", "a:\n- v@\n", "%s", fold},
		{"duplicates on one line", `"a":@,`, `{%s"z":1}`, func(doc Place, _ int) error { doc.Duplicates(); return nil }},
		{"fill on one line", `{},`, `[%s1]`, each(func(doc Place, i int) error { return doc.Index(i).Key("k").Set(number("1")) })},
		{"retype on one line", `[1],`, `[%s1]`, each(func(doc Place, i int) error { return doc.Index(i).Set(Mapping(Field{"k", Null()})) })},
		{"set beside a duplicate", "k@: v\n", "%sa: 1\na: 1\n", each(func(doc Place, i int) error { return doc.Key(fmt.Sprint("k", i)).Set(number("1")) })},
	} {
		for _, n := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(tc.name, "/", n), func(b *testing.B) {
				in := fmt.Sprintf(tc.around, numbered(n, tc.pattern))
				for range b.N {
					s := mustParse(b, in)
					require.NoError(b, s.Edit(func() error { return tc.work(s.Document(0), n) }))
				}
			})
		}
	}
}

// BenchmarkFix makes a fix for each of 2,000 objects in a file of about 1 MB.
func BenchmarkFix(b *testing.B) {
	const n = 2_000
	padding := strings.Repeat("x ", 240) + "x"
	for _, tc := range []struct{ name, pattern, around, path string }{
		{"block", "- nmae: a@\n  note: " + padding + "\n", "%s", "%d/nmae"},
		{"JSON", `{"nmae":"a@","note":"` + padding + `"},`, "[%s1]", "%d/nmae"},
		{"beside anchors", "- nmae: a@\n  note: " + padding + "\n", "%s- &x a\n- *x\n", "%d/nmae"},
		{"documents with anchors", "---\nnmae: &x a@\nb: *x\nnote: " + padding + "\n", "%s", "@%d/nmae"},
	} {
		b.Run(tc.name, func(b *testing.B) {
			s := mustParse(b, fmt.Sprintf(tc.around, numbered(n, tc.pattern)))
			b.ResetTimer()
			for range b.N {
				for i := range n {
					require.Len(b, at(s, fmt.Sprintf(tc.path, i)).RenameFix("", "name"), 1)
				}
			}
		})
	}
}
