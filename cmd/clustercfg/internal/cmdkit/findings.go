package cmdkit

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Warn writes a warning about an edit to standard error.
func Warn(cmd *cobra.Command, f errtypes.Finding) {
	f.Severity = errtypes.Warning
	printFindings(cmd, errtypes.Findings{f})
}

// rejections returns the findings in an error of class Rejected: at least one.
func rejections(err error) errtypes.Findings {
	if findings := errtypes.FindingsOf(err); len(findings) > 0 {
		return findings
	}
	reason := errtypes.InvalidValue
	errors.As(err, &reason)
	return errtypes.Findings{{Reason: reason, Message: err.Error()}}
}

// printFindings writes findings to standard error, each with its rule.
func printFindings(cmd *cobra.Command, findings errtypes.Findings) {
	for _, f := range findings {
		if f.Rule == "" {
			cmd.PrintErrln(f)
		} else {
			cmd.PrintErrf("%s [%s]\n", f, f.Rule)
		}
	}
}
