// Package components compares the verdicts on flags, feature gates and admission
// plugins with those of the real programs.
package components

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestMain(m *testing.M) { lab.Main(m) }

var all = []components.Component{
	components.APIServer, components.ControllerManager, components.Scheduler, components.Kubelet, components.KubeProxy,
}

// quickStart is an environment that halves the time which a program takes to start.
var quickStart = []string{"GOGC=off", "GOMAXPROCS=1"}

// A program is a component of one release.
type program struct {
	component components.Component
	release   string
}

func (p program) String() string { return fmt.Sprintf("%s-%s", p.component, p.release) }

// predict returns the errors that the library finds, other than those of some rules.
func (p program) predict(t *testing.T, args []string, except ...errtypes.Rule) error {
	t.Helper()
	ours, err := components.New(p.component, p.release)
	require.NoError(t, err)
	return slices.DeleteFunc(ours.CheckCommandLine(args).Findings, func(f errtypes.Finding) bool {
		return slices.Contains(except, f.Rule)
	}).Err()
}

// remembered returns why the real program refuses something, or "". If
// $CLUSTERCFG_VERDICTS names a folder, each verdict is kept there, so that a long
// sweep can be resumed, or repeated after a change to the rules.
func (p program) remembered(t *testing.T, question []string, ask func() string) string {
	t.Helper()
	dir := os.Getenv("CLUSTERCFG_VERDICTS")
	if dir == "" {
		return ask()
	}
	name := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", lab.Tool(t, p.String()), question)))
	if verdict, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
		return string(verdict)
	}
	verdict := ask()
	require.NoError(t, os.Rename(lab.WriteFile(t, dir, name+".new", verdict), filepath.Join(dir, name)))
	return verdict
}

// complaint returns the line of a failed program's output that says why.
func complaint(output string) string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	for _, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "Error") || strings.HasPrefix(line, "panic") || strings.Contains(line, "command failed") {
			return fmt.Sprintf("%.400s", line)
		}
	}
	return fmt.Sprintf("%.400q", lines[max(0, len(lines)-2):])
}

// A tally counts agreement with the real programs.
type tally struct {
	sync.Mutex
	cases, refused, falseErrors, misses int
}

func (s *tally) count(t *testing.T, p program, args []string, predicted error, refusal string) {
	t.Helper()
	s.Lock()
	defer s.Unlock()
	s.cases++
	if refusal != "" {
		s.refused++
	}
	switch {
	case predicted != nil && refusal == "":
		s.falseErrors++
		t.Errorf("false error: %s %q: %v", p, args, predicted)
	case predicted == nil && refusal != "":
		s.misses++
		t.Logf("miss: %s %q: %s", p, args, refusal)
	}
}

// demand logs the figure, and fails the test if too few cases agree.
func (s *tally) demand(t *testing.T, percent float64) {
	t.Helper()
	require.NotZero(t, s.cases)
	agreed := s.cases - s.falseErrors - s.misses
	t.Logf("%d of %d cases agree; the programs refused %d; %d false errors, %d misses", agreed, s.cases, s.refused, s.falseErrors, s.misses)
	assert.GreaterOrEqual(t, 100*float64(agreed)/float64(s.cases), percent)
}
