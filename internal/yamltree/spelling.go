package yamltree

import "encoding/json"

// Spelling returns the text of the unquoted scalar at p, such as "0644", as of the
// last finished edit. It is empty for any other value.
func (p Place) Spelling() string {
	if e := p.entryUnder(p.stream.root); e != nil && e.value.style == plain {
		return string(p.stream.text[e.value.body:e.value.end])
	}
	return ""
}

// keepSpelling makes the numbers and booleans at or below n remember their text.
// JSON has no choice of base, so there the usual spelling says nothing.
func (n *Node) keepSpelling(src buffer, isJSON bool) {
	switch text := src[n.body:n.end]; {
	case n.style == alias:
	case n.kind > KindString:
		for _, e := range n.syntax() {
			e.value.keepSpelling(src, isJSON)
		}
	case n.kind == KindNull, n.kind == KindString, n.props != nil && n.props.tag != "", isJSON && string(text) == n.text:
	case n.props == nil:
		n.props = &properties{start: n.body, spelling: string(text)}
	default:
		n.props.spelling = string(text)
	}
}

func (n *Node) hasSpelling() bool { return n.props != nil && n.props.spelling != "" }

// spelled returns the text for a number or boolean.
func (n *Node) spelled(inJSON bool) string {
	if n.hasSpelling() && (!inJSON || json.Valid([]byte(n.props.spelling))) {
		return n.props.spelling
	}
	return n.text
}
