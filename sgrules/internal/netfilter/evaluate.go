package netfilter

import (
	"slices"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// A pass is the way of one trip's packets through a base chain, either the first
// of each connection or the later ones.
type pass struct {
	base        *chain
	trip        trip
	established bool
	*outcome

	stack        []*frame
	stateful     bool // a rule may treat the later packets differently
	translations []trip
	diverted     packets // perhaps sent somewhere that is not known
}

// A frame is one visit to a chain. Packets that have had a verdict are not taken
// out of entering, which would cut it into ever more pieces. They are noted, and
// taken out where it matters.
type frame struct {
	chain    *chain
	entering packets
	// These packets have had a verdict by now, if they entered the chain.
	accepted, dropped region.Index
	// dropping holds what the latest drops in a row will add to dropped. One drop need
	// not look at those before it, and a long blocklist would take quadratic time.
	dropping []region.Box
	returned pile
}

func (f *frame) endDrops() {
	f.dropped.Add(f.dropping...)
	f.dropping = nil
}

func (p *pass) top() *frame { return p.stack[len(p.stack)-1] }

// traverse sends packets through the base chain and its policy. For established
// packets, it returns those that may be dropped.
func (e *evaluator) traverse(seen packets) (lost []region.Box) {
	f := e.walk(e.base, seen)
	ended := slices.Concat(f.accepted.All(), f.dropped.All())
	switch {
	case e.base.policy == "accept":
		e.accept(e.without(seen, exactly(f.dropped.All())), e.base.at, "")
	case e.established:
		lost = e.minus(seen.maybe, ended)
	default: // What is not accepted is dropped anyway, so only doubtful packets need a note.
		doubtful := e.minus(seen.maybe, seen.sure)
		for _, r := range e.accepts {
			if !r.isExact() {
				doubtful = append(slices.Clip(doubtful), e.intersect(r.maybe, seen.maybe)...)
			}
		}
		e.cutOff.add(packets{maybe: e.minus(doubtful, ended)})
	}
	if !e.established {
		return nil
	}
	return slices.Concat(lost, boxesOf(e.refusals), boxesOf(e.drops))
}

// walk sends packets through a chain.
func (e *evaluator) walk(c *chain, entering packets) *frame {
	f := &frame{chain: c, entering: entering}
	if c.forServices() && e.fromPod() {
		return f
	}
	e.stack = append(e.stack, f)
	defer func() { e.stack = e.stack[:len(e.stack)-1] }()
	defer f.endDrops()
	for i := range len(c.inserted) + len(c.rules) {
		rule := c.rule(i)
		if !e.spend(costOfRule + len(rule)) {
			return f
		}
		for _, b := range e.branches(rule) {
			e.take(b, rule)
			if b.verdict == "accept" && slices.Equal(b.sure, everything()) {
				return f // Most chains start by accepting all that is established.
			}
		}
	}
	if c.name == nodePortChain && e.base.nat {
		for _, b := range e.newService(exactly(everything())) {
			e.take(b, statement{{at: c.at}})
		}
	}
	return f
}

// take gives a branch's verdict to the packets that reach it.
func (e *evaluator) take(b branch, rule statement) {
	f := e.top()
	if b.verdict != "drop" {
		f.endDrops()
	}
	returned := packets{e.near(&f.returned.sure, b.packets), e.near(&f.returned.maybe, b.packets), f.returned.doubt}
	local := e.without(b.packets, returned) // those that take the branch, if they entered the chain
	p := e.both(local, f.entering)
	for _, outer := range e.stack {
		p = e.without(p, exactly(e.near(&outer.dropped, p)))
	}
	switch b.verdict {
	case "divert":
		if e.base.hook == "prerouting" {
			e.diverted.add(e.undecided(p))
		}
	case "dnat":
		e.translations = append(e.translations, trip{packets: e.undecided(p), destination: b.to})
		fallthrough
	case "accept":
		e.accept(p, rule[0].at, rule.comment())
		f.accepted.Add(local.sure...)
	case "drop":
		p = e.undecided(p)
		// Drops override Rules, so what is surely dropped need not be cut out of
		// later rules, and a long blocklist does not multiply them.
		if len(p.sure) > 0 {
			e.refusals = append(e.refusals, record{exactly(p.sure), rule[0].at, rule.comment()})
		}
		if !p.isExact() {
			doubtful := e.minus(p.maybe, p.sure)
			e.drops = append(e.drops, record{packets{maybe: doubtful, doubt: p.doubt}, rule[0].at, rule.comment()})
			f.dropping = append(f.dropping, e.intersect(doubtful, local.sure)...)
		}
	case "mark":
		e.setMark(e.undecided(p), b.mark)
	case "jump", "goto":
		inner := e.jump(b.target, p)
		f.accepted.Add(e.intersect(inner.accepted.All(), local.sure)...)
		f.dropped.Add(e.intersect(inner.dropped.All(), local.sure)...)
		if b.verdict == "goto" && !local.isExact() {
			local.maybe = slices.Concat(local.sure, e.minus(local.maybe, slices.Concat(local.sure, inner.accepted.All(), inner.dropped.All())))
		}
		if b.verdict == "goto" {
			f.returned.add(local)
		}
	case "return":
		f.returned.add(local)
	}
}

// undecided returns the packets of p that no earlier rule has accepted.
func (e *evaluator) undecided(p packets) packets {
	for _, f := range e.stack {
		p = e.without(p, exactly(e.near(&f.accepted, p)))
	}
	return e.without(p, packets{maybe: e.near(&e.accepted.maybe, p), doubt: e.accepted.doubt})
}

func (c *chain) rule(i int) statement {
	if i < len(c.inserted) {
		return c.inserted[len(c.inserted)-1-i]
	}
	return c.rules[i-len(c.inserted)]
}

func (s statement) comment() string {
	if s.word(len(s)-2) != "comment" {
		return ""
	}
	return s[len(s)-1].unquoted()
}

func (e *evaluator) jump(target node, p packets) *frame {
	switch c := e.base.table.chains[target.unquoted()]; {
	case c == nil:
		e.fail(collect.Fault(faults.MissingChain, target.at.position(), "the table has no chain "+phrase.Quote(target.unquoted()), ""))
	case slices.ContainsFunc(e.stack, func(f *frame) bool { return f.chain == c }):
		e.fail(collect.Fault(faults.ChainLoop, target.at.position(), "the chain "+phrase.Quote(c.name)+" leads back to itself", ""))
	case len(e.stack) >= limits.MaxDepth:
		e.fail(limits.TooDeep(target.at.position()))
	case len(p.maybe) > 0:
		return e.walk(c, p)
	}
	return &frame{}
}
