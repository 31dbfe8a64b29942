package yamltree

// HandOverComments prepares the field at p for being deleted without the loss of
// a comment. The comments on its lines and directly above it go to the field at
// heir. If that is missing or is not on a line of its own in block YAML, they
// are left above p. It is an edit of its own, and cannot be part of an Edit.
func (p Place) HandOverComments(heir Place) error {
	s := p.stream
	e := p.entryUnder(s.root)
	if e == nil || !s.text.startsLine(e.start) {
		return nil // Among entries that share a line, Delete keeps the comments.
	}
	pl := s.planner()
	own := pl.commentsLeftIn(*e, pl.entryEnd(*e))
	to := heir.entryUnder(s.root)
	var above []string
	if to != nil && s.text.startsLine(to.start) && heir.parent.Node().style == block && heir.Node().kind <= KindString {
		start := e.start
		for c, found := s.text.commentAbove(start); found; c, found = s.text.commentAbove(start) {
			start, above = c.start, append([]string{string(s.text[c.start:c.end])}, above...)
		}
		pl.splice(nil, start, e.start, "")
		if end := to.value.end; len(own) == 1 && s.text.atLineEnd(end) && !to.value.style.blockScalar() {
			pl.splice(nil, end, end, " "+own[0])
			own = nil
		}
	} else {
		to = e
	}
	for _, comment := range append(above, own...) {
		pl.splice(nil, to.start, to.start, comment+pl.newline+s.text.indentation(to.start))
	}
	if len(pl.splices) == 0 {
		return nil
	}
	return s.rewrite(pl.splices, s.root, p)
}
