package kubeadmcmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

const componentHelp = `COMPONENT is apiserver, controller-manager, scheduler, etcd or kubelet.
NAME is the flag without its dashes. Give flags that need each other in one
command.`

// parseComponent takes a program's name, with or without "kube-", or its key in
// the file.
func parseComponent(name string) (kubeadmcfg.Component, error) {
	bare := func(s string) string {
		return strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(s), "kube-"), "-", "")
	}
	for _, c := range []kubeadmcfg.Component{
		kubeadmcfg.APIServer, kubeadmcfg.ControllerManager, kubeadmcfg.Scheduler,
		kubeadmcfg.Etcd, kubeadmcfg.Kubelet, kubeadmcfg.KubeProxy,
	} {
		if bare(name) == bare(string(c)) {
			return c, nil
		}
	}
	name, _, _ = strings.Cut(name, "=") // With the arguments swapped, a value would follow.
	return "", cmdkit.Usagef("unknown component %s: use apiserver, controller-manager, scheduler, etcd, kubelet or kube-proxy", phrase.Quote(name))
}

func newSetArg() *cobra.Command {
	return writesArg(config.SetArg, &cobra.Command{
		Use:   "set-arg COMPONENT NAME=VALUE...",
		Short: "Set flags of a component, replacing their values",
		Example: `  clustercfg kubeadm set-arg apiserver max-requests-inflight=1200 -f kubeadm.yaml -w
  clustercfg kubeadm set-arg apiserver oidc-issuer-url=https://id.example.com oidc-client-id=k8s -f kubeadm.yaml --diff`,
	})
}

func newAppendArg() *cobra.Command {
	return writesArg(config.AppendArg, &cobra.Command{
		Use:     "append-arg COMPONENT NAME=VALUE...",
		Short:   "Add values to flags of a component, and keep kubeadm's own",
		Example: "  clustercfg kubeadm append-arg apiserver service-account-issuer=https://old.example.com -f kubeadm.yaml -w",
	})
}

func writesArg(write func(k config, c kubeadmcfg.Component, name, value string) error, cmd *cobra.Command) *cobra.Command {
	cmd.Long, cmd.Args = cmd.Short+".\n\n"+componentHelp, cobra.MinimumNArgs(2)
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := parseComponent(args[0])
		if err != nil {
			return err
		}
		if slices.ContainsFunc(args[1:], func(arg string) bool { return !strings.Contains(arg, "=") }) {
			return cmdkit.Usagef("give each flag as NAME=VALUE, such as profiling=false")
		}
		return e.runEither(cmd, func(k config) error {
			if own, ok := k.(*kubeadmcfg.File); ok && e.Create {
				if err := own.AddDocuments(argsKind(own, c)); err != nil {
					return err
				}
			}
			if c == kubeadmcfg.Kubelet {
				e.noteWorkers(k)
			}
			written := map[string]bool{}
			for _, arg := range args[1:] {
				name, value, _ := strings.Cut(arg, "=")
				write := write
				if written[name] {
					write = config.AppendArg
				}
				written[name] = true
				if err := write(k, c, name, value); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmd
}

// argsKind returns the document that a component's arguments need.
func argsKind(k *kubeadmcfg.File, c kubeadmcfg.Component) kubeadmcfg.Kind {
	switch {
	case c != kubeadmcfg.Kubelet:
		return kubeadmcfg.ClusterConfiguration
	case slices.Contains(k.Kinds(), kubeadmcfg.JoinConfiguration):
		return kubeadmcfg.JoinConfiguration
	}
	return kubeadmcfg.InitConfiguration
}

func newRemoveArg() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove-arg COMPONENT NAME...",
		Short:   "Remove every value of a component's flag",
		Long:    "Remove every value of a component's flag.\n\n" + componentHelp,
		Example: "  clustercfg kubeadm remove-arg scheduler profiling -f kubeadm.yaml -w",
		Args:    cobra.MinimumNArgs(2),
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := parseComponent(args[0])
		if err != nil {
			return err
		}
		return e.runEither(cmd, func(k config) error {
			if c == kubeadmcfg.Kubelet {
				e.noteWorkers(k)
			}
			for _, name := range args[1:] {
				if err := k.RemoveArg(c, name); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmd
}
