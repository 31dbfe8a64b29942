package netfilter

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A branch is an action, and the packets that a rule applies it to.
type branch struct {
	packets
	verdict string      // one of nft's, "dnat", "divert" or "mark"
	target  node        // of a jump or goto
	to      destination // of a dnat
	mark    markEdit
}

func isVerdict(word string) bool {
	return slices.Contains([]string{"accept", "drop", "reject", "return", "continue", "jump", "goto"}, word)
}

// branches reads a rule.
func (e *evaluator) branches(rule statement) []branch {
	matched := exactly(everything())
	if endpoint, ok := e.firstEndpoint(rule); ok {
		return []branch{{packets: matched, verdict: "goto", target: endpoint}}
	}
	var taken []branch
	for s := rule; len(s) > 0 && len(matched.maybe) > 0; {
		if n := passive(s); n > 0 {
			if n == len(s) && s.word(0) == "counter" && len(taken) == 0 && e.base.isIptablesNAT() {
				return e.lostTarget(matched, s)
			}
			s = s[n:]
			continue
		}
		if b, ok := verdictOf(s); ok {
			b.packets = e.both(matched, exactly(applies(s)))
			return append(taken, b)
		}
		if s.word(0) == "dnat" || s.isTarget("DNAT") {
			return append(taken, e.dnat(matched, s)...)
		}
		if edit, n := markStatement(s); n > 0 && !s[n:].mentions("mark") {
			taken, s = append(taken, branch{packets: matched, verdict: "mark", mark: edit}), s[n:]
			continue
		}
		if p, n := e.condition(s); n > 0 {
			matched, s = e.both(matched, p), s[n:]
			continue
		}
		key, n := e.key(s, rule)
		if n == 0 || n >= len(s) {
			return append(taken, e.giveUp(matched, s, everything())...)
		}
		if s.word(n) == "vmap" {
			return append(taken, e.verdictMap(matched, s, key, n)...)
		}
		operator, values, rest := operand(s[n:])
		if values == nil {
			return append(taken, e.giveUp(matched, s, e.reach(key))...)
		}
		matched, s = e.both(matched, e.match(s[:len(s)-len(rest)], key, operator, values)), rest
	}
	return taken
}

// giveUp returns what the rest of a rule, s, might do to the packets in domain.
func (e *evaluator) giveUp(matched packets, s statement, domain []region.Box) []branch {
	p := e.both(packets{maybe: domain, doubt: notUnderstood(s)}, matched)
	if s.word(len(s)-2) == "comment" {
		s = s[:len(s)-2]
	}
	if last := s.word(len(s) - 1); (last == "accept" || last == "drop") && !s.mentions("vmap", "jump", "goto", "set", "notrack", "tproxy") {
		return []branch{{packets: p, verdict: last}}
	}
	return eitherWay(p)
}

// eitherWay returns the branches of an action that is not known. It may also send
// the packets somewhere else, past the chains that would have dropped them.
func eitherWay(p packets) []branch {
	return []branch{{packets: p, verdict: "divert"}, {packets: p, verdict: "accept"}, {packets: p, verdict: "drop"}}
}

// applies returns the packets that a verdict acts on. A reject passes over those
// to which its answer cannot be sent.
func applies(verdict statement) []region.Box {
	if verdict.word(0) == "reject" && verdict.word(1) == "with" {
		switch verdict.word(2) {
		case "tcp":
			return protocols(sgrules.TCP)
		case "icmp":
			return region.Boxes(region.All(), region.IPv4())
		case "icmpv6":
			return region.Boxes(region.All(), region.IPv6())
		}
	}
	return everything()
}

// verdictOf reads the verdict that s consists of.
func verdictOf(s statement) (branch, bool) {
	b, size := branch{verdict: s.word(0)}, 1
	switch {
	case b.verdict == "reject" || s.isTarget("REJECT"):
		return branch{verdict: "drop"}, true // What follows chooses the answer.
	case b.verdict == "jump" || b.verdict == "goto":
		if len(s) < 2 || s[1].isBlock() {
			return branch{}, false
		}
		b.target, size = s[1], 2
	}
	return b, isVerdict(b.verdict) && (len(s) == size || len(s) == size+2 && s.word(size) == "comment")
}

// isTarget reports whether s starts with one of these iptables targets, which
// nft lists by name alone when it has no translation.
func (s statement) isTarget(names ...string) bool {
	return len(s) >= 3 && s.word(0) == "xt" && s.word(1) == "target" && slices.Contains(names, s[2].unquoted())
}

// isIptablesNAT goes by the names that iptables gives its tables and base chains.
func (c *chain) isIptablesNAT() bool {
	return c.nat && c.table.name == "nat" && c.name == strings.ToUpper(c.hook)
}

// lostTarget is for a rule of iptables' nat table that ends in its counter. When
// nft 1.0.6 lists tables of both families, it leaves out the NAT targets of the
// family that comes second.
func (e *evaluator) lostTarget(matched packets, s statement) []branch {
	if strings.HasPrefix(e.top().chain.name, "KUBE-SEP-") {
		return []branch{{packets: matched, verdict: "dnat", to: somePod()}}
	}
	why := "nft lists a NAT rule without its target; give the output of iptables-save"
	return eitherWay(e.both(packets{maybe: everything(), doubt: doubt{why, s[0].at}}, matched))
}

// dnat reads "dnat [ip|ip6] to ADDRESS[:PORT]".
func (e *evaluator) dnat(matched packets, s statement) []branch {
	to := destination{out: otherLink, translated: true}
	if e.top().chain.forServices() {
		if to = somePod(); s.word(0) == "xt" {
			return []branch{{packets: matched, verdict: "dnat", to: to}}
		}
	}
	target := s[1:]
	if target.word(0) == "ip" || target.word(0) == "ip6" {
		target = target[1:]
	}
	if both, err := netip.ParseAddrPort(target.word(1)); err == nil {
		to.address, to.port = both.Addr(), int(both.Port())
	} else {
		to.address, _ = netip.ParseAddr(target.word(1))
		to.port = 0
	}
	if !e.base.nat || target.word(0) != "to" || !to.address.IsValid() || to.address.IsLoopback() || target.mentions(":", "map", ".", "-") {
		return e.giveUp(matched, s, everything())
	}
	family := region.Boxes(region.All(), familyOf(to.address))
	own := e.host.addresses(familyOf(to.address))
	switch inPods := slices.ContainsFunc(e.host.Pods, func(p netip.Prefix) bool { return p.Contains(to.address) }); {
	case slices.Contains(own, to.address):
		to.out = noLink
	case inPods:
		to.out = podLink
	case to.out == podLink && len(e.host.Pods) == 0: // Most endpoints are pods.
	case len(own) > 0:
		to.out = otherLink
	default:
		why := "it is sent on to " + to.address.String() + ", which may be the node itself; give the node's address"
		return eitherWay(e.both(packets{maybe: family, doubt: doubt{why, s[0].at}}, matched))
	}
	return []branch{{packets: e.both(matched, exactly(family)), verdict: "dnat", to: to}}
}

// passive returns the length of the statement that s starts with, if that has
// no effect on what passes.
func passive(s statement) int {
	var options []string
	switch start := s.word(0) + " " + s.word(1); {
	case s.word(0) == "comment":
		return min(2, len(s))
	case s.word(0) == "counter":
		options = []string{"packets", "bytes", "name"}
	case s.word(0) == "log":
		options = []string{"prefix", "level", "flags", "group", "snaplen", "queue-threshold"}
	case s.isTarget("LOG", "NFLOG", "TRACE", "AUDIT", "TCPMSS", "CHECKSUM"),
		start == "xt match" && len(s) >= 3 && (s[2].unquoted() == "comment" || s[2].unquoted() == "nfacct"):
		return 3
	case start == "tcp option" && s.word(2) == "maxseg" && s.word(4) == "set",
		slices.Contains([]string{"ct mark", "ct helper", "meta nftrace"}, start) && s.word(2) == "set":
		return expressionEnd(s)
	default:
		return 0
	}
	n := 1
	for slices.Contains(options, s.word(n)) {
		n += 2
		for slices.Contains([]string{"sequence", "options", ","}, s.word(n)) { // "flags tcp sequence,options"
			n++
		}
	}
	return min(n, len(s))
}

// expressionEnd returns the length of the "... set EXPRESSION" that s starts
// with, or 0 if something other than a verdict may follow it.
func expressionEnd(s statement) int {
	start := slices.IndexFunc(s, func(n node) bool { return n.text == "set" }) + 1
	end := start
	for end < len(s) && !isVerdict(s.word(end)) && !s[end:end+1].mentions("counter", "log", "comment") {
		end++
	}
	value := s[start:end]
	if len(value) == 1 || len(value) == 2 && value.mentions("mark", "mtu") || len(value) == 4 && value.word(1) == "mark" && value[2:3].mentions("&", "|", "^", "and", "or", "xor") {
		return end
	}
	return 0
}

// condition reads a match that has no key to compare, and returns its length.
func (e *evaluator) condition(s statement) (packets, int) {
	switch {
	case s.word(0) == "limit":
		n := 1
		for n < len(s) && (s[n:n+1].mentions("rate", "over", "burst", "packets") || strings.Contains(s[n].text, "bytes") || '0' <= s[n].text[0] && s[n].text[0] <= '9') {
			n++
		}
		return packets{maybe: everything(), doubt: doubt{"the rule has a rate limit", s[0].at}}, n
	case s.word(0) == "xt" && s.word(1) == "match" && serviceAddresses().MatchString(s.word(2)):
		return packets{}, 3
	case len(s) >= 3 && s.word(0) == "xt" && s.word(1) == "match", len(s) >= 3 && s[:1].mentions("add", "update") && s[2].isBlock():
		return packets{maybe: everything(), doubt: notUnderstood(s[:3])}, 3
	case s.word(0) == "tcp" && s.word(1) == "flags":
		return e.tcpFlags(s)
	}
	return packets{}, 0
}
