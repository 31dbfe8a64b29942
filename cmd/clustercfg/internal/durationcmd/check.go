package durationcmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check VALUE",
		Short: "Check that a value is a Go duration within bounds",
		Long: `Check that a value is a Go duration, such as 90s or 1h30m, that is not negative
and lies within the given bounds. A valid value prints nothing.`,
		Example: `  clustercfg duration check --positive 30s
  clustercfg duration check --min 1s --max 1h --field heartbeatInterval "$HEARTBEAT"`,
		// Cobra would take the value -1s for flags.
		DisableFlagParsing: true,
	}
	flags := addRuleFlags(cmd)
	field := cmd.Flags().String("field", "", "call the value `NAME` in findings")
	out := cmdkit.NewOutput(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		values, err := parseFlags(cmd, args)
		if err != nil {
			return cmdkit.Usagef("%w", err)
		}
		if cmd.Flags().Changed("help") {
			return cmd.Help()
		}
		if len(values) != 1 {
			return cmdkit.Usagef("give one value to check, not %d", len(values))
		}
		rule, err := flags.rule()
		if err != nil {
			return err
		}
		_, err = rule.Parse(*field, values[0])
		return out.Print(cmd, errtypes.Report{Findings: errtypes.FindingsOf(err)})
	}
	return cmd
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
