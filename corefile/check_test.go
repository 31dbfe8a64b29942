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
)

// lines writes " ; " as a line break.
func lines(text string) string { return strings.ReplaceAll(text, " ; ", "\n") + "\n" }

type verdictRow struct{ newest, old, text string }

func verdictRows(t testing.TB) []verdictRow {
	var all []verdictRow
	for _, line := range strings.Split(readFile(t, "testdata/verdicts.txt"), "\n") {
		verdicts, text, ok := strings.Cut(line, " | ")
		if !ok {
			continue
		}
		text, whole := strings.CutPrefix(text, "@")
		if !whole {
			text = ".:53 { ; " + text + " ; }"
		}
		newest, old, differs := strings.Cut(verdicts, ", ")
		if !differs {
			old = newest
		}
		all = append(all, verdictRow{newest, old, lines(text)})
	}
	return all
}

// gravest describes the first error, or else the first warning.
func gravest(findings errtypes.Findings) string {
	if errs := errtypes.FindingsOf(findings.Err()); len(errs) > 0 {
		return "E " + string(errs[0].Reason)
	}
	if len(findings) > 0 {
		return "W " + string(findings[0].Reason)
	}
	return "ok"
}

func TestVerdicts(t *testing.T) {
	all := verdictRows(t)
	require.Greater(t, len(all), 150)
	for _, row := range all {
		for version, want := range map[string]string{"1.15.0": row.newest, "1.8.4": row.old} {
			findings := check(row.text, corefile.CheckOptions{CoreDNSVersion: version})
			assert.Equal(t, want, gravest(findings), "on %s:\n%s%v", version, row.text, findings)
			for _, f := range findings {
				assert.NotEmpty(t, f.Hint, "%v", f)
			}
		}
	}
}

func TestCheckOptions(t *testing.T) {
	type options = corefile.CheckOptions
	expand := func(e corefile.ExpandOptions) options { return options{Expand: e} }
	files := fstest.MapFS{"etc/custom/a.override": {Data: []byte("cache 60\n")}}
	const unknownOption, twoForwards = "forward . 10.0.0.1 { ; shiny 1 ; }", "forward a.test 10.0.0.1 ; forward . 10.0.0.2"
	for name, tt := range map[string]struct {
		body string
		opts options
		want string
	}{
		"unknown option, no version":       {unknownOption, options{}, "W UnknownField"},
		"unknown option, known version":    {unknownOption, options{CoreDNSVersion: "v1.11.4-eksbuild.2"}, "E UnknownField"},
		"unknown option, newer version":    {unknownOption, options{CoreDNSVersion: "1.15.1"}, "W UnknownField"},
		"unknown plugin":                   {"shiny", options{}, "E UnknownPlugin"},
		"unknown plugin, newer version":    {"shiny", options{CoreDNSVersion: "1.16"}, "W UnknownPlugin"},
		"unknown build":                    {"shiny-2 1 { ; x ; }", options{UnknownBuild: true}, "W UnknownPlugin"},
		"unknown build, a known name":      {"mdns local", options{UnknownBuild: true}, "W UnknownPlugin"},
		"unknown build, a typo":            {"forwrd . 10.0.0.1", options{UnknownBuild: true}, "E UnknownPlugin"},
		"unknown build, an option":         {"hosts ; fallthrough", options{UnknownBuild: true}, "E UnknownPlugin"},
		"unknown build, not a name":        {"// note ; whoami", options{UnknownBuild: true}, "E UnknownPlugin"},
		"a placeholder for sed":            {"bind __LOCAL_ADDRESS_OF_NODE__ ; forward . __UPSTREAM__ ; __MORE__", options{CoreDNSVersion: "1.11.4"}, "ok"},
		"tls_servername, unknown upstream": {"forward . {$UP} { ; tls_servername a.test ; }", options{}, "ok"},
		"extra plugin":                     {"shiny 1 { ; x ; }", options{ExtraPlugins: []string{"shiny"}}, "ok"},
		"removed plugin built back in":     {"proxy . 10.0.0.1", options{ExtraPlugins: []string{"proxy"}}, "ok"},
		"plugin before its removal":        {"proxy . 10.0.0.1", options{CoreDNSVersion: "1.4.0"}, "ok"},
		"just before a boundary":           {twoForwards, options{CoreDNSVersion: "1.9.3"}, "E UnsupportedVersion"},
		"at a boundary":                    {twoForwards, options{CoreDNSVersion: "v1.9.4"}, "ok"},
		"weights with reload":              {"loadbalance weighted w { ; reload 5s ; } ; whoami", options{}, "ok"},
		"kubeconfig without a context":     {"kubernetes c.test { ; kubeconfig f ; }", options{CoreDNSVersion: "1.8.1"}, "E UnsupportedVersion"},
		"not a version":                    {"whoami", options{CoreDNSVersion: "latest"}, "E InvalidValue"},
		"too old":                          {"whoami", options{CoreDNSVersion: "1.2.6"}, "E UnsupportedVersion"},
		"base file":                        {"bind __PILLAR__LOCAL__DNS__ __PILLAR__DNS__SERVER__ ; forward . __PILLAR__CLUSTER__DNS__", options{NodeCache: true}, "ok"},
		"base file, other placeholder":     {"forward . __PILLAR__OTHER__", options{NodeCache: true}, "E Placeholder"},
		"base file, missing plugin":        {"ready ; whoami", options{NodeCache: true}, "W UnknownPlugin"},
		"probe served":                     {"health :9000 ; whoami", options{ProbePorts: []uint16{9000}}, "ok"},
		"probe not served":                 {"health :9000 ; whoami", options{ProbePorts: []uint16{8080}}, "W Required"},
		"variable unknown":                 {"cache {$TTL} ; forward . {$UP} ; {$PLUGIN}", options{}, "ok"},
		"variable known":                   {"cache {$TTL} ; whoami", expand(corefile.ExpandOptions{Env: env(map[string]string{"TTL": "0"})}), "E OutOfRange"},
		"variable unset":                   {"nsid {$ID:x} ; whoami", expand(corefile.ExpandOptions{Env: env(nil)}), "W Unresolved"},
		"import not followed":              {"import common", options{}, "W Unresolved"},
		"import missing":                   {"import common", expand(corefile.ExpandOptions{FS: files}), "E NotFound"},
		"import repeats a plugin":          {"cache ; import custom/*.override ; whoami", expand(corefile.ExpandOptions{FS: files, Dir: "etc"}), "E Duplicate"},
		"loop through a rewrite":           {"rewrite name a.test b.test ; forward . 127.0.0.1", options{}, "W ForwardLoop"},
		"loop on a bound address":          {"bind 169.254.20.10 10.96.0.10 ; forward . 10.96.0.10", options{}, "E ForwardLoop"},
	} {
		findings := check(lines(".:53 { ; "+tt.body+" ; }"), tt.opts)
		assert.Equal(t, tt.want, gravest(findings), "%s: %v", name, findings)
	}
}

func TestCheckReportsEverythingInOrder(t *testing.T) {
	text := lines("(s) { ; cache 30s ; } ; a.test { ; import s ; forwrad . 10.0.0.1 ; } ; . { ; import s ; forward . 10.0.0.1 { ; expire 10 ; } ; cache ; }")
	var got []string
	for _, f := range check(text, corefile.CheckOptions{}) {
		got = append(got, fmt.Sprint(f, f.Related))
	}
	assert.Equal(t, []string{
		`2:7: warning: cache: "30s" is read as a zone (give the TTL first, without a unit, as in cache 30) []`,
		`6:1: error: "forwrad" is not a plugin of CoreDNS (did you mean forward?) []`,
		`11:8: error: forward.expire: "10" is not a duration from 0, with a unit, such as 5s (write expire TIMEOUT) []`,
		`13:1: error: cache: cache can be used only once in a server block (merge the two) [2:1]`,
	}, got)
}

func TestCheckNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		utf16LE(". {\r\n whoami\r\n}\r\n"): "UTF-16",
		". {\r whoami\r}\r":                "CR alone",
		".:53\rwhoami\r":                   "CR alone",
		"apiVersion: v1\nkind: ConfigMap\ndata:\n  Corefile: x": "manifest",
		".:53{\n whoami\n}\n":           "brace",
		". {\n log . \"a\n whoami\n}\n": "quote",
	} {
		assert.ErrorContains(t, check(text, corefile.CheckOptions{}).Err(), want)
	}
}

func TestHintsFitTheMistake(t *testing.T) {
	for _, tt := range []struct{ key, text, want string }{
		{"Corefile", ". { ; forward . ::2 ; max_concurrent 9 ; }", "between the braces of forward"},
		{"Corefile", ". { ; hosts ; fallthrough ; }", "between the braces of hosts or kubernetes"},
		{"Corefile", ". { ; multicluster a.test ; }", "extra plugin"},
		{"Corefile", "10.0.0.1:5353 { ; whoami ; }", "use bind"},
		{"Corefile", "forward . { ; whoami ; }", "inside a server block"},
		{"a.server", "forward . { ; whoami ; }", "in an .override file"},
		{"Corefile", `. { ; template IN A { ; answer "{{ random }}" ; } ; }`, "built-in functions"},
		{"Corefile", ". { ; whoami }", "a line of its own"},
	} {
		findings := evaluate(read(t, tt.key, lines(tt.text)), tt.key, corefile.CheckOptions{}).Findings
		require.NotEmpty(t, findings, tt.text)
		assert.Contains(t, findings[0].Hint, tt.want, tt.text)
	}
}

func TestFindingsHideCredentials(t *testing.T) {
	text := lines(". { ; forward . https://me:hunter2@dns.test/x ftp://dns.test/?key=hunter2 ; cache { ; success {$SECRET} ; } ; }")
	findings := check(text, corefile.CheckOptions{Expand: corefile.ExpandOptions{Env: env(map[string]string{"SECRET": "hunter2"})}})
	require.Len(t, findings, 3)
	assert.NotContains(t, fmt.Sprint(findings), "hunter2")
}

func TestManifestsAreNotCorefiles(t *testing.T) {
	for _, text := range []string{
		`{"apiVersion":"v1","data":{"Corefile":".:53 {\n  whoami\n}"}}`,
		"{\r\n  \"data\": {\r\n    \"Corefile\": \"\"\r\n  }\r\n}\r\n",
		"{kind: ConfigMap, data: {Corefile: x}}",
		"data:\n  Corefile: |\n    .:53 {\n      whoami\n    }\n",
	} {
		assert.ErrorIs(t, check(text, corefile.CheckOptions{}).Err(), errtypes.WrongKind, text)
		_, err := corefile.Format([]byte(text))
		assert.ErrorIs(t, err, errtypes.WrongKind, text)
	}
	assert.Empty(t, check("# Corefile: ours\ndata:53 {\n whoami\n}\n", corefile.CheckOptions{}))
}

func TestDeepRecordTemplateIsNotParsed(t *testing.T) {
	text := ". {\n template IN A {\n answer \"" + strings.Repeat("{{if 1}}", 10_000) + "\"\n }\n}\n"
	assert.Empty(t, check(text, corefile.CheckOptions{}))
}
