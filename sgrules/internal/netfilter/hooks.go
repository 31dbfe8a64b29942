package netfilter

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A trip is packets that have the same interfaces and destination.
type trip struct {
	packets
	in link
	destination
}

// A destination is where packets go. The zero value is the node's own address.
type destination struct {
	out        link       // noLink unless the packets are forwarded
	translated bool       // DNAT has set the fields below
	address    netip.Addr // not valid for "some pod"
	port       int        // 0 if it was not changed, or unknownPort
}

const unknownPort = -1

func (d destination) forwarded() bool { return d.out != noLink }

// maxTrips bounds the Service endpoints that are followed one by one. The others
// are followed together, as some port of some pod.
const maxTrips = 16

// An evaluator follows the packets of one path through all base chains.
type evaluator struct {
	budget
	host  Host
	path  sgrules.Path
	marks [2]marks // by whether the connection is established
	pass
}

func (c *chain) String() string { return c.table.family + " " + c.table.name + " " + c.name }

// stage returns the place of the chain's hook on a packet's way, or -1 if it is
// not on the way.
func (c *chain) stage() int {
	return slices.Index([]string{"ingress", "prerouting", "input", "forward"}, c.hook)
}

// order returns the priority at which the chain runs. The kernel runs all
// chains for destination NAT at one priority.
func (c *chain) order() int {
	if c.nat && c.hook == "prerouting" {
		return priorityOfDNAT
	}
	return c.priority
}

// follow returns what each of the chains does to packets that start on a trip.
func follow(host Host, chains []*chain, path sgrules.Path, start trip) (sgrules.Firewall, error) {
	e := evaluator{host: host, path: path}
	e.work = -workPerRule * min(countRules(chains), creditedRules)
	start.packets = exactly(everything())
	trips := []trip{start}
	reduced := map[*chain]sgrules.Chain{}
	for _, c := range slices.SortedStableFunc(slices.Values(chains), func(a, b *chain) int {
		return cmp.Or(cmp.Compare(a.stage(), b.stage()), cmp.Compare(a.order(), b.order()), cmp.Compare(a.priority, b.priority))
	}) {
		e.in = c.at
		reduced[c], trips = e.reduce(c, trips)
	}
	firewall := make(sgrules.Firewall, len(chains))
	for i, c := range chains {
		firewall[i] = reduced[c]
	}
	return firewall, e.err
}

// countRules counts the rules in the tables of some base chains.
func countRules(chains []*chain) (n int) {
	counted := map[*table]bool{}
	for _, base := range chains {
		if counted[base.table] {
			continue
		}
		counted[base.table] = true
		for _, c := range base.table.chains {
			n += len(c.inserted) + len(c.rules)
		}
	}
	return n
}

// seenBy returns the packets of a trip that pass a base chain.
func (e *evaluator) seenBy(c *chain, t trip) packets {
	if c.hook == "input" && t.forwarded() || c.hook == "forward" && !t.forwarded() || c.nat && t.translated {
		return packets{}
	}
	if family, ok := map[string]netip.Prefix{"ip": region.IPv4(), "ip6": region.IPv6()}[c.table.family]; ok {
		t.packets = e.both(t.packets, exactly(region.Boxes(region.All(), family)))
	}
	if c.partial() {
		return packets{maybe: t.maybe, doubt: doubt{"the chain sees only some interfaces", c.at}}
	}
	return t.packets
}

func (c *chain) partial() bool { return c.hook == "ingress" || c.table.family == "bridge" }

// reduce works out what a base chain admits, and returns the trips that leave
// it. A connection's first packet decides, but is not enough if the later ones
// may be dropped. The chain admits the packets that it does not see.
func (e *evaluator) reduce(c *chain, trips []trip) (sgrules.Chain, []trip) {
	var out outcome
	var next []trip
	unseen := everything()
	for _, t := range trips {
		seen := e.seenBy(c, t)
		if len(seen.maybe) == 0 {
			next = append(next, t)
			continue
		}
		unseen = e.minus(unseen, seen.maybe)
		e.pass = pass{base: c, trip: t, outcome: &out}
		e.traverse(seen)
		next = append(next, e.split(t)...)
		if e.stateful && !c.nat {
			var later outcome
			e.pass = pass{base: c, trip: t, outcome: &later, established: true}
			lost := e.minus(e.traverse(seen), boxesOf(out.refusals))
			out.cutOff.add(packets{maybe: lost, doubt: doubt{"the chain admits the first packet, but may drop the later ones (ct state established)", c.at}})
		}
		out.accept(packets{maybe: e.minus(seen.maybe, seen.sure), doubt: seen.doubt}, c.at, "")
	}
	out.accept(exactly(unseen), c.at, "")
	return e.summarize(c, out), next
}

// split returns the trips that t becomes once some of its packets are translated.
func (e *evaluator) split(t trip) []trip {
	var trips []trip
	var all packets
	for _, n := range e.translations {
		if len(trips) >= maxTrips && n.out == podLink {
			n.destination = somePod()
		}
		i := slices.IndexFunc(trips, func(m trip) bool { return m.destination == n.destination })
		if e.spend(len(trips)); i < 0 {
			i, trips = len(trips), append(trips, trip{in: t.in, destination: n.destination})
		}
		trips[i].add(n.packets)
		all.add(n.packets)
	}
	all.add(e.diverted)
	t.packets = e.without(t.packets, all)
	return append(trips, t)
}

// A record is the packets that one rule gives a verdict to.
type record struct {
	packets
	at      place
	comment string
}

func boxesOf(records []record) []region.Box {
	var boxes []region.Box
	for _, r := range records {
		boxes = append(boxes, r.maybe...)
	}
	return boxes
}

// An outcome is what the rules of a base chain do.
type outcome struct {
	accepts  []record
	accepted pile     // the union of accepts
	refusals []record // dropped on every way. Accepts may overlap them, and lose.
	drops    []record // dropped on some ways
	cutOff   packets  // perhaps dropped by the policy, or once established
}

func (o *outcome) accept(p packets, at place, comment string) {
	if len(p.maybe) > 0 {
		o.accepts = append(o.accepts, record{p, at, comment})
		o.accepted.add(p)
	}
}

// summarize admits the packets that some way accepts and no way drops.
func (e *evaluator) summarize(c *chain, o outcome) sgrules.Chain {
	out := sgrules.Chain{Name: c.String(), Position: c.at.position()}
	for _, r := range o.refusals {
		out.Drops = append(out.Drops, e.entries(r.maybe, r.at, r.comment)...)
	}
	for _, r := range o.drops {
		out.Drops = append(out.Drops, e.entries(e.minus(r.maybe, e.near(&o.accepted.maybe, r.packets)), r.at, r.comment)...)
	}
	drops := append(o.drops, record{packets: o.cutOff}) //nolint:gocritic // o is not used again.
	var dropped region.Index
	dropped.Add(boxesOf(drops)...)
	for _, r := range o.accepts {
		sure := e.minus(r.maybe, e.near(&dropped, r.packets))
		out.Rules = append(out.Rules, e.entries(sure, r.at, r.comment)...)
		if slices.Equal(sure, r.maybe) {
			continue
		}
		unsure := e.minus(r.maybe, sure)
		d := e.blame(r, unsure, drops)
		for _, u := range e.entries(unsure, d.at, "") {
			out.Unknown = append(out.Unknown, sgrules.UnknownRule{Rule: u.Rule, Why: d.why, Position: u.Position})
		}
	}
	return out
}

// blame returns the reason why some packets of an accept may be dropped instead.
func (e *evaluator) blame(accept record, unsure []region.Box, drops []record) doubt {
	if accept.doubt.why != "" && len(e.minus(unsure, accept.sure)) > 0 {
		return accept.doubt
	}
	for _, d := range drops {
		if d.doubt.why != "" && len(e.intersect(d.maybe, unsure)) > 0 {
			return d.doubt
		}
	}
	return doubt{"an earlier rule is not understood", accept.at}
}
