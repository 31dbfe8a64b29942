package corefile

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// LoadValues reads the data for a [Template] from mappings of YAML or JSON. It merges
// them as Helm does: mappings key by key, while any other value in a later text, a list
// or null included, replaces the earlier one.
//
// It refuses a bare scalar that would not print as it is written, such as no, 0123 or
// 1.30, because only its writer knows which was meant.
func LoadValues(texts ...*source.Text) (map[string]any, error) {
	values := map[string]any{}
	for _, text := range texts {
		more, err := loadValues(cmp.Or(text, &source.Text{}))
		if err != nil {
			return nil, err
		}
		mergeValues(values, more)
	}
	return values, nil
}

func loadValues(file *source.Text) (map[string]any, error) {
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
		if err := misread(stream, doc.Node()).Err(); err != nil {
			return nil, err
		}
		values = mappingOf(doc.Node())
	}
	return values, nil
}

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

// misread reports the keys and values in n that would print as other than they are
// written: no as false, 0123 as 83 and 1.30 as 1.3.
func misread(stream *yamltree.Stream, n *yamltree.Node) errtypes.Findings {
	var findings errtypes.Findings
	text := stream.Source().Content()
	compare := func(read string, start, end int) {
		if !strings.EqualFold(read, string(text[start:end])) {
			findings = append(findings, errtypes.Finding{
				Reason: errtypes.Ambiguous, Position: stream.Source().Position(start),
				Message: "YAML reads this as a boolean or a number, which would not print as it is written",
				Hint:    "put it in quotes, or write true, false or a plain decimal number",
			})
		}
	}
	for key, value := range n.Written() {
		at := stream.Extent(value)
		if _, err := strconv.ParseFloat(key, 64); err == nil || key == "true" || key == "false" {
			before := bytes.TrimRight(text[:at.Before], ": \t\"'")
			compare(key, bytes.LastIndexAny(before, " \t\n{,\"'")+1, len(before))
		}
		switch kind := value.Kind(); {
		case at.Alias || kind == yamltree.KindNull || kind == yamltree.KindString:
		case kind == yamltree.KindMapping || kind == yamltree.KindSequence:
			findings = append(findings, misread(stream, value)...)
		default:
			compare(value.Text(), at.Start, at.End)
		}
	}
	return findings
}
