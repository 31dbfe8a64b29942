package kubeadmcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Report what kubeadm or a component would refuse, ignore or misread",
		Long: `Report what kubeadm or a component would refuse, ignore or misread.

Besides kubeadm's own fields, this checks each component's flags, feature gates
and config for the file's kubernetesVersion, and that the settings fit together.
Before an upgrade, give the next release as --kubeadm-version.

What could not be checked is listed on standard error.`,
		Example: `  clustercfg kubeadm check -f kubeadm.yaml
  clustercfg kubeadm check -f kubeadm.yaml --kubeadm-version 1.37 --json`,
		Args: cobra.NoArgs,
	}
	checker := cmdkit.NewChecker(cmd)
	var opts kubeadmcfg.CheckOptions
	cmd.Flags().StringVar(&opts.KubeadmVersion, "kubeadm-version", "",
		"check for kubeadm and components of `VERSION` instead of the file's kubernetesVersion")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return checker.Run(cmd, func(doc *source.Text) (errtypes.Report, error) {
			k, err := kubeadmcfg.Load(doc)
			if err != nil {
				return errtypes.Report{}, err
			}
			report := k.Check(opts)
			if fs := report.Findings; len(fs) == 1 && fs[0].Field == "KubeadmVersion" && fs[0].Line == 0 {
				return errtypes.Report{}, cmdkit.Usagef("--kubeadm-version needs a version such as 1.34")
			}
			return report, nil
		})
	}
	return cmd
}
