package yamltree

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// FoldDuplicates joins the values of each duplicated key at or below p under
// the key's first use. Mappings are joined key by key, and a list gains the
// items that it lacks. Two different scalars, or two different list items with
// one "name", are a Conflict. In block YAML no comment is lost. It cannot be
// combined with other changes in one Edit.
func (p Place) FoldDuplicates() error {
	return p.edit(true, func(p Place) error {
		if p.Node() == nil {
			return nil
		}
		p.Node().settle()
		folded, err := folder{}.fold(p, p.Node())
		if err != nil || folded == p.Node() {
			return err
		}
		return p.store(folded)
	})
}

// A folder remembers the items of each list that it has joined, so that a list
// which is written many times is gone through only once.
type folder map[*Node]itemSet

type itemSet struct {
	present map[string]bool  // by fingerprint
	named   map[string]*Node // by name
}

func (s itemSet) add(entries []entry) {
	for _, e := range entries {
		s.present[e.value.Fingerprint()] = true
		if name := e.value.Get("name"); name != nil {
			s.named[name.text] = e.value
		}
	}
}

// fold returns n, the value at p, with no duplicate keys in or below it.
func (f folder) fold(p Place, n *Node) (*Node, error) {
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
		value, err := f.fold(at, e.value)
		if err != nil {
			return nil, err
		}
		repeated := n.kind == KindMapping && seen[e.key]
		if seen[e.key] = true; repeated {
			if value, err = f.join(at, result.entries[slot].value, value); err != nil {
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
func (f folder) join(p Place, first, later *Node) (*Node, error) {
	switch {
	case later.kind == KindNull || first.Equal(later):
		return first, nil
	case first.kind == KindNull:
		return f.join(p, &Node{kind: later.kind, text: later.text}, later)
	case first.kind != later.kind || first.kind <= KindString:
		return nil, p.conflict(first, later)
	case first.kind == KindSequence:
		return f.joinItems(p, first, later)
	}
	joined := first.draft()
	for _, e := range later.entries {
		i := joined.find(e.key)
		if i < 0 {
			joined.put(relocated(later, e))
			continue
		}
		value, err := f.join(p.Key(e.key), joined.entries[i].value, e.value)
		if err != nil {
			return nil, err
		}
		if slot := &joined.entries[i]; slot.value != value {
			slot.value, slot.moved = value, false
		}
	}
	return joined, nil
}

func (f folder) joinItems(p Place, first, later *Node) (*Node, error) {
	joined := first.draft()
	items, known := f[joined]
	if !known {
		items = itemSet{map[string]bool{}, map[string]*Node{}}
		items.add(joined.entries)
		f[joined] = items
	}
	var added []entry
	for _, e := range later.entries {
		if items.present[e.value.Fingerprint()] {
			continue
		}
		if name := e.value.Get("name"); name != nil && items.named[name.text] != nil {
			return nil, p.conflict(items.named[name.text], e.value)
		}
		added = append(added, relocated(later, e))
	}
	items.add(added)
	joined.entries = append(joined.entries, added...)
	return joined, nil
}

// relocated returns e, an entry of from, as a new entry of another collection.
func relocated(from *Node, e entry) entry {
	e.from, e.moved = 0, from.style == block && e.value.origin == nil && !e.merged
	return e
}

func (p Place) conflict(first, later *Node) error {
	a, b := p.stream.source.Position(first.start()), p.stream.source.Position(later.start())
	return &errtypes.Finding{
		Reason: errtypes.Conflict, Rule: RuleDuplicateKey.Rule, Field: p.Path(), Position: b, Related: []errtypes.Position{a},
		Message: fmt.Sprintf("lines %d and %d give different values", a.Line, b.Line),
		Hint:    "remove the one that is wrong",
	}
}

// copyEntry returns the text of a block entry, with the comments above it,
// shifted to start at column.
func (p *planner) copyEntry(e entry, column int) string {
	start, end := e.start, p.entryEnd(e)
	from := p.src.column(start)
	for above, found := p.src.commentAbove(start); found; above, found = p.src.commentAbove(start) {
		start = above.start
	}
	if p.copied == nil {
		p.copied = map[int]bool{}
	}
	p.copied[p.src.lineEnd(start)] = true

	var b strings.Builder
	b.Write(p.src[start:p.src.lineEnd(start)])
	for at := p.src.lineEnd(start); at < end; at = p.src.lineEnd(at) {
		at = p.src.nextLine(at)
		line := string(p.src[at:p.src.lineEnd(at)])
		p.copied[at+len(line)] = true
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
			if !p.copied[comment.end] {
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
