// Package corefilecmd holds the "clustercfg corefile" commands.
package corefilecmd

import (
	"cmp"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/source"
)

// New returns the corefile command.
func New() *cobra.Command {
	return cmdkit.Group("corefile", "Render, edit and check CoreDNS Corefiles",
		newRender(), newFmt(), newAddStub(), newAddHost(), newCheck())
}

// read reads a file, or the key of a ConfigMap. The name says whether it is a
// whole Corefile or a part of one.
func read(doc *source.Source, key string) (*corefile.File, error) {
	return corefile.ReadKey(cmp.Or(key, doc.Name()), doc.Reader())
}

func newFmt() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "fmt",
		Short:   "Even out the white space of a Corefile, and keep its comments",
		Example: `  clustercfg corefile fmt -f Corefile -w`,
		Args:    cobra.NoArgs,
	}
	editor := cmdkit.NewEditor(cmd, atomicfile.Options{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return editor.Run(cmd, func(doc *source.Source) ([]byte, error) {
			f, err := read(doc, editor.Key)
			if err != nil {
				return nil, err
			}
			return f.Formatted()
		})
	}
	return cmd
}

func newAddStub() *cobra.Command {
	return editCommand(&cobra.Command{
		Use:   "add-stub ZONE UPSTREAM...",
		Short: "Send the queries for a zone to other servers",
		Long: `Send the queries for a zone to other servers.

If the zone has a server block, its upstreams are replaced. Otherwise a block is
added, with the port and the bind of the root zone's block.`,
		Example: `  clustercfg corefile add-stub corp.example 10.0.0.2 10.0.0.3 -f Corefile -w
  kubectl -n kube-system get configmap coredns -o yaml |
    clustercfg corefile add-stub consul 10.150.0.1:8600 -f - --key Corefile --diff`,
		Args: cobra.MinimumNArgs(2),
	}, func(f *corefile.File, args []string) error { return f.SetStubZone(args[0], args[1:]...) })
}

func newAddHost() *cobra.Command {
	var block string
	cmd := editCommand(&cobra.Command{
		Use:   "add-host IP NAME...",
		Short: "Answer for names with a fixed address",
		Long: `Answer for names with a fixed address.

The names are merged into the hosts plugin, before its fallthrough. A block that
has no hosts plugin gets one.`,
		Example: `  clustercfg corefile add-host 10.0.0.7 git.example -f coredns.yaml --key Corefile -w`,
		Args:    cobra.MinimumNArgs(2),
	}, func(f *corefile.File, args []string) error {
		addr, err := parseAddr("IP", args[0])
		if err != nil {
			return err
		}
		return f.AddHost(block, addr, args[1:]...)
	})
	cmd.Flags().StringVar(&block, "block", "", "edit the server block with this `KEY`, such as .:53 (default: the only block, or the root zone)")
	return cmd
}

func editCommand(cmd *cobra.Command, edit func(f *corefile.File, args []string) error) *cobra.Command {
	editor := cmdkit.NewEditor(cmd, atomicfile.Options{})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return editor.Run(cmd, func(doc *source.Source) ([]byte, error) {
			f, err := read(doc, editor.Key)
			if err != nil {
				return nil, err
			}
			if err := edit(f, args); err != nil {
				return nil, err
			}
			for _, warning := range f.EditWarnings() {
				cmdkit.Warn(cmd, warning)
			}
			return f.Bytes(), nil
		})
	}
	return cmd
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
	f := errtypes.Finding{Reason: errtypes.InvalidHost, Message: "a name is given where an IP address belongs"}
	if findings := errtypes.FindingsOf(cause); len(findings) > 0 {
		f = findings[0]
	}
	f.Field, f.Hint = field, "write it like 10.0.0.2 or fd00::2"
	return &f
}
