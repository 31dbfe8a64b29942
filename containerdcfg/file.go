// Package containerdcfg reads containerd's config.toml, in its versions 1 to 4. It
// checks what stops Kubernetes or is silently ignored, and sets the cgroup driver.
//
// An edit changes only the bytes of its target. An edit that fails, or is repeated,
// changes nothing. The files that a config imports are not read.
package containerdcfg

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// A File is a parsed config.toml. It is not safe for concurrent use. The zero File
// is empty.
type File struct {
	doc    *document
	parsed *source.Text // before any edit
}

// Parse reads a config.toml, and copies data. It refuses only what is not TOML.
func Parse(data []byte) (*File, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, findings name it.
func Read(r io.Reader) (*File, error) { return gate.Read(r, Load) }

// ReadFile is like [Parse], for the file at path, in which a leading "~" is expanded.
func ReadFile(path string) (*File, error) { return gate.ReadFile(path, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (*File, error) {
	doc, err := parse(cmp.Or(text, &source.Text{}))
	if err != nil {
		return nil, err
	}
	return &File{doc: doc, parsed: doc.text}, nil
}

func (f *File) document() *document {
	if f == nil || f.doc == nil {
		return &document{text: &source.Text{}, root: &node{}}
	}
	return f.doc
}

// Bytes returns the file with its edits. Without any, it returns what was parsed.
func (f *File) Bytes() []byte { return f.document().text.Bytes() }

// Changed reports whether Bytes differs from what was parsed.
func (f *File) Changed() bool {
	return f != nil && f.doc != nil && !bytes.Equal(f.doc.text.Content(), cmp.Or(f.parsed, &source.Text{}).Content())
}

// Format prints the file's name under every verb, and none of its text, which may
// hold the passwords of registries.
func (f File) Format(s fmt.State, _ rune) {
	fmt.Fprintf(s, "containerdcfg.File(%q)", f.document().text.Name())
}

// EditOptions are the options of [File.Edit] and [EditIn].
type EditOptions struct {
	Force  bool // keep an edit that brings in an error
	Strict bool // refuse an edit that brings in even a warning
	DryRun bool // judge the edit, and keep nothing
	Create bool // accept a file that is empty or missing
	// Check holds the options with which the file is checked before and after.
	Check CheckOptions
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options:       gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		CommentsCount: true,
		Load:          Load,
		Check:         func(f *File) errtypes.Report { return f.Check(o.Check) },
		Text:          func(f *File) *source.Text { return f.document().text },
		Mark: func(f *File) func() (*File, error) {
			earlier := *f
			return func() (*File, error) { return &earlier, nil }
		},
	}
}

// Edit calls edit, keeps all of its changes or none, and returns the findings that it
// brought in. An edit that brings in an error is refused.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	return opts.gate().Edit(cmp.Or(f, &File{}), edit)
}

// EditIn is [File.Edit] for the config in a store.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.gate().In(ctx, store, edit)
}

// EditFile is [EditIn] for [source.File], with no options.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditOptions{}.gate().File(ctx, path, edit)
}
