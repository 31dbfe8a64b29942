// Package limits holds the bounds that every reader in the library enforces.
package limits

import (
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
)

const (
	// MaxBytes bounds an input, and what aliases, imports or templates expand it to.
	MaxBytes = 64 << 20
	// MaxStreamBytes bounds an input whose documents are read one at a time.
	MaxStreamBytes = 256 << 20
	// MaxDepth bounds nesting.
	MaxDepth = 200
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
func TooLarge(what string, pos errtypes.Position) error { return Exceeded(what, MaxBytes, pos) }

// Exceeded is [TooLarge] for any limit.
func Exceeded(what string, limit int, pos errtypes.Position) error {
	return &errtypes.Finding{
		Reason:   errtypes.TooLarge,
		Rule:     input.TooLarge.Rule,
		Position: pos,
		Message:  fmt.Sprintf("%s is larger than the limit of %d MiB", what, limit>>20),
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
