package kubeadmcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func newPatch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch FILE",
		Short: "Apply merge patches and JSON patches",
		Long: `Apply merge patches and JSON patches.

Each document of FILE is a merge patch (RFC 7386) with a kind, a list of JSON
patch operations (RFC 6902), or a mapping of kind, group, version and patch, as
kind writes one. A patch that matches no document is an error.`,
		Example: `  clustercfg kubeadm patch audit.yaml -f kubeadm.yaml --diff
  echo '[{"op": "remove", "path": "/discovery/bootstrapToken"}]' |
    clustercfg kubeadm patch - --kind JoinConfiguration -f kubeadm.yaml -w`,
		Args: cobra.ExactArgs(1),
	}
	e := newCreatingEditor(cmd)
	kind := cmd.Flags().String("kind", "", "apply a patch that names no kind to the document of this `KIND`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case args[0] == "-" && e.Path == "-":
			return cmdkit.Usagef("the patch and the file cannot both come from standard input")
		case e.create && *kind == "":
			return cmdkit.Usagef("--create needs --kind")
		}
		patch, err := cmdkit.Open(cmd, args[0])
		if err != nil {
			return err
		}
		opts := kubeadmcfg.PatchOptions{Kind: kubeadmcfg.Kind(*kind), Name: patch.Name()}
		return e.run(cmd, func(k *kubeadmcfg.File) error { return k.Patch(patch.Text(), opts) }, opts.Kind)
	}
	return cmd
}
