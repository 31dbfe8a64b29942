package kubeconfigcmd

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find what would stop kubectl from connecting",
		Long: `Find what would stop kubectl from connecting, such as an expired certificate,
a key of another certificate or a misspelled field, and entries that nothing uses.

It uses the clock, and reads the certificate, key and token files that the
kubeconfig names. It contacts no server and runs no plugin.`,
		Example: `  clustercfg kubeconfig check -f admin.conf
  clustercfg kubeconfig check --context lab`,
		Args: cobra.NoArgs,
	}
	c := checkkit.New(cmd).WithFiles(cmd).WithFixes(cmd)
	cmd.Flags().StringVar(&c.Context, "context", "", "check only `CONTEXT`, with its cluster and user")
	completeFlags(cmd, contextKind)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c.Kubeconfigs.OnlyContext = c.Context != ""
		if len(c.Paths) == 0 && c.Key == "" {
			c.Paths, c.Kubeconfigs.List, c.OneCluster = existing(listPaths()), true, true
		}
		return c.RunFiles(cmd, checker.Kubeconfig)
	}
	return cmd
}

// existing leaves out the files that kubectl passes over because they are missing,
// unless all are.
func existing(paths []string) []string {
	found := slices.DeleteFunc(slices.Clone(paths), isMissing)
	if len(found) == 0 {
		return paths
	}
	return found
}

func isMissing(path string) bool {
	path, _ = cmdkit.Expand(path) // A path that cannot be expanded names no file.
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
