package corefile

import (
	"cmp"
	"text/template"

	"github.com/clustercfg/clustercfg/corefile/internal/safetmpl"
	"github.com/clustercfg/clustercfg/internal/source"
)

// A Template is a text/template for a Corefile. As html/template does for HTML,
// it makes every interpolation safe: the template's text is trusted, and its
// data is not. It is safe for concurrent use.
//
// A value becomes one word, or a part of one, and is quoted if need be. A slice
// becomes one word for each element. White space around a value, and around what
// a nested template prints, is trimmed. An empty value, a missing key and a line
// break inside a value are errors that name the place. No value can add a line, a
// brace or a comment.
//
// Beside the functions of text/template there are:
//
//	split LIST          the items of "a,b", of "a b" or of a slice
//	first LIST          the first of those items
//	ipv4 LIST           the IPv4 addresses among them
//	ipv6 LIST           the IPv6 addresses among them
//	hostPort HOST PORT  host:port, with an IPv6 address in brackets
//	include NAME DATA   what a nested template prints, as one value
//
// Of Sprig's functions there are default, coalesce, ternary, empty, required,
// list, has, hasKey, split (with two arguments), splitList, join, replace,
// toString, quote, int, lower, upper, trim, trimPrefix, trimSuffix, contains,
// hasPrefix and hasSuffix. To join or replace with a space gives a list, so that
// each item is a word. There is no indent or toYaml, since a value cannot add lines.
//
// Unlike those of text/template, print and printf refuse nil, an empty string,
// a list and a format that does not fit.
//
// To write the actions of CoreDNS's own template plugin, print them as text, as
// in {{"{{ .Name }}"}}, or choose other delimiters.
type Template struct {
	tmpl *safetmpl.Template
}

// ParseTemplateOptions adjust [ParseTemplate].
type ParseTemplateOptions struct {
	// Name is the file name in the positions of errors. The default is "template".
	Name string
	// LeftDelim and RightDelim replace {{ and }}.
	LeftDelim, RightDelim string
	// Funcs adds functions, or replaces those above. Their results are values
	// like any other.
	Funcs template.FuncMap
	// Helm reads a template that comes from a chart. The data is then at .Values,
	// and a missing key is nil, so that if and default can test it. Printing nil
	// is still an error. An empty string may be printed only by an action that
	// holds "" itself, and a nested template may print nothing.
	Helm bool
}

// ParseTemplate reads a template.
func ParseTemplate(text string, opts ParseTemplateOptions) (*Template, error) {
	src, err := source.New(cmp.Or(opts.Name, "template"), []byte(text))
	if err != nil {
		return nil, err
	}
	tmpl, err := safetmpl.Parse(src, safetmpl.Options{Left: opts.LeftDelim, Right: opts.RightDelim, Funcs: opts.Funcs, Helm: opts.Helm})
	if err != nil {
		return nil, err
	}
	return &Template{tmpl}, nil
}

// Render fills in the template, parses the result and checks it. Errors, those
// of [File.Check] included, are placed in the template. For the warnings, call
// Check on the result.
func (t *Template) Render(data any, opts CheckOptions) (*File, error) {
	if t == nil || t.tmpl == nil {
		return checkedText("", opts) // the zero Template is an empty one
	}
	output, err := t.tmpl.Execute(data)
	if err != nil {
		return nil, err
	}
	return checked(output, opts)
}
