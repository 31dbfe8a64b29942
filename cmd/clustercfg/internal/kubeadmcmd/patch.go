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
the tool kind writes one. A patch that matches no document is an error.

A merge patch keeps what it does not name: flags, gates, volumes, variables, SANs
and taints are merged. A patch that would drop items of another list is refused.`,
		Example: `  clustercfg kubeadm patch audit.yaml -f kubeadm.yaml --diff
  echo '[{"op": "remove", "path": "/discovery/bootstrapToken"}]' |
    clustercfg kubeadm patch - --kind JoinConfiguration -f kubeadm.yaml -w`,
		Args: cobra.ExactArgs(1),
	}
	e := newEditor(cmd)
	e.createHint = "--create with --kind adds the document"
	var opts kubeadmcfg.PatchOptions
	cmd.Flags().StringVar((*string)(&opts.Kind), "kind", "", "apply a patch that names no kind to the document of this `KIND`")
	cmd.Flags().BoolVar(&opts.ReplaceLists, "replace-lists", false, "let a list in the patch take the place of the whole list")
	cmd.Flags().BoolVar(&opts.MergeByName, "merge-by-name", false, "with --replace-lists, still merge flags, volumes and environment variables")
	cmd.Flags().BoolVar(&opts.SkipUnmatched, "skip-unmatched", false, "warn of a patch that matches no document, instead of failing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case args[0] == "-" && e.Path == "-":
			return cmdkit.Usagef("the patch and the file cannot both come from standard input")
		case e.Create && opts.Kind == "":
			return cmdkit.Usagef("--create needs --kind")
		}
		patch, err := cmdkit.Open(cmd, args[0])
		if err != nil {
			return err
		}
		opts.Name = patch.Name()
		return e.run(cmd, func(k *kubeadmcfg.File) (err error) {
			e.warnings, err = k.Patch(patch.Bytes(), opts)
			return err
		}, opts.Kind)
	}
	return cmd
}
