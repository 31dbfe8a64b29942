package yamltree

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A splice replaces a span of the text.
type splice struct {
	span
	text  string
	scope *scope // the entries that it changes
}

// sortSplices puts splices in the order of the text, and reports whether they
// are clear of each other. Insertions at one offset keep their order.
func sortSplices(splices []splice) bool {
	slices.SortStableFunc(splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	end := 0
	for _, s := range splices {
		if s.start < end || s.end < s.start {
			return false
		}
		end = s.end
	}
	return true
}

func growth(splices []splice) int {
	n := 0
	for _, s := range splices {
		n += len(s.text) - (s.end - s.start)
	}
	return n
}

// spliced returns a copy of a part of src with the sorted splices, which all
// lie in that part, applied.
func spliced(src buffer, part span, splices []splice) buffer {
	pieces := make([][]byte, 0, 2*len(splices)+1)
	at := part.start
	for _, s := range splices {
		pieces = append(pieces, src[at:s.start], []byte(s.text))
		at = s.end
	}
	return bytes.Join(append(pieces, src[at:part.end]), nil)
}

// merged returns one splice that does what the sorted splices do.
func (s buffer) merged(splices []splice) errtypes.Splice {
	if len(splices) == 0 {
		return errtypes.Splice{}
	}
	part := span{splices[0].start, splices[len(splices)-1].end}
	return errtypes.Splice{Start: part.start, End: part.end, Text: string(spliced(s, part, splices))}
}
