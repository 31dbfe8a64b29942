package nftables

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/region"
)

// Parse reads a script for "nft -f", or the output of "nft list ruleset", as
// the whole of a host's firewall. The result has a chain for each base chain on
// the input, prerouting or ingress hook. It does not follow include: that, or a
// command that it does not know, leaves every verdict unknown.
//
// Text without any nft command fails with WrongKind.
func Parse(data []byte) (sgrules.Firewall, error) { return Read(bytes.NewReader(data)) }

// Read is like [Parse], for the content of in. If that is an open file, positions
// name it.
func Read(in io.Reader) (sgrules.Firewall, error) {
	file, err := source.Read(in)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(file.Blank(), file.Binary()); err != nil {
		return nil, err
	}
	statements, err := scan(file)
	if err != nil {
		return nil, err
	}
	r := ruleset{tables: map[tableKey]*table{}, variables: map[string]statement{}}
	for _, s := range statements {
		r.run(s)
	}
	whole := sgrules.Chain{Name: "ruleset", Position: file.Position(0)}
	if !r.recognised {
		return nil, &errtypes.Finding{
			Reason: errtypes.WrongKind, Rule: source.RuleWrongKind, Position: whole.Position,
			Message: "this is not an nftables ruleset", Hint: "give the output of nft list ruleset, without --json",
		}
	}
	if r.opaque != nil {
		d := notUnderstood(r.opaque)
		whole.Unknown = []sgrules.UnknownRule{anything(d.why+"; give the output of nft list ruleset", file.Position(d.offset))}
		return sgrules.Firewall{whole}, nil
	}
	e := evaluator{file: file}
	var firewall sgrules.Firewall
	for _, c := range r.incoming() {
		firewall = append(firewall, e.reduce(c))
	}
	if firewall == nil { // Nothing filters what comes in.
		whole.Rules = e.entries(everything(), 0, "")
		firewall = sgrules.Firewall{whole}
	}
	if e.err != nil {
		return nil, e.err
	}
	return firewall, nil
}

func anything(why string, position errtypes.Position) sgrules.UnknownRule {
	return sgrules.UnknownRule{Rule: sgrules.Rule{Traffic: sgrules.AllTraffic()}, Why: why, Position: position}
}

// incoming returns the base chains that a packet for the host passes.
func (r *ruleset) incoming() []*chain {
	var chains []*chain
	for _, t := range r.tables {
		for _, c := range t.chains {
			if !t.dormant && t.family != "arp" && (c.hook == "input" || c.hook == "prerouting" || c.hook == "ingress") {
				chains = append(chains, c)
			}
		}
	}
	slices.SortFunc(chains, func(a, b *chain) int { return cmp.Compare(a.offset, b.offset) })
	return chains
}

const someInterfaces = "the chain sees only some interfaces"

// reduce works out what a base chain admits. A connection's first packet
// decides, but is not enough if the later ones may be dropped.
func (e *evaluator) reduce(c *chain) sgrules.Chain {
	if e.follow(c, established, nil); e.stateful {
		e.follow(c, "new", e.minus(everything(), e.minus(e.admitted, e.refused)))
	}
	return e.out
}

// follow sends the packets of one connection state through a base chain. Those
// in cutOff are never sure to be admitted.
func (e *evaluator) follow(c *chain, state string, cutOff []region.Box) {
	t := c.table
	e.pass = pass{table: t, state: state, partial: c.hook == "ingress" || t.family == "bridge", seen: everything()}
	e.tracked = c.hook == "input" && !e.partial
	e.out = sgrules.Chain{Name: fmt.Sprintf("%s %s %s", t.family, t.name, c.name), Position: e.file.Position(c.offset)}
	switch t.family {
	case "ip":
		e.seen = region.Boxes(region.All(), region.IPv4())
	case "ip6":
		e.seen = region.Boxes(region.All(), region.IPv6())
	}
	e.dropped.add(packets{maybe: cutOff, doubt: doubt{"the chain may drop the rest of the connection, which has ct state established", c.offset}})
	e.walk(c, exactly(e.seen))
	if c.policy == "accept" {
		e.accept(exactly(e.seen), c.offset, "")
	}
	e.accept(exactly(e.minus(everything(), e.seen)), c.offset, "")
	if e.partial {
		e.out.Unknown = append(e.out.Unknown, anything(someInterfaces, e.out.Position))
	}
}
