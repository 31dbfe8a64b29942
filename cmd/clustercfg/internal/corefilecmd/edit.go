package corefilecmd

import (
	"context"
	"errors"
	"net/netip"
	"path"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

func newAddStub() *cobra.Command {
	return editCommand(&cobra.Command{
		Use:   "add-stub ZONE UPSTREAM...",
		Short: "Send the queries for a zone to other servers",
		Long: `Send the queries for a zone to other servers.

If the zone has a server block, its upstreams are replaced. Otherwise a block is
added, which takes the port, bind, acl and view of the root zone's block.

On k3s and AKS, edit the coredns-custom ConfigMap with --key NAME.server. The
key is added if it is missing.`,
		Example: `  clustercfg corefile add-stub corp.example 10.0.0.2 10.0.0.3 -f Corefile -w
  clustercfg corefile add-stub corp.example 10.0.0.2 -f coredns-custom.yaml --key corp.server -w
  kubectl -n kube-system get configmap coredns -o yaml |
    clustercfg corefile add-stub consul 10.150.0.1:8600 -f - --key Corefile --diff`,
		Args: cobra.MinimumNArgs(2),
	}, adds, func(f *corefile.File, args []string) error { return f.SetStubZone(args[0], args[1:]...) })
}

func newRemoveStub() *cobra.Command {
	return editCommand(&cobra.Command{
		Use:   "remove-stub ZONE",
		Short: "Remove the server block that forwards a zone",
		Long: `Remove the server block that forwards a zone.

If the block has other zones too, only this zone's key is removed. A block that
does more than forward, such as one with kubernetes or hosts, is refused.`,
		Example: `  clustercfg corefile remove-stub corp.example -f Corefile -w`,
		Args:    cobra.ExactArgs(1),
	}, changes, func(f *corefile.File, args []string) error { return f.RemoveStubZone(args[0]) })
}

func newAddHost() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:   "add-host IP NAME...",
		Short: "Answer for names with a fixed address",
		Long: `Answer for names with a fixed address.

The names are merged into the hosts plugin, before its fallthrough. A block that
has no hosts plugin gets one.`,
		Example: `  clustercfg corefile add-host 10.0.0.7 git.example -f coredns.yaml --key Corefile -w`,
		Args:    cobra.MinimumNArgs(2),
	}, adds, withAddr((*corefile.File).AddHost))
}

func newSetHost() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:   "set-host IP NAME...",
		Short: "Give names a fixed address, in place of their old one",
		Long: `Give names a fixed address, in place of their old one.

This is add-host, but the names lose their other addresses of the same family.`,
		Example: `  clustercfg corefile set-host 10.0.0.8 git.example -f coredns.yaml --key Corefile -w`,
		Args:    cobra.MinimumNArgs(2),
	}, adds, withAddr((*corefile.File).SetHost))
}

// withAddr adapts an edit to the arguments IP NAME...
func withAddr(edit func(*corefile.File, string, netip.Addr, ...string) error) func(*corefile.File, string, []string) error {
	return func(f *corefile.File, block string, args []string) error {
		addr, err := parseAddr("IP", args[0])
		if err != nil {
			return err
		}
		return edit(f, block, addr, args[1:]...)
	}
}

func newRemoveHost() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:     "remove-host NAME...",
		Short:   "Remove names from the hosts plugin",
		Example: `  clustercfg corefile remove-host git.example -f Corefile -w`,
		Args:    cobra.MinimumNArgs(1),
	}, changes, func(f *corefile.File, block string, args []string) error { return f.RemoveHost(block, args...) })
}

func newSetUpstream() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:   "set-upstream ZONE UPSTREAM...",
		Short: "Set the servers that a block forwards a zone to",
		Long: `Set the servers that a block forwards a zone to. The zone . stands for all names.

The options of an existing forward stay. A second forward in a block needs
CoreDNS 1.9.4; add-stub works with any release.`,
		Example: `  clustercfg corefile set-upstream . 10.0.0.2 10.0.0.3 -f Corefile -w`,
		Args:    cobra.MinimumNArgs(2),
	}, adds, func(f *corefile.File, block string, args []string) error {
		return f.SetUpstreams(block, args[0], args[1:]...)
	})
}

// selectorHelp explains the PLUGIN and OPTION arguments.
const selectorHelp = `

Where a block has several lines of that name, choose one by giving its first
words as one argument, such as 'forward corp.example'.`

func newSetPlugin() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:   "set-plugin PLUGIN [ARG...]",
		Short: "Set the arguments of a plugin, or add the plugin",
		Long:  "Set the arguments of a plugin, or add the plugin. Its options stay." + selectorHelp,
		Example: `  clustercfg corefile set-plugin cache 60 -f Corefile -w
  clustercfg corefile set-plugin 'rewrite name old.example' new.example -f Corefile -w
  clustercfg corefile set-plugin log -f coredns-custom.yaml --key log.override -w`,
		Args: cobra.MinimumNArgs(1),
	}, adds, func(f *corefile.File, block string, args []string) error {
		return f.SetPlugin(block, args[0], args[1:]...)
	})
}

func newRemovePlugin() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:     "remove-plugin PLUGIN",
		Short:   "Remove a plugin with its options",
		Long:    "Remove a plugin with its options." + selectorHelp,
		Example: `  clustercfg corefile remove-plugin log -f Corefile -w`,
		Args:    cobra.ExactArgs(1),
	}, changes, func(f *corefile.File, block string, args []string) error { return f.RemovePlugin(block, args[0]) })
}

func newSetOption() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:   "set-option PLUGIN OPTION [ARG...]",
		Short: "Set or add an option of a plugin",
		Long:  "Set or add an option of a plugin that the block already has." + selectorHelp,
		Example: `  clustercfg corefile set-option forward max_concurrent 2000 -f Corefile -w
  clustercfg corefile set-option cache 'disable denial' cluster.local -f Corefile -w`,
		Args: cobra.MinimumNArgs(2),
	}, changes, func(f *corefile.File, block string, args []string) error {
		return f.SetOption(block, args[0], args[1], args[2:]...)
	})
}

func newRemoveOption() *cobra.Command {
	return blockCommand(&cobra.Command{
		Use:     "remove-option PLUGIN OPTION",
		Short:   "Remove an option from a plugin",
		Long:    "Remove an option from a plugin." + selectorHelp,
		Example: `  clustercfg corefile remove-option forward force_tcp -f Corefile -w`,
		Args:    cobra.ExactArgs(2),
	}, changes, func(f *corefile.File, block string, args []string) error {
		return f.RemoveOption(block, args[0], args[1])
	})
}

func newMigrate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate --to VERSION",
		Short: "Rewrite plugins and options that a newer CoreDNS has removed",
		Long: `Rewrite plugins and options that a newer CoreDNS has removed.

For example, proxy becomes forward, and "transfer to" becomes the transfer plugin.
Comments are kept, and newer plugins such as ready are not added. Nothing is
changed if a line cannot keep its meaning, or if the release would still refuse a
plugin or option.`,
		Example: `  clustercfg corefile migrate --to 1.11.4 -f coredns.yaml --key Corefile --diff`,
	}
	edit := cmdkit.NewEdit(cmd)
	to := cmd.Flags().String("to", "", "the `VERSION`, image tag or image of CoreDNS to migrate to")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if _, err := new(corefile.File).Migrate(*to); err != nil {
			fault := errtypes.FindingsOf(err)[0]
			return cmdkit.Usagef("--to: %s (%s)", fault.Message, fault.Hint)
		}
		return cobra.NoArgs(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return runEdit(cmd, edit, corefile.CheckOptions{CoreDNSVersion: *to}, func(f *corefile.File) error {
			warnings, err := f.Migrate(*to)
			if edit.Strict && len(warnings) > 0 {
				return edit.Refusal(warnings)
			}
			for _, warning := range warnings {
				cmd.PrintErrln(warning)
			}
			return err
		})
	}
	return cmd
}

// An effect says whether an edit may start a new key of the ConfigMap coredns-custom.
type effect bool

const (
	adds    effect = true
	changes effect = false
)

// blockCommand is [editCommand] for an edit of one server block.
func blockCommand(cmd *cobra.Command, effect effect, edit func(f *corefile.File, block string, args []string) error) *cobra.Command {
	block := cmd.Flags().String("block", "", "edit the server block with this `KEY`, such as .:53 (default: the only block, or the root zone)")
	return editCommand(cmd, effect, func(f *corefile.File, args []string) error { return edit(f, *block, args) })
}

func editCommand(cmd *cobra.Command, effect effect, edit func(f *corefile.File, args []string) error) *cobra.Command {
	flags := cmdkit.NewEdit(cmd)
	var check corefile.CheckOptions
	addBuildFlags(cmd, &check)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := validateVersion("--coredns", check.CoreDNSVersion); err != nil {
			return err
		}
		if suffix := path.Ext(flags.Key); effect == adds && (suffix == ".server" || suffix == ".override") {
			flags.Create = true
		}
		return runEdit(cmd, flags, check, func(f *corefile.File) error { return edit(f, args) })
	}
	return cmd
}

func runEdit(cmd *cobra.Command, flags *cmdkit.Edit, check corefile.CheckOptions, edit func(*corefile.File) error) error {
	opts := corefile.EditOptions{Force: flags.Force, Strict: flags.Strict, Create: flags.Create, Check: check}
	return flags.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
		change, err := corefile.EditIn(ctx, store, opts, edit)
		if fault := new(errtypes.Finding); flags.Key == "" && errors.As(err, &fault) && fault.Reason == errtypes.WrongKind {
			fault.Hint = "add --key Corefile"
		}
		return change, err
	})
}
