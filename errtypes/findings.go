package errtypes

import (
	"cmp"
	"errors"
	"slices"
)

// Findings is the result of a check. It is not itself an error, because it may
// be empty or hold only warnings: call [Findings.Err].
type Findings []Finding

// Err returns the findings of severity [Error] as one error, a line each, or
// nil if there are none.
func (fs Findings) Err() error {
	var errs []error
	for _, f := range fs {
		if f.Severity == Error {
			errs = append(errs, &f)
		}
	}
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}

// Sort orders the findings by file, line and column, and otherwise keeps their
// order.
func (fs Findings) Sort() {
	slices.SortStableFunc(fs, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// FindingsOf returns every finding in err, looking through wraps and joins. It
// does not look into the cause of a finding.
func FindingsOf(err error) Findings {
	switch err := err.(type) { //nolint:errorlint // This is the walk that errors.As cannot do: it stops at the first match.
	case *Finding:
		return Findings{*err}
	case interface{ Unwrap() error }:
		return FindingsOf(err.Unwrap())
	case interface{ Unwrap() []error }:
		var all Findings
		for _, branch := range err.Unwrap() {
			all = append(all, FindingsOf(branch)...)
		}
		return all
	}
	return nil
}
