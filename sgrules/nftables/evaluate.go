package nftables

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
	"github.com/clustercfg/clustercfg/sgrules/internal/ruleid"
)

// maxWork bounds the steps spent on a ruleset, in which sets multiply and
// chains can jump to one another twice over at every level.
const maxWork = limits.MaxBytes

// The costs of the operations that take longer than comparing two boxes.
const (
	costOfRule  = 256
	costOfValue = 32
	costOfEntry = 64
	costOfSweep = 16 // for each box
)

// An evaluator follows all packets through base chains at once.
type evaluator struct {
	file *source.Source
	work int
	err  error
	pass
}

const established = "established"

// A pass is the way of the packets of one connection state through a base chain.
type pass struct {
	table   *table
	state   string
	seen    []region.Box // the packets of the table's family
	tracked bool         // connection tracking has seen the packets
	partial bool         // the packets may not pass this chain at all

	stack             []*chain
	stateful          bool         // a rule has asked for the state
	done              bool         // the remaining rules need not be followed
	accepted          []region.Box // perhaps, by the rules so far
	dropped           stops
	out               sgrules.Chain
	admitted, refused []region.Box // the Rules and Drops of out
}

// stops is the packets that have left a chain at the rules so far.
type stops struct {
	sure, maybe []region.Box
	doubtful    []packets
}

func tooLarge() error {
	return &errtypes.Finding{Reason: errtypes.TooLarge, Rule: limits.RuleTooLarge, Message: "the ruleset expands beyond the size limit", Hint: "give only the table that filters input"}
}

func (e *evaluator) fail(err error) { e.err = cmp.Or(e.err, err) }

// spend accounts for work, and reports whether to go on.
func (e *evaluator) spend(steps int) bool {
	if e.work += steps; e.work > maxWork && e.err == nil {
		e.fail(tooLarge())
	}
	return e.err == nil
}

func (e *evaluator) minus(keep, cut []region.Box) []region.Box {
	if len(keep) == 0 || len(cut) == 0 {
		return keep
	}
	if len(keep) <= 8 && e.spend(len(cut)) { // Most rules have nothing to do with most drops.
		var near []region.Box
		for _, c := range cut {
			if c.Touches(keep) {
				near = append(near, c)
			}
		}
		if cut = near; len(cut) == 0 {
			return keep
		}
	}
	if !e.spend(costOfSweep * (len(keep) + len(cut))) {
		return nil
	}
	rest, err := region.Subtract(keep, cut)
	e.fail(err)
	e.spend(costOfSweep * len(rest))
	return rest
}

func (e *evaluator) intersect(a, b []region.Box) []region.Box {
	if !e.spend(len(a) * len(b)) {
		return nil
	}
	var shared []region.Box
	for _, x := range a {
		for _, y := range b {
			if box, ok := x.Intersect(y); ok && e.spend(costOfSweep) {
				shared = append(shared, box)
			}
		}
	}
	return shared
}

func (p packets) isExact() bool { return slices.Equal(p.sure, p.maybe) }

// both returns the packets that are in p and in q.
func (e *evaluator) both(p, q packets) packets {
	sure := e.intersect(p.sure, q.sure)
	if p.isExact() {
		if q.isExact() {
			return exactly(sure)
		}
		p.doubt = q.doubt
	}
	return packets{sure, e.intersect(p.maybe, q.maybe), p.doubt}
}

func (s *stops) add(p packets) {
	s.sure, s.maybe = append(s.sure, p.sure...), append(s.maybe, p.maybe...)
	if !p.isExact() {
		s.doubtful = append(s.doubtful, p)
	}
}

// past returns the packets of p that have not stopped.
func (e *evaluator) past(p packets, s stops) packets {
	if p.isExact() {
		if len(s.doubtful) == 0 {
			return exactly(e.minus(p.sure, s.sure))
		}
		for _, d := range s.doubtful {
			if len(e.intersect(d.maybe, p.maybe)) > 0 {
				p.doubt = d.doubt
				break
			}
		}
	}
	return packets{e.minus(p.sure, s.maybe), e.minus(p.maybe, s.sure), p.doubt}
}

// walk sends packets through a chain.
func (e *evaluator) walk(c *chain, entering packets) {
	e.stack = append(e.stack, c)
	var returned stops
	for i := range len(c.inserted) + len(c.rules) {
		rule := c.rule(i)
		if e.done || !e.spend(costOfRule+len(rule)) {
			return
		}
		for _, b := range e.branches(rule) {
			p := e.past(e.both(b.packets, entering), returned)
			switch b.verdict {
			case "accept":
				e.accept(p, rule[0].offset, rule.comment())
			case "drop":
				e.drop(p, rule[0].offset, rule.comment())
			case "jump":
				e.jump(b.target, p)
			case "goto":
				e.jump(b.target, p)
				returned.add(p)
			case "return":
				returned.add(p)
			}
		}
	}
	e.stack = e.stack[:len(e.stack)-1]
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

func (e *evaluator) jump(target node, p packets) {
	c, position := e.table.chains[target.unquoted()], e.file.Position(target.offset)
	switch {
	case c == nil:
		e.fail(&errtypes.Finding{Reason: errtypes.NotFound, Rule: ruleid.MissingChain, Position: position, Message: "the table has no chain " + phrase.Quote(target.unquoted())})
	case slices.Contains(e.stack, c):
		e.fail(&errtypes.Finding{Reason: errtypes.Cycle, Rule: ruleid.ChainLoop, Position: position, Message: "the chain " + phrase.Quote(c.name) + " leads back to itself"})
	case len(e.stack) >= limits.MaxDepth:
		e.fail(limits.TooDeep(position))
	case len(p.maybe) > 0:
		e.walk(c, p)
	}
}

// drop hands on, as one of the chain's Drops, what no earlier rule may have
// accepted. Only the rest must be cut out of later rules, so a long blocklist
// does not multiply them.
func (e *evaluator) drop(p packets, offset int, comment string) {
	if e.partial {
		p = packets{maybe: p.maybe, doubt: doubt{someInterfaces, offset}}
	}
	final := e.minus(p.sure, e.accepted)
	e.refused = append(e.refused, final...)
	e.out.Drops = append(e.out.Drops, e.entries(final, offset, comment)...)
	if p.isExact() {
		e.dropped.add(exactly(e.minus(p.sure, final)))
	} else {
		e.dropped.add(packets{e.minus(p.sure, final), e.minus(p.maybe, final), p.doubt})
	}
}

func (e *evaluator) accept(p packets, offset int, comment string) {
	e.accepted = append(e.accepted, p.maybe...)
	p = e.past(p, e.dropped)
	e.admitted = append(e.admitted, p.sure...)
	// Most chains start by accepting all that is established.
	e.done = e.done || e.stateful && e.state == established && slices.Equal(p.sure, e.seen)
	e.out.Rules = append(e.out.Rules, e.entries(p.sure, offset, comment)...)
	if p.isExact() {
		return
	}
	for _, u := range e.entries(e.minus(p.maybe, p.sure), p.doubt.offset, "") {
		e.out.Unknown = append(e.out.Unknown, sgrules.UnknownRule{Rule: u.Rule, Why: p.doubt.why, Position: u.Position})
	}
}

func (e *evaluator) entries(boxes []region.Box, offset int, comment string) []sgrules.Entry {
	var entries []sgrules.Entry
	position := e.file.Position(offset)
	for _, b := range boxes {
		for _, piece := range b.Span.Pieces() {
			for _, cidr := range b.Addrs.Prefixes() {
				if !e.spend(costOfEntry) {
					return nil
				}
				rule := sgrules.Rule{Traffic: sgrules.Traffic(piece), Peer: sgrules.CIDRPeer(cidr)}
				entries = append(entries, sgrules.Entry{Rule: rule, Description: comment, Position: position})
			}
		}
	}
	return entries
}
