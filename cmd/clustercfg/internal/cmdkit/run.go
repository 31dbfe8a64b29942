// Package cmdkit holds what all clustercfg commands have in common: their
// flags, reading and saving, the form of findings and the exit codes.
//
// A command that edits a file makes an [Edit], whose Run gives a store to the
// format's EditIn. One that checks files uses package checkkit.
//
// Commands return errors and never print them. An error of class
// [errtypes.Rejected] exits with 1, and any other with 2.
package cmdkit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/internal/redact"
)

const (
	exitDone     = 0
	exitRejected = 1
	exitTrouble  = 2
)

// ErrReported makes a command exit with 1 and print nothing more. Return it
// after printing errors or differences.
var ErrReported = errors.New("errors or differences were reported")

var errGivenTwice = errors.New("this flag names one input, but was given twice")

type usageError struct{ error }

// Usagef returns an error in how the command was called. It exits with 2 and
// points to the command's help, even if it wraps a finding.
func Usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Root returns the clustercfg command with the given subcommands.
func Root(commands ...*cobra.Command) *cobra.Command {
	root := Group("clustercfg", "Edit and check cluster configuration, changing only what was asked", commands...)
	root.Long = root.Short + `.

An edit prints its result; -w saves it and --diff shows what changes.

Exit status:
  0  done, or warnings only
  1  the input was rejected, or errors or differences were found
  2  wrong usage, or a file could not be read or written`
	root.Version = "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		root.Version = info.Main.Version
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	return root
}

// flagError makes a usage error of a flag that could not be parsed.
func flagError(_ *cobra.Command, err error) error {
	if unknown := (*pflag.NotExistError)(nil); errors.As(err, &unknown) && strings.IndexAny(unknown.GetSpecifiedShortnames(), "0123456789") == 0 {
		return Usagef("%w (put -- between the flags and a negative number)", err)
	}
	return usageError{err}
}

// Group returns a command that only holds subcommands. Its example is the first
// example of each.
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short}
	group.AddCommand(commands...)
	var examples []string
	for _, cmd := range commands {
		if example := firstExample(cmd); example != "" {
			examples = append(examples, example)
		}
	}
	group.Example = strings.Join(examples, "\n")
	return group
}

// firstExample returns the first command line of cmd's example, with the lines
// that continue it.
func firstExample(cmd *cobra.Command) string {
	var lines []string
	for _, line := range strings.Split(cmd.Example, "\n") {
		if text := strings.TrimSpace(line); text == "" || text[0] == '#' {
			continue
		}
		lines = append(lines, line)
		if !strings.HasSuffix(line, `\`) && !strings.HasSuffix(line, "|") {
			break
		}
	}
	return strings.Join(lines, "\n")
}

// Main runs root with the arguments of the process, and returns the exit code.
// An interrupt cancels the command's context, so that it releases its locks. A
// second one ends the process. A second SIGHUP does not, because a dropped
// connection sends several.
func Main(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		var stopHangUp context.CancelFunc
		ctx, stopHangUp = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stopHangUp()
	}

	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = namesCommand
	}
	enforceUsage(root)
	cmd, err := root.ExecuteContextC(ctx)
	return exit(cmd, err)
}

// enforceUsage makes wrong arguments a usage error throughout the tree. Left
// alone, cobra answers an unknown subcommand of a group with help and success.
func enforceUsage(cmd *cobra.Command) {
	if !cmd.Runnable() {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, needSubcommand
		// The flags after a mistyped subcommand are not the mistake to report.
		cmd.FParseErrWhitelist.UnknownFlags = true
	}
	refuseDroppedInputs(cmd)
	if validate := cmd.Args; validate != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			err := validate(cmd, args)
			if err == nil {
				return nil
			}
			if i := slices.IndexFunc(args, redact.IsContent); i >= 0 { // cobra's error would repeat it.
				return Usagef("argument %d: %s", i+1, redact.NotAPath)
			}
			return usageError{err}
		}
	}
	for _, sub := range cmd.Commands() {
		enforceUsage(sub)
	}
}

func namesCommand(help *cobra.Command, args []string) error {
	cmd, rest, err := help.Root().Find(args)
	if err == nil && len(rest) > 0 && cmd.HasSubCommands() {
		return needSubcommand(cmd, rest)
	}
	return err
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	if len(args) == 0 {
		return Usagef("a command is needed: one of %s", strings.Join(names, ", "))
	}
	return Usagef("unknown command %q: want one of %s", args[0], strings.Join(names, ", "))
}

// exit prints err and returns its exit code.
func exit(cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, new(usageError)):
		cmd.PrintErrf("clustercfg: %s\nRun '%s --help' for usage.\n", describe(err), cmd.CommandPath())
		return exitTrouble
	case errors.Is(err, ErrReported):
		return exitRejected
	case errtypes.ClassOf(err) != errtypes.Rejected:
		cmd.PrintErrln("clustercfg:", describe(err))
		return exitTrouble
	}
	findings := rejections(err)
	printFindings(cmd, findings)
	final := func(f errtypes.Finding) bool { return !errors.Is(f.Cause, gate.ErrNeedsForce) }
	if !slices.ContainsFunc(findings, final) && cmd.Flags().Lookup("force") != nil {
		cmd.PrintErrln("the edit was not made; --force makes it all the same")
	}
	return exitRejected
}

// describe returns the text of err, with a line for each error that it joins, and
// no other control character.
func describe(err error) string {
	joined, ok := err.(interface{ Unwrap() []error }) // Only the outermost join has lines of its own.
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return printable.Text(err.Error())
	}
	var lines []string
	for _, branch := range joined.Unwrap() {
		lines = append(lines, describe(branch))
	}
	return strings.Join(lines, "\n")
}
