package atomicfile

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"
)

// Package syscall lacks these. They are the same on every architecture that Go has.
const (
	oTmpfile        = 0x400000 | syscall.O_DIRECTORY
	atFDCWD         = -100
	atSymlinkFollow = 0x400
)

// createUnnamed makes a file in dir that has no name until link gives it one.
// CoreDNS's "import *" reads even hidden files, so it must not meet a file that
// is half written, or that a crash has left.
func createUnnamed(dir string) (f *os.File, link func(name string) error, err error) {
	fd, err := syscall.Open(dir, oTmpfile|syscall.O_WRONLY|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, nil, err
	}
	self := fmt.Sprintf("/proc/self/fd/%d", fd)
	f = os.NewFile(uintptr(fd), self)
	if _, err := os.Stat(self); err != nil { // /proc is not mounted
		_ = f.Close()
		return nil, nil, err
	}
	return f, func(name string) error { return linkTarget(self, name) }, nil
}

// linkTarget is os.Link, but for the file that the symbolic link from leads to.
func linkTarget(from, to string) error {
	fromPtr, err := syscall.BytePtrFromString(from)
	if err != nil {
		return err
	}
	toPtr, err := syscall.BytePtrFromString(to)
	if err != nil {
		return err
	}
	cwd := atFDCWD
	//nolint:gosec // This is how a system call takes its arguments.
	_, _, errno := syscall.Syscall6(syscall.SYS_LINKAT, uintptr(cwd), uintptr(unsafe.Pointer(fromPtr)), uintptr(cwd), uintptr(unsafe.Pointer(toPtr)), atSymlinkFollow, 0)
	if errno != 0 {
		return os.NewSyscallError("linkat", errno)
	}
	return nil
}
