// Package atomicfile saves files so that a crash leaves the old content or the
// new, and locks them as client-go does.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxLinks is the length of a chain of symbolic links at which Linux gives up.
const maxLinks = 40

var errNotRegular = errors.New("not a regular file")

// Write replaces the content of the file at path, or creates it with mode 0600.
// It writes a temporary file beside it, syncs that, renames it into place and
// syncs the directory. Symbolic links are followed and stay, and the file keeps
// its mode, its owner and, on Linux, its access control list. A file that the user
// may not write to is refused, although a rename could replace it.
//
// Where a rename cannot do the job, the file is overwritten in place, which is
// not atomic: when it is a mount point, when its directory is not writable, and
// when the user may not give a new file the same owner.
func Write(path string, data []byte) error {
	if err := write(path, data); err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

func write(path string, data []byte) error {
	path, old, err := resolve(path)
	switch {
	case err != nil:
		return err
	case old == nil:
		return replace(path, data, nil)
	case !old.Mode().IsRegular():
		return errNotRegular
	}
	if err := checkWritable(path); err != nil {
		return err
	}
	if err := replace(path, data, old); !needsOverwrite(err) {
		return err
	}
	return overwrite(path, data)
}

// resolve follows path to the name that is not a symbolic link, and describes
// the file there, if there is one. Paths are joined without cleaning, because
// ".." after a linked directory is not that directory's lexical parent.
func resolve(path string) (string, fs.FileInfo, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return "", nil, syscall.ELOOP
}

func checkWritable(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

// needsOverwrite reports whether err rules out a rename but not a write. A full
// disk is not such an error: overwriting could then lose both versions.
func needsOverwrite(err error) bool {
	for _, cause := range []error{
		fs.ErrPermission, // the directory, or the owner
		syscall.EROFS,    // a writable mount in a read-only directory
		syscall.EBUSY,    // a mount point
		syscall.EXDEV,    // the same, on some file systems
		syscall.EINVAL,   // an owner from outside this user namespace
	} {
		if errors.Is(err, cause) {
			return true
		}
	}
	return false
}

// replace renames a new file, with the access rights of old, over path.
func replace(path string, data []byte, old fs.FileInfo) error {
	dir, _ := filepath.Split(path)
	dir += "."
	temp, err := os.CreateTemp(dir, ".clustercfg-*.tmp")
	if err != nil {
		return err
	}
	err = errors.Join(fill(temp, data, path, old), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return syncDir(dir)
}

func fill(f *os.File, data []byte, path string, old fs.FileInfo) error {
	if _, err := f.Write(data); err != nil {
		return err
	}
	if old != nil {
		// The owner comes first, because changing it clears the set-ID bits.
		if err := copyOwner(f, old); err != nil {
			return err
		}
		if err := copyACL(f.Name(), path); err != nil {
			return err
		}
		if err := f.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	return f.Sync()
}

func overwrite(path string, data []byte) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	// What the file grows by goes first, so that a full disk is met while the old content is whole.
	shared := min(info.Size(), int64(len(data)))
	if _, err := f.WriteAt(data[shared:], shared); err != nil {
		return errors.Join(err, f.Truncate(info.Size()))
	}
	if _, err := f.WriteAt(data[:shared], 0); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(data))); err != nil {
		return err
	}
	return f.Sync()
}
