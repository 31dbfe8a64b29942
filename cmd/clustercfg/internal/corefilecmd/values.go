package corefilecmd

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// parseValues reads one mapping of YAML or JSON.
func parseValues(file *source.Text) (map[string]any, error) {
	stream, err := yamltree.Parse(file, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	var values map[string]any
	for _, doc := range stream.Documents() {
		if doc.Node().Kind() == yamltree.KindNull {
			continue
		}
		if values != nil {
			return nil, doc.Finding(errtypes.Ambiguous, "there is more than one document of values", "merge them")
		}
		if err := doc.Expect(yamltree.KindMapping); err != nil {
			return nil, err
		}
		if duplicates := doc.Duplicates(); len(duplicates) > 0 {
			return nil, &duplicates[0]
		}
		values = mappingOf(doc.Node())
	}
	return values, misreadScalars(file).Err()
}

// mergeValues lays over on top of values, as Helm does: mappings are merged key
// by key, and any other value, a list or null included, replaces the old one.
func mergeValues(values, over map[string]any) {
	for key, value := range over {
		inner, isMapping := value.(map[string]any)
		if old, wasMapping := values[key].(map[string]any); isMapping && wasMapping {
			mergeValues(old, inner)
		} else {
			values[key] = value
		}
	}
}

func mappingOf(n *yamltree.Node) map[string]any {
	mapping := map[string]any{}
	for key, value := range n.Fields() {
		mapping[key] = valueOf(value)
	}
	return mapping
}

// valueOf makes a whole number an int, which a template can compare with its own.
func valueOf(n *yamltree.Node) any {
	switch n.Kind() {
	case yamltree.KindNull:
		return nil
	case yamltree.KindMapping:
		return mappingOf(n)
	case yamltree.KindSequence:
		var items []any
		for _, item := range n.Items() {
			items = append(items, valueOf(item))
		}
		return items
	case yamltree.KindBool:
		return n.Text() == "true"
	case yamltree.KindString:
		return n.Text()
	default:
		if whole, err := strconv.Atoi(n.Text()); err == nil {
			return whole
		}
		return n.Text()
	}
}

// misreadScalars reports the keys and values that would print as other than they
// are written: no as false, 0123 as 83 and 1.30 as 1.3. Only their writer knows
// which was meant. The file has been parsed once, so it is within the limits.
func misreadScalars(file *source.Text) errtypes.Findings {
	var findings errtypes.Findings
	var walk func(n *yaml.Node)
	walk = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.Style == 0 && !printsAsWritten(n) {
			findings = append(findings, errtypes.Finding{
				Reason: errtypes.Ambiguous, Position: file.At(n.Line, n.Column),
				Message: "YAML reads this as a boolean or a number, which would not print as it is written",
				Hint:    "put it in quotes, or write true, false or a plain decimal number",
			})
		}
		for _, child := range n.Content {
			walk(child)
		}
	}
	for decoder := yaml.NewDecoder(file.Reader()); ; {
		var doc yaml.Node
		if decoder.Decode(&doc) != nil {
			return findings
		}
		walk(&doc)
	}
}

func printsAsWritten(n *yaml.Node) bool {
	switch n.ShortTag() {
	case "!!int":
		whole, err := strconv.Atoi(n.Value)
		return err == nil && strconv.Itoa(whole) == n.Value
	case "!!float":
		number, err := strconv.ParseFloat(n.Value, 64)
		return err == nil && strconv.FormatFloat(number, 'f', -1, 64) == n.Value
	}
	return !slices.Contains(strings.Fields("y Y yes Yes YES n N no No NO on On ON off Off OFF"), n.Value)
}
