package checker_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
)

func text(t *testing.T, result *checker.Result, opts checker.TextOptions) string {
	var out strings.Builder
	require.NoError(t, result.WriteText(&out, opts))
	return out.String()
}

// hostile is a result whose every text means something in one of the formats.
func hostile() *checker.Result {
	return &checker.Result{Report: errtypes.Report{Findings: errtypes.Findings{{
		Rule: "a/b", Position: errtypes.Position{File: "::x,y %#\n.yaml", Line: 1, Column: 2},
		Message: "50%0A\n::error::\x1b[2J {0} [a](b)",
	}}}}
}

func TestUsersTextStaysText(t *testing.T) {
	assert.Equal(t, `./::x,y %#\n.yaml:1:2: error: 50%0A\n::error::\x1b[2J {0} [a](b) [a/b]`+"\n", text(t, hostile(), checker.TextOptions{}))

	var out strings.Builder
	require.NoError(t, hostile().WriteGitHub(&out))
	assert.Equal(t, `::error file=%3A%3Ax%2Cy %25#\n.yaml,line=1,col=2,title=a/b::50%250A\n::error::\x1b[2J {0} [a](b)`+"\n", out.String())

	out.Reset()
	require.NoError(t, hostile().WriteSARIF(&out))
	assert.True(t, json.Valid([]byte(out.String())))
	assert.Contains(t, out.String(), `{{0}} \\[a\\](b)`)
	assert.Contains(t, out.String(), `"uri": "./::x,y%20%25%23%0A.yaml"`)
}

func TestExcerpts(t *testing.T) {
	excerpt := func(file string) string {
		_, rest, _ := strings.Cut(text(t, check(t, files{"f": file}, checker.Options{}), checker.TextOptions{Excerpts: true}), "\n")
		return rest
	}
	assert.Equal(t, "    2 |     forwrd . 10.0.0.2 # REDACTED\n      |     ^^^^^^\n", excerpt(".:53 {\r\n\tforwrd . 10.0.0.2 # \x1b\r\n\tloop\r\n}\r\n"))

	padding := strings.Repeat(" ", 500)
	long := excerpt(`{"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration",` + padding + `"kubernetesVersion": "1.x"` + padding + "}")
	line, marks, _ := strings.Cut(long, "\n")
	assert.Less(t, len([]rune(line)), 160)
	require.Contains(t, marks, "^", long)
	assert.Equal(t, `"1.x"`, string([]rune(line)[strings.Index(marks, "^"):strings.LastIndex(marks, "^")+1]))

	secret := excerpt(strings.Replace(kubeconfigFor("https://a.test", ""), "{token: s3cret}", "{token: s3cret, tokenFlie: x}", 1))
	assert.Contains(t, secret, "tokenFlie")
	assert.NotContains(t, secret, "s3cret")
}

func TestColor(t *testing.T) {
	assert.Contains(t, text(t, hostile(), checker.TextOptions{Color: true}), "\x1b[1;31merror:\x1b[0m")
}

func TestTheSummaryHasOneLineForEachCause(t *testing.T) {
	var out strings.Builder
	const unclosed = cluster + "{% if a %}\n"
	require.NoError(t, check(t, files{"a.j2": unclosed, "b.j2": unclosed, "c.j2": unclosed, "Corefile": ". {\n forwrd\n}\n"}, checker.Options{}).WriteSummary(&out))
	assert.Equal(t, "not checked: a.j2: a template: it is not rendered yet; check the output of its tool instead (as it stands: a block is never closed) (also in 2 other files)\n"+
		"checked 1 Corefile: 1 error, 0 warnings, 3 not read\n", out.String())
}

const unknownKey = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\ncolour: red\n"

func TestTheSummaryCountsInThePlural(t *testing.T) {
	const policy = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n"
	var out strings.Builder
	require.NoError(t, check(t, files{"a/policy.yaml": policy, "b/policy.yaml": policy}, checker.Options{}).WriteSummary(&out))
	assert.Contains(t, out.String(), "checked 2 audit policies:")
}

func TestRepeatsAreGrouped(t *testing.T) {
	result := check(t, files{"a/k.yaml": unknownKey, "b/k.yaml": unknownKey, "c/k.yaml": "\n" + unknownKey}, checker.Options{})
	require.Len(t, result.Findings, 3)
	assert.Regexp(t, `^a/k.yaml:3:1: warning: colour: .*\n      also at b/k.yaml:3:1, c/k.yaml:4:1\n$`, text(t, result, checker.TextOptions{}))

	result = check(t, files{"f": crowd("%s", "z@.test { # A comment may follow.\n  cache 30s\n  forward . 10.0.0.2\n}\n", 14)}, checker.Options{})
	assert.Regexp(t, `also at f:6:9, (f:\d+:9, ){9}and 3 more places\n$`, text(t, result, checker.TextOptions{}))
}

func TestAConfigSetsTheSeverityOfARule(t *testing.T) {
	rule := string(check(t, files{"k.yaml": unknownKey}, checker.Options{}).Findings[0].Rule)
	result := check(t, files{
		"a/k.yaml": unknownKey, "a/.clustercfg.yaml": "severity: {" + rule + ": error, no/such-rule: warning}\n", "b/k.yaml": unknownKey,
	}, checker.Options{})
	var got []string
	for _, f := range result.Findings {
		got = append(got, f.File+" "+f.Severity.String()+" "+string(f.Rule))
	}
	assert.Equal(t, []string{"a/.clustercfg.yaml warning clustercfg/unknown-rule", "a/k.yaml error " + rule, "b/k.yaml warning " + rule}, got)
	assert.True(t, result.Failed())
}

func TestSARIFHasWhatGitHubNeeds(t *testing.T) {
	type log struct {
		Schema string `json:"$schema"`
		Runs   []struct {
			Results []struct {
				Locations           []json.RawMessage
				PartialFingerprints map[string]string
			}
		}
	}
	fingerprints := func(line int) (all []string) {
		at := errtypes.Position{File: "f", Line: line}
		result := checker.Result{Report: errtypes.Report{Findings: errtypes.Findings{{Rule: "a/b"}, {Rule: "a/b", Position: at}, {Rule: "a/b", Position: at}}}}
		var out strings.Builder
		require.NoError(t, result.WriteSARIF(&out))
		var written log
		require.NoError(t, json.Unmarshal([]byte(out.String()), &written))
		assert.NotEmpty(t, written.Schema)
		for _, r := range written.Runs[0].Results {
			assert.Len(t, r.Locations, 1)
			all = append(all, r.PartialFingerprints["primaryLocationLineHash"])
		}
		return all
	}
	assert.Equal(t, fingerprints(1), fingerprints(9))
	assert.Len(t, slices.Compact(fingerprints(1)), 3)
}
