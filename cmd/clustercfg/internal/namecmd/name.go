// Package namecmd is the "clustercfg name" command.
package namecmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
)

// New returns the command.
func New() *cobra.Command {
	var options awsnames.GenerateOptions
	cmd := &cobra.Command{
		Use:   "name KIND BASE...",
		Short: "Print a valid, stable name for an AWS resource",
		Long: `Print a valid, stable name for an AWS resource.

A name that is already valid is printed as it is. One that has to be cut or
cleaned gets a hash of BASE and the suffix, so that different inputs keep
different names. The same arguments give the same name in every release.

Several BASEs are joined with hyphens and always get a hash, so that "team-a dev"
and "team a-dev" differ.

KIND is one of:
  ` + strings.Join(kindNames(), "\n  "),
		Example: `  clustercfg name load-balancer orchard-staging-inference-pool-east --suffix nlb
  clustercfg name iam-role "$CLUSTER" --suffix nodes --max 38`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: completeKind,
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.MaxLength < 1 && cmd.Flags().Changed("max") {
				return cmdkit.Usagef("--max must be at least 1")
			}
			name, err := awsnames.Generate(awsnames.Kind(args[0]), args[1], options)
			if len(args) > 2 {
				name, err = awsnames.GenerateFrom(awsnames.Kind(args[0]), args[1:], options)
			}
			if errors.Is(err, errtypes.NotFound) {
				return cmdkit.Usagef("%w", err)
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), name)
			return err
		},
	}
	cmd.Flags().StringVar(&options.Suffix, "suffix", "", "end the name with a hyphen and `TEXT`, which is never cut")
	cmd.Flags().IntVar(&options.MaxLength, "max", 0, "use at most `N` characters, if that is below the kind's limit")
	cmd.Flags().BoolVar(&options.AlwaysHash, "always-hash", false, "add the hash even if the name is valid without it")
	return cmd
}

func kindNames() []string {
	var names []string
	for _, kind := range awsnames.Kinds() {
		names = append(names, string(kind))
	}
	return names
}

func completeKind(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return kindNames(), cobra.ShellCompDirectiveNoFileComp
}
