package gate_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// A list has an item on each line. One that starts with "bad" is an error, and one
// that starts with "odd" draws a warning.
type list struct{ text *source.Text }

func (l *list) Bytes() []byte { return l.text.Bytes() }

func (l *list) check() errtypes.Report {
	var report errtypes.Report
	for i, item := range strings.Split(string(l.Bytes()), "\n") {
		f := errtypes.Finding{Rule: "list/item", Field: fmt.Sprintf("items[%d]", i), Position: l.text.At(i+1, 1), Message: fmt.Sprintf("%s is on line %d", item, i+1)}
		if strings.HasPrefix(item, "odd") {
			f.Severity = errtypes.Warning
		} else if !strings.HasPrefix(item, "bad") {
			continue
		}
		report.Findings = append(report.Findings, f)
	}
	return report
}

func format(opts gate.Options) gate.Format[list, *list] {
	return gate.Format[list, *list]{
		Options: opts,
		Load:    func(text *source.Text) (*list, error) { return &list{text}, nil },
		Check:   (*list).check,
		Text:    func(l *list) *source.Text { return l.text },
		Mark: func(l *list) func() (*list, error) {
			earlier := *l
			return func() (*list, error) { return &earlier, nil }
		},
	}
}

func become(text string) func(*list) error {
	return func(l *list) error {
		l.text = l.text.With([]byte(text))
		return nil
	}
}

func TestEditAndInAgree(t *testing.T) {
	for name, tc := range map[string]struct {
		opts          gate.Options
		before, after string
		broughtIn     int
		refused, kept bool
	}{
		"sound":                 {before: "a", after: "b", kept: true},
		"new error":             {before: "a", after: "a\nbad", broughtIn: 1, refused: true},
		"forced":                {opts: gate.Options{Force: true}, before: "a", after: "bad", broughtIn: 1, kept: true},
		"new warning":           {before: "a", after: "odd", broughtIn: 1, kept: true},
		"strict":                {opts: gate.Options{Strict: true}, before: "a", after: "odd", broughtIn: 1, refused: true},
		"old error, moved":      {opts: gate.Options{Strict: true}, before: "bad", after: "a\nbad", kept: true},
		"another error":         {before: "bad1", after: "bad2", broughtIn: 1, refused: true},
		"a second of the same":  {before: "bad", after: "bad\nbad", broughtIn: 1, refused: true},
		"dry run":               {opts: gate.Options{DryRun: true}, before: "a", after: "odd", broughtIn: 1},
		"empty":                 {before: " \n", after: "a", refused: true},
		"empty, and to be made": {opts: gate.Options{Create: true}, before: "", after: "a", kept: true},
	} {
		t.Run(name, func(t *testing.T) {
			want := tc.before
			if tc.kept {
				want = tc.after
			}
			path := filepath.Join(t.TempDir(), "list")
			require.NoError(t, os.WriteFile(path, []byte(tc.before), 0o600))
			text, err := source.ReadFile(context.Background(), path)
			require.NoError(t, err)

			l := &list{text}
			findings, err := format(tc.opts).Edit(l, become(tc.after))
			assert.Equal(t, tc.refused, err != nil, err)
			assert.Len(t, findings, tc.broughtIn)
			assert.Equal(t, want, string(l.Bytes()))

			change, err := format(tc.opts).In(context.Background(), source.File(path), become(tc.after))
			assert.Equal(t, tc.refused, err != nil, err)
			assert.Equal(t, findings, change.Findings)
			assert.Equal(t, !tc.refused, change.Changed)
			assert.Equal(t, !tc.refused, change.Diff() != "")
			saved, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, want, string(saved))
		})
	}
}

func TestAFailedEditIsUndone(t *testing.T) {
	text, err := source.New("", []byte("a"))
	require.NoError(t, err)
	l := &list{text}
	_, err = format(gate.Options{}).Edit(l, func(l *list) error { return errors.Join(become("b")(l), fs.ErrInvalid) })
	require.ErrorIs(t, err, fs.ErrInvalid)
	assert.Panics(t, func() { _, _ = format(gate.Options{}).Edit(l, func(l *list) error { panic(become("b")(l)) }) })
	assert.Equal(t, "a", string(l.Bytes()))
}

func TestAMissingFileIsMadeOnlyWhenAsked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "list")
	require.ErrorIs(t, format(gate.Options{}).File(context.Background(), path, become("a")), fs.ErrNotExist)
	require.NoError(t, format(gate.Options{Create: true}).File(context.Background(), path, become("a")))
	assert.FileExists(t, path)
}

func TestAWarningThatBecomesAnErrorIsNew(t *testing.T) {
	warning := gate.State{Findings: errtypes.Findings{{Rule: "a/b", Message: "x", Severity: errtypes.Warning}}}
	failure := gate.State{Findings: errtypes.Findings{{Rule: "a/b", Message: "x"}}}
	assert.Len(t, gate.BroughtIn(warning, failure), 1)
	assert.Empty(t, gate.BroughtIn(failure, warning))
}

func TestAnEditThatSavesNothingLeavesNoDirectory(t *testing.T) {
	for name, c := range map[string]struct {
		opts gate.Options
		text string
	}{
		"refused": {gate.Options{Create: true}, "bad\n"},
		"dry run": {gate.Options{Create: true, DryRun: true}, "a\n"},
	} {
		dir := t.TempDir()
		err := format(c.opts).File(context.Background(), filepath.Join(dir, "a", "b", "file"), become(c.text))
		assert.Equal(t, c.opts.DryRun, err == nil, name)
		assert.NoDirExists(t, filepath.Join(dir, "a"), name)
		assert.DirExists(t, dir, name)
	}
}
