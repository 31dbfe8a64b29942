package redact

import (
	"os"

	"github.com/clustercfg/clustercfg/errtypes"
)

// RefuseContent returns an error if path names no file, and is the content of
// one instead. That happens with KUBECONFIG="$SECRET" in CI, and the system's
// own error would print all of it. Like a missing file, it is of class
// [errtypes.Unknown].
func RefuseContent(path string) error {
	if path == "" || !IsContent(path) {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return errtypes.Mark(&errtypes.Finding{
		Reason:  errtypes.InvalidValue,
		Message: NotAPath,
		Hint:    "save it in a file, decoded if it is base64, and give the path of that file",
	}, errtypes.Unknown)
}
