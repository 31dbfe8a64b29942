package kubeconfigcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

type editFunc func(*kubeconfig.Config) error

// An editor edits the file of -f, or else the files that kubectl would.
type editor struct{ *cmdkit.Edit }

func newEditor(cmd *cobra.Command) editor { return editor{cmdkit.NewEdit(cmd)} }

func (e editor) run(cmd *cobra.Command, edit editFunc) error {
	opts := kubeconfig.EditOptions{Force: e.Force, Strict: e.Strict, Create: e.Create, Check: kubeconfig.CheckOptions{ReadFile: namedFiles(cmd)}}
	if e.Path == "" && e.Key == "" {
		return e.runOnList(cmd, opts, edit)
	}
	return e.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
		return kubeconfig.EditIn(ctx, store, opts, func(f *kubeconfig.File) error { return edit(&f.Config) })
	})
}

func (e editor) runOnList(cmd *cobra.Command, opts kubeconfig.EditOptions, edit editFunc) error {
	ctx := cmd.Context()
	switch opts.DryRun = !e.Write; {
	case e.Force && e.Strict:
		return cmdkit.Usagef("--force and --strict exclude each other")
	case !e.Write && !e.Diff:
		return cmdkit.Usagef("without -f, give -w to save the change or --diff to see it")
	case e.Write:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, e.LockTimeout)
		defer cancel()
	}
	change, err := kubeconfig.EditListIn(ctx, listPaths(), opts, func(l *kubeconfig.List) error { return edit(&l.Config) })
	err = e.Print(cmd, source.Change{Findings: change.Findings}, missingIsIO(err))
	for i := 0; i < len(change.Files) && err == nil; i++ {
		err = e.Print(cmd, change.Files[i], nil)
	}
	return err
}

// missing reports whether -f names a kubeconfig that does not exist.
func (e editor) missing() bool {
	_, err := cmdkit.Expand(e.Path)
	return e.Path != "" && e.Path != cmdkit.Stdin && e.Key == "" && err == nil && isMissing(e.Path)
}
