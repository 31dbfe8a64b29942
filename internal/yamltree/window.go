package yamltree

import (
	"cmp"
	"slices"
)

// Whole lines of a block collection, from the start of one entry up to the next
// token outside it, mean the same alone as in their file, provided that there
// are no anchors or directives. So an edit is verified by parsing only such
// windows around its splices, and grafting the result into the tree. Whenever
// that does not plainly succeed, the whole text is parsed instead.

// maxWindows bounds the grafts, each of which copies the path down to it.
const maxWindows = 8

// A scope is a run of entries of a collection in the parsed tree.
type scope struct {
	parent   *scope // the entry that holds the collection; nil for the list of documents
	holder   *Node
	from, to int
	place    Place // for errors
}

// path returns the indexes that lead from the root to the holder.
func (sc *scope) path() []int {
	if sc.parent == nil {
		return nil
	}
	return append(sc.parent.path(), sc.parent.from)
}

type window struct {
	span
	scope  *scope
	growth int
}

// prepareWindows is prepare's shortcut. It returns nil when in doubt.
func (s *Stream) prepareWindows(splices []splice, want *Node) (commit func()) {
	windows := s.windows(splices)
	if windows == nil {
		return nil
	}
	root, rest, shift := s.root, splices, growth(splices)
	for i := len(windows) - 1; i >= 0; i-- { // backwards, so that indexes stay valid
		w := &windows[i]
		first := slices.IndexFunc(rest, func(sp splice) bool { return sp.start >= w.start })
		w.growth = growth(rest[first:])
		shift -= w.growth
		entries := s.parseWindow(*w, rest[first:], w.start+shift)
		if entries == nil {
			return nil
		}
		root, rest = graft(root, w.scope.path(), w.scope, entries), rest[:first]
	}
	if !root.Equal(want) {
		return nil
	}
	return func() { s.commitWindows(root, windows, splices) }
}

// commitWindows splices the text and brings the offsets below root up to date.
func (s *Stream) commitWindows(root *Node, windows []window, splices []splice) {
	text := s.text
	if s.owned {
		for _, sp := range slices.Backward(splices) {
			text = slices.Replace(text, sp.start, sp.end, []byte(sp.text)...)
		}
	} else {
		text = spliced(text, span{0, len(text)}, splices)
	}
	root.move(func(offset int) int {
		moved := offset
		for _, w := range windows {
			if offset >= w.end {
				moved += w.growth
			}
		}
		return moved
	})
	root.lead, root.body, root.end = 0, 0, len(text)
	s.adopt(tree{root: root}, text)
}

// windows returns separate windows that cover the splices, in order, or nil.
func (s *Stream) windows(splices []splice) []window {
	hasDirective := func(doc entry) bool { return s.text.at(doc.start) == '%' }
	if len(s.anchors) > 0 || s.json > 0 || len(splices) > 4*maxWindows || slices.ContainsFunc(s.root.entries, hasDirective) {
		return nil
	}
	all := make([]window, len(splices))
	for i, sp := range splices {
		var ok bool
		if all[i], ok = s.windowAround(sp); !ok {
			return nil
		}
	}
	slices.SortFunc(all, func(a, b window) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end), cmp.Compare(len(a.scope.path()), len(b.scope.path())))
	})
	var separate []window
	for _, w := range all {
		switch last := len(separate) - 1; {
		case last < 0 || w.start >= separate[last].end:
			separate = append(separate, w)
		case w.end > separate[last].end:
			return nil
		}
	}
	if len(separate) > maxWindows {
		return nil
	}
	return separate
}

// windowAround returns the smallest window that holds sp and its scope.
func (s *Stream) windowAround(sp splice) (window, bool) {
	for sc := sp.scope; sc != nil; sc = sc.parent {
		if sc.holder.written != nil {
			return window{}, false
		}
	}
	for sc := sp.scope; sc.parent != nil; sc = sc.parent {
		if sc.holder.style != block || !s.text.startsLine(sc.holder.entries[sc.from].start) {
			continue
		}
		start := s.text.lineStart(sc.holder.entries[sc.from].start)
		end := s.text.nextToken(sc.holder.entries[sc.to-1].value.end)
		atEOF := end == len(s.text)
		if !atEOF {
			end = s.text.lineStart(end)
		}
		if start <= sp.start && (sp.end < end || atEOF) {
			return window{span: span{start, end}, scope: sc}, true
		}
	}
	return window{}, false
}

// parseWindow returns the entries that the window holds after its splices, with
// the offsets that they have if it then begins at start, or nil.
func (s *Stream) parseWindow(w window, splices []splice, start int) []entry {
	text := spliced(s.text, w.span, splices)
	t, err := parse(s.source.With(text), len(w.scope.path())-1)
	if err != nil || t.root.Len() != 1 || len(t.anchors) > 0 {
		return nil
	}
	old, n := w.scope.holder, t.root.entries[0].value
	if n.kind != old.kind || n.style != block || n.written != nil || n.props != nil ||
		n.body != old.entries[w.scope.from].start-w.start || text.nextToken(n.end) != len(text) {
		return nil
	}
	n.move(func(offset int) int { return start + offset })
	for i := range n.entries {
		n.entries[i].fresh = true
	}
	return n.entries
}

// graft returns a copy of n in which the entries of sc, found along path, are replaced.
func graft(n *Node, path []int, sc *scope, entries []entry) *Node {
	grafted := *n
	if len(path) == 0 {
		grafted.setEntries(slices.Concat(n.entries[:sc.from], entries, n.entries[sc.to:]))
		return &grafted
	}
	grafted.entries = slices.Clone(n.entries)
	grafted.entries[path[0]].value = graft(n.entries[path[0]].value, path[1:], sc, entries)
	return &grafted
}

// move maps every offset at or below n, which holds no alias, except those of
// fresh entries.
func (n *Node) move(to func(int) int) {
	n.lead, n.body, n.end = to(n.lead), to(n.body), to(n.end)
	if n.props != nil {
		n.props.start = to(n.props.start)
	}
	entries := n.syntax()
	for i := range entries {
		e := &entries[i]
		if e.fresh {
			e.fresh = false
			continue
		}
		if e.start = to(e.start); n.kind == KindMapping {
			e.keyEnd = to(e.keyEnd)
		}
		e.value.move(to)
	}
	if n.written != nil {
		n.setEntries(n.written)
	}
	if n.style == block {
		n.end = entries[len(entries)-1].value.end
	}
}
