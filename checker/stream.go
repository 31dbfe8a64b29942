package checker

import (
	"bytes"
	"slices"
	"sync"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// largeStreamContainer is a large stream or List of manifests, as "kubectl get" prints for
// a whole cluster. Each object is parsed alone, and forgotten unless it holds a document,
// so the limits of a reader apply to one object and not to all of them.
func largeStreamContainer() container { return container{inText: searchLargeStream} }

func searchLargeStream(r *run, d *document) ([]*document, bool) {
	if d.src.Size() <= batchBytes || d.template != nil || !d.isWorthParsing() || !d.startsAsYAML() {
		return nil, false
	}
	if manifests := manifestsIn(d.src); len(manifests) > 1 {
		return r.searchEach(d.parts(manifests), (*run).search), true
	}
	items := jsonItems(d.src.Content())
	if items == nil {
		items = yamlItems(d.src)
	}
	return r.searchItems(d, items)
}

// A span is the text between two offsets.
type span struct{ start, end int }

func (d *document) parts(spans []span) []*document {
	parts := make([]*document, len(spans))
	for i, s := range spans {
		if parts[i] = d.part(d.src.Slice(s.start, s.end)); d.whole.Size() > limits.MaxBytes {
			parts[i].whole = parts[i].src
		}
	}
	return parts
}

// manifestsIn cuts a stream before each manifest, and around each large List. Other
// documents stay together, since one reader may take several.
func manifestsIn(src *source.Text) (spans []span) {
	cut := true
	for _, p := range split(src) {
		text := p.src.Content()
		isList := len(text) > batchBytes && containsAny(text, "items:", `"items"`)
		if cut || isList || isManifest(text) {
			spans = append(spans, span{start: p.start})
		}
		spans[len(spans)-1].end, cut = p.end, isList
	}
	return spans
}

// searchItems searches the items of a List. One may fail to parse alone only because it has
// an alias of another, so it then takes none, unless the List is too large to parse whole.
func (r *run) searchItems(list *document, items []span) (found []*document, taken bool) {
	if items == nil {
		return nil, false
	}
	fork, malformed := r.fork(), new(document)
	fork.values = r.values
	mustCut := sync.OnceValue(func() bool { return list.tooLarge() != nil || yamltree.TooManyValues(list.src) })
	found = fork.searchEach(list.parts(items), func(r *run, item *document) []*document {
		if !item.isWorthParsing() {
			return nil
		}
		if err := item.tooLarge(); err != nil {
			return item.failed(nil, err)
		}
		stream, err := yamltree.Parse(item.src, yamltree.Options{Manifest: true})
		if err != nil && mustCut() {
			return r.searchMalformed(item, nil, err)
		} else if err != nil {
			return []*document{malformed}
		}
		object := stream.Document(0)
		if object.Node().Kind() == yamltree.KindSequence {
			object = object.Index(0)
		}
		return r.hold(r.search(item.at(object)), item.src, valuesOf(object.Node()))
	})
	if slices.Contains(found, malformed) {
		return nil, false
	}
	r.join(fork)
	r.values, r.findings = fork.values, r.findings+fork.findings
	return found, true
}

// yamlItems returns each item of a List in block style, with its dash, or nil.
func yamlItems(src *source.Text) (items []span) {
	text := src.Content()
	at, dash := 0, []byte(nil)
	for inItems := false; at < len(text); {
		line, _, _ := bytes.Cut(text[at:], []byte("\n"))
		content := bytes.TrimSpace(line)
		if inItems && len(content) > 0 && content[0] != '#' {
			indent := len(line) - len(bytes.TrimLeft(line, " "))
			if dash == nil {
				dash = append(slices.Clone(line[:indent]), '-')
			}
			if bytes.HasPrefix(line, dash) && (len(content) == 1 || content[1] == ' ') {
				items = append(items, span{start: at})
			} else if items == nil || indent < len(dash) {
				break
			}
		}
		inItems = inItems || bytes.HasPrefix(line, []byte("items:"))
		if at = min(at+len(line)+1, len(text)); items != nil {
			items[len(items)-1].end = at
		}
	}
	if items == nil || !containsAny(text[items[0].start:items[0].end], "kind:") {
		return nil
	}
	// A List that was cut off has lost its kind, which kubectl prints last.
	around, err := yamltree.ParseBytes("", slices.Concat(text[:items[0].start], text[at:]), yamltree.Options{})
	if err != nil || around.Document(0).Key("items").Unique() != nil || around.Document(0).Node().Get("items").Kind() != yamltree.KindNull {
		return nil
	}
	for key := range around.Document(0).Node().Fields() {
		if !slices.Contains([]string{"apiVersion", "items", "kind", "metadata"}, key) {
			return nil
		}
	}
	return items
}
