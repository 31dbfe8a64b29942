//go:build !linux

package atomicfile

// copyACL does nothing: the standard library reaches such lists only on Linux.
func copyACL(_, _ string) error { return nil }
