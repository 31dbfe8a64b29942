// Package durationcmd holds the "clustercfg duration" commands.
package durationcmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/duration"
)

// New returns the duration command.
func New() *cobra.Command {
	return cmdkit.Group("duration", "Check durations, and print schemas that check them the same way", newCheck(), newSchema())
}

// ruleFlags holds the flags that describe a rule.
type ruleFlags struct {
	positive, optional bool
	min, max           string
	keywords           []string
}

func addRuleFlags(cmd *cobra.Command) *ruleFlags {
	f := &ruleFlags{}
	cmd.Flags().BoolVar(&f.positive, "positive", false, "refuse zero as well as negative values")
	cmd.Flags().BoolVar(&f.optional, "optional", false, "accept an empty value")
	cmd.Flags().StringVar(&f.min, "min", "", "refuse values shorter than `DURATION`")
	cmd.Flags().StringVar(&f.max, "max", "", "refuse values longer than `DURATION`")
	cmd.Flags().StringArrayVar(&f.keywords, "keyword", nil, "also accept `WORD`, such as Never; may be repeated")
	return f
}

func (f *ruleFlags) rule() (duration.Rule, error) {
	least, minErr := duration.Rule{Optional: true}.Parse("--min", f.min)
	most, maxErr := duration.Rule{Optional: true, Positive: true, Min: least}.Parse("--max", f.max)
	if err := errors.Join(minErr, maxErr); err != nil {
		return duration.Rule{}, cmdkit.Usagef("%w", err)
	}
	rule := duration.Rule{Positive: f.positive, Optional: f.optional, Min: least, Max: most}
	for _, word := range f.keywords {
		rule = rule.WithKeyword(word, duration.Forever)
	}
	return rule, nil
}
