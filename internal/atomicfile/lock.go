package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	firstWait   = time.Millisecond
	longestWait = 50 * time.Millisecond
)

// locks are those of one update.
type locks struct {
	unlocks []func() error
	// inodes are those that the kernel has locked for us. Two paths may lead to one.
	inodes []fs.FileInfo
	// failed holds the locks that could not be made, as in a directory that is
	// missing or read-only. That matters only if their file is to be saved.
	failed map[string]error
}

// acquire locks every path. All writers lock in one order, so they cannot deadlock.
func (l *locks) acquire(ctx context.Context, paths []string, opts Options) error {
	var links, targets []string
	for _, path := range paths {
		links, targets = append(links, inRealDir(path)), append(targets, RealPath(path))
	}
	if opts.ClientGo {
		// client-go locks beside a link. The target is locked too, for writers who
		// know the file by another name.
		for _, path := range sortedSet(slices.Concat(links, targets)) {
			if err := l.take(ctx, path, l.byMarker(path+".lock")); err != nil {
				return err
			}
		}
	}
	for _, path := range sortedSet(targets) {
		if err := l.take(ctx, path, l.native(path, opts)); err != nil {
			return err
		}
	}
	return nil
}

func sortedSet(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// A locker is one way to lock one file.
type locker struct {
	// try reports false while another writer holds the lock.
	try  func() (bool, error)
	hint string
}

// byMarker locks by creating an empty file, as client-go does. Such a lock is
// never broken, because a dead holder cannot be told from a slow one.
func (l *locks) byMarker(name string) locker {
	return locker{
		hint: "if nothing is writing to the file, the lock is stale: remove " + name,
		try: func() (bool, error) {
			f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, lockMode)
			if errors.Is(err, fs.ErrExist) {
				return false, nil
			} else if err != nil {
				return false, err
			}
			_ = f.Close() // Nothing was written, so nothing can be lost.
			l.unlocks = append(l.unlocks, func() error { return os.Remove(name) })
			return true, nil
		},
	}
}

func (l *locks) take(ctx context.Context, path string, lock locker) error {
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		taken, err := lock.try()
		if err != nil {
			l.failed[path] = fmt.Errorf("lock %s: %w", path, err)
		}
		if taken || err != nil {
			return nil //nolint:nilerr // It is an error only if the file is then saved.
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return errtypes.Mark(&errtypes.Finding{
				Reason:   errtypes.Locked,
				Position: errtypes.Position{File: path},
				Message:  "another writer holds the lock",
				Hint:     lock.hint,
				Cause:    ctx.Err(),
			}, errtypes.Transient)
		}
	}
}

func (l *locks) release() error {
	var errs []error
	for _, unlock := range slices.Backward(l.unlocks) {
		errs = append(errs, unlock())
	}
	return errors.Join(errs...)
}

// RealPath returns one name for all the paths that lead to a file, as far as
// they can be followed.
func RealPath(path string) string {
	if resolved, _, err := resolve(path); err == nil {
		path = resolved
	}
	return inRealDir(path)
}

// inRealDir is like RealPath, but does not follow path itself if it is a link.
func inRealDir(path string) string {
	dir, name := filepath.Split(path)
	if !filepath.IsAbs(path) {
		wd, _ := os.Getwd() // if it is gone, relative paths lead nowhere anyway
		dir = wd + string(filepath.Separator) + dir
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return filepath.Join(resolved, name)
	}
	return path
}
