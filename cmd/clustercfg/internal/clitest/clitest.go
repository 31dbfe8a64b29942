// Package clitest runs the testscript files of a command group against a
// clustercfg program that holds only that group:
//
//	func TestMain(m *testing.M)    { clitest.Main(m, kubeadmcmd.New) }
//	func TestScripts(t *testing.T) { clitest.Run(t) }
//
// The scripts are testdata/*.txtar. Beside testscript's own commands they have
//
//	exits CODE PROGRAM ARG...
//
// which is exec with an exact exit code. HOME is $WORK/home, and $TESTDATA is
// the package's testdata directory.
package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
)

// Main runs the tests with a clustercfg program made of the given groups on
// PATH. Call it from TestMain.
func Main(m *testing.M, groups ...func() *cobra.Command) {
	testscript.Main(m, map[string]func(){"clustercfg": func() {
		var commands []*cobra.Command
		for _, group := range groups {
			commands = append(commands, group())
		}
		os.Exit(cmdkit.Main(cmdkit.Root(commands...)))
	}})
}

// Run runs each script as a subtest. Each of setups may add files to its directory.
func Run(t *testing.T, setups ...func(workDir string)) {
	t.Helper()
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:  testdata,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("TESTDATA", testdata)
			// The race detector otherwise sleeps for a second at every exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, setup := range setups {
				setup(env.WorkDir)
			}
			return os.MkdirAll(home, 0o700)
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)

	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
