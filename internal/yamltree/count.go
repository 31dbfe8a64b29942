package yamltree

import (
	"bytes"
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/source"
)

// maxMarks bounds the memory that parsing takes, which the size of the text does
// not: a value may be one byte long, and costs a few hundred. The YAML library
// cannot be stopped at a number of values, so the limit is on the punctuation
// marks that every value, anchor and comment needs, wherever they stand.
const maxMarks = 1_000_000

// countMarks counts each [ { and comma, each - ? and : before white space, and
// each # and & outside a word. No mark gives more than three nodes, as the comma of [?a,] does.
func (s buffer) countMarks() (count int) {
	for i, c := range s {
		switch c {
		case '[', '{', ',':
		case '-', '?', ':':
			if !s.separated(i + 1) {
				continue
			}
		case '#', '&':
			if i > 0 && (isBase64[s[i-1]] == 1 || s[i-1] == '=') {
				continue
			}
		default:
			continue
		}
		count++
	}
	return count
}

// mostMarks is an upper bound of countMarks that is much faster to find.
func (s buffer) mostMarks() (count int) {
	for _, c := range []byte("[{,-?:#&") {
		count += bytes.Count(s, []byte{c})
	}
	return count
}

// TooManyValues reports whether [Parse] would refuse src for its number of
// values. It is for a caller that parses the documents of src one by one.
func TooManyValues(src *source.Text) bool { return Options{}.checkMarks(src) != nil }

// checkMarks refuses text with too many marks.
func (o Options) checkMarks(origin *source.Text) error {
	limit := maxMarks
	if o.Patch {
		limit /= 4
	}
	if text := buffer(origin.Content()); len(text) > limit && text.mostMarks() > limit && text.countMarks() > limit {
		return &errtypes.Finding{
			Reason: errtypes.TooLarge, Rule: input.TooLarge.Rule, Position: origin.At(0, 0),
			Message: fmt.Sprintf("the input has too many values: the limit is %d, counted by the punctuation around them", limit),
			Hint:    "split it into several files",
		}
	}
	return nil
}
