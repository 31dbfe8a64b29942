package schema

import (
	"encoding/json"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A JSON is a JSON Schema of draft 7, which is what editors read.
type JSON struct {
	Schema     string           `json:"$schema,omitempty"`
	Title      string           `json:"title,omitempty"`
	Type       []string         `json:"type,omitempty"`
	Enum       []string         `json:"enum,omitempty"`
	Required   []string         `json:"required,omitempty"`
	Properties map[string]*JSON `json:"properties,omitempty"`
	Others     any              `json:"additionalProperties,omitempty"` // false, or a *JSON
	Items      *JSON            `json:"items,omitempty"`
	AnyOf      []*JSON          `json:"anyOf,omitempty"`
	AllOf      []*JSON          `json:"allOf,omitempty"`
	If         *JSON            `json:"if,omitempty"`
	Then       *JSON            `json:"then,omitempty"`
}

// Document returns j as a file with that title.
func (j JSON) Document(title string) ([]byte, error) {
	j.Schema, j.Title = "http://json-schema.org/draft-07/schema#", title
	data, err := json.MarshalIndent(j, "", "  ")
	return append(data, '\n'), err
}

// JSON returns the names and types that s has in an API version and a release. If the
// release is 0, it has the fields of all.
func (s *Shape) JSON(version string, release cluster.Release) *JSON {
	j := &JSON{}
	switch {
	case s == nil:
	case s.choices != nil:
		for _, choice := range s.choices {
			j.AnyOf = append(j.AnyOf, choice.JSON(version, release))
		}
	case s.Kind == yamltree.KindString:
		j.Type = []string{"string"}
	case s.Kind == yamltree.KindBool:
		j.Type = []string{"boolean"}
	case s.Kind == yamltree.KindNumber && s.Bits > 0:
		j.Type = []string{"integer"}
	case s.Kind == yamltree.KindNumber:
		j.Type = []string{"number"}
	case s.Kind == yamltree.KindSequence:
		j.Type, j.Items = []string{"array"}, s.Elem.JSON(version, release)
	case s.Kind == yamltree.KindMapping && s.fields == nil:
		j.Type, j.Others = []string{"object"}, s.Elem.JSON(version, release)
	case s.Kind == yamltree.KindMapping:
		j.Type, j.Others, j.Properties = []string{"object"}, false, map[string]*JSON{}
		for _, name := range s.names {
			if field, known := s.Field(name, version); known && (field == nil || field.Life.Has(release)) {
				j.Properties[name] = field.JSON(version, release)
			}
		}
	}
	if j.Type != nil && !s.neverNull {
		j.Type = append(j.Type, "null")
	}
	return j
}

// ObjectJSON is [Shape.JSON] for a Kubernetes object of one kind and API version.
func (s *Shape) ObjectJSON(kind, version string, release cluster.Release) *JSON {
	j := s.JSON(version, release)
	j.Properties["apiVersion"], j.Properties["kind"] = &JSON{Enum: []string{version}}, &JSON{Enum: []string{kind}}
	return j
}
