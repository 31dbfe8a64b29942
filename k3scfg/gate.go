package k3scfg

import (
	"context"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// EditOptions are the options of [File.Edit] and [EditIn].
type EditOptions struct {
	// Force keeps an edit that brings in errors, and lets setters write an argument
	// that they would refuse.
	Force bool
	// Strict refuses an edit that brings in any finding, even a warning.
	Strict bool
	// DryRun judges the edit, and keeps nothing.
	DryRun bool
	// Create lets [EditIn] start from input that is empty or missing.
	Create bool
	// Check holds the options with which the node is checked before and after.
	Check CheckOptions
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options: gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		Load:    loadNode,
		Check:   func(f *File) errtypes.Report { return f.Check(o.Check) },
		Text:    (*File).text,
		Mark:    (*File).mark,
		During: func(f *File) (func(), error) {
			if err := o.Check.fault(); err != nil {
				return nil, err
			}
			return gate.Swap(&f.conditions, conditions{opts: o, gated: true}), nil
		},
	}
}

// loadNode is [Load], with the node's other files if the text is a file of its own.
func loadNode(text *source.Text) (*File, error) {
	if text.Path() == "" || text.Outermost() != text {
		return Load(text)
	}
	return readNode(text, text.Path())
}

// mark returns a function that gives a separate file in the state that f has now.
func (f *File) mark() func() (*File, error) {
	earlier, own := *f, f.streams[f.own].Mark()
	earlier.streams = slices.Clone(f.streams)
	return func() (_ *File, err error) {
		earlier.streams[earlier.own], err = own()
		return &earlier, err
	}
}

// Edit calls edit with f, and keeps all of its changes or none. It returns the findings
// that they bring in. If one of those is an error, the edit is refused. Errors that the
// node already had block nothing.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	if len(f.all()) == 0 {
		return nil, nothingRead()
	}
	return opts.gate().Edit(f, edit)
}

// EditIn is like [File.Edit], for the config in a store, and saves the result there.
// If the store is a file, the other files of its node are read as [ReadFile] does.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.gate().In(ctx, store, edit)
}

// EditFile is [EditIn] for the file at path, with no options. It locks the file, and
// saves it atomically. While another writer holds the lock it waits, until ctx ends.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditOptions{}.gate().File(ctx, path, edit)
}

func nothingRead() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "no config has been read", Hint: "start with Parse, which takes an empty file too"}
}
