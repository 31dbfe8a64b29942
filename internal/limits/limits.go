// Package limits holds the bounds that every reader in the library enforces.
package limits

import (
	"fmt"
	"io"
	"os"

	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	// MaxBytes bounds an input, and what aliases, imports or templates expand it to.
	MaxBytes = 64 << 20
	// MaxDepth bounds nesting.
	MaxDepth = 200
)

// CheckSize refuses a size over MaxBytes. what names the thing measured, such
// as "the input".
func CheckSize(what string, size int) error {
	if size <= MaxBytes {
		return nil
	}
	return &errtypes.Finding{
		Reason:  errtypes.TooLarge,
		Message: fmt.Sprintf("%s is larger than the limit of %d MiB", what, MaxBytes>>20),
	}
}

// TooDeep returns the refusal for nesting that passes MaxDepth at pos.
func TooDeep(pos errtypes.Position) error {
	return &errtypes.Finding{
		Reason:   errtypes.TooDeep,
		Position: pos,
		Message:  fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxDepth),
	}
}

// ReadFile is ReadAll for the file at path.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f)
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
