package yamlcmd

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/yamledit"
)

const valueHelp = `

VALUE is written as you type it. In a Kubernetes object it gets the type of its
field, and is refused if it cannot have that. Elsewhere it is a string if it
replaces or follows one, or unless it is true, false, null, a number that reads
back as typed (3 or 1.5, but not 1.30 or 0123), or a list or mapping in brackets.
Give --string or --yaml to choose. Put -- before a VALUE that starts with a dash.`

func newSet() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set {PATH VALUE | PATH=VALUE}...",
		Short: "Set the values at one or more paths",
		Long:  `Set the value at each path, and create the mappings above it that are missing.` + valueHelp + pathHelp,
		Example: `  clustercfg yaml set spec.replicas 3 --kind Deployment -f all.yaml -w
  clustercfg yaml set image.tag=1.30 'resources.limits={cpu: 500m}' -f values.yaml --diff`,
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), func(_ *cobra.Command, args []string) error {
			_, err := settingsOf(args)
			return err
		}),
	}
	e, types := newDocumentEditor(cmd), newTyping(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := settingsOf(args)
		if err = cmp.Or(err, types.check()); err != nil {
			return err
		}
		return e.edit(cmd, func(doc *yamledit.Document) error {
			for _, s := range settings {
				if err := doc.Set(s.path, types.value(s.value)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmd
}

type setting struct{ path, value string }

// settingsOf reads the arguments of set. The first says which of the two forms they all have.
func settingsOf(args []string) ([]setting, error) {
	var settings []setting
	_, _, joined := yamlpath.CutSetting(args[0])
	for ; len(args) > 0; args = args[1:] {
		path, value, hasValue := yamlpath.CutSetting(args[0])
		if !joined && !hasValue && len(args) > 1 {
			value, args = args[1], args[1:]
		} else if !joined || !hasValue {
			return nil, errors.New("give each setting as PATH VALUE, or each as PATH=VALUE; quote a VALUE that has spaces")
		}
		if _, err := yamlpath.Parse(path); err != nil {
			return nil, err
		}
		settings = append(settings, setting{path, value})
	}
	return settings, nil
}

func newAppend() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "append PATH VALUE...",
		Short: "Add items to the end of a list",
		Long: `Add items to the end of a list, and create the list if it is missing. If the
list already has these items, next to each other and in order, nothing changes.` + valueHelp + pathHelp,
		Example: `  clustercfg yaml append 'spec.containers[0].args' -f pod.yaml -w -- --v=2
  clustercfg yaml append tolerations '{key: gpu, operator: Exists}' -f values.yaml`,
		Args: cobra.MatchAll(cobra.MinimumNArgs(2), func(cmd *cobra.Command, args []string) error { return paths(cmd, args[:1]) }),
	}
	e, types := newDocumentEditor(cmd), newTyping(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := types.check(); err != nil {
			return err
		}
		var values []any
		for _, text := range args[1:] {
			values = append(values, types.value(text))
		}
		return e.edit(cmd, func(doc *yamledit.Document) error { return doc.Append(args[0], values...) })
	}
	return cmd
}

func newDelete() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete PATH...",
		Short:   "Remove the fields or list items at one or more paths",
		Long:    "Remove the field or list item at each path, with the comments on its lines." + pathHelp,
		Example: `  clustercfg yaml delete 'metadata.annotations["example.com/owner"]' -f pod.yaml -w`,
		Args:    cobra.MatchAll(cobra.MinimumNArgs(1), paths),
	}
	e := newDocumentEditor(cmd)
	ignoreMissing := cmd.Flags().Bool("ignore-missing", false, "succeed if there is nothing at a path")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.edit(cmd, func(doc *yamledit.Document) error {
			present := slices.DeleteFunc(slices.Clone(args), func(path string) bool {
				_, err := doc.Get(path)
				return *ignoreMissing && errors.Is(err, errtypes.NotFound)
			})
			if len(present) == 0 {
				return nil
			}
			return doc.Delete(present[0], present[1:]...)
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

func (t *typing) value(text string) any {
	switch {
	case t.asYAML:
		return yamledit.Raw(text)
	case t.asString:
		return text
	}
	return yamledit.Input(text)
}
