// Package netfilter works out what a Linux firewall does to new connections. Its
// language is nft's, into which the readers of other formats translate.
//
// It follows all packets at once, as boxes of source addresses and traffic. A
// match that it cannot decide sends the packets both ways, so a verdict is
// definite only if every way leads to it.
package netfilter

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/source"
)

// A Host is what is known about the machine. Every field may be empty.
type Host struct {
	Addresses []netip.Addr
	Interface string
	Pods      []netip.Prefix
}

// New returns an empty ruleset, whose position is the start of file.
func New(file *source.Text) *Ruleset {
	return &Ruleset{start: place{file, 0}, tables: map[tableKey]*table{}, variables: map[string]statement{}}
}

// ReadScript runs an nft script. Text without any command fails with WrongKind.
func ReadScript(file *source.Text) (*Ruleset, error) {
	statements, err := scan(file.Content(), func(offset int) place { return place{file, offset} })
	if err != nil {
		return nil, err
	}
	r := New(file)
	for _, s := range statements {
		r.run(s)
	}
	if !r.recognised {
		return nil, collect.Fault(input.WrongKind, file.Position(0), "this is not an nftables ruleset", "give the output of nft list ruleset, without --json")
	}
	if err := findInvisible(file, invisibleInScript); err != nil {
		return nil, err
	}
	return r, nil
}

// Run carries out nft commands that stand for the text at an offset of file.
// In them, `xt match "TEXT"` is a condition that has no translation, and
// `xt target "TEXT"` is such an action. Put the file's own text in by [Quote].
func (r *Ruleset) Run(file *source.Text, offset int, commands string) error {
	statements, err := scan([]byte(commands), func(int) place { return place{file, offset} })
	for _, s := range statements {
		r.run(s)
	}
	return err
}

// Quote returns text as an nft string, which cannot hold a quote.
func Quote(text string) string {
	return `"` + quotable.Replace(text) + `"`
}

var quotable = strings.NewReplacer(`"`, "'", "\r", " ", "\n", " ")

// Reduce returns the firewall that the rulesets make together. It has a chain for
// each base chain that sees incoming packets, and then for each that sees
// forwarded ones.
func Reduce(host Host, rulesets ...*Ruleset) (sgrules.Firewall, error) {
	var firewall sgrules.Firewall
	var chains []*chain
	for _, r := range rulesets {
		if r.opaque == nil {
			chains = append(chains, r.baseChains()...)
			continue
		}
		c := undecided("ruleset", r.start, *r.opaque)
		c.Paths = map[sgrules.Path]sgrules.Firewall{sgrules.PodToPod: {c}}
		firewall = append(firewall, c)
	}
	reduced, err := reduceAll(host, chains)
	if err != nil {
		return nil, err
	}
	if firewall = append(firewall, reduced...); firewall == nil { // Nothing filters what comes in.
		at := rulesets[0].start
		return sgrules.Firewall{{Name: "ruleset", Position: at.position(), Rules: new(evaluator).entries(everything(), at, "")}}, nil
	}
	return firewall, nil
}

func undecided(name string, at place, d doubt) sgrules.Chain {
	anything := sgrules.UnknownRule{Rule: sgrules.Rule{Traffic: sgrules.AllTraffic()}, Why: d.why, Position: d.at.position()}
	return sgrules.Chain{Name: name, Position: at.position(), Unknown: []sgrules.UnknownRule{anything}}
}

func (r *Ruleset) baseChains() []*chain {
	var chains []*chain
	for _, t := range r.tables {
		for _, c := range t.chains {
			if !t.dormant && t.family != "arp" && c.stage() >= 0 {
				chains = append(chains, c)
			}
		}
	}
	slices.SortFunc(chains, func(a, b *chain) int {
		return cmp.Or(cmp.Compare(a.at.offset, b.at.offset), cmp.Compare(a.String(), b.String()))
	})
	return chains
}

func reduceAll(host Host, chains []*chain) (sgrules.Firewall, error) {
	direct, err := follow(host, chains, sgrules.ToNode, trip{in: mainLink})
	if err != nil {
		return nil, err
	}
	for i := range direct {
		direct[i].Paths = map[sgrules.Path]sgrules.Firewall{}
	}
	for _, way := range []struct {
		path  sgrules.Path
		start trip
	}{
		{sgrules.ToNodePort, trip{in: mainLink}},
		{sgrules.PodToNode, trip{in: podLink}},
		{sgrules.PodToPod, trip{in: podLink, destination: destination{out: tunnelLink}}},
		{sgrules.PodToPod, trip{in: tunnelLink, destination: destination{out: podLink}}},
	} {
		if way.path == sgrules.ToNodePort && !slices.ContainsFunc(chains, (*chain).hasNodePorts) {
			continue
		}
		reduced, err := follow(host, chains, way.path, way.start)
		if err != nil && !errors.Is(err, errtypes.TooLarge) {
			return nil, err
		}
		for i, c := range chains {
			one := undecided(c.String(), c.at, doubt{"the ruleset is too large to follow this traffic through it", c.at})
			if err == nil {
				one = reduced[i]
			}
			direct[i].Paths[way.path] = append(direct[i].Paths[way.path], one)
		}
	}
	var incoming, forward sgrules.Firewall
	for i, c := range chains {
		if c.hook == "forward" {
			forward = append(forward, direct[i])
		} else {
			incoming = append(incoming, direct[i])
		}
	}
	return append(incoming, forward...), nil
}
