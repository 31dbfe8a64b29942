// Package cli assembles the clustercfg command line from its command groups.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/internal/cli/checkcmd"
	"github.com/clustercfg/clustercfg/internal/cli/cmdkit"
	"github.com/clustercfg/clustercfg/internal/cli/corefilecmd"
	"github.com/clustercfg/clustercfg/internal/cli/durationcmd"
	"github.com/clustercfg/clustercfg/internal/cli/kubeadmcmd"
	"github.com/clustercfg/clustercfg/internal/cli/kubeconfigcmd"
	"github.com/clustercfg/clustercfg/internal/cli/namecmd"
	"github.com/clustercfg/clustercfg/internal/cli/refcmd"
	"github.com/clustercfg/clustercfg/internal/cli/sgcmd"
)

// New returns the clustercfg command.
func New() *cobra.Command {
	return cmdkit.Root(
		checkcmd.New(),
		corefilecmd.New(),
		durationcmd.New(),
		kubeadmcmd.New(),
		kubeconfigcmd.New(),
		namecmd.New(),
		refcmd.New(),
		sgcmd.New(),
	)
}
