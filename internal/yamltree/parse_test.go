package yamltree

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
)

var longRun = strings.Repeat("QUJD", 70)

var meanings = map[string]string{
	"[on, No, y, ~, '', 'on', !!str on, ! 1, 2026-01-01]": `[true,false,true,null,"","on","on","1","2026-01-01"]`,
	"[0123, 0x1F, 1_000, 1e3, 1.30, -0.0, 089, 1.2.3]":    `[83,31,1000,1000,1.3,0,89,"1.2.3"]`,
	"[!!binary aGk=, !!float 1, !!null '', !x 1]":         `["hi",1,null,"1"]`,
	"{on: a, 1.50: b, 010: c}":                            `{"1.5":"b","8":"c","true":"a"}`,
	"[-.0: a, !!float -0.0: b, -0: c]":                    `[{"-0":"a"},{"-0":"b"},{"0":"c"}]`,
	"a: 1\na: 2\n":                                        `{"a":2}`,
	"- &a {k: 1}\n- {k: 2, <<: *a}\n- {<<: *a, k: 2}\n":   `[{"k":1},{"k":1},{"k":2}]`,
	"<<: [{k: 1}, {k: 2, l: 3}]\n'<<': x\n":               `{"<<":"x","k":1,"l":3}`,
	"%YAML 1.1\n---\na: &x\n&y b: *x\n...\n":              `{"a":null,"b":null}`,
	"a: b\rc: d\u0085e: f\u2028g: h":                      `{"a":"b","c":"d","e":"f","g":"h"}`,

	// Long runs, in and out of the places where they can be masked.
	"a: " + longRun + "\nb: \"" + longRun + "\"\n": `{"a":"` + longRun + `","b":"` + longRun + `"}`,
	"a: " + longRun + "\n  more\n":                 `{"a":"` + longRun + ` more"}`,
	"a: |\n  b: " + longRun + "\n":                 `{"a":"b: ` + longRun + `\n"}`,
	"# a: " + longRun + "\nb: Masked\n":            `{"b":"Masked"}`,
	"a: " + strings.Repeat("0", 300) + "\n":        `{"a":0}`,
}

func TestMeaning(t *testing.T) {
	for in, want := range meanings {
		s := mustParse(t, in)
		assert.Equal(t, want, s.Document(0).Node().Fingerprint())
		assert.Equal(t, in, string(s.Bytes()))
		requireJudgeAgrees(t, s)
		requireFreshTree(t, s)
	}
}

func TestParseRefuses(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	chain := "a0: &a0 x\n"
	for i := 1; i <= limits.MaxDepth; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		chain += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	for _, tc := range []struct {
		in      string
		reason  errtypes.Reason
		line    int
		message string
	}{
		{"a: b\nc: d: s3cret\n", errtypes.Syntax, 2, "quote a value that holds a colon"},
		{"a:\n\tb: c\n", errtypes.Syntax, 2, "spaces, not tabs"},
		{"a:\n  b: c\n\td: e\n", errtypes.Syntax, 3, "spaces, not tabs"},
		{"a:\n  - b\n c: d\n", errtypes.Syntax, 3, "check the indentation"},
		{"a: b\nc: *.x\n", errtypes.Syntax, 2, "starts with *"},
		{"a: b\npassword: *s3cret\n", errtypes.Syntax, 2, "no anchor"},
		{"a: &x b\n---\nc: *x\n", errtypes.Syntax, 3, "no anchor in its document"},
		{"a: b\n# caf\xe9\n", errtypes.Syntax, 2, "not UTF-8"},
		{"a: b\n---\n\uFEFFc: d\n", errtypes.Syntax, 3, "byte-order mark"},
		{"a: b\nc: {{ .X }}\n", errtypes.Syntax, 2, "never rendered"},
		{"~: a\n", errtypes.Syntax, 1, "a key must be"},
		{"yes: 1\n\"true\": 2\n", errtypes.DuplicateKey, 2, `line 1 and line 2 are both read as "true"`},
		{"<<: {'1': a}\n1.0: b\n", errtypes.DuplicateKey, 2, `both read as "1"`},
		{"a: .nan\n", errtypes.Syntax, 1, "NaN"},
		{"a: !!int s3cret\n", errtypes.Syntax, 1, "not a valid !!int"},
		{"<<: a\n", errtypes.Syntax, 1, "<< takes"},
		{"a: b\ntoken: \"s3cret", errtypes.Truncated, 2, "cut short"},
		{"a: b\nserver: https://h:", errtypes.Truncated, 2, "cut short"},
		{"a: b\nc: d\n-", errtypes.Truncated, 3, "cut short"},
		{"a: b\nc: d\n--", errtypes.Truncated, 3, "cut short"},
		{"a:\u00A0b\nc: d\n", errtypes.Syntax, 2, "no-break space"},
		{"```yaml\na: b\n```\n", errtypes.Syntax, 1, "Markdown fence"},
		{"// why\n{\n  \"a\": 1\n}\n", errtypes.Syntax, 1, "remove the // or /* comment"},
		{"{\n  // why\n  \"a\": 1\n}\n", errtypes.Syntax, 3, "remove the // or /* comment"},
		{"a: b\nclust", errtypes.Truncated, 2, "cut short"},
		{"{\n\"a\": [\n1,\n", errtypes.Truncated, 4, "cut short"},
		{"a: &x\n- *x\n", errtypes.Cycle, 2, "inside its own anchor"},
		{strings.Repeat("[", 201) + strings.Repeat("]", 201), errtypes.TooDeep, 1, "200 levels"},
		{strings.Repeat("- ", 20000), errtypes.TooDeep, 1, "200 levels"},
		{chain, errtypes.TooDeep, 201, "200 levels"},
		{laughs, errtypes.TooLarge, 18, "aliases expanded"},
		{"a: &x " + strings.Repeat("x", 1<<17) + "\nb: [" + strings.Repeat("*x,", 900) + "]", errtypes.TooLarge, 2, "aliases expanded"},
		{"[" + strings.Repeat("a,", maxMarks), errtypes.TooLarge, 0, "too many values"},
		{strings.Repeat("- ", maxMarks+1), errtypes.TooLarge, 0, "too many values"},
		{strings.Repeat("#\n\n", maxMarks+1), errtypes.TooLarge, 0, "too many values"},
		{strings.Repeat("#", limits.MaxBytes+1), errtypes.TooLarge, 0, "64 MiB"},
	} {
		_, err := ParseBytes("", []byte(tc.in), Options{})
		name := fmt.Sprintf("%.40q", tc.in)
		require.ErrorIs(t, err, tc.reason, name)
		assert.Equal(t, tc.line, errtypes.FindingsOf(err)[0].Line, name)
		assert.Contains(t, err.Error(), tc.message)
		requireListedRule(t, err)
		assert.NotContains(t, err.Error(), "s3cret")
	}
	mustParse(t, "a: "+strings.Repeat("-h:1#", maxMarks/2))
	mustParse(t, strings.Repeat("[", 200)+strings.Repeat("]", 200))
}

func requireListedRule(t testing.TB, err error) {
	t.Helper()
	for _, f := range errtypes.FindingsOf(err) {
		listed := func(info errtypes.RuleInfo) bool { return info.Rule == f.Rule }
		require.True(t, slices.ContainsFunc(append(Rules(), input.Rules()...), listed), "%v has the rule %q", f, f.Rule)
	}
}

func TestIsBase64(t *testing.T) {
	for text, want := range map[string]bool{
		longRun: true, longRun + "QQ==": true, "QUJD": true, `"QU\nJD"`: true,
		longRun + "Q": false, longRun + "Q===": false, "QQ==" + longRun: false, "a b": false, "1234": false,
	} {
		assert.Equal(t, want, at(mustParse(t, "a: "+text), "a").Node().IsBase64(), text)
	}
}

func TestParseAndBytesCopy(t *testing.T) {
	in := []byte("a: b\n")
	s, err := ParseBytes("", in, Options{})
	require.NoError(t, err)
	in[0], s.Bytes()[3] = 'x', 'x'
	assert.Equal(t, "a: b\n", string(s.Bytes()))
}

func TestUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		in, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("é: b\r\n")
		require.NoError(t, err)
		s := mustParse(t, in)
		require.NoError(t, run(t, s, "set é b"))
		assert.Equal(t, in, string(s.Bytes()))
		require.NoError(t, run(t, s, "set é c"))
		assert.Equal(t, "é: c\r\n", string(s.Bytes()))
	}
}

func TestPositions(t *testing.T) {
	s := mustParse(t, "\uFEFFa:\r\n- é: &x b\r\n  c.d: [e, f]\r\nk: |\r\n    one\r\n     two\r\n")
	for path, want := range map[string]string{
		"a":         "1:1: a: x",
		"a/0/é":     `2:6: a[0]["é"]: x`,
		"a/0/c.d/1": `3:12: a[0]["c.d"][1]: x`,
		"a/0/c.d/0": `3:9: a[0]["c.d"][0]: x`,
		"a/0/no/ne": "2:3: a[0].no.ne: x",
	} {
		assert.EqualError(t, at(s, path).Finding(errtypes.NotFound, "x", ""), want)
	}
	assert.Equal(t, "2:3", at(s, "a/0/é").KeyPosition().String())
	for _, path := range []string{"a", "a/0/c.d"} {
		f, key := at(s, path).Finding(errtypes.NotFound, "x", ""), path[strings.LastIndex(path, "/")+1:]
		assert.Equal(t, errtypes.Position{Line: f.Line, Column: f.Column + len(key)}, f.End)
	}
	assert.Equal(t, "2:4", at(s, "a/0/é").KeyFinding(errtypes.NotFound, "x", "").End.String())
	assert.Equal(t, "2:6", mustParse(t, "'key': 1\n'key': 2").Document(0).Duplicates()[0].End.String())
}

func TestMergeConflict(t *testing.T) {
	_, err := ParseBytes("a.yaml", []byte("a: b\n<<<<<<< HEAD\nc: d\n=======\nc: e\n>>>>>>> topic\n"), Options{})
	require.ErrorIs(t, err, errtypes.Syntax)
	assert.Regexp(t, `^a.yaml:2: .*merge conflict`, err.Error())
}
