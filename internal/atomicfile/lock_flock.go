//go:build unix && !aix && !solaris

package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

var errNoLocks = errors.New("the file system gives no lock, so a parallel edit could be lost; print the result, and save it yourself")

// native locks with flock(2). That makes no file, which the kubelet would take
// for a static pod and CoreDNS for an import, and it ends with its process.
func (l *locks) native(path string, opts Options) locker {
	return locker{hint: "wait for the other program to finish, and try again", try: func() (bool, error) {
		for {
			info, err := os.Stat(path)
			name := path
			switch {
			case errors.Is(err, fs.ErrNotExist) && !opts.ClientGo:
				name = filepath.Dir(path) // Two writers may both be about to create it.
			case err != nil, !info.Mode().IsRegular():
				return true, nil //nolint:nilerr // Reading or saving the file reports this better.
			}
			taken, stale, err := l.flock(name, path, info)
			if opts.ClientGo && errors.Is(err, errNoLocks) {
				return true, nil // The lock file is held.
			} else if !stale {
				return taken, err
			}
		}
	}}
}

// flock locks name on behalf of path, at which the caller saw the file seen, or
// none. The result is stale if a writer has put another file there since.
func (l *locks) flock(name, path string, seen fs.FileInfo) (taken, stale bool, err error) {
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false, false, err
	}
	opened, err := f.Stat()
	if err != nil || slices.ContainsFunc(l.inodes, func(held fs.FileInfo) bool { return os.SameFile(held, opened) }) {
		return true, false, errors.Join(err, f.Close())
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EBADF) { // NFS locks only a file that is open for writing.
		_ = f.Close()
		if f, err = os.OpenFile(name, os.O_RDWR, 0); err != nil {
			return false, false, err
		}
		err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	}
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return false, false, f.Close()
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		return false, false, errors.Join(fmt.Errorf("%w: %w", errNoLocks, err), f.Close())
	case err != nil:
		return false, false, errors.Join(err, f.Close())
	}
	if now, err := os.Stat(path); seen == nil && err == nil || seen != nil && (err != nil || !os.SameFile(now, opened)) {
		return false, true, f.Close()
	}
	l.inodes, l.unlocks = append(l.inodes, opened), append(l.unlocks, f.Close)
	return true, false, nil
}
