package durationcmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check {VALUE | -f FILE --path PATH}",
		Short: "Check that a value is a Go duration within bounds",
		Long: `Check that a value is a Go duration, such as 90s or 1h30m, that is not negative
and lies within the given bounds. A valid value prints nothing.

With -f, check every value at PATH in a values file or in manifests. Where the
path meets a list, every item is checked. Unless the value is --optional, it is
an error if no document has it.`,
		Example: `  clustercfg duration check --positive 30s
  clustercfg duration check --min 1s --max 1h --field heartbeatInterval "$HEARTBEAT"
  clustercfg duration check --keyword Never -f nodepools.yaml --path spec.template.spec.expireAfter`,
		// Cobra would take the value -1s for flags.
		DisableFlagParsing: true,
	}
	flags := addRuleFlags(cmd)
	field := cmd.Flags().String("field", "", "call the value `NAME` in findings")
	out := checkkit.New(cmd).WithFiles(cmd)
	paths := cmd.Flags().StringArray("path", nil, "check the values at `PATH` in each document; may be repeated")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		values, err := parseFlags(cmd, args)
		if err != nil {
			return cmdkit.Usagef("%w", err)
		}
		if cmd.Flags().Changed("help") {
			return cmd.Help()
		}
		rule, err := flags.rule()
		switch fromFile := len(out.Paths)+len(*paths) > 0 || out.Key != ""; {
		case err != nil:
			return err
		case fromFile && (len(values) > 0 || len(*paths) == 0):
			return cmdkit.Usagef("give either a VALUE, or -f FILE with --path PATH")
		case fromFile:
			return checkFiles(cmd, out, *paths, rule)
		case len(values) != 1:
			return cmdkit.Usagef("give one value to check, not %d", len(values))
		}
		_, err = rule.Parse(*field, values[0])
		return out.Report(cmd, err)
	}
	return cmd
}

func checkFiles(cmd *cobra.Command, c *checkkit.Check, paths []string, rule duration.Rule) error {
	c.Fields.Durations = map[string]duration.Rule{}
	for _, path := range paths {
		if _, err := yamlpath.Parse(path); err != nil {
			return cmdkit.Usagef("--path: %w", err)
		}
		c.Fields.Durations[path] = rule
	}
	return c.RunFiles(cmd, checker.Fields)
}

// parseFlags parses the flags in args and returns the other arguments, among
// which it counts negative numbers.
func parseFlags(cmd *cobra.Command, args []string) ([]string, error) {
	var negative, rest []string
	for i, arg := range args {
		if isNegative(arg) && (i == 0 || !takesValue(cmd, args[i-1])) {
			negative = append(negative, arg)
		} else {
			rest = append(rest, arg)
		}
	}
	err := cmd.Flags().Parse(rest)
	return slices.Concat(negative, cmd.Flags().Args()), err
}

func isNegative(arg string) bool {
	return strings.HasPrefix(arg, "-") && strings.IndexAny(arg, "0123456789.") == 1
}

func takesValue(cmd *cobra.Command, arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	flag := cmd.Flags().Lookup(name)
	return isFlag && flag != nil && flag.NoOptDefVal == ""
}
