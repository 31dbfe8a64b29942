package corefile

import (
	"cmp"
	"text/template"

	"github.com/clustercfg/clustercfg/corefile/internal/safetmpl"
	"github.com/clustercfg/clustercfg/source"
)

// A Template is a text/template for a Corefile. As html/template does for HTML,
// it keeps the data from changing the structure of the output. The template's own
// text is trusted. A Template is safe for concurrent use.
//
// A value becomes one word, or a part of one, and is quoted if need be. A slice
// becomes one word for each element. White space around a value, and around what
// a nested template prints, is trimmed. An empty value, a missing key and a line
// break inside a value are errors that name the place. No value can add a line, a
// brace or a comment.
//
// These functions are available, in addition to those of text/template:
//
//	split LIST          the items of "a,b", of "a b" or of a slice
//	first LIST          the first of those items
//	ipv4 LIST           the IPv4 addresses among them
//	ipv6 LIST           the IPv6 addresses among them
//	hostPort HOST PORT  host:port, with an IPv6 address in brackets
//	include NAME DATA   what a nested template prints, as one value
//
// So are these functions of Sprig, the library that Helm charts use: default,
// coalesce, ternary, empty, required, list, has, hasKey, split (with two arguments),
// splitList, join, replace, toString, quote, int, lower, upper, trim, trimPrefix,
// trimSuffix, contains, hasPrefix and hasSuffix. If the separator of join or the
// replacement of replace is a space, the result is a list, so that each item becomes
// a word. There is no indent or toYaml, since a value cannot add lines.
//
// Unlike those of text/template, print and printf return an error for nil, an
// empty string, a list, or a format that does not match its arguments.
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
	// Funcs adds functions, or replaces those listed for [Template]. Their results
	// are trimmed and quoted like any other value.
	Funcs template.FuncMap
	// Helm says that the template comes from a Helm chart. The data is then at
	// .Values, and a missing key is nil, so that if and default can test it. Printing
	// nil is still an error. So is printing an empty string, unless the action has ""
	// in it, as {{ default "" .Values.x }} does. A nested template may print nothing.
	Helm bool
}

// ParseTemplate parses the text of a template. See [Template] for its functions.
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

// Render fills in the template, parses the result and checks it. The position of
// an error is a line of the template, also if [File.Check] found the error in the
// result. Warnings are not returned: call Check on the result to get them.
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
