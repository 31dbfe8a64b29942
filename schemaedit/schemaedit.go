// Package schemaedit puts the schema of a [duration.Rule] or an [objref.Rule] into a
// CustomResourceDefinition or into a chart's values.schema.json.
//
// The field keeps its description, its default and the CEL rules of others. What an earlier
// call wrote is replaced, so a repeat changes nothing. The rest of the file keeps its text.
package schemaedit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/yamledit"
)

// A Field says where a schema goes.
type Field struct {
	// Path leads to the field in the custom resource or in the values, such as
	// "spec.timeout" or "spec.steps[*].timeout".
	Path string
	// CRD is the name of the CustomResourceDefinition, if the file has several.
	CRD string
	// Version is the one version of the CRD to change. The default is each that has the
	// field's parent.
	Version string
}

// Validate returns an error unless Path can lead to a field of a schema.
func (f Field) Validate() error {
	_, err := f.path()
	return err
}

func (f Field) path() (yamlpath.Path, error) {
	path, err := yamlpath.Parse(f.Path)
	choosesItem := func(s yamlpath.Step) bool { return s.Kind != yamlpath.Key && s.Kind != yamlpath.Every }
	if err != nil || len(path) == 0 || slices.ContainsFunc(path, choosesItem) {
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Message: "needs the path of a field, such as spec.timeout or spec.steps[*].timeout", Field: "path"}
	}
	return path, nil
}

// SetDuration gives a field the schema of the rule. f holds a CRD or a chart's schema.
func SetDuration(f *yamledit.File, field Field, rule duration.Rule) error {
	isObject := func(d *yamledit.Document) bool { return schemaIn{doc: d}.has(".", "kind") }
	if !slices.ContainsFunc(f.Documents(), isObject) {
		return setInChart(f, field, rule.JSONSchema())
	}
	return setInCRD(f, field, rule.CRDSchema(), func(rule, message string) bool {
		return strings.Contains(rule, "duration(self) >=") && strings.HasPrefix(message, "must be a duration ")
	})
}

// SetReference gives a field the schema of the rule. f holds a CRD.
func SetReference(f *yamledit.File, field Field, rule objref.Rule) error {
	schema, err := rule.CRDSchema()
	if err != nil {
		return err
	}
	return setInCRD(f, field, schema, func(_, message string) bool {
		return strings.HasPrefix(message, "the kind must be one of ") ||
			slices.Contains([]string{"the group is immutable", "the kind is immutable", "the name is immutable"}, message)
	})
}

func setInChart(f *yamledit.File, field Field, schema json.RawMessage) error {
	return edit(f, yamledit.Selector{}, field, func(doc *yamledit.Document, path yamlpath.Path) error {
		s := schemaIn{doc: doc}
		at, err := s.field(".", path)
		if err != nil {
			return err
		}
		return s.merge(at, schema)
	})
}

// setInCRD takes a function that recognises the CEL rules of an earlier call.
func setInCRD(f *yamledit.File, field Field, schema json.RawMessage, ours func(rule, message string) bool) error {
	return edit(f, yamledit.Selector{Kind: "CustomResourceDefinition", Name: field.CRD}, field, func(doc *yamledit.Document, path yamlpath.Path) error {
		return schemaIn{doc, ours, true}.intoCRD(field.Version, path, schema)
	})
}

func edit(f *yamledit.File, selector yamledit.Selector, field Field, change func(*yamledit.Document, yamlpath.Path) error) error {
	path, err := field.path()
	if err != nil {
		return err
	}
	doc, err := f.Document(selector)
	if err != nil {
		return err
	}
	// Whether an empty file may be edited is for the caller's own edit to say.
	_, err = f.Edit(yamledit.EditOptions{Create: true}, func(*yamledit.File) error { return change(doc, path) })
	return err
}
