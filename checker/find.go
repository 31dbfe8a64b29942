package checker

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// find returns the documents of a file.
func (r *run) find(f *file) []*document {
	whole := wholeFile(f)
	whole.presumed = r.presumed[f]
	if f.installedAs != "" { // Its neighbours on the node are not known, so a drop-in is only a part.
		whole.name, whole.open = f.installedAs, strings.Contains(f.installedAs, ".d/")
	}
	switch {
	case !f.named && f.installedAs == "" && f.format == nil && isProseOrCode(f.name): // It can only be a lookalike.
		return nil
	case f.err != nil:
		return r.unreadFile(whole)
	case f.path == "" && isFailedOutput(f.src):
		return whole.failed(f.format, gate.NoContent(f.src, "check that the command before the pipe succeeded"))
	case gate.Empty(f.src) && r.needingContent(whole) != nil:
		return whole.empty(r.needingContent(whole))
	case f.format != nil:
		return r.demand(whole)
	}
	return append(r.search(whole), r.checkListedFields(whole)...)
}

// unreadFile returns the document for a file or folder that could not be read. That
// is an error if it was named or is plainly a cluster's config.
func (r *run) unreadFile(d *document) []*document {
	format := cmp.Or(d.file.format, formatOwning(d.name), d.apparentFormat())
	if format != nil || d.file.named {
		return d.failed(format, d.file.err)
	}
	return d.notRead(nil, "a file or folder", errtypes.FindingsOf(d.file.err)[0].Message)
}

// demand returns the documents of a file that must have or hold a format.
func (r *run) demand(whole *document) []*document {
	f, key, target := whole.file.format, whole.file.key, whole
	if key != "" {
		entry, err := manifest.Entry(whole.src, key)
		if err != nil {
			return whole.failed(f, err)
		}
		target = whole.holding(entry, key)
	}
	if f.name == Fields { // It may be any YAML.
		return []*document{target.as(f)}
	}
	wanted := func(d *document) bool {
		return d.unread == nil && d.format != nil && f.accepts(d.format) &&
			(key == "" || d.outer != nil && d.name == key)
	}
	found := r.search(whole)
	if slices.ContainsFunc(found, wanted) {
		return where(found, func(d *document) bool { return wanted(d) || d.isContext() || d.err != nil && d.format == nil })
	}
	if f.isObject == nil || f.ownsFile {
		return append(where(found, (*document).isContext), target.as(f)) // Its reader says why, if it is something else.
	}
	if broken := where(found, func(d *document) bool { return d.err != nil }); broken != nil {
		return broken
	}
	wrong := input.WrongKind.Finding("the input holds no "+f.noun, "")
	wrong.Position = target.src.At(0, 0)
	return target.failed(f, wrong)
}

// accepts reports whether a caller who asks for f gets a document of the other format.
func (f *format) accepts(other *format) bool {
	return other == f || slices.Contains(f.standsFor, other.name)
}

// search returns the documents that d is or holds.
func (r *run) search(d *document) []*document {
	if d.isObject() {
		return r.searchObject(d)
	}
	if d.outer != nil {
		if err := r.enter(d); err != nil {
			return d.failed(nil, err)
		}
	}
	if err := d.tooLarge(); err != nil {
		found, taken := searchLargeStream(r, d)
		if !taken {
			return d.failed(d.apparentFormat(), err)
		}
		return found
	}
	for _, c := range containers() {
		if c.inText == nil {
			continue
		}
		if found, taken := c.inText(r, d); taken {
			return found
		}
	}
	if f := formatWhere(func(f *format) bool { return f.isText != nil && f.isText(d) }); f != nil {
		return r.hold([]*document{d.as(f)}, d.src, valuesOfText(d.src.Content()))
	}
	return r.searchYAML(d)
}

func (r *run) searchObject(d *document) (found []*document) {
	f := formatOfObject(d.object.Node())
	if isEncrypted(d.object.Node()) {
		if f == nil || f.name == "" {
			f = d.apparentFormat()
		}
		if f == nil {
			return nil
		}
		return d.notRead(f, "a document", encrypted)
	}
	if f != nil {
		d = d.as(f)
		found = append(found, d)
	}
	for _, c := range containers() {
		if c.inObject != nil {
			found = append(found, c.inObject(r, d)...)
		}
	}
	return found
}

func (r *run) searchYAML(d *document) (found []*document) {
	if !d.isWorthParsing() {
		return nil
	}
	// Each part is parsed alone, but all stay in memory, so the limit is on their sum.
	if yamltree.TooManyValues(d.src) {
		_, err := yamltree.Parse(d.src, yamltree.Options{Manifest: true})
		return r.searchMalformed(d, nil, err)
	}
	parts, all := split(d.src), d.isParsedWhole()
	for i := range parts {
		if all || allMarks().in(parts[i].src.Content()) {
			parts[i].parse()
		}
	}
	for _, p := range joinOwned(d.src, parts) {
		switch part := d.part(p.src); {
		case p.err != nil:
			found = append(found, r.searchMalformed(part, p.format, p.err)...)
		case p.joined:
			found = append(found, r.hold([]*document{part.as(p.format)}, p.src, p.values)...)
		case p.stream != nil:
			for _, object := range p.stream.Documents() {
				found = append(found, r.hold(r.search(part.at(object)), p.src, p.values)...)
			}
		}
	}
	return found
}

// searchMalformed is for YAML that does not parse. That is an error if it was named,
// or is plainly a cluster's config. f is its format, if that is known.
func (r *run) searchMalformed(d *document, f *format, err error) []*document {
	if f == nil && (d.isMeantAsYAML() || d.startsAsYAML() && !isProseOrCode(d.name)) {
		f = d.apparentFormat()
	}
	if f == nil && !d.isMeantAsYAML() {
		return nil
	}
	d = d.failed(f, err)[0]
	for _, c := range containers() {
		if c.inMalformed == nil {
			continue
		}
		if found, taken := c.inMalformed(r, d); taken {
			return found
		}
	}
	if f != nil || d.isNamed() {
		return []*document{d}
	}
	if formatWhere(func(f *format) bool { return f.name != "" && f.hasMarkIn(d.src.Content()) }) == nil && d.file.listedFields(d.src.Content()) == nil {
		return nil // Other programs' files have the marks of containers too.
	}
	fault := errtypes.FindingsOf(d.err)[0]
	why := "it is not well-formed YAML or JSON, so its format is not known (" + cmp.Or(fault.Hint, fault.Message) + ")"
	if errors.Is(d.err, errtypes.TooLarge) || errors.Is(d.err, errtypes.TooDeep) {
		why = fault.Message
	}
	d.err = nil
	found := d.notRead(nil, "a document", why)
	found[0].unread.Position = fault.Position
	return found
}

// isParsedWhole reports whether d is known to matter, so that all of it must be well formed.
func (d *document) isParsedWhole() bool { return d.presumed != nil || d.isNamed() && d.isMeantAsYAML() }

// isWorthParsing reports whether d is known to matter, or bears the mark of a format.
func (d *document) isWorthParsing() bool { return d.isParsedWhole() || allMarks().in(d.src.Content()) }

// isNamed reports whether d is the own text of a file or stream that the caller named.
func (d *document) isNamed() bool { return d.file.named && d.outer == nil }

// isMeantAsYAML goes by the name, or by a Markdown fence at the start. What the caller
// has named also counts if it starts like YAML and has a mark.
func (d *document) isMeantAsYAML() bool {
	text := d.src.Content()
	return hasYAMLName(d.name) || d.presumed != nil || d.outer == nil && d.file.path == "" ||
		formatOwning(d.name) != nil && formatOwning(d.name).hasMarkIn(text) ||
		!isProseOrCode(d.name) && (strings.HasPrefix(firstLine(text), "```") || d.isNamed() && d.startsAsYAML()) && allMarks().in(text)
}

// startsAsYAML tells a config from a script or a README that quotes one.
func (d *document) startsAsYAML() bool {
	first := strings.Trim(firstWord(d.src.Content()), `"'`)
	isScript := strings.HasPrefix(string(d.src.Content()[:min(2, len(d.src.Content()))]), "#!")
	return !isScript && (strings.Contains(first, ":") || strings.HasPrefix(first, "{") || first == "<<<<<<<")
}

// apparentFormat returns the format that d plainly has, without parsing it, or nil.
func (d *document) apparentFormat() *format {
	text := d.src.Content()
	if f := cmp.Or(d.presumed, formatWhere(func(f *format) bool { return f.hasHeadersIn(text) })); f != nil {
		return f
	}
	if f := formatOwning(d.name); f != nil && f.hasMarkIn(text) {
		return f
	}
	return nil
}
