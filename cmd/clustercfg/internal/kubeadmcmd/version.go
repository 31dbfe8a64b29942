package kubeadmcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newSetVersion() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-version VERSION",
		Short: "Set kubernetesVersion, and nothing else",
		Long: `Set kubernetesVersion, and nothing else.

VERSION is a full version, such as v1.34.3. To adapt the rest of the file to a
newer release as well, use "clustercfg kubeadm upgrade".`,
		Example: "  clustercfg kubeadm set-version v1.34.3 -f kubeadm.yaml -w",
		Args:    cobra.ExactArgs(1),
	}
	e := newCreatingEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.run(cmd, func(k *kubeadmcfg.File) error { return k.SetKubernetesVersion(args[0]) }, kubeadmcfg.ClusterConfiguration)
	}
	return cmd
}

func newMigrate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Convert the file from v1beta3 to v1beta4, keeping its comments",
		Long: `Convert the file from v1beta3 to v1beta4, keeping its comments.

kubeadm reads v1beta4 from Kubernetes 1.31. Unlike "kubeadm config migrate", this
keeps the order of the fields and all other documents, and adds no default.
kubernetesVersion stays as it is.`,
		Example: "  clustercfg kubeadm migrate -f kubeadm.yaml --diff",
		Args:    cobra.NoArgs,
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return e.runMigration(cmd, (*kubeadmcfg.File).Migrate) }
	return cmd
}

// runMigration runs an edit that may add an InitConfiguration to hold a timeout.
func (e *editor) runMigration(cmd *cobra.Command, edit func(*kubeadmcfg.File) error) error {
	return e.run(cmd, func(k *kubeadmcfg.File) error {
		documents := len(k.Kinds())
		timeout, _ := k.Get(kubeadmcfg.ClusterConfiguration, "apiServer.timeoutForControlPlane")
		switch err := edit(k); {
		case err != nil || len(k.Kinds()) == documents:
			return err
		case e.inCluster():
			return &errtypes.Finding{
				Reason: errtypes.Unsupported, Field: timeout.Field, Position: timeout.Position,
				Message: "v1beta4 has this timeout in the InitConfiguration, which the ConfigMap cannot hold",
				Hint:    "remove it here, and set timeouts.controlPlaneComponentHealthCheck in the files for init and join",
			}
		}
		e.notef("an InitConfiguration was added, because v1beta4 has %s there", timeout.Field)
		return nil
	})
}

// noteVersion says which version was written for a release such as "1.34".
func (r *reporter) noteVersion(k *kubeadmcfg.File, given string) {
	if written, err := k.KubernetesVersion(); err == nil && written.Value != "v"+strings.TrimPrefix(given, "v") {
		r.notef("kubernetesVersion is %s. For a later patch release, give the full version", written.Value)
	}
}
