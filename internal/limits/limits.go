// Package limits holds the bounds that every reader in the library enforces.
package limits

import (
	"fmt"
	"io"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
)

const (
	// MaxBytes bounds an input, and what aliases, imports or templates expand it to.
	MaxBytes = 64 << 20
	// MaxDepth bounds nesting.
	MaxDepth = 200
	// MaxFindings bounds the check of a document, since aliases can repeat one fault
	// a million times.
	MaxFindings = 10_000
)

// CheckSize refuses a size over MaxBytes. what names the thing measured, such
// as "the input".
func CheckSize(what string, size int) error {
	if size <= MaxBytes {
		return nil
	}
	return TooLarge(what, errtypes.Position{})
}

// TooLarge returns the refusal for something at pos that passes MaxBytes.
func TooLarge(what string, pos errtypes.Position) error {
	return &errtypes.Finding{
		Reason:   errtypes.TooLarge,
		Rule:     input.TooLarge.Rule,
		Position: pos,
		Message:  fmt.Sprintf("%s is larger than the limit of %d MiB", what, MaxBytes>>20),
	}
}

// TooDeep returns the refusal for nesting that passes MaxDepth at pos.
func TooDeep(pos errtypes.Position) error {
	return &errtypes.Finding{
		Reason:   errtypes.TooDeep,
		Rule:     input.TooDeep.Rule,
		Position: pos,
		Message:  fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxDepth),
	}
}

// A Tally counts the findings of each rule. Limiting those, and not their sum,
// keeps a flood of warnings from hiding an error.
type Tally map[errtypes.Rule]int

// Full reports whether the rule has [MaxFindings] already.
func (t Tally) Full(rule errtypes.Rule) bool { return t[rule] >= MaxFindings }

const tooManyFindings = "there are too many findings already; fix these, and check again"

// Stopped returns the note that a check has stopped at pos, for its number of findings.
func Stopped(what string, pos errtypes.Position) errtypes.Skip {
	return errtypes.Skip{Position: pos, What: what, Why: tooManyFindings}
}

// NoteFullRule says in the report that findings may be missing, if a rule has
// [MaxFindings] of them and the report does not say so yet. Call it only
// after checks that stop at that number.
func NoteFullRule(report *errtypes.Report) {
	if len(report.Findings) < MaxFindings || slices.ContainsFunc(report.Skipped, func(s errtypes.Skip) bool { return s.Why == tooManyFindings }) {
		return
	}
	tally := Tally{}
	for _, f := range report.Findings {
		if tally[f.Rule]++; tally.Full(f.Rule) {
			report.Skipped = append(report.Skipped, Stopped("further faults of the rule "+string(f.Rule), f.Position))
			return
		}
	}
}

// ReadAll reads r to its end, but gives up one byte past MaxBytes.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if err := CheckSize("the input", len(data)); err != nil {
		return nil, err
	}
	return data, nil
}
