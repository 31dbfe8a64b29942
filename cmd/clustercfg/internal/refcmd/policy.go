package refcmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/schemakit"
	"github.com/clustercfg/clustercfg/objref"
)

func newPolicy() *cobra.Command {
	cmd := cmdkit.Group("policy", "Print an admission policy with which several providers register their kinds",
		newCRD(), newRegister(), newEnforce())
	cmd.Long = cmd.Short + `.

Apply the steps in this order, and remove them in the reverse:

  1. crd       define the registry, and wait until it is established
  2. register  create the registry, and add the kinds of each provider in use
  3. enforce   refuse references to any other kind

A policy whose registry the API server cannot find refuses every create and
update of its target. So go on only after a step has succeeded, and leave 35
seconds between steps 1 and 3: the API server looks for new kinds only every
30 seconds.`
	return cmd
}

func newCRD() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "crd",
		Short:   "Step 1: print the CustomResourceDefinition of the registry",
		Example: `  clustercfg ref policy crd --registry-group refs.example.com`,
		Args:    cobra.NoArgs,
	}
	registry := &objref.Registry{Name: defaultRegistry}
	addRegistryGroup(cmd, registry)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		crd, err := registry.CRD()
		if err != nil {
			return cmdkit.Usagef("%w", err)
		}
		return schemakit.PrintYAML(cmd, crd)
	}
	return cmd
}

func newRegister() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "register [KIND.GROUP...]",
		Short: "Step 2: print one provider's entries in the registry",
		Long: `Print the registry with just the given kinds. Send it by server-side apply, under
a field manager of the provider's own. With no kinds it creates an empty registry,
or withdraws the entries of that field manager.`,
		Example: `  clustercfg ref policy register --registry-group refs.example.com EC2NodeClass.karpenter.k8s.aws |
    kubectl apply --server-side --field-manager aws -f -`,
	}
	registry := addRegistryFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, kinds []string) error {
		registration, err := registry.Registration(groupKinds(kinds)...)
		if err != nil {
			return cmdkit.Usagef("%w", err)
		}
		return schemakit.PrintYAML(cmd, registration)
	}
	return cmd
}

func newEnforce() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enforce APIVERSION RESOURCE PATH",
		Short: "Step 3: print the policy and its binding",
		Long: `Print the ValidatingAdmissionPolicy, and its binding, that guard the reference at
PATH in RESOURCE. They accept the kinds in the registry and those given with --kind.
Apply them only when the registry exists and its CRD is at least 35 seconds old.`,
		Example: `  clustercfg ref policy enforce --registry-group refs.example.com --custom-only \
    karpenter.sh/v1 nodepools spec.template.spec.nodeClassRef`,
		Args: cobra.ExactArgs(3),
	}
	registry := addRegistryFlags(cmd)
	flags := addRuleFlags(cmd)
	flags.addImmutable(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rule, err := flags.rule()
		if err != nil {
			return err
		}
		policy, binding, err := rule.Policy(objref.Target{APIVersion: args[0], Resource: args[1], Path: args[2]}, *registry)
		if err != nil {
			return cmdkit.Usagef("%w", err)
		}
		return schemakit.PrintYAML(cmd, policy, binding)
	}
	return cmd
}

const defaultRegistry = "default"

func addRegistryFlags(cmd *cobra.Command) *objref.Registry {
	registry := &objref.Registry{}
	addRegistryGroup(cmd, registry)
	cmd.Flags().StringVar(&registry.Name, "registry-name", defaultRegistry, "the `NAME` of the registry object")
	return registry
}

func addRegistryGroup(cmd *cobra.Command, registry *objref.Registry) {
	cmd.Flags().StringVar(&registry.Group, "registry-group", "", "the API `GROUP` of the registry: a domain that you control (required)")
	_ = cmd.MarkFlagRequired("registry-group") // It fails only for a flag that does not exist.
}
