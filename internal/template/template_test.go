package template_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/template"
	"github.com/clustercfg/clustercfg/source"
)

func read(t testing.TB, syntax template.Syntax, name, text string) (*template.Template, error) {
	src, err := source.New("t", []byte(text))
	require.NoError(t, err)
	return template.Read(src, syntax, name)
}

func variantsOf(t testing.TB, syntax template.Syntax, name, text string) []*template.Variant {
	parsed, err := read(t, syntax, name, text)
	require.NoError(t, err, text)
	return parsed.Variants()
}

// samples gives the variants of each text, with "|" between them and "?" for a filler.
var samples = []struct {
	syntax           template.Syntax
	name, text, want string
}{
	{template.Jinja, "", "a: {{ b }}:{{ c | d({'}}': {'e': 1}}) }}\n", "a: ?:?\n"},
	{template.Jinja, "", "a:\n  {{ b | indent }}\nc: {# d #}1\n", "a:\n  \nc: 1\n"},
	{template.Jinja, "", "{% if a %}\nx\n{% elif b %}\ny\n{% else %}\nz\n{% endif %}\n", "x\n|y\n|z\n"},
	{template.Jinja, "", "a: {% if a -%} x {%- else %}y{% endif %}\n", "a: x\n|a: y\n"},
	{template.Jinja, "", "{% if a %}x{% endif %}{% if not a %}y{% endif %}", "x|y"},
	{template.Jinja, "", `{% if m == 'x' %}x{% endif %}{% if m == "y" %}y{% endif %}{% if m != 'x' %}z{% endif %}`, "x|yz|z"},
	{template.Jinja, "", "{% if a is defined %}x{% endif %}{% if a is not defined %}y{% endif %}", "x|y"},
	{template.Jinja, "", "{% if a %}x{% endif %}{% if b %}y{% endif %}", "|x|xy|y"},
	{template.Jinja, "", "{% for a in b %}{% if loop.first %}x{% endif %}y{% endfor %}", "|xy"},
	{template.Jinja, "", "a:\n  {% set b = 1 %}\n  c: 1\n", "a:\n    c: 1\n|a:\n  c: 1\n"},
	{template.Jinja, "", "{% macro m() %}{% if a %}x{% endif %}{% endmacro %}{% set s %}y{% endset %}{% with %}z{% endwith %}", "z"},
	{template.Jinja, "", "{% raw %}{{ .Name }} {% if {% endraw %}", "{{ .Name }} {% if "},
	{template.Jinja, "a.toml", "a = {{ b }}\nc = \"{{ d }}\"\n", "a = \"?\"\nc = \"?\"\n"},
	{template.Jinja, "a.sh", "{{ command }}\necho $HOME\n", "?\necho $HOME\n"},
	{template.Jinja, "", "run \\\n  {{ flags }}\n", "run \\\n  ?\n"},
	{template.Go, "", "a:\n  {{- with .b }}\n  b: {{ . }}\n  {{- else if .c }}\n  c: 1\n  {{- end }}\n", "a:\n|a:\n  b: ?\n|a:\n  c: 1\n"},
	{template.Go, "", "{{- /* it's }} */ -}}\n{{ $a := 1 }}\n{{ define \"x\" }}y{{ end }}z", "z"},
	{template.Go, "", "a:\n  {{- toYaml . | nindent 2 }}\nb: ${{ c }}\n", "a:\n  \nb: ?\n"},
	{template.Go, "", "a: {{- include \"a\" . | nindent 2 }}\n  b: 1\n", "a: \n  b: 1\n"},
	{template.Terraform, "", "%{ for a in b ~}\n- ${a[\"}\"]} $${c} $d %{DNS}%\n%{ endfor ~}\n", "|- ? ${c} $d ?\n"},
	{template.ERB, "", "<% @a.each do |b| -%>\n- <%= b %><%# c %> <%%\n<% end -%>\n", "|- ? <%\n"},
	{template.ERB, "", "<% if a %>x<% end %><% unless a %>y<% end %>", "x|y"},
	{template.Envsubst, "", "a: [$B, ${C:=${D}}, $1] \\$E", "a: [?, ?, $1] \\?"},
	{template.Shell, "", "a: $(b \")\" $(c)) `d` $1 \\$e \\\\ \\n\\\nf\n$G\n", "a: ? ? ? $e \\ \\nf\n\n"},
	{template.Ruby, "", "a: #{b[\"}\"]} # $c \\#{d}", "a: ? # $c #{d}"},
	{template.Plain, "", "a: @B@ @@C@@ %%D%% <E_1> $F {{ g }} cat <<EOF>h\n$_1\n", "a: ? ? ? ? $F {{ g }} cat <<EOF>h\n\n"},
}

func TestVariants(t *testing.T) {
	for _, s := range samples {
		for _, newline := range []string{"\n", "\r\n"} {
			var got []string
			for _, v := range variantsOf(t, s.syntax, s.name, strings.ReplaceAll(s.text, "\n", newline)) {
				text := template.Filler().ReplaceAllString(string(v.Text.Content()), "?")
				got = append(got, strings.ReplaceAll(text, newline, "\n"))
			}
			assert.ElementsMatch(t, strings.Split(s.want, "|"), got, s.text)
		}
	}
}

func TestMalformedTemplates(t *testing.T) {
	for _, text := range []string{
		"{{ a", "{{ 'a }}", "{# a", "{% raw %}", "{% if a %}", "{% endif %}", "{% else %}", "{% with %}{% else %}{% endwith %}",
		strings.Repeat("{% if a %}", 201) + strings.Repeat("{% endif %}", 201),
	} {
		_, err := read(t, template.Jinja, "", text)
		assert.ErrorIs(t, err, errtypes.Syntax, text)
	}
}

func TestOpen(t *testing.T) {
	for text, want := range map[string]bool{
		"a: {{ b }}\n": false, "{# a #}\nb: 1\n": false,
		"{{ a }}\n": true, "- {{ a }}: 1\n": true, "a: {{ b | to_yaml }}\n": true, "{% include 'a' %}": true, "{% if a %}{% endif %}": true,
	} {
		parsed, err := read(t, template.Jinja, "", text)
		require.NoError(t, err)
		assert.Equal(t, want, parsed.Open, text)
	}
}

func TestFixesStayInLiteralText(t *testing.T) {
	const text = "é: {{ a }} b\n{% if a %}\nc: 1\n{% endif %}\nd: 2\n"
	v := variantsOf(t, template.Jinja, "", text)[1]
	filled := string(v.Text.Content())
	for _, tc := range []struct{ old, edited, want string }{
		{" b", " x", "é: {{ a }} x\n{% if a %}\nc: 1\n{% endif %}\nd: 2\n"},
		{"c: 1\n", "", "é: {{ a }} b\n{% if a %}\n{% endif %}\nd: 2\n"},
		{"$_4 ", "", "é: b\n{% if a %}\nc: 1\n{% endif %}\nd: 2\n"},
		{"_4", "_5", ""},
		{"1\nd", "3", ""},
		{"d: 2", "e: 1\nd: 2", ""},
		{"2", "{{", ""},
	} {
		edited := []byte(strings.Replace(filled, tc.old, tc.edited, 1))
		fixes := v.Text.Fix("", edited)
		whole, err := v.Text.File(edited)
		if tc.want == "" {
			assert.Empty(t, fixes, tc.old)
			assert.Error(t, err, tc.old)
			continue
		}
		require.Len(t, fixes, 1, tc.old)
		fixed, err := fixes[0].Apply([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, tc.want, string(fixed))
		assert.Equal(t, tc.want, string(whole))
	}
}

// manyBlocks returns a template with n blocks of two branches.
func manyBlocks(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "{%% if a%d %%}\nk%[1]d: {{ v }}\n{%% else %%}\nk%[1]d: 0\n{%% endif %%}\n", i)
	}
	return text.String()
}

func TestFewVariantsCoverManyBranches(t *testing.T) {
	parsed, err := read(t, template.Jinja, "", manyBlocks(1000))
	require.NoError(t, err)
	variants := parsed.Variants()
	assert.Less(t, len(variants), 70)
	assert.Empty(t, parsed.Lacking(variants))

	parsed, err = read(t, template.Jinja, "", "{% if a %}\n{% if not a %}\nx\n{% endif %}\n{% endif %}\n")
	require.NoError(t, err)
	assert.Equal(t, []errtypes.Position{{File: "t", Line: 2, Column: 1}}, parsed.Lacking(parsed.Variants()))
}

func BenchmarkVariants(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		text := manyBlocks(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				variantsOf(b, template.Jinja, "", text)
			}
		})
	}
}

// FuzzRead holds that each letter of a variant maps to the same letter of the template,
// in order, in a branch that the variant has, and that a fix changes only that letter.
func FuzzRead(f *testing.F) {
	for _, s := range samples {
		f.Add(uint8(s.syntax), s.name, s.text)
	}
	f.Fuzz(func(t *testing.T, syntax uint8, name, text string) {
		src, err := source.New("t", []byte(text))
		if err != nil || !bytes.Equal(src.Content(), []byte(text)) || strings.ToValidUTF8(text, "") != text {
			return
		}
		parsed, err := template.Read(src, template.Syntax(syntax), name)
		if err != nil {
			return
		}
		variants := parsed.Variants()
		parsed.Lacking(variants)
		for _, v := range variants {
			last := -1
			for i, c := range v.Text.Content() {
				at := v.Text.Position(i)
				if c < 'a' || c > 'z' {
					continue
				}
				offset := src.Offset(at.Line, at.Column)
				require.Equal(t, c, text[offset])
				require.Greater(t, offset, last)
				require.True(t, v.Has(at))
				last = offset
				fixes := v.Text.FixSplice("", errtypes.Splice{Start: i, End: i + 1, Text: "Z"})
				require.Len(t, fixes, 1)
				require.True(t, slices.Equal(fixes[0].Splices, []errtypes.Splice{{Start: offset, End: offset + 1, Text: "Z"}}))
			}
		}
	})
}
