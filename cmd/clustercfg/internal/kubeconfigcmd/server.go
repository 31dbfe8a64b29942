package kubeconfigcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

const selectorHelp = `

Unless a flag chooses the cluster, it is that of the current context, or the only one.`

func newSetServer() *cobra.Command {
	return withSelector((*kubeconfig.Config).SetServer, &cobra.Command{
		Use:   "set-server URL",
		Short: "Point a cluster at another URL",
		Long:  "Point a cluster at another URL." + selectorHelp,
		Example: `  clustercfg kubeconfig set-server https://api.example.com:6443 -f admin.conf -w
  clustercfg kubeconfig set-server https://lb.example.com:6443 -f cluster-info.yaml --key kubeconfig`,
	})
}

func newSetHost() *cobra.Command {
	return withSelector((*kubeconfig.Config).SetHost, &cobra.Command{
		Use:     "set-host HOST",
		Short:   "Change the host of a cluster's server, and keep its port and path",
		Long:    "Change the host of a cluster's server, and keep its port and path." + selectorHelp,
		Example: "  clustercfg kubeconfig set-host 203.0.113.7 --context lab --diff",
	})
}

// withSelector completes a command that applies set to the clusters that its flags choose.
func withSelector(set func(*kubeconfig.Config, kubeconfig.Selector, string) error, cmd *cobra.Command) *cobra.Command {
	e := newEditor(cmd)
	flags := cmd.Flags()
	cluster := flags.String("cluster", "", "choose the cluster `NAME`; --cluster= chooses one whose name is empty")
	context := flags.String("context", "", "choose the cluster that `CONTEXT` uses")
	server := flags.String("from-server", "", "choose every cluster whose server is `URL`")
	all := flags.Bool("all", false, "choose every cluster")

	completeFlags(cmd, clusterKind, contextKind)

	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var chosen []kubeconfig.Selector
		choose := func(given bool, sel kubeconfig.Selector) {
			if given {
				chosen = append(chosen, sel)
			}
		}
		choose(flags.Changed("cluster"), kubeconfig.Cluster(*cluster))
		choose(flags.Changed("context"), kubeconfig.Context(*context))
		choose(flags.Changed("from-server"), kubeconfig.FromServer(*server))
		choose(*all, kubeconfig.All())
		choose(len(chosen) == 0, kubeconfig.Current())
		if len(chosen) > 1 {
			return cmdkit.Usagef("give only one of --cluster, --context, --from-server and --all")
		}
		return e.run(cmd, func(c *kubeconfig.Config) error { return set(c, chosen[0], args[0]) })
	}
	return cmd
}
