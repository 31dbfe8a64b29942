package corefilecmd

import (
	"slices"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/source"
)

// helmPattern matches a use of .Values, but not a mention of it in a # comment.
var helmPattern = lazy.Regexp(`(?m)^[^#\n]*[\s($[{]\.Values\b`)

func (r *renderFlags) renderTemplate(cmd *cobra.Command) (*corefile.File, error) {
	opts := corefile.ParseTemplateOptions{Name: cmdkit.Name(r.template)}
	switch {
	case len(slices.DeleteFunc(append([]string{r.template}, r.values...), func(path string) bool { return path != cmdkit.Stdin })) > 1:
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
	files := make([]*source.Text, len(r.values))
	for i, path := range r.values {
		if files[i], err = cmdkit.Open(cmd, path); err != nil {
			return nil, err
		}
	}
	values, err := corefile.LoadValues(files...)
	if err != nil {
		return nil, err
	}
	_, isOwnKey := values["Values"]
	opts.Helm = !isOwnKey && helmPattern().Match(text.Content())
	tmpl, err := corefile.ParseTemplate(string(text.Content()), opts)
	if err != nil {
		return nil, err
	}
	return tmpl.Render(values, r.opts)
}
