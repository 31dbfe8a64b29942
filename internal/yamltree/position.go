package yamltree

import (
	"github.com/clustercfg/clustercfg/errtypes"
)

// Position returns where p stands in the text, as of the last finished edit: at
// a scalar itself, and at the key of any other value. For a missing place it is
// the position of the nearest value that would hold it.
func (p Place) Position() errtypes.Position {
	start, _ := p.Range()
	return start
}

// Range returns [Place.Position], and the position just after the scalar or key
// that stands there. For any other place, end is zero.
func (p Place) Range() (start, end errtypes.Position) {
	e, src := p.entryUnder(p.stream.root), p.stream.source
	switch {
	case e == nil && p.parent == nil:
		return src.At(0, 0), end
	case e == nil:
		return p.parent.Position(), end
	case e.value.kind <= KindString && !e.value.style.empty():
		return src.Position(e.value.start()), src.Position(e.value.end)
	case p.keyed:
		return src.Position(e.start), src.Position(e.keyEnd)
	}
	return src.Position(e.value.start()), end
}

// KeyPosition is like Position, but points at the key of a scalar too.
func (p Place) KeyPosition() errtypes.Position {
	start, _ := p.KeyRange()
	return start
}

// KeyRange returns where the key of p starts and ends. For a place with no key
// in the text, it is [Place.Range].
func (p Place) KeyRange() (start, end errtypes.Position) {
	if e := p.entryUnder(p.stream.root); e != nil && p.keyed {
		return p.stream.source.Position(e.start), p.stream.source.Position(e.keyEnd)
	}
	return p.Range()
}
