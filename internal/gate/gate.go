// Package gate is the one implementation of Edit, EditIn and EditFile. It keeps
// all of an edit or none, and refuses one that brings in an error.
package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/source"
)

// Options are what the EditOptions of every format have in common.
type Options struct {
	Force  bool // keep an edit that brings in errors
	Strict bool // refuse an edit that brings in any finding
	DryRun bool // judge the edit, and keep nothing
	Create bool // accept a document that is empty or missing
}

// ErrNeedsForce is the cause of a finding that only a forced edit may bring in. A setter
// gives it to a refusal that Force lifts. A check gives it to a warning about a loss that
// a file may have on purpose, but that an edit must not cause in passing.
var ErrNeedsForce = errors.New("only a forced edit may do this")

// NeedsForce returns the findings of a setter's refusal, with [ErrNeedsForce] as their cause.
func NeedsForce(refusal error) error {
	findings := errtypes.FindingsOf(refusal)
	if len(findings) == 0 {
		return refusal
	}
	for i := range findings {
		findings[i].Cause = errors.Join(findings[i].Cause, ErrNeedsForce)
	}
	return findings.Err()
}

// A Document is a format's *File.
type Document[F any] interface {
	*F
	Bytes() []byte
}

// A Format tells the gate how to handle the files of one format.
type Format[F any, P Document[F]] struct {
	Options

	// Load is the format's Load.
	Load func(*source.Text) (P, error)
	// Check is the format's Check, with the caller's options. It may be nil.
	Check func(P) errtypes.Report
	// Text returns the file's current text. Only [Format.Edit] needs it.
	Text func(P) *source.Text
	// Mark returns a function that gives a separate file in the state that this one
	// has now. That is called only to compare with, or to go back to. Only
	// [Format.Edit] needs it.
	Mark func(P) func() (P, error)
	// During, if it is set, puts the caller's options in force for the file's setters while
	// the edit runs. It returns what undoes that, or the fault of the options.
	During func(P) (restore func(), err error)
	// Kubeconfig makes a file's store take kubectl's lock too.
	Kubeconfig bool
	// CommentsCount makes a text of only comments one to edit. It is for a format that is
	// not YAML, where a person has written them, and no tool such as helm or yq.
	CommentsCount bool
}

// Edit calls edit with f, and returns the findings that it brought in. If edit
// fails or panics, if the result is refused, or in a dry run, f is put back.
func (g Format[F, P]) Edit(f P, edit func(P) error) (findings errtypes.Findings, err error) {
	if edit == nil {
		return nil, atomicfile.NoEdit()
	}
	text := g.Text(f)
	if err := g.admit(text); err != nil {
		return nil, err
	}
	earlier, keep := g.Mark(f), false
	defer func() {
		if keep {
			return
		}
		if old, restoreErr := earlier(); restoreErr != nil {
			err = restoreErr
		} else {
			*f = *old
		}
	}()
	if err := g.run(f, edit); err != nil {
		return nil, err
	}
	if slices.Equal(text.Content(), g.Text(f).Content()) {
		keep = !g.DryRun
		return nil, nil
	}
	findings, err = g.judge(text, nil, earlier, f)
	keep = err == nil && !g.DryRun
	return findings, err
}

// In is [Format.Edit] for the document in a store.
func (g Format[F, P]) In(ctx context.Context, store source.Store, edit func(P) error) (source.Change, error) {
	if ctx == nil || store == nil {
		return source.Change{}, &errtypes.Finding{Reason: errtypes.Required, Message: "the context or the store is nil"}
	}
	if edit == nil {
		return source.Change{}, atomicfile.NoEdit()
	}
	var change source.Change
	ctx = atomicfile.Options{ClientGo: g.Kubeconfig, Create: g.Create}.With(ctx)
	err := store.Update(ctx, func(text *source.Text) (data []byte, err error) {
		if change, data, err = g.apply(text, edit); err != nil || !change.Changed || g.DryRun {
			return nil, err
		}
		return data, ctx.Err() // After an interrupt, save nothing.
	})
	if err != nil {
		return source.Change{Findings: change.Findings}, err
	}
	return change, nil
}

// File is [Format.In] for the file at path.
func (g Format[F, P]) File(ctx context.Context, path string, edit func(P) error) error {
	_, err := g.In(ctx, source.File(path), edit)
	return err
}

func (g Format[F, P]) apply(text *source.Text, edit func(P) error) (change source.Change, data []byte, err error) {
	if err := g.admit(text); err != nil {
		return change, nil, err
	}
	f, err := g.Load(text)
	if err != nil {
		return change, nil, err
	}
	if err := g.run(f, edit); err != nil {
		return change, nil, err
	}
	change.Before, change.After = text.Outermost(), text.Outermost()
	if data = append([]byte{}, f.Bytes()...); slices.Equal(data, text.Bytes()) {
		return change, nil, nil
	}
	change.Changed = true
	if change.After, err = edited(text, data); err != nil {
		return change, nil, err
	}
	change.Findings, err = g.judge(text, change.After, func() (P, error) { return g.Load(text) }, f)
	return change, data, err
}

func (g Format[F, P]) run(f P, edit func(P) error) error {
	if g.During != nil {
		restore, err := g.During(f)
		if err != nil {
			return err
		}
		defer restore()
	}
	return edit(f)
}

// Swap sets a variable, and returns what sets it back, as [Format.During] does.
func Swap[T any](variable *T, value T) (restore func()) {
	old := *variable
	*variable = value
	return func() { *variable = old }
}

// edited returns the outermost text, with data in place of the bytes of text.
func edited(text *source.Text, data []byte) (*source.Text, error) {
	file, err := text.File(data)
	if err != nil {
		return nil, err
	}
	return source.New(text.Name(), file)
}

// admit refuses empty input, which is what a failed command leaves in a pipe or a
// redirection. Its edited form would then replace the real document.
func (g Format[F, P]) admit(text *source.Text) error {
	switch {
	case text == nil:
		return &errtypes.Finding{Reason: errtypes.Required, Message: "there is no text to edit"}
	case g.Create || !Empty(text) || g.CommentsCount && slices.Contains(text.Content(), '#'):
		return nil
	}
	return NoContent(text, "check that the command that wrote it succeeded, or ask for it to be created")
}

var nothing = lazy.Regexp(`\A(\s|#[^\r\n]*|---|\.\.\.|null|Null|NULL|~)*\z`)

// Empty reports whether text holds nothing but comments, the markers of YAML documents,
// and null, which jq and yq print for what they do not find.
func Empty(text *source.Text) bool { return text.Blank() != nil || nothing().Match(text.Content()) }

// NoContent returns the finding for a text that is [Empty].
func NoContent(text *source.Text, hint string) *errtypes.Finding {
	f := input.Empty.Finding("the input is empty", hint)
	if f.Position = text.At(0, 0); text.Blank() == nil {
		f.Message += `, but for null, "---" or comments`
	}
	return f
}

// judge returns the findings that f has and the earlier file, whose text is given,
// had not. now is the outermost text with the edit, or nil if that is not made yet. The
// error is their refusal.
func (g Format[F, P]) judge(text, now *source.Text, earlier func() (P, error), f P) (errtypes.Findings, error) {
	if g.Check == nil {
		return nil, nil
	}
	after := g.Check(f).Findings
	if len(after) == 0 {
		return nil, nil
	}
	old, err := earlier()
	if err != nil {
		return nil, err
	}
	before := State{Findings: g.Check(old).Findings}
	if len(before.Findings) > 0 {
		before.Text = text.Outermost()
		if now == nil {
			if now, err = edited(text, f.Bytes()); err != nil {
				return nil, err
			}
		}
		after = BroughtIn(before, State{Findings: after, Text: now})
	}
	for i, found := range after {
		if errors.Is(found.Cause, ErrNeedsForce) {
			after[i].Severity = errtypes.Error
		}
	}
	return after, g.Refusal(after)
}

// Refusal returns the error for an edit that brought in the findings, or nil if the
// edit may stand.
func (o Options) Refusal(findings errtypes.Findings) error {
	var refused errtypes.Findings
	for _, f := range findings {
		if o.Strict || f.Severity == errtypes.Error && !o.Force {
			f.Severity, f.Fixes = errtypes.Error, nil // The text that the fixes fit is discarded.
			refused = append(refused, f)
		}
	}
	return refused.Err()
}
