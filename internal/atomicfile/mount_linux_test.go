package atomicfile_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mountRefused = 77

func init() {
	children["bind mount"] = func(path string) error {
		if syscall.Mount(os.Getenv("SOURCE"), path, "", syscall.MS_BIND, "") != nil {
			os.Exit(mountRefused)
		}
		if err := write(path, []byte("longer than the old content")); err != nil {
			return err
		}
		return write(path, []byte("new"))
	}
}

func TestBindMountedFile(t *testing.T) {
	source, mountPoint := oldFile(t, 0o640), oldFile(t, 0o600)
	cmd := child(t, "bind mount", mountPoint)
	cmd.Env = append(cmd.Env, "SOURCE="+source)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == mountRefused {
		t.Skipf("a private mount is not permitted here: %v", err)
	}
	require.NoError(t, err, string(out))
	assert.Equal(t, "new", read(t, source))
	assert.Equal(t, "old content", read(t, mountPoint))
	assertAlone(t, mountPoint)
}
