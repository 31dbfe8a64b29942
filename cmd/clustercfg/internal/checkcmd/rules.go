package checkcmd

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/printable"
)

// NewRules returns the rules command.
func NewRules() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules [RULE]",
		Short: "List the rules that findings name, or explain one",
		Example: `  clustercfg rules
  clustercfg rules corefile
  clustercfg rules cluster/stale-certificate`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return names(checker.Rules()), cobra.ShellCompDirectiveNoFileComp
		},
	}
	asJSON := cmd.Flags().Bool("json", false, "print the rules as a JSON array")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rules, err := chosen(args)
		switch {
		case err != nil:
			return err
		case *asJSON:
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(rules)
		}
		for _, info := range rules {
			if len(args) == 1 && (string(info.Rule) == args[0] || len(rules) == 1 && slices.Contains(info.Former, errtypes.Rule(args[0]))) {
				return explain(cmd.OutOrStdout(), info)
			}
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, info := range rules {
			fmt.Fprintf(table, "%s\t%s\n", info.Rule, info.Summary)
		}
		return table.Flush()
	}
	return cmd
}

// chosen returns all rules, or those that the argument names: one, a group, or those
// that once had this name.
func chosen(args []string) ([]errtypes.RuleInfo, error) {
	if len(args) == 0 {
		return checker.Rules(), nil
	}
	rules := slices.DeleteFunc(checker.Rules(), func(info errtypes.RuleInfo) bool {
		return !strings.HasPrefix(string(info.Rule)+"/", strings.TrimSuffix(args[0], "/")+"/") && !slices.Contains(info.Former, errtypes.Rule(args[0]))
	})
	if len(rules) > 0 {
		return rules, nil
	}
	if meant := phrase.Closest(args[0], names(checker.Rules())); meant != "" {
		return nil, cmdkit.Usagef("there is no rule %s: did you mean %s?", phrase.Quote(args[0]), meant)
	}
	return nil, cmdkit.Usagef(`there is no rule %s: "clustercfg rules" lists them`, phrase.Quote(args[0]))
}

func names(rules []errtypes.RuleInfo) []string {
	var names []string
	for _, info := range rules {
		names = append(names, string(info.Rule))
	}
	return names
}

func explain(w io.Writer, info errtypes.RuleInfo) error {
	_, err := fmt.Fprintf(w, "%s\n\n%s\n\nBad:\n%s\nGood:\n%s\nTo accept a finding of this rule, put this comment on its line or above it:\n\n  # clustercfg:ignore %[1]s WHY\n",
		info.Rule, strings.TrimSpace(info.Summary+"\n\n"+info.Detail), listing(info.Bad), listing(info.Good))
	return err
}

// listing returns each file of an example under its name.
func listing(example errtypes.Example) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(example)) {
		if name == "command" {
			fmt.Fprintf(&out, "\n  $ clustercfg %s\n", strings.TrimSpace(example[name]))
			continue
		}
		fmt.Fprintf(&out, "\n  %s\n", name)
		for _, line := range strings.Split(strings.TrimSuffix(example[name], "\n"), "\n") {
			fmt.Fprintf(&out, "    | %s\n", printable.Line(line))
		}
	}
	return out.String()
}
