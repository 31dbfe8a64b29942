package yamlcmd

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/yamledit"
)

const valueHelp = `
VALUE is a string, unless it is true, false, null, a number that reads back as it
was typed (3 or 1.5, but not 1.30 or 0644), or a list or mapping in brackets.
Give --string or --yaml to choose. Put -- before a VALUE that starts
with a dash.`

func newSet() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set PATH VALUE",
		Short: "Set the value at a path",
		Long: `Set the value at a path, and create the mappings above it that are missing.

A string stays a string, and a number or boolean stays one if VALUE can be read
as one. In a Kubernetes object, a label, an annotation, a nodeSelector's value and
the data of a ConfigMap or Secret are strings. In any other case,` + valueHelp + pathHelp,
		Example: `  clustercfg yaml set spec.replicas 3 --kind Deployment -f all.yaml -w
  clustercfg yaml set resources.limits '{cpu: 500m, memory: 1Gi}' -f values.yaml --diff`,
		Args: pathAnd(cobra.ExactArgs(2)),
	}
	e, types := newEditor(cmd), newTyping(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := types.check(); err != nil {
			return err
		}
		return e.run(cmd, func(doc *yamledit.Document) error {
			if !types.asYAML {
				if isText, err := inStringMap(doc, args[0]); err != nil {
					return err
				} else if isText {
					return doc.Set(args[0], args[1])
				}
			}
			old, _ := doc.Get(args[0]) // Set reports what is wrong with the path.
			return doc.Set(args[0], types.value(args[1], old))
		})
	}
	return cmd
}

func newAppend() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "append PATH VALUE...",
		Short: "Add items to the end of a list",
		Long: `Add items to the end of a list, and create the list if it is missing. If the
list already has these items, next to each other and in order, nothing changes.

In a list that ends with a string, the new items are strings too. Otherwise` + valueHelp + pathHelp,
		Example: `  clustercfg yaml append 'spec.containers[0].args' -f pod.yaml -w -- --v=2
  clustercfg yaml append tolerations '{key: gpu, operator: Exists}' -f values.yaml`,
		Args: pathAnd(cobra.MinimumNArgs(2)),
	}
	e, types := newEditor(cmd), newTyping(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := types.check(); err != nil {
			return err
		}
		return e.run(cmd, func(doc *yamledit.Document) error {
			last, _ := doc.Get(args[0] + "[-1]") // Append reports what is wrong with the path.
			var values []any
			for _, text := range args[1:] {
				values = append(values, types.value(text, last))
			}
			return doc.Append(args[0], values...)
		})
	}
	return cmd
}

func newDelete() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete PATH",
		Short:   "Remove the field or list item at a path",
		Long:    "Remove the field or list item at a path, with the comments on its lines." + pathHelp,
		Example: `  clustercfg yaml delete 'metadata.annotations["example.com/owner"]' -f pod.yaml -w`,
		Args:    pathAnd(cobra.ExactArgs(1)),
	}
	e := newEditor(cmd)
	ignoreMissing := cmd.Flags().Bool("ignore-missing", false, "succeed if there is nothing at the path")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.run(cmd, func(doc *yamledit.Document) error {
			err := doc.Delete(args[0])
			if *ignoreMissing && errors.Is(err, errtypes.NotFound) {
				return nil
			}
			return err
		})
	}
	return cmd
}

// A typing holds the flags that say what type a VALUE has.
type typing struct{ asString, asYAML bool }

func newTyping(cmd *cobra.Command) *typing {
	t := &typing{}
	cmd.Flags().BoolVar(&t.asString, "string", false, "take VALUE as a string")
	cmd.Flags().BoolVar(&t.asYAML, "yaml", false, "read VALUE as YAML or JSON")
	return t
}

func (t *typing) check() error {
	if t.asString && t.asYAML {
		return cmdkit.Usagef("--string and --yaml cannot be combined")
	}
	return nil
}

// value returns what text stands for. like is the value that it replaces or follows.
func (t *typing) value(text string, like yamledit.Value) any {
	raw, was := yamledit.Raw(text), jsonOf(like)
	read := jsonOf(raw)
	switch {
	case t.asYAML:
		return raw
	case t.asString, was[0] == '"':
		return text
	case strings.HasPrefix(text, "[") && strings.HasPrefix(read, "["), strings.HasPrefix(text, "{") && strings.HasPrefix(read, "{"):
		return raw
	case read == text && isScalar(read), text == "null", isScalar(was) && isScalar(read):
		return raw
	}
	return text
}

// isScalar reports whether JSON text is a number or a boolean.
func isScalar(text string) bool { return text != "" && strings.IndexByte(`"[{n`, text[0]) < 0 }

// jsonOf returns a value as JSON, or "" if it has no meaning.
func jsonOf(value json.Marshaler) string {
	data, _ := value.MarshalJSON()
	return string(data)
}
