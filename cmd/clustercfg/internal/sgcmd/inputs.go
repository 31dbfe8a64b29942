package sgcmd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
)

func readGroups(cmd *cobra.Command, path string) (sgrules.Groups, error) {
	src, err := cmdkit.Open(cmd, path)
	if err != nil {
		return nil, err
	}
	return sgjson.Read(src.Reader())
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

// endpoints gives each role its groups. Without --role, a file's only group
// serves all nodes, and otherwise groups are named after their roles.
func (g *groupFlags) endpoints(groups sgrules.Groups, flows []sgrules.Flow) (map[sgrules.Role]sgrules.Endpoint, error) {
	assigned := g.roles
	if assigned == nil {
		_, noControl := groups.Find(string(sgrules.ControlPlane))
		switch {
		case len(groups) == 0:
			return nil, &errtypes.Finding{Reason: errtypes.Empty, Message: "the input holds no security group"}
		case len(groups) == 1:
			assigned = []string{"node=" + groups[0].ID}
		case noControl == nil:
			assigned = []string{"control-plane=control-plane", "worker=worker"}
		default:
			_, err := groups.Find("") // It lists the candidates.
			return nil, cmdkit.Usagef("say which groups the nodes have, with --role control-plane=GROUP --role worker=GROUP; %s", errtypes.FindingsOf(err)[0].Hint)
		}
	}
	roles := map[sgrules.Role]sgrules.Endpoint{}
	for _, text := range assigned {
		role, refs, err := pair("role", "ROLE=GROUP", text)
		if err != nil {
			return nil, err
		}
		members, err := findRoles("role", role, flows)
		if err != nil {
			return nil, err
		}
		found, err := findAll(groups, refs)
		if err != nil {
			return nil, err
		}
		for _, r := range members {
			roles[r] = sgrules.Endpoint{Groups: slices.Concat(roles[r].Groups, found)}
		}
	}
	return roles, nil
}

// findAll finds one group, or several with commas between them. A name may hold
// a comma too.
func findAll(groups sgrules.Groups, refs string) (sgrules.Groups, error) {
	if g, err := groups.Find(refs); err == nil {
		return sgrules.Groups{g}, nil
	}
	var found sgrules.Groups
	for _, ref := range strings.Split(refs, ",") {
		g, err := groups.Find(strings.TrimSpace(ref))
		if err != nil {
			return nil, err
		}
		found = append(found, g)
	}
	return found, nil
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
