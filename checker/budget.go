package checker

import (
	"bytes"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// Each reader limits one document. A run has all its documents in memory at once,
// and a ConfigMap with aliases can hold many large ones, so it has limits of its own.
const (
	maxFileBytes = limits.MaxStreamBytes // of the files that may hold a document
	maxValues    = 2_000_000             // of the documents in them
	maxFindings  = 200_000               // of all documents together
	maxNesting   = 8                     // of texts in containers

	bytesPerValue = 128 // Text takes room too.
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

func noRoom(at errtypes.Position) error {
	return collect.Fault(input.TooLarge, at, "the run holds too many files or documents already", "check fewer folders at a time")
}

// hold returns the documents that were found in src, if the run has room for them.
// If not, it returns them with that error.
func (r *run) hold(found []*document, src *source.Text, values int) []*document {
	if len(found) == 0 || r.values.take(values+src.Size()/bytesPerValue, maxValues) {
		for _, d := range found {
			d.values = values
		}
		return found
	}
	r.cutShort = true
	for i, d := range found {
		found[i] = &document{file: d.file, src: d.file.src, position: d.position, name: d.name, outer: d.outer, format: d.format, err: noRoom(d.position)}
	}
	return found
}

// enter returns why a text inside another cannot be searched, or nil.
func (r *run) enter(d *document) error {
	if d.depth > maxNesting {
		f := input.TooDeep.Finding("documents are nested in each other too deeply", "")
		f.Position = d.position
		return f
	}
	if !r.values.take(d.src.Size()/bytesPerValue, maxValues) {
		r.cutShort = true
		return noRoom(d.position)
	}
	return nil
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

// tooManyFindings reports whether d is left unchecked for that reason. Warnings alone
// may have filled the run, so that is an error.
func (r *run) tooManyFindings(d *document) bool {
	full := r.findings >= maxFindings
	if full && d.isRead() && !d.isContext() {
		f := input.TooLarge.Finding("the document was not checked, because there are too many findings already", "fix those, and check again")
		f.Position = d.position
		r.cutShort, d.err = true, f
	}
	return full
}
