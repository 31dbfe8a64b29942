// Package checkcmd holds the commands "clustercfg check", which checks whole
// folders and streams, and "clustercfg rules".
package checkcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/sgcmd"
)

// New returns the check command.
func New() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Find and check cluster configs in folders, files and standard input",
		Long: `Find and check cluster configs in folders, files and standard input.

Documents are found by their content, also inside ConfigMaps and in the output of
helm template, kustomize and kubectl get. Each is checked, and those in
one folder or stream are compared with each other. "-" is standard input, and the
default is the working directory. Files that git ignores are passed over.

The summary on standard error says what was checked, and what was not and why.
To accept a finding, put "# clustercfg:ignore RULE" on its line or above it.
A .clustercfg.yaml can hold suppressions and the defaults of these flags.`,
		Example: `  clustercfg check
  helm template ./chart | clustercfg check -
  clustercfg check clusters/prod --kubernetes 1.34      # what would an upgrade break?
  clustercfg check --strict --format github
  clustercfg check --list                               # what was found, and what was read?
  clustercfg check --kubeadm kubeadm.yaml --kubeconfig admin.conf --cert apiserver.crt \
      --sg groups.json --role control-plane=demo-cp --role worker=demo-node --vpc-cidr 10.40.0.0/16`,
		Args: cobra.ArbitraryArgs,
	}
	set := cmd.Flags()
	set.SortFlags = false
	c := checkkit.New(cmd).WithFixes(cmd).WithList(cmd)
	set.StringVar(&c.Kubernetes, "kubernetes", "", "check for this Kubernetes `VERSION`, and not the one that the documents name")
	set.StringVar(&c.CoreDNS, "coredns", "", "check for this `VERSION` or image of CoreDNS, and not the one that runs the Corefile")
	set.StringSliceVar(&c.Plugins, "plugin", nil, "allow the external CoreDNS plugin `NAME`; may be repeated")
	set.StringVar((*string)(&c.Distro), "distro", "", "the cluster's `DISTRO`, such as kubeadm, k3s or rke2")
	set.StringVar((*string)(&c.CNI), "cni", "", "the cluster's `CNI`, such as flannel or cilium")
	set.StringVar(&c.Root, "root", "", "read the files that documents name, with `DIR` standing for /")
	files := []struct {
		flag, usage string
		format      checker.Format
	}{
		{"kubeadm", "the cluster's kubeadm config `FILE`", checker.Kubeadm},
		{"kubeconfig", "a kubeconfig `FILE` of the cluster", checker.Kubeconfig},
		{"cert", "the API server's certificate, as a PEM `FILE`", checker.Certificate},
		{"corefile", "the cluster's or the node-local Corefile `FILE`", checker.Corefile},
	}
	for _, file := range files {
		set.String(file.flag, "", file.usage)
	}
	set.StringVar(&c.Context, "context", "", "the kubeconfig `CONTEXT` of the cluster (default: the current one)")
	network := sgcmd.NewNetwork(cmd)

	add := func(paths []string) error {
		for _, file := range files {
			if flag := set.Lookup(file.flag); flag.Changed {
				if err := c.Add(cmd, flag.Value.String(), checker.Input{Format: file.format}); err != nil {
					return err
				}
			}
		}
		if err := network.AddTo(cmd, c); err != nil {
			return err
		}
		switch c.OneCluster = len(c.Inputs) > 0; {
		case len(paths) > 0:
		case !c.OneCluster:
			paths = []string{"."}
		case set.Changed("context") && !set.Changed("kubeconfig"):
			return cmdkit.Usagef("--context needs --kubeconfig FILE")
		case set.Changed("role") && !set.Changed("sg"):
			return cmdkit.Usagef("--role needs --sg FILE")
		}
		for _, path := range paths {
			if err := c.Add(cmd, path, checker.Input{}); err != nil {
				return err
			}
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := add(paths); err != nil {
			return c.Report(cmd, err)
		}
		return c.Run(cmd)
	}
	return cmd
}
