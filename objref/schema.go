package objref

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// schema is the part of a CRD's OpenAPI dialect that this package writes.
type schema struct {
	Description string            `json:"description,omitempty"`
	Type        string            `json:"type,omitempty"`
	Default     *string           `json:"default,omitempty"`
	MaxLength   int               `json:"maxLength,omitempty"`
	Pattern     string            `json:"pattern,omitempty"`
	Not         *schema           `json:"not,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	ListType    string            `json:"x-kubernetes-list-type,omitempty"`
	ListMapKeys []string          `json:"x-kubernetes-list-map-keys,omitempty"`
	Validations []validation      `json:"x-kubernetes-validations,omitempty"`
}

// CRDSchema returns the OpenAPI schema of a reference in a
// CustomResourceDefinition, as JSON that decodes into a JSONSchemaProps. It fails
// only if a kind or a default of the rule is malformed.
//
// Syntax is checked by patterns, which take nothing from the CEL cost budget.
// Only Kinds and Immutability use CEL. A provider injects its own kinds by
// appending them to a copy of the rule and replacing the reference's schema.
func (r Rule) CRDSchema() (json.RawMessage, error) {
	if err := r.checkSelf().Err(); err != nil {
		return nil, err
	}
	s := schema{Description: "A reference to an object.", Type: "object", Properties: map[string]schema{}}
	for _, p := range r.parts() {
		property := p.schema()
		if p.allows(p.fallback) { // Even an empty default spares each CEL rule a has().
			property.Default = &p.fallback
		} else {
			s.Required = append(s.Required, p.key)
		}
		s.Properties[p.key] = property
	}
	if len(r.Kinds) > 0 {
		s.Validations = append(s.Validations, validation{r.celListed(), "the kind must be one of " + listKinds(r.Kinds)})
	}
	s.Validations = append(s.Validations, r.celUnchanged("self", "oldSelf")...)
	return encode(s)
}

// A part is one key of a reference, with its syntax.
type part struct {
	key string
	syntax
	fallback string // the default
}

func (r Rule) parts() []part {
	return []part{{r.groupKey(), r.groupSyntax(), r.DefaultGroup}, {"kind", r.kindSyntax(), r.DefaultKind}, {"name", r.nameSyntax(), ""}}
}

func (s syntax) schema() schema {
	out := schema{Description: "Must be " + s.want + ".", Type: "string", MaxLength: s.maxLength, Pattern: s.pattern().String()}
	if s.except != nil {
		out.Not = &schema{Pattern: s.except().String()}
	}
	return out
}

// requirement says all that s demands, for a message that cannot tell which
// demand was not met.
func (s syntax) requirement() string {
	if s.maxLength == 0 {
		return "must be " + s.want
	}
	return "must be " + s.want + " (at most " + strconv.Itoa(s.maxLength) + " characters)"
}

func encode[T any](value T) (json.RawMessage, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false) // keeps CEL's && readable
	err := encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes()), err
}
