package sgrules

import (
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A Firewall is a host's own packet filter. An incoming packet must pass every
// chain, so a Firewall without chains admits everything.
type Firewall []Chain

// A Chain is one filter of a host firewall, reduced to what it admits and what
// it drops. The order of its rules does not matter: a reader has already taken
// it into account.
type Chain struct {
	Name     string
	Position errtypes.Position
	// Rules are ingress rules with CIDR peers. What none of them admits is
	// dropped.
	Rules []Entry
	// Unknown holds what the chain may or may not admit.
	Unknown []UnknownRule
	// Drops holds what the chain drops whatever Rules and Unknown say.
	Drops []Entry
}

// InFile returns a copy in which every position names this file.
func (f Firewall) InFile(name string) Firewall {
	out := slices.Clone(f)
	for i := range out {
		c := &out[i]
		c.Position.File = name
		c.Rules, c.Drops = entriesInFile(c.Rules, name), entriesInFile(c.Drops, name)
		c.Unknown = unknownInFile(c.Unknown, name)
	}
	return out
}
