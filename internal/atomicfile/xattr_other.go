//go:build !linux && !darwin

package atomicfile

// copyAttributes does nothing: Go reaches extended attributes only on Linux and macOS.
func copyAttributes(_, _ string) error { return nil }
