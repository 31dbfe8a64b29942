package sgrules

import (
	"maps"
	"slices"
	"strings"
)

// Base returns [Worker] for a pool of workers, and otherwise r itself.
//
// Where workers differ in their security groups, give each kind a role such as
// "worker/gpu". [Check] then judges the workers' flows for each pool, and between any
// two. The groups of Worker itself are those that all pools share.
func (r Role) Base() Role {
	if name, ok := strings.CutPrefix(string(r), string(Worker)+"/"); ok && name != "" {
		return Worker
	}
	return r
}

func poolsOf(roles map[Role]Endpoint) []Role {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(roles)), func(r Role) bool { return r.Base() == r })
}

// withPools gives each pool what all workers have, and lets the first stand for Worker.
func withPools(roles map[Role]Endpoint) map[Role]Endpoint {
	pools, shared := poolsOf(roles), roles[Worker]
	roles = maps.Clone(roles)
	for _, role := range slices.Backward(pools) {
		pool := roles[role]
		if pool.Groups = slices.Concat(pool.Groups, shared.Groups); len(pool.Firewall) == 0 {
			pool.Firewall = shared.Firewall
		}
		roles[role], roles[Worker] = pool, pool
	}
	return roles
}

// forPools returns the flows with Worker replaced by each of the pools, if there are any.
func forPools(flows []Flow, roles map[Role]Endpoint) []Flow {
	pools := poolsOf(roles)
	return spellOutWith(flows, func(r Role) []Role {
		if r == Worker && len(pools) > 0 {
			return pools
		}
		return []Role{r}
	})
}
