package kubeadmcfg

import (
	"context"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/source"
)

// EditOptions are the options of [File.Edit] and [EditIn].
type EditOptions struct {
	// Force keeps an edit that brings in an error.
	Force bool
	// Strict refuses an edit that brings in any finding, even a warning.
	Strict bool
	// DryRun judges the edit, and keeps nothing.
	DryRun bool
	// Create lets [EditIn] start from input that is empty or missing. The edit then
	// gets a file without documents: see [File.AddDocuments].
	Create bool
	// Check holds the options with which the file is checked before and after.
	Check CheckOptions
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options: gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		Load: func(text *source.Text) (*File, error) {
			config, err := document.Load(text, o.Create)
			return &File{config}, err
		},
		Check:  func(f *File) errtypes.Report { return f.Check(o.Check) },
		Text:   func(f *File) *source.Text { return f.config.Stream.Source() },
		Mark:   (*File).mark,
		During: func(f *File) (func(), error) { return f.config.Begin(o.Force, o.Check.Kubernetes) },
	}
}

// mark returns a function that gives a separate file in the state that f has now.
func (f *File) mark() func() (*File, error) {
	earlier, stream := *f, f.config.Stream.Mark()
	return func() (_ *File, err error) {
		earlier.config.Stream, err = stream()
		return &earlier, err
	}
}

// Edit calls edit with f, and keeps all of its changes or none. It returns the
// findings that they bring in: those that [File.Check] gives for the result, and did
// not give before. Their positions are in the edited text.
//
// A setter refuses a value that is wrong by itself. Edit also refuses a result with a
// new error, such as a flag whose file no volume mounts. Errors that the file had
// already block nothing.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	if err := f.docs().Unparsed(); err != nil {
		return nil, err
	}
	return opts.gate().Edit(f, edit)
}

// EditIn is [File.Edit] for the configuration in a store. It saves the result, unless
// the edit fails, is refused or changes nothing.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.gate().In(ctx, store, edit)
}

// EditFile is [EditIn] for [source.File], with no options.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditOptions{}.gate().File(ctx, path, edit)
}
