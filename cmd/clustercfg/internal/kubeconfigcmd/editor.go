package kubeconfigcmd

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/textdiff"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

type editFunc func(*kubeconfig.Config) error

// An editor edits the file of -f, or else the files that kubectl would.
type editor struct{ *cmdkit.Editor }

// newEditor gives cmd the flags of an edit. With create, the file may be missing.
func newEditor(cmd *cobra.Command, create bool) editor {
	return editor{cmdkit.NewEditor(cmd, atomicfile.Options{ClientGo: true, Create: create})}
}

func (e editor) run(cmd *cobra.Command, edit editFunc) error {
	if e.Path == "" && e.Key == "" {
		return e.runOnList(cmd, edit)
	}
	return e.Run(cmd, func(doc *source.Text) ([]byte, error) {
		f, err := kubeconfig.Load(doc)
		if err != nil {
			return nil, err
		}
		err = edit(&f.Config)
		return f.Bytes(), err
	})
}

func (e editor) runOnList(cmd *cobra.Command, edit editFunc) error {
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
		err = kubeconfig.EditList(ctx, listPaths(), editAndDiff)
	} else {
		var l *kubeconfig.List
		if l, err = readList(cmd); err == nil {
			err = editAndDiff(l)
		}
	}
	if err != nil {
		return missingIsIO(err)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), diff)
	return err
}
