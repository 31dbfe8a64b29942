// Package refcmd holds the "clustercfg ref" commands.
package refcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/schemakit"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/schemaedit"
	"github.com/clustercfg/clustercfg/yamledit"
)

// New returns the ref command.
func New() *cobra.Command {
	return cmdkit.Group("ref", "Check object references, and print schemas and policies that check them the same way",
		newCheck(), newSchema(), newPolicy())
}

func newSchema() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the schema of a reference field, or put it into a CRD",
		Example: `  clustercfg ref schema --custom-only --kind EC2NodeClass.karpenter.k8s.aws --immutable kind
  clustercfg ref schema --kind EC2NodeClass.karpenter.k8s.aws -f crd.yaml --path spec.nodeClassRef -w`,
		Args: cobra.NoArgs,
	}
	flags := addRuleFlags(cmd)
	flags.addImmutable(cmd)
	into := schemakit.NewInjector(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rule, err := flags.rule()
		if err != nil {
			return err
		}
		schema, err := rule.CRDSchema()
		if err != nil {
			return err
		}
		if into.Asked(cmd) {
			return into.Run(cmd, func(f *yamledit.File, field schemaedit.Field) error { return schemaedit.SetReference(f, field, rule) }, schema)
		}
		return schemakit.PrintYAML(cmd, schema)
	}
	return cmd
}

// ruleFlags holds the flags that describe a rule.
type ruleFlags struct {
	versioned, customOnly               bool
	kinds                               []string
	names, immutable                    string
	groupKey, defaultGroup, defaultKind string
}

func addRuleFlags(cmd *cobra.Command) *ruleFlags {
	f := &ruleFlags{immutable: "none"}
	cmd.Flags().BoolVar(&f.versioned, "versioned", false, "the reference has an apiVersion in place of a group")
	cmd.Flags().BoolVar(&f.customOnly, "custom-only", false, "require a group with a dot, as custom resources have")
	cmd.Flags().StringSliceVar(&f.kinds, "kind", nil, "allow `KIND.GROUP`, or a bare KIND of the core group; may be repeated")
	cmd.Flags().StringVar(&f.names, "names", "dns-subdomain", "the `SYNTAX` of the name: dns-subdomain, dns-label or path-segment")
	cmd.Flags().StringVar(&f.groupKey, "group-key", "group", "the `NAME` of the key that holds the group: group or apiGroup")
	cmd.Flags().StringVar(&f.defaultGroup, "default-group", "", "the `GROUP` of a reference that leaves it out")
	cmd.Flags().StringVar(&f.defaultKind, "default-kind", "", "the `KIND` of a reference that leaves it out")
	return f
}

func (f *ruleFlags) addImmutable(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.immutable, "immutable", f.immutable, "the `PARTS` that no update may change: none, kind (with its group) or all")
}

func (f *ruleFlags) rule() (objref.Rule, error) {
	names, ok := map[string]objref.NameFormat{"dns-subdomain": objref.DNSSubdomain, "dns-label": objref.DNSLabel, "path-segment": objref.PathSegment}[f.names]
	if !ok {
		return objref.Rule{}, cmdkit.Usagef("unknown --names %q: want dns-subdomain, dns-label or path-segment", f.names)
	}
	immutability, ok := map[string]objref.Immutability{"none": objref.Mutable, "kind": objref.ImmutableKind, "all": objref.Immutable}[f.immutable]
	if !ok {
		return objref.Rule{}, cmdkit.Usagef("unknown --immutable %q: want none, kind or all", f.immutable)
	}
	rule := objref.Rule{Versioned: f.versioned, CustomOnly: f.customOnly, Kinds: groupKinds(f.kinds), Names: names, Immutability: immutability}
	if _, err := rule.CRDSchema(); err != nil { // It judges the kinds.
		return objref.Rule{}, cmdkit.Usagef("--kind takes KIND.GROUP: %w", err)
	}
	if f.groupKey != "group" && f.groupKey != "apiGroup" {
		return objref.Rule{}, cmdkit.Usagef("--group-key takes group or apiGroup")
	}
	rule.APIGroupKey, rule.DefaultGroup, rule.DefaultKind = f.groupKey == "apiGroup", f.defaultGroup, f.defaultKind
	if _, err := rule.CRDSchema(); err != nil {
		return objref.Rule{}, cmdkit.Usagef("%w", err)
	}
	return rule, nil
}

func groupKinds(names []string) []objref.GroupKind {
	kinds := make([]objref.GroupKind, len(names))
	for i, name := range names {
		kinds[i].Kind, kinds[i].Group, _ = strings.Cut(name, ".")
	}
	return kinds
}
