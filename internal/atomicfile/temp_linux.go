package atomicfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file in dir that has no name until link gives it one.
// CoreDNS's "import *" reads even hidden files, so it must not meet a file that
// is half written, or that a crash has left.
func createUnnamed(dir string) (f *os.File, link func(name string) error, err error) {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, nil, err
	}
	self := fmt.Sprintf("/proc/self/fd/%d", fd)
	f = os.NewFile(uintptr(fd), self)
	if _, err := os.Stat(self); err != nil { // /proc is not mounted
		_ = f.Close()
		return nil, nil, err
	}
	return f, func(name string) error {
		return os.NewSyscallError("linkat", unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW))
	}, nil
}
