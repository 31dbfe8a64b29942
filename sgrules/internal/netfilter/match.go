package netfilter

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// key reads the selectors that s starts with, such as "ip saddr . tcp dport",
// and returns their number of words. That is 0 if there are none.
func (e *evaluator) key(s, rule statement) (key []selector, n int) {
	for {
		sel, size := e.lookUp(s[n:], rule)
		if n += size; size == 0 || n > len(s) {
			return nil, 0
		}
		if key = append(key, sel); s.word(n) != "." {
			return key, n
		}
		n++
	}
}

// reach returns the packets that a key may match.
func (e *evaluator) reach(key []selector) []region.Box {
	boxes := everything()
	for _, sel := range key {
		boxes = e.intersect(boxes, slices.Concat(sel.domain, sel.unsure))
	}
	return boxes
}

// operand splits off an operator and its values. There are no values if what
// follows is more than a plain comparison.
func operand(s statement) (operator string, values, rest statement) {
	operators := map[string]string{"==": "", "eq": "", "!=": "!=", "ne": "!=", "!": "!", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
	operator, ok := operators[s.word(0)]
	if ok {
		s = s[1:]
	}
	n := 1
	for s.word(n) == "," || s.word(n) == "-" || s.word(n) == "." {
		n += 2
	}
	if n > len(s) || s[:min(n+1, len(s))].mentions("set", "map", "vmap", "original", "reply", "/", "&", "|", "^", "(", "!", "<", ">", "and", "or", "xor") || isVerdict(s.word(0)) {
		return "", nil, nil
	}
	return operator, s[:n], s[n:]
}

// match returns the packets that pass one comparison, which is all of s.
func (e *evaluator) match(s statement, key []selector, operator string, operand statement) packets {
	reach := e.reach(key)
	elements, ok := e.elements(operand, 0)
	// "!=" compares with all flags at once, of which a status has several. Only flags take "!".
	if !ok || operator == "!=" && (operand.mentions(",") || s.word(1) == "status" && e.trip.translated) || operator == "!" && s.word(0) != "ct" {
		return packets{maybe: reach, doubt: notUnderstood(s)}
	}
	negated := strings.HasPrefix(operator, "!")
	if negated {
		operator = ""
	}
	var p packets
	for _, element := range elements {
		if p.add(e.matchOne(s, key, operator, element)); !e.spend(costOfValue) {
			return packets{}
		}
	}
	domain := everything()
	for _, sel := range key {
		domain = e.intersect(domain, sel.domain)
	}
	if negated {
		p = e.without(exactly(domain), p)
	}
	if others := e.minus(reach, domain); len(others) > 0 && (negated || len(p.maybe) > 0) {
		p = packets{slices.Clip(p.sure), slices.Clip(p.maybe), p.doubt}
		p.add(packets{maybe: e.others(s, key, elements, others, negated), doubt: doubt{"only tcp and udp ports are understood", s[0].at}})
	}
	return p
}

// others returns the packets outside a key's domain that its other fields do not
// rule out.
func (e *evaluator) others(s statement, key []selector, elements []statement, outside []region.Box, negated bool) []region.Box {
	if negated || len(key) == 1 {
		return outside
	}
	loose := slices.Clone(key)
	for i, sel := range loose {
		if sel.unsure != nil {
			loose[i] = selector{domain: sel.unsure, value: cannotTell}
		}
	}
	var boxes []region.Box
	for _, element := range elements {
		boxes = append(boxes, e.matchOne(s, loose, "", element).maybe...)
	}
	return boxes
}

// matchOne returns the packets whose key has one value, such as "10.0.0.1 . 80".
func (e *evaluator) matchOne(s statement, key []selector, operator string, element statement) packets {
	if i := slices.IndexFunc(element, func(n node) bool { return n.text == "comment" || n.text == "counter" }); i > 0 {
		element = element[:i]
	}
	parts := element.split(".")
	if len(parts) != len(key) {
		return packets{maybe: e.reach(key), doubt: notUnderstood(s)}
	}
	var all packets
	for i, part := range parts {
		var p packets
		ok := false
		if len(part) == 1 && !part[0].isBlock() {
			p, ok = key[i].value(operator + part[0].unquoted())
		} else if len(part) == 3 && part.word(1) == "-" {
			p, ok = key[i].value(operator + part.word(0) + "-" + part.word(2))
		}
		if !ok {
			if p = (packets{maybe: key[i].domain, doubt: doubt{key[i].why, s[0].at}}); key[i].why == "" {
				p.doubt = notUnderstood(s)
			}
		}
		if i > 0 {
			p = e.both(all, p)
		}
		if all = p; len(all.maybe) == 0 {
			break
		}
	}
	return all
}

// elements spells out lists, and sets or maps whether they are inline or named.
func (e *evaluator) elements(s statement, depth int) (elements []statement, ok bool) {
	if depth > limits.MaxDepth || !e.spend(costOfValue*(len(s)+1)) {
		return nil, false
	}
	for _, item := range s.split(",") {
		var inner []statement
		switch name, named := strings.CutPrefix(item[0].text, "@"); {
		case len(item) > 1 || !named && !item[0].isBlock():
			elements = append(elements, item)
		case !named:
			inner = item[0].block
		case e.base.table.sets[name] == nil || e.base.table.sets[name].dynamic:
			return nil, false
		default:
			inner = slices.Collect(slices.Chunk(e.base.table.sets[name].elements, 1))
		}
		for _, line := range inner {
			more, ok := e.elements(line, depth+1)
			if !ok {
				return nil, false
			}
			elements = append(elements, more...)
		}
	}
	return elements, true
}

// verdictMap reads "KEY vmap { VALUE : VERDICT, ... }" or "KEY vmap @NAME". The
// key has n words.
func (e *evaluator) verdictMap(matched packets, s statement, key []selector, n int) []branch {
	opaque := func() []branch { return e.giveUp(matched, s, e.reach(key)) }
	if len(s) < n+2 || len(s) > n+2 && s.word(n+2) != "comment" {
		return opaque()
	}
	elements, ok := e.elements(s[n+1:n+2], 0)
	if !ok {
		return opaque()
	}
	var branches []branch
	for _, item := range elements {
		colon := slices.IndexFunc(item, func(n node) bool { return n.text == ":" })
		b, ok := verdictOf(item[colon+1:])
		if colon < 1 || !ok {
			return opaque()
		}
		b.packets = e.both(matched, e.match(append(slices.Clone(s[:n]), item[0]), key, "", item[:colon]))
		branches = append(branches, b)
	}
	if s.word(n+1) == nodePortMap {
		branches = append(branches, e.newService(matched)...)
	}
	return branches
}
