// Package kubeadmcmd holds the "clustercfg kubeadm" commands.
package kubeadmcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// New returns the kubeadm command group.
func New() *cobra.Command {
	return cmdkit.Group("kubeadm", "Create, edit and check kubeadm configuration files",
		newNew(), newJoinConfig(), newMigrate(), newUpgrade(), newSetVersion(),
		newAddSAN(), newRemoveSAN(), newSetEndpoint(), newSetGate(), newSetArg(), newAppendArg(), newRemoveArg(),
		newSetVolume(), newSet(), newPatch(), newRepair(), newRenewCert(), newCheck())
}

func newRepair() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Merge keys that appear twice",
		Long: `Merge keys that appear twice.

When a mapping has the same key twice, kubeadm reads only the second. This merges
the two values under the first key, and fails if they contradict each other.`,
		Example: "  clustercfg kubeadm repair -f kubeadm.yaml --diff",
		Args:    cobra.NoArgs,
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return e.run(cmd, (*kubeadmcfg.File).FoldDuplicates) }
	return cmd
}
