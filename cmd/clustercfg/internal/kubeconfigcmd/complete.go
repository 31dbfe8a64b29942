package kubeconfigcmd

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// completionPatience is how long a press of Tab waits for a file that is a pipe.
const completionPatience = time.Second

// The kinds of entry, as the user types them.
const (
	clusterKind = "cluster"
	userKind    = "user"
	contextKind = "context"
	allKinds    = "all" // a context with its cluster and user
)

// names completes the name of an entry of one kind, from the kubeconfig that the
// command would read. It leaves out the names that are already arguments.
func names(kind string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if flagValue(cmd, "file") == cmdkit.Stdin {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(context.Background(), completionPatience)
		defer cancel()
		cmd.SetContext(ctx)
		c, err := read(cmd)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return slices.DeleteFunc(namesOf(c, kind), func(name string) bool {
			return name == "" || !strings.HasPrefix(name, prefix) || strings.ContainsFunc(name, unicode.IsControl) ||
				kind == contextKind && slices.Contains(args, name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func namesOf(c *kubeconfig.Config, kind string) []string {
	var all []string
	switch kind {
	case clusterKind:
		for _, entry := range c.Clusters() {
			all = append(all, entry.Name)
		}
	case userKind:
		for _, entry := range c.Users() {
			all = append(all, entry.Name)
		}
	case contextKind:
		for _, entry := range c.Contexts() {
			all = append(all, entry.Name)
		}
	}
	return all
}

// oneContext completes the only argument of a command.
func oneContext(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return names(contextKind)(cmd, args, prefix)
}

// completeFlags has each flag, which is called after a kind, complete names of that kind.
func completeFlags(cmd *cobra.Command, kinds ...string) {
	for _, kind := range kinds {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(kind, func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
			return names(kind)(cmd, nil, prefix)
		}))
	}
}
