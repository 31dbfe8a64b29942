package checker

import (
	"bytes"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// Each reader limits one document. A run has all its documents in memory at once,
// and a ConfigMap with aliases can hold many large ones, so it has limits of its
// own. What passes one is listed as not checked.
const (
	maxFileBytes = 256 << 20 // of the files that may hold a document
	maxValues    = 2_000_000 // of the documents in them
	maxFindings  = 200_000   // of all documents together

	tooMuchHeld = "the run holds too many files or documents already; check fewer folders at a time"
)

// A budget is how much of a limit is used.
type budget int

// take uses n more, if the limit allows it. The first to ask gets any amount.
func (b *budget) take(n, limit int) bool {
	if *b > 0 && int(*b)+n > limit {
		return false
	}
	*b += budget(n)
	return true
}

// hold reports whether the run has room for a part of a file, or of a ConfigMap's
// value. If not, it lists the whole as not checked.
func (r *run) hold(whole *document, part *source.Text, values int) bool {
	const bytesPerValue = 128 // Text takes room too.
	ok := r.values.take(values+part.Size()/bytesPerValue, maxValues)
	if !ok {
		r.refused, r.cutShort = whole.file, true
		r.skip(whole.src.At(0, 0), "a file", tooMuchHeld)
	}
	return ok
}

// valuesOf counts n and the values in it.
func valuesOf(n *yamltree.Node) int {
	count := 1
	for _, item := range n.Items() {
		count += valuesOf(item)
	}
	for _, field := range n.Fields() {
		count += valuesOf(field)
	}
	return count
}

// valuesOfText is valuesOf for a format of words, four of which take the room of a value.
func valuesOfText(text []byte) int {
	return (bytes.Count(text, []byte(" ")) + bytes.Count(text, []byte("\t")) + bytes.Count(text, []byte("\n"))) / 4
}

// tooManyFindings reports whether d is left unchecked for that reason, and notes it.
func (r *run) tooManyFindings(d *document) bool {
	full := len(r.report.Findings) >= maxFindings
	if full {
		r.cutShort = true
		r.report.Skipped = append(r.report.Skipped, limits.Stopped("a document", d.position))
	}
	return full
}
