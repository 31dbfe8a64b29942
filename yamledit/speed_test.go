//go:build unix

package yamledit_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/yamledit"
)

// services returns Helm values for n services, with "|" blocks, flow style and
// comments that are not ASCII. A file with an anchor merges it into every tenth.
func services(n int, anchor bool) string {
	var b strings.Builder
	defaults, inherited := "defaults:", "  restart: Always\n"
	if anchor {
		defaults, inherited = "defaults: &defaults", "  <<: *defaults\n"
	}
	b.WriteString(defaults + "\n  restart: Always\n")
	for i := range n {
		fmt.Fprintf(&b, "# Größe für Dienst %d — 请勿修改\nservice%[1]d:\n", i)
		if i%10 == 0 {
			b.WriteString(inherited)
		}
		fmt.Fprintf(&b, `  image: registry.example/team/app-%d:1.4.2 # pinned
  replicas: 2
  resources:
    limits: {cpu: 500m, memory: 1Gi}
  ports: [80, 443]
  env:
  - name: LOG_LEVEL
    value: "info"
  - name: REGION
    value: eu-west-1
  script: |
    set -eu
    cp /etc/app/*.conf /run/app && exec /app --port 8080
`, i)
	}
	return b.String()
}

// BenchmarkBesideTheParser compares a read and an edit with the parse of the YAML
// library alone. They take turns, so that all three meet the same load.
func BenchmarkBesideTheParser(b *testing.B) {
	for _, n := range []int{10, 200, 4_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			in := []byte(services(n, true))
			path := fmt.Sprintf("service%d.image", n/2+1)
			open := func() (*yamledit.File, *yamledit.Document) {
				f, err := yamledit.Parse(in)
				require.NoError(b, err)
				return f, f.Documents()[0]
			}
			ratios(b, 4_000/n, func() {
				require.NoError(b, yaml.NewDecoder(bytes.NewReader(in)).Decode(new(yaml.Node)))
			}, map[string]func(){
				"read/parse": func() {
					_, doc := open()
					_, err := doc.Get(path)
					require.NoError(b, err)
				},
				"edit/parse": func() {
					f, doc := open()
					require.NoError(b, doc.Set(path, "app:2"))
					require.NotEmpty(b, f.Bytes())
				},
			})
		})
	}
}

// BenchmarkAnchor compares 100 separate edits of a file with an anchor and without.
func BenchmarkAnchor(b *testing.B) {
	edits := func(in string) func() {
		return func() {
			_, doc := only(in)
			for i := range 100 {
				require.NoError(b, doc.Set(fmt.Sprintf("service%d.script", i), "make && make install\n"))
			}
		}
	}
	for _, n := range []int{200, 2_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			ratios(b, 1, edits(services(n, false)), map[string]func(){"with/without": edits(services(n, true))})
		})
	}
}

// ratios reports the CPU time of each of the others as a multiple of that of base.
func ratios(b *testing.B, repeats int, base func(), others map[string]func()) {
	cost := func(work func()) float64 {
		start := cpuTime()
		for range repeats {
			work()
		}
		return float64(cpuTime() - start)
	}
	total, totals := 0.0, map[string]float64{}
	for range b.N {
		total += cost(base)
		for name, work := range others {
			totals[name] += cost(work)
		}
	}
	b.ReportMetric(total/float64(b.N*repeats), "base-cpu-ns")
	for name, sum := range totals {
		b.ReportMetric(sum/total, name)
	}
}

// BenchmarkEachDocument selects each of n documents, and edits it. Ten times as many
// should take about ten times as long.
func BenchmarkEachDocument(b *testing.B) {
	for name, work := range map[string]edit{
		"get":    func(doc *yamledit.Document) error { _, err := doc.Get("data.a"); return err },
		"set":    set("data.a", "c"),
		"remove": (*yamledit.Document).Remove,
	} {
		for _, n := range []int{1_000, 10_000} {
			var in []byte
			for i := range n {
				in = fmt.Appendf(in, "---\n# Größe\nkind: ConfigMap\nmetadata: {name: app, namespace: &n team%d}\ndata:\n  a: |\n    b\n  team: *n\n", i)
			}
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				timed(b, func() {
					f, err := yamledit.Parse(in)
					require.NoError(b, err)
					require.NoError(b, together(f, func() error {
						for i := range n {
							doc, err := f.Document(yamledit.Selector{Name: "app", Namespace: fmt.Sprint("team", i)})
							require.NoError(b, errors.Join(err, work(doc)))
						}
						return nil
					}))
				})
			})
		}
	}
}
