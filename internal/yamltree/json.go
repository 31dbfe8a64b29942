package yamltree

import (
	"slices"
	"strings"
)

// appendJSON appends the value to b as compact JSON with sorted keys, so that
// equal values give equal text.
func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind() {
	case KindNull:
		return append(b, "null"...)
	case KindString:
		return append(b, doubleQuote(n.text)...)
	case KindMapping, KindSequence:
		opening, closing := brackets(n.kind)
		b = append(b, opening...)
		byKey := func(a, b entry) int { return strings.Compare(a.key, b.key) }
		for i, e := range slices.SortedStableFunc(slices.Values(n.entries), byKey) {
			if i > 0 {
				b = append(b, ',')
			}
			if n.kind == KindMapping {
				b = append(append(b, doubleQuote(e.key)...), ':')
			}
			b = e.value.appendJSON(b)
		}
		return append(b, closing...)
	default:
		return append(b, n.text...)
	}
}

func (n *Node) fingerprint() string { return string(n.appendJSON(nil)) }
