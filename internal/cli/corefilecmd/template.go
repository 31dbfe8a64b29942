package corefilecmd

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/cli/cmdkit"
	"github.com/clustercfg/clustercfg/internal/yamledit"
)

func (r *renderFlags) renderTemplate(cmd *cobra.Command) (*corefile.File, error) {
	opts := corefile.TemplateOptions{Name: cmdkit.Name(r.template)}
	switch {
	case r.template == "-" && r.values == "-":
		return nil, cmdkit.Usagef("only one of --template and --values can be standard input")
	case len(r.delimiters) == 2:
		opts.LeftDelim, opts.RightDelim = r.delimiters[0], r.delimiters[1]
	case len(r.delimiters) > 0:
		return nil, cmdkit.Usagef("--delims takes LEFT,RIGHT, such as '[[,]]'")
	}
	text, err := cmdkit.ReadFile(cmd, r.template)
	if err != nil {
		return nil, err
	}
	var data []byte
	if r.values != "" {
		if data, err = cmdkit.ReadFile(cmd, r.values); err != nil {
			return nil, err
		}
	}
	values, err := parseValues(data)
	if err != nil {
		return nil, cmdkit.InFile(err, r.values)
	}
	tmpl, err := corefile.ParseTemplate(string(text), opts)
	if err != nil {
		return nil, cmdkit.InFile(err, r.template)
	}
	return tmpl.Render(values, r.opts)
}

// parseValues reads one mapping of YAML or JSON.
func parseValues(data []byte) (map[string]any, error) {
	stream, err := yamledit.Parse(data, yamledit.Options{})
	if err != nil {
		return nil, err
	}
	var values map[string]any
	for _, doc := range stream.Documents() {
		if doc.Node().Kind() == yamledit.KindNull {
			continue
		}
		if values != nil {
			return nil, doc.Finding(errtypes.Ambiguous, "there is more than one document of values", "merge them")
		}
		if err := doc.Expect(yamledit.KindMapping); err != nil {
			return nil, err
		}
		if duplicates := doc.Duplicates(); len(duplicates) > 0 {
			return nil, &duplicates[0]
		}
		values = mappingOf(doc.Node())
	}
	return values, nil
}

func mappingOf(n *yamledit.Node) map[string]any {
	mapping := map[string]any{}
	for key, value := range n.Fields() {
		mapping[key] = valueOf(value)
	}
	return mapping
}

// valueOf makes a whole number an int, which a template can compare with its own.
func valueOf(n *yamledit.Node) any {
	switch n.Kind() {
	case yamledit.KindNull:
		return nil
	case yamledit.KindMapping:
		return mappingOf(n)
	case yamledit.KindSequence:
		var items []any
		for _, item := range n.Items() {
			items = append(items, valueOf(item))
		}
		return items
	case yamledit.KindBool:
		return n.Text() == "true"
	case yamledit.KindString:
		return n.Text()
	default:
		if whole, err := strconv.Atoi(n.Text()); err == nil {
			return whole
		}
		return n.Text()
	}
}
