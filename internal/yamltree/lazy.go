package yamltree

import (
	"bytes"
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// With [Options.Lazy], the locator passes over a block collection in which it can
// find nothing to refuse. It needs only the end of that, which is the end of its
// last entry. The entries are located when somebody asks for them, one level at a time.

// A lazyText is the text that deferred collections were read from. Edits leave it as it is.
type lazyText struct {
	origin  *source.Text
	lost    error // the first collection that could not be located
	scratch Node  // for a value of which only the end is wanted
}

// A deferred is what is needed to locate the entries of a collection later.
type deferred struct {
	text *lazyText
	node *yaml.Node
	body int // in that text
}

// Err returns an error if a value that was read with [Options.Lazy] could not be found in
// the text. The stream then takes no edit, and what it gave for that value is incomplete.
func (s *Stream) Err() error {
	if s.lazy == nil {
		return nil
	}
	return s.lazy.lost
}

// newLazyText returns nil unless each line of origin ends with a line feed.
func newLazyText(origin *source.Text) *lazyText {
	text := origin.Content()
	for _, lineBreak := range []string{"\u0085", "\u2028", "\u2029"} {
		if bytes.Contains(text, []byte(lineBreak)) {
			return nil
		}
	}
	if bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n")) {
		return nil
	}
	return &lazyText{origin: origin}
}

func isBlock(y *yaml.Node) bool { return len(y.Content) > 0 && y.Style&yaml.FlowStyle == 0 }

// passOver moves to the end of y without locating its entries, and reports whether it could.
func (l *locator) passOver(n *Node, y *yaml.Node, depth int) bool {
	if l.lazy == nil || l.inAnchors > 0 || n.props != nil || !isBlock(y) || !l.ordinary && !ordinary(y, depth) {
		return false
	}
	end, found := l.endOf(y)
	if !found || len(l.masks) > 0 && l.masks[0].start < end {
		return false
	}
	if n.kind, n.style = KindSequence, block; y.Kind == yaml.MappingNode {
		n.kind = KindMapping
	}
	n.deferred, l.pos = &deferred{l.lazy, y, l.pos}, end
	return true
}

// ordinary reports whether y, at that depth, is within the limits and has only what
// the locator always accepts: no anchors, aliases, tags or merges, and strings for keys.
func ordinary(y *yaml.Node, depth int) bool {
	switch {
	case y.Anchor != "" || y.Kind == yaml.AliasNode || y.Style&yaml.TaggedStyle != 0:
		return false
	case y.Kind == yaml.ScalarNode:
		return y.Style != 0 || !isInfinityOrNaN(y.Value)
	case depth >= limits.MaxDepth:
		return false
	}
	for i, inner := range y.Content {
		if y.Kind == yaml.MappingNode && i%2 == 0 {
			if inner.Kind != yaml.ScalarNode || inner.Value == "<<" || inner.Style == 0 && !readsAsString(inner.Value) {
				return false
			}
		}
		if !ordinary(inner, depth+1) {
			return false
		}
	}
	return true
}

// endOf returns where the block collection y, which starts at l.pos, ends.
func (l *locator) endOf(y *yaml.Node) (end int, found bool) {
	if y == l.last {
		return l.lastEnd, true
	}
	inmost := y
	for isBlock(inmost.Content[len(inmost.Content)-1]) {
		inmost = inmost.Content[len(inmost.Content)-1]
	}
	last := inmost.Content[len(inmost.Content)-1:]
	if inmost.Kind == yaml.MappingNode {
		last = inmost.Content[len(inmost.Content)-2:]
	}
	if isOmitted(last[0]) {
		return 0, false
	}
	// Only ASCII stands before an entry of a block collection on its line.
	line := l.src.lineStart(l.pos)
	for range last[0].Line - y.Line {
		line += bytes.IndexByte(l.src[line:], '\n') + 1
	}
	l.lazy.scratch = Node{}
	scout := locator{origin: l.origin, src: l.src, pos: line + last[0].Column - 1, scouting: true}
	in := block
	if inmost.Kind == yaml.SequenceNode {
		in = flow // The library's position is after the dash.
	}
	err := scout.entry(&entry{value: &l.lazy.scratch}, last, in, 0)
	return scout.pos, err == nil
}

// locate gives n its entries, if that has been put off.
func (n *Node) locate() {
	if n.deferred != nil {
		n.locateDeferred()
	}
}

func (n *Node) locateDeferred() {
	d := n.deferred
	l := locator{origin: d.text.origin, src: d.text.origin.Content(), pos: d.body, lazy: d.text, ordinary: true}
	l.last, l.lastEnd = d.node.Content[len(d.node.Content)-1], d.body+n.end-n.body
	var located Node
	err := l.collection(&located, d.node, 0)
	if err == nil && l.pos != l.lastEnd {
		err = l.lost()
	}
	if n.deferred = nil; err != nil {
		d.text.lost, n.style = cmp.Or(d.text.lost, err), flow // No block is empty.
		return
	}
	if shift := n.body - d.body; shift != 0 {
		located.move(0, func(offset int) int { return offset + shift })
	}
	n.entries, n.written, n.index = located.entries, located.written, located.index
}

// lineFeed is a faster [buffer.lineEnd], for text in which only LF and CRLF end lines.
func (s buffer) lineFeed(i int) int {
	line, _, _ := bytes.Cut(s[i:], []byte("\n"))
	return i + len(bytes.TrimSuffix(line, []byte("\r")))
}
