// Package k3scmd holds the "clustercfg k3s" commands.
package k3scmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

// New returns the k3s command.
func New() *cobra.Command {
	return cmdkit.Group("k3s", "Edit and check the config.yaml of k3s and RKE2", newAddSAN(), newRemoveSAN(), newSetArg(), newAppendArg(), newRemoveArg(), newCheck())
}

// distroFlag gives cmd the flag --rke2, and returns what it says.
func distroFlag(cmd *cobra.Command) func() k3scfg.Distro {
	rke2 := cmd.Flags().Bool("rke2", false, "read the file as RKE2 does; --rke2=false reads it as k3s does (default: inferred from its path or keys)")
	return func() k3scfg.Distro {
		switch {
		case *rke2:
			return k3scfg.RKE2
		case cmd.Flags().Changed("rke2"):
			return k3scfg.K3s
		}
		return ""
	}
}

// editing makes cmd run an edit.
func editing(cmd *cobra.Command, edit func(f *k3scfg.File, args []string) error) *cobra.Command {
	cmd.Long = strings.TrimSpace(cmd.Short+".\n\n"+cmd.Long) + `

The file may be config.yaml or a drop-in in config.yaml.d. The node's other files
are read too, and an edit that one of them would undo is refused. A running node
must be restarted to take the change.`
	e, distro := cmdkit.NewEdit(cmd), distroFlag(cmd)
	version := cmd.Flags().String("kubernetes", "", "judge the components' arguments for Kubernetes `VERSION`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *version != "" && cluster.ReleaseOf(*version) == 0 {
			return cmdkit.Usagef("--kubernetes needs a version such as 1.34")
		}
		opts := k3scfg.EditOptions{Force: e.Force, Strict: e.Strict, Create: e.Create, Check: k3scfg.CheckOptions{Distro: distro(), Kubernetes: *version}}
		return e.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
			return k3scfg.EditIn(ctx, store, opts, func(f *k3scfg.File) error { return edit(f, args) })
		})
	}
	return cmd
}

func newAddSAN() *cobra.Command {
	return editing(&cobra.Command{
		Use:     "add-san NAME...",
		Short:   "Add DNS names or IP addresses to tls-san",
		Example: "  clustercfg k3s add-san api.example.com 203.0.113.7 -f /etc/rancher/k3s/config.yaml -w",
		Args:    cobra.MinimumNArgs(1),
	}, func(f *k3scfg.File, names []string) error { return f.AddSANs(names...) })
}

func newRemoveSAN() *cobra.Command {
	return editing(&cobra.Command{
		Use:     "remove-san NAME...",
		Short:   "Remove DNS names or IP addresses from tls-san",
		Example: "  clustercfg k3s remove-san old.example.com -f config.yaml -w",
		Args:    cobra.MinimumNArgs(1),
	}, func(f *k3scfg.File, names []string) error { return f.RemoveSANs(names...) })
}

const components = "apiserver, controller-manager, cloud-controller-manager, scheduler, etcd, kubelet or kube-proxy"

// parseComponent takes a program's name, with or without "kube-".
func parseComponent(name string) (k3scfg.Component, error) {
	for _, c := range []k3scfg.Component{
		k3scfg.APIServer, k3scfg.ControllerManager, k3scfg.CloudControllerManager, k3scfg.Scheduler, k3scfg.Etcd, k3scfg.Kubelet, k3scfg.KubeProxy,
	} {
		if strings.TrimPrefix(string(c), "kube-") == strings.TrimPrefix(name, "kube-") {
			return c, nil
		}
	}
	name, _, _ = strings.Cut(name, "=") // With the arguments swapped, a value would follow.
	return "", cmdkit.Usagef("unknown component %s: use "+components, phrase.Quote(name))
}

const componentHelp = `COMPONENT is apiserver, controller-manager, cloud-controller-manager, scheduler,
etcd, kubelet or kube-proxy. NAME is the flag without its dashes.`

// editingArgs makes cmd call edit for each argument after the component.
func editingArgs(cmd *cobra.Command, edit func(f *k3scfg.File, c k3scfg.Component, earlier []string, arg string) error) *cobra.Command {
	cmd.Long, cmd.Args = strings.TrimSpace(componentHelp+"\n\n"+cmd.Long), cobra.MinimumNArgs(2)
	return editing(cmd, func(f *k3scfg.File, args []string) error {
		c, err := parseComponent(args[0])
		for i := 1; i < len(args) && err == nil; i++ {
			err = edit(f, c, args[1:i], args[i])
		}
		return err
	})
}

func splitArg(arg string) (name, value string, err error) {
	name, value, ok := strings.Cut(arg, "=")
	if !ok {
		err = cmdkit.Usagef("give each flag as NAME=VALUE, such as max-pods=200")
	}
	return name, value, err
}

func newSetArg() *cobra.Command {
	return editingArgs(&cobra.Command{
		Use:   "set-arg COMPONENT NAME=VALUE...",
		Short: "Set a component's flags, replacing their values",
		Long: `A flag that the file has as NAME+=VALUE stays in that form. A value that would
drop one that the program itself needs is refused: use append-arg.`,
		Example: "  clustercfg k3s set-arg kubelet image-gc-high-threshold=70 image-gc-low-threshold=60 -f config.yaml -w",
	}, func(f *k3scfg.File, c k3scfg.Component, earlier []string, arg string) error {
		name, value, err := splitArg(arg)
		if err != nil {
			return err
		}
		// A name that is given twice gets both values.
		if name, adds := strings.CutSuffix(name, "+"); adds || slices.ContainsFunc(earlier, func(a string) bool { return strings.HasPrefix(a, name+"=") }) {
			return f.AppendArg(c, name, value)
		}
		return f.SetArg(c, name, value)
	})
}

func newAppendArg() *cobra.Command {
	return editingArgs(&cobra.Command{
		Use:     "append-arg COMPONENT NAME=VALUE...",
		Short:   "Add values to a component's flags, keeping the program's own",
		Example: "  clustercfg k3s append-arg apiserver enable-admission-plugins=AlwaysPullImages -f config.yaml -w",
	}, func(f *k3scfg.File, c k3scfg.Component, _ []string, arg string) error {
		name, value, err := splitArg(arg)
		if err != nil {
			return err
		}
		return f.AppendArg(c, name, value)
	})
}

func newRemoveArg() *cobra.Command {
	return editingArgs(&cobra.Command{
		Use:     "remove-arg COMPONENT NAME...",
		Short:   "Remove every value of a component's flags",
		Example: "  clustercfg k3s remove-arg kubelet max-pods -f config.yaml -w",
	}, func(f *k3scfg.File, c k3scfg.Component, _ []string, name string) error { return f.RemoveArg(c, name) })
}
