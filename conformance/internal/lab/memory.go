package lab

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Peak runs a program under a 4 GiB cap on its address space, and returns its
// largest resident size and its standard error. The test fails if it runs out of
// memory or panics.
func Peak(tb testing.TB, program string, args ...string) (bytes int, result Result) {
	tb.Helper()
	// A child starts with its parent's high-water mark, so the test's own memory counts too.
	cmd := Command(tb, "/bin/sh", append([]string{"-c", `ulimit -v 4194304 && exec "$0" "$@" >/dev/null`, program}, args...)...)
	result = Try(tb, cmd)
	require.NotContains(tb, result.Output(), "out of memory")
	require.NotContains(tb, result.Output(), "goroutine ")
	usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	require.True(tb, ok)
	return int(usage.Maxrss) << 10, result
}
