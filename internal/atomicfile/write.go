// Package atomicfile saves files under a lock, so that parallel writers lose no
// edit, and a crash leaves the old content or the new.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

// maxLinks is the length of a chain of symbolic links at which Linux gives up.
const maxLinks = 40

// ErrNotRegular refuses to save to a folder, a pipe or a device.
var ErrNotRegular = errors.New("not a regular file")

var errNotReplaceable = errors.New("a new file cannot be made like the old one")

// write replaces the content of the file at path, or creates it with mode 0600.
// It writes a temporary file beside it, syncs that, renames it into place and
// syncs the directory. Symbolic links are followed and stay, and the file keeps
// its mode, its owner and its extended attributes. A file that the user
// may not write to is refused, although a rename could replace it.
//
// Where a rename cannot do the job, the file is overwritten in place: when it has
// other hard links or is a mount point, when its directory is not writable, and
// when the user may not give a new file the same owner or attributes.
func write(path string, data []byte) error {
	path, old, err := target(path)
	if err != nil {
		return err
	}
	if old != nil && hardLinks(old) > 1 {
		return overwrite(path, data)
	}
	if err := replace(path, data, old); old == nil || !needsOverwrite(err) {
		return err
	}
	return overwrite(path, data)
}

// target is resolve, but refuses a file that cannot be written.
func target(path string) (string, fs.FileInfo, error) {
	path, old, err := resolve(path)
	switch {
	case err != nil, old == nil:
	case !old.Mode().IsRegular():
		err = ErrNotRegular
	default:
		err = checkWritable(path)
	}
	return path, old, err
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

// needsOverwrite reports whether err rules out a rename but not a write.
func needsOverwrite(err error) bool {
	for _, cause := range []error{
		errNotReplaceable,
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
	temp := fmt.Sprintf("%sclustercfg-%x.tmp", dir, rand.Uint64()) //nolint:gosec // A name that is taken is refused, so it need not be secret.
	if err := writeNew(dir, temp, func(f *os.File) error { return fill(f, data, path, old) }); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return syncDir(dir)
}

// writeNew creates the file name in dir, or fails and leaves none.
func writeNew(dir, name string, fill func(*os.File) error) error {
	if f, link, err := createUnnamed(dir); err == nil {
		defer f.Close() // fill has synced it.
		if err := fill(f); err != nil || link(name) == nil {
			return err
		}
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(f), f.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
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
		if err := copyAttributes(f.Name(), path); err != nil {
			return err
		}
		if err := f.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	return f.Sync()
}
