package sgrules_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/sgrules"
)

// The reference keeps rules as AWS writes them, and judges one packet at a time.

type packet struct {
	protocol, a, b int // a port, or an ICMP type and code
	addr           netip.Addr
}

func (p packet) traffic() sgrules.Traffic {
	t, _ := sgrules.NewTraffic(sgrules.Protocol(p.protocol), p.a, p.b)
	return t
}

type plainRule struct {
	egress             bool
	protocol, from, to int
	peer, description  string
}

func (r plainRule) carries(p packet) bool {
	switch r.protocol {
	case -1:
		return true
	case 6, 17:
		return p.protocol == r.protocol && r.from <= p.a && p.a <= r.to
	case 1:
		return p.protocol == 1 && (r.from == -1 || r.from == p.a && (r.to == -1 || r.to == p.b))
	}
	return p.protocol == r.protocol
}

func (r plainRule) rule() sgrules.Rule {
	out := sgrules.Rule{Traffic: packet{protocol: r.protocol, a: r.from, b: r.to}.traffic(), Peer: peer(r.peer)}
	if r.egress {
		out.Direction = sgrules.Egress
	}
	return out
}

type plainGroup struct {
	id    string
	rules []plainRule
}

func (g plainGroup) group() sgrules.Group {
	out := sgrules.Group{ID: g.id}
	for _, r := range g.rules {
		out.Rules = append(out.Rules, sgrules.Entry{Rule: r.rule(), Description: r.description})
	}
	return out
}

var knownLists = map[string]sgrules.PrefixList{"pl-known": {CIDRs: cidrs("10.0.0.1/32", "10.0.0.4/31")}}

func holds(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// judge says what groups do with a packet whose far end has the groups far.
func judge(groups []plainGroup, egress bool, p packet, far []string) sgrules.Verdict {
	verdict := sgrules.Blocked
	for _, g := range groups {
		for _, r := range g.rules {
			switch {
			case r.egress != egress || !r.carries(p):
			case r.peer == "pl-unknown":
				verdict = sgrules.Unknown
			case strings.Contains(r.peer, "/") && holds(cidrs(r.peer), p.addr), holds(knownLists[r.peer].CIDRs, p.addr),
				slices.Contains(far, r.peer), r.peer == "self" && slices.Contains(far, g.id):
				return sgrules.Allowed
			}
		}
	}
	return verdict
}

// packets returns one packet of every kind that random rules can tell apart.
func packets() []packet {
	kinds := []packet{{protocol: 0}, {protocol: 4}, {protocol: 5}, {protocol: 50}, {protocol: 255}}
	for _, port := range []int{0, 1, 2, 3, 4, 5, 65535} {
		kinds = append(kinds, packet{protocol: 6, a: port, b: port}, packet{protocol: 17, a: port, b: port})
	}
	for i := range 9 {
		kinds = append(kinds, packet{protocol: 1, a: i / 3, b: i % 3})
	}
	var all []packet
	for _, addr := range strings.Fields("0.0.0.0 10.0.0.0 10.0.0.1 10.0.0.2 10.0.0.3 10.0.0.4 10.0.0.5 10.0.0.6 10.0.0.7 10.0.0.8 255.255.255.255 :: ::1 ffff::") {
		for _, p := range kinds {
			p.addr = netip.MustParseAddr(addr)
			all = append(all, p)
		}
	}
	return all
}

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) cidr() string {
	return pick(d, "0.0.0.0/0", "::/0", "::/128", "255.255.255.255/32", "10.0.0.0/29",
		fmt.Sprintf("10.0.0.%d/30", d.IntN(8)), fmt.Sprintf("10.0.0.%d/31", d.IntN(8)), fmt.Sprintf("10.0.0.%d/32", d.IntN(8)))
}

func (d dice) rule(peers ...string) plainRule {
	r := plainRule{egress: d.IntN(3) == 0, protocol: pick(d, -1, 1, 4, 50, 6, 6, 6, 6, 17), from: -1, to: -1, peer: d.cidr(), description: pick(d, "", "x")}
	switch r.protocol {
	case 6, 17:
		r.from = d.IntN(5)
		r.to = pick(d, r.from, r.from+d.IntN(5-r.from), 65535)
	case 1:
		if r.from = d.IntN(3) - 1; r.from >= 0 {
			r.to = d.IntN(3) - 1
		}
	}
	if len(peers) > 0 && d.IntN(3) == 0 {
		r.peer = pick(d, peers...)
	}
	return r
}

func (d dice) group(id string, peers ...string) plainGroup {
	g := plainGroup{id: id}
	for range d.IntN(16) {
		g.rules = append(g.rules, d.rule(peers...))
	}
	return g
}

func addSeeds(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(seed)
	}
}

const roundsPerSeed = 25

func FuzzReach(f *testing.F) {
	addSeeds(f)
	all := packets()
	f.Fuzz(func(t *testing.T, seed uint64) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		for range roundsPerSeed {
			checkReach(t, d, all)
		}
	})
}

func checkReach(t *testing.T, d dice, all []packet) {
	var pool []plainGroup
	for _, id := range []string{"a", "b", "c"} {
		pool = append(pool, d.group(id, "self", "a", "b", "c", "pl-known", "pl-unknown"))
	}
	side := func(groups []plainGroup) (e sgrules.Endpoint, ids []string) {
		for _, g := range groups {
			e.Groups, ids = append(e.Groups, g.group()), append(ids, g.id)
		}
		if d.IntN(3) == 0 {
			e.Within = cidrs(d.cidr())
		} else {
			e.Addresses = cidrs(d.cidr(), d.cidr())
		}
		return e, ids
	}
	senders, receivers, host := pool[:1+d.IntN(2)], pool[1+d.IntN(2):], d.group("host")
	from, fromIDs := side(senders)
	to, toIDs := side(receivers)
	to.Firewall = sgrules.Firewall{{Rules: host.group().Rules}}
	asked := d.rule()
	result, err := sgrules.Reach(from, to, asked.rule().Traffic, sgrules.ReachOptions{PrefixLists: knownLists})
	require.NoError(t, err)

	seen := map[sgrules.Verdict]bool{}
	for layer, l := range map[sgrules.Layer]struct {
		groups []plainGroup
		far    sgrules.Endpoint
		ids    []string
	}{sgrules.GroupEgress: {senders, to, toIDs}, sgrules.GroupIngress: {receivers, from, fromIDs}, sgrules.HostFirewall: {[]plainGroup{host}, from, nil}} {
		want := expected(all, asked, l.far, func(p packet) sgrules.Verdict { return judge(l.groups, layer == sgrules.GroupEgress, p, l.ids) })
		for _, p := range all {
			wanted, isAsked := want[p]
			if !isAsked {
				wanted = sgrules.Allowed // No gap may hold it.
			}
			if got := reported(result, layer, p, l.far); got != wanted {
				t.Fatalf("%s of %+v: got %s, want %s\n%v\n%v", layer, p, got, wanted, l.groups, result.Gaps)
			}
			seen[wanted] = true
		}
	}
	require.Equal(t, seen[sgrules.Blocked], result.Verdict == sgrules.Blocked)
	require.Equal(t, !seen[sgrules.Blocked] && !seen[sgrules.Unknown], result.Verdict == sgrules.Allowed)
}

// expected returns the verdict on each packet that was asked about. Where the
// far end is only somewhere in a range, all of the range must agree.
func expected(all []packet, asked plainRule, far sgrules.Endpoint, verdict func(packet) sgrules.Verdict) map[packet]sgrules.Verdict {
	want, byTraffic := map[packet]sgrules.Verdict{}, map[sgrules.Traffic]sgrules.Verdict{}
	for _, p := range all {
		if asked.carries(p) && (holds(far.Addresses, p.addr) || holds(far.Within, p.addr)) {
			want[p] = verdict(p)
			if other, ok := byTraffic[p.traffic()]; ok && other != want[p] {
				byTraffic[p.traffic()] = sgrules.Unknown
			} else {
				byTraffic[p.traffic()] = want[p]
			}
		}
	}
	for p := range want {
		if far.Within != nil {
			want[p] = byTraffic[p.traffic()]
		}
	}
	return want
}

func reported(result sgrules.Result, layer sgrules.Layer, p packet, far sgrules.Endpoint) sgrules.Verdict {
	for _, g := range result.Gaps {
		if g.Layer == layer && g.Traffic.Contains(p.traffic()) && (holds(g.Addresses, p.addr) || holds(far.Within, p.addr)) {
			return g.Verdict
		}
	}
	return sgrules.Allowed
}

func FuzzDiff(f *testing.F) {
	addSeeds(f)
	all := packets()
	f.Fuzz(func(t *testing.T, seed uint64) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		for range roundsPerSeed {
			have, want := d.group("a", "self", "a", "b", "pl-known"), d.group("a", "self", "a", "b", "pl-known")
			for _, r := range have.rules[:d.IntN(len(have.rules)+1)] {
				r.description = pick(d, "", "x")
				want.rules = append(want.rules, r)
			}
			checkSteps(t, have, want)
			diff, err := sgrules.DiffTraffic(have.group(), want.group(), sgrules.DiffTrafficOptions{PrefixLists: knownLists, VPC: cidrs("10.0.0.0/30")})
			require.NoError(t, err)
			checkChanges(t, all, diff.Lost, have, want)
			checkChanges(t, all, diff.Gained, want, have)
		}
	})
}

// checkSteps takes the steps as AWS would, which refuses any that is needless.
func checkSteps(t *testing.T, have, want plainGroup) {
	held := func(g plainGroup) map[sgrules.Rule]string {
		rules := map[sgrules.Rule]string{}
		for _, r := range slices.Backward(g.rules) {
			if r.peer == g.id {
				r.peer = "self"
			}
			rules[r.rule()] = r.description
		}
		return rules
	}
	state, goal := held(have), held(want)
	steps := sgrules.DiffRules(have.group(), want.group())
	for i, s := range steps {
		was, exists := state[s.Entry.Rule]
		_, wanted := goal[s.Entry.Rule]
		require.True(t, i == 0 || steps[i-1].Action <= s.Action, "out of order")
		require.Equal(t, s.Action != sgrules.Authorize, exists, s)
		require.Equal(t, wanted, s.Action != sgrules.Revoke, s)
		require.False(t, s.Action == sgrules.UpdateDescription && was == s.Entry.Description, s)
		if state[s.Entry.Rule] = s.Entry.Description; s.Action == sgrules.Revoke {
			delete(state, s.Entry.Rule)
		}
	}
	require.Equal(t, goal, state)
}

// checkChanges holds changes against the packets that a admits and b does not.
func checkChanges(t *testing.T, all []packet, changes []sgrules.Change, a, b plainGroup) {
	admits := func(g plainGroup, egress bool, p packet, far ...string) bool {
		return judge([]plainGroup{g}, egress, p, far) == sgrules.Allowed
	}
	for _, egress := range []bool{false, true} {
		listed := func(p packet, match func(sgrules.Peer) bool) bool {
			return slices.ContainsFunc(changes, func(c sgrules.Change) bool {
				return (c.Direction == sgrules.Egress) == egress && !c.Unsure && c.Traffic.Contains(p.traffic()) && slices.ContainsFunc(c.Peers, match)
			})
		}
		for _, p := range all {
			byAddress := listed(p, func(peer sgrules.Peer) bool { cidr, _ := peer.CIDR(); return cidr.Contains(p.addr) })
			if byAddress != (admits(a, egress, p) && !admits(b, egress, p)) {
				t.Fatalf("%+v: listed is %t\n%v\n%v\n%v", p, byAddress, a, b, changes)
			}
			if p.addr != netip.IPv4Unspecified() {
				continue
			}
			for _, id := range []string{"a", "b"} { // A member is at one of the VPC's four addresses.
				p.addr = netip.Addr{}
				lost, kept := admits(a, egress, p, id), true
				for i := range byte(4) {
					p.addr = netip.AddrFrom4([4]byte{10, 0, 0, i})
					kept = kept && admits(b, egress, p, id)
				}
				if byGroup := listed(p, func(peer sgrules.Peer) bool { g, _ := peer.Group("a"); return g == id }); byGroup != (lost && !kept) {
					t.Fatalf("%+v of %s: listed is %t\n%v\n%v\n%v", p, id, byGroup, a, b, changes)
				}
			}
		}
	}
}
