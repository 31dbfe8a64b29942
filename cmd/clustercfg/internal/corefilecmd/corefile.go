// Package corefilecmd holds the "clustercfg corefile" commands.
package corefilecmd

import (
	"fmt"
	"io"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/printable"
)

// New returns the corefile command.
func New() *cobra.Command {
	return cmdkit.Group("corefile", "Render, edit and check CoreDNS Corefiles",
		newRender(), newFmt(), newAddStub(), newRemoveStub(), newAddHost(), newSetHost(), newRemoveHost(), newSetUpstream(),
		newSetPlugin(), newRemovePlugin(), newSetOption(), newRemoveOption(), newMigrate(), newCheck())
}

func newFmt() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fmt",
		Short: "Normalise the white space of a Corefile, and keep its comments",
		Example: `  clustercfg corefile fmt -f Corefile -w
  clustercfg corefile fmt -f coredns.yaml --key Corefile --check --diff`,
		Args: cobra.NoArgs,
	}
	edit := cmdkit.NewEdit(cmd)
	check := cmd.Flags().Bool("check", false, "change nothing, and exit with 1 if the file is not formatted")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *check && edit.Write {
			return cmdkit.Usagef("--check changes nothing, so it cannot be used with -w")
		}
		out, unformatted := cmd.OutOrStdout(), false
		if *check && !edit.Diff {
			cmd.SetOut(io.Discard)
		}
		err := runEdit(cmd, edit, corefile.CheckOptions{}, func(f *corefile.File) error {
			err := f.Format()
			unformatted = f.Changed()
			return err
		})
		if err != nil || !*check || !unformatted {
			return err
		}
		if !edit.Diff {
			fmt.Fprintf(out, "%s: not formatted\n", printable.Text(cmdkit.Name(edit.Path)))
		}
		return cmdkit.ErrReported
	}
	return cmd
}

// addBuildFlags gives cmd the flags that describe the CoreDNS that will read the file.
func addBuildFlags(cmd *cobra.Command, opts *corefile.CheckOptions) {
	cmd.Flags().StringVar(&opts.CoreDNSVersion, "coredns", "", "the `VERSION`, image tag or image of CoreDNS (default: the newest known)")
	cmd.Flags().StringSliceVar(&opts.ExtraPlugins, "plugin", nil, "allow the external plugin `NAME`; may be repeated")
}

func validateVersion(flag, version string) error {
	if faults := errtypes.FindingsOf(corefile.ValidateVersion(version)); len(faults) > 0 {
		return cmdkit.Usagef("%s: %s (%s)", flag, faults[0].Message, faults[0].Hint)
	}
	return nil
}

func parseAddr(field, text string) (netip.Addr, error) {
	host, err := hostport.ParseHost(text, hostport.Options{})
	if err == nil && host.Addr().IsValid() {
		return host.Addr(), nil
	}
	return netip.Addr{}, notAnAddress(field, err)
}

// notAnAddress gives the parser's complaint a field. Without one, the text was a name.
func notAnAddress(field string, cause error) error {
	f := errtypes.Finding{Reason: errtypes.InvalidHost, Message: "this must be an IP address, not a name"}
	if findings := errtypes.FindingsOf(cause); len(findings) > 0 {
		f = findings[0]
	}
	f.Field, f.Hint = field, "write it like 10.0.0.2 or fd00::2"
	return &f
}
