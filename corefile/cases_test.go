package corefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

// check returns the findings of parsing and checking text.
func check(text string, opts corefile.CheckOptions) errtypes.Findings {
	f, err := corefile.Parse([]byte(text))
	if err != nil {
		return errtypes.FindingsOf(err)
	}
	return f.Check(opts).Findings
}

func verdict(findings errtypes.Findings) string {
	switch {
	case findings.Err() != nil:
		return "error"
	case len(findings) > 0:
		return "warning"
	}
	return "clean"
}

func parse(t testing.TB, text string) *corefile.File {
	t.Helper()
	f, err := corefile.Parse([]byte(text))
	require.NoError(t, err)
	return f
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

// rows returns the rows of a table with tabs, without its comments and heading.
func rows(text string) [][]string {
	var all [][]string
	for _, line := range strings.Split(strings.TrimSpace(text), "\n") {
		if !strings.HasPrefix(line, "#") {
			all = append(all, strings.Split(line, "\t"))
		}
	}
	return all[1:]
}

func env(values map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := values[name]
		return value, ok
	}
}

func TestCases(t *testing.T) {
	// What turns each "depends" of the manifest from clean into a finding.
	depends := map[string]struct {
		opts corefile.CheckOptions
		want string
	}{
		"bad-env-two-upstreams.Corefile": {corefile.CheckOptions{Expand: corefile.ExpandOptions{Env: env(map[string]string{"LAB_UPSTREAMS": "127.0.0.2 127.0.0.3"})}}, "error"},
		"ok-no-ready-plugin.Corefile":    {corefile.CheckOptions{ProbePorts: []uint16{8080, 8181}}, "warning"},
	}
	manifest := rows(readFile(t, "testdata/cases/MANIFEST.tsv"))
	require.Len(t, manifest, 30)
	for _, row := range manifest {
		name, want, startsOnOld := row[0], row[1], row[3] == "ok"
		t.Run(name, func(t *testing.T) {
			text := readFile(t, "testdata/cases", name)
			opts := depends[name].opts
			if want == "depends" {
				assert.Empty(t, check(text, corefile.CheckOptions{}))
				want = depends[name].want
			}
			for _, opts.CoreDNSVersion = range []string{"", "1.15.0"} {
				findings := check(text, opts)
				assert.Equal(t, want, verdict(findings), "%v", findings)
				assert.LessOrEqual(t, len(findings), 1, "one fault should draw one finding")
			}
			opts.CoreDNSVersion = "1.8.4"
			findings := check(text, opts)
			wantError := !startsOnOld || strings.Contains(name, "to-self")
			assert.Equal(t, wantError, findings.Err() != nil, "on 1.8.4: %v", findings)
		})
	}
}

// public returns the folder of a corpus that other people wrote. It is only parsed, never run.
func public(t *testing.T, corpus string) string {
	t.Helper()
	dir := os.Getenv("CLUSTERCFG_PUBLIC")
	if dir == "" {
		t.Skip("CLUSTERCFG_PUBLIC names no folder of corpora")
	}
	return filepath.Join(dir, corpus)
}

// TestCoreDNSSetupTests compares Check with CoreDNS on the inputs of its own setup tests.
func TestCoreDNSSetupTests(t *testing.T) {
	dir := public(t, "coredns-setup")
	manifest := rows(readFile(t, dir, "MANIFEST.tsv"))
	agreed, declared := 0, 0
	for _, row := range manifest {
		report := evaluate(read(t, row[0], readFile(t, dir, row[0])), "", corefile.CheckOptions{CoreDNSVersion: "1.15.0"})
		switch err := report.Findings.Err(); {
		case (err != nil) == (row[2] == "error"):
			agreed++
		case err != nil:
			assert.NoError(t, err, "a false error")
		default:
			t.Logf("missed %s: %v %v", row[0], report.Findings, report.Skipped)
			if len(report.Findings)+len(report.Skipped) > 0 {
				declared++
			}
		}
	}
	t.Logf("agreed on %d of %d; %d of the misses have a warning or a part that was not checked", agreed, len(manifest), declared)
	assert.GreaterOrEqual(t, float64(agreed), 0.97*float64(len(manifest)))
}

// TestCoreDNSReadmes reads the Corefiles from CoreDNS's own documentation.
func TestCoreDNSReadmes(t *testing.T) {
	dir := public(t, "coredns-readme")
	accepted, tagged := 0, 0
	for _, row := range rows(readFile(t, dir, "INDEX.tsv")) {
		text := readFile(t, dir, row[0])
		f, err := corefile.Parse([]byte(text))
		if err != nil {
			assert.NotEqual(t, "tagged", row[3], "%s: %v", row[0], err)
			continue
		}
		accepted++
		assert.Equal(t, text, string(f.Bytes()), row[0])
		requireFormatLaws(t, text)
		if row[3] == "tagged" {
			tagged++
			findings := f.Check(corefile.CheckOptions{CoreDNSVersion: "1.15.0"}).Findings
			assert.NoError(t, findings.Err(), row[0])
			for _, finding := range findings {
				t.Log(finding)
			}
		}
	}
	t.Logf("%d files round-trip, and %d tagged ones were checked", accepted, tagged)
	assert.Equal(t, 206, accepted)
	assert.Equal(t, 138, tagged)
}
