package yamlcmd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

func newPatch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch FILE",
		Short: "Apply a merge patch or a JSON patch",
		Long: `Apply a merge patch or a JSON patch, written in YAML or JSON.

A mapping is a merge patch (RFC 7386): null removes a field, and a list replaces
the whole list. If it has a kind, then its kind, name and namespace pick the
document, unless a flag does. A list is a JSON patch (RFC 6902).

Unlike "kubectl patch", it does not merge containers and other lists by name. A
warning says which named items, or which of their fields, a replaced list loses.`,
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
		root, n := rootOf(patch)
		if *e.choice == (choice{}) && n.Get("kind").Text() != "" {
			e.Selector = yamledit.Selector{
				Kind: n.Get("kind").Text(), Name: n.Get("metadata", "name").Text(), Namespace: n.Get("metadata", "namespace").Text(),
			}
		}
		var warnings errtypes.Findings
		err = e.run(cmd, func(doc *yamledit.Document) error {
			if n.Kind() == yamltree.KindSequence {
				return doc.JSONPatch(patch.Reader())
			}
			if n != nil {
				warnings = losses(doc, root, "")
			}
			return doc.MergePatch(patch.Reader())
		})
		if err != nil {
			return err
		}
		for _, f := range warnings {
			cmdkit.Warn(cmd, f)
		}
		return nil
	}
	return cmd
}

// rootOf returns a patch's only document. If there is no such document, the node is
// nil, and applying the patch will say why.
func rootOf(patch *source.Text) (yamltree.Place, *yamltree.Node) {
	stream, err := yamltree.Parse(patch, yamltree.Options{Manifest: true, Patch: true})
	if err != nil {
		return yamltree.Place{}, nil
	}
	docs := slices.DeleteFunc(stream.Documents(), func(doc yamltree.Place) bool { return doc.Node().Kind() == yamltree.KindNull })
	if len(docs) != 1 {
		return yamltree.Place{}, nil
	}
	return docs[0], docs[0].Node()
}

// losses returns a warning for each list of named items that a merge patch replaces
// with less than it had. patch is the part of the patch that applies at path.
func losses(doc *yamledit.Document, patch yamltree.Place, path string) errtypes.Findings {
	var warnings errtypes.Findings
	for key := range patch.Node().Fields() {
		warnings = append(warnings, losses(doc, patch.Key(key), fmt.Sprintf("%s[%q]", path, key))...)
	}
	if patch.Node().Kind() != yamltree.KindSequence || patch.Node().Len() == 0 {
		return warnings
	}
	var old []map[string]json.RawMessage
	if list, err := doc.Get(path); err != nil || list.Decode(&old) != nil {
		return nil
	}
	kept := map[string]*yamltree.Node{}
	for _, item := range patch.Node().Items() {
		kept[item.Get("name").Text()] = item
	}
	var lost []string
	for _, item := range old {
		var name string
		if json.Unmarshal(item["name"], &name) != nil {
			continue
		}
		if kept[name] == nil {
			lost = append(lost, phrase.Quote(name))
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(item)) {
			if kept[name].Get(key) == nil {
				lost = append(lost, phrase.Quote(key)+" of "+phrase.Quote(name))
			}
		}
	}
	if lost == nil {
		return nil
	}
	return errtypes.Findings{*patch.Finding(errtypes.Conflict, "the patch replaces the whole list, and so drops "+phrase.List(lost, 10),
		`to change one item, use "clustercfg yaml set" with a path such as containers[name=app].image`)}
}
