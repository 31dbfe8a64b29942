package checker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/source"
)

// A Change is a file or stream with its fixes made.
type Change struct {
	// Name is what findings call it. Path is its path in the file system, and is
	// empty for a stream.
	Name, Path    string
	Before, After []byte
	// Fixed holds the findings that were fixed. Each position is in the text as the
	// earlier fixes left it.
	Fixed errtypes.Findings

	kubeconfig bool
}

// Format prints the name and the number of fixes under every verb, and none of the
// text, which may hold credentials.
func (c Change) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "checker.Change(%q, %d fixed)", c.Name, len(c.Fixed))
}

// LogValue is like Format, for package slog.
func (c Change) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(c)) }

// Diff returns the change as a unified diff that is safe to log, as [source.Change.Diff] does.
func (c Change) Diff() string {
	before, _ := source.NewStream(c.Name, c.Before) // Without both texts, the diff is empty.
	after, _ := source.NewStream(c.Name, c.After)
	return source.Change{Before: before, After: after}.Diff()
}

// Fix is like [Check], but first makes the fixes that its findings offer, in memory.
// The result is that of the fixed files, and fixing those again changes nothing.
//
// A fix that would bring in an error, in any file, is not made. Nor is one for a
// suppressed finding, under a .clustercfg.yaml that has an error, or in a file that
// a symbolic link leads to outside the folder that was named.
//
// The fixes are made together, and then everything is checked again, so the time is that
// of a few checks. A fix that brings any finding into sight costs one more.
func Fix(ctx context.Context, fsys fs.FS, opts Options) (*Result, []Change, error) {
	t, err := readTree(ctx, fsys, opts)
	if err != nil {
		return nil, nil, err
	}
	x := &fixer{tree: t, opts: opts, changes: map[*file]*Change{}, refused: map[fixID]bool{}, apart: map[fixID]bool{}, had: map[version]bool{}, fixable: map[string]*file{}}
	for _, f := range t.files {
		if !f.folder.badConfig && !f.src.UTF16() && !t.leadsOut(f) {
			x.fixable[f.name] = f
		}
	}
	if x.result, err = t.check(ctx, opts); err != nil {
		return nil, nil, err
	}
	for batch := x.nextFixes(); len(batch) > 0; batch = x.nextFixes() {
		if err := x.try(ctx, batch); err != nil {
			return nil, nil, err
		}
	}
	for i, f := range x.result.Findings {
		if x.fixable[f.File] != nil { // The fixes that are left were refused.
			x.result.Findings[i].Fixes = nil
		}
	}
	var changes []Change
	for _, f := range t.files {
		if change := x.changes[f]; change != nil {
			change.After = f.src.Bytes()
			changes = append(changes, *change)
		}
	}
	return x.result.regraded(), changes, nil
}

// leadsOut reports whether a file that was not named lies outside the folder in which
// it was found. If the file system cannot tell where a link leads, it may.
func (t *tree) leadsOut(f *file) bool {
	if f.named {
		return false
	}
	resolve := func(name string) (string, bool) {
		onDisk, ok := osPath(t.fsys, name)
		if !ok {
			return "", false
		}
		resolved, err := filepath.EvalSymlinks(onDisk)
		resolved, absErr := filepath.Abs(resolved)
		return resolved, err == nil && absErr == nil
	}
	top, topOK := resolve(f.top)
	target, targetOK := resolve(f.path)
	if !topOK || !targetOK {
		return f.link
	}
	inside, err := filepath.Rel(top, target)
	return err != nil || !filepath.IsLocal(inside)
}

// A fixer is the state of one [Fix].
type fixer struct {
	*tree
	opts    Options
	result  *Result // of the files as they are now
	fixable map[string]*file
	changes map[*file]*Change
	refused map[fixID]bool
	// apart holds the fixes that must be the only one of their document in a round.
	apart map[fixID]bool
	// had holds the texts that each file has had. Fixes that undo each other would
	// otherwise go on for ever.
	had map[version]bool
}

type version struct {
	file *file
	sum  [sha256.Size]byte
}

// A documentID names a document while fixes move its lines.
type documentID struct {
	file  string
	index int
}

// A fixID does the same for a finding.
type fixID struct {
	documentID
	rule           errtypes.Rule
	field, message string
}

// A pending is a finding whose first fix is to be made.
type pending struct {
	errtypes.Finding
	id fixID
	// newWord is set if the fix changes a single word.
	newWord string
}

// locator returns a function that finds the document of a position.
func (r *Result) locator() func(errtypes.Position) documentID {
	starts := map[string][]errtypes.Position{}
	for _, d := range r.Documents {
		starts[d.File] = append(starts[d.File], d.Position)
	}
	byPlace := func(a, b errtypes.Position) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	}
	for _, positions := range starts {
		slices.SortFunc(positions, byPlace)
	}
	return func(at errtypes.Position) documentID {
		return documentID{at.File, sort.Search(len(starts[at.File]), func(i int) bool { return byPlace(starts[at.File][i], at) > 0 })}
	}
}

// try keeps some fixes of the batch, or refuses some.
func (x *fixer) try(ctx context.Context, batch []pending) error {
	byFile := map[*file]errtypes.Findings{}
	for _, p := range batch {
		byFile[x.fixable[p.File]] = append(byFile[x.fixable[p.File]], p.Finding)
	}
	before, harmed := map[*file]*source.Text{}, map[documentID]bool{}
	for f, findings := range byFile {
		if before[f] = f.src; !x.apply(f, findings) {
			harmed[documentID{f.name, -1}] = true
		}
	}
	after, err := x.check(ctx, x.opts)
	if err != nil {
		return err
	}
	// A fix is proven only for the document as it was checked, and two in one document may
	// clash, as when both rename a key to the same name. So they stand together only if
	// they bring in no finding at all.
	locate, clashed := after.locator(), false
	crowds := crowdsOf(batch)
	for _, f := range newFindings(x.result, after, batch) {
		if crowd := crowds[locate(f.Position)]; crowd != nil {
			x.apart[crowd.nearest(f, after.texts[f.File])], clashed = true, true
		} else if f.Severity == errtypes.Error {
			harmed[locate(f.Position)] = true
		}
	}
	if len(harmed) == 0 && !clashed {
		x.keep(after, byFile, before)
		return nil
	}
	for f, src := range before {
		f.src = src
	}
	if clashed {
		return nil
	}
	guilty := where(batch, func(p pending) bool { return len(batch) == 1 || harmed[p.id.documentID] })
	if guilty == nil { // The harm shows in another document, so find its cause by halves.
		return x.try(ctx, batch[:len(batch)/2])
	}
	for _, p := range guilty {
		x.refused[p.id] = true
	}
	return nil
}

// apply makes the first fix of each finding, and reports whether that gave a new text.
func (x *fixer) apply(f *file, findings errtypes.Findings) bool {
	var all errtypes.Fix
	for _, finding := range findings {
		all.Splices = append(all.Splices, finding.Fixes[0].Splices...)
	}
	before := stored(f.src)
	x.had[version{f, sha256.Sum256(before)}] = true
	after, err := all.Apply(before)
	if err != nil || x.had[version{f, sha256.Sum256(after)}] {
		return false
	}
	f.src = f.src.With(bytes.TrimPrefix(after, []byte(source.BOM)))
	return true
}

// stored is like [source.Text.Bytes], but the caller must not change them. That spares a
// copy of what may be a whole cluster's dump.
func stored(src *source.Text) []byte {
	if src.UTF16() || src.Size() > len(src.Content()) {
		return src.Bytes()
	}
	return src.Content()
}

func (x *fixer) keep(after *Result, fixed map[*file]errtypes.Findings, before map[*file]*source.Text) {
	for f, findings := range fixed {
		if x.changes[f] == nil {
			x.changes[f] = &Change{Name: f.name, Path: f.path, Before: stored(before[f])}
		}
		slices.Reverse(findings) // so that none moves the text of the next
		x.changes[f].Fixed = append(x.changes[f].Fixed, findings...)
	}
	for _, d := range after.found {
		if change := x.changes[d.file]; change != nil && d.isFile() && d.format != nil && d.format.name == Kubeconfig {
			change.kubeconfig = true
		}
	}
	x.result = after
}

// newFindings returns those that the batch has brought in, suppressed or not.
func newFindings(before, after *Result, batch []pending) (found errtypes.Findings) {
	type identity struct {
		at   errtypes.Position
		rule errtypes.Rule
	}
	states := func(r *Result, leaveOut []pending) map[string]gate.State {
		gone := map[identity]string{}
		for _, p := range leaveOut {
			gone[identity{p.Position, p.Rule}] = p.Message
		}
		byFile := map[string]gate.State{}
		for _, f := range slices.Concat(r.Findings, r.Suppressed) {
			if gone[identity{f.Position, f.Rule}] != f.Message {
				byFile[f.File] = gate.State{Findings: append(byFile[f.File].Findings, f), Text: r.texts[f.File]}
			}
		}
		return byFile
	}
	old := states(before, batch) // A finding that was fixed excuses no new one in its place.
	for name, now := range states(after, nil) {
		found = append(found, gate.BroughtIn(old[name], now)...)
	}
	// A rule that had reached its cap has only moved on to the faults that it had left out.
	type flood struct {
		file string
		rule errtypes.Rule
	}
	counts := map[flood]int{}
	for _, f := range before.Findings {
		counts[flood{f.File, f.Rule}]++
	}
	return slices.DeleteFunc(found, func(f errtypes.Finding) bool { return counts[flood{f.File, f.Rule}] >= collect.Cap })
}

// Save writes the change to the file at path, which is a path of the operating
// system. Like each format's EditFile, it locks the file and saves it atomically.
// If another writer has changed the file since it was checked, Save leaves it
// alone, and returns an [errtypes.Transient] error with the reason
// [errtypes.Conflict].
func (c Change) Save(ctx context.Context, path string) error {
	path, err := pathutil.Expand(path)
	if err != nil {
		return err
	}
	// A file's store would refuse a dump that is larger than one document may be.
	return atomicfile.Update(ctx, []string{path}, atomicfile.Options{ClientGo: c.kubeconfig}, func() ([]atomicfile.File, error) {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("save %s: %w", path, atomicfile.ErrNotRegular)
		}
		switch now, err := os.ReadFile(path); {
		case err != nil, bytes.Equal(now, c.After): // as when it was reached through a link too
			return nil, err
		case bytes.Equal(now, c.Before):
			return []atomicfile.File{{Path: path, Data: c.After}}, nil
		}
		return nil, errtypes.Mark(&errtypes.Finding{
			Reason: errtypes.Conflict, Position: errtypes.Position{File: c.Name},
			Message: "the file changed while it was being fixed, and was not saved", Hint: "run the fix again",
		}, errtypes.Transient)
	})
}
