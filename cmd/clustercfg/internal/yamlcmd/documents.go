package yamlcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/yamledit"
)

func newAddDocument() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add-document FILE",
		Short: "Add the documents of another file",
		Long: `Add the documents of FILE to the end of the input, in its style and without their
comments. One that the input has already is passed over. Another object of the same
kind, name and namespace is an error.`,
		Example: `  clustercfg yaml add-document service.yaml -f all.yaml -w`,
		Args:    cobra.ExactArgs(1),
	}
	e := editor{Edit: cmdkit.NewEdit(cmd)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := cmdkit.Open(cmd, args[0])
		if err != nil {
			return err
		}
		return e.run(cmd, func(f *yamledit.File) error { return f.AddDocuments(text) })
	}
	return cmd
}

func newRemoveDocument() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove-document",
		Short:   "Remove a document, or an item of a List",
		Example: `  clustercfg yaml remove-document --kind Secret --name old -f all.yaml -w`,
		Args:    cobra.NoArgs,
	}
	e := documentEditor{editor{Edit: cmdkit.NewEdit(cmd)}, newChoice(cmd)}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *e.choice == (choice{}) {
			return cmdkit.Usagef("pick the document with --kind, --name, --namespace or --document")
		}
		return e.edit(cmd, (*yamledit.Document).Remove)
	}
	return cmd
}
