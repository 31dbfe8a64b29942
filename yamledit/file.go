package yamledit

import (
	"context"
	"io"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A File is YAML or JSON text of any number of documents. Make one with [Parse]
// or [Read]. It is not safe for concurrent use.
type File struct {
	stream   *yamltree.Stream
	appended itemSets // during an Edit; else nil
}

// Parse reads YAML or JSON, and keeps no reference to data. Empty input is a
// file with no documents.
func Parse(data []byte) (*File, error) {
	src, err := source.New("", data)
	if err != nil {
		return nil, err
	}
	return Load(src)
}

// Read is like [Parse], for the content of r. If r is an open file, errors name it.
func Read(r io.Reader) (*File, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	return Load(src)
}

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(src *source.Text) (*File, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{Manifest: true, Literals: true})
	if err != nil {
		return nil, err
	}
	return &File{stream: stream}, nil
}

// EditFile edits the file at path, in which a leading "~" is expanded. It locks
// the file, reads it, calls edit, and saves the result atomically unless edit
// fails or changes nothing. While another writer holds the lock it waits, until
// ctx ends.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return gate.Format[File, *File]{Load: Load}.File(ctx, path, edit)
}

// Bytes returns the file with its edits. Without any, it returns what was parsed.
// UTF-16 becomes UTF-8 once it is edited.
func (f *File) Bytes() []byte {
	if f.parsed() != nil {
		return nil
	}
	return f.stream.Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool { return f.parsed() == nil && f.stream.Changed() }

// Edit makes all the edits that the function makes to f, or none. If one of them
// fails, Edit fails, even if the function ignores the error.
//
// The text is rewritten and verified once, at the end, so this is also the fast
// way to make many edits. Until then, Get sees the edits and Bytes does not.
func (f *File) Edit(edits func() error) error {
	if err := f.parsed(); err != nil {
		return err
	}
	if edits == nil {
		return atomicfile.NoEdit()
	}
	if f.appended == nil {
		f.appended = itemSets{}
		defer func() { f.appended = nil }()
	}
	return f.stream.Edit(edits)
}

func (f *File) parsed() error {
	if f == nil || f.stream == nil {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the File is not initialised", Hint: "make it with Parse or Read"}
	}
	return nil
}
