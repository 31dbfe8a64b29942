package kubeconfigcmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func newMerge() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge OTHER...",
		Short: "Add the clusters, contexts and users of other kubeconfigs",
		Long: `Add the clusters, contexts and users of other kubeconfigs. If one cannot be
added, nothing is.

An identical entry is not a conflict. Relative paths are rewritten so that they
still name the same files; in a pipe, they start from the working directory. The
file merged into is created if it is missing. One OTHER may be - for standard input.

Without --force, a merge never sends a credential to a server that no context
paired it with, and never moves a context that OTHER does not have.`,
		Example: "  clustercfg kubeconfig merge lab.conf --on-conflict rename -w",
		Args:    cobra.MinimumNArgs(1),
	}
	e := newEditor(cmd)
	policies := []string{kubeconfig.ConflictFail: "fail", kubeconfig.ConflictReplace: "replace", kubeconfig.ConflictRename: "rename"}
	policy := cmd.Flags().String("on-conflict", "fail", "`POLICY` for an entry whose name is taken: fail, replace or rename")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("on-conflict", cobra.FixedCompletions(policies, cobra.ShellCompDirectiveNoFileComp)))
	var opts kubeconfig.MergeOptions
	cmd.Flags().BoolVar(&opts.SwitchContext, "switch-context", false, "make the incoming current context the current one")

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		i := slices.Index(policies, *policy)
		if i < 0 {
			return cmdkit.Usagef("--on-conflict must be fail, replace or rename, not %s", phrase.Quote(*policy))
		}
		opts.OnConflict = kubeconfig.ConflictPolicy(i) //nolint:gosec // An index into three names.
		if e.Path == "-" && slices.Contains(paths, "-") {
			return cmdkit.Usagef("only one of the files can be standard input")
		}
		others, err := readAll(cmd, paths)
		if err != nil {
			return err
		}
		opts.Force, e.Create = e.Force, e.Create || e.missing()
		return e.run(cmd, func(c *kubeconfig.Config) error { return c.MergeAll(others, opts) })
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
		if files[i], err = kubeconfig.Load(src); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func newRename() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rename cluster|user|context|all OLD NEW",
		Short: "Rename an entry, and the references to it",
		Long: `Rename an entry, and the references to it.

"all" gives the context OLD, its cluster and its user the name NEW.`,
		Example: "  clustercfg kubeconfig rename all kubernetes-admin@kubernetes lab -f admin.conf -w",
		Args:    cobra.ExactArgs(3),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			switch len(args) {
			case 0:
				return []string{clusterKind, userKind, contextKind, allKinds}, cobra.ShellCompDirectiveNoFileComp
			case 1:
				return names(strings.Replace(args[0], allKinds, contextKind, 1))(cmd, nil, prefix)
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rename, ok := map[string]func(*kubeconfig.Config, string, string) error{
			clusterKind: (*kubeconfig.Config).RenameCluster,
			userKind:    (*kubeconfig.Config).RenameUser,
			contextKind: (*kubeconfig.Config).RenameContext,
			allKinds:    (*kubeconfig.Config).RenameAll,
		}[args[0]]
		if !ok {
			return cmdkit.Usagef("the first argument must be cluster, user, context or all, not %s", phrase.Quote(args[0]))
		}
		if args[0] == allKinds && args[1] == "" { // as from a variable that is not set
			return cmdkit.Usagef("the name of the context is empty")
		}
		return e.run(cmd, func(c *kubeconfig.Config) error { return rename(c, args[1], args[2]) })
	}
	return cmd
}

func newUse() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "use CONTEXT",
		Short:             "Make a context the current one",
		Example:           "  clustercfg kubeconfig use lab -w",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: oneContext,
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "" { // as from a variable that is not set
			return cmdkit.Usagef("the name of the context is empty")
		}
		return e.run(cmd, func(c *kubeconfig.Config) error { return c.SetCurrentContext(args[0]) })
	}
	return cmd
}

func newSetNamespace() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "set-namespace NAMESPACE",
		Short:             "Set the namespace of the current context",
		Example:           "  clustercfg kubeconfig set-namespace kube-system --context lab -w",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	e := newEditor(cmd)
	context := cmd.Flags().String(contextKind, "", "change `CONTEXT` instead of the current one")
	completeFlags(cmd, contextKind)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "" || cmd.Flags().Changed(contextKind) && *context == "" { // as from a variable that is not set
			return cmdkit.Usagef("the name of the namespace or of the context is empty")
		}
		return e.run(cmd, func(c *kubeconfig.Config) error { return c.SetNamespace(*context, args[0]) })
	}
	return cmd
}
