package yamltree

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

const withAnchors = `base: &base
  tag: &tag v1 # pinned
  ports: [80]
copy: *base
merged:
  <<: *base
  own: a
same: *tag
other: # a * and an &
  x: z
`

func TestSharedEdits(t *testing.T) {
	set := func(p Place) error { return p.Set(String("v2")) }
	for _, tc := range []struct {
		path     string
		edit     func(Place) error
		old, new string
	}{
		{"base/tag", set, "v1", "v2"},
		{"copy/tag", set, "v1", "v2"},
		{"merged/tag", set, "v1", "v2"},
		{"same", set, "v1", "v2"},
		{"merged/own", set, "own: a", "own: v2"},
		{"copy/new", set, "[80]\n", "[80]\n  new: v2\n"},
		{"merged/new", set, "own: a\n", "own: a\n  new: v2\n"},
		{"merged/ports", func(p Place) error { return p.Append(String("a")) }, "[80]", "[80, a]"},
		{"merged/ports", Place.Delete, "  ports: [80]\n", ""},
		{"same", Place.Delete, "same: *tag\n", ""},
	} {
		s := mustParse(t, withAnchors)
		require.NoError(t, s.Shared(func() error { return tc.edit(at(s, tc.path)) }), tc.path)
		assert.Equal(t, strings.Replace(withAnchors, tc.old, tc.new, 1), string(s.Bytes()), tc.path)
		requireFreshTree(t, s)
	}

	s := mustParse(t, withAnchors)
	require.ErrorIs(t, s.Shared(func() error { return errors.Join(set(at(s, "same")), at(s, "base").Delete()) }), errtypes.SharedAnchor)
	require.ErrorIs(t, set(at(s, "base/tag")), errtypes.SharedAnchor)
	assert.Equal(t, withAnchors, string(s.Bytes()))
}

func TestEditsBesideAnchorsParseOnlyTheirWindow(t *testing.T) {
	s := mustParse(t, "first: a\n"+withAnchors)
	base := at(s, "base").Node()
	for _, path := range []string{"first", "merged/own", "merged/new", "other/x", "last", "first"} {
		require.NoError(t, at(s, path).Set(String(at(s, path).Node().Text()+"longer")))
		requireFreshTree(t, s)
		assert.Same(t, base, at(s, "base").Node(), "%s: the whole text was parsed again", path)
	}
}

func TestMarkInsideAnEdit(t *testing.T) {
	s := mustParse(t, "a: 1 # one\nb: 2\n")
	before := s.Mark()
	var during func() (*Stream, error)
	require.NoError(t, s.Edit(func() error {
		require.NoError(t, at(s, "a").Rename("first"))
		during = s.Mark()
		return at(s, "first").Set(String("a long value"))
	}))
	require.NoError(t, at(s, "b").Delete())
	for want, mark := range map[string]func() (*Stream, error){"a: 1 # one\nb: 2\n": before, "first: 1 # one\nb: 2\n": during} {
		earlier, err := mark()
		require.NoError(t, err)
		assert.Equal(t, want, string(earlier.Bytes()))
	}
	assert.Equal(t, "first: a long value # one\n", string(s.Bytes()))
}

func TestDetached(t *testing.T) {
	const in = "items:\n- kind: a # é\n  text: |\n    b\n- {kind: b}\n- &c {kind: c}\n- *c\n"
	s := mustParse(t, in)
	for i, want := range []struct{ position, edited string }{
		{"2:9", strings.Replace(in, "kind: a", "kind: x", 1)}, {"5:10", strings.Replace(in, "kind: b", "kind: x", 1)}, {"6:3", ""}, {"7:3", ""},
	} {
		item := at(s, "items").Index(i)
		text, err := item.Detached()
		require.NoError(t, err)
		inner, err := Parse(text, Options{Manifest: true})
		require.NoError(t, err)
		require.True(t, item.Node().Equal(inner.Document(0).Node()))
		kind := at(inner, "kind")
		assert.Equal(t, want.position, kind.Position().String())
		fixes := kind.Fix("", func() error { return kind.Set(String("x")) })
		require.NoError(t, kind.Set(String("x")))
		edited, err := text.File(inner.Bytes())
		if want.edited == "" {
			assert.ErrorIs(t, err, errtypes.Unsupported)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, want.edited, string(edited))
		fixed, err := fixes[0].Apply([]byte(in))
		require.NoError(t, err)
		assert.Equal(t, want.edited, string(fixed))
	}
}

// TestNoSlipShowsAValue makes every slip of one character on the line of a secret.
func TestNoSlipShowsAValue(t *testing.T) {
	const secret = "hunterseven"
	var describe func(p Place) string
	describe = func(p Place) string {
		text := fmt.Sprintf("%v %+v %#v %s %s %s", p, p.Node(), p.Stream(), p.Node().Contents(), p.Duplicates(), p.Expect(KindBool))
		for key := range p.Node().Fields() {
			text += p.Key(key).QuotedKey() + describe(p.Key(key))
		}
		for _, item := range p.Items() {
			text += describe(item)
		}
		return text
	}
	for _, layout := range [][3]string{
		{"user:\n  name: a\n", "  pin: " + secret, "\n  other: b\n"},
		{"user:\n", "  {pin: " + secret + ", other: b}", "\n"},
		{"user:\n", "  {name: a, pin: '" + secret + "'}", "\n"},
		{"{\"user\": {\n", `  "pin": "` + secret + `",`, "\n  \"other\": 1}}\n"},
	} {
		line := layout[1]
		for i := range len(line) {
			for _, slip := range append(strings.Split(" \t:,;=-?#&*!|>'\"%@`[]{}\\x", ""), "") {
				for _, slipped := range []string{line[:i] + slip + line[i:], line[:i] + slip + line[i+1:]} {
					s, err := ParseBytes("", []byte(layout[0]+slipped+layout[2]), Options{Manifest: true})
					shown := fmt.Sprint(err)
					if err == nil {
						shown = describe(s.Document(0))
					}
					require.False(t, strings.Contains(shown, secret[:6]) || strings.Contains(shown, secret[6:]), "%q shows in %s", slipped, shown)
				}
			}
		}
	}
}

func TestLazyLocatesOnlyWhatIsRead(t *testing.T) {
	s, err := ParseBytes("", []byte("a:\n  b:\n    c: d\ne:\n  f: g\nh:\n- i\nj: k\n"), Options{Lazy: true})
	require.NoError(t, err)
	require.NoError(t, at(s, "e/f").Set(String("longer")))
	assert.True(t, at(s, "a").Node().deferred != nil && at(s, "h").Node().deferred != nil)
	assert.Equal(t, "7:3", at(s, "h/0").Position().String())
	requireFreshTree(t, s)
}

// TestLazyOnRandomText joins lines from parts that make the end of a collection hard to find.
func TestLazyOnRandomText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	pick := func(parts string) string {
		all := strings.Split(parts, "~")
		return all[min(r.IntN(len(all)), r.IntN(len(all)))]
	}
	deferred := 0
	for range 25_000 {
		var in string
		for range 1 + r.IntN(6) {
			in += pick("~~  ~ ~    ") + pick("a:~- ~b:~- a:~x~~-~- - ~é:~? a~: ~? ~'q':~! c:~---") +
				pick("~ x~ x y~ |~ >-~ |+~ ''~ {é: [a]}~ [b: c,~ ]~ \"#~ \"~ !~ ! x~ &k~ *k~ 1~ "+longRun) +
				pick("~~~ # é~ ~\t") + pick("\n~\n~\n~\r\n~\n\n~\n #\n~")
		}
		_, wantErr := ParseBytes("", []byte(in), Options{})
		s, err := ParseBytes("", []byte(in), Options{Lazy: true})
		if errors.Is(wantErr, errtypes.Unsupported) && err == nil {
			s.root.JSON()
			require.Error(t, s.Err(), "%q", in)
			continue
		}
		require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err), "%q", in)
		if err == nil && s.Len() > 0 {
			if s.root.entries[0].value.deferred != nil {
				deferred++
			}
			requireFreshTree(t, s)
		}
	}
	assert.Greater(t, deferred, 2_000)
}
