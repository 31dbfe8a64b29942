package containerdcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Report what stops Kubernetes, and what containerd ignores",
		Example: "  clustercfg containerd check -f /etc/containerd/config.toml",
		Args:    cobra.NoArgs,
	}
	c := checkkit.New(cmd).WithFiles(cmd).WithFixes(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return c.RunFiles(cmd, checker.Containerd) }
	return cmd
}
