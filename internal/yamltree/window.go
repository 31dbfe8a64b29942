package yamltree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Whole lines of a block collection, from the start of one entry up to the next
// token outside it, mean the same alone as in their file, provided that anchors
// and directives play no part. So does the text between two commas of a flow
// collection, once it is put in brackets, and so does a document. An edit is
// therefore verified by parsing only such windows around its splices, and
// grafting the result into the tree. Whenever that does not plainly succeed, the
// whole text is parsed instead.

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
	path := make([]int, 0, 8)
	for ; sc.parent != nil; sc = sc.parent {
		path = append(path, sc.parent.from)
	}
	slices.Reverse(path)
	return path
}

type window struct {
	span
	scope  *scope
	growth int
}

// prepareWindows is prepare's shortcut. It returns nil when in doubt.
func (s *Stream) prepareWindows(splices []splice, want *Node, keep bool) (commit func()) {
	windows := s.windows(splices, keep)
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
	to := func(offset int) int {
		moved := offset
		for _, w := range windows {
			if offset >= w.end {
				moved += w.growth
			}
		}
		return moved
	}
	root.move(windows[0].start, to)
	for _, anchor := range s.anchors {
		anchor.start = to(anchor.start)
		for i, offset := range anchor.aliases {
			anchor.aliases[i] = to(offset)
		}
	}
	root.lead, root.body, root.end = 0, 0, len(text)
	lastJSON := s.memo.lastJSON
	s.adopt(tree{root: root, anchors: s.anchors, json: s.json}, text)
	if s.owned = true; root.Len() == 1 {
		s.memo.lastJSON = lastJSON // The document is where it was, and the edit imitates it.
	}
}

// windows returns separate windows that cover the splices, in order, or nil.
func (s *Stream) windows(splices []splice, keep bool) []window {
	switch {
	case len(splices) > 4*maxWindows, s.directives,
		keep && s.pinned,
		s.opts.Manifest && s.json == 0 && s.text.startsLikeJSON(): // The edit may make it JSON.
		return nil
	}
	all := make([]window, len(splices))
	for i, sp := range splices {
		var ok bool
		if all[i], ok = s.windowAround(sp); !ok && !keep {
			all[i], ok = s.documentAround(sp)
		}
		if !ok {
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

// windowAround returns the smallest window of entries that holds sp and its scope.
func (s *Stream) windowAround(sp splice) (window, bool) {
	for sc := sp.scope; sc != nil; sc = sc.parent {
		if sc.holder.props != nil && len(sc.holder.props.aliases) > 0 {
			return window{}, false
		}
	}
	for sc := sp.scope; sc.parent != nil; sc = sc.parent {
		around := s.blockWindow
		if sc.holder.style == flow {
			around = s.flowWindow
		}
		if w, ok := around(sc, sp); ok {
			return w, len(s.anchors) == 0 || !s.usesAnchors(sc.holder.syntax()[w.scope.from:w.scope.to])
		}
	}
	return window{}, false
}

// usesAnchors reports whether the text of the entries may have an anchor or an alias.
func (s *Stream) usesAnchors(entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool {
		n := e.value
		markedKey := e.keyStyle != unwritten && strings.IndexByte("&*!?", s.text[e.start]) >= 0
		return markedKey || n.style == alias || n.props != nil && n.props.anchor != "" || n.deferred == nil && s.usesAnchors(n.syntax())
	})
}

func (s *Stream) blockWindow(sc *scope, sp splice) (window, bool) {
	entries := sc.holder.syntax()
	if !s.text.startsLine(entries[sc.from].start) {
		return window{}, false
	}
	start := s.text.lineStart(entries[sc.from].start)
	end := s.text.nextToken(entries[sc.to-1].value.end)
	atEOF := end == len(s.text)
	if !atEOF {
		end = s.text.lineStart(end)
	}
	return window{span: span{start, end}, scope: sc}, start <= sp.start && (sp.end < end || atEOF)
}

func (s *Stream) flowWindow(sc *scope, sp splice) (window, bool) {
	c, entries, wide := sc.holder, sc.holder.syntax(), *sc
	w := window{span{c.body + 1, c.end - 1}, &wide, 0}
	if sc.from > 0 {
		w.start = s.text.nextToken(entries[sc.from-1].value.end) + len(",")
	}
	for ; wide.to < len(entries); wide.to++ {
		if comma := s.text.nextToken(entries[wide.to-1].value.end); sp.end <= comma {
			w.end = comma
			break
		}
	}
	return w, w.start <= sp.start && sp.end <= w.end
}

// documentAround returns the window of the whole document that sp changes, if
// the stream has others.
func (s *Stream) documentAround(sp splice) (window, bool) {
	sc, docs := sp.scope, s.root.entries
	for sc.parent != nil {
		sc = sc.parent
	}
	if len(docs) < 2 || s.json > 0 || sc.to != sc.from+1 {
		return window{}, false
	}
	w := window{span: span{docs[sc.from].start, len(s.text)}, scope: sc}
	if sc.to < len(docs) {
		w.end = docs[sc.to].start
	}
	return w, w.start <= sp.start && (sp.end < w.end || sc.to == len(docs))
}

// parseWindow returns the entries that the window holds after its splices, with
// the offsets that they have if it then begins at start, or nil.
func (s *Stream) parseWindow(w window, splices []splice, start int) []entry {
	text, old := spliced(s.text, w.span, splices), w.scope.holder
	s.memo.spent.Add(int64(len(text)))
	if w.scope.parent == nil {
		t, err := parse(s.source.With(text), 0, nil)
		if err != nil || t.root.Len() != 1 {
			return nil
		}
		return t.root.entries
	}
	body := old.syntax()[w.scope.from].start - w.start
	if old.style == flow {
		opening, closing := brackets(old.kind)
		text, body, start = slices.Concat(buffer(opening), text, buffer(closing)), 0, start-1
	}
	n := s.parseCollection(text, w.scope)
	switch {
	case n.Len() == 0, n.kind != old.kind, n.style != old.style, n.written != nil, n.props != nil,
		old.written != nil && slices.ContainsFunc(n.entries, func(e entry) bool { return e.coerced }),
		n.body != body, text.nextToken(n.end) != len(text):
		return nil
	case old.style == flow && (n.end != len(text) ||
		w.scope.to < len(old.syntax()) && text.at(text.nextToken(n.entries[n.Len()-1].value.end)) == ','):
		return nil // The closing bracket was not needed, or there would be two commas in a row.
	}
	n.move(0, func(offset int) int { return start + offset })
	for i := range n.entries {
		n.entries[i].fresh = true
	}
	return n.entries
}

// parseCollection reads the text of a window as its document is read. It returns
// nil when in doubt.
func (s *Stream) parseCollection(text buffer, sc *scope) *Node {
	path := sc.path()
	if path[0] < s.json {
		if !json.Valid(text) {
			return nil
		}
		n, _ := (&jsonReader{origin: s.source.With(text), src: text}).value(len(path) - 1)
		return n
	}
	// Whether a tab may start a line in brackets depends on the blocks around them.
	if sc.holder.style == flow && s.root.entries[path[0]].value.style != flow && bytes.IndexByte(text, '\t') >= 0 {
		return nil
	}
	t, err := parse(s.source.With(text), len(path)-1, nil)
	if err != nil || t.root.Len() != 1 || len(t.anchors) > 0 {
		return nil
	}
	return t.root.entries[0].value
}

// graft returns a copy of n in which the entries of sc, found along path, are replaced.
func graft(n *Node, path []int, sc *scope, entries []entry) *Node {
	written, from, to := n.syntax(), sc.from, sc.to
	if len(path) > 0 {
		from, to = path[0], path[0]+1
		e := written[from]
		e.value = graft(e.value, path[1:], sc, entries)
		entries = []entry{e}
	}
	sameKeys := n.written == nil && slices.EqualFunc(written[from:to], entries, func(a, b entry) bool { return a.key == b.key })
	if sameKeys && len(entries) == 1 {
		return n.swapped(from, entries[0])
	}
	grafted := *n
	if grafted.entries = slices.Concat(written[:from], entries, written[to:]); !sameKeys {
		grafted.setEntries(grafted.entries)
	}
	return &grafted
}

// move maps the offsets at or below n, except those of anchors and of fresh entries.
// Nothing moves before the offset from.
func (n *Node) move(from int, to func(int) int) {
	n.lead, n.body, n.end = to(n.lead), to(n.body), to(n.end)
	if n.props != nil && n.props.anchor == "" {
		n.props.start = to(n.props.start)
	}
	if n.kind <= KindString || n.style == alias || n.deferred != nil { // An alias shares the entries of its anchor.
		return
	}
	for i := 0; n.written != nil && i < len(n.entries); i++ {
		n.entries[i].move(to)
	}
	entries := n.syntax()
	for i := range entries {
		if e := &entries[i]; e.move(to) && (i+1 == len(entries) || entries[i+1].fresh || entries[i+1].start >= from) {
			e.value.move(from, to)
		}
	}
	if n.style == block {
		n.end = entries[len(entries)-1].value.end
	}
}

// move maps the offsets of e itself, and reports whether it needed that.
func (e *entry) move(to func(int) int) bool {
	if e.fresh {
		e.fresh = false
		return false
	}
	if e.start = to(e.start); e.keyStyle != unwritten {
		e.keyEnd = to(e.keyEnd)
	}
	return true
}
