package cmdkit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

// An Edit holds the flags of a command that edits one document. A command may set
// its fields before it calls Run.
type Edit struct {
	Path         string        // -f
	Key          string        // --key
	Write        bool          // -w
	Diff         bool          // --diff
	LockTimeout  time.Duration // --lock-timeout
	gate.Options               // --force, --strict and --create
	// Made holds text that the command itself has made, which a diff need not hide.
	Made []string
}

// NewEdit gives cmd the flags of every edit.
func NewEdit(cmd *cobra.Command) *Edit {
	e, flags := &Edit{}, cmd.Flags()
	flags.StringVarP(&e.Path, "file", "f", "", "read `FILE`, or standard input if it is -")
	flags.StringVar(&e.Key, "key", "", "work on the document under `KEY` of a ConfigMap or Secret manifest")
	flags.BoolVarP(&e.Write, "write", "w", false, "save the result in place instead of printing it")
	flags.BoolVar(&e.Diff, "diff", false, "print a unified diff, with credentials hidden, instead of the result")
	flags.DurationVar(&e.LockTimeout, "lock-timeout", 10*time.Second, "how long -w waits for another writer's lock")
	flags.BoolVar(&e.Force, "force", false, "make the edit even if it brings in an error")
	flags.BoolVar(&e.Strict, "strict", false, "refuse the edit even if it brings in only a warning")
	flags.BoolVar(&e.Create, "create", false, "start a new document if the input is empty or missing")
	return e
}

// Run gives editIn, which calls a format's EditIn, the store that the flags name.
// It then prints the outcome with [Edit.Print].
func (e *Edit) Run(cmd *cobra.Command, editIn func(context.Context, source.Store) (source.Change, error)) error {
	store, err := e.store(cmd)
	if err != nil {
		return err
	}
	if e.Key != "" {
		store = yamledit.Key(store, e.Key)
	}
	change, err := editIn(cmd.Context(), store)
	return e.Print(cmd, change, err)
}

func (e *Edit) store(cmd *cobra.Command) (source.Store, error) {
	switch {
	case e.Force && e.Strict:
		return nil, Usagef("--force and --strict exclude each other")
	case e.Path == "":
		return nil, NoInput()
	case e.Write && e.Path == Stdin:
		return nil, Usagef("-w cannot save to standard input: name a file with -f")
	}
	path, err := Expand(e.Path)
	if err != nil {
		return nil, err
	}
	if e.Write {
		return impatient{source.File(path), e.LockTimeout}, nil
	}
	text, err := Open(cmd, e.Path)
	if e.Create && errors.Is(err, fs.ErrNotExist) {
		text, err = source.Missing(path), nil
	}
	return source.Memory(text), err
}

// An impatient store bounds the wait for a lock, and not the edit that follows.
type impatient struct {
	source.Store
	timeout time.Duration
}

func (s impatient) Update(ctx context.Context, change func(*source.Text) ([]byte, error)) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	return s.Store.Update(ctx, change)
}

// Print writes the findings that an edit brought in to standard error. Unless the
// edit failed, it then writes the result to standard output: as a diff with --diff,
// and not at all with -w alone.
func (e *Edit) Print(cmd *cobra.Command, change source.Change, err error) error {
	refused := err != nil && e.Refusal(change.Findings) != nil
	if err != nil && !refused {
		return err
	}
	printFindings(cmd, change.Findings)
	switch {
	case refused && change.Findings.Err() != nil:
		cmd.PrintErrln("the edit was not made, because it brings in an error; --force makes it all the same")
		return ErrReported
	case refused:
		cmd.PrintErrln("the edit was not made, because it brings in a warning and --strict was given")
		return ErrReported
	case e.Diff:
		typed := slices.Concat(cmd.Flags().Args(), e.Made)
		cmd.Flags().Visit(func(flag *pflag.Flag) { typed = append(typed, flag.Value.String()) })
		_, err = io.WriteString(cmd.OutOrStdout(), change.Diff(typed...))
	case !e.Write:
		_, err = cmd.OutOrStdout().Write(change.After.Bytes())
	}
	return err
}
