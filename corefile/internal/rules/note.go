package rules

import (
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

// A Note is a finding, together with the word that it is about.
type Note struct {
	finding
	// At is nil for a finding about the whole file.
	At *syntax.Token
	// Repair is an edit that probably removes the finding, or nil.
	Repair *Repair
	// Outdated says that a migration may remove the finding.
	Outdated bool

	rule *errtypes.RuleInfo // nil if the finding came with its rule
	// slip says that the word is surely a mistake, even where the finding is a warning.
	slip bool
}

// finding has the fields of a Finding, but not the method that makes it an error.
type finding errtypes.Finding

// A Repair is an edit of the source that holds a note's word.
type Repair struct {
	Message string
	errtypes.Splice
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

func (c *checker) fail(field string, at *syntax.Token, rule *errtypes.RuleInfo, message, hint string) *Note {
	n := c.add(at.Finding(rule, message, hint), at)
	n.rule, n.Field, n.Outdated = rule, field, rule == ruleRemoved
	return n
}

func (c *checker) warn(field string, at *syntax.Token, rule *errtypes.RuleInfo, message, hint string) *Note {
	return c.fail(field, at, rule, message, hint).warnIf(true)
}

// warnOfFile is warn for a finding that is about no word.
func (c *checker) warnOfFile(at errtypes.Position, rule *errtypes.RuleInfo, message, hint string) {
	n := c.add(rule.Finding(message, hint), nil).warnIf(true)
	n.rule, n.Position = rule, at
}

// add starts a note, which the caller may change until the next one is added.
func (c *checker) add(f *errtypes.Finding, at *syntax.Token) *Note {
	c.settle()
	c.last = &Note{finding: finding(*f), At: at}
	return c.last
}

// settle gives the last note its final severity, and hands it to the collector. One that
// may get a fix waits for that.
func (c *checker) settle() {
	n := c.last
	if c.last = nil; n == nil {
		return
	}
	if g := c.lax; g != nil && (!g.is(strictValues) || n.rule != ruleInvalidArgument && n.rule != ruleMissingArgument) {
		n.Severity = errtypes.Warning
		if n.rule != ruleSuspiciousZone {
			n.Repair = nil // It would bring into effect what this release ignores.
		}
	}
	if c.causedByPlaceholder(n) {
		return
	}
	if c.Purpose.refuses(n) {
		n.Severity = errtypes.Error
	}
	switch {
	case n.rule != nil && !c.found.Wants(n.rule, n.Severity):
	case c.AddFixes != nil && (n.Repair != nil || n.Outdated) && len(c.repairable) < collect.Cap:
		c.repairable = append(c.repairable, n)
	default:
		c.found.Add(errtypes.Finding(n.finding))
	}
}

func (c *checker) report() errtypes.Report {
	if c.settle(); len(c.repairable) > 0 {
		c.AddFixes(c.repairable)
	}
	for _, n := range c.repairable {
		c.found.Add(errtypes.Finding(n.finding))
	}
	return c.found.Report()
}

// A Purpose says what a check is for.
type Purpose uint8

// The purposes.
const (
	Checking Purpose = iota
	Rendering
	Editing
)

// refuses reports whether a note is an error for this purpose, although CoreDNS may start.
func (p Purpose) refuses(n *Note) bool {
	switch n.rule {
	case ruleUnresolvedImport:
		return p != Checking && syntax.MayBeSnippet(n.At.Text)
	case ruleSuspiciousZone:
		return p == Editing && n.Field != ""
	}
	return p == Editing && (n.slip || n.rule == RuleUnreachable || n.rule == ruleMissingFallthrough)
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
	if n.slip = true; !n.At.Expanded {
		n.Repair = &Repair{"change " + n.At.Show() + " to " + word, errtypes.Splice{Start: n.At.Start(), End: n.At.End(), Text: word}}
	}
}

// skip records that something was not checked.
func (c *checker) skip(at *syntax.Token, what, why string) {
	if c.Purpose == Checking {
		c.found.Skip(at.Position(), what, why)
	}
}
