package sgcmd

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
)

func readGroups(cmd *cobra.Command, path string) (sgrules.Groups, error) {
	src, err := cmdkit.Open(cmd, path)
	if err != nil {
		return nil, err
	}
	return sgjson.Load(src)
}

// groupFlags holds the flags that say how to read a file's groups.
type groupFlags struct {
	roles, lists, sizes []string
}

func newGroupFlags(cmd *cobra.Command) *groupFlags {
	g, f := &groupFlags{}, cmd.Flags()
	f.StringArrayVar(&g.roles, "role", nil, "a group of a role, by ID, name or Terraform address, as `ROLE=GROUP`; the role node means control-plane and worker")
	f.StringArrayVar(&g.lists, "prefix-list", nil, "the entries of a prefix list, as `ID=CIDR,...`")
	return g
}

// refs returns the values of --role.
func (g *groupFlags) refs(flows []sgrules.Flow) (map[sgrules.Role][]string, error) {
	refs := map[sgrules.Role][]string{}
	for _, text := range g.roles {
		role, groups, err := pair("role", "ROLE=GROUP", text)
		if err != nil {
			return nil, err
		}
		members, err := findRoles("role", role, flows)
		if err != nil {
			return nil, err
		}
		for _, r := range members {
			refs[r] = append(refs[r], groups)
		}
	}
	return refs, nil
}

func (g *groupFlags) prefixLists() (map[string]sgrules.PrefixList, error) {
	var v values
	lists := map[string]sgrules.PrefixList{}
	for _, text := range g.lists {
		id, cidrs, err := pair("prefix-list", "ID=CIDR,...", text)
		if err != nil {
			return nil, err
		}
		list := sgrules.PrefixList{CIDRs: append(lists[id].CIDRs, v.cidrs("prefix-list", []string{cidrs})...)}
		list.IPv6 = len(list.CIDRs) > 0 && list.CIDRs[0].Addr().Is6()
		lists[id] = list
	}
	for _, text := range g.sizes {
		id, size, _ := strings.Cut(text, "=")
		list := lists[id]
		if list.MaxEntries, _ = strconv.Atoi(size); list.MaxEntries <= 0 {
			return nil, cmdkit.Usagef("--prefix-list-size takes ID=NUMBER, not %s", phrase.Quote(text))
		}
		lists[id] = list
	}
	return lists, v.faults.Err()
}
