package corefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
)

// BenchmarkZones reports the time for each zone, which stays level if an operation is linear.
func BenchmarkZones(b *testing.B) {
	const block = "{{.}}:53 {\n    errors\n    cache 30\n    forward . 10.0.0.1 10.0.0.2\n}\n"
	tmpl, err := corefile.ParseTemplate("{{range .}}"+block+"{{end}}", corefile.ParseTemplateOptions{})
	require.NoError(b, err)
	for _, n := range []int{1_000, 10_000} {
		zones := make([]string, n)
		var text strings.Builder
		for i := range zones {
			zones[i] = fmt.Sprintf("zone%d.example", i)
			text.WriteString(strings.Replace(block, "{{.}}", zones[i], 1))
		}
		data, f := []byte(text.String()), parse(b, text.String())
		blocks := f.Blocks()
		for _, op := range []struct {
			name string
			run  func() error
		}{
			{"parse", func() error { _, err := corefile.Parse(data); return err }},
			{"format", func() error { _, err := corefile.Format(data); return err }},
			{"check", func() error { return f.Check(corefile.CheckOptions{}).Err() }},
			{"edit", func() error { fresh := *f; return fresh.SetStubZone("new.example", "10.0.0.3") }},
			{"render", func() error { _, err := corefile.Render(blocks, corefile.CheckOptions{}); return err }},
			{"template", func() error { _, err := tmpl.Render(zones, corefile.CheckOptions{}); return err }},
		} {
			b.Run(fmt.Sprintf("%s/zones=%d", op.name, n), func(b *testing.B) {
				for range b.N {
					if err := op.run(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/zone")
			})
		}
	}
}
