package yamltree

import (
	"slices"
	"strings"
)

// JSON returns the value as compact JSON, with its keys in their order.
func (n *Node) JSON() []byte { return n.appendJSON(nil, false) }

// Fingerprint returns a text that two values share exactly if they are Equal.
func (n *Node) Fingerprint() string { return string(n.appendJSON(nil, true)) }

func (n *Node) appendJSON(b []byte, sortKeys bool) []byte {
	switch n.Kind() {
	case KindNull:
		return append(b, "null"...)
	case KindString:
		return append(b, doubleQuote(n.text)...)
	case KindMapping, KindSequence:
		opening, closing := brackets(n.kind)
		b = append(b, opening...)
		entries := n.all()
		if sortKeys && n.kind == KindMapping {
			entries = slices.SortedFunc(slices.Values(entries), func(a, b entry) int { return strings.Compare(a.key, b.key) })
		}
		for i, e := range entries {
			if i > 0 {
				b = append(b, ',')
			}
			if n.kind == KindMapping {
				b = append(append(b, doubleQuote(e.key)...), ':')
			}
			b = e.value.appendJSON(b, sortKeys)
		}
		return append(b, closing...)
	}
	if sortKeys {
		return append(b, n.text...)
	}
	return append(b, n.spelled(true)...)
}
