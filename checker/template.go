package checker

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/template"
	"github.com/clustercfg/clustercfg/source"
)

const unrendered = "it is not rendered yet; check the output of its tool instead"

// A filling says that a document lies in a template or a script.
type filling struct {
	// Template is nil until the text has been read.
	*template.Template
	// text is the one that is to be read in the syntax, or the variant that was made of it.
	text   *source.Text
	syntax template.Syntax
	// guessed says that only the content shows the text to be a template.
	guessed bool
	// forSed says that it has no code, and its name tells no language. Then any word may be a placeholder.
	forSed bool
	// branches is set for a document that is checked in each variant of the template.
	branches *branchedTemplate
	outer    *filling
}

// templated returns d as a text with expressions of that syntax.
func (d *document) templated(syntax template.Syntax) *document {
	marked := *d
	marked.template = &filling{text: d.src, syntax: syntax, outer: d.template}
	return &marked
}

// templateContainer is a text that its container or its name shows to be a template.
func templateContainer() container {
	return container{
		inText: func(r *run, d *document) ([]*document, bool) {
			if f := d.template; f != nil && f.Template == nil && f.text == d.src {
				return r.searchTemplate(d, filling{syntax: f.syntax, outer: f.outer}), true
			}
			name, syntax := templateName(d)
			if syntax == 0 {
				return nil, false
			}
			rendered := *d
			rendered.name = name
			forSed := syntax == guessSyntax(name, d.src) && !hasTemplateCode(d.src.Content())
			return orElse(r.searchTemplate(&rendered, filling{syntax: syntax, forSed: forSed, outer: d.template}), rendered.unreadTemplate()), true
		},
		inMalformed: func(_ *run, d *document) ([]*document, bool) {
			if d.template == nil {
				return nil, false
			}
			d.settleFault()
			if d.format == nil && (d.err == nil || !d.isNamed() || !d.template.guessed) {
				return nil, true
			}
			return []*document{d}, true
		},
	}
}

// unnamedTemplateContainer is a text whose template code keeps its format's reader from it.
func unnamedTemplateContainer() container {
	return container{inText: func(r *run, d *document) ([]*document, bool) {
		if d.template != nil && d.template.guessed && d.template.text == d.src || !needsFilling(d) {
			return nil, false
		}
		return orElse(r.searchTemplate(d, filling{syntax: guessSyntax(d.name, d.src), guessed: true, outer: d.template}), d.unreadTemplate()), true
	}}
}

// templateName returns the name of the output of d and its syntax, which is 0 unless the
// name or the place of d makes it a template.
func templateName(d *document) (string, template.Syntax) {
	stem := strings.TrimSuffix(strings.TrimSuffix(d.name, ".yaml"), ".yml")
	ext := path.Ext(stem)
	switch name := strings.TrimSuffix(stem, ext) + d.name[len(stem):]; strings.ToLower(ext) {
	case ".j2", ".jinja", ".jinja2":
		return name, template.Jinja
	case ".gotmpl":
		return name, template.Go
	case ".tftpl":
		return name, template.Terraform
	case ".erb":
		return name, template.ERB
	case ".tpl", ".tmpl", ".template", ".envsubst", ".sed", ".in":
		return name, guessSyntax(name, d.src)
	}
	if d.template == nil && isInChart(d) {
		return d.name, template.Go
	}
	return d.name, 0
}

func isInChart(d *document) bool {
	text := d.src.Content()
	return strings.Contains("/"+d.name, "/templates/") && containsAny(text, "{{") && containsAny(text, ".Values", ".Release", "{{ include", "{{- include")
}

// guessSyntax returns all that a text may have, since they seldom clash.
func guessSyntax(name string, src *source.Text) template.Syntax {
	syntax := template.Terraform | template.ERB | template.Go
	if containsAny(src.Content(), "{% ", "{%-", "{%if", "{%for", "{# ") {
		syntax = syntax&^template.Go | template.Jinja
	}
	if !template.IsScript(name, src.Content()) { // Its variables are its own.
		syntax |= template.Envsubst
	}
	return syntax
}

var (
	templateCode      = lazy.Regexp(`^(?:\{\{|\{[%#][ -]|[$%]\{|\$[A-Z_(]|<%|[@%]\w+[@%]|<[A-Z]\w+>)`)
	templateStatement = lazy.Regexp(`(\{\{|\{%|%\{|<%)[-~]? *(if|for|range|with|unless|\S+\.each)\b`)
)

// hasTemplateCode tries the pattern only where it can start, which is far faster.
func hasTemplateCode(text []byte) bool {
	const longest = 100
	for i, c := range text {
		if (c == '{' || c == '$' || c == '%' || c == '<' || c == '@') && templateCode().Match(text[i:min(i+longest, len(text))]) {
			return true
		}
	}
	return false
}

// needsFilling reports whether d has template code that its reader cannot pass over.
func needsFilling(d *document) bool {
	text := d.src.Content()
	if !containsAny(text, "{{", "$", "%", "@", "<", "{#") || !d.isNamed() && d.presumed == nil && !isNamedLikeOurs(d.name) && !allMarks().in(text) {
		return false
	}
	switch {
	case template.IsTOML(d.name, text):
		return hasTemplateCode(text)
	case isCorefile(d):
		return templateStatement().Match(text)
	case !d.isMeantAsYAML() && (!d.startsAsYAML() || d.apparentFormat() == nil):
		return false
	}
	return slices.ContainsFunc(split(d.src), func(p part) bool {
		text := p.src.Content()
		if isManifest(text) && !allMarks().in(text) || !hasTemplateCode(text) {
			return false
		}
		p.parse()
		return p.err != nil && !errors.Is(p.err, errtypes.TooLarge)
	})
}

// searchTemplate returns the documents that the template d writes.
func (r *run) searchTemplate(d *document, f filling) []*document {
	var err error
	if f.Template, err = template.Read(d.src, f.syntax, d.name); err != nil {
		return d.unreadTemplate(errtypes.FindingsOf(err)...)
	}
	if f.HasBranches() {
		return r.searchBranches(d, f)
	}
	variants := f.Variants()
	if len(variants) == 0 {
		return d.unreadTemplate()
	}
	return r.searchVariant(d, f, variants[0])
}

// searchVariant returns the documents in a variant of the template d.
func (r *run) searchVariant(d *document, f filling, v *template.Variant) []*document {
	filled := d.part(v.Text)
	f.text = v.Text
	filled.whole, filled.template, filled.open = v.Text, &f, d.open || f.Open
	found := r.search(filled)
	for i, inner := range found {
		// What rules admit, or whom a certificate names, cannot be told from a part.
		needsAll := inner.format != nil && slices.Contains([]Format{Firewall, SecurityGroups, Certificate}, inner.format.name)
		if needsAll && inner.isRead() && (f.Open || template.Filler().Match(inner.src.Content())) {
			found[i] = inner.notRead(inner.format, "a template", d.howToRender())[0]
		}
	}
	return found
}

// unreadTemplate lists d as not read, if it is plainly a template of a known format.
func (d *document) unreadTemplate(faults ...errtypes.Finding) []*document {
	f := cmp.Or(formatOwning(d.name), d.apparentFormat(), formatWhere(func(f *format) bool { return f.isText != nil && f.isText(d) }))
	if f == nil || isProseOrCode(d.name) || template.IsScript(d.name, d.src.Content()) {
		return nil
	}
	return d.notRead(f, "a template", d.howToRender(faults...))
}

// howToRender is the cause to give for what was not read, with the first fault that was met.
func (d *document) howToRender(faults ...errtypes.Finding) string {
	why := unrendered
	if isInChart(d.part(d.file.src)) {
		why = `it is not rendered yet; check the output of "helm template" instead`
	}
	if len(faults) > 0 {
		why += " (as it stands: " + faults[0].Message + ")"
	}
	return why
}

// templatesBesideOutput returns the templates whose folder also has what they render, as
// k.yaml.j2 or k.tmpl beside k.yaml. In one group, the two would seem to be two clusters.
func templatesBesideOutput(documents []*document) map[*file]bool {
	type output struct {
		stem   string
		format *format
	}
	outputOf := func(d *document) output {
		return output{strings.TrimSuffix(d.name, path.Ext(d.name)), d.format}
	}
	plain, beside := map[output]bool{}, map[*file]bool{}
	for _, d := range documents {
		if d.isFile() && d.template == nil {
			plain[outputOf(d)] = true
		}
	}
	for _, d := range documents {
		if d.isFile() && d.name != d.file.path && plain[outputOf(d)] {
			beside[d.file] = true
		}
	}
	return beside
}
