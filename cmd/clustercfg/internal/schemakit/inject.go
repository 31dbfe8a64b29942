// Package schemakit holds what the duration and ref commands share to print a schema, or to put
// it into a file.
package schemakit

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/schemaedit"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

// An Injector holds the flags that say where a schema goes.
type Injector struct {
	edit  *cmdkit.Edit
	field schemaedit.Field
}

// NewInjector gives cmd the flags of an edit, and --path, --crd and --crd-version.
func NewInjector(cmd *cobra.Command) *Injector {
	in := &Injector{edit: cmdkit.NewEdit(cmd)}
	cmd.Flags().StringVar(&in.field.Path, "path", "", "with -f, the `PATH` of the field in the values or the custom resource, such as spec.timeout")
	cmd.Flags().StringVar(&in.field.CRD, "crd", "", "the `NAME` of the CRD, if the file has several")
	cmd.Flags().StringVar(&in.field.Version, "crd-version", "", "change only this `VERSION` of the CRD (default: each that has the field's parent)")
	return in
}

// Asked reports whether the schema is to go into a file.
func (in *Injector) Asked(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"file", "key", "write", "diff", "create", "path", "crd", "crd-version"}, cmd.Flags().Changed)
}

// Run edits the file with set, which writes one of the schemas.
func (in *Injector) Run(cmd *cobra.Command, set func(*yamledit.File, schemaedit.Field) error, schemas ...json.RawMessage) error {
	if err := in.field.Validate(); err != nil {
		return cmdkit.Usagef("--path needs the path of a field, such as spec.timeout or spec.steps[*].timeout")
	}
	for _, schema := range schemas { // YAML needs none of JSON's escapes.
		in.edit.Made = append(in.edit.Made, string(schema), strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(schema)))
	}
	return in.edit.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
		opts := yamledit.EditOptions{Force: in.edit.Force, Strict: in.edit.Strict, Create: in.edit.Create}
		return yamledit.EditIn(ctx, store, opts, func(f *yamledit.File) error { return set(f, in.field) })
	})
}

// PrintYAML prints a schema, or several manifests.
func PrintYAML(cmd *cobra.Command, documents ...json.RawMessage) error {
	f, err := yamledit.Parse(nil)
	for i := 0; err == nil && i < len(documents); i++ {
		_, err = f.AddDocument(documents[i])
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(f.Bytes())
	}
	return err
}
