package derived

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/source"
)

// A File is built documents, written out and read by kubeadmcfg. Positions in its
// text are those of the user's own file.
type File struct {
	// Tidy, if it is set, makes a change that a fix or [File.Edit] leads to, and
	// removes what the change leaves behind.
	Tidy func(change func() error) error

	config document.Config
	text   *source.Text
	docs   []*Value
	lines  []line
	// byPath holds the index of each value's line, for each document.
	byPath []map[string]int
	// byPosition holds the index of a line for each position that was given out.
	byPosition map[errtypes.Position]int
}

// A line of the text holds one key or list item.
type line struct {
	value       *Value
	doc         int
	valueColumn int
	// parent is the index of the line that holds this one, or -1. start and end are the
	// offsets of this line together with those below it.
	parent, start, end int
	key                string // in its parent, if that is a mapping
	// nearest is the closest value around this one that the user wrote, or nil.
	nearest *Value
}

// Load writes the documents, which were built from outer, and reads them.
func Load(outer *source.Text, docs ...*Value) (*File, error) {
	f := &File{docs: docs, byPosition: map[errtypes.Position]int{}}
	var text strings.Builder
	for _, doc := range docs {
		f.byPath = append(f.byPath, map[string]int{})
		f.write(&text, "---", "", -2, line{value: doc, doc: len(f.byPath) - 1, parent: -1})
	}
	// The text is nested in a copy of itself, so that fixes come in its own offsets.
	data := []byte(text.String())
	twin, err := source.New(outer.Name(), data)
	if err != nil {
		return nil, err
	}
	f.text, err = twin.Nest(data, source.Holder{
		At:     f.position,
		Splice: func(edit errtypes.Splice) (errtypes.Splice, error) { return edit, nil },
	})
	if err != nil {
		return nil, err
	}
	if f.config, err = document.Load(f.text, false); err != nil {
		return nil, f.refusal(err)
	}
	return f, nil
}

// write writes a line, which starts with lead, and the lines below it.
func (f *File) write(text *strings.Builder, lead, path string, indent int, l line) {
	lead = strings.Repeat(" ", max(indent, 0)) + lead
	v, own := l.value, len(f.lines)
	if v.written {
		l.nearest = v
	}
	l.start, l.valueColumn = text.Len(), len(lead)+2
	f.byPath[l.doc][path], f.lines = own, append(f.lines, l)
	keys := v.Keys()
	switch {
	case len(keys)+len(v.items) > 0:
		fmt.Fprintln(text, lead)
	case v.kind == yamltree.KindString:
		fmt.Fprintln(text, lead, strconv.QuoteToASCII(v.Text()))
	default:
		fmt.Fprintln(text, lead, string(v.Node().JSON()))
	}
	l.parent = own
	for _, key := range keys {
		l.value, l.key = v.fields[key], key
		f.write(text, strconv.QuoteToASCII(key)+":", phrase.Field(path, key), indent+2, l)
	}
	for i, item := range v.items {
		l.value = item
		f.write(text, "-", fmt.Sprintf("%s[%d]", path, i), indent+2, l)
	}
	f.lines[own].end = text.Len()
}

// position returns where the user wrote what stands at a line and column. A value of
// the tool's own gets no line, and a column that tells it from the others.
func (f *File) position(number, column int) errtypes.Position {
	index := min(max(number, 1), len(f.lines)) - 1
	l, position := f.lines[index], errtypes.Position{Column: index + 1}
	if l.value.written {
		position, _ = l.value.span(column < l.valueColumn)
	}
	f.byPosition[position] = index
	return position
}

// span returns where the user wrote v, or its key.
func (v *Value) span(ofKey bool) (start, end errtypes.Position) {
	switch {
	case ofKey && v.item != nil:
		return v.item.Key("name").Range()
	case v.isKey, ofKey && !v.fixed:
		return v.at.KeyRange()
	}
	return v.at.Range()
}

// Field returns the user's path for a field of the built file at a position. It
// returns path itself for a value of the tool's own.
func (f *File) Field(path string, position errtypes.Position) string {
	l, rest := f.find(path, position)
	if l.value == nil || !l.value.written {
		return path
	}
	return strings.TrimPrefix(l.value.at.Path()+rest, ".")
}

// find returns the line of the value that a path names, in the document of a
// position. If that value is missing, rest is the part of the path below the line's.
func (f *File) find(path string, position errtypes.Position) (_ line, rest string) {
	index, ok := f.byPosition[position]
	if !ok {
		return line{}, ""
	}
	for head := path; head != ""; head = head[:max(strings.LastIndexAny(head, ".["), 0)] {
		if i, ok := f.byPath[f.lines[index].doc][head]; ok {
			return f.lines[i], path[len(head):]
		}
	}
	if path == "" {
		return f.lines[index], ""
	}
	return f.lines[f.byPath[f.lines[index].doc][""]], "." + path
}

// Options say how a built file is checked.
type Options struct {
	Release       cluster.Release // or 0
	Open, NoFixes bool
}

// Check checks the file, and returns the outcome in the user's terms.
func (f *File) Check(opts Options) errtypes.Report {
	report := check.Config(&f.config, check.Options{Release: opts.Release, Open: opts.Open, KubeletFlags: true})
	for i := range report.Findings {
		finding := &report.Findings[i]
		fixes := finding.Fixes
		finding.Fixes = nil
		for _, fix := range fixes {
			if l, _ := f.find(finding.Field, finding.Position); l.value != nil && l.value.editable() && !opts.NoFixes {
				finding.Fixes = append(finding.Fixes, l.value.at.Fix(fix.Message, func() error { return f.carryFix(fix) })...)
			}
		}
	}
	return errtypes.Report{
		Findings: f.Findings(report.Findings),
		Skipped:  slices.DeleteFunc(report.Skipped, func(s errtypes.Skip) bool { return s.Line == 0 }),
	}
}

// Findings returns findings about the built file in the user's terms. It leaves out
// those that are about the tool's own values alone.
func (f *File) Findings(findings errtypes.Findings) errtypes.Findings {
	var kept errtypes.Findings
	for _, finding := range findings {
		if f.place(&finding) {
			kept = append(kept, finding)
		}
	}
	return kept
}

// refusal returns the error of an edit in the user's terms.
func (f *File) refusal(err error) error {
	findings := errtypes.FindingsOf(err)
	for i := range findings {
		finding := &findings[i]
		if _, known := f.byPosition[finding.Position]; !known && finding.Field != "" {
			// A refused argument names only the field of the first document that it was for.
			finding.Field = f.Field(finding.Field, f.position(1, 1))
		} else if !f.place(finding) {
			finding.Position, finding.End = errtypes.Position{}, errtypes.Position{}
		}
		finding.Fixes = nil
	}
	return cmp.Or(findings.Err(), err)
}

// place gives a finding the user's field and position, and reports whether it has any.
func (f *File) place(finding *errtypes.Finding) bool {
	l, _ := f.find(finding.Field, finding.Position)
	finding.Related = slices.DeleteFunc(slices.Clone(finding.Related), func(p errtypes.Position) bool { return p.Line == 0 })
	switch {
	case l.value == nil:
	case finding.Line > 0:
		finding.Field, finding.End = f.Field(finding.Field, finding.Position), errtypes.Position{}
		for _, ofKey := range []bool{true, false} {
			if start, end := f.lines[f.byPosition[finding.Position]].value.span(ofKey); start == finding.Position {
				finding.End = end
			}
		}
	case len(finding.Related) > 0:
		finding.Position, finding.End, finding.Related = finding.Related[0], errtypes.Position{}, finding.Related[1:]
		finding.Field = f.Field("", finding.Position)
	case l.value.Quiet || l.nearest == nil || finding.Severity != errtypes.Error:
		return false
	default:
		finding.Message = finding.Field + ": " + finding.Message
		finding.Field = l.nearest.at.Path()
		finding.Position, finding.End = l.nearest.span(true)
	}
	return true
}
