package yamlcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/yamledit"
)

func newPatch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch FILE",
		Short: "Apply a merge patch or a JSON patch",
		Long: `Apply a merge patch or a JSON patch, written in YAML or JSON.

A mapping is a merge patch (RFC 7386): null removes a field, and a list replaces
the whole list. If it has a kind, then its kind, name and namespace pick the
document. A list is a JSON patch (RFC 6902).

Unlike "kubectl patch", it does not merge containers and other lists by name. A
list that would drop items or their fields is refused, unless you give --force.`,
		Example: `  clustercfg yaml patch prod.yaml -f values.yaml --diff
  echo '[{"op": "remove", "path": "/spec/replicas"}]' |
    clustercfg yaml patch - --kind Deployment -f all.yaml -w`,
		Args: cobra.ExactArgs(1),
	}
	e := newDocumentEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		patch, err := cmdkit.Open(cmd, args[0])
		switch {
		case err != nil:
			return err
		case *e.choice == choice{}:
			return e.run(cmd, func(f *yamledit.File) error { return f.Patch(patch) })
		}
		return e.edit(cmd, func(doc *yamledit.Document) error { return doc.Patch(patch) })
	}
	return cmd
}
