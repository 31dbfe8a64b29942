// Package corefile_test compares package corefile with real CoreDNS, with the
// parser that CoreDNS uses, and with corefile-migration.
package corefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

const testdata = "../../corefile/testdata"

func TestMain(m *testing.M) { lab.Main(m) }

func readFile(tb testing.TB, path ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(tb, err)
	return string(data)
}

// filesIn returns the texts of the Corefiles in a directory.
func filesIn(tb testing.TB, dir string) []string {
	tb.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.Corefile"))
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	var texts []string
	for _, path := range paths {
		texts = append(texts, readFile(tb, path))
	}
	return texts
}

// verdictFiles returns the Corefiles of the table that the unit tests judge Check by.
func verdictFiles(tb testing.TB) []string {
	tb.Helper()
	var texts []string
	for line := range strings.SplitSeq(readFile(tb, testdata, "verdicts.txt"), "\n") {
		if _, text, ok := strings.Cut(line, " | "); ok {
			text, whole := strings.CutPrefix(text, "@")
			if !whole {
				text = ".:53 { ; " + text + " ; }"
			}
			texts = append(texts, strings.ReplaceAll(text, " ; ", "\n")+"\n")
		}
	}
	return texts
}

func evaluate(text string, opts corefile.CheckOptions) errtypes.Report {
	f, err := corefile.Parse([]byte(text))
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	return f.Check(opts)
}

func check(text string, opts corefile.CheckOptions) errtypes.Findings {
	return evaluate(text, opts).Findings
}
