// Package checkkit is the one way from a command into package checker. "clustercfg check"
// and the check command of each format differ only in the flags that fill its options.
package checkkit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/printable"
)

// A Check holds the flags that all check commands share, and the options that a
// command's own flags fill.
type Check struct {
	checker.Options
	// Paths and Key are the values of -f and --key.
	Paths []string
	Key   string
	// Reword, if it is set, may change the result before it is printed.
	Reword func(*checker.Result)
	// Preface, if it is set, writes what stands before the findings when they are text.
	Preface func(io.Writer, *checker.Result) error

	format                string
	json, list, fix, diff bool
	lockTimeout           time.Duration
}

// New gives cmd the flags --json, --format and --strict.
func New(cmd *cobra.Command) *Check {
	c, f := &Check{}, cmd.Flags()
	f.BoolVar(&c.json, "json", false, "print the findings as a JSON array")
	f.StringVar(&c.format, "format", "", "print the findings in `FORMAT`: text, json, github or sarif (default text)")
	f.BoolVar(&c.Strict, "strict", false, "exit with 1 for warnings too, for a config that was not read, and if there is nothing to check")
	return c
}

// WithFiles gives cmd the flags -f and --key, for [Check.RunFiles].
func (c *Check) WithFiles(cmd *cobra.Command) *Check {
	cmd.Flags().StringArrayVarP(&c.Paths, "file", "f", nil, "read `FILE`, or standard input if it is -; may be repeated")
	cmd.Flags().StringVar(&c.Key, "key", "", "check the document under `KEY` of a ConfigMap or Secret manifest")
	return c
}

// WithFixes gives cmd the flags --fix, --diff and --lock-timeout.
func (c *Check) WithFixes(cmd *cobra.Command) *Check {
	cmd.Flags().BoolVar(&c.fix, "fix", false, "make the fixes that cannot be wrong, and report what is left")
	cmd.Flags().BoolVar(&c.diff, "diff", false, "print those fixes as a diff, and save nothing")
	cmd.Flags().DurationVar(&c.lockTimeout, "lock-timeout", 10*time.Second, "how long --fix waits for another writer's lock")
	return c
}

// WithList gives cmd the flag --list.
func (c *Check) WithList(cmd *cobra.Command) *Check {
	cmd.Flags().BoolVar(&c.list, "list", false, "print each config that was found, and whether it was checked, partly checked or unread")
	return c
}

// RunFiles is [Check.Run] for the files of -f, which must have the format.
func (c *Check) RunFiles(cmd *cobra.Command, format checker.Format) error {
	if len(c.Paths) == 0 || slices.Contains(c.Paths, "") {
		return cmdkit.NoInput()
	}
	for _, path := range c.Paths {
		if err := c.Add(cmd, path, checker.Input{Format: format, Key: c.Key}); err != nil {
			return c.Report(cmd, err)
		}
	}
	return c.Run(cmd)
}

// Run checks the inputs, and prints the findings and a summary.
func (c *Check) Run(cmd *cobra.Command) (err error) {
	if err := c.validate(); err != nil {
		return err
	}
	if c.Root != "" {
		if c.Root, err = inDisk(c.Root); err != nil {
			return err
		}
	}
	result, out, err := c.check(cmd)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("strict") {
		result.Strict = c.Strict
	}
	for i, s := range result.Skipped {
		if s.Reason == components.ReasonNoRelease {
			result.Skipped[i].Why += "; give one with --kubernetes"
		}
	}
	if c.Reword != nil {
		c.Reword(result)
	}
	if err := cmp.Or(c.print(out, result), result.WriteSummary(cmd.ErrOrStderr())); err != nil || !result.Failed() {
		return err
	}
	return cmdkit.ErrReported
}

// Report ends a command whose verdict is err, such as that on a value of the command
// line. It prints a rejection as findings, and returns any other error.
func (c *Check) Report(cmd *cobra.Command, err error) error {
	if err != nil && errtypes.ClassOf(err) != errtypes.Rejected {
		return err
	}
	if usage := c.validate(); usage != nil {
		return usage
	}
	result := &checker.Result{Report: errtypes.Report{Findings: errtypes.FindingsOf(err)}}
	if writeErr := c.print(cmd.OutOrStdout(), result); writeErr != nil || err == nil {
		return writeErr
	}
	return cmdkit.ErrReported
}

func (c *Check) validate() error {
	switch {
	case !slices.Contains([]string{"", "text", "json", "github", "sarif"}, c.format):
		return cmdkit.Usagef("--format takes text, json, github or sarif")
	case c.json && c.format != "" && c.format != "json":
		return cmdkit.Usagef("--json cannot be combined with --format %s", c.format)
	case c.fix && c.diff:
		return cmdkit.Usagef("give --fix to save the fixes or --diff to see them, but not both")
	case c.list && (c.fix || c.diff || c.json || c.format != ""):
		return cmdkit.Usagef("--list cannot be combined with --fix, --diff, --json or --format")
	}
	return nil
}

// check returns the result, and where its findings go: to standard error if a
// list, a diff or a fixed stream has taken standard output.
func (c *Check) check(cmd *cobra.Command) (*checker.Result, io.Writer, error) {
	if c.fix {
		return c.makeFixes(cmd)
	}
	result, err := checker.Check(cmd.Context(), disk{}, c.Options)
	switch {
	case err != nil:
		return nil, nil, asUsage(err)
	case c.list:
		return result, cmd.ErrOrStderr(), result.WriteList(cmd.OutOrStdout())
	case !c.diff:
		return result, cmd.OutOrStdout(), nil
	}
	_, changes, err := checker.Fix(cmd.Context(), disk{}, c.Options)
	for _, change := range changes {
		_, writeErr := io.WriteString(cmd.OutOrStdout(), change.Diff())
		err = cmp.Or(err, writeErr)
	}
	return result, cmd.ErrOrStderr(), err
}

func (c *Check) makeFixes(cmd *cobra.Command) (*checker.Result, io.Writer, error) {
	streams := slices.DeleteFunc(slices.Clone(c.Inputs), func(in checker.Input) bool { return in.Data == nil })
	if len(streams) > 1 {
		return nil, nil, cmdkit.Usagef("--fix prints a fixed stream, so it takes only one")
	}
	result, changes, err := checker.Fix(cmd.Context(), disk{}, c.Options)
	if err != nil {
		return nil, nil, asUsage(err)
	}
	for _, change := range changes {
		if change.Path == "" {
			streams[0].Data = change.After
		} else if err := c.save(cmd.Context(), change); err != nil {
			return nil, nil, err
		}
		change.Fixed.Sort()
		for _, fixed := range change.Fixed {
			fmt.Fprintf(cmd.ErrOrStderr(), "fixed: %s: %s [%s]\n", fixed.Position, printable.Text(fixed.Fixes[0].Message), fixed.Rule)
		}
	}
	if len(streams) == 0 {
		return result, cmd.OutOrStdout(), nil
	}
	_, err = cmd.OutOrStdout().Write(streams[0].Data)
	return result, cmd.ErrOrStderr(), err
}

func (c *Check) save(ctx context.Context, change checker.Change) error {
	ctx, cancel := context.WithTimeout(ctx, c.lockTimeout)
	defer cancel()
	return change.Save(ctx, onDisk(change.Path))
}

// asUsage words the refusal of a setting as that of its flag.
func asUsage(err error) error {
	if errtypes.ClassOf(err) == errtypes.Rejected {
		return cmdkit.Usagef("--%w", err)
	}
	return err
}

func (c *Check) print(w io.Writer, result *checker.Result) error {
	switch format := cmp.Or(c.format, result.OutputFormat); {
	case c.json || format == "json":
		return result.WriteJSON(w)
	case format == "github":
		return result.WriteGitHub(w)
	case format == "sarif":
		return result.WriteSARIF(w)
	}
	if c.Preface != nil {
		if err := c.Preface(w, result); err != nil {
			return err
		}
	}
	return result.WriteText(w, checker.TextOptions{Excerpts: true, Color: isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"})
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
