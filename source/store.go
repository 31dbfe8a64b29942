package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/pathutil"
)

// A Store is a place where one document lives, such as a file or a key of a
// ConfigMap. Each format's EditIn takes one.
type Store interface {
	// Update gives change the current text, and saves the bytes that it returns.
	// It saves nothing if those are nil or the same as before, or if change fails.
	// After a race with another writer, it may call change again with newer text.
	Update(ctx context.Context, change func(*Text) ([]byte, error)) error
}

// A Change is the outcome of an edit in a [Store].
type Change struct {
	// Changed reports whether the edit changed the document. In a dry run, it
	// reports whether it would have.
	Changed bool
	// Findings are those that the edit brought in.
	Findings errtypes.Findings
	// Before and After are the outermost text, such as the whole manifest around a
	// ConfigMap's key. They are nil if the edit failed.
	Before, After *Text
}

// File returns the store for the file at path, in which a leading "~" is expanded.
//
// An update locks the file. While another writer holds the lock it waits, and if
// ctx ends first, the error is [errtypes.Transient] with the reason [errtypes.Locked].
// Where no lock can be had, it fails.
//
// The save is synced, goes through symbolic links, and keeps the file's mode, owner,
// extended attributes and hard links. It renames a new file into place. Where that
// cannot be done, it keeps a copy of the old content while it overwrites the file.
func File(path string) Store { return fileStore(path) }

type fileStore string

func (s fileStore) Update(ctx context.Context, change func(*Text) ([]byte, error)) error {
	if s == "" {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the path of the file is empty"}
	}
	path, err := pathutil.Expand(string(s))
	if err != nil {
		return err
	}
	opts := atomicfile.OptionsOf(ctx)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("save %s: %w", path, atomicfile.ErrNotRegular)
	} else if err != nil && opts.Create {
		tidy, err := atomicfile.MakeDir(path)
		defer tidy()
		if err != nil {
			return err
		}
	}
	return atomicfile.Update(ctx, []string{path}, opts, func() ([]atomicfile.File, error) {
		text, err := ReadFile(ctx, path)
		if opts.Create && errors.Is(err, fs.ErrNotExist) {
			text, err = Missing(path), nil
		}
		if err != nil {
			return nil, err
		}
		data, err := change(text)
		if err != nil || data == nil || bytes.Equal(data, text.Bytes()) {
			return nil, err
		}
		return []atomicfile.File{{Path: path, Data: data}}, nil
	})
}

// Memory returns a store that gives text to every update, and saves nothing. The
// result of an edit in it is [Change.After].
func Memory(text *Text) Store { return memoryStore{text} }

type memoryStore struct{ text *Text }

func (s memoryStore) Update(_ context.Context, change func(*Text) ([]byte, error)) error {
	_, err := change(s.text)
	return err
}
