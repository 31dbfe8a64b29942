package pathutil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// ValidateExecutable returns nil if path leads to a regular file that the
// current user may execute. It follows symbolic links, does not search PATH and
// neither runs nor changes anything.
//
// A missing file or a dangling link is [errtypes.NotFound]. Anything else that
// cannot be run is [ReasonNotExecutable].
func ValidateExecutable(path string) error {
	if path == "" {
		return emptyPath("path")
	}
	if isContent(path) {
		return notAPath()
	}
	info, err := stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return &errtypes.Finding{Reason: ReasonNotExecutable, Message: fmt.Sprintf("%q is not a regular file", path)}
	}
	explicit := path
	if filepath.Base(path) == path {
		explicit = "." + string(filepath.Separator) + path // LookPath would search PATH for a bare name.
	}
	if _, err := exec.LookPath(explicit); err != nil {
		return &errtypes.Finding{
			Reason:  ReasonNotExecutable,
			Message: fmt.Sprintf("%q is not executable: its mode is %v", path, info.Mode()),
			Hint:    "give it execute permission, on a file system that allows programs",
			Cause:   err,
		}
	}
	return nil
}

// stat is os.Stat with a finding for a path that leads nowhere.
func stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, syscall.ELOOP):
		return nil, &errtypes.Finding{
			Reason:  errtypes.Cycle,
			Message: fmt.Sprintf("%q leads into a loop of symbolic links", path),
			Cause:   err,
		}
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		message := fmt.Sprintf("%q does not exist", path)
		if target, err := os.Readlink(path); err == nil {
			message = fmt.Sprintf("%q is a link to %q, which does not exist", path, target)
		}
		return nil, &errtypes.Finding{Reason: errtypes.NotFound, Message: message, Cause: err}
	}
	return info, err
}

func emptyPath(field string) error {
	return &errtypes.Finding{Reason: errtypes.Required, Field: field, Message: "must not be empty"}
}

// isContent reports whether path names no file, and is the content of one
// instead, which no error may repeat.
func isContent(path string) bool {
	if !redact.IsContent(path) {
		return false
	}
	_, err := os.Lstat(path)
	return err != nil
}

func notAPath() error {
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: redact.NotAPath}
}
