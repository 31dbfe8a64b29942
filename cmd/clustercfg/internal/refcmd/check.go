package refcmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/objref"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check {GROUP KIND NAME | -f FILE [--path PATH]}",
		Short: "Check a reference, or those in a file of manifests",
		Long: `Check one reference, or every reference at PATH in a YAML or JSON file. Where the
path meets a list, every item is checked. Documents without the path are skipped,
but it is an error if none has it. With --versioned, GROUP is an apiVersion.

Without --kind only the syntax is checked, which cannot tell Ec2NodeClass from
EC2NodeClass.`,
		Example: `  clustercfg ref check karpenter.k8s.aws EC2NodeClass default
  clustercfg ref check -f nodepools.yaml --path spec.template.spec.nodeClassRef \
    --kind EC2NodeClass.karpenter.k8s.aws
  clustercfg ref check -f routes.yaml --path spec.parentRefs \
    --default-group gateway.networking.k8s.io --default-kind Gateway`,
	}
	flags := addRuleFlags(cmd)
	files := checkkit.New(cmd).WithFiles(cmd)
	path := cmd.Flags().String("path", "", "the `PATH` of the reference in each document (default: the document itself)")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rule, err := flags.rule()
		if err != nil {
			return err
		}
		fromFile := slices.ContainsFunc([]string{"file", "key", "path"}, cmd.Flags().Changed)
		switch {
		case fromFile && len(args) == 0:
			path := cmp.Or(*path, ".")
			if _, err := yamlpath.Parse(path); err != nil {
				return cmdkit.Usagef("--path: %w", err)
			}
			files.Fields.References = map[string]objref.Rule{path: rule}
			return files.RunFiles(cmd, checker.Fields)
		case !fromFile && len(args) == 3:
			ref := objref.Ref{Group: args[0], Kind: args[1], Name: args[2]}
			if rule.Versioned {
				ref.APIVersion, ref.Group = ref.Group, ""
			} else if rule.APIGroupKey {
				ref.APIGroup, ref.Group = ref.Group, ""
			}
			return files.Report(cmd, rule.Validate("", ref))
		}
		return cmdkit.Usagef("give either GROUP KIND NAME or -f FILE")
	}
	return cmd
}
