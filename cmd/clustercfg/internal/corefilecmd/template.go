package corefilecmd

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/internal/source"
)

func (r *renderFlags) renderTemplate(cmd *cobra.Command) (*corefile.File, error) {
	opts := corefile.ParseTemplateOptions{Name: cmdkit.Name(r.template)}
	switch {
	case r.template == "-" && r.values == "-":
		return nil, cmdkit.Usagef("only one of --template and --values can be standard input")
	case len(r.delimiters) == 2:
		opts.LeftDelim, opts.RightDelim = r.delimiters[0], r.delimiters[1]
	case len(r.delimiters) > 0:
		return nil, cmdkit.Usagef("--delims takes LEFT,RIGHT, such as '[[,]]'")
	}
	text, err := cmdkit.Open(cmd, r.template)
	if err != nil {
		return nil, err
	}
	file := new(source.Source)
	if r.values != "" {
		if file, err = cmdkit.Open(cmd, r.values); err != nil {
			return nil, err
		}
	}
	values, err := parseValues(file)
	if err != nil {
		return nil, err
	}
	tmpl, err := corefile.ParseTemplate(string(text.Text()), opts)
	if err != nil {
		return nil, err
	}
	return tmpl.Render(values, r.opts)
}
