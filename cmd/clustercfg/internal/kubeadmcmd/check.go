package kubeadmcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Report what kubeadm or a component would refuse, ignore or misread",
		Long: `Report what kubeadm or a component would refuse, ignore or misread.

Besides kubeadm's own fields, this checks each component's flags, feature gates
and config for the file's kubernetesVersion, and that the settings fit together.
Before an upgrade, give the next release as --kubernetes.

What could not be checked is listed on standard error.`,
		Example: `  clustercfg kubeadm check -f kubeadm.yaml
  clustercfg kubeadm check -f kubeadm.yaml --kubernetes 1.37 --json`,
		Args: cobra.NoArgs,
	}
	c := checkkit.New(cmd).WithFiles(cmd).WithFixes(cmd)
	cmd.Flags().StringVar(&c.Kubernetes, "kubernetes", "", "check for kubeadm and components of `VERSION` instead of the file's kubernetesVersion")
	cmd.Flags().StringVar(&c.Kubernetes, "kubeadm-version", "", "the same as --kubernetes `VERSION`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return c.RunFiles(cmd, checker.Kubeadm) }
	return cmd
}
