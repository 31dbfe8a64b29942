package kubeconfig

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/clustercfg/clustercfg/internal/atomicfile"
)

// EditFile edits the kubeconfig at path, in which a leading "~" is expanded. It
// takes client-go's lock, reads the file, calls edit, and saves the result
// unless edit fails or changes nothing. A missing file reads as empty, and is
// created with mode 0600.
//
// While another writer holds the lock, EditFile waits. If ctx ends first, the
// error is errtypes.Transient with reason errtypes.Locked. A lock is never
// broken, so give ctx a deadline.
//
// The save is atomic and synced. It goes through symbolic links, and keeps the
// mode and owner. A file that cannot be renamed over, such as a bind mount, is
// written in place.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	if edit == nil {
		return atomicfile.NoEdit()
	}
	return EditList(ctx, []string{path}, func(l *List) error { return edit(l.Files()[0]) })
}

// EditList is [EditFile] for the files of a [List]. It locks all of them, and
// saves those that changed. If one of those cannot be written, none is saved.
// Each is saved atomically, but not all at once: should a save still fail, as on
// a full disk, the error names the files that were written.
func EditList(ctx context.Context, paths []string, edit func(*List) error) error {
	if edit == nil {
		return atomicfile.NoEdit()
	}
	paths, err := expandAll(paths)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(paths, exists) { // then the last may be created, and its lock before it
		if err := atomicfile.MakeDir(paths[len(paths)-1]); err != nil {
			return err
		}
	}
	return atomicfile.Update(ctx, paths, atomicfile.Options{ClientGo: true}, func() ([]atomicfile.File, error) {
		l, err := readList(ctx, paths)
		if err != nil {
			return nil, err
		}
		if err := edit(l); err != nil {
			return nil, err
		}
		var changed []atomicfile.File
		for _, f := range l.Files() {
			if f.Changed() {
				changed = append(changed, atomicfile.File{Path: f.Path(), Data: f.Bytes()})
			}
		}
		return changed, nil
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
