package yamltree

import (
	"slices"
	"strings"
)

// A planner works out the splices that turn the parsed tree into a draft.
type planner struct {
	*memo
	stream  *Stream
	src     buffer
	splices []splice

	doc    *Node        // the document being planned
	copied map[int]bool // the ends of the lines that moved entries took with them

	// A new "|" block, or a new "+" in a header, can take in the text after it, such as
	// an indented comment or a blank line. The edit is then planned again, with quotes.
	wroteLiteral, noLiterals bool
}

func (p *planner) splice(sc *scope, start, end int, text string) {
	p.splices = append(p.splices, splice{span{start, end}, text, sc})
}

// path is like value, but first follows the drafts that change only one entry.
func (p *planner) path(sc *scope, old, want *Node, lk look) error {
	for want.swap != nil && want.origin == old && old.written == nil && (old.style == block || old.style == flow) {
		i := want.swap.index
		sc, lk = &scope{sc, old, i, i + 1, sc.place.child(old, i, old.entries[i])}, p.lookOf(old, lk)
		old, want = old.entries[i].value, want.swap.value
	}
	want.settle()
	return p.value(sc, old, want, lk)
}

// value plans the change of old, the value of the one entry in sc, to want.
func (p *planner) value(sc *scope, old, want *Node, around look) error {
	switch {
	case old == want:
		return nil
	case old.kind == want.kind && (old.style == block || old.style == flow) && len(old.syntax()) > 0:
		return p.collection(sc, old, want, p.lookOf(old, around))
	case !old.Equal(want):
		p.replace(sc, old, want, around)
	}
	return nil
}

func (p *planner) collection(outer *scope, old, want *Node, lk look) error {
	want.locate()
	entries := old.syntax()
	p.spent.Add(int64(len(entries)))
	whole := &scope{outer, old, 0, len(entries), outer.place}
	a, err := p.align(whole, want)
	if err != nil {
		return err
	}
	if a.rearranged && len(a.hunks) > 0 && old.style == flow && want.Len() > 0 && p.commentsBetween(old, 0, len(entries)) {
		return p.regroup(whole, a, lk)
	}
	// Values come first, so that what is added at the end of a value lands
	// before what is added after it.
	for i, e := range entries {
		key, renamed := a.renamed[e.key]
		if e.merge || a.kept[i] == nil || a.kept[i] == e.value && !renamed {
			continue
		}
		sc := &scope{outer, old, i, i + 1, outer.place.child(old, i, e)}
		if renamed {
			p.splice(sc, p.src.keyStart(e), e.keyEnd, quote(key, e.keyStyle, old.style == flow))
		}
		if err := p.value(sc, e.value, a.kept[i], lk); err != nil {
			return err
		}
	}
	for _, h := range a.hunks {
		// The scope takes in a neighbour, whose line the splices may touch.
		sc := &scope{outer, old, max(h.from-1, 0), max(h.to, 1), outer.place}
		if err := p.hunk(sc, a, h, lk, want.dedupe); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) hunk(sc *scope, a alignment, h hunk, lk look, keepComments bool) (err error) {
	c := sc.holder
	for i, e := range h.added {
		if c.kind == KindSequence && e.from > 0 {
			if h.texts[i], err = p.carry(sc, int(e.from)-1, e.value, lk); err != nil {
				return err
			}
		}
	}
	if c.style == flow {
		p.flowHunk(sc, h, lk)
		return nil
	}
	removed := slices.Clone(c.syntax()[h.from:h.to])
	for i := range removed {
		if a.rearranged && (a.moved == nil || a.moved[h.from+i]) {
			removed[i].start = p.itemStart(sc, h.from+i)
		}
	}
	p.blockHunk(sc, h, removed, lk, keepComments)
	return nil
}

func (p *planner) align(sc *scope, want *Node) (alignment, error) {
	at, old := sc.place, sc.holder
	if old.kind == KindSequence {
		return alignItems(old, want, func(i int) bool { return p.commented(sc, i) }), nil
	}
	for _, e := range assignments(old.written) {
		if !e.merged {
			continue
		}
		wanted, now := want.Get(e.key), old.entries[old.find(e.key)]
		// The key "1" does not override the key 1: Kubernetes keeps one at random.
		noOverride := p.stream.opts.Strict || now.coerced
		if wanted == nil || noOverride && now.merged && !now.value.Equal(wanted) {
			return alignment{}, at.Key(e.key).Breaks(RuleSharedAnchor,
				"the value comes from a << merge, and cannot be changed here alone", "write the merged mapping out, then edit it")
		}
	}
	return alignFields(old, want), nil
}

// documents plans the whole stream.
func (p *planner) documents(old, want *Node) error {
	defer p.protectLastScalar()
	if want.swap != nil {
		return p.document(want.swap.index, want.swap.value)
	}
	want.settle()
	a := alignItems(old, want, nil)
	for i, e := range old.entries {
		if a.kept[i] != nil && a.kept[i] != e.value {
			if err := p.document(i, a.kept[i]); err != nil {
				return err
			}
		}
	}
	for _, h := range a.hunks {
		if h.from > 0 {
			p.doc = old.entries[h.from-1].value
		}
		p.documentHunk(&scope{nil, old, h.from, h.to, p.stream.Document(h.from)}, h, p.lookUpTo(len(old.entries)-1))
	}
	return nil
}

func (p *planner) document(i int, want *Node) error {
	root := p.stream.root
	p.doc = root.entries[i].value
	return p.path(&scope{nil, root, i, i + 1, p.stream.Document(i)}, p.doc, want, p.lookUpTo(i))
}

// documentHunk removes documents, and adds others.
func (p *planner) documentHunk(sc *scope, h hunk, lk look) {
	docs, start, end := sc.holder.entries, len(p.src), len(p.src)
	if h.from < len(docs) {
		start = docs[h.from].start
	}
	if h.to < len(docs) {
		end = docs[h.to].start
	}
	if h.from == 0 && h.to > 0 {
		start = p.src.headerEnd(start)
	}
	separator := "---" + p.newline
	if p.stream.json > 0 && p.stream.json == len(docs) {
		separator = "" // JSON values simply follow each other.
	}
	var text strings.Builder
	for i, e := range h.added {
		if i == 0 && p.src[:start].unterminated() {
			text.WriteString(p.newline)
		}
		if h.from+i > 0 {
			text.WriteString(separator)
		}
		if asBlock(e.value, nil, lk) {
			text.WriteString(p.block(e.value, nil, lk, 0) + p.newline)
		} else {
			text.WriteString(p.inline(e.value, nil, lk, "") + p.newline)
		}
	}
	if h.to == 0 && len(docs) > 0 && !p.src.has(end, "---") {
		text.WriteString(separator)
	}
	p.splice(sc, start, end, text.String())
}

// headerEnd skips the comments from i on that a blank line sets off from what follows.
// At the top of a file, they are about the file and not about its first document.
func (s buffer) headerEnd(i int) (end int) {
	end = i
	for token := s.nextToken(i); s.lineEnd(i) < token; i = s.nextLine(i) {
		if s.atLineEnd(s.skipBlanks(i)) {
			end = s.nextLine(i)
		}
	}
	return end
}
