package corefile_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestFormat(t *testing.T) {
	for name, tt := range map[string]struct{ in, want string }{
		"empty":          {" \n\n", ""},
		"spacing":        {"\n.:53   {\n\tforward  .\t10.0.0.1 {  \nforce_tcp\n   }\n }", ".:53 {\n    forward . 10.0.0.1 {\n        force_tcp\n    }\n}\n"},
		"blank lines":    {". {\n\n  log\n\n\n\n  errors\n\n}\n\n\nb {\n}\n\n", ". {\n    log\n\n    errors\n}\n\nb {\n}\n"},
		"comments":       {"# top  \n. {   # why\n# own  line\nlog#glued errors\n  # last\n}\n#end", "# top\n. { # why\n    # own  line\n    log#glued errors\n    # last\n}\n#end\n"},
		"quotes":         {". {\nlog  .  \"a  \\\" \n b\"   c\n}", ". {\n    log . \"a  \\\" \n b\" c\n}\n"},
		"CRLF and BOM":   {"\uFEFF. {\r\nlog\n}", "\uFEFF. {\r\n    log\r\n}\r\n"},
		"brace stays":    {". {\nforward . 10.0.0.1\n{\nforce_tcp\n}\n}", ". {\n    forward . 10.0.0.1\n    {\n        force_tcp\n    }\n}\n"},
		"UTF-16":         {utf16LE(". {\r\nlog\r\n}"), ". {\r\n    log\r\n}\r\n"},
		"no-break space": {". {\n\u00a0log\u00a0.\n}", ". {\n    log .\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := corefile.Format([]byte(tt.in))
			require.NoError(t, err)
			assert.Equal(t, tt.want, string(got))
			requireFormatLaws(t, tt.want)
		})
	}
}

func TestFormatRefuses(t *testing.T) {
	for text, want := range map[string]errtypes.Reason{
		" \xff\xfe":                  errtypes.Syntax,
		"\n\uFEFF. {\n}":             errtypes.Syntax,
		". {\n":                      errtypes.Truncated,
		".\nlog . \"open":            errtypes.Truncated,
		"apiVersion: v1\ndata:\n  x": errtypes.WrongKind,
	} {
		_, err := corefile.Format([]byte(text))
		assert.ErrorIs(t, err, want, text)
	}
}

// requireFormatLaws holds for any text: formatting changes only white space,
// does not change what is read, and is idempotent.
func requireFormatLaws(t *testing.T, text string) {
	t.Helper()
	once, err := corefile.Format([]byte(text))
	if err != nil {
		return
	}
	twice, err := corefile.Format(once)
	require.NoError(t, err)
	require.Equal(t, string(once), string(twice))
	require.Equal(t, outline(parse(t, text).Blocks()), outline(parse(t, string(once)).Blocks()))
	if !strings.HasPrefix(text, "\xff\xfe") && !strings.HasPrefix(text, "\xfe\xff") {
		require.Equal(t, ink(text), ink(string(once)))
	}
}

func ink(text string) string {
	return strings.Join(strings.FieldsFunc(string([]rune(text)), func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }), "")
}

// outline writes blocks on one line, as key|key{name|arg{option};name}.
func outline(blocks []corefile.Block) string {
	var all []string
	for _, b := range blocks {
		all = append(all, strings.Join(b.Keys, "|")+"{"+outlineOf(b.Directives)+"}")
	}
	return strings.Join(all, " ")
}

func outlineOf(directives []corefile.Directive) string {
	var all []string
	for _, d := range directives {
		text := strings.Join(append([]string{d.Name}, d.Args...), "|")
		if len(d.Options) > 0 {
			text += "{" + outlineOf(d.Options) + "}"
		}
		all = append(all, text)
	}
	return strings.Join(all, ";")
}

func utf16LE(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}
