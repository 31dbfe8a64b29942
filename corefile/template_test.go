package corefile_test

import (
	"net"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

// anyPlugin lets templates use p and q, whose arguments are not checked.
var anyPlugin = corefile.CheckOptions{ExtraPlugins: []string{"p", "q"}}

func render(text string, data any) (*corefile.File, error) {
	tmpl, err := corefile.ParseTemplate(text, corefile.ParseTemplateOptions{Name: "t", Funcs: template.FuncMap{"upper": strings.ToUpper}})
	if err != nil {
		return nil, err
	}
	return tmpl.Render(data, anyPlugin)
}

func TestRKE2Template(t *testing.T) {
	text := readFile(t, "testdata/nodelocal.tmpl")
	data := map[string]string{"domain": "cluster.local", "localIP": "169.254.20.10", "clusterDNS": "10.43.0.10,2001:db8:43::a"}

	// Plain text/template shows that the fault is still in the template.
	var plain strings.Builder
	require.NoError(t, template.Must(template.New("").Funcs(template.FuncMap{
		"split":    func(s string) []string { return strings.Split(s, ",") },
		"hostPort": func(string, int) string { return ":8080" },
		"include":  func(string, any) string { return "10.43.0.10" },
	}).Parse(text)).Execute(&plain, data))
	require.Contains(t, plain.String(), "forward . 10.43.0.10\n         {")
	require.ErrorIs(t, check(plain.String(), corefile.CheckOptions{}).Err(), corefile.ReasonMisplacedBrace)

	f, err := render(text, data)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(f.Bytes()), "    forward . 10.43.0.10 {\n"))
	assert.Empty(t, f.Check(corefile.CheckOptions{CoreDNSVersion: "1.8.4"}).Findings)
}

func TestTemplate(t *testing.T) {
	const defs = "{{define \"word\"}}\n  {{.}}\n{{end}}{{define \"line\"}}\nq {{.}} # why\n{{end}}{{define \"head\"}}q {{.}}\n{{end}}{{define \"none\"}}\n{{end}}"
	port := 53
	for _, tt := range []struct {
		body string
		data any
		want string
	}{
		{`p {{.}} {` + "\n}", " a\r\n", "p a {\n}"},
		{`p {{.}}`, `a b#"c`, `p "a b#\"c"`},
		{`p {{.}}`, `"a`, `p "\"a"`},
		{`p {{.}}`, `^\d+\.$`, `p ^\d+\.$`},
		{`p {{.}}`, "import", `p import`},
		{`p x{{.}}.{{.}}:53`, "a b", `p "xa b.a b:53"`},
		{`p "\"{{.}}\" z"`, `a"`, `p "\"a\"\" z"`},
		{`p "{{.}}"`, "a", `p "a"`},
		{`p {$ZONE}.{{.}}`, "a b", `p "{$ZONE}.a b"`},
		{`p # {{.}}`, `} "a`, `p # } "a`},
		{`p {{.}}`, []any{"a b", 1, true, 1e6, &port, time.Minute, []byte("c"), net.IPv4(10, 0, 0, 1)}, `p "a b" 1 true 1000000 53 1m0s c 10.0.0.1`},
		{`p {{.}}`, []netip.Addr{netip.IPv6Loopback()}, `p ::1`},
		{`p {{split .}}`, "a, b,\nc,", `p a b c`},
		{`p {{first .}}`, "a,b", `p a`},
		{`p {{ipv6 .}} {{ipv4 . | first}}`, "fd00::1,10.0.0.1:53,10.0.0.2", `p fd00::1 10.0.0.1:53`},
		{`p {{hostPort . 8080}}`, "fd00::a\n", `p [fd00::a]:8080`},
		{`p {{upper .}} {{printf "%s }" .}}`, "a", `p A "a }"`},
		{`p {{$x := .}}{{with $x}}{{.}}{{else}}b{{end}}`, "a a", `p "a a"`},
		{`p{{with index . "x"}} {{.}}{{end}}`, map[string]string{}, `p`},
		{`p {{template "word" .}}:53`, "a", `p a:53`},
		{`p {{include "word" . | upper}}`, "a b", `p "A B"`},
		{`{{template "word" .}} 1`, "p", `p 1`},
		{`{{range .}}{{template "line" .}}{{end}}p`, []int{1, 2}, "q 1 # why\nq 2 # why\np"},
		{`{{template "line" .}}`, 1, "q 1 # why"},
		{`{{template "head" .}} {` + "\n}", 1, "q 1 {\n}"},
		{`{{template "none"}}p`, nil, "p"},
		{`p "{{"{{ .Name }}"}} A {{.}}"`, "::1", `p "{{ .Name }} A ::1"`},
	} {
		f, err := render(defs+". {\n"+tt.body+"\n}\n", tt.data)
		if assert.NoError(t, err, tt.body) {
			assert.Equal(t, ". {\n"+tt.want+"\n}\n", string(f.Bytes()))
		}
	}
}

func TestTemplateRefuses(t *testing.T) {
	const defs = `{{define "lines"}}a` + "\n" + `b{{end}}{{define "none"}} {{end}}`
	for _, tt := range []struct {
		body     string
		data     any
		reason   errtypes.Reason
		position string
	}{
		{`p {{.}}`, " \n", errtypes.Required, "t:3:5"},
		{`p {{.}}`, nil, errtypes.Required, "t:3:5"},
		{`p {{.}}`, netip.Addr{}, errtypes.Required, "t:3:5"},
		{`p {{.}}`, net.IP(nil), errtypes.Required, "t:3:5"},
		{`p {{.}}`, (*int)(nil), errtypes.Required, "t:3:5"},
		{`p {{.}}`, []string{}, errtypes.Required, "t:3:5"},
		{`p {{.}}`, []string{"a", ""}, errtypes.Required, "t:3:5"},
		{`é {{.x}}`, map[string]string{}, errtypes.Required, "t:3:5"},
		{`p {{.x}}`, map[string]any{"x": nil}, errtypes.Required, "t:3:5"},
		{`p {{.X}}`, struct{}{}, errtypes.Required, "t:3:5"},
		{`p {{.}}`, map[string]int{}, errtypes.WrongType, "t:3:5"},
		{`p {{.}}`, "a\nb", errtypes.InvalidValue, "t:3:5"},
		{`p # {{.}}`, "a\nb", errtypes.InvalidValue, "t:3:7"},
		{`p {{.}}`, "}", errtypes.InvalidValue, "t:3:5"},
		{`p "{{.}}"`, "{", errtypes.InvalidValue, "t:3:6"},
		{`p "{{.}}"`, `a\`, errtypes.InvalidValue, "t:3:6"},
		{`p {{.}}`, "{$HOME}", errtypes.InvalidValue, "t:3:5"},
		{`p {{"{"}}{{.}}`, "$HOME}", errtypes.InvalidValue, "t:3:12"},
		{`p {$A}{{.}}`, "{$HOME}", errtypes.InvalidValue, "t:3:9"},
		{`{{.}} x`, "import", errtypes.InvalidValue, "t:3:3"},
		{`p {{.}}`, "a,", errtypes.InvalidValue, "t:3:5"},
		{`p a#{{.}}`, "b c", errtypes.InvalidValue, "t:3:7"},
		{`p {{.}}#b c`, "a a", errtypes.Unverified, "t"},
		{`p {{.}}:53`, []string{"a", "b"}, errtypes.InvalidValue, "t:3:5"},
		{`p "{{.}}"`, []string{"a"}, errtypes.InvalidValue, "t:3:6"},
		{`p {{template "lines"}}`, nil, errtypes.InvalidValue, "t:3:14"},
		{`p {{template "none"}}`, nil, errtypes.Required, "t:3:14"},
		{`p {{include "lines" .}}`, nil, errtypes.InvalidValue, "t:3:5"},
		{`p {{include "absent" .}}`, nil, errtypes.NotFound, "t:3:5"},
		{`p {{ipv6 .}}`, "10.0.0.1", errtypes.Required, "t:3:5"},
		{`p {{ipv4 .}}`, "a.test", errtypes.InvalidHost, "t:3:5"},
		{`p {{hostPort . 0}}`, "::1", errtypes.InvalidPort, "t:3:5"},
		{`p {{first .}}`, ",", errtypes.Required, "t:3:5"},
		{`p {{print (index . "x")}}`, map[string]any{}, errtypes.Required, "t:3:5"},
		{`p {{printf "%s:53" .}}`, "", errtypes.Required, "t:3:5"},
		{`p {{printf "%s:53" .}}`, []string{"a"}, errtypes.WrongType, "t:3:5"},
		{`p {{printf "%s" .}}`, 53, errtypes.WrongType, "t:3:5"},
		{`p {{nothing}}`, nil, errtypes.Syntax, "t:3"},
		{`p "a`, nil, errtypes.Truncated, "t:3"},
		{`{{range .}}` + "\n\n" + `{{end}}` + "\n" + `forward . {{index . 0}}`, []string{"::2,::3", "", ""}, errtypes.InvalidHost, "t:6"},
	} {
		t.Run(tt.body, func(t *testing.T) {
			_, err := render(defs+". {\n"+tt.body+"\n}\n", tt.data)
			requireFinding(t, err, tt.reason, tt.position)
		})
	}
}

func TestTemplateLimits(t *testing.T) {
	for text, want := range map[string]errtypes.Reason{
		`{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`:             errtypes.TooDeep,
		`{{define "a"}}{{include "a" .}}{{end}}{{include "a" .}}`:           errtypes.TooDeep,
		strings.Repeat("{{if .}}", 300) + strings.Repeat("{{end}}", 300):    errtypes.TooDeep,
		`{{range .}}` + strings.Repeat("#", 1000) + `{{end}}`:               errtypes.TooLarge,
		"{{if not .}}. {\n}{{end}}\n":                                       errtypes.Empty,
		`{{range .}}{{range $}}{{end}}{{end}}`:                              errtypes.TooLarge,
		`{{$x := "a"}}{{range .}}{{$x = print $x $x}}{{end}}`:               errtypes.TooLarge,
		strings.Repeat("{{if .}}", 4_000_000):                               errtypes.TooDeep,
		strings.Repeat("{{1}}", 200_001):                                    errtypes.TooLarge,
		"{{print" + strings.Repeat(" 1", 1_000_000) + "}}":                  errtypes.TooLarge,
		`{{$x := "\\"}}{{range .}}{{$x = js $x}}{{end}}`:                    errtypes.TooLarge,
		`{{$x := "a"}}{{range .}}{{$x = replace "a" "aaaaaaaa" $x}}{{end}}`: errtypes.TooLarge,
		"\x00": errtypes.Syntax,
	} {
		_, err := render(text, make([]int, 1_000_000))
		assert.ErrorIs(t, err, want, "%.60s", text)
	}
	_, err := new(corefile.Template).Render(nil, anyPlugin)
	assert.ErrorIs(t, err, errtypes.Empty)
	_, err = corefile.ParseTemplate("", corefile.ParseTemplateOptions{Funcs: template.FuncMap{"f": 1}})
	assert.ErrorIs(t, err, errtypes.InvalidValue)
}

func TestTemplateAsSaved(t *testing.T) {
	const text = ". {\r\n p {{.}}\r\n}"
	for _, saved := range []string{text, "\uFEFF" + text, utf16LE(text)} {
		f, err := render(saved, "a b")
		require.NoError(t, err)
		assert.Equal(t, ". {\r\n p \"a b\"\r\n}", string(f.Bytes()))
	}
}

// FuzzValues shows that a value, wherever it stands, is either refused or read
// back as itself in an unchanged structure.
func FuzzValues(f *testing.F) {
	places := []struct{ template, outline string }{
		{"{{.}} {\np\n}", "§{p}"},
		{"k {{.}}\n{\np\n}", "k|§{p}"},
		{". {\np {{.}} {\n{{.}} {{.}}\n}\nq\n}", ".{p|§{§|§};q}"},
		{". {\np a{{.}}{{.}}b \"c {{.}}\" # {{.}}\nq\n}", ".{p|a§§b|c §;q}"},
		{". {\np \"\\{{.}}\"{{.}} {{\"{\"}}{{.}}\nq\n}", `.{p|\§|§|{§;q}`},
		{"{{define \"n\"}}\n{{.}}\n{{end}}. {\np {{template \"n\" .}} {{include \"n\" .}} {\nq\n}\n}", ".{p|§|§{q}}"},
	}
	for _, value := range []string{"a", "a b", " a b\n", "{", "}", "a\n}", "#", `"`, `\`, `a \"`, "import", "a,", "(s)", "{$A}", "$A}", "{%A%}", "\uFEFFa", "a\u00a0b", "\x00", "\xff"} {
		f.Add(value)
	}
	expand := surroundings()
	f.Fuzz(func(t *testing.T, value string) {
		requireReads := func(file *corefile.File, err error, want string) {
			if err != nil {
				require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
				require.False(t, value == "a" || value == "a b", "a harmless value is refused: %v", err)
				return
			}
			blocks, err := parse(t, string(file.Bytes())).Expand(expand)
			require.NoError(t, err)
			require.Equal(t, want, outline(blocks))
		}
		for _, place := range places {
			file, err := render(place.template, value)
			requireReads(file, err, strings.ReplaceAll(place.outline, "§", strings.TrimSpace(value)))
		}
		blocks := []corefile.Block{{Keys: []string{"a"}, Directives: []corefile.Directive{
			{Name: "p", Args: []string{value}, Options: []corefile.Directive{{Name: value}}}, {Name: "q"},
		}}}
		file, err := corefile.Render(blocks, anyPlugin)
		requireReads(file, err, outline(blocks))
	})
}

func TestHelmTemplate(t *testing.T) {
	type values = map[string]any
	tmpl, err := corefile.ParseTemplate(readFile(t, "testdata/chart.tmpl"), corefile.ParseTemplateOptions{Helm: true})
	require.NoError(t, err)
	data := values{
		"service": values{}, "global": values{"clusterDNS": "10.43.0.10,fd00::a"},
		"nodelocal": values{"ip_address": "169.254.20.10", "ipvs": true},
	}
	f, err := tmpl.Render(data, corefile.CheckOptions{NodeCache: true})
	require.NoError(t, err)
	assert.Equal(t, "cluster.local:53{cache|30;bind|169.254.20.10;forward|.|10.43.0.10{force_tcp}} "+
		".:53{bind|169.254.20.10;forward|.|10.0.0.2|10.0.0.3;nsid|v6-FD00::A-00::a}", outline(f.Blocks()))

	for text, reason := range map[string]errtypes.Reason{
		`{{ .Values.missing }}`:                  errtypes.Required,
		`{{ .Values.blank }}`:                    errtypes.Required,
		`{{ default "" .Values.missing | int }}`: errtypes.Required,
		`{{ required "no" .Values.missing }}`:    errtypes.Required,
		`{{ quote .Values.lines }}`:              errtypes.InvalidValue,
		`{{ replace "x" " " .Values.lines }}`:    errtypes.InvalidValue,
		`{{ int "1s" }}`:                         errtypes.WrongType,
		`{{ split 1 "a" }}`:                      errtypes.WrongType,
	} {
		tmpl, err := corefile.ParseTemplate(". {\n nsid a "+text+"\n}", corefile.ParseTemplateOptions{Helm: true})
		require.NoError(t, err)
		_, err = tmpl.Render(values{"blank": "", "lines": "a\n}"}, corefile.CheckOptions{})
		assert.ErrorIs(t, err, reason, text)
	}
}

func TestTemplateDepthIsMeasuredBeforeParsing(t *testing.T) {
	for name, text := range map[string]string{
		"blocks":      strings.Repeat("{{if 1}}"+strings.Repeat(" ", 24), 190_000),
		"else":        "{{if 1}}" + strings.Repeat("{{- else if 1 }}", 190_000),
		"parentheses": "{{" + strings.Repeat("(", 190_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := corefile.ParseTemplate(text, corefile.ParseTemplateOptions{})
		runtime.ReadMemStats(&after)
		require.ErrorIs(t, err, errtypes.TooDeep, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10*len(text)), name)
	}
	_, err := render(strings.Repeat(`{{/* {{if ( */}}{{if eq "(" `+"`{{if`"+`}}{{else if .end}}{{end}}`, 300)+". {\np\n}", map[string]any{"end": 1})
	require.NoError(t, err, "comments, strings and fields do not nest")
}
