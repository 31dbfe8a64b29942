//go:build unix

package yamledit_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	goccy "github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/yamledit"
)

const newVersion = "example.com/v2"

// An editor sets the apiVersion of the first document, from bytes to bytes. Each has the
// options that keep the most of a file.
type editor func(tb testing.TB, text []byte) ([]byte, error)

var editors = map[string]editor{
	"clustercfg": func(_ testing.TB, text []byte) ([]byte, error) {
		f, err := yamledit.Parse(text)
		if err == nil {
			err = f.Documents()[0].Set("apiVersion", newVersion)
		}
		return f.Bytes(), err
	},
	"kyaml": func(_ testing.TB, text []byte) ([]byte, error) {
		var out bytes.Buffer
		file := &kio.ByteReadWriter{Reader: bytes.NewReader(text), Writer: &out, PreserveSeqIndent: true}
		docs, err := file.Read()
		if err != nil {
			return nil, err
		}
		docs[0].Field(kyaml.APIVersionField).Value.YNode().Value = newVersion
		err = file.Write(docs)
		return out.Bytes(), err
	},
	"goccy": func(_ testing.TB, text []byte) ([]byte, error) {
		file, err := parser.ParseBytes(text, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		path := (&goccy.PathBuilder{}).Root().Child("apiVersion").Build()
		docs := file.Docs
		file.Docs = docs[slices.IndexFunc(docs, func(doc *ast.DocumentNode) bool { return doc.Body != nil && doc.Body.Type() != ast.CommentType }):][:1]
		err = path.ReplaceWithReader(file, strings.NewReader(newVersion))
		file.Docs = docs
		return []byte(file.String()), err
	},
	"yq": func(tb testing.TB, text []byte) ([]byte, error) {
		args := []string{fmt.Sprintf(`(select(document_index == 0) | .apiVersion) = %q`, newVersion)}
		if !regexp.MustCompile(`:\r?\n +- `).Match(text) || regexp.MustCompile(`(?m)^- |^  \w+:\r?\n  - `).Match(text) {
			args = append(args, "--yaml-compact-seq-indent")
		}
		cmd := lab.Command(tb, "yq", args...)
		cmd.Stdin = bytes.NewReader(text)
		return cmd.Output()
	},
}

// BenchmarkBytesKept makes one edit to files that other people wrote. It reports the share
// of the files in which no other byte changes, and the share of all bytes that are in lines
// which stay as they are. A file that an editor refuses counts only as refused.
func BenchmarkBytesKept(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(lab.Public(b, "kubeadm-real"), "*.y*ml"))
	require.NoError(b, err)
	version := regexp.MustCompile(`(?m)^apiVersion: *["']?([\w./]+)`)
	for name, edit := range editors {
		b.Run(name, func(b *testing.B) {
			var files, refused, exact, size, kept float64
			for _, path := range paths {
				text, err := os.ReadFile(path)
				require.NoError(b, err)
				at := version.FindSubmatchIndex(text)
				if _, err := documents(text); err != nil || at == nil {
					continue
				}
				files++
				want := slices.Concat(text[:at[2]], []byte(newVersion), text[at[3]:])
				got, err := edit(b, text)
				if err != nil {
					refused++
					continue
				}
				if bytes.Equal(got, want) {
					exact++
				}
				size, kept = size+float64(len(want)), kept+float64(inSameLines(want, got))
			}
			b.ReportMetric(files, "files")
			b.ReportMetric(refused, "refused")
			b.ReportMetric(exact, "exact")
			b.ReportMetric(100*kept/size, "%bytes-kept")
		})
	}
}

// inSameLines returns the size of the lines of want that got has too, in any order.
func inSameLines(want, got []byte) (size int) {
	unused := map[string]int{}
	for line := range strings.Lines(string(got)) {
		unused[line]++
	}
	for line := range strings.Lines(string(want)) {
		if unused[line]--; unused[line] >= 0 {
			size += len(line)
		}
	}
	return size
}

// BenchmarkOneEdit edits a file with anchors, "|" blocks, flow style and comments that are
// not ASCII. yq is left out, as it is a process.
func BenchmarkOneEdit(b *testing.B) {
	for _, services := range []int{170, 1_700} {
		text := []byte("apiVersion: example.com/v1\nkind: Fleet\ndefaults: &defaults\n  restart: Always\n")
		for i := range services {
			text = fmt.Appendf(text, "# Größe für Dienst %d — 请勿修改\nservice%[1]d:\n", i)
			if i%10 == 0 {
				text = append(text, "  <<: *defaults\n"...)
			}
			text = fmt.Appendf(text, `  image: registry.example/team/app-%d:1.4.2 # pinned
  resources:
    limits: {cpu: 500m, memory: 1Gi}
  ports: [80, 443]
  env:
  - name: LOG_LEVEL
    value: "info"
  script: |
    set -eu
    cp /etc/app/*.conf /run/app && exec /app --port 8080
`, i)
		}
		for _, name := range []string{"clustercfg", "kyaml", "goccy"} {
			b.Run(fmt.Sprintf("%dKB/%s", len(text)/1000, name), func(b *testing.B) {
				var before, after syscall.Rusage
				require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
				for b.Loop() {
					edited, err := editors[name](b, text)
					require.NoError(b, err)
					require.True(b, bytes.HasPrefix(edited, []byte("apiVersion: "+newVersion)))
				}
				require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
				used := after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano()
				b.ReportMetric(float64(used)/float64(b.N), "cpu-ns/op")
			})
		}
	}
}
