package cmdkit

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/jsonlist"
)

// An Output holds the flags that say how a check ends.
type Output struct {
	JSON   bool // --json
	Strict bool // --strict
}

// NewOutput gives cmd the flags --json and --strict.
func NewOutput(cmd *cobra.Command) *Output {
	o := &Output{}
	cmd.Flags().BoolVar(&o.JSON, "json", false, "print the findings as a JSON array")
	cmd.Flags().BoolVar(&o.Strict, "strict", false, "exit with 1 for warnings too")
	return o
}

// Print writes the findings to standard output, a line each or as a JSON array,
// and what was not checked to standard error. It returns [Output.Verdict].
func (o *Output) Print(cmd *cobra.Command, report errtypes.Report) error {
	write := writeLines
	if o.JSON {
		write = WriteJSON
	}
	if err := write(cmd.OutOrStdout(), report.Findings); err != nil {
		return err
	}
	for _, skip := range report.Skipped {
		fmt.Fprintln(cmd.ErrOrStderr(), "not checked:", skip)
	}
	return o.Verdict(report.Findings)
}

// Verdict returns [ErrReported] if a finding is an error, or with --strict if
// there is any finding.
func (o *Output) Verdict(findings errtypes.Findings) error {
	if findings.Err() != nil || o.Strict && len(findings) > 0 {
		return ErrReported
	}
	return nil
}

// Warn writes a warning about an edit to standard error.
func Warn(cmd *cobra.Command, f errtypes.Finding) {
	f.Severity = errtypes.Warning
	fmt.Fprintln(cmd.ErrOrStderr(), f)
}

func writeLines(w io.Writer, findings errtypes.Findings) error {
	for _, finding := range findings {
		if _, err := fmt.Fprintln(w, finding); err != nil {
			return err
		}
	}
	return nil
}

// WriteJSON writes findings as the array that --json prints.
func WriteJSON(w io.Writer, findings errtypes.Findings) error {
	return jsonlist.Write(w, errtypes.Findings{}, len(findings), func(i int) errtypes.Finding { return findings[i] })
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
