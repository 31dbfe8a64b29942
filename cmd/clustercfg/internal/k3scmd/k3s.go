// Package k3scmd holds the "clustercfg k3s" commands.
package k3scmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

// New returns the k3s command.
func New() *cobra.Command {
	return cmdkit.Group("k3s", "Edit and check the config.yaml of k3s and RKE2", newAddSAN(), newRemoveSAN(), newSetArg(), newRemoveArg(), newCheck())
}

// read reads a file together with the other files of its node.
func read(doc *source.Text) (*k3scfg.File, error) {
	if doc.Path() != "" {
		return k3scfg.ReadFile(doc.Path())
	}
	if err := doc.Blank(); err != nil { // The command before the pipe has failed.
		return nil, err
	}
	return k3scfg.Load(doc)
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

// editing makes cmd run an edit, and warn of each finding that the edit brings in.
func editing(cmd *cobra.Command, edit func(f *k3scfg.File, args []string) error) *cobra.Command {
	cmd.Long = strings.TrimSpace(cmd.Short+".\n\n"+cmd.Long) + `

The file may be config.yaml or a drop-in in config.yaml.d. The node's other files
are read too, and an edit that one of them would undo is refused. A running node
must be restarted to take the change.`
	editor, distro := cmdkit.NewEditor(cmd, atomicfile.Options{}), distroFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return editor.Run(cmd, func(doc *source.Text) ([]byte, error) {
			f, err := read(doc)
			if err != nil {
				return nil, err
			}
			opts := k3scfg.CheckOptions{Distro: distro()}
			before := f.Check(opts).Findings
			if err := edit(f, args); err != nil {
				return nil, err
			}
			for _, found := range f.Check(opts).Findings {
				if !slices.ContainsFunc(before, func(old errtypes.Finding) bool { return old.Rule == found.Rule && old.Field == found.Field }) {
					found.Severity = errtypes.Warning
					cmdkit.Warn(cmd, found)
				}
			}
			return f.Bytes(), nil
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
		if string(c) == name || string(c) == "kube-"+name {
			return c, nil
		}
	}
	name, _, _ = strings.Cut(name, "=") // With the arguments swapped, a value would follow.
	return "", cmdkit.Usagef("unknown component %s: use "+components, phrase.Quote(name))
}

const componentHelp = `COMPONENT is apiserver, controller-manager, cloud-controller-manager, scheduler,
etcd, kubelet or kube-proxy. NAME is the flag without its dashes.`

func newSetArg() *cobra.Command {
	return editing(&cobra.Command{
		Use:     "set-arg COMPONENT NAME=VALUE",
		Short:   "Set a component's flag, replacing its values",
		Long:    componentHelp,
		Example: "  clustercfg k3s set-arg kubelet max-pods=200 -f config.yaml -w",
		Args:    cobra.ExactArgs(2),
	}, func(f *k3scfg.File, args []string) error {
		c, err := parseComponent(args[0])
		if err != nil {
			return err
		}
		name, value, ok := strings.Cut(args[1], "=")
		if !ok {
			return cmdkit.Usagef("give the flag as NAME=VALUE, such as max-pods=200")
		}
		return f.SetArg(c, name, value)
	})
}

func newRemoveArg() *cobra.Command {
	return editing(&cobra.Command{
		Use:     "remove-arg COMPONENT NAME",
		Short:   "Remove every value of a component's flag",
		Long:    componentHelp,
		Example: "  clustercfg k3s remove-arg kubelet max-pods -f config.yaml -w",
		Args:    cobra.ExactArgs(2),
	}, func(f *k3scfg.File, args []string) error {
		c, err := parseComponent(args[0])
		if err != nil {
			return err
		}
		return f.RemoveArg(c, args[1])
	})
}
