package yamlcmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/yamledit"
)

func newPatch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch FILE",
		Short: "Apply a merge patch or a JSON patch",
		Long: `Apply a merge patch or a JSON patch, written in YAML or JSON.

A mapping is a merge patch (RFC 7386): null removes a field, and a list replaces
the whole list. If it has a kind, then its kind, name and namespace pick the
document, unless a flag does. A list is a JSON patch (RFC 6902).`,
		Example: `  clustercfg yaml patch prod.yaml -f values.yaml --diff
  echo '[{"op": "remove", "path": "/spec/replicas"}]' |
    clustercfg yaml patch - --kind Deployment -f all.yaml -w`,
		Args: cobra.ExactArgs(1),
	}
	e := newEditor(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == cmdkit.Stdin && e.Path == cmdkit.Stdin {
			return cmdkit.Usagef("the patch and the file cannot both come from standard input")
		}
		patch, err := cmdkit.Open(cmd, args[0])
		if err != nil {
			return err
		}
		isList, target := inspect(patch)
		if *e.choice == (choice{}) && target.Kind != "" {
			e.Selector = target
		}
		return e.run(cmd, func(doc *yamledit.Document) error {
			if isList {
				return doc.JSONPatch(patch.Reader())
			}
			return doc.MergePatch(patch.Reader())
		})
	}
	return cmd
}

// inspect reports whether a patch is a list, and which object it names. If the
// patch cannot be read, applying it will say why.
func inspect(patch *source.Source) (isList bool, target yamledit.Selector) {
	stream, err := yamltree.Parse(patch, yamltree.Options{Manifest: true, Patch: true})
	if err != nil {
		return false, target
	}
	docs := slices.DeleteFunc(stream.Documents(), func(doc yamltree.Place) bool { return doc.Node().Kind() == yamltree.KindNull })
	if len(docs) != 1 {
		return false, target
	}
	n := docs[0].Node()
	return n.Kind() == yamltree.KindSequence, yamledit.Selector{
		Kind: n.Get("kind").Text(), Name: n.Get("metadata", "name").Text(), Namespace: n.Get("metadata", "namespace").Text(),
	}
}
