package yamledit

import (
	"cmp"
	"context"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// EditOptions adjust [File.Edit] and [EditIn].
type EditOptions struct {
	// Force keeps an edit that gives a field of a Kubernetes object the wrong type,
	// and a patch that drops what it does not name.
	Force bool
	// Strict refuses an edit that brings in any finding, as for the other formats.
	Strict bool
	// DryRun judges the edit, and keeps nothing.
	DryRun bool
	// Create accepts input that is missing, empty, or only null, "---" or comments.
	Create bool
	// Shared changes an anchored value for all its users. A path that leads through
	// an alias or a "<<" then edits the anchor.
	Shared bool
}

// A run is the state of the edit under way.
type run struct {
	gated    bool              // findings are judged at its end, and not at once
	shared   bool              // see [EditOptions.Shared]
	findings errtypes.Findings // that it has brought in
	failed   error             // the first error of a step
	appended itemSets          // nil unless the steps are made together
}

// Edit makes all the edits that the function makes to f, or none, and returns the
// findings that they brought in. If one of them fails, Edit fails, even if the
// function ignores the error.
//
// The text is rewritten and verified once, at the end, so this is also the fast
// way to make many edits. Until then, Get sees the edits and Bytes does not.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	if err := f.parsed(); err != nil {
		return nil, err
	}
	if !f.run.gated {
		defer func() { f.run = run{} }()
	}
	return opts.format().Edit(f, opts.gated(edit, (*File).together))
}

// EditIn edits the text in a store, and saves the result unless edit fails, the result is
// refused or nothing changes.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.format().In(ctx, store, opts.gated(edit, func(f *File, edit func(*File) error) error { return edit(f) }))
}

// EditFile is [EditIn] for [source.File], with no options.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	_, err := EditIn(ctx, source.File(path), EditOptions{}, edit)
	return err
}

func (o EditOptions) format() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options: gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		Load:    Load,
		Check:   func(f *File) errtypes.Report { return errtypes.Report{Findings: f.run.findings} },
		Text:    func(f *File) *source.Text { return f.stream.Source() },
		Mark:    (*File).mark,
	}
}

// gated returns the function for the gate to call. That gives edit to call, with the
// options in force.
func (o EditOptions) gated(edit func(*File) error, call func(*File, func(*File) error) error) func(*File) error {
	if edit == nil {
		return nil
	}
	return func(f *File) error {
		defer func(was run) { f.run.gated, f.run.shared = was.gated, was.shared }(f.run)
		f.run.gated, f.run.shared = true, f.run.shared || o.Shared
		return call(f, edit)
	}
}

// together makes the steps of edit as one.
func (f *File) together(edit func(*File) error) error {
	defer func(was run) { f.run.failed, f.run.appended = was.failed, nil }(f.run)
	f.run.failed = nil
	steps := func() error {
		err := edit(f)
		return cmp.Or(err, f.run.failed)
	}
	if f.run.shared { // Each step must see what the one before did to the aliases.
		return steps()
	}
	f.run.appended = itemSets{}
	return f.stream.Edit(steps)
}

// step makes one edit, such as a Set.
func (f *File) step(change func() error) (err error) {
	findings := f.run.findings
	if f.run.shared {
		f.objects, err = nil, f.stream.Shared(change)
	} else {
		err = f.stream.Edit(change)
	}
	if err != nil {
		f.run.findings, f.run.failed = findings, cmp.Or(f.run.failed, err)
	}
	return err
}

// harm returns a finding, which may be nil, as an error. Inside Edit or EditIn it leaves
// the finding to the gate, where Force can let it through.
func (f *File) harm(finding *errtypes.Finding) error {
	switch {
	case finding == nil:
	case f.run.gated:
		f.run.findings = append(f.run.findings, *finding)
	default:
		return finding
	}
	return nil
}

func (f *File) mark() func() (*File, error) {
	stream, ids, run := f.stream.Mark(), slices.Clone(f.ids), f.run
	run.appended = nil
	return func() (*File, error) {
		earlier, err := stream()
		return &File{stream: earlier, ids: ids, nextID: f.nextID, run: run}, err
	}
}
