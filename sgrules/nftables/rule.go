package nftables

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// packets is a set that may be known only in part.
type packets struct {
	sure  []region.Box
	maybe []region.Box // includes sure
	doubt doubt        // why the two differ
}

type doubt struct {
	why    string
	offset int
}

func exactly(boxes []region.Box) packets { return packets{sure: boxes, maybe: boxes} }

func notUnderstood(s statement) doubt {
	return doubt{phrase.Quote(s.String()) + " is not understood", s[0].offset}
}

// A branch is a verdict, and the packets that a rule gives it to.
type branch struct {
	packets
	verdict string
	target  node // of a jump or goto
}

func isVerdict(word string) bool {
	return slices.Contains([]string{"accept", "drop", "reject", "return", "continue", "jump", "goto"}, word)
}

// branches reads a rule.
func (e *evaluator) branches(rule statement) []branch {
	matched := exactly(everything())
	for s := rule; len(s) > 0 && len(matched.maybe) > 0; {
		if n := passive(s); n > 0 {
			s = s[n:]
			continue
		}
		if b, ok := verdictOf(s); ok {
			b.packets = e.both(matched, exactly(applies(s)))
			return []branch{b}
		}
		if n := rateLimit(s); n > 0 {
			matched, s = e.both(matched, packets{maybe: everything(), doubt: doubt{"the rule has a rate limit", s[0].offset}}), s[n:]
			continue
		}
		sel, n := lookUp(s)
		if n == 0 || n >= len(s) {
			return e.giveUp(matched, s, everything())
		}
		if s.word(n) == "vmap" {
			return e.verdictMap(matched, s, sel, n)
		}
		operator, values, rest := operand(s[n:])
		if values == nil {
			return e.giveUp(matched, s, slices.Concat(sel.domain, sel.unsure))
		}
		matched, s = e.both(matched, e.match(s[:len(s)-len(rest)], sel, operator, values)), rest
	}
	return nil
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
	return []branch{{packets: p, verdict: "accept"}, {packets: p, verdict: "drop"}}
}

// applies returns the packets that a verdict acts on. A reject passes over those
// to which its answer cannot be sent.
func applies(verdict statement) []region.Box {
	if verdict.word(0) == "reject" && verdict.word(1) == "with" {
		switch verdict.word(2) {
		case "tcp":
			return protocols(sgrules.TCP, sgrules.TCP)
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
	switch b.verdict {
	case "reject":
		return branch{verdict: "drop"}, true // What follows chooses the answer.
	case "jump", "goto":
		if len(s) < 2 || s[1].isBlock() {
			return branch{}, false
		}
		b.target, size = s[1], 2
	}
	return b, isVerdict(b.verdict) && (len(s) == size || len(s) == size+2 && s.word(size) == "comment")
}

// passive returns the length of the statement that s starts with, if that only
// watches packets.
func passive(s statement) int {
	var options []string
	switch s.word(0) {
	case "comment":
		return min(2, len(s))
	case "counter":
		options = []string{"packets", "bytes", "name"}
	case "log":
		options = []string{"prefix", "level", "flags", "group", "snaplen", "queue-threshold"}
	default:
		return 0
	}
	n := 1
	for slices.Contains(options, s.word(n)) {
		n += 2
	}
	return min(n, len(s))
}

// rateLimit returns the length of the limit statement that s starts with.
func rateLimit(s statement) int {
	if s.word(0) != "limit" {
		return 0
	}
	n := 1
	for n < len(s) && (s[n:n+1].mentions("rate", "over", "burst", "packets") || strings.Contains(s[n].text, "bytes") || '0' <= s[n].text[0] && s[n].text[0] <= '9') {
		n++
	}
	return n
}

// operand splits off an operator and its values. There are no values if what
// follows is more than a plain comparison.
func operand(s statement) (operator string, values, rest statement) {
	operators := map[string]string{"==": "", "eq": "", "!=": "!=", "ne": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
	operator, ok := operators[s.word(0)]
	if ok {
		s = s[1:]
	}
	n := 1
	for s.word(n) == "," || s.word(n) == "-" {
		n += 2
	}
	if n > len(s) || s[:min(n+1, len(s))].mentions("set", "map", "vmap", "original", "reply", ".", "/", "&", "|", "^", "(", "!", "<", ">", "and", "or", "xor") || isVerdict(s.word(0)) {
		return "", nil, nil
	}
	return operator, s[:n], s[n:]
}

// match returns the packets that pass one comparison, which is all of s.
func (e *evaluator) match(s statement, sel selector, operator string, operand statement) packets {
	unsure := packets{maybe: slices.Concat(sel.domain, sel.unsure), doubt: notUnderstood(s)}
	values, ok := e.values(operand, 0)
	if !ok {
		return unsure
	}
	if s.word(0) == "ct" && s.word(1) == "state" && e.tracked && (operator == "" || operator == "!=" && len(operand) == 1) {
		return e.connectionState(values, operator == "!=", unsure)
	}
	var boxes []region.Box
	for _, v := range values {
		if operator != "!=" {
			v = operator + v
		}
		some, ok := sel.value(v)
		if !ok || !e.spend(len(some)) {
			return unsure
		}
		boxes = append(boxes, some...)
	}
	if operator == "!=" {
		boxes = e.minus(sel.domain, boxes)
	}
	return packets{sure: boxes, maybe: slices.Concat(boxes, sel.unsure), doubt: doubt{"only tcp and udp ports are understood", s[0].offset}}
}

// values spells out sets, lists and ranges.
func (e *evaluator) values(s statement, depth int) (values []string, ok bool) {
	if depth > limits.MaxDepth || !e.spend(costOfValue*(len(s)+1)) {
		return nil, false
	}
	for _, item := range s.split() {
		var inner []statement
		switch name, named := strings.CutPrefix(item[0].text, "@"); {
		case len(item) == 3 && item.word(1) == "-":
			values = append(values, item.word(0)+"-"+item.word(2))
		case len(item) > 1:
			return nil, false
		case item[0].isBlock():
			inner = item[0].block
		case !named:
			values = append(values, item[0].unquoted())
		case e.table.sets[name] == nil || e.table.sets[name].dynamic:
			return nil, false
		default:
			inner = slices.Collect(slices.Chunk(e.table.sets[name].elements, 1))
		}
		for _, elements := range inner {
			more, ok := e.values(elements, depth+1)
			if !ok {
				return nil, false
			}
			values = append(values, more...)
		}
	}
	return values, true
}

// connectionState matches the packets of this pass. A first packet is new, except
// that the kernel may call ICMP other than an echo request invalid or untracked.
func (e *evaluator) connectionState(states []string, negated bool, unsure packets) packets {
	known := []string{"new", "established", "related", "invalid", "untracked"}
	if slices.ContainsFunc(states, func(s string) bool { return !slices.Contains(known, s) }) {
		return unsure
	}
	has := func(state string) bool { return slices.Contains(states, state) != negated }
	if e.stateful = true; e.state == established {
		if has(established) {
			return exactly(everything())
		}
		return packets{}
	}
	echo := func(p sgrules.Protocol, kind int) []region.Box {
		return region.Boxes(region.Ports(int(p), kind*region.PerType, kind*region.PerType+255), bothFamilies()...)
	}
	odd := e.minus(slices.Concat(protocols(sgrules.ICMP, sgrules.ICMP), protocols(sgrules.ICMPv6, sgrules.ICMPv6)),
		slices.Concat(echo(sgrules.ICMP, 8), echo(sgrules.ICMPv6, 128)))
	p := packets{doubt: doubt{"the connection state of such ICMP depends on earlier packets", unsure.doubt.offset}}
	if has("new") {
		p.sure, p.maybe = e.minus(everything(), odd), everything()
	} else if has("invalid") || has("untracked") {
		p.maybe = odd
	}
	return p
}

// verdictMap reads "SELECTOR vmap { VALUE : VERDICT, ... }". The selector has n
// words.
func (e *evaluator) verdictMap(matched packets, s statement, sel selector, n int) []branch {
	opaque := func() []branch { return e.giveUp(matched, s, slices.Concat(sel.domain, sel.unsure)) }
	if s.word(n+1) != "{" || len(s) > n+2 && s.word(n+2) != "comment" {
		return opaque()
	}
	var branches []branch
	for _, line := range s[n+1].block {
		for _, item := range line.split() {
			colon := slices.IndexFunc(item, func(n node) bool { return n.text == ":" })
			b, ok := verdictOf(item[colon+1:])
			if colon < 1 || !ok {
				return opaque()
			}
			b.packets = e.both(matched, e.match(append(slices.Clone(s[:n]), item[0]), sel, "", item[:colon]))
			branches = append(branches, b)
		}
	}
	return branches
}
