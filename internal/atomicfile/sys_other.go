//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// lockMode is writable, because Windows would otherwise mark the lock read-only.
const lockMode = 0o600

// copyOwner does nothing: a new file takes its access rules from its directory.
func copyOwner(*os.File, fs.FileInfo) error { return nil }

// syncDir does nothing: a directory cannot be synced.
func syncDir(string) error { return nil }

// hardLinks returns 1: a FileInfo does not count them here.
func hardLinks(fs.FileInfo) uint64 { return 1 }

// isOurs reports true: each user has a temporary folder of their own.
func isOurs(fs.FileInfo) bool { return true }
