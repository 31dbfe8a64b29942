package sgcmd

import (
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
)

// TakeRoles returns the values of --role if there is no --sg, for groups that
// are found in a folder. It clears them, so that [Network.Read] ignores them.
func (n *Network) TakeRoles() (map[sgrules.Role][]string, error) {
	if len(n.files) > 0 || n.groups.roles == nil {
		return nil, nil
	}
	roles := map[sgrules.Role][]string{}
	for _, text := range n.groups.roles {
		role, groups, err := pair("role", "ROLE=GROUP", text)
		if err != nil {
			return nil, err
		}
		roles[sgrules.Role(role)] = append(roles[sgrules.Role(role)], strings.Split(groups, ",")...)
	}
	n.groups.roles = nil
	return roles, nil
}
