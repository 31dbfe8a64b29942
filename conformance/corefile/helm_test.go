package corefile_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/corefile"
)

// words returns the lines of a Corefile as CoreDNS reads them.
func words(t *testing.T, text string) string {
	t.Helper()
	formatted, err := corefile.Format([]byte(text))
	require.NoError(t, err, text)
	return squeeze(string(formatted))
}

// TestChartAsHelmRendersIt gives one template and the same values files to helm and to the command.
func TestChartAsHelmRendersIt(t *testing.T) {
	cli, chart, template := lab.Build(t, "./cmd/clustercfg"), t.TempDir(), filepath.Join(testdata, "chart.tmpl")
	helpers, body, _ := strings.Cut(readFile(t, template), `{{ default ""`)
	require.NoError(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	lab.WriteFile(t, chart, "Chart.yaml", "{apiVersion: v2, name: dns, version: 1.0.0}")
	lab.WriteFile(t, chart, "templates/_helpers.tpl", helpers+`{{ define "Corefile" }}{{ default ""`+body+"{{ end }}")
	lab.WriteFile(t, chart, "templates/dns.yaml", `text: {{ include "Corefile" . | b64enc }}`)
	base := lab.WriteFile(t, t.TempDir(), "base.yaml", `
service: {}
global: {clusterDNS: 10.43.0.10, clusterDomain: Base.Example.}
nodelocal: {ip_address: 169.254.20.10, ipvs: false}
upstreams: [10.0.0.8, 10.0.0.9]
`)
	for _, values := range []string{
		`{}`,
		`{global: {clusterDNS: "10.43.0.10,fd00::a"}, nodelocal: {ipvs: true}, ttl: 60}`,
		`{global: {clusterDomain: null}, upstreams: [10.0.0.7], extras: [log], scheme: "dns://"}`,
		`{service: {clusterIP: 10.96.0.10}, upstreams: null, extras: [other]}`,
	} {
		over := lab.WriteFile(t, t.TempDir(), "over.yaml", values)
		_, encoded, _ := strings.Cut(lab.Run(t, lab.Command(t, "helm", "template", chart, "-f", base, "-f", over)), "text: ")
		want, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
		require.NoError(t, err)
		got := lab.Run(t, lab.Command(t, cli, "corefile", "render", "--node-cache", "--template", template, "--values", base, "--values", over))
		assert.Equal(t, words(t, string(want)), words(t, got), values)
	}
}
