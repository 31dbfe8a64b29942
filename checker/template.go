package checker

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

const unrendered = "it is not rendered yet; check the output of its tool instead"

// templateContainer is the text that a tool has yet to fill in. It is told by its name,
// or by placeholders that keep it from parsing, and is listed as not read.
func templateContainer() container {
	return container{
		inText: func(r *run, d *document) ([]*document, bool) {
			name, ok := renderedName(d)
			if !ok {
				return nil, false
			}
			rendered := *d
			rendered.name = name
			f := cmp.Or(formatOwning(name), rendered.apparentFormat(), formatWhere(func(f *format) bool { return f.isText != nil && f.isText(&rendered) }))
			return r.unreadTemplate(d, f), true
		},
		inMalformed: func(r *run, d *document) ([]*document, bool) {
			if errors.Is(d.err, errtypes.TooLarge) {
				return nil, false
			}
			if d.err = faultBesidePlaceholders(d.src, d.err); d.err != nil {
				return nil, false
			}
			return r.unreadTemplate(d, d.format), true
		},
	}
}

// unreadTemplate lists a template of the format f. If f is nil, it may be of anything,
// and gets only a note.
func (r *run) unreadTemplate(d *document, f *format) []*document {
	found := d.notRead(f, "a template", unrendered)
	if f != nil {
		return found
	}
	if allMarks().in(d.src.Content()) || d.file.listedFields(d.src.Content()) != nil {
		r.out.Skips(*found[0].unread)
	}
	return nil
}

// renderedName reports whether the name or place of d makes it a template, and returns
// the name of its output.
func renderedName(d *document) (string, bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(d.name, ".yaml"), ".yml")
	switch ext := path.Ext(name); ext {
	case ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".template", ".erb", ".sed", ".in":
		return strings.TrimSuffix(name, ext) + d.name[len(name):], true
	}
	text := d.src.Content()
	return d.name, strings.Contains("/"+d.name, "/templates/") && containsAny(text, "{{") && containsAny(text, ".Values", ".Release", "{{ include", "{{- include")
}

var (
	// shapesYAML matches template code that may write lines or leave them out.
	shapesYAML = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(- +)*(\{\{|\$|%\{|<%)|\{%|\{\{-|-\}\}|<%[^=]|(\{\{|\$\{).*(indent|include|template|yaml|Yaml)`)
	})
	// inValue matches template code that stands for a part of one value.
	inValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{.*?\}\}+|[$%]\{([^{}\n]|\{[^{}\n]*\})*\}%?|<%.*?%>`)
	})
)

// faultBesidePlaceholders is for YAML that does not parse. It returns the fault
// that no filling of its placeholders can mend, or nil if they may be the cause.
func faultBesidePlaceholders(src *source.Text, fault error) error {
	for line := range lines(src.Content()) {
		// A value may open in one line and close in another.
		if rest := inValue().ReplaceAllString(line, ""); shapesYAML().MatchString(line) || strings.Contains(rest, "{{") || strings.Contains(rest, "${") {
			return nil
		}
	}
	filled := inValue().ReplaceAllFunc(src.Content(), func(code []byte) []byte { return bytes.Repeat([]byte("x"), len(code)) })
	if bytes.Equal(filled, src.Content()) {
		return fault
	}
	_, err := yamltree.Parse(src.With(filled), yamltree.Options{Manifest: true})
	return err
}
