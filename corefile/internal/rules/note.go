package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// maxFindings bounds the memory and the time that a file full of faults takes.
const maxFindings = 100_000

// A Note is a finding, together with the word that it is about.
type Note struct {
	finding
	// At is nil for a finding about the whole file.
	At *syntax.Token
	// Repair is an edit that probably removes the finding, or nil.
	Repair *Repair
	// Outdated says that a migration may remove the finding.
	Outdated bool
}

// finding has the fields of a Finding, but not the method that makes it an error.
type finding errtypes.Finding

// NewNote returns a note about a word, which may be nil.
func NewNote(f *errtypes.Finding, at *syntax.Token) *Note { return &Note{finding: finding(*f), At: at} }

// Finding returns the note's finding.
func (n *Note) Finding() errtypes.Finding { return errtypes.Finding(n.finding) }

// A Repair is an edit of the source that holds a note's word.
type Repair struct {
	Message string
	Splices []syntax.Splice
	// Certain says that the edit is right even if it uncovers other errors.
	// Otherwise, a new error shows that it was the wrong guess.
	Certain bool
}

// A Result is the outcome of a check.
type Result struct {
	Notes   []*Note
	Skipped []errtypes.Skip
	// GaveUp says that there were too many findings, and errors may be missing.
	GaveUp bool
}

// Findings returns the findings of the notes.
func (r Result) Findings() errtypes.Findings {
	var findings errtypes.Findings
	for _, n := range r.Notes {
		findings = append(findings, n.Finding())
	}
	return findings
}

// A place identifies a word. A position does not: all words of a quoted YAML
// string have the same one.
type place struct {
	file   string
	offset int
}

func placeOf(t *syntax.Token) place {
	if t == nil {
		return place{offset: -1}
	}
	return place{t.Source.Name, t.Start()}
}

func (c *checker) fail(field string, at *syntax.Token, rule errtypes.Rule, message, hint string) *Note {
	n := c.add(at.Finding(rule, message, hint), at)
	n.Field, n.Outdated = field, rule == faults.Removed
	return n
}

func (c *checker) warn(field string, at *syntax.Token, rule errtypes.Rule, message, hint string) *Note {
	return c.fail(field, at, rule, message, hint).warnIf(true)
}

// add records a finding. Once there are maxFindings, each new one replaces the
// last until that is an error, so warnings never hide that CoreDNS will not start.
// Callers set the severity afterwards.
func (c *checker) add(f *errtypes.Finding, at *syntax.Token) *Note {
	n := NewNote(f, at)
	if len(c.Notes) < maxFindings {
		c.Notes = append(c.Notes, n)
		return n
	}
	if !c.full {
		c.full = true
		c.Skipped = append(c.Skipped, errtypes.Skip{Position: f.Position, What: "the rest of the Corefile", Why: fmt.Sprintf("there are more than %d findings", maxFindings)})
	}
	if last := &c.Notes[maxFindings-1]; (*last).Severity == errtypes.Error {
		c.GaveUp = true
	} else {
		*last = n
	}
	return n
}

func (n *Note) warnIf(starts bool) *Note {
	if starts {
		n.Severity = errtypes.Warning
	}
	return n
}

// because gives the note a more exact reason than that of its rule.
func (n *Note) because(reason errtypes.Reason) *Note {
	n.Reason = reason
	return n
}

func (n *Note) relate(other *syntax.Token) {
	n.Related = append(n.Related, other.Position())
}

// replaceBy offers to write word in place of the note's own.
func (n *Note) replaceBy(word string) {
	if !n.At.Expanded {
		n.Repair = &Repair{Message: "change " + n.At.Show() + " to " + word, Splices: []syntax.Splice{{Start: n.At.Start(), End: n.At.End(), Text: word}}}
	}
}

func (c *checker) failed() bool {
	return slices.ContainsFunc(c.Notes, func(n *Note) bool { return n.Severity == errtypes.Error })
}

// skip records that something was not checked, once for each place.
func (c *checker) skip(at *syntax.Token, what, why string) {
	if c.NoSkips {
		return
	}
	if c.skipped == nil {
		c.skipped = map[place]bool{}
	}
	if !c.skipped[placeOf(at)] {
		c.skipped[placeOf(at)] = true
		c.Skipped = append(c.Skipped, errtypes.Skip{Position: at.Position(), What: what, Why: why})
	}
}

// tidy sorts the result, and drops the copies that come from importing one
// snippet many times.
func (c *checker) tidy() {
	byPosition := func(a, b errtypes.Position) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	}
	slices.SortStableFunc(c.Skipped, func(a, b errtypes.Skip) int { return byPosition(a.Position, b.Position) })
	slices.SortStableFunc(c.Notes, func(a, b *Note) int {
		return cmp.Or(byPosition(a.Position, b.Position), cmp.Compare(placeOf(a.At).offset, placeOf(b.At).offset))
	})
	type identity struct {
		place
		rule     errtypes.Rule
		field    string
		severity errtypes.Severity
	}
	seen := make(map[identity]bool, len(c.Notes))
	c.Notes = slices.DeleteFunc(c.Notes, func(n *Note) bool {
		id := identity{placeOf(n.At), n.Rule, n.Field, n.Severity}
		again := seen[id] && n.At != nil
		seen[id] = true
		return again
	})
}
