package cmdkit_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

func TestMain(m *testing.M)    { clitest.Main(m, newGroup) }
func TestScripts(t *testing.T) { clitest.Run(t) }

// newGroup returns commands for a format in which a line that says "bad" is an
// error, one that says "odd" deserves a warning, and one that says "broken" cannot be read.
func newGroup() *cobra.Command {
	replace := newReplace("replace", false)
	replace.Example = "  # A comment.\n  clustercfg text replace a b \\\n    -f FILE\n  other"
	return cmdkit.Group("text", "Edit text", replace, newReplace("replace-locked", true))
}

type document struct{ *source.Text }

func format(opts gate.Options, kubeconfig bool) gate.Format[document, *document] {
	return gate.Format[document, *document]{
		Options: opts, Kubeconfig: kubeconfig,
		Load: func(text *source.Text) (*document, error) {
			return &document{text}, find(text, "broken", errtypes.Error).Err()
		},
		Check: func(d *document) errtypes.Report {
			return errtypes.Report{Findings: append(find(d.Text, "bad", errtypes.Error), find(d.Text, "odd", errtypes.Warning)...)}
		},
	}
}

func newReplace(name string, kubeconfig bool) *cobra.Command {
	cmd := &cobra.Command{Use: name, Args: cobra.ExactArgs(2)}
	edit := cmdkit.NewEdit(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return edit.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
			return format(edit.Options, kubeconfig).In(ctx, store, func(d *document) error {
				d.Text = d.With(bytes.ReplaceAll(d.Content(), []byte(args[0]), []byte(args[1])))
				return nil
			})
		})
	}
	return cmd
}

func find(doc *source.Text, word string, severity errtypes.Severity) errtypes.Findings {
	var findings errtypes.Findings
	for i, line := range strings.Split(string(doc.Content()), "\n") {
		if column := strings.Index(line, word); column >= 0 {
			findings = append(findings, errtypes.Finding{
				Severity: severity, Reason: errtypes.InvalidValue, Message: "is " + word,
				Position: doc.At(i+1, column+1),
			})
		}
	}
	return findings
}

func TestExitCodes(t *testing.T) {
	finding := &errtypes.Finding{Reason: errtypes.Syntax, Message: "bad"}
	for _, tc := range []struct {
		err    error
		code   int
		stderr string
	}{
		{nil, 0, ""},
		{cmdkit.ErrReported, 1, ""},
		{fmt.Errorf("wrapped: %w", finding), 1, "error: bad\n"},
		{fmt.Errorf("x: %w", errtypes.Empty), 1, "error: x: Empty\n"},
		{errors.Join(finding, io.EOF), 2, "clustercfg: bad\nEOF\n"},
		{errors.New("open a\x1b\nb"), 2, "clustercfg: open a\\x1b\\nb\n"},
		{errtypes.Mark(finding, errtypes.Transient), 2, "clustercfg: bad\n"},
		{cmdkit.Usagef("--max: %w", finding), 2, "clustercfg: --max: bad\nRun 'clustercfg fail --help' for usage.\n"},
	} {
		root := cmdkit.Root(&cobra.Command{Use: "fail", RunE: func(*cobra.Command, []string) error { return tc.err }})
		var stderr strings.Builder
		root.SetErr(&stderr)
		root.SetArgs([]string{"fail"})
		assert.Equal(t, tc.code, cmdkit.Main(root), tc.err)
		assert.Equal(t, tc.stderr, stderr.String())
	}
}

func TestNoOpDoesNotWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(path, []byte("a"), 0o600))
	before, err := os.Stat(path)
	require.NoError(t, err)
	cmd := newReplace("replace", false)
	cmd.SetArgs([]string{"x", "y", "-w", "-f", path})
	require.NoError(t, cmd.Execute())
	after, err := os.Stat(path)
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))
	assert.Equal(t, before.ModTime(), after.ModTime())
}

func TestInterruptReleasesTheLockAndSavesNothing(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := &cobra.Command{}
	cmd.SetContext(ctx)
	editor := cmdkit.NewEdit(cmd)
	editor.Path, editor.Write = filepath.Join(dir, "f"), true

	err := editor.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
		return format(gate.Options{Create: true}, true).In(ctx, store, func(d *document) error {
			assert.FileExists(t, editor.Path+".lock")
			cancel()
			d.Text = d.With([]byte("new"))
			return nil
		})
	})
	assert.ErrorIs(t, err, context.Canceled)
	assert.NoFileExists(t, editor.Path)
	assert.NoFileExists(t, editor.Path+".lock")
}

func TestOpen(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cmd := &cobra.Command{}
	cmd.SetContext(ctx)
	cmd.SetIn(bytes.NewReader(make([]byte, limits.MaxBytes+1)))
	_, err := cmdkit.Open(cmd, "-")
	assert.ErrorIs(t, err, errtypes.TooLarge)

	silent, writer := io.Pipe()
	defer writer.Close()
	cmd = &cobra.Command{}
	cmd.SetContext(ctx)
	cmd.SetIn(silent)
	cancel()
	_, err = cmdkit.Open(cmd, "-")
	assert.ErrorIs(t, err, context.Canceled)
}
