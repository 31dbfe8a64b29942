package sgrules

import "slices"

// An Action is one kind of call to the EC2 API.
type Action uint8

// The actions, in the order in which it is safe to take them.
const (
	Authorize Action = iota
	UpdateDescription
	Revoke
)

// String returns "authorize", "update-description" or "revoke".
func (a Action) String() string {
	switch a {
	case Authorize:
		return "authorize"
	case UpdateDescription:
		return "update-description"
	default:
		return "revoke"
	}
}

// A Step is one change to one rule.
type Step struct {
	Action Action
	Entry  Entry
}

// String returns text such as "revoke ingress tcp 22 from 0.0.0.0/0".
func (s Step) String() string { return s.Action.String() + " " + s.Entry.Rule.String() }

// DiffRules returns the API steps that turn have into want: additions first, so
// that no traffic is cut off in between, then new descriptions, then
// revocations. A rule that is in both, however it was spelled or grouped, is
// never revoked.
//
// A step is left out if one of the other group's Unknown rules could make it
// needless.
func DiffRules(have, want Group) []Step {
	have, want = comparablePair(have, want)
	var steps []Step
	for _, e := range onlyIn(want, have) {
		if !have.mayHave(e.Rule) {
			steps = append(steps, Step{Authorize, e})
		}
	}
	descriptions := make(map[Rule]string, len(have.Rules))
	for _, e := range have.Rules {
		descriptions[e.Rule] = e.Description
	}
	for _, e := range want.Rules {
		if was, ok := descriptions[e.Rule]; ok && was != e.Description {
			steps = append(steps, Step{UpdateDescription, e})
		}
	}
	for _, e := range onlyIn(have, want) {
		if !want.mayHave(e.Rule) {
			steps = append(steps, Step{Revoke, e})
		}
	}
	return steps
}

// comparablePair normalises two versions of a group, so that a reference to
// either ID is one to the group itself.
func comparablePair(have, want Group) (Group, Group) {
	align := func(g Group, otherID string) Group {
		other := Group{ID: otherID}
		g.Rules, g.Unknown = slices.Clone(g.Rules), slices.Clone(g.Unknown)
		for i, e := range g.Rules {
			g.Rules[i].Rule = other.own(e.Rule)
		}
		for i, u := range g.Unknown {
			g.Unknown[i].Rule = g.own(other.own(u.Rule))
		}
		return g.Normalized()
	}
	return align(have, want.ID), align(want, have.ID)
}

// onlyIn returns the rules of a that b lacks. Both are normalised.
func onlyIn(a, b Group) []Entry {
	var only []Entry
	rest := b.Rules
	for _, e := range a.Rules {
		for len(rest) > 0 && rest[0].Rule.compare(e.Rule) < 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].Rule != e.Rule {
			only = append(only, e)
		}
	}
	return only
}

// mayHave reports whether one of the unknown rules could turn out to be r.
func (g Group) mayHave(r Rule) bool {
	return slices.ContainsFunc(g.Unknown, func(u UnknownRule) bool {
		most := u.Rule
		_, isGroup := r.Peer.Group(g.ID)
		anyPeer := most.Peer == Peer{} && (isGroup || !u.GroupsOnly)
		return most.Direction == r.Direction && most.Traffic.Contains(r.Traffic) && (anyPeer || most.Peer == r.Peer)
	})
}
