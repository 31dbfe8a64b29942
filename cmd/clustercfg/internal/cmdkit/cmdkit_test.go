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
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

func TestMain(m *testing.M)    { clitest.Main(m, newGroup) }
func TestScripts(t *testing.T) { clitest.Run(t) }

// newGroup returns commands for a format in which a line that says "bad" is an
// error, and one that says "odd" deserves a warning.
func newGroup() *cobra.Command {
	check := &cobra.Command{Use: "check", Args: cobra.NoArgs, Example: "  # A comment.\n  clustercfg text check \\\n    -f FILE\n  other"}
	checker := cmdkit.NewChecker(check)
	check.RunE = func(cmd *cobra.Command, _ []string) error {
		return checker.Run(cmd, func(doc *source.Text) (errtypes.Report, error) {
			return errtypes.Report{Findings: find(doc, "odd", errtypes.Warning)}, find(doc, "bad", errtypes.Error).Err()
		})
	}
	return cmdkit.Group("text", "Edit text", check,
		newReplace("replace", atomicfile.Options{}),
		newReplace("replace-locked", atomicfile.Options{ClientGo: true, Create: true}))
}

func newReplace(name string, options atomicfile.Options) *cobra.Command {
	cmd := &cobra.Command{Use: name, Args: cobra.ExactArgs(2)}
	editor := cmdkit.NewEditor(cmd, options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return editor.Run(cmd, func(doc *source.Text) ([]byte, error) {
			return bytes.ReplaceAll(doc.Bytes(), []byte(args[0]), []byte(args[1])), find(doc, "bad", errtypes.Error).Err()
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
	cmd := newReplace("replace", atomicfile.Options{})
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
	editor := cmdkit.NewEditor(cmd, atomicfile.Options{ClientGo: true, Create: true})
	editor.Path, editor.Write = filepath.Join(dir, "f"), true

	err := editor.Run(cmd, func(*source.Text) ([]byte, error) {
		assert.FileExists(t, editor.Path+".lock")
		cancel()
		return []byte("new"), nil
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
