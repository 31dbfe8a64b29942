package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

const (
	aclAttribute = "system.posix_acl_access"
	maxAttribute = 64 << 10 // Linux's limit on the size of one
)

// copyACL gives the file at to the access control list of the one at from, or
// none. The mode alone would not do: with a list, its group bits are the most
// that anyone on the list may have, and without one the whole group gets them.
func copyACL(to, from string) error {
	acl := make([]byte, maxAttribute)
	size, err := syscall.Getxattr(from, aclAttribute, acl)
	if err == nil {
		return os.NewSyscallError("setxattr", syscall.Setxattr(to, aclAttribute, acl[:size], 0))
	}
	if !hasNoACL(err) {
		return os.NewSyscallError("getxattr", err)
	}
	// A new file may have inherited a list from its directory.
	if err := syscall.Removexattr(to, aclAttribute); !hasNoACL(err) {
		return os.NewSyscallError("removexattr", err)
	}
	return nil
}

func hasNoACL(err error) bool {
	return errors.Is(err, syscall.ENODATA) || errors.Is(err, errors.ErrUnsupported)
}
