package yamltree

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A tree is parsed text.
type tree struct {
	root    *Node         // a sequence of the documents
	anchors []*properties // every anchor in them
	json    int           // how many of them, from the first, were read as JSON and not as YAML

	directives bool // a document has one, such as %TAG
}

// parse reads a whole stream. It may put off locating collections unless lazy is nil.
func (o Options) parse(origin *source.Text, lazy *lazyText) (tree, error) {
	if err := o.checkMarks(origin); err != nil {
		return tree{}, err
	}
	if o.Manifest && buffer(origin.Content()).startsLikeJSON() {
		return parseManifest(origin)
	}
	return parse(origin, 0, lazy)
}

// parse reads origin as YAML. Its top level is nested depth levels deep in its stream.
func parse(origin *source.Text, depth int, lazy *lazyText) (tree, error) {
	src := buffer(origin.Content())
	if i := bytes.Index(src, []byte(source.BOM)); i >= 0 {
		return tree{}, &errtypes.Finding{
			Reason: errtypes.Syntax, Rule: RuleSyntax.Rule, Position: origin.Position(i),
			Message: "there is a byte-order mark inside the file",
			Hint:    "remove it; it is usually left by joining files",
		}
	}
	if masks := findMasks(src); len(masks) > 0 {
		if t, err := parseMasked(origin, masks, 0, depth, lazy); err == nil {
			return t, nil
		}
	}
	return parseMasked(origin, nil, 0, depth, lazy)
}

var errMaskLeftOver = errors.New("a masked run was not a whole value")

// parseMasked reads the YAML from an offset on.
func parseMasked(origin *source.Text, masks []span, from, depth int, lazy *lazyText) (tree, error) {
	src := buffer(origin.Content())
	l := locator{origin: origin, src: src, pos: from, masks: masks, size: len(src), lazy: lazy}
	root := &Node{kind: KindSequence, end: len(src)}
	decoder := yaml.NewDecoder(bytes.NewReader(applyMasks(src, masks)[from:]))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			if from > 0 {
				origin = origin.Slice(from, len(src))
			}
			return tree{}, syntaxError(origin, err)
		}
		e, err := l.document(doc.Content[0], depth)
		if err != nil {
			return tree{}, err
		}
		root.entries = append(root.entries, e)
	}
	if len(l.masks) > 0 {
		return tree{}, errMaskLeftOver
	}
	return tree{root: root, anchors: l.anchors, directives: l.directives}, nil
}
