package yamltree

import (
	"github.com/clustercfg/clustercfg/errtypes"
)

// A planner works out the splices that turn the parsed tree into a draft.
type planner struct {
	stream  *Stream
	src     buffer
	newline string
	splices []splice

	doc    *Node        // the document being planned
	habits habits       // of that document, once needed
	copied map[int]bool // the ends of the lines that moved entries took with them
}

func (p *planner) splice(sc *scope, start, end int, text string) {
	p.splices = append(p.splices, splice{span{start, end}, text, sc})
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
	entries := old.syntax()
	a, err := p.align(outer.place, old, want)
	if err != nil {
		return err
	}
	// Values come first, so that what is added at the end of a value lands
	// before what is added after it.
	for i, e := range entries {
		key, renamed := a.renamed[e.key]
		if a.kept[i] == nil || a.kept[i] == e.value && !renamed {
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
		if old.style == block {
			p.blockHunk(sc, h, lk, want.dedupe)
		} else {
			p.flowHunk(sc, h, lk)
		}
	}
	return nil
}

func (p *planner) align(at Place, old, want *Node) (alignment, error) {
	if old.kind == KindSequence {
		return alignItems(old, want), nil
	}
	for _, e := range assignments(old.written) {
		if !e.merged {
			continue
		}
		wanted, now := want.Get(e.key), old.entries[old.find(e.key)]
		// The key "1" does not override the key 1: Kubernetes keeps one at random.
		noOverride := p.stream.opts.Strict || now.coerced
		if wanted == nil || noOverride && now.merged && !now.value.Equal(wanted) {
			return alignment{}, at.Key(e.key).Finding(errtypes.SharedAnchor,
				"the value comes from a << merge, and cannot be changed here alone", "write the merged mapping out, then edit it")
		}
	}
	return alignFields(old, want), nil
}

// documents plans the whole stream.
func (p *planner) documents(old, want *Node) error {
	a := alignItems(old, want)
	var lk look
	for i, e := range old.entries {
		if e.value.kind != KindNull {
			lk = p.documentLook(e.value)
		}
		if a.kept[i] != nil {
			p.doc, p.habits = e.value, nil
			if err := p.value(&scope{nil, old, i, i + 1, p.stream.Document(i)}, e.value, a.kept[i], lk); err != nil {
				return err
			}
		}
	}
	for _, h := range a.hunks {
		p.documentHunk(&scope{nil, old, h.from, h.to, p.stream.Document(h.from)}, h, lk)
	}
	p.protectLastScalar()
	return nil
}

// documentHunk removes documents, and adds others, which can only be at the end.
func (p *planner) documentHunk(sc *scope, h hunk, lk look) {
	docs, start, end := sc.holder.entries, len(p.src), len(p.src)
	if h.from < len(docs) {
		start = docs[h.from].start
	}
	if h.to < len(docs) {
		end = docs[h.to].start
	}
	text := ""
	for i, e := range h.added {
		if i == 0 && p.src[:start].unterminated() {
			text += p.newline
		}
		if h.from+i > 0 {
			text += "---" + p.newline
		}
		if asBlock(e.value, nil, lk) {
			text += p.block(e.value, nil, lk, 0) + p.newline
		} else {
			text += p.inline(e.value, nil, lk, "") + p.newline
		}
	}
	p.splice(sc, start, end, text)
}
