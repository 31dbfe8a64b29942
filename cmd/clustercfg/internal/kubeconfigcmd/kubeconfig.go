// Package kubeconfigcmd is the "clustercfg kubeconfig" group of commands.
package kubeconfigcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
)

// New returns the group.
func New() *cobra.Command {
	group := cmdkit.Group("kubeconfig", "Edit, list, merge, issue and check kubeconfigs",
		newSetServer(), newSetHost(), newMerge(), newRename(), newRemove(), newPrune(), newUse(), newSetNamespace(),
		newList(), newExtract(), newIssue(), newCheck())
	group.Long = `Edit, list, merge, issue and check kubeconfigs. An edit changes only what it is asked to.

Without -f, the commands read the files in KUBECONFIG, or ~/.kube/config, as
kubectl does. An edit then needs -w or --diff.`
	return group
}
