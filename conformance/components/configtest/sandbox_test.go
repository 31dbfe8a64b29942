// Package configtest compares the check of kubelet and kube-proxy config files
// with the real programs.
package configtest

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// sandboxVar makes the test binary enter a sandbox and become the program that
// its arguments name. Its value is the folder of a [node].
const sandboxVar = "CLUSTERCFG_SANDBOX"

func TestMain(m *testing.M) {
	if nodeDir := os.Getenv(sandboxVar); nodeDir != "" {
		log.Fatalf("sandbox: %v", enterSandbox(nodeDir, os.Args[1:]))
	}
	lab.Main(m)
}

// sandboxed prepares to run a program in the lab's network and in a mount
// namespace of its own. It has no capabilities and no PATH. Every file is read-only
// to it, cgroups and sysctls included, but for a few private, empty folders.
func sandboxed(t *testing.T, nodeDir, program string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := lab.Command(t, self, append([]string{lab.Tool(t, program)}, args...)...)
	cmd.Env = []string{sandboxVar + "=" + nodeDir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	return cmd
}

// enterSandbox returns only if it fails.
func enterSandbox(nodeDir string, argv []string) error {
	runtime.LockOSThread() // Capabilities belong to a thread.
	mine, _ := os.Readlink("/proc/self/ns/mnt")
	if parents, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", os.Getppid())); err != nil || mine == parents {
		return errors.Join(errors.New("not in a mount namespace of its own"), err)
	}
	if err := unix.MountSetattr(-1, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return fmt.Errorf("make every mount read-only: %w", err)
	}
	for _, dir := range []string{"/run", "/var/lib", "/var/log", "/usr/libexec"} {
		if err := errors.Join(unix.Mount("tmpfs", dir, "tmpfs", 0, ""), unix.Mount("", dir, "", unix.MS_SHARED, "")); err != nil {
			return fmt.Errorf("mount a tmpfs on %s: %w", dir, err)
		}
	}
	if err := unix.Mount(os.DevNull, "/dev/kmsg", "", unix.MS_BIND, ""); err != nil {
		return fmt.Errorf("hide the kernel's log: %w", err)
	}
	for _, link := range []string{runtimeSocket, "/var/lib/kubelet/pki/kubelet.crt", "/var/lib/kubelet/pki/kubelet.key"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(filepath.Join(nodeDir, filepath.Base(link)), link)); err != nil {
			return err
		}
	}
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break // That was the last one.
		} else if err != nil {
			return fmt.Errorf("drop capabilities: %w", err)
		}
	}
	return unix.Exec(argv[0], argv, []string{"GOGC=off", "GOMAXPROCS=1"}) // These make a short run cheaper.
}

func TestSandboxProtectsTheMachine(t *testing.T) {
	const script = `while read -r key value; do [ "$key" = CapEff: ] && echo "$value"; done </proc/self/status
		for path in /proc/sys/vm/overcommit_memory /proc/sys/kernel/panic /sys/fs/cgroup /sys/fs/cgroup/* /etc /tmp /var/lib; do
			[ -w "$path" ] && echo "$path"
		done
		true`
	require.Equal(t, "0000000000000000\n/var/lib\n", lab.Run(t, sandboxed(t, t.TempDir(), "sh", "-c", script)))
}
