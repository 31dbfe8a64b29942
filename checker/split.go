package checker

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A part is the text between two document separators. Each is parsed alone, so
// that a malformed one does not hide the others.
type part struct {
	src        *source.Text
	start, end int

	stream *yamltree.Stream // nil if it was not parsed, or err is set
	err    error
	values int
	// format is that of its document, or nil. If joined is set, the part is all the
	// documents that this format's reader takes together.
	format *format
	joined bool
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

func (p *part) parse() {
	if p.stream != nil || p.err != nil || strings.HasPrefix(firstLine(p.src.Content()), "%YAML") { // The document after it does not need it.
		return
	}
	if p.stream, p.err = yamltree.Parse(p.src, yamltree.Options{Manifest: true}); p.err != nil {
		return
	}
	for _, doc := range p.stream.Documents() {
		p.values += valuesOf(doc.Node())
		if !isEncrypted(doc.Node()) {
			p.format = cmp.Or(p.format, formatOfObject(doc.Node()))
		}
	}
}

// joinOwned handles a format whose reader takes a whole file. If the parts hold
// no manifest and all are well formed, they become one. Otherwise each run of that
// format's parts does.
func joinOwned(whole *source.Text, parts []part) []part {
	i := slices.IndexFunc(parts, func(p part) bool { return p.format != nil && p.format.ownsFile })
	if i < 0 {
		return parts
	}
	owner := parts[i].format
	owned := func(p part) bool {
		return p.err == nil && p.format != nil && (p.format == owner || owner.absorbs != "" && p.format.name == owner.absorbs)
	}
	join := func(src *source.Text, parts []part) part {
		joined := part{src: src, format: owner, joined: true}
		for _, p := range parts {
			joined.values += p.values
		}
		return joined
	}
	if !slices.ContainsFunc(parts, func(p part) bool { return !owned(p) && isManifest(p.src.Content()) }) {
		sound := true
		for i := range parts {
			if parts[i].parse(); parts[i].err != nil {
				parts[i].format, sound = owner, false
			}
		}
		if sound {
			return []part{join(whole, parts)}
		}
	}
	var joined []part
	for len(parts) > 0 {
		n := 0
		for n < len(parts) && owned(parts[n]) {
			n++
		}
		if n == 0 {
			joined, parts = append(joined, parts[0]), parts[1:]
		} else {
			joined, parts = append(joined, join(whole.Slice(parts[0].start, parts[n-1].end), parts[:n])), parts[n:]
		}
	}
	return joined
}

func isManifest(text []byte) bool { return containsAny(text, "\nmetadata:", `"metadata":`) }
