package sgrules

import (
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A Firewall is a host's own packet filter. An incoming packet must pass every
// chain, so a Firewall without chains admits everything. A packet that never
// reaches a chain counts as admitted by it.
type Firewall []Chain

// A Chain is one filter of a host firewall, reduced to what it admits and what
// it drops. The order of its rules does not matter: a reader has already taken
// it into account.
type Chain struct {
	Name     string
	Position errtypes.Position
	// Rules are ingress rules with CIDR peers. Traffic that none of them admits is
	// dropped.
	Rules []Entry
	// Unknown holds the traffic that the chain may or may not admit.
	Unknown []UnknownRule
	// Drops holds the traffic that the chain drops, even if Rules or Unknown match
	// it.
	Drops []Entry
	// Paths holds the chain to use instead of this one on a path other than
	// [ToNode]. A path without an entry uses this chain, except for [PodToPod],
	// which is then not filtered.
	Paths map[Path]Firewall
}

// A Path is the route that a connection takes through a host's firewall.
type Path uint8

const (
	// ToNode is from another machine to the node's own address, on its main
	// interface. A port that the rules translate is followed to its new destination.
	ToNode Path = iota
	// ToNodePort is like ToNode, as if a Service had the port. If the rules include
	// kube-proxy's, the connection is then forwarded to a pod.
	ToNodePort
	// PodToNode is from one of the node's pods to the node's own address.
	PodToNode
	// PodToPod is between one of the node's pods and a pod of another node, in both
	// directions.
	PodToPod
)

// On returns the firewall as it applies to connections on a path, for use with
// [Reach]. [Check] chooses the path of each flow itself.
func (f Firewall) On(path Path) Firewall {
	var out Firewall
	for _, c := range f {
		if chains, ok := c.Paths[path]; ok {
			out = append(out, chains...)
		} else if path != PodToPod {
			out = append(out, c)
		}
	}
	return out
}

// hasPath reports whether any chain treats the path in a way of its own.
func (f Firewall) hasPath(path Path) bool {
	return slices.ContainsFunc(f, func(c Chain) bool { return c.Paths[path] != nil })
}
