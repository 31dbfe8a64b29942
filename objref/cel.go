package objref

import (
	"fmt"
	"strconv"
	"strings"
)

// A validation is a CEL expression that must hold, and what to say if it does
// not. This is its form in a CRD.
type validation struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// celGroup returns an expression for the group of the reference ref. Its parts
// must be present.
func (r Rule) celGroup(ref string) string {
	if !r.Versioned {
		return ref + "." + r.groupKey()
	}
	return fmt.Sprintf("(%[1]s.apiVersion.contains('/') ? %[1]s.apiVersion.split('/', 2)[0] : '')", ref)
}

// celListed returns an expression that holds if self is one of r.Kinds. It
// compares with literals only, which the API server rates far cheaper than
// building a string or a list.
func (r Rule) celListed() string {
	terms := make([]string, len(r.Kinds))
	for i, gk := range r.Kinds {
		inGroup := r.celGroup("self") + " == '" + gk.Group + "'"
		switch {
		case r.Versioned && gk.Group == "":
			inGroup = "self.apiVersion == 'v1'"
		case r.Versioned:
			inGroup = "self.apiVersion.startsWith('" + gk.Group + "/')"
		}
		terms[i] = "(" + inGroup + " && self.kind == '" + gk.Kind + "')"
	}
	return strings.Join(terms, " || ")
}

// celUnchanged returns the validations that compare the references now and was.
func (r Rule) celUnchanged(now, was string) []validation {
	var all []validation
	if r.Immutability >= ImmutableKind {
		all = append(all,
			validation{r.celGroup(now) + " == " + r.celGroup(was), "the group is immutable"},
			validation{now + ".kind == " + was + ".kind", "the kind is immutable"})
	}
	if r.Immutability >= Immutable {
		all = append(all, validation{now + ".name == " + was + ".name", "the name is immutable"})
	}
	return all
}

// cel returns an expression that holds if s allows value.
func (s syntax) cel(value string) string {
	expr := value + ".matches(r'" + s.pattern().String() + "')"
	if s.maxLength > 0 {
		expr = value + ".size() <= " + strconv.Itoa(s.maxLength) + " && " + expr
	}
	if s.except != nil {
		expr += " && !" + value + ".matches(r'" + s.except().String() + "')"
	}
	return expr
}
