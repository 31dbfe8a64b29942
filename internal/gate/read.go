package gate

import (
	"context"
	"io"

	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// Parse is a format's Parse, given its Load.
func Parse[F any](data []byte, load func(*source.Text) (F, error)) (none F, _ error) {
	text, err := source.New("", data)
	if err != nil {
		return none, err
	}
	return load(text)
}

// Read is a format's Read, given its Load.
func Read[F any](r io.Reader, load func(*source.Text) (F, error)) (none F, _ error) {
	text, err := source.Read(r)
	if err != nil {
		return none, err
	}
	return load(text)
}

// ReadFile is a format's ReadFile, given its Load. It finds the file as [source.File] does,
// so that a path means the same to a read and to an edit.
func ReadFile[F any](path string, load func(*source.Text) (F, error)) (none F, _ error) {
	path, err := pathutil.Expand(path)
	if err != nil {
		return none, err
	}
	text, err := source.ReadFile(context.Background(), path)
	if err != nil {
		return none, err
	}
	return load(text)
}
