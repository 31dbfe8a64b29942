package corefile

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// orderProxies sorts the lines of a block so that forward, which takes the first
// zone that matches, chooses as proxy did: after any forward, the longest zone.
// It does its work when it is called for the first proxy of the block.
func (m *migration) orderProxies(n *node) error {
	b := n.parent
	if m.last == b {
		return nil
	}
	m.last = b
	slots := b.filter(isRoute)
	for _, user := range m.usersOf(b) {
		routes := slices.DeleteFunc(m.expanded(user), func(n *node) bool { return !isRoute(n) })
		if len(routes) > len(slots) && !inOrder(routes) {
			return n.first().Fault(errtypes.Unsupported, "this proxy overlaps a proxy or forward on the other side of an import, so the lines cannot be put in order",
				"change proxy to forward yourself, and put the more specific zones first")
		}
	}
	if len(slots) > 1 && m.target < rules.V(1, 9, 4) {
		return n.first().Fault(errtypes.Unsupported, "this block would get several forward lines, which needs CoreDNS 1.9.4",
			"migrate to 1.9.4 or later, or give each zone a server block of its own")
	}
	if len(slots) > 1 && slices.ContainsFunc(slots, func(n *node) bool { return len(n.words) < 2 || isVariable(n.words[1]) }) {
		return n.first().Fault(errtypes.Unsupported, "a zone of proxy or forward is not known here, so the lines cannot be put in order",
			"change proxy to forward yourself, and put the more specific zones first")
	}
	if inOrder(slots) {
		return nil
	}
	sorted := slices.Clone(slots)
	slices.SortStableFunc(sorted, func(a, b *node) int { return cmp.Compare(rank(b), rank(a)) })
	next := 0
	for i, child := range b.children() {
		if next == len(slots) || child != slots[next] {
			continue
		}
		start, end, ok := m.linesOf(child)
		if !ok {
			return child.first().Fault(errtypes.Unsupported, "this plugin must move, but shares a line with something else", "give it a line of its own")
		}
		from, to, _ := m.linesOf(sorted[next])
		m.replace(start, end, m.text[from:to])
		b.below[i] = sorted[next]
		next++
	}
	return nil
}

func isRoute(n *node) bool { return n.words[0] == "proxy" || n.words[0] == "forward" }

// zoneOf returns the canonical zone of a line of proxy or forward.
func zoneOf(n *node) string {
	if len(n.words) > 1 {
		if a, ok := syntax.ParseAddress(n.words[1]); ok {
			return a.Zones[0]
		}
	}
	return "."
}

// rank is higher for the line that got a query first.
func rank(n *node) int {
	if n.words[0] == "forward" {
		return math.MaxInt
	}
	return len(zoneOf(n))
}

// inOrder reports whether no line stands before one that outranks it and whose zone overlaps its own.
func inOrder(lines []*node) bool {
	proxied := map[string]bool{} // true for the zone of an earlier proxy, and false above one
	for _, n := range lines {
		zones := syntax.Enclosing(zoneOf(n))
		_, overlaps := proxied[zones[0]]
		if n.words[0] == "forward" && overlaps || slices.ContainsFunc(zones[1:], func(zone string) bool { return proxied[zone] }) {
			return false
		}
		for i, zone := range zones {
			if n.words[0] == "proxy" {
				proxied[zone] = proxied[zone] || i == 0
			}
		}
	}
	return true
}

func (m *migration) proxyToForward(n *node) error {
	m.setName(n, "forward")
	for _, option := range slices.Clone(n.children()) {
		if err := m.proxyOption(option); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) proxyOption(n *node) error {
	switch line := strings.Join(n.words, " "); {
	case line == "policy first":
		return m.setArgs(n, []string{"sequential"})
	case line == "policy least_conn":
		return n.head()[1].Fault(errtypes.Unsupported, "forward has no policy least_conn", "choose random, round_robin or sequential")
	case line == "protocol dns":
		return m.dropOption(n)
	case line == "protocol dns force_tcp":
		m.replace(n.first().Start(), n.head()[2].Start(), "")
		n.words = n.words[2:]
	case n.words[0] == "protocol":
		return n.first().Fault(errtypes.Unsupported, "forward cannot use this protocol", "for gRPC, use the grpc plugin; for an encrypted upstream, use forward with tls://")
	case line == "max_fails 0": // Both plugins then never take an upstream for down.
	case slices.Contains([]string{"fail_timeout", "max_fails", "health_check", "spray"}, n.words[0]):
		warning := n.first().Fault(errtypes.Unsupported, n.words[0]+" is dropped, because forward has its own health checks, which use DNS queries",
			"to tune them, set forward's health_check and max_fails")
		warning.Severity, warning.Field = errtypes.Warning, "proxy."+n.words[0]
		m.warnings = append(m.warnings, *warning)
		return m.dropOption(n)
	}
	return nil
}
