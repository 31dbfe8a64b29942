package schema

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Rules names what a [Checker] reports. A value of the wrong type is always
// [yamltree.RuleWrongType.Rule].
type Rules struct {
	UnknownField errtypes.Rule
	RemovedField errtypes.Rule // the default is UnknownField
	TooNewField  errtypes.Rule // likewise
	InvalidValue errtypes.Rule // for a null item, and for a judge's finding that names no rule
}

// A Checker checks values against shapes. Only Program and Rules must be set.
type Checker struct {
	Program string // that reads the document, such as "kubeadm" or "the kubelet"
	Rules   Rules
	Version string          // the document's API version
	Release cluster.Release // the program's, or 0 to accept what any release does
	Newest  cluster.Release // the last release that the shapes describe, if they go by release

	// Literal is for a document that nothing fills in later. Otherwise a value
	// with a placeholder is listed as not checked.
	Literal bool
	// Patch is for a document that may be a strategic merge patch, with its directives.
	Patch bool
	// NoFixes is for a check in the middle of an edit.
	NoFixes bool

	// Key, if set, sees each finding about a key that the program does not read.
	// It may change the finding, or return nil to drop it.
	Key func(Key, *errtypes.Finding) *errtypes.Finding
	// Visit, if set, sees each value that is not null and holds no placeholder,
	// before it is checked. If it returns false, the value is not checked.
	Visit func(yamltree.Place, *Shape) bool
}

// Check returns what is wrong with the value at a place, in the order of the text.
func (c Checker) Check(at yamltree.Place, s *Shape) errtypes.Report {
	r := run{Checker: c, root: s}
	r.value(at, at.Node(), s)
	return r.found.Report()
}

// A run is one call of Check.
type run struct {
	Checker
	found collect.Collector
	root  *Shape
}

func (r *run) add(f *errtypes.Finding, rule errtypes.Rule) {
	if f != nil {
		f.Rule = cmp.Or(f.Rule, rule)
		r.found.Add(*f)
	}
}

func (r *run) value(at yamltree.Place, n *yamltree.Node, s *Shape) {
	if s == nil || n == nil {
		return
	}
	if n.Kind() == yamltree.KindNull {
		if s.neverNull {
			r.add(at.Finding(errtypes.WrongType, "must be "+s.Kind.String()+", but is null", "give a value, or remove the key"), yamltree.RuleWrongType.Rule)
		}
		return
	}
	switch s = s.For(n.Kind()); {
	case !r.Literal && Unfilled(n):
		if s.Kind != yamltree.KindString || s.Judge != nil {
			r.found.Skips(Skip(at))
		}
	case r.Visit != nil && !r.Visit(at, s), s.Kind == yamltree.KindNull:
	case n.Kind() != s.Kind:
		r.add(wrongType(at, s), yamltree.RuleWrongType.Rule)
	case s.Kind == yamltree.KindMapping:
		r.mapping(at, n, s)
	case s.Kind == yamltree.KindSequence:
		r.list(at, n, s)
	case s.Bits > 0 && !s.fits(n.Text()):
		r.add(at.Finding(errtypes.WrongType, s.numberWanted(), ""), yamltree.RuleWrongType.Rule)
	case s.Judge != nil && (n.Text() != "" || s.neverEmpty):
		if f := s.Judge(n.Text()); f != nil {
			f.Field = at.Path()
			f.Position, f.End = at.Range()
			r.add(f, r.Rules.InvalidValue)
		}
	}
}

// Unfilled reports whether n is a string that holds a placeholder.
func Unfilled(n *yamltree.Node) bool {
	return n.Kind() == yamltree.KindString && placeholder.In(n.Text())
}

// Directive reports whether an entry of a patch says how to merge or what to delete, and so sets nothing.
func Directive(key string, value *yamltree.Node) bool {
	return key == "$patch" || value.Get("$patch").Text() == "delete"
}

// Skip returns the note that the value at a place holds a placeholder.
func Skip(at yamltree.Place) errtypes.Skip {
	return errtypes.Skip{Position: at.Position(), What: "a value", Why: placeholder.Why}
}

// Decodes reports whether a scalar of the right kind also fits the program's Go type.
func (s *Shape) Decodes(text string) bool {
	return (s.Bits == 0 || s.fits(text)) && (s.Judge == nil || s.Judge(text) == nil)
}

func (s *Shape) fits(number string) bool {
	var err error
	if s.Unsigned {
		_, err = strconv.ParseUint(number, 10, s.Bits)
	} else {
		_, err = strconv.ParseInt(number, 10, s.Bits)
	}
	return err == nil
}

func (s *Shape) numberWanted() string {
	if s.Unsigned {
		return fmt.Sprintf("must be a whole number of at most %d bits, and not negative", s.Bits)
	}
	return fmt.Sprintf("must be a whole number of at most %d bits", s.Bits)
}

func wrongType(at yamltree.Place, s *Shape) *errtypes.Finding {
	var f *errtypes.Finding
	errors.As(at.Expect(s.Kind), &f)
	switch n := at.Node(); {
	case n.Kind() == yamltree.KindString && s.Kind == yamltree.KindSequence:
		f.Hint = `put each item on a line of its own, after "- "`
	case s.Kind == yamltree.KindBool:
		f.Hint = "write true or false, without quotes"
	case s.Kind == yamltree.KindNumber && Int64.fits(n.Text()):
		f.Hint = "remove the quotes"
	case s.Judge != nil && n.Len() == 0:
		if fault := s.Judge(n.Text()); fault != nil {
			f.Hint = cmp.Or(fault.Hint, f.Hint) // Quotes alone would not help.
		}
	}
	return f
}

func (r *run) list(at yamltree.Place, n *yamltree.Node, s *Shape) {
	for i, item := range n.Items() {
		if item.Kind() == yamltree.KindNull && s.Elem != nil && s.Elem.neverEmpty {
			r.add(at.Index(i).Finding(errtypes.Required, "the item is empty", "remove it"), r.Rules.InvalidValue)
		}
		r.value(at.Index(i), item, s.Elem)
	}
}

func (r *run) mapping(at yamltree.Place, n *yamltree.Node, s *Shape) {
	for key, value := range n.Fields() {
		switch field, known := s.Field(key, r.Version); {
		case r.Patch && Directive(key, value):
		case !known && !r.Literal && placeholder.In(key):
			r.found.Skips(errtypes.Skip{Position: at.Key(key).KeyPosition(), What: "a key", Why: placeholder.Why})
		case !known, field != nil && !field.Life.Has(r.Release):
			r.unread(at, s, key)
		default:
			r.value(at.Key(key), value, field)
		}
	}
}
