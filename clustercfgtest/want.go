package clustercfgtest

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A CheckFunc loads a document and checks it. The findings in its error count as
// findings of the check.
type CheckFunc func(*source.Text) (errtypes.Report, error)

// WantFiles calls [Want], in a subtest, for each file that matches the pattern.
func WantFiles(t *testing.T, pattern string, check CheckFunc) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Helper()
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			Want(t, path, string(data), check)
		})
	}
}

// Want checks a document whose comments say which findings it must have. It fails
// the test for each that is missing, and for each finding that no comment wants.
//
//	podSubnet: 10.0.0.0/33  # want kubeadm/invalid-value
//	colour: red             # want warning kubeadm/unknown-field "remove it"
//
// A comment wants a finding of that rule on its own line. "error" or "warning" before
// the rule asks for that severity, and a quoted text after it must be part of the
// finding's field, message or hint. Commas part several findings of one line. A finding
// about the whole file is wanted on the first line.
func Want(t testing.TB, name, document string, check CheckFunc) {
	t.Helper()
	text, err := source.New(name, []byte(document))
	if err != nil {
		t.Fatal(err)
	}
	report, err := check(text)
	refused := errtypes.FindingsOf(err)
	if err != nil && len(refused) == 0 {
		t.Fatal(err)
	}
	findings := slices.Concat(report.Findings, refused)
	for i, line := range strings.Split(string(text.Content()), "\n") {
		_, comment, found := strings.Cut(line, "# want ")
		for found {
			m := wantPattern.FindStringSubmatch(comment)
			if m == nil {
				t.Errorf("%s:%d: cannot read the want comment at %q", name, i+1, comment)
				break
			}
			w := wanted{line: i + 1, severity: m[1], rule: errtypes.Rule(m[2])}
			w.text, _ = strconv.Unquote(cmp.Or(m[3], `""`)) // The pattern admits only a quoted string.
			if at := slices.IndexFunc(findings, w.matches); at >= 0 {
				findings = slices.Delete(findings, at, at+1)
			} else {
				t.Errorf("%s:%d: no finding is %s", name, i+1, strings.TrimSpace(m[0]))
			}
			comment, found = strings.CutPrefix(comment[len(m[0]):], ",")
		}
	}
	for _, f := range findings {
		t.Errorf("unwanted: %s [%s]", f, f.Rule)
	}
}

var wantPattern = regexp.MustCompile(`^\s*(?:(error|warning) +)?([\w.-]+/[\w./-]+)(?: +("(?:[^"\\]|\\["\\])*"))? *`)

type wanted struct {
	line           int
	severity, text string
	rule           errtypes.Rule
}

func (w wanted) matches(f errtypes.Finding) bool {
	return max(f.Line, 1) == w.line && f.Rule == w.rule &&
		(w.severity == "" || w.severity == f.Severity.String()) &&
		strings.Contains(f.Field+": "+f.Message+" ("+f.Hint+")", w.text)
}
