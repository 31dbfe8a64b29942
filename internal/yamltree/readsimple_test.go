package yamltree

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/internal/limits"
)

// simpleTexts says of each text whether it is read without the YAML library.
var simpleTexts = map[string]bool{
	"apiVersion: v1\nclusters:\n- cluster:\n    certificate-authority-data: " + longRun + "==\n    server: https://[::1]:6443\n" +
		"  name: arn:aws:eks:eu-west-1:1:cluster/a\npreferences: {}\nusers:\n- name: u@c\n  user:\n    exec:\n" +
		"      args:\n      - --region\n      - eu-west-1\n      env: null\n": true,
	"# top\r\n\r\na: b c  # d\r\ne:\r\n  # f\r\n  -   g: 'h \"i\"'\r\n      j: \"it's\"\r\n  -\r\n":        true,
	"  - a#b\n  -\n    - []\n  - 0x1F\n  - \"" + longRun + "\"":                                            true,
	"- installHint: Install it by following\r\n    https://a.test/b#c\n   1 # d\n  e: 1\n    2\n- f\n g\n": true,
	"a: 1\na: on\nk8s.io/b:\n": true,

	"a: b\n\n  c\n": false, "a: b # c\n  d\n": false, "a: b\n  c: d\n": false, "a: 'b\n  c'\n": false, "a:\n  b\n": false, "a: b: c\n": false, "a: b:\n": false, "a: - b\n": false, "- - a\n": false,
	"a: 'it''s'\n": false, "a: \"\\n\"\n": false, "a: 'b'#c\n": false, "a: [b]\n": false, "a: |\n  b\n": false,
	"a: &x b\n": false, "a: !!str b\n": false, "a: é\n": false, "a:\tb\n": false, "a: b\rc: d\r": false, "a: b # \x01\n": false,
	"on: a\n": false, "1: a\n": false, "<<: {}\n": false, "a b: c\n": false, "a: .inf\n": false,
	"---\na: b\n": false, "a: b\n...\n": false, "a: b\n- c\n": false, "- a\nb: c\n": false, " a: b\nc: d\n": false,
	"a:\n    b: c\n  d: e\n": false, "": false, "# a\n": false, "a\n": false,
}

// requireLibraryAgrees holds the simple reader to the YAML library and to
// Kubernetes, and reports whether it read the text.
func requireLibraryAgrees(t testing.TB, in string) bool {
	t.Helper()
	if readSimple(buffer(in), 0) == nil {
		return false
	}
	s := mustParse(t, in)
	requireFreshTree(t, s)
	requireJudgeAgrees(t, s)
	return true
}

func TestWhatIsSimple(t *testing.T) {
	for in, simple := range simpleTexts {
		assert.Equal(t, simple, requireLibraryAgrees(t, in), "%q", in)
	}
}

func TestSimpleTextKeepsTheLimits(t *testing.T) {
	for _, innermost := range []string{"b: c", "- c", "b: {}", "- b: []"} {
		for levels := limits.MaxDepth - 3; levels <= limits.MaxDepth; levels++ {
			var in string
			for i := range levels {
				in += spaces(i) + "a:\n"
			}
			requireLibraryAgrees(t, in+spaces(levels)+innermost)
		}
	}
	for _, length := range []int{maxSimpleKey, 1025} {
		assert.Equal(t, length == maxSimpleKey, requireLibraryAgrees(t, strings.Repeat("k", length)+": v\n"))
	}
}

// TestRandomSimpleText joins lines from parts that are simple or just fail to be.
func TestRandomSimpleText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	pick := func(parts string) string {
		all := strings.Split(parts, "|")
		return all[min(r.IntN(len(all)), r.IntN(len(all)))]
	}
	simple := 0
	for range 50_000 {
		var in string
		for range 1 + r.IntN(5) {
			in += pick("||  | |    ") + pick("a:|- |b:|- a:|x||-|-  b:|...:|.:|a :") +
				pick("| x| x y| 1| -x| ''| {}| \"#\"| x#| x:y| x, [y]| ---| -| ?| x:|x| "+longRun) +
				pick("||| # c| |#| #: -") + pick("\n|\n|\n|\r\n|\n\n|\n #\n|\r|")
		}
		if requireLibraryAgrees(t, in) {
			simple++
		}
	}
	assert.Greater(t, simple, 5_000)
}

func FuzzSimple(f *testing.F) {
	for in := range simpleTexts {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, in string) { requireLibraryAgrees(t, in) })
}
