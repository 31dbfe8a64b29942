package durationcmd

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/schemakit"
	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/schemaedit"
	"github.com/clustercfg/clustercfg/yamledit"
)

func newSchema() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the schema of a duration field for Helm, a CRD or kubebuilder",
		Long: `Print the schema of a duration field in one of three formats:

  helm     JSON, for a chart's values.schema.json
  crd      YAML, for a CustomResourceDefinition
  markers  Go comments, for controller-gen

Helm can check only syntax and sign. The other two also enforce --min and --max.

With -f and --path, the schema goes into that values.schema.json or CRD instead.
The field keeps its description, its default and the CEL rules of others.`,
		Example: `  clustercfg duration schema --positive
  clustercfg duration schema --min 1s --max 1h --format crd
  clustercfg duration schema --keyword Never -f crd.yaml --path spec.expireAfter -w`,
		Args: cobra.NoArgs,
	}
	flags := addRuleFlags(cmd)
	format := cmd.Flags().String("format", "helm", "print in `FORMAT`: helm, crd or markers")
	into := schemakit.NewInjector(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rule, err := flags.rule()
		if err != nil {
			return err
		}
		if into.Asked(cmd) {
			if *format == "markers" {
				return cmdkit.Usagef("markers cannot be put into a file; leave out --format")
			}
			return into.Run(cmd, func(f *yamledit.File, field schemaedit.Field) error { return schemaedit.SetDuration(f, field, rule) },
				rule.JSONSchema(), rule.CRDSchema())
		}
		return printSchema(cmd, rule, *format)
	}
	return cmd
}

func printSchema(cmd *cobra.Command, rule duration.Rule, format string) (err error) {
	switch format {
	case "helm":
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(rule.JSONSchema())
	case "crd":
		return schemakit.PrintYAML(cmd, rule.CRDSchema())
	case "markers":
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "// "+strings.Join(rule.Markers(), "\n// "))
		return err
	}
	return cmdkit.Usagef("unknown format %q: want helm, crd or markers", format)
}
