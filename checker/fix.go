package checker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"io/fs"
	"slices"
	"sort"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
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

// Fix is like [Check], but first makes every fix that its findings offer, in
// memory. A suppressed finding is not fixed, nor is a file whose
// .clustercfg.yaml has an error. The result is that of the fixed files, and
// fixing those again changes nothing.
//
// Each document gets one fix at a time, and then everything is checked again. So
// the time is that of one Check for each fix of the document that has the most.
func Fix(ctx context.Context, fsys fs.FS, opts Options) (*Result, []Change, error) {
	t, err := search(ctx, fsys, opts)
	if err != nil {
		return nil, nil, err
	}
	changes := map[*file]*Change{}
	tried := map[attempt]bool{}
	for {
		result, err := t.check(ctx, opts)
		if err != nil {
			return nil, nil, err
		}
		progress := false
		for f, findings := range result.nextFixes() {
			change := cmp.Or(changes[f], &Change{Name: f.name, Path: f.path, Before: f.src.Bytes(), kubeconfig: result.isKubeconfig(f)})
			if f.fix(findings, tried) {
				change.After, change.Fixed = f.src.Bytes(), append(change.Fixed, findings...)
				changes[f], progress = change, true
			}
		}
		if !progress {
			var list []Change
			for _, f := range t.files {
				if change := changes[f]; change != nil {
					list = append(list, *change)
				}
			}
			return result, list, nil
		}
	}
}

// An attempt is a text that a file has had. Fixes that undo each other would
// otherwise go on for ever.
type attempt struct {
	file *file
	sum  [sha256.Size]byte
}

// nextFixes returns the findings to fix in one round: in each file, the first of
// each document. A fix is proven only for the document as it was checked, and two
// in one document might clash, as when both rename a key to the same name.
func (r *Result) nextFixes() map[*file]errtypes.Findings {
	byPlace := func(a, b errtypes.Position) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	}
	starts := map[*file][]errtypes.Position{}
	for _, d := range r.documents {
		starts[d.file] = append(starts[d.file], d.position)
	}
	for _, positions := range starts {
		slices.SortFunc(positions, byPlace)
	}
	type progress struct{ document, end int }
	next, last := map[*file]errtypes.Findings{}, map[*file]progress{}
	for _, finding := range r.Findings {
		f := r.files[finding.File]
		if f == nil || f.folder.badConfig || len(finding.Fixes) == 0 {
			continue
		}
		splices := finding.Fixes[0].Splices
		document := sort.Search(len(starts[f]), func(i int) bool { return byPlace(starts[f][i], finding.Position) > 0 })
		if before, ok := last[f]; !ok || before.document != document && before.end < splices[0].Start {
			next[f], last[f] = append(next[f], finding), progress{document, splices[len(splices)-1].End}
		}
	}
	return next
}

// fix makes the first fix of each finding, and reports whether that gave a new text.
func (f *file) fix(findings errtypes.Findings, tried map[attempt]bool) bool {
	var all errtypes.Fix
	for _, finding := range findings {
		all.Splices = append(all.Splices, finding.Fixes[0].Splices...)
	}
	before := f.src.Bytes()
	tried[attempt{f, sha256.Sum256(before)}] = true
	after, err := all.Apply(before)
	if err != nil || tried[attempt{f, sha256.Sum256(after)}] {
		return false
	}
	src, err := source.New(f.name, after)
	if err == nil {
		f.src = src
	}
	return err == nil
}

func (r *Result) isKubeconfig(f *file) bool {
	return slices.ContainsFunc(r.documents, func(d *document) bool { return d.file == f && d.key == "" && d.format.name == Kubeconfig })
}

// Save writes the change to the file at path, which is a path of the operating
// system. Like each format's EditFile, it locks the file and saves it atomically.
// If another writer has changed the file since it was checked, Save leaves it
// alone, and returns an [errtypes.Transient] error with the reason
// [errtypes.Conflict].
func (c Change) Save(ctx context.Context, path string) error {
	return source.File(path).Update(atomicfile.Options{ClientGo: c.kubeconfig}.With(ctx), func(src *source.Text) ([]byte, error) {
		switch now := src.Bytes(); {
		case bytes.Equal(now, c.After): // as when it was reached through a link too
			return nil, nil
		case bytes.Equal(now, c.Before):
			return c.After, nil
		}
		return nil, errtypes.Mark(&errtypes.Finding{
			Reason: errtypes.Conflict, Position: errtypes.Position{File: c.Name},
			Message: "the file changed while it was being fixed, and was not saved", Hint: "run the fix again",
		}, errtypes.Transient)
	})
}
