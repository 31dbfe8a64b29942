package netfilter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// connectionSelector returns the selector for "ct FIELD".
func (e *evaluator) connectionSelector(field string, at place) selector {
	sel := selector{domain: everything(), value: cannotTell}
	if e.base.partial() || e.base.hook == "prerouting" && e.base.order() <= priorityOfTracking {
		return sel
	}
	status := uniform(everything(), func(v string) (yes, known bool) {
		return v == "dnat" && e.trip.translated, v == "dnat" || v == "snat" && !e.established
	})
	switch field {
	case "status":
		e.stateful = true
		return status
	case "state":
		e.stateful = true
		sel.value = func(v string) (packets, bool) {
			if v == "dnat" || v == "snat" { // iptables counts these as states.
				return status.value(v)
			}
			return e.inState(v, at), slices.Contains([]string{"new", "established", "related", "invalid", "untracked"}, v)
		}
	}
	return sel
}

// inState returns the packets of this pass that have a state. A first packet is
// new, except that the kernel may call ICMP other than an echo request invalid or
// untracked. Such ICMP opens no connection, so for pods, whose flows are of all
// traffic, it is judged as if it did.
func (e *evaluator) inState(state string, at place) packets {
	var odd []region.Box
	if !e.established && !e.fromPod() {
		echo := func(p sgrules.Protocol, kind int) []region.Box {
			return region.Boxes(region.Ports(int(p), kind*region.PerType, kind*region.PerType+255), bothFamilies()...)
		}
		odd = e.minus(protocols(sgrules.ICMP, sgrules.ICMPv6), slices.Concat(echo(sgrules.ICMP, 8), echo(sgrules.ICMPv6, 128)))
	}
	p := packets{maybe: odd, doubt: doubt{"the connection state of such ICMP depends on earlier packets", at}}
	switch {
	case state == "established" && e.established || state == "new" && !e.established:
		return e.without(exactly(everything()), p)
	case state == "invalid" || state == "untracked":
		return p
	}
	return packets{}
}

// tcpFlags reads a match on TCP flags, in any of nft's spellings. A first packet
// has SYN alone, and the later ones are taken to have ACK alone.
func (e *evaluator) tcpFlags(s statement) (packets, int) {
	n, text := 2, ""
	for ; n < len(s); n++ {
		if _, ok := flagBits(strings.ReplaceAll(s.word(n), "/", ",")); !ok && !s[n:n+1].mentions("&", "==", "!=", "!") {
			break
		}
		if s.word(n-1) == ")" && !s[n:n+1].mentions("==", "!=", "/") { // "& (syn | ack) syn"
			text += "=="
		}
		text += " " + s.word(n)
	}
	operator := "=="
	if strings.Contains(text, "!=") {
		operator = "!="
	}
	left, right, compared := strings.Cut(text, operator)
	if !compared {
		left, right = "", text
	}
	right, none := strings.CutPrefix(right, " !")
	value, maskText, masked := strings.Cut(right, "/")
	if !masked {
		maskText, masked = strings.CutPrefix(left, " &")
	}
	want, valueOK := flagBits(value)
	mask, maskOK := flagBits(maskText)
	if n == 2 || !valueOK || !maskOK || s.word(n) == "{" || s.word(n) == "vmap" {
		return packets{}, 0
	}
	flags := uint32(0x02)
	if e.stateful = true; e.established {
		flags = 0x10
	}
	yes := (flags&want != 0) != none
	if masked {
		yes = (flags&mask == want) == (operator == "==")
	} else if compared {
		yes = (flags == want) == (operator == "==")
	}
	if !yes {
		return packets{}, n
	}
	return exactly(protocols(sgrules.TCP)), n
}

func flagBits(text string) (bits uint32, ok bool) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" (),|", r) }) {
		if i := slices.Index([]string{"fin", "syn", "rst", "psh", "ack", "urg", "ecn", "cwr"}, word); i >= 0 {
			bits |= 1 << i
		} else if n, ok := number32(word); ok {
			bits |= n
		} else {
			return 0, false
		}
	}
	return bits, true
}

func number32(text string) (uint32, bool) {
	n, err := strconv.ParseUint(text, 0, 32)
	return uint32(n), err == nil
}

// marks holds, for each bit of the packet mark, the packets that have it set.
// A packet arrives with none.
type marks [32]packets

func (e *evaluator) currentMarks() *marks {
	if e.stateful = true; e.established {
		return &e.marks[1]
	}
	return &e.marks[0]
}

func (e *evaluator) markSelector(mask uint32) selector {
	return selector{domain: everything(), value: func(v string) (packets, bool) {
		want, ok := number32(v)
		if !ok || want&^mask != 0 {
			return packets{}, ok
		}
		p := exactly(everything())
		for i, set := range e.currentMarks() {
			if bit := uint32(1) << i; want&bit != 0 {
				p = e.both(p, set)
			} else if mask&bit != 0 {
				p = e.without(p, set)
			}
		}
		return p, true
	}}
}

// A markEdit makes the mark mark&keep ^ flip, unless the new mark is in doubt.
type markEdit struct {
	keep, flip uint32
	doubt      doubt
}

// markStatement reads "meta mark set ...", and returns its length.
func markStatement(s statement) (edit markEdit, n int) {
	skipMeta := func() {
		if s.word(n) == "meta" {
			n++
		}
	}
	if skipMeta(); s.word(n) != "mark" || s.word(n+1) != "set" {
		return edit, 0
	}
	n += 2
	if value, ok := number32(s.word(n)); ok {
		return markEdit{flip: value}, n + 1
	}
	if skipMeta(); s.word(n) != "mark" {
		return markEdit{doubt: notUnderstood(s)}, expressionEnd(s)
	}
	edit.keep, n = ^uint32(0), n+1
	for _, operator := range [][]string{{"&", "and"}, {"^", "xor"}, {"|", "or"}} { // in the order in which they bind
		value, ok := number32(s.word(n + 1))
		if !ok || !slices.Contains(operator, s.word(n)) {
			continue
		}
		switch n += 2; operator[0] {
		case "&":
			edit.keep &= value
		case "^":
			edit.flip ^= value
		default:
			edit.keep, edit.flip = edit.keep&^value, edit.flip|value
		}
	}
	return edit, n
}

func (e *evaluator) setMark(p packets, edit markEdit) {
	marks := e.currentMarks()
	if edit.doubt.why != "" {
		p = packets{maybe: p.maybe, doubt: edit.doubt}
	}
	for i, old := range marks {
		var now packets
		switch keep, flip := edit.keep>>i&1 == 1, edit.flip>>i&1 == 1; {
		case edit.doubt.why != "":
			now.add(e.without(old, p))
			now.add(p)
		case keep && flip:
			now.add(e.without(old, p))
			now.add(e.without(p, old))
		case flip:
			now = old
			now.add(p)
		case keep:
			now = old
		default:
			now.add(e.without(old, p))
		}
		marks[i] = now
	}
}
