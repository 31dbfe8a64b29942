package kubeconfigcmd

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/internal/textdiff"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pathutil"
)

type editFunc func(*kubeconfig.Config) error

// An editor edits the file of -f, or else the files that kubectl would.
type editor struct {
	*cmdkit.Editor
	create bool // the file may be missing
}

func newEditor(cmd *cobra.Command, create bool) editor {
	return editor{cmdkit.NewEditor(cmd, atomicfile.Options{ClientGo: true, Create: create}), create}
}

func (e editor) run(cmd *cobra.Command, edit editFunc) error {
	switch {
	case e.Key != "", e.Path == "-":
	case e.Path == "":
		return e.runOnList(cmd, listPaths(), edit)
	case e.Write: // the library saves, so that both take the same locks
		path, err := pathutil.Expand(e.Path)
		if err == nil && !e.create {
			_, err = os.Stat(path)
		}
		if err != nil {
			return errtypes.Mark(err, errtypes.Unknown)
		}
		return e.runOnList(cmd, []string{e.Path}, edit)
	}
	return e.Run(cmd, func(doc *source.Source) ([]byte, error) {
		f, err := kubeconfig.Read(doc.Reader())
		if err != nil {
			return nil, err
		}
		err = edit(&f.Config)
		return f.Bytes(), err
	})
}

func listPaths() []string { return kubeconfig.Paths(os.Getenv("KUBECONFIG")) }

func (e editor) runOnList(cmd *cobra.Command, paths []string, edit editFunc) error {
	if !e.Write && !e.Diff {
		return cmdkit.Usagef("without -f, give -w to save the change or --diff to see it")
	}
	diff := ""
	editAndDiff := func(l *kubeconfig.List) error {
		var shown []*kubeconfig.File
		if e.Diff {
			shown = l.Files()
		}
		var before [][]byte
		for _, f := range shown {
			before = append(before, f.Bytes())
		}
		err := edit(&l.Config)
		for i, f := range shown {
			if f.Changed() {
				diff += textdiff.Unified(f.Path(), before[i], f.Bytes())
			}
		}
		return cmp.Or(err, cmd.Context().Err()) // after an interrupt, save nothing
	}

	var err error
	if e.Write {
		ctx, cancel := context.WithTimeout(cmd.Context(), e.LockTimeout)
		defer cancel()
		err = kubeconfig.EditList(ctx, paths, editAndDiff)
	} else {
		var l *kubeconfig.List
		if l, err = kubeconfig.ReadList(paths); err == nil {
			err = editAndDiff(l)
		}
	}
	if err != nil {
		return missingIsIO(err)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), diff)
	return err
}

// missingIsIO gives a kubeconfig that does not exist the exit code that it has with -f.
func missingIsIO(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errtypes.Mark(err, errtypes.Unknown)
	}
	return err
}
