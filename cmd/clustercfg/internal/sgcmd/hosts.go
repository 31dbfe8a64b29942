package sgcmd

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkkit"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// hostFlags holds the flags that give host firewalls, and describe their nodes.
type hostFlags struct{ files, addresses, interfaces []string }

func newHostFlags(cmd *cobra.Command) *hostFlags {
	h, f := &hostFlags{}, cmd.Flags()
	f.StringArrayVar(&h.files, "firewall", nil, "an nft ruleset, iptables-save output or firewalld zone of all nodes or of one role, as `[ROLE=]FILE`")
	f.StringArrayVar(&h.addresses, "node-address", nil, "the node's own address, for firewall rules that depend on it, as `[ROLE=]ADDRESS`")
	f.StringArrayVar(&h.interfaces, "node-interface", nil, "the node's main interface, for firewall rules that depend on it, as `[ROLE=]NAME`")
	return h
}

var roleAndValue = lazy.Regexp(`^([\w-]+)=(.+)$`)

// byRole sorts the values of a flag by the roles that they are for.
func byRole(flag string, texts []string, flows []sgrules.Flow) (map[sgrules.Role][]string, error) {
	values := map[sgrules.Role][]string{}
	for _, text := range texts {
		name := string(sgrules.AnyNode)
		if m := roleAndValue().FindStringSubmatch(text); m != nil {
			name, text = m[1], m[2]
		}
		roles, err := findRoles(flag, name, flows)
		if err != nil {
			return nil, err
		}
		for _, r := range roles {
			values[r] = append(values[r], text)
		}
	}
	return values, nil
}

// addTo gives a check each role's files as inputs, and describes the nodes of each role.
func (h *hostFlags) addTo(cmd *cobra.Command, c *checkkit.Check, flows []sgrules.Flow) error {
	paths, err := byRole("firewall", h.files, flows)
	if err != nil {
		return err
	}
	for _, role := range slices.Sorted(maps.Keys(paths)) {
		for _, path := range paths[role] {
			if err := c.Add(cmd, path, checker.Input{Format: checker.Firewall, Role: role}); err != nil {
				return err
			}
		}
	}
	c.Network.Hosts = map[sgrules.Role]hostfw.Options{}
	for _, role := range slices.AppendSeq(sgrules.AnyNode.Expand(), maps.Keys(paths)) {
		if c.Network.Hosts[role], err = h.options(role, flows); err != nil {
			return err
		}
	}
	return nil
}

func (h *hostFlags) options(role sgrules.Role, flows []sgrules.Flow) (opts hostfw.Options, err error) {
	addresses, err := byRole("node-address", h.addresses, flows)
	if err != nil {
		return opts, err
	}
	for _, list := range addresses[role] {
		for _, text := range strings.Split(list, ",") {
			address, err := netip.ParseAddr(strings.TrimSpace(text))
			if err != nil {
				return opts, cmdkit.Usagef("--node-address takes an IP address, not %s", phrase.Quote(text))
			}
			opts.Addresses = append(opts.Addresses, address)
		}
	}
	interfaces, err := byRole("node-interface", h.interfaces, flows)
	for _, name := range interfaces[role] {
		if name == "" || opts.Interface != "" && opts.Interface != name {
			return opts, cmdkit.Usagef("--node-interface takes one name for each role")
		}
		opts.Interface = name
	}
	return opts, err
}
