package schemaedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/yamledit"
)

// A schemaIn is a document that holds schemas. Its methods take their paths.
type schemaIn struct {
	doc  *yamledit.Document
	ours func(rule, message string) bool
	crd  bool
}

func below(at string, keys ...string) string {
	for _, key := range keys {
		quoted, _ := json.Marshal(key) // A string always encodes.
		at += "[" + string(quoted) + "]"
	}
	return at
}

func (s schemaIn) has(at string, keys ...string) bool {
	_, err := s.doc.Get(below(at, keys...))
	return err == nil
}

func (s schemaIn) isObject(at string) bool {
	kind, err := s.doc.Get(below(at, "type"))
	return err == nil && kind.String() == "object"
}

// field returns the path of the schema for the field at path. In a chart's schema
// the objects above it may be missing. In a CRD that would be a mistyped path.
func (s schemaIn) field(at string, path yamlpath.Path) (string, error) {
	for i := 0; ; i++ {
		if ref, err := s.doc.Get(below(at, "$ref")); err == nil {
			return "", &errtypes.Finding{
				Reason: errtypes.Unsupported, Field: ref.Field, Position: ref.Position,
				Message: "the schema here is " + phrase.Quote(ref.String()) + ", which other fields may share", Hint: "edit the shared schema itself",
			}
		}
		if i == len(path) {
			return at, nil
		}
		if _, err := s.doc.Get(at); err != nil && s.crd {
			return "", err
		}
		switch isList := s.has(at, "items"); {
		case path[i].Kind == yamlpath.Every && !isList && s.has(at, "properties"):
			named, _ := s.doc.Get(below(at, "properties"))
			return "", &errtypes.Finding{
				Reason: errtypes.Unsupported, Field: named.Field, Position: named.Position,
				Message: "each key here has a schema of its own, so * cannot stand for them", Hint: "name one key in the path, and repeat that for the others",
			}
		case path[i].Kind == yamlpath.Every && !isList && (s.has(at, "additionalProperties") || s.isObject(at)):
			at = below(at, "additionalProperties")
		case path[i].Kind == yamlpath.Every:
			at = below(at, "items")
		case isList: // As in a check, a path leads through a list by itself.
			at, i = below(at, "items"), i-1
		default:
			at = below(at, "properties", path[i].Key)
		}
	}
}

// merge writes a schema at a path. Of what is there, it keeps all that does not
// say what form the value has.
func (s schemaIn) merge(at string, schema json.RawMessage) error {
	var keywords map[string]json.RawMessage
	var parts struct{ Properties map[string]json.RawMessage }
	if err := errors.Join(json.Unmarshal(schema, &keywords), json.Unmarshal(schema, &parts)); err != nil || !s.has(at) {
		return errors.Join(err, s.doc.Set(at, schema))
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(keywords)) {
		switch value := keywords[key]; {
		case key == "properties":
			for _, name := range slices.Sorted(maps.Keys(parts.Properties)) {
				errs = append(errs, s.merge(below(at, key, name), parts.Properties[name]))
			}
		case key == "not" && s.has(at, key) && !s.has(at, key, "pattern"):
			other, _ := s.doc.Get(below(at, key))
			return &errtypes.Finding{
				Reason: errtypes.Conflict, Field: other.Field, Position: other.Position,
				Message: `the schema needs "not" for itself, and the field has one already`, Hint: `move that into "allOf"`,
			}
		case key == "required", key == validationsKey:
		case s.has(at, key) && (key == "description" || key == "default" && string(value) == `""`):
		default:
			errs = append(errs, s.doc.Set(below(at, key), value))
		}
	}
	// "format: duration" admits or demands another syntax than Go's, and "not.pattern" is the
	// other half of the pattern that has just been replaced.
	if keywords["pattern"] != nil && s.has(at, "format") {
		errs = append(errs, s.doc.Delete(below(at, "format")))
	}
	if keywords["pattern"] != nil && keywords["not"] == nil && s.has(at, "not", "pattern") {
		errs = append(errs, s.doc.Delete(below(at, "not")))
	}
	return errors.Join(append(errs,
		s.mergeList(below(at, "required"), keywords["required"], func(item json.RawMessage) bool {
			var name string
			return json.Unmarshal(item, &name) == nil && parts.Properties[name] != nil
		}),
		s.mergeList(below(at, validationsKey), keywords[validationsKey], func(item json.RawMessage) bool {
			var v struct{ Rule, Message string }
			return s.ours != nil && json.Unmarshal(item, &v) == nil && s.ours(v.Rule, v.Message)
		}),
	)...)
}

const validationsKey = "x-kubernetes-validations"

// mergeList puts the items of list, which may be nil, in place of those that are ours.
func (s schemaIn) mergeList(at string, list json.RawMessage, ours func(json.RawMessage) bool) error {
	var items, added []json.RawMessage
	old, absent := s.doc.Get(at)
	if absent == nil {
		if err := old.Decode(&items); err != nil {
			return err
		}
	}
	if list != nil {
		if err := json.Unmarshal(list, &added); err != nil {
			return err
		}
	}
	first := slices.IndexFunc(items, ours)
	if first < 0 && added == nil {
		return nil
	}
	if items = slices.DeleteFunc(items, ours); first < 0 {
		first = len(items)
	}
	if items = slices.Insert(items, first, added...); len(items) == 0 {
		return s.doc.Delete(at)
	}
	return s.doc.Set(at, items)
}

// intoCRD writes the schema into each version of a CRD that has the parent of the field, or only into one.
func (s schemaIn) intoCRD(only string, path yamlpath.Path, schema json.RawMessage) error {
	list, err := s.doc.Get("spec.versions")
	var versions []struct{ Name string }
	if err == nil {
		err = list.Decode(&versions)
	}
	if err != nil {
		return err
	}
	var missing error = &errtypes.Finding{Reason: errtypes.NotFound, Field: list.Field, Position: list.Position, Message: "the CRD has no such version"}
	for i, version := range versions {
		if only != "" && only != version.Name {
			continue
		}
		at, err := s.field(fmt.Sprintf("spec.versions[%d].schema.openAPIV3Schema", i), path)
		switch {
		case errors.Is(err, errtypes.NotFound) && missing != nil:
			missing = err
		case errors.Is(err, errtypes.NotFound):
		case err != nil:
			return err
		default:
			if missing = s.merge(at, schema); missing != nil {
				return missing
			}
		}
	}
	return missing
}
