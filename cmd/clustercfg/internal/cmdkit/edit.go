package cmdkit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/textdiff"
	"github.com/clustercfg/clustercfg/source"
)

// An EditFunc returns the bytes of a document after an edit.
type EditFunc func(doc *source.Text) ([]byte, error)

// An Editor holds the flags of a command that edits one document. A command
// that finds its file by other means may set Path before it calls Run.
type Editor struct {
	Path        string        // -f
	Key         string        // --key
	Write       bool          // -w
	Diff        bool          // --diff
	LockTimeout time.Duration // --lock-timeout

	// Entry, if it is not nil, finds the document for --key in place of
	// [manifest.ConfigMapEntry].
	Entry func(file *source.Text, key string) (*source.Text, error)

	options atomicfile.Options
}

// NewEditor gives cmd the flags -f, --key, -w, --diff and --lock-timeout.
func NewEditor(cmd *cobra.Command, options atomicfile.Options) *Editor {
	e := &Editor{options: options}
	cmd.Flags().StringVarP(&e.Path, "file", "f", "", "read `FILE`, or standard input if it is -")
	addKeyFlag(cmd, &e.Key)
	cmd.Flags().BoolVarP(&e.Write, "write", "w", false, "save the result in place instead of printing it")
	cmd.Flags().BoolVar(&e.Diff, "diff", false, "print a unified diff, with credentials hidden, instead of the result")
	cmd.Flags().DurationVar(&e.LockTimeout, "lock-timeout", 10*time.Second, "how long -w waits for another writer's lock")
	return e
}

// Run reads the document and edits it. It prints the result, unless -w saves it
// or --diff shows the change; those two may be combined. A file that would not
// change is not written.
func (e *Editor) Run(cmd *cobra.Command, edit EditFunc) error {
	var before, after []byte
	apply := func(file *source.Text) (changed []byte, err error) {
		before = file.Bytes()
		if after, err = e.apply(file, edit); err != nil || bytes.Equal(before, after) {
			return nil, err
		}
		return append([]byte{}, after...), cmd.Context().Err() // After an interrupt, save nothing.
	}
	run := e.read
	switch {
	case e.Path == "":
		return noInput()
	case e.Write:
		run = e.save
	}
	err := run(cmd, apply)
	switch {
	case err != nil:
	case e.Diff:
		_, err = io.WriteString(cmd.OutOrStdout(), textdiff.Unified(Name(e.Path), before, after, Typed(cmd)...))
	case !e.Write:
		_, err = cmd.OutOrStdout().Write(after)
	}
	return err
}

// apply returns the whole file after the edit.
func (e *Editor) apply(file *source.Text, edit EditFunc) ([]byte, error) {
	find := document
	if e.Entry != nil && e.Key != "" {
		find = e.Entry
	}
	doc, err := find(file, e.Key)
	if err != nil {
		return nil, err
	}
	edited, err := edit(doc)
	if err != nil {
		return nil, err
	}
	return doc.File(edited)
}

func (e *Editor) read(cmd *cobra.Command, apply EditFunc) error {
	file, err := Open(cmd, e.Path)
	if e.options.Create && errors.Is(err, fs.ErrNotExist) {
		path, _ := Expand(e.Path) // Open has done so already.
		file, err = source.Missing(path), nil
	}
	if err != nil {
		return err
	}
	// An edit that refuses an empty document has said enough.
	if _, err = apply(file); err == nil && file.Path() == "" && file.Blank() != nil {
		Warn(cmd, errtypes.Finding{
			Reason: errtypes.Empty, Rule: input.Empty.Rule, Position: file.At(0, 0),
			Message: "the input is empty", Hint: "check that the command before the pipe succeeded",
		})
	}
	return err
}

func (e *Editor) save(cmd *cobra.Command, apply EditFunc) error {
	if e.Path == Stdin {
		return Usagef("-w cannot save to standard input: name a file with -f")
	}
	path, err := Expand(e.Path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), e.LockTimeout)
	defer cancel()
	return source.File(path).Update(e.options.With(ctx), apply)
}
