package corefile_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/limits"
)

var parseTests = map[string]struct{ text, want string }{
	"empty":                   {"", ""},
	"only a comment":          {"# . {\n", ""},
	"options":                 {". {\n p a {\n  o 1\n  q {\n r\n }\n }\n z\n}", ".{p|a{o|1;q{r}};z}"},
	"CRLF and BOM":            {"\uFEFF. {\r\n p a\r\n}\r\n", ".{p|a}"},
	"UTF-16":                  {utf16LE(". {\r\n p a\r\n}\r\n"), ".{p|a}"},
	"CR inside a word":        {". {\n p a\rb\n}", ".{p|ab}"},
	"no-break space":          {". {\n p\u00a0a\n}", ".{p|a}"},
	"invalid UTF-8":           {". {\n p a\xff\n}", ".{p|a\uFFFD}"},
	"comment touching a word": {". {\n p a#b c # d\n}", ".{p|a|c}"},
	"quotes":                  {". {\n p \"a #b\" \"\" \"c\"d e\"f 'g h'\n}", `.{p|a #b||c|d|e"f|'g|h'}`},
	"escapes":                 {`. {` + "\n" + `p "a\"b" "c\\" "\d"` + "\n}", `.{p|a"b|c\\|\d}`},
	"line break in quotes":    {". {\n p \"a\nb\" c\n q\n}", ".{p|a\nb|c;q}"},
	"quoted braces":           {". \"{\"\n p\n\"}\"", ".{p}"},
	"keys":                    {"a,b c,\n d\n{\n p\n}", "a,b|c|d{p}"},
	"no braces":               {"a\np\nb {\nq\n}", "a{p;b{q}}"},
	"only a key":              {"a", "a{}"},
	"brace on the next line":  {". {\n p a\n {\n o\n }\n}", ".{p|a{o}}"},
	"missing last brace":      {". {\n p {\n o\n }\n", ".{p{o}}"},
	"stray brace":             {"a {\n}\n}\nb {\n}", "a{} }{b}"},
	"imports stay":            {"(s) {\n p\n}\nimport x\n. {\n import s\n p {$A}\n}", ".{import|s;p|{$A}}"},
}

func TestParse(t *testing.T) {
	for name, tt := range parseTests {
		data := []byte(tt.text)
		f, err := corefile.Parse(data)
		require.NoError(t, err, name)
		clear(data)
		clear(f.Bytes())
		assert.Equal(t, tt.want, outline(f.Blocks()), name)
		assert.Equal(t, tt.text, string(f.Bytes()), name)
		assert.False(t, f.Changed(), name)
	}
}

func requireFinding(t *testing.T, err error, reason errtypes.Reason, position string) {
	t.Helper()
	var f *errtypes.Finding
	require.ErrorAs(t, err, &f)
	assert.Equal(t, reason, f.Reason, "%v", err)
	assert.Equal(t, position, f.Position.String(), "%v", err)
	assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
}

func TestParseRefuses(t *testing.T) {
	for name, tt := range map[string]struct {
		text     string
		reason   errtypes.Reason
		position string
	}{
		"unclosed block":   {"é {\n p\n", errtypes.Truncated, "1:3"},
		"unclosed options": {". {\n p {\n o\n", errtypes.Truncated, "2:4"},
		"unclosed quote":   {". {\n p \"a\n}\n", errtypes.Truncated, "2:4"},
		"unclosed snippet": {"(s) {\n p {\n }", errtypes.Truncated, "1:5"},
		"one line":         {"\uFEFF. { p }", errtypes.Syntax, "1:7"},
		"comma, brace":     {"a, {\n}", errtypes.Syntax, "1:4"},
		"comma, end":       {"a,", errtypes.Truncated, "1:1"},
		"bare import":      {"import\n. {\n}", errtypes.Syntax, "1:1"},
		"empty import":     {`import ""`, errtypes.Syntax, "1:8"},
		"two imports":      {". {\n import a b\n}", errtypes.Syntax, "2:11"},
		"snippet twice":    {"(s) {\n}\n(s) {\n}", errtypes.Duplicate, "3:1"},
		"snippet, no {":    {"(s)\np", errtypes.Syntax, "1:1"},
		"snippet in self":  {"(s) {\n import s\n}", errtypes.Cycle, "2:9"},
		"deep":             {". {\n" + strings.Repeat("p {\n", 100_000), errtypes.TooDeep, "201:3"},
		"deep snippet":     {"(s) {\n" + strings.Repeat("p {\n", 100_000), errtypes.TooDeep, "201:3"},
		"large":            {strings.Repeat(" ", limits.MaxBytes+1), errtypes.TooLarge, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corefile.Parse([]byte(tt.text))
			requireFinding(t, err, tt.reason, tt.position)
		})
	}
}

func surroundings() corefile.ExpandOptions {
	return corefile.ExpandOptions{
		Dir: "etc",
		Env: env(map[string]string{"A": "a b", "R": "<{$A}>", "SELF": "{$SELF}", "PING": "{$PONG}", "PONG": "{$PING}", "GROW": strings.Repeat("{$WIDE}", 10_000), "WIDE": strings.Repeat("x", 10_000), "PORT": "53"}),
		FS: fstest.MapFS{
			"etc/d/1.server": {Data: []byte("one {\n import ../inner\n}\n")},
			"etc/d/2.server": {Data: []byte("\uFEFFtwo {\r\n}")},
			"etc/inner":      {Data: []byte("p 1")},
			"etc/ring":       {Data: []byte("import /etc/ring")},
		},
	}
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		".:{$PORT} {\n p {$A} \"x{%A%}\" {$R} {$UNSET} {$} {{ $n }}\n}":        ".:53{p|a b|xa b|<a b>||{$}|{{|$n|}}}",
		"(s) {\n o 1\n}\n(t) {\n p {\n import s\n }\n}\n. {\n import t\n q\n}": ".{p{o|1};q}",
		"(s) {\n a {\n p\n }\n}\nimport s":                                     "a{p}",
		"import d/*.server\nimport none/*\n. {\n import /etc/inner\n}":         "one{p|1} two{} .{p|1}",
	} {
		blocks, err := parse(t, text).Expand(surroundings())
		require.NoError(t, err, text)
		assert.Equal(t, want, outline(blocks))
	}

	blocks, err := parse(t, "import d/1.server").Expand(surroundings())
	require.NoError(t, err)
	assert.Equal(t, "etc/inner:1:3", blocks[0].Directives[0].Tokens()[1].Position.String())

	t.Setenv("A", "from the process")
	blocks, err = parse(t, ". {\n p {$A}\n import parse_test.go\n}").Expand(corefile.ExpandOptions{})
	require.NoError(t, err)
	assert.Equal(t, ".{p|{$A}}", outline(blocks), "nothing is read that was not given")
}

func TestExpandRefuses(t *testing.T) {
	chain := func(n int, body string) string {
		text := "(s0) {\n" + strings.Repeat("p ", 1000) + "\n}\n"
		for i := range n {
			text += fmt.Sprintf("(s%d) {\n%s}\n", i+1, strings.ReplaceAll(body, "X", fmt.Sprint("s", i)))
		}
		return text + fmt.Sprintf(". {\nimport s%d\n}", n)
	}
	for name, tt := range map[string]struct {
		text   string
		reason errtypes.Reason
	}{
		"missing file":     {"import nothing", errtypes.NotFound},
		"snippet too late": {"import s\n(s) {\n}", errtypes.NotFound},
		"directory":        {"import d", errtypes.InvalidValue},
		"two stars":        {"import */*", errtypes.InvalidValue},
		"file cycle":       {"import ring", errtypes.Cycle},
		"snippet cycle":    {"(a) {\nimport b\n}\n(b) {\nimport a\n}\n. {\nimport a\n}", errtypes.Cycle},
		"variable cycle":   {"{$SELF}", errtypes.Cycle},
		"two in a cycle":   {"{$PING}", errtypes.Cycle},
		"variable growth":  {"{$GROW}", errtypes.TooLarge},
		"many imports":     {"(s) {\n}\n" + strings.Repeat("import s\n", 10_001), errtypes.TooLarge},
		"long chain":       {chain(300, "import X\n"), errtypes.TooDeep},
		"doubling":         {chain(40, "import X\nimport X\n"), errtypes.TooLarge},
	} {
		_, err := parse(t, tt.text).Expand(surroundings())
		assert.ErrorIs(t, err, tt.reason, name)
	}
}

func TestClusterDomains(t *testing.T) {
	for text, want := range map[string]string{
		". { ; kubernetes Cluster.Local. in-addr.arpa 10.0.0.0/8 b.test ; }":             "[{cluster.local 2:12} {b.test 2:51}]",
		"(k) { ; kubernetes ; } ; c.test:53 . { ; import k ; }":                          "[{c.test 4:1}]",
		". { ; kubernetes {$DOMAIN} ; }":                                                 "[]",
		"corp.test { ; forward . 10.0.0.1 ; } ; in-addr.arpa { ; forward . 10.0.0.1 ; }": "[]",
		"c.test d.test { ; bind ::1 ; forward . 10.0.0.1 ; } ; stub.test { ; bind ::1 ; forward . 10.0.0.2 ; } ; ip6.arpa { ; bind ::1 ; forward . 10.0.0.1 ; }": "[{c.test 1:1} {d.test 1:8}]",
	} {
		assert.Equal(t, want, fmt.Sprint(parse(t, lines(text)).ClusterDomains()), text)
	}
}

func FuzzParse(f *testing.F) {
	for _, tt := range parseTests {
		f.Add(tt.text)
	}
	for _, row := range verdictRows(f) {
		f.Add(row.text)
	}
	expand := surroundings()
	f.Fuzz(func(t *testing.T, text string) {
		file, err := corefile.Parse([]byte(text))
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		require.Equal(t, text, string(file.Bytes()))
		requireFormatLaws(t, text)
		file.ClusterDomains()
		for _, opts := range []corefile.CheckOptions{{}, {CoreDNSVersion: "1.8.4", NodeCache: true, Expand: expand}} {
			for _, finding := range file.Check(opts).Findings {
				requireRule(t, finding)
				require.True(t, finding.Hint != "" || finding.Reason == errtypes.TooLarge || finding.Reason == errtypes.TooDeep, "no hint: %v", finding)
			}
		}
		require.Equal(t, text, string(file.Bytes()))
	})
}

func TestLimitsOnWordsLabelsAndFindings(t *testing.T) {
	_, err := corefile.Parse([]byte(strings.Repeat("a ", 2_000_001)))
	requireFinding(t, err, errtypes.TooLarge, "1:4000001")

	assert.ErrorIs(t, check(". {\n nsid"+strings.Repeat(" "+strings.Repeat(".", 1000), 2001)+"\n}", corefile.CheckOptions{}).Err(), errtypes.TooLarge)

	report := parse(t, ". {\n whoami\n"+strings.Repeat("loop\n", collect.Cap+2)+"}").Check(corefile.CheckOptions{})
	assert.Len(t, report.Findings, collect.Cap)
	assert.Len(t, report.Skipped, 1)
}

func TestManyFindingsHideNoError(t *testing.T) {
	warned := ". {\n hosts {\n" + strings.Repeat("a\n", collect.Cap+10) + "}\n}\n"
	findings := check(warned+"b {\n cache 0\n whoami\n}\n", corefile.CheckOptions{})
	require.Len(t, findings, collect.Cap+1)
	assert.ErrorIs(t, findings.Err(), errtypes.OutOfRange)

	f := parse(t, warned)
	assert.ErrorIs(t, f.SetPlugin("", "cache", "0"), errtypes.OutOfRange)
	require.NoError(t, f.SetPlugin("", "cache", "30"))

	f = parse(t, ". {\n whoami\n"+strings.Repeat("loop\n", collect.Cap+2)+"}")
	assert.ErrorIs(t, f.SetPlugin("", "cache", "0"), errtypes.OutOfRange)
	assert.NoError(t, f.RemovePlugin("", "loop"))
}
