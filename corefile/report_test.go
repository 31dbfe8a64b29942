package corefile_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/source"
)

func read(t testing.TB, name, text string) *source.Text {
	t.Helper()
	src, err := source.New(name, []byte(text))
	require.NoError(t, err)
	return src
}

func evaluate(src *source.Text, key string, opts corefile.CheckOptions) errtypes.Report {
	f, err := corefile.Load(src.WithKey(key))
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	return f.Check(opts)
}

func requireRule(t testing.TB, f errtypes.Finding) {
	t.Helper()
	all := slices.Concat(corefile.CheckRules(), input.Rules())
	require.True(t, slices.ContainsFunc(all, func(r errtypes.RuleInfo) bool { return r.Rule == f.Rule }), "no listed rule: %v", f)
	require.NotEmpty(t, f.Reason, "%v", f)
}

func TestFindingsHaveARuleAndAFile(t *testing.T) {
	texts := []string{"", "apiVersion: v1", ".\rwhoami\r", utf16LE(". {\n}"), "a,", "import */*", "(s) {\n}\n(s) {\n}", "(s) {\nimport s\n}", "import x", "{$SELF}", "{$NONE}"}
	for _, row := range verdictRows(t) {
		texts = append(texts, row.text)
	}
	for _, text := range texts {
		for _, opts := range []corefile.CheckOptions{{}, {CoreDNSVersion: "x"}, {CoreDNSVersion: "1.8.4", NodeCache: true, ProbePorts: []uint16{1}, Expand: surroundings()}} {
			report := evaluate(read(t, "Corefile", text), "", opts)
			for _, f := range report.Findings {
				requireRule(t, f)
				assert.Equal(t, "Corefile", f.File, "%v", f)
			}
			for _, skip := range report.Skipped {
				assert.Equal(t, "Corefile", skip.File, "%v", skip)
			}
		}
	}
	assert.True(t, slices.IsSortedFunc(corefile.CheckRules(), func(a, b errtypes.RuleInfo) int { return cmp.Compare(a.Rule, b.Rule) }))
}

func TestEndPosition(t *testing.T) {
	findings := check(". {\n nsid\n bufsize \"é\nab\"\n whoami é\n}\n", corefile.CheckOptions{})
	require.Len(t, findings, 2)
	assert.Equal(t, "3:10 4:4 5:9 5:10", fmt.Sprint(findings[0].Position, findings[0].End, findings[1].Position, findings[1].End))
}

// fixAll applies the first fix of each check, until there is none.
func fixAll(t testing.TB, text string, report func(text string) errtypes.Findings) string {
	t.Helper()
	for range 1000 {
		findings := report(text)
		i := slices.IndexFunc(findings, func(f errtypes.Finding) bool { return len(f.Fixes) > 0 })
		if i < 0 {
			return text
		}
		fixed, err := findings[i].Fixes[0].Apply([]byte(text))
		require.NoError(t, err)
		text = string(fixed)
	}
	require.Fail(t, "the fixes do not end", text)
	return ""
}

func TestFixes(t *testing.T) {
	for body, want := range map[string]string{
		"cache 30s":                              "cache 30",
		"cache 5m a.test":                        "cache 300 a.test",
		"forwrd . ::2":                           "forward . ::2",
		"Cache 30s":                              "cache 30",
		"forward . ::2 { ; force-tcp # c ; }":    "forward . ::2 { ; force_tcp # c ; }",
		"forward . ::2 ;    { ; force_tcp ; }":   "forward . ::2 { ; force_tcp ; }",
		"forward . ::2 # c ;  { ; force_tpc ; }": "forward . ::2 { # c ; force_tcp ; }",
		"forward . ::2 ; { ; expire 10 ; }":      "", // It would bring in an error.
		// No fix is certain.
		"cache 1.5s":           "",
		"cache 30 30s":         "",
		"cache 30s ; cahce 60": "cache 30 ; cahce 60",
		"forwrd":               "",
		"views":                "",
		"shiny":                "",
		"reload ; { ; x ; }":   "",
	} {
		for _, save := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			whole := func(body string) string { return save(lines(". { ; " + body + " ; }")) }
			got := fixAll(t, whole(body), func(text string) errtypes.Findings { return check(text, corefile.CheckOptions{}) })
			assert.Equal(t, whole(cmp.Or(want, body)), got)
		}
	}
	assert.Empty(t, check(". {\n forwrd . ::2\n}", corefile.CheckOptions{CoreDNSVersion: "1.99"})[0].Fixes, "a newer release may have the plugin")
}

func TestOneCheckOffersAllFixes(t *testing.T) {
	var text, want string
	for i := range 300 {
		text += fmt.Sprintf("z%d.test {\n cache 30s\n proxy . ::2 # old\n}\n", i)
		want += fmt.Sprintf("z%d.test {\n cache 30s\n forward . ::2 # old\n}\n", i)
	}
	const clash, lossy = "a {\n cache 30\n cahce\n whoami\n}\n", "b {\n proxy . ::2 {\n spray\n }\n}\n"
	text, want = text+clash+lossy+"c {\n cahce\n whoami\n}\n", want+clash+lossy+"c {\n cache\n whoami\n}\n"
	var all errtypes.Fix
	for _, f := range check(text, corefile.CheckOptions{}) {
		if len(f.Fixes) > 0 {
			all.Splices = append(all.Splices, f.Fixes[0].Splices...)
		}
	}
	fixed, err := all.Apply([]byte(text))
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(want, "30s", "30"), string(fixed))
}

func TestAnOfficialBuildRefusesAMisspeltOption(t *testing.T) {
	official := corefile.CheckOptions{OfficialBuild: true}
	assert.ErrorIs(t, check(lines(". { ; forward . ::2 { ; force_tpc ; } ; }"), official).Err(), errtypes.UnknownField)
	assert.NoError(t, check(lines(". { ; forward . ::2 { ; shiny ; } ; }"), official).Err())
}

// configMapFS holds the keys of a ConfigMap, as a pod has them in /etc/coredns/custom.
type configMapFS struct {
	fstest.MapFS
	manifest *source.Text
}

func (c configMapFS) ReadText(name string) (*source.Text, error) {
	return manifest.Entry(c.manifest, path.Base(name))
}

func TestFindingsAndFixesInsideAConfigMap(t *testing.T) {
	const text = `kind: ConfigMap
data:
  Corefile: | # main
    .:53 {
        import custom/*.override
        import /elsewhere/file
        forward . ::2
        {
            force_tcp
        }
    }
  a.override: |
    log
    cache 30s
`
	run := func(text string) errtypes.Report {
		file := read(t, "dns.yaml", text)
		entry, err := manifest.Entry(file, "Corefile")
		require.NoError(t, err)
		return evaluate(entry, "Corefile", corefile.CheckOptions{Expand: corefile.ExpandOptions{
			FS:     configMapFS{fstest.MapFS{"etc/coredns/custom/a.override": {}}, file},
			Covers: func(name string) bool { return path.Dir(name) == "etc/coredns/custom" },
		}})
	}
	report := run(text)
	require.Len(t, report.Findings, 2)
	assert.Equal(t, "dns.yaml:8:9 dns.yaml:14:11", fmt.Sprint(report.Findings[0].Position, report.Findings[1].Position))
	assert.Equal(t, "[dns.yaml:6:16: an imported file: the file was not given]", fmt.Sprint(report.Skipped))
	assert.Equal(t, strings.NewReplacer("30s", "30", "\n        {", " {").Replace(text),
		fixAll(t, text, func(text string) errtypes.Findings { return run(text).Findings }))
}

func TestWordsOfAQuotedStringAreToldApart(t *testing.T) {
	entry, err := manifest.Entry(read(t, "dns.json", `{"kind":"ConfigMap","data":{"Corefile":". {\nnsid __PILLAR__X__\nshiny\n}\na {\nglossy\n}"}}`), "Corefile")
	require.NoError(t, err)
	assert.Len(t, evaluate(entry, "", corefile.CheckOptions{}).Findings, 3)
}

func TestParts(t *testing.T) {
	for _, tt := range []struct{ key, text, want string }{
		{"a.override", "", "ok"},
		{"a.override", "log ; forward . ::2 { max_fails 2 }", "ok"},
		{"a.override", "k8s_external a.test ; import snippet", "ok"},
		{"a.override", "forwrd . ::2", "E UnknownPlugin"},
		{"a.override", "a.test:53 { ; whoami ; }", "E UnknownPlugin"},
		{"a.override", "cache ; cache", "E Duplicate"},
		{"a.override", "hosts { ; ::1 a.test", "E Truncated"},
		{"a.override", "log ; } ; a.test { ; whoami", "W MisplacedBrace"},
		{"a.OVERRIDE", "log", "W Ignored"},
		{"a.Server", "a.test { ; whoami ; }", "W Ignored"},
		{"Corefile.NEW", ". { ; health ; whoami ; }", "ok"},
		{"a.server", "# nothing yet", "ok"},
		{"a.server", "a.test { ; import snippet ; }", "ok"},
		{"a.server", "a.test { ; forward . ; }", "E Required"},
		{"Corefile", "# nothing yet", "W Empty"},
	} {
		report := evaluate(read(t, "f", lines(tt.text)), tt.key, corefile.CheckOptions{ProbePorts: []uint16{8080}, Expand: corefile.ExpandOptions{FS: fstest.MapFS{}}})
		assert.Equal(t, tt.want, gravest(report.Findings), "%s: %v", tt.text, report.Findings)
	}
}

func TestMarkdownFenceIsNamed(t *testing.T) {
	findings := check("```text\n.:53 {\n whoami\n}\n```\n", corefile.CheckOptions{})
	require.Error(t, findings.Err())
	assert.Contains(t, findings[0].Hint, "Markdown")
	assert.Contains(t, findings[len(findings)-1].Hint, "Markdown")
}

func TestPlaceholdersAreNotChecked(t *testing.T) {
	for _, text := range []string{
		". { ; forward . ${UP} ; cache $TTL ; }",
		". { ; forward ${ALL} ; health {{ ds.meta_data.ip }}:{{ port }} ; }",
		". { ; forward . ::2 { ; max_fails {{ n | default(2) }} ; ${MORE} ; } ; ${PLUGINS} ; }",
		"${STUBS} ; {{ zone }}:53 { ; whoami ; } ; {{ more }}",
		". { ; {% if x %} ; cache 1 ; {% else %} ; cache 2 ; {% endif %} ; whoami ; }",
		". { ; {{- range .zones }} ; cache ; {{- end }} ; cache ; }",
		". { ; template IN A { ; answer \"{{ .Name }} A ${IP}\" ; } ; }",
		". { ; rewrite name regex a b answer name {{ a }} b ; whoami ; }",
	} {
		report := parse(t, lines(text)).Check(corefile.CheckOptions{CoreDNSVersion: "1.15.0"})
		assert.Empty(t, report.Findings, text)
		assert.NotEmpty(t, report.Skipped, text)
	}
	for text, want := range map[string]string{
		`. { ; template IN A { ; answer "{{ $n := .Name }}{{ $n }} A 10.0.0.1" ; } ; }`: "ok",
		`. { ; template IN A { ; answer "{{ .Name }} {{ nope }}" ; } ; }`:               "E InvalidValue",
		`. { ; rewrite name regex ^a\.test$ b.test answer auto ; whoami ; }`:            "ok",
	} {
		report := parse(t, lines(text)).Check(corefile.CheckOptions{})
		assert.Equal(t, want, gravest(report.Findings), text)
		assert.Empty(t, report.Skipped, text)
	}
	assert.ErrorIs(t, check(lines(". { ; forward . ${UP} ; shiny ; }"), corefile.CheckOptions{}).Err(), corefile.ReasonUnknownPlugin)
}

func TestImageAsVersion(t *testing.T) {
	f := parse(t, lines(". { ; cache { ; keepttl ; } ; whoami ; }"))
	for image, want := range map[string]string{
		"registry.example:5000/coredns/coredns:v1.9.3":   "E UnsupportedVersion",
		"coredns:1.9.3@sha256:0a1b":                      "E UnsupportedVersion",
		"rancher/hardened-coredns:v1.11.1-build20240305": "ok",
		"coredns/coredns:latest":                         "skipped",
		"coredns/coredns@sha256:0a1b":                    "skipped",
		"registry.example/dns/k8s-dns-node-cache:1.23.1": "skipped",
	} {
		report := f.Check(corefile.CheckOptions{CoreDNSVersion: image})
		got := gravest(report.Findings)
		if len(report.Skipped) > 0 {
			got = "skipped"
		}
		assert.Equal(t, want, got, image)
	}
}

func TestZeroValuesAndNil(t *testing.T) {
	for _, f := range []*corefile.File{nil, {}} {
		assert.Empty(t, f.Bytes())
		assert.False(t, f.Changed())
		assert.Empty(t, f.Blocks())
		assert.Empty(t, f.ClusterDomains())
		assert.Equal(t, "W Empty", gravest(f.Check(corefile.CheckOptions{}).Findings))
		_, err := f.Expand(corefile.ExpandOptions{})
		require.NoError(t, err)
		for _, l := range laws("")[3:] {
			require.Error(t, l.edit(f))
		}
	}
	_, err := corefile.Read(nil)
	require.Error(t, err)
	_, err = (*corefile.Template)(nil).Render(nil, corefile.CheckOptions{})
	require.Error(t, err)
	_, err = corefile.Render(nil, corefile.CheckOptions{})
	require.Error(t, err)
	require.Error(t, corefile.EditFile(context.Background(), "testdata/cases/ok-cluster-full.Corefile", nil))
	assert.Empty(t, corefile.Directive{}.Tokens())
}

func TestWant(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/want/*", func(text *source.Text) (errtypes.Report, error) {
		f, err := corefile.Load(text)
		return f.Check(corefile.CheckOptions{}), err
	})
}

func TestReadFileExpandsTheHomeDirectory(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	const text = ". {\n    whoami\n}\n"
	require.NoError(t, os.WriteFile(filepath.Join(home, "Corefile"), []byte(text), 0o600))
	f, err := corefile.ReadFile("~/Corefile")
	require.NoError(t, err)
	assert.Equal(t, text, string(f.Bytes()))
}

func TestNothingIsMissingFromAnOpenFile(t *testing.T) {
	f, err := corefile.ReadFile("testdata/want/missing.Corefile")
	require.NoError(t, err)
	assert.Empty(t, f.Check(corefile.CheckOptions{Open: true, ProbePorts: []uint16{8080}}).Findings)
	assert.ErrorIs(t, check(lines(". { ; cache 0 ; }"), corefile.CheckOptions{Open: true}).Err(), errtypes.OutOfRange)
}

func TestRenderRefusesASnippetThatItDoesNotWrite(t *testing.T) {
	for name, refused := range map[string]bool{"common": true, "./common": false, "*.override": false} {
		_, err := corefile.Render([]corefile.Block{{Keys: []string{"."}, Directives: []corefile.Directive{{Name: "import", Args: []string{name}}}}}, corefile.CheckOptions{})
		assert.Equal(t, refused, errors.Is(err, corefile.ReasonUnresolved), "%s: %v", name, err)
	}
}

func TestLoadValues(t *testing.T) {
	values, err := corefile.LoadValues(read(t, "a", "a: {b: 1, c: [x]}\n'no': \"1.30\"\n53: 1.5"), read(t, "b", `{"a": {"c": ["y"], "d": true}}`))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"a": map[string]any{"b": 1, "c": []any{"y"}, "d": true}, "no": "1.30", "53": "1.5"}, values)
	for _, text := range []string{"a: no", "a: [0123]", "a: {b: 1.30}", "a: 1e3", "no: a", "a: {007: b}"} {
		_, err := corefile.LoadValues(read(t, "a", text))
		assert.ErrorIs(t, err, errtypes.Ambiguous, text)
	}
}
