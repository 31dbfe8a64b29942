// Package yamlcmd holds the "clustercfg yaml" commands.
package yamlcmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

const pathHelp = `

PATH is one of these, or several in a row:
  spec.replicas                     keys, with dots between them
  containers[0]  containers[-1]     a list item, counted from the start or the end
  containers[name=app]              the one item whose name is app
  certSANs[=a.example]              the one item that is a.example
  labels["app.kubernetes.io/name"]  a key that has dots
  .                                 the whole document
Put a path with brackets in single quotes, to keep it from the shell.`

// New returns the yaml command.
func New() *cobra.Command {
	return cmdkit.Group("yaml", "Read and edit any YAML or JSON file by path",
		newGet(), newSet(), newAppend(), newDelete(), newPatch(), newAddDocument(), newRemoveDocument())
}

// paths accepts the arguments if each is a path.
func paths(_ *cobra.Command, args []string) error {
	for _, path := range args {
		if _, err := yamlpath.Parse(path); err != nil {
			return err
		}
	}
	return nil
}

// A choice holds the flags that pick a document.
type choice struct {
	yamledit.Selector
	number int
}

func newChoice(cmd *cobra.Command) *choice {
	c := &choice{}
	cmd.Flags().StringVar(&c.Kind, "kind", "", "pick the document of this `KIND`")
	cmd.Flags().StringVar(&c.Name, "name", "", "pick the document whose metadata.name is `NAME`")
	cmd.Flags().StringVar(&c.Namespace, "namespace", "", "pick the document whose metadata.namespace is `NAMESPACE`")
	cmd.Flags().IntVar(&c.number, "document", 0, "pick document `N`, counted from 1 without the empty ones")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		switch numbered := cmd.Flags().Changed("document"); {
		case numbered && c.number < 1:
			return cmdkit.Usagef("--document counts from 1")
		case numbered && c.Selector != yamledit.Selector{}:
			return cmdkit.Usagef("--document cannot be combined with --kind, --name or --namespace")
		}
		return nil
	}
	return c
}

// document returns the chosen document of f.
func (c *choice) document(f *yamledit.File) (*yamledit.Document, error) {
	if c.number == 0 {
		return f.Document(c.Selector)
	}
	docs := f.Documents()
	if c.number > len(docs) {
		return nil, yamltree.RuleNotFound.Finding(fmt.Sprintf("there is no document %d: the file has %d", c.number, len(docs)), "")
	}
	return docs[c.number-1], nil
}

// withFlags names the flags that get past an error, if there are any.
func withFlags(err error) error {
	found := errtypes.FindingsOf(err)
	switch {
	case len(found) != 1:
		return err
	case found[0].Reason == errtypes.Ambiguous && found[0].Line == 0:
		found[0].Message += "; pick one with --kind, --name, --namespace or --document"
	case found[0].Reason == errtypes.SharedAnchor && len(found[0].Related) > 0:
		found[0].Hint = "give --shared to change the value for all that use it, or write it out where it is aliased"
	default:
		return err
	}
	return found.Err()
}

// An editor holds the flags of a command that edits a file.
type editor struct {
	*cmdkit.Edit
	shared bool
}

func (e *editor) run(cmd *cobra.Command, edit func(*yamledit.File) error) error {
	return e.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
		opts := yamledit.EditOptions{Force: e.Force, Strict: e.Strict, Create: e.Create, Shared: e.shared}
		return yamledit.EditIn(ctx, store, opts, func(f *yamledit.File) error {
			// This rewrites the text once, however many paths there are. EditIn judges the result.
			_, err := f.Edit(yamledit.EditOptions{Force: true, Create: true}, edit)
			return withFlags(err)
		})
	})
}

// A documentEditor holds the flags of a command that edits the values of one document.
type documentEditor struct {
	editor
	*choice
}

func newDocumentEditor(cmd *cobra.Command) *documentEditor {
	e := &documentEditor{editor{Edit: cmdkit.NewEdit(cmd)}, newChoice(cmd)}
	cmd.Flags().BoolVar(&e.shared, "shared", false, "change an anchored value for all that use it")
	return e
}

func (e *documentEditor) edit(cmd *cobra.Command, edit func(*yamledit.Document) error) error {
	return e.run(cmd, func(f *yamledit.File) error {
		doc, err := e.document(f)
		if err != nil {
			return err
		}
		return edit(doc)
	})
}
