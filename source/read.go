package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// Read reads r to its end, or to the size limit. If r has a Name method, as an
// [os.File] does, that gives the name.
func Read(r io.Reader) (*Text, error) {
	switch r := r.(type) {
	case *os.File:
		info, err := r.Stat()
		if err != nil {
			return nil, err
		}
		s, err := ReadNamed(r.Name(), r)
		if err == nil && info.Mode().IsRegular() && !isDescriptor(r.Name()) {
			s.path = r.Name()
		}
		return s, err
	case interface {
		io.Reader
		Name() string
	}:
		return ReadNamed(r.Name(), r)
	}
	return ReadNamed("", r)
}

// isDescriptor reports whether path names an open descriptor. A file that was
// redirected to one is regular, but does not lie in that directory.
func isDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/") && strings.Contains(path, "/fd/")
}

// ReadNamed is [Read] with the given name.
func ReadNamed(name string, r io.Reader) (*Text, error) {
	if r == nil {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the reader is nil"}
	}
	data, err := io.ReadAll(io.LimitReader(r, limits.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return New(name, data)
}

// ReadFile reads the file at path. It stops waiting for a pipe or a terminal
// when ctx ends.
func ReadFile(ctx context.Context, path string) (*Text, error) {
	if err := redact.RefuseContent(path); err != nil {
		return nil, err
	}
	read := func() (*Text, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return Read(f)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() || info.IsDir() || path == os.DevNull {
		return read()
	}
	return Await(ctx, read)
}

// ReadRegular returns the bytes of a file that another file names. It refuses a
// pipe or a device, which could block for ever, and a file over the size limit.
func ReadRegular(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > limits.MaxBytes:
		return nil, limits.TooLarge("the file", errtypes.Position{File: path})
	}
	return os.ReadFile(path)
}

// Missing returns the empty source of a file that is yet to be saved at path.
func Missing(path string) *Text { return &Text{name: path, path: path} }

// Await returns the result of read, unless ctx ends first. A read from a pipe or
// a terminal cannot be cancelled, so it is then left running.
func Await[T any](ctx context.Context, read func() (*T, error)) (*T, error) {
	type result struct {
		value *T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		s, err := read()
		done <- result{s, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
