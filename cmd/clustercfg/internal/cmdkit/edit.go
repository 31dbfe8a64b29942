package cmdkit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/textdiff"
)

// An EditFunc returns the new version of a document, and leaves data alone.
type EditFunc func(data []byte) ([]byte, error)

// EditorOptions adapts an [Editor] to a kind of file.
type EditorOptions struct {
	// Lock makes -w hold client-go's lock from before the read until after the
	// write, and adds the flag --lock-timeout.
	Lock bool
	// Create makes a missing file read as empty. -w then creates it, and its
	// directory.
	Create bool
}

// An Editor holds the flags of a command that edits one document. A command
// that finds its file by other means may set Path before it calls Run.
type Editor struct {
	Input
	Write       bool          // -w
	Diff        bool          // --diff
	LockTimeout time.Duration // --lock-timeout

	options EditorOptions
}

// NewEditor gives cmd the flags -f, --key, -w and --diff.
func NewEditor(cmd *cobra.Command, options EditorOptions) *Editor {
	e := &Editor{options: options}
	e.addFlags(cmd)
	cmd.Flags().BoolVarP(&e.Write, "write", "w", false, "save the result in place instead of printing it")
	cmd.Flags().BoolVar(&e.Diff, "diff", false, "print a unified diff, with credentials hidden, instead of the result")
	if options.Lock {
		cmd.Flags().DurationVar(&e.LockTimeout, "lock-timeout", 10*time.Second, "how long -w waits for another writer's lock")
	}
	return e
}

// Run reads the document and edits it. It prints the result, unless -w saves it
// or --diff shows the change; those two may be combined. A file that would not
// change is not written.
func (e *Editor) Run(cmd *cobra.Command, edit EditFunc) error {
	if err := e.validate(); err != nil {
		return err
	}
	apply := e.apply
	if e.Write {
		apply = e.applyAndSave
	}
	before, after, err := apply(cmd, edit)
	switch {
	case err != nil:
		return InFile(err, e.Path)
	case e.Diff:
		_, err = io.WriteString(cmd.OutOrStdout(), textdiff.Unified(Name(e.Path), before, after))
	case !e.Write:
		_, err = cmd.OutOrStdout().Write(after)
	}
	return err
}

// apply returns the whole file, before and after the edit.
func (e *Editor) apply(cmd *cobra.Command, edit EditFunc) (before, after []byte, err error) {
	before, err = ReadFile(cmd, e.Path)
	if e.options.Create && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return nil, nil, err
	}
	doc, err := e.open(before)
	if err != nil {
		return nil, nil, err
	}
	edited, err := edit(doc.data)
	if err != nil {
		return nil, nil, relocate(err, doc.locate)
	}
	after, err = doc.replace(edited)
	return before, after, err
}

func (e *Editor) applyAndSave(cmd *cobra.Command, edit EditFunc) (before, after []byte, err error) {
	path, err := e.destination()
	if err != nil {
		return nil, nil, err
	}
	unlock, err := e.lock(cmd.Context(), path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	before, after, err = e.apply(cmd, edit)
	if err != nil || bytes.Equal(before, after) {
		return before, after, err
	}
	if err := cmd.Context().Err(); err != nil {
		return nil, nil, err
	}
	return before, after, atomicfile.Write(path, after)
}

// destination returns the path that -w writes to.
func (e *Editor) destination() (string, error) {
	if e.Path == stdinPath {
		return "", Usagef("-w cannot save to standard input: name a file with -f")
	}
	path, err := expand(e.Path)
	if dir, _ := filepath.Split(path); dir != "" && e.options.Create {
		err = os.MkdirAll(dir, 0o700)
	}
	return path, err
}

func (e *Editor) lock(ctx context.Context, path string) (unlock func() error, err error) {
	if !e.options.Lock {
		return func() error { return nil }, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.LockTimeout)
	defer cancel()
	return atomicfile.Lock(ctx, path)
}
