package checker

import (
	"bytes"
	"slices"
	"sync"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/template"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// literalOnly returns the outcome of a check of d, which lies in a template or a script.
// The formats' readers know a placeholder such as ${NAME}, which each expression has
// become. They cannot know a word for sed, or the lines that an expression writes.
func (d *document) literalOnly(report errtypes.Report) errtypes.Report {
	namesAreFilledIn := func() bool { return slices.ContainsFunc(nameLine().FindAll(d.src.Content(), -1), holdsPlaceholder) }
	out := collect.Collector{Blanks: blanks{d, sync.OnceValue(namesAreFilledIn)}}
	out.Merge(report)
	return template.WithoutFillers(out.Report())
}

// nameLine matches where an entry is given a name, or called by it.
var nameLine = lazy.Regexp(`(?m)\b(name|cluster|user)"?:.*|^ *[\[(].*`)

// blanks are the [collect.Blanks] of a document in a template.
type blanks struct {
	*document
	namesAreFilledIn func() bool
}

func (b blanks) MayCause(s collect.Site) bool {
	switch s.Reason {
	case errtypes.UnknownField, errtypes.DuplicateKey, errtypes.UnsupportedVersion, corefile.ReasonUnknownPlugin, corefile.ReasonAfterFallthrough:
		// These hold whatever value the key or flag has.
		name, _, _ := bytes.Cut(b.written(s.Start, s.End), []byte("="))
		name, _, _ = bytes.Cut(name, []byte(" "))
		return b.template.fills(s.Start, s.Start) || holdsPlaceholder(name)
	case errtypes.NotFound, kubeconfig.ReasonUnused:
		if b.namesAreFilledIn() {
			return true
		}
	}
	if rest := bytes.TrimLeft(b.written(s.End, errtypes.Position{}), " "); len(rest) > 0 && (rest[0] == ':' || rest[0] == '=') {
		s.End = errtypes.Position{} // It marks a key, and may be about its value.
	} else if b.template.mayReplace(b.written(s.Start, s.End)) {
		return true
	}
	return b.isFilledIn(s.Start, s.End) || slices.ContainsFunc(s.Related, func(at errtypes.Position) bool { return b.isFilledIn(at, errtypes.Position{}) })
}

// isFilledIn reports whether the text between two positions has a placeholder. A zero end is that of the line.
func (d *document) isFilledIn(from, to errtypes.Position) bool {
	if from.File != d.file.name {
		return false
	}
	text := d.written(from, to)
	if to.Line == 0 {
		to = errtypes.Position{Line: from.Line, Column: from.Column + len(text)}
	}
	return d.template.fills(from, to) || holdsPlaceholder(text)
}

func holdsPlaceholder(text []byte) bool {
	return placeholder.In(string(text)) || placeholder.Capitals(string(text))
}

// written returns the start of the file's text between two positions.
func (d *document) written(from, to errtypes.Position) []byte {
	const most = 1024 // Many findings may be in one long line.
	if from.File != d.file.name || from.Line == 0 {
		return nil
	}
	src := d.file.src
	start := src.Offset(from.Line, from.Column)
	text := src.Content()[start:min(start+most, len(src.Content()))]
	if to.Line > 0 {
		return text[:max(0, min(len(text), src.Offset(to.Line, to.Column)-start))]
	}
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		text = text[:end]
	}
	text, _, _ = bytes.Cut(text, []byte(" #"))
	return text
}

var (
	snakeCase = lazy.Regexp(`^["']?[a-z][a-z\d]*(_[a-z\d]+)+([:/]\d+)?["']?$`)
	bareWords = lazy.Regexp(`^["']?[A-Za-z][\w,-]*([:/]\d+)?["']?$`)
)

// mayReplace reports whether a whole value looks like a name for sed to replace.
func (f *filling) mayReplace(value []byte) bool {
	return f != nil && (snakeCase().Match(value) || f.forSed && bareWords().Match(value) || f.outer.mayReplace(value))
}

func (f *filling) fills(from, to errtypes.Position) bool {
	return f != nil && (f.Template != nil && f.Fills(from, to) || f.outer.fills(from, to))
}

// settleFault lists d as not read, in place of its fault, if the template around it may be the cause.
func (d *document) settleFault() {
	if d.err == nil || d.template == nil {
		return
	}
	faults := d.literalOnly(reportOf(d.err)).Findings
	if len(faults) > 0 && !d.mayMend(faults[0]) {
		d.err = faults.Err()
		return
	}
	d.err, d.unread = nil, &errtypes.Skip{Position: d.position, What: "a template", Why: d.howToRender(faults...)}
	if len(faults) > 0 {
		d.unread.Position = faults[0].Position
	}
}

// mayMend reports whether the text that a template adds to d may mend a fault of its form.
func (d *document) mayMend(f errtypes.Finding) bool {
	if !slices.Contains([]errtypes.Reason{errtypes.Syntax, errtypes.Truncated, errtypes.Empty, errtypes.WrongKind, errtypes.Required}, f.Reason) {
		return false
	}
	indentation := func(line int) int {
		text := d.written(errtypes.Position{File: f.File, Line: line, Column: 1}, errtypes.Position{})
		return len(text) - len(bytes.TrimLeft(text, " -"))
	}
	first := f.Line
	if indentation(f.Line) > indentation(f.Line-1) { // The expression above it may open a block.
		first--
	}
	return d.open || d.template.fills(errtypes.Position{Line: first}, errtypes.Position{Line: f.Line + 1})
}
