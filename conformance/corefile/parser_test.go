package corefile_test

import (
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coredns/caddy/caddyfile"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A reading is a server block as both parsers can describe it.
type reading struct {
	Keys   []string
	Tokens map[string][]caddyfile.Token
}

var (
	variables = map[string]string{"A": "a b", "E": "", "R": "<{$A}>", "N": "x\ny", "O": "{", "C": "}", "I": "import", "K": "k,"}
	imports   = map[string]string{"f": "log\nerrors x\n", "g": "z {\n import f\n}", "h.1": "a {", "h.2": "\uFEFFb\n}", "e": ""}
)

// requireSameReading parses text with both parsers, in a directory that holds
// imports. It reports whether they could be compared, and whether they accept it.
func requireSameReading(t *testing.T, dir, text string) (compared, accepted bool) {
	t.Helper()
	foreign := false
	var blocks []corefile.Block
	f, err := corefile.Parse([]byte(text))
	if err == nil {
		blocks, err = f.Expand(corefile.ExpandOptions{FS: os.DirFS(dir), Env: func(name string) (string, bool) {
			_, ours := variables[name]
			value, set := os.LookupEnv(name)
			foreign = foreign || set && !ours
			return value, set
		}})
	}
	switch {
	case foreign, errors.Is(err, errtypes.Cycle), errors.Is(err, errtypes.TooDeep), errors.Is(err, errtypes.TooLarge):
		return false, false // CoreDNS's parser would read the test's environment, or take for ever.
	case f == nil && mayExpand(text):
		return false, false // Parse refuses what is malformed as written, even if an import or a variable would mend it.
	}
	want, wantErr := parseAsCoreDNS(dir, text)
	require.Equal(t, wantErr == nil, err == nil, "%q\nours: %v\ntheirs: %v", text, err, wantErr)
	if err == nil {
		require.Equal(t, theirReadings(want), ourReadings(dir, blocks), "%q", text)
	}
	return true, err == nil
}

// parseAsCoreDNS runs CoreDNS's parser on a Corefile in dir.
func parseAsCoreDNS(dir, text string) ([]caddyfile.ServerBlock, error) {
	log.SetOutput(io.Discard) // of each pattern that matches nothing
	defer log.SetOutput(os.Stderr)
	return caddyfile.Parse(filepath.Join(dir, "Corefile"), strings.NewReader(text), nil)
}

func mayExpand(text string) bool {
	text = strings.ReplaceAll(text, "\r", "")
	return strings.Contains(text, "import") || strings.Contains(text, "{$") || strings.Contains(text, "{%")
}

func theirReadings(blocks []caddyfile.ServerBlock) []reading {
	var all []reading
	for _, b := range blocks {
		all = append(all, reading(b))
	}
	return all
}

func ourReadings(dir string, blocks []corefile.Block) []reading {
	var all []reading
	for _, b := range blocks {
		r := reading{b.Keys, map[string][]caddyfile.Token{}}
		for _, d := range b.Directives {
			for _, token := range d.Tokens() {
				file := token.Position.File
				if file != "" {
					file = filepath.Join(dir, file)
				}
				r.Tokens[d.Name] = append(r.Tokens[d.Name], caddyfile.Token{File: file, Line: token.Position.Line, Text: token.Text})
			}
		}
		all = append(all, r)
	}
	return all
}

// surroundings sets up the variables and files, and returns the directory.
func surroundings(tb testing.TB) string {
	tb.Helper()
	for name, value := range variables {
		tb.Setenv(name, value)
	}
	dir := tb.TempDir()
	for name, text := range imports {
		lab.WriteFile(tb, dir, name, text)
	}
	return dir
}

// FuzzSameTokens compares keys, tokens and their lines, or else the refusal.
func FuzzSameTokens(f *testing.F) {
	dir := surroundings(f)
	for _, text := range append(filesIn(f, testdata+"/cases"), verdictFiles(f)...) {
		f.Add(text)
	}
	f.Add("\uFEFF. {\r\n p a#b c \"d\\\"\n\\\\\"e \"\" x\ry \xff\u00a0z\n}")
	f.Add("(s) {\n p {$R} {%A%} {$N} q\n}\n{$K}\nb {\n import s\n p {\n import f\n }\n}\nimport g\nimport h.*")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			t.Skip("only we read UTF-16")
		}
		// Without a slash, no import can leave the directory.
		requireSameReading(t, dir, strings.ReplaceAll(text, "/", "|"))
	})
}

// TestRandomTextsReadTheSame draws from small alphabets, which reach the corners
// of the lexer and the parser sooner than the fuzzer does.
func TestRandomTextsReadTheSame(t *testing.T) {
	dir := surroundings(t)
	for name, alphabet := range map[string][]string{
		"characters": {" ", " ", "\n", "\n", "\r", "\t", "\u00a0", "\uFEFF", "\xff", "a", "b", "#", `"`, `\`, ",", "{", "}", "{ ", "\n}\n", "$", "%", "A", "(", ")"},
		"words": {
			"\n", "\n", "\n", "\n", "{ ", "{\n", "} ", "\n}\n", "a ", "b, ", ", ", `"" `, "\"x\ny\" ", `"{" `, "(s) {\n", "(t) {\n", "import ", "s ",
			"\nimport s\n", "\nimport t\n", "\nimport f\n", "\nimport g\n", "\nimport h.*\n", "\nimport e\n", "\nimport n*\n",
			"{$A} ", "{$E} ", "{$N} ", "{$O} ", "{$C} ", "{$I} ", "{$K} ",
		},
	} {
		r := rand.New(rand.NewPCG(1, 2))
		compared, accepted := 0, 0
		for range 100_000 {
			var text strings.Builder
			for range r.IntN(16) {
				text.WriteString(alphabet[r.IntN(len(alphabet))])
			}
			if c, a := requireSameReading(t, dir, text.String()); a {
				compared, accepted = compared+1, accepted+1
			} else if c {
				compared++
			}
		}
		t.Logf("%s: %d texts compared, of which %d are accepted", name, compared, accepted)
		require.Greater(t, accepted, 20_000)
	}
}

// TestLongTextsReadTheSame covers the files that are lexed in several pieces.
func TestLongTextsReadTheSame(t *testing.T) {
	dir, r := surroundings(t), rand.New(rand.NewPCG(3, 4))
	lines := []string{"p a b\n", "p {\n q\n}\n", "p {\nimport s\n}\n", "import s\n", "import f\n", "import e\n", "p \"x\n}\n\" {$A}\n", "p \"{\"\n}\n", "p\u00a0{\n}\n", "p a#b {\n}\n"}
	keys := []string{"a {\n", "a, b {\n", "a,\nb\n{\n", "import g\na {\n", "import t\na {\n", "import h.*\n{\n"}
	for range 6 {
		var text strings.Builder
		text.WriteString("(s) {\n r {$A}\n}\n(t) {\n k {\n import s\n }\n}\n")
		for range 1000 {
			text.WriteString(keys[r.IntN(len(keys))])
			for range r.IntN(4) {
				text.WriteString(lines[r.IntN(len(lines))])
			}
			text.WriteString([]string{"}\n", " }\n"}[r.IntN(2)])
		}
		_, accepted := requireSameReading(t, dir, text.String()+"import t")
		require.True(t, accepted)
	}
}

func TestReadmesReadTheSame(t *testing.T) {
	readmes := lab.Public(t, "coredns-readme")
	dir := surroundings(t)
	for _, text := range filesIn(t, readmes) {
		requireSameReading(t, dir, text)
	}
}
