package atomicfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// Options adapt a save to a kind of file.
type Options struct {
	// ClientGo also takes the lock that kubectl takes. That one is a file, so it
	// is only for kubeconfigs.
	ClientGo bool
	// Create makes a store give empty text for a file or key that is missing, and
	// create it.
	Create bool
}

type optionsKey struct{}

// With returns a context that carries o. That is how a format's needs reach the file
// behind a store, through any stores that are wrapped around it.
func (o Options) With(ctx context.Context) context.Context {
	if ctx == nil {
		return nil // Update refuses it.
	}
	return context.WithValue(ctx, optionsKey{}, o)
}

// OptionsOf returns the options that ctx carries, or the zero Options.
func OptionsOf(ctx context.Context) Options {
	if ctx == nil {
		return Options{}
	}
	o, _ := ctx.Value(optionsKey{}).(Options)
	return o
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
		if err := redact.RefuseContent(path); err != nil {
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
	for _, path := range paths {
		if err := refuseInterrupted(path); err != nil {
			return err
		}
	}
	files, err := change()
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := cmp.Or(held.failed[inRealDir(f.Path)], held.failed[RealPath(f.Path)]); err != nil {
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

// NoEdit returns the refusal of a nil edit function.
func NoEdit() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "the edit function is nil"}
}

// MakeDir creates the directory that is to hold the file at path. tidy removes the
// directories that it made, unless a file has been saved in them since.
func MakeDir(path string) (tidy func(), err error) {
	var made []string
	tidy = func() {
		for _, dir := range made {
			_ = os.Remove(dir) // That fails for one that is not empty.
		}
	}
	dir, _ := filepath.Split(path)
	if err := redact.RefuseContent(path); err != nil || dir == "" {
		return tidy, err
	}
	for d := filepath.Clean(dir); d != filepath.Dir(d); d = filepath.Dir(d) {
		if _, err := os.Lstat(d); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		made = append(made, d)
	}
	return tidy, os.MkdirAll(dir, 0o700)
}
