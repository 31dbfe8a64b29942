package k3scmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Report what k3s or RKE2 would refuse, ignore or misread",
		Long: `Report what k3s or RKE2 would refuse, ignore or misread.

Each file is read with its drop-ins in config.yaml.d. Several files are taken for
the nodes of one cluster, whose servers must agree on some settings.

What could not be checked is listed on standard error.`,
		Example: `  clustercfg k3s check -f /etc/rancher/k3s/config.yaml
  clustercfg k3s check --rke2 --kubernetes 1.34 -f server1.yaml -f server2.yaml`,
		Args: cobra.NoArgs,
	}
	c, distro := checkkit.New(cmd).WithFiles(cmd).WithFixes(cmd), distroFlag(cmd)
	cmd.Flags().StringVar(&c.Kubernetes, "kubernetes", "", "check the components' arguments for Kubernetes `VERSION`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c.Distro, c.OneCluster = distro(), true
		return c.RunFiles(cmd, checker.K3s)
	}
	return cmd
}
