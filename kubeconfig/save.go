package kubeconfig

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
)

// EditFile edits the kubeconfig at path, in which a leading "~" is expanded. It
// takes client-go's lock, reads the file, calls edit, and saves the result
// unless edit fails or changes nothing. A missing file reads as empty, and is
// created with mode 0600.
//
// While another writer holds the lock, EditFile waits. If ctx ends first, the
// error is [errtypes.Transient] with reason [errtypes.Locked]. A lock is never
// broken, so give ctx a deadline.
//
// The save is atomic and synced. It goes through symbolic links, and keeps the
// mode and owner. A file that cannot be renamed over, such as a bind mount, is
// written in place.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditList(ctx, []string{path}, func(l *List) error { return edit(l.Files()[0]) })
}

// EditList is [EditFile] for the files of a [List]. It locks all of them, and
// saves those that changed. Each is saved atomically, but not all at once.
func EditList(ctx context.Context, paths []string, edit func(*List) error) (err error) {
	if paths, err = expandAll(paths); err != nil {
		return err
	}
	if !slices.ContainsFunc(paths, exists) { // then the last may be created, and its lock before it
		if dir, _ := filepath.Split(paths[len(paths)-1]); dir != "" {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
	}
	held := locks{failed: map[string]error{}}
	defer func() {
		if unlockErr := held.release(); unlockErr != nil {
			err = errors.Join(err, unlockErr)
		}
	}()
	if err := held.acquire(ctx, paths); err != nil {
		return err
	}

	l, err := readList(paths)
	if err != nil {
		return err
	}
	if err := edit(l); err != nil {
		return err
	}
	changed := slices.DeleteFunc(l.Files(), func(f *File) bool { return !f.Changed() })
	for _, f := range changed {
		if err := held.failed[inRealDir(f.Path())]; err != nil {
			return err
		}
	}
	for _, f := range changed {
		if err := atomicfile.Write(f.Path(), f.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// locks are those of the files of one list.
type locks struct {
	unlocks []func() error
	// failed holds the locks that could not be made, as in a directory that is
	// missing or read-only. That matters only if their file is to be saved.
	failed map[string]error
}

// acquire locks each path as client-go does, beside a link. It also locks what
// a link leads to, for writers who know the file by another name. All callers
// lock in one order, so they cannot deadlock.
func (l *locks) acquire(ctx context.Context, paths []string) error {
	var names []string
	for _, path := range paths {
		names = append(names, inRealDir(path), realPath(path))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		unlock, err := atomicfile.Lock(ctx, name)
		switch {
		case err == nil:
			l.unlocks = append(l.unlocks, unlock)
		case errors.Is(err, errtypes.Locked), ctx.Err() != nil:
			return err
		default:
			l.failed[name] = err
		}
	}
	return nil
}

func (l *locks) release() error {
	var errs []error
	for _, unlock := range l.unlocks {
		errs = append(errs, unlock())
	}
	return errors.Join(errs...)
}
