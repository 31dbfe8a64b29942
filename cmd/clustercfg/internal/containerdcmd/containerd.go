// Package containerdcmd holds the commands for containerd's config.toml.
package containerdcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/source"
)

// New returns the command "containerd".
func New() *cobra.Command {
	return cmdkit.Group("containerd", "Edit and check containerd's config.toml", newSetCgroupDriver(), newCheck())
}

func newSetCgroupDriver() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-cgroup-driver systemd|cgroupfs",
		Short: "Set the cgroup driver, which must be the kubelet's",
		Long: `Set the cgroup driver, which must be the kubelet's.

It sets SystemdCgroup for each runtime that takes runc's options, under the
section that the file's version of config has. Restart containerd afterwards.`,
		Example:   "  clustercfg containerd set-cgroup-driver systemd -f /etc/containerd/config.toml -w",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{containerdcfg.Systemd, containerdcfg.Cgroupfs},
	}
	e := cmdkit.NewEdit(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
			opts := containerdcfg.EditOptions{Force: e.Force, Strict: e.Strict, Create: e.Create}
			return containerdcfg.EditIn(ctx, store, opts, func(f *containerdcfg.File) error { return f.SetCgroupDriver(args[0]) })
		})
	}
	return cmd
}
