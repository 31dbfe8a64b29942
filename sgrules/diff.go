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
	return [...]string{Authorize: "authorize", UpdateDescription: "update-description", Revoke: "revoke"}[min(a, Revoke)]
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
// A step is left out if an [UnknownRule] of the other group could be the same
// rule, which would make the step unnecessary.
func DiffRules(have, want Group) []Step {
	have, want = comparablePair(have, want)
	mayHave, mayWant := possibilitiesOf(have), possibilitiesOf(want)
	var steps []Step
	for _, e := range onlyIn(want, have) {
		if !mayHave.include(e.Rule) {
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
		if !mayWant.include(e.Rule) {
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

// possibilities says in O(log n) whether a group's unknown rules could turn out
// to be a given rule.
type possibilities map[possiblePeer][]Traffic

type possiblePeer struct {
	direction  Direction
	peer       Peer
	groupsOnly bool
}

// possibilitiesOf keeps, for each peer, the traffic that no other contains. That
// is then in order of its end as well as of its start.
func possibilitiesOf(g Group) possibilities {
	unknown := slices.Clone(g.Unknown)
	slices.SortFunc(unknown, func(a, b UnknownRule) int { return widestFirst(a.Rule.Traffic, b.Rule.Traffic) })
	p := possibilities{}
	for _, u := range unknown {
		key := possiblePeer{u.Rule.Direction, u.Rule.Peer, u.GroupsOnly && u.Rule.Peer == Peer{}}
		if kept := p[key]; len(kept) == 0 || !kept[len(kept)-1].Contains(u.Rule.Traffic) {
			p[key] = append(kept, u.Rule.Traffic)
		}
	}
	return p
}

func (p possibilities) include(r Rule) bool {
	_, isGroup := r.Peer.Group("")
	for _, key := range []possiblePeer{{r.Direction, r.Peer, false}, {r.Direction, Peer{}, false}, {r.Direction, Peer{}, isGroup}} {
		i, found := slices.BinarySearchFunc(p[key], r.Traffic, widestFirst)
		if found || i > 0 && p[key][i-1].Contains(r.Traffic) {
			return true
		}
	}
	return false
}
