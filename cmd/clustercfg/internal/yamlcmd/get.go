package yamlcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/manifest"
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
		Args: pathAnd(cobra.ExactArgs(1)),
	}
	file := cmd.Flags().StringP("file", "f", "", "read `FILE`, or standard input if it is -")
	key := cmd.Flags().String("key", "", "work on the document under data.`KEY` of a ConfigMap manifest")
	asJSON := cmd.Flags().Bool("json", false, "print the value as JSON")
	chosen := newChoice(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *file == "" {
			return cmdkit.Usagef("name the input with -f FILE, or -f - for standard input")
		}
		src, err := cmdkit.Open(cmd, *file)
		if err == nil && *key != "" {
			src, err = manifest.ConfigMapEntry(src, *key)
		}
		if err != nil {
			return err
		}
		_, doc, err := chosen.open(src)
		if err != nil {
			return err
		}
		value, err := doc.Get(args[0])
		if err != nil {
			return err
		}
		text := value.String()
		if *asJSON {
			text = jsonOf(value)
		}
		if text == "" || text[len(text)-1] != '\n' {
			text += "\n"
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
