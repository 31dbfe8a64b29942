package corefile

import (
	"cmp"
	"context"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// EditOptions adjust [File.Edit] and [EditIn].
type EditOptions struct {
	// Force keeps an edit that brings in an error.
	Force bool
	// Strict refuses an edit that brings in a warning too.
	Strict bool
	// DryRun judges the edit, and keeps nothing.
	DryRun bool
	// Create accepts a document that is empty or missing.
	Create bool
	// Check describes the CoreDNS that judges the result. Unless it lists ExtraPlugins,
	// the build counts as unknown, so that a custom plugin draws only a warning.
	Check CheckOptions
}

// Edit calls edit with f, and keeps all of its changes or none. It returns the findings
// that they brought in, and refuses them if one is an error.
//
// Three mistakes that [File.Check] only warns of are errors here: a mistyped option or
// snippet, an argument that is read as a zone, as in "cache 30s", and anything that
// takes the queries away from a plugin, a block or a host name.
//
// A method that is called outside an Edit is judged by itself, with no options.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	if f == nil {
		return nil, nilFileFault()
	}
	if err := ValidateVersion(opts.Check.CoreDNSVersion); err != nil {
		return nil, err
	}
	return opts.gate().Edit(f, together(edit))
}

// EditIn is [File.Edit] for the Corefile in a store.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	if err := ValidateVersion(opts.Check.CoreDNSVersion); err != nil {
		return source.Change{}, err
	}
	return opts.gate().In(ctx, store, together(edit))
}

// EditFile is [EditIn] for the file at path, with no options. It makes no lock file,
// which a pattern such as "import *" could match.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	return EditOptions{}.gate().File(ctx, path, together(edit))
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options:       gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		CommentsCount: true,
		Load:          Load,
		Check: func(f *File) errtypes.Report {
			opts := o.Check
			opts.UnknownBuild = opts.UnknownBuild || len(opts.ExtraPlugins) == 0
			opts.NodeCache = opts.NodeCache || f.parsed != nil && syntax.ForNodeCache(f.parsed.Text)
			return f.check(opts, rules.Editing)
		},
		Text: func(f *File) *source.Text { return f.source().Current() },
		Mark: func(f *File) func() (*File, error) {
			earlier := *f
			return func() (*File, error) { return &earlier, nil }
		},
	}
}

// A session is the state of one Edit.
type session struct {
	edited bool   // there has been an edit, so more may well follow
	draft  *draft // holds the latest edits, if it is not nil
	err    error  // of a draft that was not verified
}

// together returns an edit whose steps are not judged one by one.
func together(edit func(*File) error) func(*File) error {
	if edit == nil {
		return nil
	}
	return func(f *File) error {
		s := &session{}
		defer gate.Swap(&f.editing, s)()
		err := edit(f)
		f.endDraft()
		return cmp.Or(err, s.err)
	}
}

// endDraft brings the edits of any draft into the file's text.
func (f *File) endDraft() {
	if f == nil || f.editing == nil || f.editing.draft == nil {
		return
	}
	s, d := f.editing, f.editing.draft
	s.draft = nil
	if src, err := d.result(); err != nil {
		s.err = err
	} else {
		f.current = src
	}
}

// edit is [File.editWhole] for changes that edit, add or remove one block, which
// they get from [editor.focus].
func (f *File) edit(changes ...func(*editor) error) error { return f.editHosts(nil, changes...) }

// editHosts is [File.edit] for changes that need, of the entries of hosts, only those
// with one of the words. If words is nil, they may need all.
func (f *File) editHosts(words []string, changes ...func(*editor) error) error {
	if f != nil && f.editing != nil && f.editing.edited {
		s := f.editing
		if s.draft == nil {
			e, err := newEditor(f.source())
			if err != nil {
				return err
			}
			e.draft = &draft{e: e, touched: map[*node]*patch{}}
			s.draft = e.draft
		}
		if s.draft.try(words, changes) {
			return nil
		}
	}
	return f.editWhole(changes...)
}

// editWhole makes the changes in turn, each on the result of the one before, and keeps all or none.
func (f *File) editWhole(changes ...func(*editor) error) (err error) {
	if f == nil {
		return nilFileFault()
	}
	if f.editing == nil {
		// A File that was never parsed is being created, and a part may be empty.
		opts := EditOptions{Create: f.parsed == nil || f.parsed.Part != syntax.Whole || f.Changed()}
		_, err := f.Edit(opts, func(f *File) error { return f.editWhole(changes...) })
		return err
	}
	src := f.source()
	for _, change := range changes {
		if src, err = withEditor(src, change); err != nil {
			return err
		}
	}
	f.current, f.editing.edited = src, true
	return nil
}
