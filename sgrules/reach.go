package sgrules

import (
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// An Endpoint is the machines at one end of a connection.
//
// The zero Endpoint is a machine whose IPv4 address and groups are not known.
// Traffic from it is blocked only if no rule admits that traffic from any
// source.
type Endpoint struct {
	// Groups are all the security groups that the machines have. With none,
	// no group filters their traffic.
	Groups Groups
	// Addresses are the machines' addresses. Every one must be admitted.
	Addresses []netip.Prefix
	// Within is a range that contains the machines, such as the VPC. Use it when
	// their Addresses are not known. A rule for only part of the range makes the
	// verdict unknown. The default is all of IPv4, or all of IPv6 for ICMPv6.
	Within []netip.Prefix
	// Firewall is the machines' own filter for incoming packets.
	Firewall Firewall
}

func (e Endpoint) anybody() bool { return len(e.Groups)+len(e.Addresses)+len(e.Within) == 0 }

func (e Endpoint) hasGroup(id string) bool {
	return slices.ContainsFunc(e.Groups, func(g Group) bool { return g.ID == id })
}

// ReachOptions are the options of [Reach].
type ReachOptions struct {
	// PrefixLists holds what is known about prefix lists, by ID.
	PrefixLists map[string]PrefixList
	// Public says that the traffic goes between public addresses, which no
	// group reference matches.
	Public bool
}

// Reach reports whether the endpoint from can open a connection to the endpoint
// to. The traffic must pass the egress rules of the sender's groups, the
// ingress rules of the receiver's groups, and the receiver's firewall on the
// path [ToNode]; [Firewall.On] chooses another path. Replies are not judged,
// because security groups are stateful.
func Reach(from, to Endpoint, traffic Traffic, opts ReachOptions) (Result, error) {
	if traffic == (Traffic{}) {
		return Result{}, refuse(errtypes.Required, "traffic", "", "there is no traffic to judge")
	}
	for _, cidrs := range [][]netip.Prefix{from.Addresses, from.Within, to.Addresses, to.Within} {
		if f := cidrFault("addresses", cidrs); f != nil {
			return Result{}, f
		}
	}
	if from.hasGroup("") || to.hasGroup("") {
		return Result{}, refuse(errtypes.Required, "groups", "for a group that does not exist yet, use any unique text as its ID", "a group has no ID, so references to it cannot be judged")
	}
	var filters []*filter
	if len(from.Groups) > 0 {
		filters = append(filters, newFilter(GroupEgress, to, traffic, opts).withGroups(from.Groups))
	}
	if len(to.Groups) > 0 {
		filters = append(filters, newFilter(GroupIngress, from, traffic, opts).withGroups(to.Groups))
	}
	for _, chain := range to.Firewall {
		filters = append(filters, newFilter(HostFirewall, from, traffic, opts).withChain(chain))
	}
	var result Result
	for _, f := range filters {
		gaps, err := f.gaps()
		if err != nil {
			return Result{}, err
		}
		result.Matches = append(result.Matches, f.matches...)
		result.Gaps = append(result.Gaps, gaps...)
	}
	if len(result.Gaps) == 0 {
		result.Verdict = Allowed
	} else if slices.ContainsFunc(result.Gaps, func(g Gap) bool { return g.Verdict == Blocked }) {
		result.Verdict = Blocked
	}
	return result, nil
}

func cidrFault(field string, cidrs []netip.Prefix) *errtypes.Finding {
	if slices.ContainsFunc(cidrs, func(p netip.Prefix) bool { return !p.IsValid() }) {
		return refuse(errtypes.InvalidValue, field, "", "a CIDR is not valid")
	}
	return nil
}

// A filter is one layer's rules, cut down to those that bear on one question.
type filter struct {
	layer    Layer
	far      Endpoint // the end that the rules' peers must match
	traffic  Traffic
	opts     ReachOptions
	asked    []region.Box
	owner    string
	position errtypes.Position

	settled bool // one rule admits everything asked
	matches []Match
	sure    []region.Box
	doubts  []note
	drops   []note
}

// A note ties a box to the rule that it comes from.
type note struct {
	box      region.Box
	why      string
	position errtypes.Position
}

func newFilter(layer Layer, far Endpoint, traffic Traffic, opts ReachOptions) *filter {
	cidrs := far.Addresses
	if len(cidrs) == 0 {
		cidrs = far.Within
	}
	if len(cidrs) == 0 && traffic.Protocol() == ICMPv6 {
		cidrs = []netip.Prefix{region.IPv6()}
	} else if len(cidrs) == 0 {
		cidrs = []netip.Prefix{region.IPv4()}
	}
	return &filter{layer: layer, far: far, traffic: traffic, opts: opts, asked: region.Boxes(traffic.span(), cidrs...)}
}

func (f *filter) withGroups(groups Groups) *filter {
	f.position = groups[0].Position
	labels := make([]string, len(groups))
	for i, g := range groups {
		labels[i] = g.label()
		f.add(g.String(), g.ID, g.Rules, g.Unknown)
	}
	if f.owner = "the group " + list(labels); len(groups) > 1 {
		f.owner = "the groups " + list(labels)
	}
	return f
}

func (f *filter) withChain(c Chain) *filter {
	if f.position = c.Position; c.Name != "" {
		f.owner = "the chain " + c.Name
	}
	for _, e := range c.Drops {
		boxes, _ := f.cover(e.Rule, "")
		f.drops = appendNotes(f.drops, boxes, "", e.Position)
	}
	f.add(c.Name, "", c.Rules, c.Unknown)
	return f
}

func (f *filter) add(owner, id string, entries []Entry, unknown []UnknownRule) {
	for _, e := range entries {
		if f.settled {
			return
		}
		switch boxes, doubt := f.cover(e.Rule, id); {
		case len(boxes) == 0:
		case doubt != "":
			f.doubts = appendNotes(f.doubts, boxes, doubt, e.Position)
		case len(f.drops) == 0 && slices.Equal(boxes, f.asked):
			f.settled, f.matches = true, []Match{{f.layer, owner, e}}
		default:
			f.sure = append(f.sure, boxes...)
			f.matches = append(f.matches, Match{f.layer, owner, e})
		}
	}
	for _, u := range unknown {
		if u.GroupsOnly && (f.opts.Public || len(f.far.Groups) == 0 && !f.far.anybody()) {
			continue
		}
		boxes, _ := f.cover(u.Rule, id)
		f.doubts = appendNotes(f.doubts, boxes, u.Why, u.Position)
	}
}

func appendNotes(notes []note, boxes []region.Box, why string, position errtypes.Position) []note {
	for _, b := range boxes {
		notes = append(notes, note{b, why, position})
	}
	return notes
}

// cover returns the part of the question that r may admit, with a reason if it
// is not sure to. own is the ID of the group that holds r.
func (f *filter) cover(r Rule, own string) (boxes []region.Box, doubt string) {
	if r.Direction != f.layer.direction() || !r.Traffic.overlaps(f.traffic) {
		return nil, ""
	}
	cidrs := []netip.Prefix{region.IPv4(), region.IPv6()}
	switch r.Peer.kind {
	case noPeer:
		doubt = "a rule has no peer"
	case cidrPeer:
		cidrs = []netip.Prefix{r.Peer.cidr}
	case listPeer:
		if known := f.opts.PrefixLists[r.Peer.id].CIDRs; known != nil && cidrFault("", known) == nil {
			cidrs = known
		} else {
			doubt = "the entries of " + r.Peer.id + " are not known"
		}
	case selfPeer, groupPeer:
		id, _ := r.Peer.Group(own)
		member := f.far.hasGroup(id)
		if f.opts.Public || f.layer == HostFirewall || !member && !f.far.anybody() {
			return nil, ""
		}
		if !member {
			doubt = "a rule admits it only for the members of " + id
		}
	}
	for _, admitted := range region.Boxes(r.Traffic.span(), cidrs...) {
		for _, asked := range f.asked {
			if b, ok := admitted.Intersect(asked); ok {
				boxes = append(boxes, b)
			}
		}
	}
	return boxes, doubt
}
