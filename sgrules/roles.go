package sgrules

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
)

// ByRole gives each role its groups, as [Check] takes them. refs names the groups of
// each role as [Groups.FindAll] does, and [AnyNode] stands for both kinds of node.
//
// Without refs, the groups named control-plane and worker serve those roles, or else
// the only group serves both. In place of worker there may be a group worker-NAME for each
// pool; see [Role.Base]. If there are other groups, the error is Ambiguous.
func (gs Groups) ByRole(refs map[Role][]string) (map[Role]Endpoint, error) {
	if len(refs) == 0 {
		_, noControlPlane := gs.Find(string(ControlPlane))
		_, noWorker := gs.Find(string(Worker))
		pools := map[Role][]string{}
		for _, g := range gs {
			if name, ok := strings.CutPrefix(g.Name, string(Worker)+"-"); ok && name != "" {
				pools[Worker+"/"+Role(name)] = []string{g.ID}
			}
		}
		switch {
		case len(gs) == 0:
			return nil, refuse(errtypes.Empty, "", "", "the input holds no security group")
		case noControlPlane == nil && noWorker == nil:
			refs = map[Role][]string{ControlPlane: {string(ControlPlane)}, Worker: {string(Worker)}}
		case noControlPlane == nil && len(pools) > 0:
			refs = pools
			refs[ControlPlane] = []string{string(ControlPlane)}
		case len(gs) == 1:
			refs = map[Role][]string{AnyNode: {gs[0].ID}}
		default:
			return nil, refuse(errtypes.Ambiguous, "roles", "the groups are: "+gs.candidates(), "it is not clear which groups each kind of node has")
		}
	}
	roles, used := map[Role]Endpoint{}, map[string]errtypes.Position{}
	for _, role := range slices.Sorted(maps.Keys(refs)) {
		found, err := gs.FindAll(refs[role]...)
		if err != nil {
			return nil, err
		}
		for _, g := range found {
			used[g.ID] = g.Position
		}
		for _, r := range role.Expand() {
			roles[r] = Endpoint{Groups: slices.Concat(roles[r].Groups, found)}
		}
	}
	if err := gs.refuseCopies(used); err != nil {
		return nil, err
	}
	return roles, nil
}

// FindAll calls [Groups.Find] for each ref. A ref that names no group may be several,
// with commas between them.
func (gs Groups) FindAll(refs ...string) (Groups, error) {
	var found Groups
	for _, ref := range refs {
		if g, err := gs.Find(ref); err == nil {
			found = append(found, g)
			continue
		}
		for _, part := range strings.Split(ref, ",") {
			g, err := gs.Find(strings.TrimSpace(part))
			if err != nil {
				return nil, err
			}
			found = append(found, g)
		}
	}
	return found, nil
}

// refuseCopies refuses a used group that also stands in another place. The two could be
// two versions of it, two parts, or two groups that have one Terraform address.
func (gs Groups) refuseCopies(used map[string]errtypes.Position) error {
	var found errtypes.Findings
	for _, g := range gs {
		if at, ok := used[g.ID]; ok && at != g.Position {
			f := refuse(errtypes.Duplicate, "", "give each group in one file", "the group %s is also at %s", phrase.Quote(g.ID), at)
			f.Rule, f.Position, f.Related = faults.DuplicateGroup.Rule, g.Position, []errtypes.Position{at}
			found = append(found, *f)
		}
	}
	return found.Err()
}
