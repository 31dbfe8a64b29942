package k3scmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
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
	checker, distro := cmdkit.NewChecker(cmd), distroFlag(cmd)
	version := cmd.Flags().String("kubernetes", "", "check the components' arguments for Kubernetes `VERSION`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *version != "" && cluster.ReleaseOf(*version) == 0 {
			return cmdkit.Usagef("--kubernetes needs a version such as 1.34")
		}
		opts := k3scfg.CheckOptions{Distro: distro(), Kubernetes: *version}
		reported := map[string]bool{} // Two of the files may be of one node.
		return checker.Run(cmd, func(doc *source.Text) (errtypes.Report, error) {
			f, err := read(doc)
			if err != nil {
				return errtypes.Report{}, err
			}
			report := f.Check(opts)
			opts.Peers = append(opts.Peers, f)
			report.Findings = slices.DeleteFunc(report.Findings, func(found errtypes.Finding) bool {
				again := reported[found.String()]
				reported[found.String()] = true
				return again
			})
			return report, nil
		})
	}
	return cmd
}
