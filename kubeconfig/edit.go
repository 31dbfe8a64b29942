package kubeconfig

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// EditOptions say which edits are kept. By default, one that brings in an error is
// refused. Errors that the kubeconfig already had block nothing.
type EditOptions struct {
	Force  bool         // keep an edit that brings in errors
	Strict bool         // refuse an edit that brings in warnings too
	DryRun bool         // judge the edit, and keep nothing
	Create bool         // accept a kubeconfig that is empty or missing
	Check  CheckOptions // for the checks before and after the edit
}

func (o EditOptions) gate() gate.Format[File, *File] {
	return gate.Format[File, *File]{
		Options:    gate.Options{Force: o.Force, Strict: o.Strict, DryRun: o.DryRun, Create: o.Create},
		Kubeconfig: true,
		Load:       Load,
		Check:      func(f *File) errtypes.Report { return f.Check(o.Check) },
		Text:       func(f *File) *source.Text { return f.home().stream.Source() },
		Mark: func(f *File) func() (*File, error) {
			earlier := f.home().mark()
			return func() (*File, error) {
				s, err := earlier()
				return s.asFile(), err
			}
		},
	}
}

// Edit makes all the changes of edit or none, and returns the findings that they
// brought in.
func (f *File) Edit(opts EditOptions, edit func(*File) error) (errtypes.Findings, error) {
	shared := f.home() // A List may hold it too, and must see it put back.
	defer func() { *shared, f.files = *f.home(), []*document{shared} }()
	return opts.gate().Edit(f, edit)
}

// EditIn is [File.Edit] for the kubeconfig in a store. If that is a file, it also
// takes client-go's lock.
func EditIn(ctx context.Context, store source.Store, opts EditOptions, edit func(*File) error) (source.Change, error) {
	return opts.gate().In(ctx, store, edit)
}

// EditFile is [EditIn] for [source.File] and no options, except that, like kubectl,
// it creates a file that does not exist, with mode 0600.
//
// While another writer holds the lock, EditFile waits. A lock is never broken, so
// give ctx a deadline.
func EditFile(ctx context.Context, path string, edit func(*File) error) error {
	if edit == nil {
		return atomicfile.NoEdit()
	}
	return EditList(ctx, []string{path}, func(l *List) error { return edit(l.Files()[0]) })
}

// Edit is [File.Edit] for a list, which is judged as a whole. It counts as empty only
// if a file exists and none holds anything.
func (l *List) Edit(opts EditOptions, edit func(*List) error) (errtypes.Findings, error) {
	change, err := l.change(opts, edit)
	return change.Findings, err
}

// A ListChange is the outcome of [EditListIn].
type ListChange struct {
	// Files has a change for each file that the edit changed, or in a dry run would have.
	Files []source.Change
	// Findings are those that the edit brought in, in any file.
	Findings errtypes.Findings
}

// EditList is [EditListIn] with no options.
func EditList(ctx context.Context, paths []string, edit func(*List) error) error {
	_, err := EditListIn(ctx, paths, EditOptions{}, edit)
	return err
}

// EditListIn is [List.Edit] for the files at paths. It locks all of them, and
// saves those that changed. If one of those cannot be written, none is saved.
// Each is saved atomically, but not all at once: should a save still fail, as on
// a full disk, the error names the files that were written. A dry run takes no lock.
func EditListIn(ctx context.Context, paths []string, opts EditOptions, edit func(*List) error) (ListChange, error) {
	if ctx == nil || edit == nil {
		return ListChange{}, &errtypes.Finding{Reason: errtypes.Required, Message: "the context or the edit function is nil"}
	}
	paths, err := expandAll(paths)
	if err != nil {
		return ListChange{}, err
	}
	var change ListChange
	update := func() (changed []atomicfile.File, err error) {
		l, err := readList(ctx, paths)
		if err != nil {
			return nil, err
		}
		if change, err = l.change(opts, edit); err != nil {
			return nil, err
		}
		if errors.Is(ctx.Err(), context.Canceled) { // After an interrupt, save nothing.
			return nil, ctx.Err()
		}
		for _, file := range change.Files {
			changed = append(changed, atomicfile.File{Path: file.After.Name(), Data: file.After.Bytes()})
		}
		return changed, nil
	}
	if opts.DryRun {
		_, err = update()
	} else {
		err = updateAll(ctx, paths, update)
	}
	if err != nil {
		change.Files = nil
	}
	return change, err
}

// updateAll is atomicfile.Update. If no file exists, it first makes the directory for
// the last one and its lock.
func updateAll(ctx context.Context, paths []string, update func() ([]atomicfile.File, error)) error {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return !errors.Is(err, fs.ErrNotExist)
	}
	if !slices.ContainsFunc(paths, exists) {
		tidy, err := atomicfile.MakeDir(paths[len(paths)-1])
		defer tidy()
		if err != nil {
			return err
		}
	}
	return atomicfile.Update(ctx, paths, atomicfile.Options{ClientGo: true}, update)
}

// change is [gate.Format.Edit] for several texts at once.
func (l *List) change(opts EditOptions, edit func(*List) error) (change ListChange, err error) {
	if edit == nil {
		return change, atomicfile.NoEdit()
	}
	refuseEmpty := !l.home().missing && !opts.Create && !slices.ContainsFunc(l.files, func(s *document) bool { return !gate.Empty(s.stream.Source()) })
	texts, marks := make([]*source.Text, len(l.files)), make([]func() (*document, error), len(l.files))
	for i, file := range l.files {
		texts[i], marks[i] = file.stream.Source(), file.mark()
	}
	keep := false
	defer func() {
		if !keep {
			err = cmp.Or(restore(l.files, marks), err)
		}
	}()
	if err := edit(l); err != nil {
		return change, err
	}
	for i, file := range l.files {
		if after := file.stream.Source(); !slices.Equal(after.Content(), texts[i].Content()) {
			change.Files = append(change.Files, source.Change{Changed: true, Before: texts[i], After: after})
		}
	}
	if len(change.Files) > 0 {
		if refuseEmpty {
			return change, gate.NoContent(change.Files[0].Before, "")
		}
		if change.Findings, err = l.broughtIn(opts.Check, marks); err == nil {
			err = opts.gate().Refusal(change.Findings)
		}
	}
	keep = err == nil && !opts.DryRun
	return change, err
}

// restore gives each of files the state of its mark.
func restore(files []*document, marks []func() (*document, error)) error {
	for i, mark := range marks {
		earlier, err := mark()
		if err != nil {
			return err
		}
		*files[i] = *earlier
	}
	return nil
}

// broughtIn returns the findings that l has, and did not have at the marks.
func (l *List) broughtIn(opts CheckOptions, marks []func() (*document, error)) (errtypes.Findings, error) {
	after := l.states(opts)
	if len(after) == 0 {
		return nil, nil
	}
	var old Config
	for range marks {
		old.files = append(old.files, &document{})
	}
	if err := restore(old.files, marks); err != nil {
		return nil, err
	}
	var findings errtypes.Findings
	before := old.states(opts)
	for name, state := range after {
		findings = append(findings, gate.BroughtIn(before[name], state)...)
	}
	findings.Sort()
	return findings, nil
}

// states checks c, and returns the findings by the name of their file.
func (c *Config) states(opts CheckOptions) map[string]gate.State {
	texts := map[string]*source.Text{}
	for _, file := range c.files {
		text := file.stream.Source().Outermost()
		texts[text.Name()] = text
	}
	states := map[string]gate.State{}
	for _, f := range c.Check(opts).Findings {
		states[f.File] = gate.State{Findings: append(states[f.File].Findings, f), Text: texts[f.File]}
	}
	return states
}
