package yamltree

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// This file has what messages and logs may show of a tree. That is never a value.

// Format prints the name of the stream under every verb, and none of its text.
func (s *Stream) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "yamltree.Stream(%q)", s.source.Name())
}

// Format prints the path of p under every verb.
func (p Place) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "yamltree.Place(%s)", p.Path()) }

// Format prints the kind of n under every verb.
func (n *Node) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "yamltree.Node(%s)", n.Kind()) }

// QuotedKey returns the key of p in quotes, for a message. What may be a value that
// a slip has made part of the key, as in {token:abc} or {token, abc}, is hidden.
func (p Place) QuotedKey() string { return phrase.Quote(p.shownKey()) }

func (p Place) shownKey() string {
	if p.keyed && p.stream != nil {
		holder := p.parent.Node()
		if i := holder.find(p.key); i >= 0 {
			return holder.shownKey(i)
		}
	}
	return p.key
}

// shownKey returns the key of the entry with index i, as far as it is surely a key.
func (n *Node) shownKey(i int) string {
	e := n.at(i)
	end := strings.IndexFunc(e.key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	})
	alone, unquoted := e.value != nil && e.value.style == keyOnly, e.keyStyle == plain
	switch {
	case end > 0 && (alone || unquoted && strings.IndexByte(":= \t", e.key[end]) >= 0) && redact.IsSecretName(e.key[:end]):
		return e.key[:end] + " " + redact.Hidden
	case alone, unquoted && strings.Contains(e.key, ", "): // It may be a value that has lost its key.
		return redact.Hidden
	}
	return e.key
}

// Contents says what a value holds, as the hint of an error about something that
// it lacks. It names keys, but shows no values.
func (n *Node) Contents() string {
	const most = 20
	switch {
	case n.Kind() == KindSequence:
		return "it is a list of length " + strconv.Itoa(n.Len())
	case n.Kind() != KindMapping:
		return "it is " + n.Kind().String()
	case n.Len() == 0:
		return "it is an empty mapping"
	}
	keys := make([]string, n.Len())
	for i := range min(n.Len(), most) {
		keys[i] = phrase.Quote(n.shownKey(i))
	}
	return "it has " + phrase.List(keys, most)
}
