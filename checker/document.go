package checker

import (
	"cmp"
	"path"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A document is a file or a part of one. It is searched, and gets a format if a row
// of the table recognises it.
type document struct {
	file *file
	// src maps positions and fixes outward to the file.
	src      *source.Text
	position errtypes.Position
	// name is the path that the text has or would have as a file, such as its key in
	// a ConfigMap.
	name string
	// open says that something else will add to it, so that nothing counts as missing.
	open bool
	// template is set if it lies in a template or a script.
	template *filling
	// outer is the text or object that holds the text, or nil for a file's own.
	outer *document
	depth int
	// values counts those of the text in which it was found.
	values int

	// object is set if the document is a YAML document of src, or a mapping in one.
	object yamltree.Place
	// whole is the text whose documents src is one or more of.
	whole *source.Text

	format *format
	// presumed is the format that something other than its content shows it to have.
	presumed *format
	// namedBy is the flag or field that names it as a config file, if one is found.
	namedBy *reference
	// err is the fault that kept it from being read, and unread any other cause.
	err    error
	unread *errtypes.Skip
	// partly names the first thing in it that was not checked.
	partly string
}

func wholeFile(f *file) *document {
	return &document{file: f, src: f.src, whole: f.src, position: f.src.Position(0), name: cmp.Or(f.path, f.name)}
}

// holding returns the document for a text that d holds. It is open if d is.
func (d *document) holding(src *source.Text, name string) *document {
	return &document{file: d.file, src: src, whole: src, position: src.Position(0), name: name, open: d.open, template: d.template, outer: d, depth: d.depth + 1}
}

// part returns the document for a slice of the text of d.
func (d *document) part(src *source.Text) *document {
	part := *d
	part.src, part.position = src, src.Position(0)
	return &part
}

// at returns the document for a mapping in the text of d.
func (d *document) at(object yamltree.Place) *document {
	inner := *d
	inner.object, inner.position, inner.format = object, object.Position(), nil
	return &inner
}

func (d *document) as(f *format) *document {
	found := *d
	found.format = f
	return &found
}

// failed returns d as a document that a fault keeps from being read. f may be nil.
func (d *document) failed(f *format, err error) []*document {
	found := d.as(f)
	found.err = err
	return []*document{found}
}

// notRead returns d as a document that is not read, though it has no known fault.
// f may be nil.
func (d *document) notRead(f *format, what, why string) []*document {
	found := d.as(f)
	found.unread = &errtypes.Skip{Position: d.position, What: what, Why: why}
	if d.outer == nil && d.src == d.file.src && !d.isObject() {
		found.unread.Position = d.src.At(0, 0)
	}
	return []*document{found}
}

func (d *document) isObject() bool { return d.object.Stream() != nil }

func (d *document) isRead() bool { return d.err == nil && d.unread == nil }

// isContext reports whether d only says something about other documents.
func (d *document) isContext() bool { return d.format != nil && d.format.name == "" }

// isDemanded reports whether the caller has asked for the format of d.
func (d *document) isDemanded() bool { return d.file.format != nil }

// isFile reports whether d lies directly in a file of the file system.
func (d *document) isFile() bool { return d.outer == nil && d.file.path != "" }

func (d *document) base() string { return path.Base(d.name) }

// text returns d as a text of its own, for a reader that takes one.
func (d *document) text() (*source.Text, error) {
	if d.isObject() && d.object.Path() != "" {
		return d.object.Detached()
	}
	return d.src, d.tooLarge()
}

// tooLarge returns the refusal of a text that is too large for any reader, or nil.
func (d *document) tooLarge() error {
	if d.src.Size() > limits.MaxBytes {
		return limits.TooLarge("the input", d.src.At(0, 0))
	}
	return nil
}

// load reads d with a format's Load function.
func load[F any](d *document, load func(*source.Text) (*F, error)) (*F, error) {
	src, err := d.text()
	if err != nil {
		return nil, err
	}
	return load(src)
}
