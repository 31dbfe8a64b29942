package kubeconfigcmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func newMerge() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge OTHER...",
		Short: "Add the clusters, contexts and users of other kubeconfigs",
		Long: `Add the clusters, contexts and users of other kubeconfigs, all or none.

An identical entry is no conflict, and relative paths are rebased. The file
merged into may be missing or empty. One OTHER may be - for standard input.`,
		Example: "  clustercfg kubeconfig merge lab.conf --on-conflict rename -w",
		Args:    cobra.MinimumNArgs(1),
	}
	e := newEditor(cmd, true)
	policies := []string{kubeconfig.ConflictFail: "fail", kubeconfig.ConflictReplace: "replace", kubeconfig.ConflictRename: "rename"}
	policy := cmd.Flags().String("on-conflict", "fail", "`POLICY` for a name that a different entry has: fail, replace or rename")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("on-conflict", cobra.FixedCompletions(policies, cobra.ShellCompDirectiveNoFileComp)))
	var opts kubeconfig.MergeOptions
	cmd.Flags().BoolVar(&opts.SwitchContext, "switch-context", false, "make the incoming current context the current one")

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		i := slices.Index(policies, *policy)
		if i < 0 {
			return cmdkit.Usagef("--on-conflict must be fail, replace or rename, not %q", *policy)
		}
		opts.OnConflict = kubeconfig.ConflictPolicy(i) //nolint:gosec // An index into three names.
		if e.Path == "-" && slices.Contains(paths, "-") {
			return cmdkit.Usagef("only one of the files can be standard input")
		}
		others, err := readAll(cmd, paths)
		if err != nil {
			return err
		}
		return e.run(cmd, func(c *kubeconfig.Config) error {
			for _, other := range others {
				if err := c.Merge(other, opts); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmd
}

func readAll(cmd *cobra.Command, paths []string) ([]*kubeconfig.File, error) {
	files := make([]*kubeconfig.File, len(paths))
	for i, path := range paths {
		src, err := cmdkit.Open(cmd, path)
		if err != nil {
			return nil, err
		}
		if files[i], err = kubeconfig.Read(src.Reader()); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func newRename() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "rename cluster|user|context OLD NEW",
		Short:     "Rename an entry, and the references to it",
		Example:   "  clustercfg kubeconfig rename context kubernetes-admin@kubernetes lab -f admin.conf -w",
		Args:      cobra.ExactArgs(3),
		ValidArgs: []string{"cluster", "user", "context"},
	}
	e := newEditor(cmd, false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rename, ok := map[string]func(*kubeconfig.Config, string, string) error{
			"cluster": (*kubeconfig.Config).RenameCluster,
			"user":    (*kubeconfig.Config).RenameUser,
			"context": (*kubeconfig.Config).RenameContext,
		}[args[0]]
		if !ok {
			return cmdkit.Usagef("can rename a cluster, user or context, not %q", args[0])
		}
		return e.run(cmd, func(c *kubeconfig.Config) error { return rename(c, args[1], args[2]) })
	}
	return cmd
}

func newRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove CONTEXT",
		Short:   "Remove a context, with the cluster and user that only it uses",
		Example: "  clustercfg kubeconfig remove lab -w",
		Args:    cobra.ExactArgs(1),
	}
	e := newEditor(cmd, false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.run(cmd, func(c *kubeconfig.Config) error { return c.RemoveContext(args[0]) })
	}
	return cmd
}
