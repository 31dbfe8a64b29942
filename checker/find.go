package checker

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A document is a part of a file that has one format.
type document struct {
	format   *format
	file     *file
	src      *source.Text
	position errtypes.Position
	object   yamltree.Place // if the format's isObject recognised it
	err      error          // why it could not be parsed, if it could not

	// holder is the ConfigMap that has the document under key, or nil.
	holder *document
	key    string
	// k3s says that the path, the settings or the other files of its node show a
	// whole file to be a config of k3s or RKE2.
	k3s bool
}

// base returns the name that the document has as a file.
func (d *document) base() string {
	if d.holder != nil {
		return d.key
	}
	return path.Base(d.file.name)
}

func (d *document) as(f *format, src *source.Text) *document {
	return &document{format: f, file: d.file, src: src, position: src.Position(0), holder: d.holder, key: d.key}
}

// find adds the documents of a file to the run.
func (r *run) find(f *file) {
	whole := &document{file: f, src: f.src, k3s: r.presumesK3s(f)}
	switch {
	case f.format != "":
		r.documents = append(r.documents, r.demanded(whole, formatNamed(f.format))...)
	case f.path == "" && f.src.Blank() != nil:
		empty := errtypes.FindingsOf(f.src.Blank())[0]
		empty.Hint = "check that the command before the pipe succeeded"
		r.report.Findings = append(r.report.Findings, empty)
	case isTemplate(f) && isOthersConfig(f, whole.k3s):
	case isTemplate(f):
		r.skip(f.src.At(0, 0), "a template", unrendered)
	case standIn(f) != "":
		r.skip(f.src.At(0, 0), "a file", standIn(f))
	case nftJSON().Match(f.src.Content()):
		r.skip(f.src.At(0, 0), "a host firewall", "it is nft's JSON; give the output of nft list ruleset, without --json")
	default:
		r.documents = append(r.documents, r.documentsIn(whole)...)
		r.checkListedFields(whole)
	}
}

// demanded returns the documents of a file that must have the format f, or hold
// it in a ConfigMap.
func (r *run) demanded(whole *document, f *format) []*document {
	byObject := f.isObject != nil && !f.ownsFile
	found := where(r.documentsIn(whole), func(d *document) bool {
		return d.format.name == "" || d.format == f && (d.holder != nil || byObject)
	})
	if r.refused == whole.file || slices.ContainsFunc(found, func(d *document) bool { return d.format == f }) {
		return found
	}
	d := whole.as(f, whole.src) // Its reader says why, if it is something else.
	if byObject {
		d.err = &errtypes.Finding{Reason: errtypes.WrongKind, Rule: input.WrongKind.Rule, Position: whole.src.At(0, 0), Message: "the input holds no " + f.noun}
	}
	return []*document{d}
}

// documentsIn returns the documents in a whole file, or in a value of a ConfigMap.
func (r *run) documentsIn(whole *document) []*document {
	if f := formatWhere(func(f *format) bool { return f.isText != nil && f.isText(whole) }); f != nil {
		if !r.hold(whole, whole.src, valuesOfText(whole.src.Content())) {
			return nil
		}
		return []*document{whole.as(f, whole.src)}
	}
	// Each part is parsed alone, but all stay in memory, so the limit is on their sum.
	if text := whole.src.Content(); yamltree.TooManyValues(whole.src) && (bytes.Contains(text, []byte("\n---")) || bytes.Contains(text, []byte("\r---"))) {
		if allMarks().in(text) {
			r.skip(whole.src.At(0, 0), "a file", "its documents have too many values together; split it into several files")
		}
		return nil
	}
	parts := split(whole.src)
	for i := range parts {
		if p := &parts[i]; allMarks().in(p.src.Content()) {
			if p.read(whole); p.documents != nil && !r.hold(whole, p.src, p.values) {
				return nil
			}
		}
	}
	joinOwned(whole, parts)

	var found []*document
	for _, p := range parts {
		switch {
		case p.err == nil:
		case p.documents != nil:
			if p.documents[0].err = faultBesidePlaceholders(p.src, p.err); p.documents[0].err == nil {
				r.skip(p.src.Position(0), "a template", unrendered)
				continue
			}
		case whole.file.path == "":
			r.skipMalformed(p.err)
		case whole.isMeantAsYAML():
			r.skipMalformed(faultBesidePlaceholders(p.src, p.err))
		}
		for _, d := range p.documents {
			if found = append(found, d); d.err == nil && d.format.name == "" && isConfigMap(d.object.Node()) {
				found = append(found, r.documentsHeldBy(d)...)
			}
		}
	}
	return found
}

// isMeantAsYAML goes by the name, or by a Markdown fence at the start.
func (d *document) isMeantAsYAML() bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(d.base())) || isNamedLikeOurs(d.base()) ||
		strings.HasPrefix(firstLine(d.src.Content()), "```")
}

// skipMalformed lists a document that may be a cluster's, but is too broken to tell.
// It does nothing if err is nil.
func (r *run) skipMalformed(err error) {
	for _, f := range errtypes.FindingsOf(err) {
		r.skip(f.Position, "a document", "it is not well-formed YAML or JSON, so its format is not known ("+cmp.Or(f.Hint, f.Message)+")")
	}
}

func (r *run) documentsHeldBy(configMap *document) []*document {
	if configMap.holder != nil && configMap.holder.holder != nil {
		return nil // Add-ons are shipped as manifests in a ConfigMap, but nothing nests deeper.
	}
	var found []*document
	for key, value := range configMap.object.Node().Get("data").Fields() {
		if value.Kind() != yamltree.KindString {
			continue
		}
		at := configMap.object.Key("data", key)
		src, err := at.Nested()
		if err != nil {
			continue
		}
		if held := r.documentsIn(&document{file: configMap.file, src: src, holder: configMap, key: key}); held != nil {
			found = append(found, held...)
			r.report.Findings = append(r.report.Findings, errtypes.FindingsOf(at.Unique())...) // The last use of a key hides the others.
		}
	}
	return found
}

// A part is the text between two document separators. Each is parsed alone, so
// that a malformed one does not hide the others.
type part struct {
	src        *source.Text
	start, end int
	parsed     bool
	err        error
	documents  []*document
	values     int
}

func split(src *source.Text) []part {
	text := src.Content()
	var parts []part
	start := 0
	for at := 1; at < len(text); at += 3 {
		i := bytes.Index(text[at:], []byte("---"))
		if i < 0 {
			break
		}
		at += i
		if strings.IndexByte("\r\n", text[at-1]) >= 0 && (at+3 == len(text) || strings.IndexByte(" \t\r\n", text[at+3]) >= 0) {
			parts, start = append(parts, part{src: src.Slice(start, at), start: start, end: at}), at
		}
	}
	if start == 0 {
		return []part{{src: src, end: len(text)}}
	}
	return append(parts, part{src: src.Slice(start, len(text)), start: start, end: len(text)})
}

func (p *part) read(whole *document) {
	p.parsed = true
	stream, err := yamltree.Parse(p.src, yamltree.Options{Manifest: true})
	if p.err = err; err != nil {
		if strings.HasPrefix(firstLine(p.src.Content()), "%YAML") { // It needs the document after it, which does not need it.
			p.err = nil
		}
		if f := formatWhere(p.hasHeadersOf); f != nil {
			p.blame(whole, f)
		}
		return
	}
	for object := range manifest.Objects(stream) {
		p.values += valuesOf(object.Node())
		if object.Node().Get("sops") != nil { // Its values are encrypted.
			continue
		}
		f := formatWhere(func(f *format) bool { return f.isObject != nil && f.isObject(object.Node()) })
		if f != nil && (!f.ownsFile || object.Path() == "") {
			d := whole.as(f, p.src)
			d.object, d.position = object, object.Position()
			p.documents = append(p.documents, d)
		}
	}
}

// blame makes a part that is not well formed a broken document of format f.
func (p *part) blame(whole *document, f *format) {
	d := whole.as(f, p.src)
	d.err, p.documents = p.err, []*document{d}
}

func (p *part) hasHeadersOf(f *format) bool {
	// A script or a README without a telling name may quote a whole config.
	first := strings.Trim(firstWord(p.src.Content()), `"'`)
	if bytes.HasPrefix(p.src.Content(), []byte("#!")) || !strings.Contains(first, ":") && !strings.HasPrefix(first, "{") {
		return false
	}
	return f.headers != nil && !slices.ContainsFunc(f.headers, func(pattern string) bool { return !regexp.MustCompile(pattern).Match(p.src.Content()) })
}

// joinOwned handles a format whose reader takes a whole file. If the parts hold
// no manifest and all are well formed, they become one document. Otherwise each
// run of that format's parts does.
func joinOwned(whole *document, parts []part) {
	i := slices.IndexFunc(parts, func(p part) bool { return p.documents != nil && p.documents[0].format.ownsFile })
	if i < 0 {
		return
	}
	owner := parts[i].documents[0].format
	owned := func(p part) bool {
		return p.err == nil && p.documents != nil &&
			(p.documents[0].format == owner || owner.absorbs != "" && p.documents[0].format.name == owner.absorbs)
	}
	if !slices.ContainsFunc(parts, func(p part) bool { return !owned(p) && isManifest(p.src.Content()) }) {
		sound := true
		for i := range parts {
			if !parts[i].parsed {
				parts[i].read(whole)
			}
			if parts[i].err != nil {
				parts[i].blame(whole, owner)
				sound = false
			}
		}
		if sound {
			clear(parts)
			parts[0].documents = []*document{whole.as(owner, whole.src)}
			return
		}
	}
	for first := 0; first < len(parts); first++ {
		last := first
		for ; last < len(parts) && owned(parts[last]); last++ {
			parts[last].documents = nil
		}
		if last > first {
			parts[first].documents = []*document{whole.as(owner, whole.src.Slice(parts[first].start, parts[last-1].end))}
			first = last
		}
	}
}

func isManifest(text []byte) bool {
	return bytes.Contains(text, []byte("\nmetadata:")) || bytes.Contains(text, []byte(`"metadata":`))
}

// lines yields the lines of text that are neither blank nor comments, trimmed.
func lines(text []byte) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for len(text) > 0 {
			end := bytes.IndexAny(text, "\r\n")
			if end < 0 {
				end = len(text) - 1
			}
			line := bytes.TrimSpace(text[:end+1])
			if text = text[end+1:]; len(line) > 0 && line[0] != '#' && !yield(string(line)) {
				return
			}
		}
	}
}

func firstLine(text []byte) string {
	for line := range lines(text) {
		if !strings.HasPrefix(line, "---") || strings.HasPrefix(line, "----") {
			return line
		}
	}
	return ""
}

func firstWord(text []byte) string {
	word, _, _ := strings.Cut(firstLine(text), " ")
	return word
}
