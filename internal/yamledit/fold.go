package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// FoldDuplicates joins the values of each duplicated key at or below p under
// the key's first use. Mappings are joined key by key, and a list gains the
// items that it lacks. Two different scalars, or two different list items with
// one "name", are a Conflict. In block YAML no comment is lost. It cannot be
// combined with other changes in one Edit.
func (p Place) FoldDuplicates() error {
	return p.stream.Edit(func() error {
		if p.Node() == nil {
			return nil
		}
		folded, err := p.fold(p.Node())
		if err != nil || folded == p.Node() {
			return err
		}
		return p.store(folded)
	})
}

// fold returns n, the value at p, with no duplicate keys in or below it.
func (p Place) fold(n *Node) (*Node, error) {
	if n.style == alias {
		return n, nil
	}
	result := n
	seen := map[string]bool{}
	for i, e := range n.syntax() {
		at := p.child(n, i, e)
		slot := at.indexIn(n)
		if e.merge || n.entries[slot].merged {
			continue
		}
		value, err := at.fold(e.value)
		if err != nil {
			return nil, err
		}
		repeated := n.kind == KindMapping && seen[e.key]
		if seen[e.key] = true; repeated {
			if value, err = at.join(result.entries[slot].value, value); err != nil {
				return nil, err
			}
		}
		if repeated || value != n.entries[slot].value {
			result = result.draft()
			result.entries[slot].value = value
			result.dedupe = result.dedupe || repeated
		}
	}
	return result, nil
}

// join returns first with what later adds to it.
func (p Place) join(first, later *Node) (*Node, error) {
	switch {
	case later.kind == KindNull || first.Equal(later):
		return first, nil
	case first.kind == KindNull:
		return p.join(&Node{kind: later.kind, text: later.text}, later)
	case first.kind != later.kind || first.kind <= KindString:
		return nil, p.conflict(first, later)
	case first.kind == KindSequence:
		return p.joinItems(first, later)
	}
	joined := first.draft()
	for _, e := range later.entries {
		i := joined.find(e.key)
		if i < 0 {
			joined.put(relocated(later, e))
			continue
		}
		value, err := p.Key(e.key).join(joined.entries[i].value, e.value)
		if err != nil {
			return nil, err
		}
		if slot := &joined.entries[i]; slot.value != value {
			slot.value, slot.moved = value, false
		}
	}
	return joined, nil
}

func (p Place) joinItems(first, later *Node) (*Node, error) {
	present, named := map[string]bool{}, map[string]*Node{}
	for _, item := range first.Items() {
		present[item.fingerprint()] = true
		if name := item.Get("name"); name != nil {
			named[name.text] = item
		}
	}
	joined := first.draft()
	for _, e := range later.entries {
		if present[e.value.fingerprint()] {
			continue
		}
		if name := e.value.Get("name"); name != nil && named[name.text] != nil {
			return nil, p.conflict(named[name.text], e.value)
		}
		joined.entries = append(joined.entries, relocated(later, e))
	}
	return joined, nil
}

// relocated returns e, an entry of from, as a new entry of another collection.
func relocated(from *Node, e entry) entry {
	e.from, e.moved = 0, from.style == block && e.value.origin == nil && !e.merged
	return e
}

func (p Place) conflict(first, later *Node) error {
	a, b := p.stream.places.position(first.start()), p.stream.places.position(later.start())
	return &errtypes.Finding{
		Reason: errtypes.Conflict, Field: p.Path(), Position: b, Related: []errtypes.Position{a},
		Message: fmt.Sprintf("lines %d and %d give different values", a.Line, b.Line),
		Hint:    "remove the one that is wrong",
	}
}

// copyEntry returns the text of a block entry, with the comments above it,
// shifted to start at column.
func (p *planner) copyEntry(e entry, column int) string {
	start, end := e.start, p.entryEnd(e)
	from := p.src.column(start)
	for p.src.startsLine(start) && p.src.lineStart(start) > 0 {
		above := p.src.skipBlanks(p.src.lineStart(p.src.endOfLineAbove(start)))
		if p.src.at(above) != '#' || p.src.column(above) != from {
			break
		}
		start = above
	}
	p.copied = append(p.copied, span{start, end})

	var b strings.Builder
	b.Write(p.src[start:p.src.lineEnd(start)])
	for at := p.src.lineEnd(start); at < end; at = p.src.lineEnd(at) {
		at = p.src.nextLine(at)
		line := string(p.src[at:p.src.lineEnd(at)])
		b.WriteString(p.newline)
		if text := strings.TrimLeft(line, " "); line != "" {
			b.WriteString(spaces(len(line)-len(text)+column-from) + text)
		}
	}
	return b.String()
}

// commentsLeftIn returns the comments from the start of e up to end that no
// moved entry took along.
func (p *planner) commentsLeftIn(e entry, end int) []string {
	var comments []string
	at := e.start
	skipTo := func(token span) {
		for ; at < token.start; at++ {
			if p.src[at] != '#' {
				continue
			}
			comment := span{at, p.src.lineEnd(at)}
			if !slices.ContainsFunc(p.copied, func(c span) bool { return c.start <= at && at < c.end }) {
				comments = append(comments, string(p.src[comment.start:comment.end]))
			}
			at = comment.end
		}
		at = max(at, token.end)
	}
	e.eachScalar(skipTo)
	skipTo(span{end, end})
	return comments
}

// eachScalar visits the text of every key and scalar in e, in order.
func (e entry) eachScalar(visit func(span)) {
	if e.keyStyle != unwritten {
		visit(span{e.start, e.keyEnd})
	}
	if e.value.kind <= KindString || e.value.style == alias {
		visit(span{e.value.body, e.value.end})
		return
	}
	for _, inner := range e.value.syntax() {
		inner.eachScalar(visit)
	}
}
