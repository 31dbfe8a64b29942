// Package kubeadmcmd holds the "clustercfg kubeadm" commands.
package kubeadmcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// New returns the kubeadm command group.
func New() *cobra.Command {
	return cmdkit.Group("kubeadm", "Edit and check kubeadm configuration files",
		newAddSAN(), newSetEndpoint(), newSetGate(), newSetArg(), newAppendArg(), newRemoveArg(),
		newPatch(), newRepair(), newCheck())
}

// An editor runs an edit of a kubeadm file.
type editor struct {
	*cmdkit.Editor
	create bool
}

func newEditor(cmd *cobra.Command) *editor {
	return &editor{Editor: cmdkit.NewEditor(cmd, atomicfile.Options{})}
}

// newCreatingEditor also gives cmd the flag --create.
func newCreatingEditor(cmd *cobra.Command) *editor {
	e := newEditor(cmd)
	cmd.Flags().BoolVar(&e.create, "create", false, "add the document to be edited if the file lacks it")
	return e
}

// inCluster reports whether the input is the cluster's kubeadm-config ConfigMap.
func (e *editor) inCluster() bool { return e.Key == string(kubeadmcfg.ClusterConfiguration) }

// run edits the file. With --create, it first adds the documents that are needed.
func (e *editor) run(cmd *cobra.Command, edit func(*kubeadmcfg.File) error, needed ...kubeadmcfg.Kind) error {
	if e.create && e.inCluster() {
		return cmdkit.Usagef("--create cannot be combined with --key %s, which holds one document", e.Key)
	}
	return e.Run(cmd, func(doc *source.Source) ([]byte, error) {
		k, err := kubeadmcfg.Read(doc.Reader())
		if err != nil {
			return nil, err
		}
		if e.create {
			if err := k.AddDocuments(needed...); err != nil {
				return nil, err
			}
		}
		if err := edit(k); err != nil {
			return nil, err
		}
		return k.Bytes(), nil
	})
}

func newRepair() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Fold duplicated keys into one",
		Long: `Fold duplicated keys into one.

Of two equal keys, kubeadm reads only the later. This joins their values, and
refuses where they disagree.`,
		Example: "  clustercfg kubeadm repair -f kubeadm.yaml --diff",
		Args:    cobra.NoArgs,
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return e.run(cmd, (*kubeadmcfg.File).FoldDuplicates) }
	return cmd
}
