package sgrules

import (
	"cmp"
	"slices"
)

// A GroupDiff compares two versions of one group.
type GroupDiff struct {
	// Have and Want have the same ID. A version that does not exist has no rules.
	Have, Want Group
	// Added says that only Want exists, and Removed that only Have does.
	Added, Removed bool
	// Steps is the result of [DiffRules], and Traffic that of [DiffTraffic].
	Steps   []Step
	Traffic TrafficDiff
}

// Differs reports whether the two versions are known to differ.
func (d GroupDiff) Differs() bool {
	return d.Added || d.Removed || len(d.Steps)+len(d.Traffic.Lost)+len(d.Traffic.Gained) > 0
}

// A Diff compares two sets of groups. It has an item for each group of either set,
// whether that differs or not.
type Diff []GroupDiff

// DiffGroups compares two sets of groups. They are paired as by [Groups.Aligned], and
// if each set has one group, those two are a pair.
func DiffGroups(have, want Groups, opts DiffTrafficOptions) (Diff, error) {
	if len(have) == 1 && len(want) == 1 {
		want = Groups{want[0].Normalized()}
		want[0].ID = have[0].ID
	}
	diff, index := make(Diff, 0, len(have)), map[string]int{}
	for i, g := range have {
		diff, index[g.ID] = append(diff, GroupDiff{Have: g, Want: Group{ID: g.ID}, Removed: true}), i
	}
	for _, g := range want.Aligned(have) {
		if i, ok := index[g.ID]; ok {
			diff[i].Want, diff[i].Removed = g, false
		} else {
			diff = append(diff, GroupDiff{Have: Group{ID: g.ID}, Want: g, Added: true})
		}
	}
	for i, d := range diff {
		traffic, err := DiffTraffic(d.Have, d.Want, opts)
		if err != nil {
			return nil, err
		}
		diff[i].Steps, diff[i].Traffic = DiffRules(d.Have, d.Want), traffic
	}
	return diff, nil
}

// Groups returns a group without rules for each item, with the name and the address that
// either version has. Use it to show or to find an item.
func (d Diff) Groups() Groups {
	groups := make(Groups, len(d))
	for i, g := range d {
		groups[i] = Group{ID: g.Have.ID, Name: cmp.Or(g.Have.Name, g.Want.Name), Address: cmp.Or(g.Have.Address, g.Want.Address)}
	}
	return groups
}

// Check runs [Check] on both sets of groups, for [Report.LostSince]. refs is as for
// [Groups.ByRole], and may use the names of either set.
func (d Diff) Check(c Cluster, refs map[Role][]string, opts CheckOptions) (before, after Report, err error) {
	roles, err := d.Groups().ByRole(refs)
	if err != nil {
		return Report{}, Report{}, err
	}
	have, want := map[Role]Endpoint{}, map[Role]Endpoint{}
	for role, e := range roles {
		for _, g := range e.Groups {
			item := d[slices.IndexFunc(d, func(item GroupDiff) bool { return item.Have.ID == g.ID })]
			have[role] = Endpoint{Groups: append(have[role].Groups, item.Have)}
			want[role] = Endpoint{Groups: append(want[role].Groups, item.Want)}
		}
	}
	if before, err = c.evaluate(have, opts); err == nil {
		after, err = c.evaluate(want, opts)
	}
	return before, after, err
}
