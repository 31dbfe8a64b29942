//go:build unix

package yamledit_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

// A sample is a file, with the path of a string in its first document.
type sample struct {
	text []byte
	path string
}

// parse is the YAML library's own parse of every document.
func (s sample) parse() (docs []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(s.text)); ; {
		doc := new(yaml.Node)
		if err := decoder.Decode(doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
}

func (s sample) read() error {
	f, err := yamledit.Parse(s.text)
	if err == nil {
		_, err = f.Documents()[0].Get(s.path)
	}
	return err
}

func (s sample) edit() error {
	f, err := yamledit.Parse(s.text)
	if err == nil {
		err = f.Documents()[0].Set(s.path, "app2")
	}
	if err == nil && len(f.Bytes()) == 0 {
		return io.ErrUnexpectedEOF
	}
	return err
}

// stringsIn returns the paths of the strings in n, which stands at path.
func stringsIn(n *yaml.Node, path string) (paths []string) {
	for i, inner := range n.Content {
		if n.Kind == yaml.SequenceNode {
			paths = append(paths, stringsIn(inner, fmt.Sprintf("%s[%d]", path, i))...)
		} else if i%2 == 1 {
			paths = append(paths, stringsIn(inner, fmt.Sprintf("%s[%q]", path, n.Content[i-1].Value))...)
		}
	}
	if n.Tag == "!!str" && path != "" {
		return []string{path}
	}
	return paths
}

// publicSamples returns the YAML files of a range of sizes below $CLUSTERCFG_PUBLIC, each
// with its middle string, if that can be edited.
func publicSamples(least, most int) (samples []sample) {
	_ = filepath.WalkDir(os.Getenv("CLUSTERCFG_PUBLIC"), func(name string, _ fs.DirEntry, _ error) error {
		if ext := filepath.Ext(name); ext != ".yaml" && ext != ".yml" {
			return nil
		}
		var s sample
		if s.text, _ = os.ReadFile(name); len(s.text) < least || len(s.text) >= most {
			return nil
		}
		if docs, _ := s.parse(); len(docs) > 0 {
			if paths := stringsIn(docs[0].Content[0], ""); len(paths) > 0 {
				if s.path = paths[len(paths)/2]; s.read() == nil && s.edit() == nil {
					samples = append(samples, s)
				}
			}
		}
		return nil
	})
	return samples
}

// BenchmarkBesideTheParser compares a read and an edit with the parse of the YAML
// library alone. They take turns, so that all three meet the same load.
func BenchmarkBesideTheParser(b *testing.B) {
	compare := func(name string, samples []sample) {
		b.Run(name, func(b *testing.B) {
			if len(samples) == 0 {
				b.Skip("CLUSTERCFG_PUBLIC has no such files")
			}
			each := func(work func(sample) error) func() {
				return func() {
					for _, s := range samples {
						require.NoError(b, work(s))
					}
				}
			}
			parse := each(func(s sample) error { _, err := s.parse(); return err })
			ratios(b, max(1, 500_000/len(samples)/len(samples[0].text)), parse, map[string]func(){"read/parse": each(sample.read), "edit/parse": each(sample.edit)})
			b.ReportMetric(float64(len(samples)), "files")
		})
	}
	for _, n := range []int{10, 200, 4_000} {
		compare(fmt.Sprint(n), []sample{{[]byte(services(n, true)), fmt.Sprintf("service%d.image", n/2+1)}})
	}
	for _, sizes := range [][2]int{{0, 1}, {1, 4}, {4, 50}, {50, 50_000}} {
		compare(fmt.Sprintf("public/%d-%dKB", sizes[0], sizes[1]), publicSamples(1000*sizes[0], 1000*sizes[1]))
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
		"rename": set("metadata.name", "other"),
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
