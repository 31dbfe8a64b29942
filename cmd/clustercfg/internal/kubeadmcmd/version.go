package kubeadmcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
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
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.runEither(cmd, func(k config) error { return k.SetKubernetesVersion(args[0]) }, kubeadmcfg.ClusterConfiguration)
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
kubernetesVersion stays as it is, so a file for 1.29 or earlier needs "upgrade".`,
		Example: "  clustercfg kubeadm migrate -f kubeadm.yaml --diff",
		Args:    cobra.NoArgs,
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return e.run(cmd, func(k *kubeadmcfg.File) error { return e.migrating(k, k.Migrate) })
	}
	return cmd
}

func newUpgrade() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade --to VERSION",
		Short: "Prepare the file for a later Kubernetes version",
		Long: `Prepare the file for a later Kubernetes version.

This sets kubernetesVersion, and from 1.31 converts the file to v1beta4. It removes
or renames the flags, feature gates and admission plugins that the release no
longer has, where the cluster behaves the same afterwards. Each such change is
listed on standard error.

If a change of behaviour cannot be avoided, it lists those places, and changes
nothing.

Only the file is changed. The cluster must be upgraded with "kubeadm upgrade", one
minor release at a time.`,
		Example: "  clustercfg kubeadm upgrade --to v1.34.3 -f kubeadm.yaml --diff",
		Args:    cobra.NoArgs,
	}
	e := newEditor(cmd)
	to := cmd.Flags().String("to", "", "the Kubernetes `VERSION`, such as v1.34.3")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *to == "" {
			return cmdkit.Usagef("give the Kubernetes version with --to, such as v1.34.3")
		}
		return e.runEither(cmd, func(k config) error {
			upgrade := func() (err error) {
				e.warnings, err = k.Upgrade(*to)
				return err
			}
			own, _ := k.(*kubeadmcfg.File) // A nil File has no documents and no version.
			if err := e.migrating(own, upgrade); err != nil || !k.Changed() {
				return err
			}
			e.noteVersion(own, *to)
			e.noteWorkers(k)
			how := `with "kubeadm upgrade"`
			if isClusterAPI(k) {
				how = "by applying it"
			}
			e.notef("this changes only the file. Upgrade a running cluster %s, one minor release at a time", how)
			return nil
		}, kubeadmcfg.ClusterConfiguration)
	}
	return cmd
}

// migrating runs an edit that may add an InitConfiguration to hold a timeout.
func (e *editor) migrating(k *kubeadmcfg.File, edit func() error) error {
	documents := len(k.Kinds())
	if err := edit(); err != nil || len(k.Kinds()) == documents {
		return err
	}
	e.notef("an InitConfiguration was added, because v1beta4 has apiServer.timeoutForControlPlane there")
	return nil
}

// noteVersion says which version was written for a release such as "1.34".
func (e *editor) noteVersion(k *kubeadmcfg.File, given string) {
	if written, err := k.KubernetesVersion(); err == nil && written.Value != "v"+strings.TrimPrefix(given, "v") {
		e.notef("the version was written as %s. For a later patch release, give the full version", written.Value)
	}
}
