// Package schema describes the fields that a program reads from a YAML document,
// and checks a document against that description: names, types, single values,
// and the releases that have each field.
package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Shape is what a program accepts at one place of a document. A nil *Shape
// accepts anything. A shape does not change once it is in use: the methods that
// refine one return a copy.
type Shape struct {
	Kind     yamltree.Kind
	Elem     *Shape // of a list, or of a mapping with free keys
	Bits     int    // of a whole number; 0 allows a fraction
	Unsigned bool
	Judge    Judge            // of a scalar
	Life     cluster.Lifetime // of the field that has this shape
	// Tag is for the package that built the shape, to know it again in a walk.
	Tag string

	fields  map[string]*Shape // of an object
	names   []string          // the keys of fields, sorted
	choices []*Shape

	neverEmpty, neverNull bool
	instead               string            // the hint for a removed field
	only                  []string          // the API versions that have the field, if not all do
	variants              map[string]*Shape // by API version
}

// A Judge returns the fault in the text of a scalar, or nil. The finding has no
// place yet.
type Judge func(text string) *errtypes.Finding

// OneOf returns the judge of a value that must be one of the names.
func OneOf(names ...string) Judge {
	return func(text string) *errtypes.Finding {
		if slices.Contains(names, text) {
			return nil
		}
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "must be one of " + strings.Join(names, ", ")}
	}
}

// Optional returns a judge that accepts the empty text too.
func Optional(judge Judge) Judge {
	return func(text string) *errtypes.Finding {
		if text == "" {
			return nil
		}
		return judge(text)
	}
}

// Fields gives the shapes of an object's fields. A key may hold several names,
// separated by white space.
type Fields map[string]*Shape

// The shapes of plain values.
var (
	Text   = &Shape{Kind: yamltree.KindString}
	Bool   = &Shape{Kind: yamltree.KindBool}
	Number = &Shape{Kind: yamltree.KindNumber}
	Int32  = &Shape{Kind: yamltree.KindNumber, Bits: 32}
	Int64  = &Shape{Kind: yamltree.KindNumber, Bits: 64}
	Uint32 = &Shape{Kind: yamltree.KindNumber, Bits: 32, Unsigned: true}
	// Any is like a nil shape, but can be refined.
	Any = &Shape{}
)

// Object returns a mapping with the fields of all the groups.
func Object(groups ...Fields) *Shape {
	s := &Shape{Kind: yamltree.KindMapping, fields: map[string]*Shape{}}
	for _, group := range groups {
		for names, field := range group {
			for _, name := range strings.Fields(names) {
				s.fields[name] = field
			}
		}
	}
	s.names = slices.Sorted(maps.Keys(s.fields))
	return s
}

// ListOf returns a list of elem.
func ListOf(elem *Shape) *Shape { return &Shape{Kind: yamltree.KindSequence, Elem: elem} }

// MapOf returns a mapping from any keys to elem.
func MapOf(elem *Shape) *Shape { return &Shape{Kind: yamltree.KindMapping, Elem: elem} }

// Either accepts a value that has the kind of one of the shapes, and checks it
// against that one. A value of another kind is reported against the first.
func Either(first *Shape, others ...*Shape) *Shape {
	return &Shape{Kind: first.Kind, choices: append([]*Shape{first}, others...)}
}

// That has judge look at each value but "", which stands for a default.
func (s Shape) That(judge Judge) *Shape {
	s.Judge = judge
	return &s
}

// Tagged sets the Tag.
func (s Shape) Tagged(tag string) *Shape {
	s.Tag = tag
	return &s
}

// NeverEmpty has "" judged like any other text, and refuses a null item of a list.
func (s Shape) NeverEmpty() *Shape {
	s.neverEmpty = true
	return &s
}

// NeverNull refuses null, which otherwise stands for a default.
func (s Shape) NeverNull() *Shape {
	s.neverNull = true
	return &s
}

// AddedIn gives the first release that has the field.
func (s Shape) AddedIn(m cluster.Release) *Shape {
	s.Life.Added = m
	return &s
}

// RemovedIn gives the first release that no longer has the field, and a hint
// such as "use x instead", which may be empty.
func (s Shape) RemovedIn(m cluster.Release, hint string) *Shape {
	s.Life.Removed, s.instead = m, hint
	return &s
}

// OnlyIn gives the API versions that have the field.
func (s Shape) OnlyIn(versions ...string) *Shape {
	s.only = versions
	return &s
}

// But gives the field another shape in one API version.
func (s Shape) But(version string, other *Shape) *Shape {
	variants := map[string]*Shape{version: other}
	maps.Copy(variants, s.variants)
	s.variants = variants
	return &s
}

// Names returns the sorted fields of an object, in any API version or release.
// The caller must not change the result.
func (s *Shape) Names() []string {
	if s == nil {
		return nil
	}
	return s.names
}

// Has reports whether s is an object with that field, in any API version or release.
func (s *Shape) Has(key string) bool {
	if s == nil {
		return false
	}
	_, ok := s.fields[key]
	return ok
}

// Field returns the shape of what a mapping holds under key, and whether the key
// is read in that API version. The version may be "" if the format has only one.
func (s *Shape) Field(key, version string) (*Shape, bool) {
	if s == nil {
		return nil, true
	}
	if s.fields == nil {
		return s.Elem, true
	}
	field, ok := s.fields[key]
	switch {
	case field == nil:
		return nil, ok
	case field.only != nil && !slices.Contains(field.only, version):
		return nil, false
	case field.variants[version] != nil:
		return field.variants[version], true
	}
	return field, true
}

// Item returns the shape of the items of a list.
func (s *Shape) Item() *Shape {
	if s == nil {
		return nil
	}
	return s.Elem
}

// For returns the choice of an [Either] that a value of that kind must fit. For
// any other shape it returns s.
func (s *Shape) For(kind yamltree.Kind) *Shape {
	if s == nil || s.choices == nil {
		return s
	}
	return s.choices[max(0, slices.IndexFunc(s.choices, func(c *Shape) bool { return c.Kind == kind }))]
}

// Walk visits the value at a place, and every value below it that has a shape.
// It does not look into a value of the wrong kind.
func (s *Shape) Walk(at yamltree.Place, version string, visit func(yamltree.Place, *yamltree.Node, *Shape)) {
	s.walk(at, at.Node(), version, visit)
}

func (s *Shape) walk(at yamltree.Place, n *yamltree.Node, version string, visit func(yamltree.Place, *yamltree.Node, *Shape)) {
	if s = s.For(n.Kind()); s == nil || n == nil {
		return
	}
	if visit(at, n, s); n.Kind() != s.Kind {
		return
	}
	for i, item := range n.Items() {
		s.Elem.walk(at.Index(i), item, version, visit)
	}
	for key, value := range n.Fields() {
		if field, _ := s.Field(key, version); field != nil {
			field.walk(at.Key(key), value, version, visit)
		}
	}
}

// Fits reports whether n and the values below it have the kinds of their shapes,
// and accept returns true for each scalar whose shape has a Tag. Keys that are
// not known do not count. It allocates nothing, so a reader can call it first
// and run a [Checker] only to explain a misfit.
func (s *Shape) Fits(n *yamltree.Node, version string, accept func(*Shape, *yamltree.Node) bool) bool {
	if s = s.For(n.Kind()); s == nil || s.Kind == yamltree.KindNull || n.Kind() == yamltree.KindNull {
		return true
	}
	if n.Kind() != s.Kind || s.Tag != "" && n.Len() == 0 && !accept(s, n) {
		return false
	}
	for _, item := range n.Items() {
		if !s.Elem.Fits(item, version, accept) {
			return false
		}
	}
	for key, value := range n.Fields() {
		if field, _ := s.Field(key, version); !field.Fits(value, version, accept) {
			return false
		}
	}
	return true
}
