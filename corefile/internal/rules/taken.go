package rules

import (
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// maxSockets keeps names times sockets linear. A block with more is not judged.
const maxSockets = 8

// checkTaken warns of host names and cluster domains whose queries go to a block
// with a narrower zone, such as a stub zone.
func (c *checker) checkTaken(all *listeners, s *server) {
	if !s.has("hosts") && !s.has("kubernetes") || s.rewrites() && c.Purpose != Editing {
		return // An edit must not take the names away, even if a rewrite may still lead to them.
	}
	sockets := s.sockets()
	judge := func(l *line, names []syntax.Token) {
		for i := range names {
			t := &names[i]
			name := syntax.Canonical(t.Text)
			if t.Opaque || !syntax.IsDomainName(name) || syntax.IsReverse(name) {
				continue
			}
			other, taken := all.taker(s, sockets, name), t.Show()
			if other == nil && l.name == "kubernetes" { // Every Service is under this one name.
				other, taken = all.taker(s, sockets, "svc."+name), "the Services of "+taken
			}
			if other != nil && !other.repeats(l) {
				c.warn(l.field, t, RuleUnreachable, "queries for "+taken+" go to the block of "+other.Keys[0].Show(), "move it there, or remove that block").relate(&other.Keys[0])
			}
		}
	}
	for _, l := range s.uses("kubernetes") {
		judge(l, l.args)
	}
	for _, l := range s.uses("hosts") {
		for _, option := range l.options {
			if option.name == entry {
				judge(l, option.args)
			}
		}
	}
}

// repeats reports whether the block does the work of l too: it has kubernetes as
// well, or hosts from the same snippet.
func (r *route) repeats(l *line) bool {
	if l.name == "kubernetes" {
		return r.kubernetes
	}
	return placeOf(r.hosts) == placeOf(l.word)
}

// sockets returns where a block listens, or nil if that is in too many places.
func (s *server) sockets() []socket {
	var sockets []socket
	hosts := s.hosts()
	for k := range s.keys {
		for i := range hosts {
			if at := (socket{k.Transport, canonicalHost(hosts[i].Text), k.Port}); !slices.Contains(sockets, at) {
				sockets = append(sockets, at)
			}
			if len(sockets) > maxSockets {
				return nil
			}
		}
	}
	return sockets
}

// taker returns a block that gets the queries for name in place of s, if there
// is one on each of the sockets.
func (all *listeners) taker(s *server, sockets []socket, name string) (other *route) {
	zones := syntax.Enclosing(name)
	own := slices.IndexFunc(zones, func(zone string) bool { return s.zones.holds(zone) })
	for _, at := range sockets {
		i := slices.IndexFunc(zones[:max(own, 0)], func(zone string) bool {
			to := all.at(at, zone).route
			return to != nil && !to.view && !to.Partial
		})
		if i < 0 {
			return nil
		}
		other = all.at(at, zones[i]).route
	}
	return other
}

// RuleUnreachable is also reported by package corefile.
var RuleUnreachable = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/unreachable", Reason: faults.ReasonShadowed,
	Summary: "Queries never reach a plugin, a server block or a host name.",
	Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2\n    forward corp.example 10.0.0.3\n}\n"),
	Good:    faults.Example(".:53 {\n    forward corp.example 10.0.0.3\n    forward . 10.0.0.2\n}\n"),
})
