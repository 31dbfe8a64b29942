package gate

import (
	"context"

	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// ReadFile is a format's ReadFile, given its Load. It finds the file as [source.File] does,
// so that a path means the same to a read and to an edit.
func ReadFile[F any](path string, load func(*source.Text) (*F, error)) (*F, error) {
	path, err := pathutil.Expand(path)
	if err != nil {
		return nil, err
	}
	text, err := source.ReadFile(context.Background(), path)
	if err != nil {
		return nil, err
	}
	return load(text)
}
