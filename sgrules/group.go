package sgrules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
)

// A Group is a security group.
type Group struct {
	// ID is what other rules refer to the group by: its "sg-" ID or, for a
	// group that does not exist yet, a stand-in such as its Terraform address.
	ID   string
	Name string
	// Address is the group's Terraform address, if it has one.
	Address string
	// Tags are the group's tags, if its source has them. Renderers leave them out.
	Tags map[string]string
	// Position is where a reader found the group.
	Position errtypes.Position

	Rules []Entry
	// Unknown holds the rules that the input does not fully specify.
	Unknown []UnknownRule
	// Warnings holds the warnings from reading the group. [Group.Check] reports
	// them.
	Warnings errtypes.Findings
}

// String returns the group's name, or else its address or its ID.
func (g Group) String() string { return printable.Text(cmp.Or(g.Name, g.Address, g.ID)) }

// label returns the group's name with its Terraform address, for a message.
func (g Group) label() string {
	if g.Address == "" || g.Name == "" {
		return g.String()
	}
	return g.Name + " (" + g.Address + ")"
}

// Set adds a rule or, if the group already has it, changes its description. It
// fails if [Entry.Validate] does.
func (g *Group) Set(r Rule, description string) error {
	if g == nil {
		return refuse(errtypes.Required, "", "", "the group is nil")
	}
	entry := Entry{Rule: g.own(r), Description: description}
	if err := entry.Validate(); err != nil {
		return err
	}
	if i := slices.IndexFunc(g.Rules, func(e Entry) bool { return g.own(e.Rule) == entry.Rule }); i >= 0 {
		g.Rules[i].Description = description
	} else {
		g.Rules = append(g.Rules, entry)
	}
	return nil
}

// own returns r with a reference to g itself spelled as SelfPeer.
func (g *Group) own(r Rule) Rule {
	if r.Peer.kind == groupPeer && r.Peer.id == g.ID {
		r.Peer = SelfPeer()
	}
	return r
}

// Normalized returns a copy whose rules are sorted, have no duplicates, and
// refer to the group itself by [SelfPeer]. Of equal rules the first is kept.
// Readers and [Build] return normalised groups.
func (g Group) Normalized() Group {
	seen := make(map[Rule]bool, len(g.Rules))
	var rules []Entry
	for _, e := range g.Rules {
		if e.Rule = g.own(e.Rule); !seen[e.Rule] {
			seen[e.Rule] = true
			rules = append(rules, e)
		}
	}
	slices.SortFunc(rules, func(a, b Entry) int { return a.Rule.compare(b.Rule) })
	g.Rules = rules
	return g
}

// Validate refuses a group that cannot be written out or applied as it is: one
// without an ID, with a name or a rule that AWS would refuse, or with unknown
// rules.
func (g Group) Validate() error {
	var fs errtypes.Findings
	if g.ID == "" {
		fs = append(fs, *refuse(errtypes.Required, "id", "", "the group has no ID"))
	}
	if f := descriptionFault("name", g.Name); f != nil {
		fs = append(fs, *f)
	} else if strings.HasPrefix(strings.ToLower(g.Name), "sg-") {
		fs = append(fs, *refuse(errtypes.InvalidValue, "name", "", "AWS refuses a name that starts with sg-"))
	}
	for i := range fs {
		fs[i].Position, fs[i].Rule = g.Position, faults.InvalidRule.Rule
	}
	for _, e := range g.Rules {
		fs = append(fs, errtypes.FindingsOf(e.Validate())...)
	}
	for _, u := range g.Unknown {
		f := refuse(errtypes.Unsupported, g.String(), "", "a rule is not fully known: %s", u.Why)
		f.Position = u.Position
		fs = append(fs, *f)
	}
	return fs.Err()
}

// Groups is the security groups of one file or one cluster.
type Groups []Group

// Find returns the group with this ID, Terraform address or name. Like AWS, it
// ignores the case of a name. It fails with NotFound or Ambiguous, and lists the
// candidates.
func (gs Groups) Find(ref string) (Group, error) {
	var named Groups
	for _, g := range gs {
		switch {
		case ref == "":
		case g.ID == ref || g.Address == ref:
			return g, nil
		case strings.EqualFold(g.Name, ref):
			named = append(named, g)
		}
	}
	switch len(named) {
	case 1:
		return named[0], nil
	case 0:
		return Group{}, refuse(errtypes.NotFound, "", "the groups are: "+gs.candidates(), "there is no security group %s", phrase.Quote(ref))
	}
	return Group{}, refuse(errtypes.Ambiguous, "", "give the ID of one of: "+named.candidates(), "%d security groups are named %s", len(named), phrase.Quote(ref))
}

func (gs Groups) candidates() string {
	names := make([]string, len(gs))
	for i, g := range gs {
		if names[i] = g.ID; g.String() != g.ID {
			names[i] = g.String() + " = " + g.ID
		}
	}
	return cmp.Or(list(names), "none")
}

// Aligned returns a copy in which each group takes the ID of the matching group
// in other, and references to it are updated. Two groups match if they have the
// same ID or, failing that, the same Terraform address or name. Use it to
// compare a plan, or the result of [Build], with existing groups.
func (gs Groups) Aligned(other Groups) Groups {
	ids := map[string]string{}
	paired := map[string]bool{}
	for _, key := range []func(Group) string{
		func(g Group) string { return g.ID },
		func(g Group) string { return g.Address },
		func(g Group) string { return strings.ToLower(g.Name) },
	} {
		theirs := other.uniqueBy(key)
		for k, mine := range gs.uniqueBy(key) {
			if id := theirs[k]; id != "" && mine != "" && ids[mine] == "" && !paired[id] {
				ids[mine], paired[id] = id, true
			}
		}
	}
	rename := func(p *Peer) {
		if p.kind == groupPeer {
			p.id = cmp.Or(ids[p.id], p.id)
		}
	}
	out := slices.Clone(gs)
	for i, g := range out {
		g.ID, g.Rules, g.Unknown = cmp.Or(ids[g.ID], g.ID), slices.Clone(g.Rules), slices.Clone(g.Unknown)
		for j := range g.Rules {
			rename(&g.Rules[j].Rule.Peer)
		}
		for j := range g.Unknown {
			rename(&g.Unknown[j].Rule.Peer)
		}
		out[i] = g.Normalized()
	}
	return out
}

// uniqueBy maps each key to the ID of its group, or to "" if several have it.
func (gs Groups) uniqueBy(key func(Group) string) map[string]string {
	ids := map[string]string{}
	for _, g := range gs {
		if _, twice := ids[key(g)]; twice || key(g) == "" {
			ids[key(g)] = ""
		} else {
			ids[key(g)] = g.ID
		}
	}
	return ids
}
