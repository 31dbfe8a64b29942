package clustercfgtest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A spy keeps the failures that would have been the test's.
type spy struct {
	testing.TB
	log strings.Builder
}

func (s *spy) Errorf(format string, args ...any) { fmt.Fprintf(&s.log, format+"\n", args...) }

func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func failures(t *testing.T, test func(testing.TB)) string {
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	return s.log.String()
}

func TestTheClusterIsSound(t *testing.T) {
	c := clustercfgtest.NewCluster(t)
	result, err := checker.Check(context.Background(), os.DirFS(c.Dir(t)), checker.Options{OneCluster: true, Now: time.Now()})
	require.NoError(t, err)
	clustercfgtest.Sound(t, result.Report)
	assert.GreaterOrEqual(t, len(result.Documents), 4)

	c.Kubeconfig = bytes.ReplaceAll(c.Kubeconfig, []byte("api.lab"), []byte("other"))
	result, err = checker.Check(context.Background(), c.FS(), checker.Options{OneCluster: true, Now: time.Now()})
	require.NoError(t, err)
	assert.Equal(t, "admin.conf", clustercfgtest.Refused(t, result.Err(), "NameNotCovered").File)
}

func TestAssertions(t *testing.T) {
	report := errtypes.Report{Findings: errtypes.Findings{{Rule: "a/b", Reason: errtypes.Empty, Message: "m"}}}
	assert.Empty(t, failures(t, func(t testing.TB) {
		clustercfgtest.Sound(t, report, "a/b")
		clustercfgtest.Finds(t, report, "a/b")
		clustercfgtest.Refused(t, report.Err(), errtypes.Empty)
	}))
	assert.Contains(t, failures(t, func(t testing.TB) { clustercfgtest.Sound(t, report) }), "unwanted: error: m [a/b]")
	assert.Contains(t, failures(t, func(t testing.TB) { clustercfgtest.Finds(t, report, "a/c") }), "no finding has the rule a/c")
	assert.Contains(t, failures(t, func(t testing.TB) { clustercfgtest.Refused(t, nil, errtypes.Empty) }), "the error is: <nil>")
}

func TestWant(t *testing.T) {
	check := func(text *source.Text) (errtypes.Report, error) {
		return errtypes.Report{Findings: errtypes.Findings{{Rule: "a/b", Severity: errtypes.Warning, Position: text.At(2, 1), Hint: "mend it"}}},
			&errtypes.Finding{Rule: "a/c", Position: text.At(2, 1)}
	}
	for document, want := range map[string]string{
		"x\ny # want a/b, a/c":                          "",
		"x\ny # want error a/c, warning a/b \"mend\"\r": "",
		"x\ny # want a/c":                               "unwanted: f:2:1: warning",
		"x # want a/b\ny # want a/c":                    "f:1: no finding is a/b",
		"x\ny # want error a/b, a/c":                    "f:2: no finding is error a/b",
		"x\ny # want a/b \"other\", a/c":                `f:2: no finding is a/b "other"`,
		"x\ny # want nothing":                           "cannot read the want comment",
	} {
		got := failures(t, func(t testing.TB) { clustercfgtest.Want(t, "f", document, check) })
		assert.True(t, strings.Contains(got, want) && (want == "") == (got == ""), "%q gives %q", document, got)
	}
}

type plainFile struct{ parsed, now []byte }

func (f *plainFile) Bytes() []byte { return f.now }
func (f *plainFile) Changed() bool { return !bytes.Equal(f.parsed, f.now) }

func TestLawsCatchEachBreach(t *testing.T) {
	parse := func(data []byte) (*plainFile, error) {
		if bytes.Contains(data, []byte("!")) {
			return nil, errtypes.Syntax
		}
		return &plainFile{bytes.Clone(data), bytes.Clone(data)}, nil
	}
	become := func(text string, err error) func(*plainFile) error {
		return func(f *plainFile) error {
			f.now = []byte(text)
			return err
		}
	}
	for want, edit := range map[string]func(*plainFile) error{
		"the edit failed":        become("b\r\n", errors.New("late")),
		"line ends did not stay": become("b\n", nil),
		"does not parse":         become("!\r\n", nil),
		"repeating the edit":     func(f *plainFile) error { return become(string(f.now)+"b\r\n", nil)(f) },
		"Changed is false":       func(f *plainFile) error { f.parsed = nil; return become("", nil)(f) },
	} {
		assert.Contains(t, failures(t, func(t testing.TB) { clustercfgtest.Laws(t, []byte("a\r\n"), parse, edit) }), want)
	}
	aliasing := func(data []byte) (*plainFile, error) { return &plainFile{data, data}, nil }
	assert.Contains(t, failures(t, func(t testing.TB) { clustercfgtest.Laws(t, []byte("a"), aliasing, become("b", nil)) }), "with no edit")
}

func ExampleSeeds() {
	for _, seed := range clustercfgtest.Seeds([]byte("a: 1\n"))[:4] {
		fmt.Printf("%q\n", seed)
	}
	// Output:
	// "a: 1\n"
	// "a: 1\r\n"
	// "\ufeffa: 1\n"
	// "a: 1"
}
