package duration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// The patterns mean the same in RE2 and ECMA-262. The two micro signs, U+00B5
// and U+03BC, stand as themselves because the dialects share no escape for them.
const (
	unitPattern = "(ns|us|\u00b5s|\u03bcs|ms|s|m|h)"
	anyTerm     = `([0-9]+(\.[0-9]*)?|\.[0-9]+)` + unitPattern
	zeroTerm    = `(0+(\.0*)?|\.0+)` + unitPattern
	nonZeroTerm = `(0*[1-9][0-9]*(\.[0-9]*)?|0*\.0*[1-9][0-9]*)` + unitPattern

	nonNegativePattern = `^\+?(0|(` + anyTerm + `)+)$`
	positivePattern    = `^\+?(` + zeroTerm + `)*` + nonZeroTerm + `(` + anyTerm + `)*$`
)

// schema is the part of JSON Schema, and of its CRD dialect, that rules need.
// It has no format: "duration" means ISO 8601 to Helm, and to the API server a
// loose syntax that Go cannot decode.
type schema struct {
	Description          string            `json:"description,omitempty"`
	Type                 types             `json:"type"`
	Pattern              string            `json:"pattern,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
	Validations          []validation      `json:"x-kubernetes-validations,omitempty"`
}

type validation struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// types is written as a string if it has one element, which a CRD requires.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func (s schema) encode() json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false) // keeps CEL's && and >= readable
	_ = encoder.Encode(s)        // Nothing in a schema can fail to encode.
	return bytes.TrimSpace(b.Bytes())
}

// JSONSchema returns the definition of one field for a Helm chart's
// values.schema.json. It checks syntax and sign but not the bounds; see the package
// comment. Unless the rule is Optional, the enclosing object should list the field
// as required, as [Rules.JSONSchema] does.
func (r Rule) JSONSchema() json.RawMessage { return r.jsonSchema().encode() }

// CRDSchema returns the OpenAPI schema of one field of a CustomResourceDefinition,
// as JSON that decodes into a JSONSchemaProps. A CEL rule checks the bounds, so the
// API server accepts what [Rule.Parse] accepts.
func (r Rule) CRDSchema() json.RawMessage { return r.crdSchema().encode() }

// Markers returns the kubebuilder markers, without the leading "// ", from which
// controller-gen derives the validation of [Rule.CRDSchema]. They fit a field of
// type string or, unless the rule is Optional or has keywords, metav1.Duration,
// which can decode only a duration.
func (r Rule) Markers() []string {
	presence := "+required"
	if r.Optional {
		presence = "+optional"
	}
	v := r.validation()
	return []string{
		presence,
		"+kubebuilder:validation:Type=string",
		"+kubebuilder:validation:Pattern=`" + r.pattern() + "`",
		fmt.Sprintf("+kubebuilder:validation:XValidation:rule=%q,message=%q", v.Rule, v.Message),
	}
}

// JSONSchema returns the definition, for a Helm chart's values.schema.json, of
// an object that has the keys of rs and no others.
func (rs Rules) JSONSchema() json.RawMessage {
	s := rs.object(Rule.jsonSchema)
	s.AdditionalProperties = new(bool)
	return s.encode()
}

// CRDSchema returns the OpenAPI schema, for a CustomResourceDefinition, of an
// object that has the keys of rs.
func (rs Rules) CRDSchema() json.RawMessage { return rs.object(Rule.crdSchema).encode() }

func (rs Rules) object(property func(Rule) schema) schema {
	s := schema{Type: types{"object"}, Properties: map[string]schema{}}
	for _, key := range slices.Sorted(maps.Keys(rs)) {
		s.Properties[key] = property(rs[key])
		if !rs[key].Optional {
			s.Required = append(s.Required, key)
		}
	}
	return s
}

func (r Rule) jsonSchema() schema {
	s := r.stringSchema()
	if r.Optional { // A bare "key:" in values.yaml is null.
		s.Type = append(s.Type, "null")
	}
	return s
}

func (r Rule) crdSchema() schema {
	s := r.stringSchema()
	s.Validations = []validation{r.validation()}
	return s
}

func (r Rule) stringSchema() schema {
	description := "A duration " + r.bounds() + ", in the units ns, us, ms, s, m or h" + r.alternatives() + "."
	if r.Optional && r.Default != 0 {
		description += " The default is " + format(r.Default) + "."
	}
	return schema{Description: description, Type: types{"string"}, Pattern: r.pattern()}
}

func (r Rule) pattern() string {
	pattern := nonNegativePattern
	if r.least() > 0 {
		pattern = positivePattern
	}
	if r.Optional {
		pattern = "^$|" + pattern
	}
	return either("|", r.words(literal), pattern)
}

// validation returns the bounds in CEL. The lower one is there even if it is
// zero, because evaluating it is what catches an overflow.
func (r Rule) validation() validation {
	rule := "duration(self) >= duration('" + format(r.least()) + "')"
	if r.Max != 0 {
		rule += " && duration(self) <= duration('" + format(r.Max) + "')"
	}
	if r.Optional {
		rule = "self == '' || (" + rule + ")"
	}
	rule = either(" || ", r.words(func(word string) string { return "self == " + strconv.Quote(word) }), rule)
	return validation{Rule: rule, Message: "must be " + r.String()}
}
