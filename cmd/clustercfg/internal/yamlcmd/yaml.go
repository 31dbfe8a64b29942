// Package yamlcmd holds the "clustercfg yaml" commands.
package yamlcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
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
		newGet(), newSet(), newAppend(), newDelete(), newPatch())
}

// pathAnd accepts the arguments that count accepts, if the first is a path.
func pathAnd(count cobra.PositionalArgs) cobra.PositionalArgs {
	return cobra.MatchAll(count, func(_ *cobra.Command, args []string) error {
		_, err := yamlpath.Parse(args[0])
		return err
	})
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

// open parses src, and returns the file with the chosen document.
func (c *choice) open(src *source.Text) (*yamledit.File, *yamledit.Document, error) {
	f, err := yamledit.Load(src)
	if err != nil {
		return nil, nil, err
	}
	switch docs := f.Documents(); {
	case c.number > len(docs):
		return nil, nil, &errtypes.Finding{
			Reason: errtypes.NotFound, Position: src.At(0, 0),
			Message: fmt.Sprintf("there is no document %d: the file has %d", c.number, len(docs)),
		}
	case c.number > 0:
		return f, docs[c.number-1], nil
	}
	doc, err := f.Document(c.Selector)
	if found := errtypes.FindingsOf(err); len(found) == 1 && found[0].Reason == errtypes.Ambiguous {
		found[0].Message += "; pick one with --kind, --name, --namespace or --document"
		err = found.Err()
	}
	return f, doc, err
}

// An editor holds the flags of a command that edits one document.
type editor struct {
	*cmdkit.Editor
	*choice
}

func newEditor(cmd *cobra.Command) editor {
	return editor{cmdkit.NewEditor(cmd, atomicfile.Options{}), newChoice(cmd)}
}

func (e editor) run(cmd *cobra.Command, edit func(*yamledit.Document) error) error {
	return e.Run(cmd, func(src *source.Text) ([]byte, error) {
		f, doc, err := e.open(src)
		if err == nil {
			err = edit(doc)
		}
		return f.Bytes(), err
	})
}
