package kubeadmcfg

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A shape is what kubeadm accepts at one place of a document. A nil shape
// accepts anything.
type shape struct {
	kind   yamltree.Kind
	fields map[string]*shape // of an object
	names  []string          // the keys of fields, sorted
	elem   *shape            // of a list, or of a mapping with free keys
	bits   int               // of an integer

	rule       rule           // for a scalar
	unfinished *regexp.Regexp // matches the strings that are left when a valid one is cut short
	noDefault  bool           // the empty string does not stand for a default
	noNull     bool           // nor does null

	only      []string // the API versions that have the field, if not all do
	added     release  // for a field that came after its API version
	inV1beta3 *shape   // if the field has another shape there
}

// A rule judges the text of a scalar. Its finding has no place yet.
type rule func(string) *errtypes.Finding

// fields gives the shapes of an object's fields. A key may hold several names,
// separated by white space.
type fields map[string]*shape

var (
	text     = &shape{kind: yamltree.KindString}
	boolean  = &shape{kind: yamltree.KindBool}
	number   = &shape{kind: yamltree.KindNumber}
	integer  = &shape{kind: yamltree.KindNumber, bits: 32}
	long     = &shape{kind: yamltree.KindNumber, bits: 64}
	anything *shape
	texts    = listOf(text)
)

func object(groups ...fields) *shape {
	s := &shape{kind: yamltree.KindMapping, fields: map[string]*shape{}}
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

func listOf(elem *shape) *shape { return &shape{kind: yamltree.KindSequence, elem: elem} }
func mapOf(elem *shape) *shape  { return &shape{kind: yamltree.KindMapping, elem: elem} }
func textThat(r rule) *shape    { return &shape{kind: yamltree.KindString, rule: r} }

func (s shape) cutLike(pattern string) *shape {
	s.unfinished = regexp.MustCompile(pattern)
	return &s
}

func (s shape) neverEmpty() *shape {
	s.noDefault = true
	return &s
}

func (s shape) neverNull() *shape {
	s.noNull = true
	return &s
}

func (s shape) onlyIn(apiVersions ...string) *shape {
	s.only = apiVersions
	return &s
}

func (s shape) fromV1beta4() *shape { return s.onlyIn(v1beta4, v1) }

func (s shape) addedIn(r release) *shape {
	s.added = r
	return &s
}

// field returns the shape of what a mapping of shape s holds under key, and
// whether kubeadm reads that key.
func (s *shape) field(key, apiVersion string) (*shape, bool) {
	if s == nil {
		return nil, true
	}
	if s.fields == nil {
		return s.elem, true
	}
	field, ok := s.fields[key]
	switch {
	case field == nil:
		return nil, ok
	case field.only != nil && !slices.Contains(field.only, apiVersion):
		return nil, false
	case field.inV1beta3 != nil && apiVersion == v1beta3:
		return field.inV1beta3, true
	}
	return field, true
}

// item returns the shape of the items of a list of shape s.
func (s *shape) item() *shape {
	if s == nil {
		return nil
	}
	return s.elem
}

// meant returns the field of the object s that key is a mistyping of, or "".
func (s *shape) meant(key string) string {
	if s == nil {
		return ""
	}
	if _, exists := s.fields[key]; exists {
		return ""
	}
	return phrase.Closest(key, s.names)
}

// homesOf returns the paths of the objects below s that have the field key.
func (s *shape) homesOf(key string) []string {
	var homes []string
	for _, name := range s.names {
		inner := s.fields[name]
		if inner == nil {
			continue
		}
		if _, ok := inner.fields[key]; ok {
			homes = append(homes, name)
		}
		for _, home := range inner.homesOf(key) {
			homes = append(homes, name+"."+home)
		}
	}
	return homes
}
