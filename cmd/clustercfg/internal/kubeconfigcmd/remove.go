package kubeconfigcmd

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func newRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove [CONTEXT...]",
		Short: "Remove contexts, with the clusters and users that only they use",
		Long: `Remove contexts, with the clusters and users that only they use.

--cluster and --user remove those entries too, unless a remaining context uses
them. If one name cannot be removed, none is.

Copies in the other files of KUBECONFIG go too. An entry there with the same name
but another server or credential goes only with --everywhere.`,
		Example: `  clustercfg kubeconfig remove lab staging -w
  clustercfg kubeconfig remove lab --cluster lab --user lab-admin --ignore-missing -w`,
		ValidArgsFunction: names(contextKind),
	}
	e := newEditor(cmd)
	var chosen kubeconfig.Names
	var opts kubeconfig.RemoveOptions
	cmd.Flags().StringArrayVar(&chosen.Clusters, clusterKind, nil, "remove the cluster `NAME`; may be repeated")
	cmd.Flags().StringArrayVar(&chosen.Users, userKind, nil, "remove the user `NAME`; may be repeated")
	cmd.Flags().BoolVar(&opts.IgnoreMissing, "ignore-missing", false, "succeed if an entry, or the whole file, is already gone")
	cmd.Flags().BoolVar(&opts.Everywhere, "everywhere", false, "remove the names from every file of KUBECONFIG, whatever they stand for")
	completeFlags(cmd, clusterKind, userKind)
	cmd.RunE = func(cmd *cobra.Command, contexts []string) error {
		if chosen.Contexts = contexts; len(contexts)+len(chosen.Clusters)+len(chosen.Users) == 0 {
			return cmdkit.Usagef("name a context to remove, or give --cluster or --user")
		}
		if opts.IgnoreMissing && e.missing() {
			return nil
		}
		e.Create = e.Create || opts.IgnoreMissing && e.Write && e.Key == "" // Nothing is saved to an empty file.
		return e.run(cmd, func(c *kubeconfig.Config) error {
			_, err := c.Remove(chosen, opts)
			return err
		})
	}
	return cmd
}

func newPrune() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the clusters and users that no context uses",
		Long: `Remove the clusters and users that no context uses, and list them on standard
error.

--expired first removes each context whose client certificate or CA has expired.
A context stays if only its token has expired, or if its user has a token besides
the certificate.

A slip can make the only copy of a credential look unused. So without --force,
nothing is removed from a kubeconfig that has no contexts, a key that kubectl
ignores, or a reference that leads nowhere.`,
		Example: "  clustercfg kubeconfig prune --expired --diff",
		Args:    cobra.NoArgs,
	}
	e := newEditor(cmd)
	expired := cmd.Flags().Bool("expired", false, "also remove contexts whose certificates have expired")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts := kubeconfig.PruneOptions{ReadFile: namedFiles(cmd), Force: e.Force}
		if *expired {
			opts.ExpiredAt = time.Now()
		}
		var err error
		if opts.UsedBy, err = neighbours(e.Path); err != nil {
			return err
		}
		var removed kubeconfig.Names
		var current string
		err = e.run(cmd, func(c *kubeconfig.Config) (err error) {
			current = c.CurrentContext()
			removed, err = c.Prune(opts)
			return err
		})
		if err == nil {
			reportPruned(cmd, removed, current, e.Diff && !e.Write)
		}
		return err
	}
	return cmd
}

// neighbours returns the contexts of the other files in KUBECONFIG, if the file at
// path is one of those. They may use its clusters and users.
func neighbours(path string) ([]kubeconfig.ContextEntry, error) {
	resolved := func(path string) string {
		path, _ = cmdkit.Expand(path) // One that leads nowhere is reported when it is read.
		return atomicfile.RealPath(path)
	}
	all := listPaths()
	others := slices.DeleteFunc(slices.Clone(all), func(other string) bool { return resolved(other) == resolved(path) })
	if path == "" || len(others) == 0 || len(others) == len(all) {
		return nil, nil
	}
	l, err := kubeconfig.ReadList(others)
	if err != nil {
		return nil, err
	}
	return l.Contexts(), nil
}

func reportPruned(cmd *cobra.Command, removed kubeconfig.Names, current string, dryRun bool) {
	verb := "removed"
	if dryRun {
		verb = "would remove"
	}
	say := func(kind, name, why string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s %s %s: %s\n", verb, kind, phrase.Quote(name), why)
	}
	for _, name := range removed.Contexts {
		kind := contextKind
		if name == current {
			kind = "the current context"
		}
		say(kind, name, "its client certificate or CA has expired")
	}
	for _, name := range removed.Clusters {
		say(clusterKind, name, "no context uses it")
	}
	for _, name := range removed.Users {
		say(userKind, name, "no context uses it")
	}
	if len(removed.Contexts)+len(removed.Clusters)+len(removed.Users) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "nothing to remove")
	}
}
