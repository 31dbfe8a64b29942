package yamlcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/yamledit"
)

func newGet() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get PATH",
		Short: "Print the value at a path",
		Long: `Print the value at a path, as Kubernetes reads it.

A string is printed without quotes, and any other value as YAML. Credentials are
not hidden. If there is no such value, the command exits with 1.` + pathHelp,
		Example: `  clustercfg yaml get 'spec.containers[name=app].image' -f pod.yaml
  clustercfg yaml get metadata.labels --kind Service --json -f all.yaml`,
		Args: cobra.MatchAll(cobra.ExactArgs(1), paths),
	}
	file := cmd.Flags().StringP("file", "f", "", "read `FILE`, or standard input if it is -")
	key := cmd.Flags().String("key", "", "work on the document under `KEY` of a ConfigMap or Secret manifest")
	asJSON := cmd.Flags().Bool("json", false, "print the value as JSON")
	chosen := newChoice(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *file == "" {
			return cmdkit.Usagef("name the input with -f FILE, or -f - for standard input")
		}
		src, err := cmdkit.Open(cmd, *file)
		if err == nil && *key != "" {
			src, err = manifest.Entry(src, *key)
		}
		if err != nil {
			return err
		}
		f, err := yamledit.Load(src)
		if err != nil {
			return err
		}
		doc, err := chosen.document(f)
		if err != nil {
			return withFlags(err)
		}
		value, err := doc.Get(args[0])
		if err != nil {
			return err
		}
		text := value.String()
		if *asJSON {
			data, _ := value.MarshalJSON() // Every value has a form in JSON.
			text = string(data)
		}
		if text == "" || text[len(text)-1] != '\n' {
			text += "\n"
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
