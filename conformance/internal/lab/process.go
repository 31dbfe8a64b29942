package lab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// patience allows for a busy machine, and for kube-apiserver's one-minute
	// poll of its certificate.
	patience     = 3 * time.Minute
	pollInterval = 200 * time.Millisecond
	logLines     = 40
)

// A Process is a server that runs beside a test.
type Process struct {
	cmd     *exec.Cmd
	logFile string
	done    <-chan struct{}
}

// Start starts cmd and stops it when the test ends. If the test has failed, the
// end of its output is shown.
func Start(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	p := start(tb, cmd)
	tb.Cleanup(func() {
		p.Stop()
		if tb.Failed() {
			tb.Log(p.tail())
		}
	})
	return p
}

func start(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	requireLab(tb)
	output, err := os.CreateTemp(home, "*.log")
	require.NoError(tb, err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	done, err := launch(cmd)
	require.NoError(tb, err)
	return &Process{cmd, output.Name(), done}
}

// launch starts cmd so that it dies with the test binary, even after a panic or
// a timeout. The channel is closed once it has ended.
func launch(cmd *exec.Cmd) (<-chan struct{}, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	started, done := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // Pdeathsig fires when the starting thread ends.
		defer runtime.UnlockOSThread()
		defer close(done)
		started <- cmd.Start()
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
	}()
	return done, <-started
}

// Stop kills the process and waits for it. It may be called more than once.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // It may have ended by itself.
	<-p.done
}

// Signal sends a signal to the process.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Await returns once done is true or the process has ended. It looks more often than
// [Process.Poll], for tests that start a program hundreds of times.
func (p *Process) Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !p.Exited() && !done(); time.Sleep(5 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "waiting for %s", what)
	}
}

// AwaitRest waits until the process has done all that it can do without a timer
// or more input, or has ended. It rests once all its threads have slept, without
// waking, for longer than the pauses that Go makes in a panic. A busy machine delays
// that but cannot feign it: a thread that waits for its turn is not asleep.
func (p *Process) AwaitRest(tb testing.TB) {
	tb.Helper()
	last, since := "", time.Now()
	p.Await(tb, p.cmd.Path+" to rest", func() bool {
		now := time.Now()
		if threads := sleepingThreads(p.cmd.Process.Pid); threads == "" || threads != last {
			last, since = threads, time.Now()
		}
		return now.Sub(since) > 20*time.Millisecond
	})
}

var sleeperPattern = regexp.MustCompile(`(?s)\nState:\s+S .*\n(voluntary_ctxt_switches:\s+\d+)`)

// sleepingThreads says how often each thread of a process has gone to sleep. It
// returns "" unless all of them sleep now.
func sleepingThreads(pid int) (counts string) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, thread := range threads {
		status, _ := os.ReadFile(thread) // A thread that has just ended does not match.
		match := sleeperPattern.FindSubmatch(status)
		if match == nil {
			return ""
		}
		counts += string(match[1])
	}
	return counts
}

// Log returns what the process has printed so far.
func (p *Process) Log() string {
	data, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func (p *Process) tail() string {
	lines := strings.Split(p.Log(), "\n")
	return fmt.Sprintf("end of the output of %s:\n%s", filepath.Base(p.cmd.Path), strings.Join(lines[max(0, len(lines)-logLines):], "\n"))
}

// Poll is like the function [Poll], but gives up at once if the process ends.
func (p *Process) Poll(tb testing.TB, what string, probe func() error) {
	tb.Helper()
	require.NoError(tb, poll(probe, p.done, patience), "waiting for %s", what)
}

// Poll calls probe until it returns nil. After three minutes it fails the test
// with the last error.
func Poll(tb testing.TB, what string, probe func() error) {
	tb.Helper()
	require.NoError(tb, poll(probe, nil, patience), "waiting for %s", what)
}

var errExited = errors.New("the process has ended")

func poll(probe func() error, exited <-chan struct{}, timeout time.Duration) error {
	deadline := time.After(timeout)
	for {
		err := probe()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-exited:
			return errors.Join(errExited, err)
		case <-deadline:
			return fmt.Errorf("after %v: %w", timeout, err)
		}
	}
}

// takenPorts keeps FreePort from returning a port whose server has yet to start.
var takenPorts sync.Map

// FreePort returns a loopback port that nothing listens on, and never the same
// one twice. It is below the range that the kernel gives to clients.
func FreePort(tb testing.TB) int {
	tb.Helper()
	requireLab(tb)
	for port := 20000; port < 30000; port++ {
		if _, taken := takenPorts.LoadOrStore(port, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			require.NoError(tb, listener.Close())
			return port
		}
	}
	tb.Fatal("no port is free")
	return 0
}
