package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/pathutil"
)

// Options adapt a save to a kind of file.
type Options struct {
	// ClientGo also takes the lock that kubectl takes. That one is a file, so it
	// is only for kubeconfigs.
	ClientGo bool
	// Create makes [Edit] read a missing file as empty, and create it and its
	// directory.
	Create bool
}

// A File is new content for a path.
type File struct {
	Path string
	Data []byte
}

// Update is the one way in which files are saved. It locks paths, calls change
// to read them and make their new content, and saves what change returns. If
// one of those files cannot be written, it saves none.
//
// While another writer holds a lock, Update waits. When ctx ends it returns a
// [errtypes.Transient] finding of reason [errtypes.Locked].
func Update(ctx context.Context, paths []string, opts Options, change func() ([]File, error)) (err error) {
	if ctx == nil {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the context is nil"}
	}
	for _, path := range paths {
		if err := source.RefuseContent(path); err != nil {
			return err
		}
	}
	held := locks{failed: map[string]error{}}
	defer func() {
		if unlockErr := held.release(); unlockErr != nil {
			err = errors.Join(err, unlockErr)
		}
	}()
	if err := held.acquire(ctx, paths, opts); err != nil {
		return err
	}
	files, err := change()
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := held.failed[inRealDir(f.Path)]; err != nil {
			return err
		}
		if _, _, err := target(f.Path); err != nil {
			return fmt.Errorf("save %s: %w", f.Path, err)
		}
	}
	return writeAll(files)
}

func writeAll(files []File) error {
	var written []string
	for _, f := range files {
		if err := write(f.Path, f.Data); err != nil {
			if len(written) > 0 {
				err = fmt.Errorf("%w; the edit is half done: it was saved only in %s", err, strings.Join(written, ", "))
			}
			return fmt.Errorf("save %s: %w", f.Path, err)
		}
		written = append(written, f.Path)
	}
	return nil
}

// Edit is [Update] for one file. It saves what edit returns, unless that is nil.
func Edit(ctx context.Context, path string, opts Options, edit func(*source.Source) ([]byte, error)) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("save %s: %w", path, errNotRegular)
	} else if err != nil && opts.Create {
		if err := MakeDir(path); err != nil {
			return err
		}
	}
	return Update(ctx, []string{path}, opts, func() ([]File, error) {
		src, err := source.ReadFile(ctx, path)
		if opts.Create && errors.Is(err, fs.ErrNotExist) {
			src, err = source.Missing(path), nil
		}
		if err != nil {
			return nil, err
		}
		data, err := edit(src)
		if err != nil || data == nil {
			return nil, err
		}
		return []File{{path, data}}, nil
	})
}

// A Document is a parsed file that can be edited.
type Document interface {
	Bytes() []byte
	Changed() bool
}

// EditAs is [Edit] for a format's EditFile. It expands a leading "~" in path.
func EditAs[D Document](ctx context.Context, path string, read func(io.Reader) (D, error), edit func(D) error) error {
	switch {
	case edit == nil:
		return NoEdit()
	case path == "":
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the path of the file is empty"}
	}
	path, err := pathutil.Expand(path)
	if err != nil {
		return err
	}
	return Edit(ctx, path, Options{}, func(src *source.Source) ([]byte, error) {
		doc, err := read(src.Reader())
		if err != nil {
			return nil, err
		}
		if err := edit(doc); err != nil || !doc.Changed() {
			return nil, err
		}
		return doc.Bytes(), nil
	})
}

// NoEdit returns the refusal of a nil edit function.
func NoEdit() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "the edit function is nil"}
}

// MakeDir creates the directory that is to hold the file at path.
func MakeDir(path string) error {
	if err := source.RefuseContent(path); err != nil {
		return err
	}
	if dir, _ := filepath.Split(path); dir != "" {
		return os.MkdirAll(dir, 0o700)
	}
	return nil
}
