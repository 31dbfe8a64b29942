package cmdkit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Report prints the result of a check on standard output, a finding a line or
// as a JSON array. It returns [ErrReported] if any finding is an error.
func Report(cmd *cobra.Command, findings errtypes.Findings, asJSON bool) error {
	write := writeLines
	if asJSON {
		write = writeJSON
	}
	if err := write(cmd.OutOrStdout(), findings); err != nil {
		return err
	}
	if findings.Err() != nil {
		return ErrReported
	}
	return nil
}

func writeLines(w io.Writer, findings errtypes.Findings) error {
	for _, finding := range findings {
		if _, err := fmt.Fprintln(w, finding); err != nil {
			return err
		}
	}
	return nil
}

func writeJSON(w io.Writer, findings errtypes.Findings) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(append(errtypes.Findings{}, findings...)) // None is [], not null.
}

// InFile makes the findings in a rejection name the file at path, unless they
// name one already. Other errors, and nil, are returned as they are.
func InFile(err error, path string) error {
	return relocate(err, func(findings errtypes.Findings) errtypes.Findings { return findings.InFile(Name(path)) })
}

func relocate(err error, move func(errtypes.Findings) errtypes.Findings) error {
	if errtypes.ClassOf(err) != errtypes.Rejected {
		return err
	}
	var moved []error
	for _, finding := range move(rejections(err)) {
		moved = append(moved, &finding)
	}
	return errors.Join(moved...)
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
