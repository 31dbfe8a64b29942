// Clustercfg edits and checks cluster configuration from shell scripts. Run
// "clustercfg --help" for its commands.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/containerdcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/corefilecmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/durationcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/k3scmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeadmcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeconfigcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/namecmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/refcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/sgcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/yamlcmd"
)

func main() {
	os.Exit(cmdkit.Main(root()))
}

func root() *cobra.Command {
	return cmdkit.Root(
		checkcmd.New(),
		checkcmd.NewRules(),
		checkcmd.NewSchema(),
		containerdcmd.New(),
		corefilecmd.New(),
		durationcmd.New(),
		k3scmd.New(),
		kubeadmcmd.New(),
		kubeconfigcmd.New(),
		namecmd.New(),
		refcmd.New(),
		sgcmd.New(),
		yamlcmd.New(),
	)
}
