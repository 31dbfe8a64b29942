package yamltree

import (
	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// A locator walks the text beside the YAML library's nodes, token by token, and
// builds Nodes that know where they start and end.
type locator struct {
	origin *source.Text
	src    buffer // its text
	pos    int    // just past the last token
	masks  []span // those not reached yet

	lazy      *lazyText  // nil unless collections may be passed over
	ordinary  bool       // all that is left to read is known to be [ordinary]
	last      *yaml.Node // the last value of a deferred collection, which ends where that does
	lastEnd   int
	scouting  bool // only the end of a value is wanted, and the value will be read again
	inAnchors int  // how many anchored values are being read

	directives bool
	anchors    []*properties
	anchored   map[*yaml.Node]anchored // in this document; the node is nil while it is being read
	size       int                     // of the text with its aliases expanded
	weight     int                     // of the values so far, in the units of size
	deepest    int                     // the depth reached, aliases expanded, since the last anchor began
}

// anchored is a value with what each alias of it adds to the document.
type anchored struct {
	node           *Node
	weight, height int
}

// nodeWeight is what an expanded value costs beside its text, so that many
// small values reach the size limit as surely as one large one. Aliases can then
// add about as many values as maxMarks lets the text have.
const nodeWeight = 64

func (l *locator) fail(reason errtypes.Reason, offset int, message string) error {
	return &errtypes.Finding{Reason: reason, Rule: RuleSyntax.Rule, Position: l.origin.Position(offset), Message: message}
}

// lost is the error for text that is not what the library's node led us to expect.
func (l *locator) lost() error {
	return &errtypes.Finding{
		Reason: errtypes.Unsupported, Rule: RuleUnsupportedLayout.Rule, Position: l.origin.Position(min(l.pos, len(l.src))),
		Message: "the YAML is laid out in a way that cannot be edited safely",
	}
}

// accept moves past the next token if it is c.
func (l *locator) accept(c byte) bool {
	i := l.src.nextToken(l.pos)
	if l.src.at(i) != c {
		return false
	}
	l.pos = i + 1
	return true
}

func (l *locator) marker(i int, marker string) bool {
	return l.src.has(i, marker) && l.src.separated(i+len(marker)) && (i == 0 || l.src.breakBefore(i) > 0)
}

func (l *locator) document(y *yaml.Node, depth int) (entry, error) {
	l.anchored = nil // Kubernetes parses each document alone
	e := entry{start: l.pos, value: new(Node)}
	i := l.src.nextToken(l.pos)
	for l.marker(i, "...") {
		i = l.src.nextToken(i + len("..."))
	}
	directives := i
	for l.src.at(i) == '%' {
		i, l.directives = l.src.nextToken(l.src.lineEnd(i)), true
	}
	if l.marker(i, "---") {
		e.start, l.pos = directives, i+len("---")
	}
	return e, l.read(e.value, y, depth)
}

// read fills n, which must be zero, in from y.
func (l *locator) read(n *Node, y *yaml.Node, depth int) error {
	next := l.src.nextToken(l.pos)
	if c := l.src.at(next); c == '&' || c == '!' {
		n.props = l.properties(y)
		next = l.src.nextToken(l.pos)
	}
	if n.lead = l.pos; !isOmitted(y) {
		l.pos = next
	}
	n.body = l.pos
	if y.Anchor == "" {
		return l.content(n, y, depth)
	}
	if n.props == nil {
		return l.lost()
	}

	if l.anchored == nil {
		l.anchored = map[*yaml.Node]anchored{}
	}
	l.anchored[y] = anchored{}
	l.anchors = append(l.anchors, n.props)
	weight, deepest := l.weight, l.deepest
	l.deepest = depth
	l.inAnchors++
	err := l.content(n, y, depth)
	l.inAnchors--
	l.anchored[y] = anchored{n, l.weight - weight, l.deepest - depth}
	l.deepest = max(l.deepest, deepest)
	return err
}

func (l *locator) content(n *Node, y *yaml.Node, depth int) error {
	var err error
	switch y.Kind {
	case yaml.AliasNode:
		err = l.alias(n, y, depth)
	case yaml.ScalarNode:
		err = l.scalar(n, y)
	default:
		if !l.passOver(n, y, depth) {
			err = l.collection(n, y, depth+1)
		}
	}
	n.end = l.pos
	l.weight += nodeWeight + len(n.text)
	return err
}

// properties reads the anchor and the tag of y, which come in either order.
func (l *locator) properties(y *yaml.Node) *properties {
	var p properties
	for {
		i := l.src.nextToken(l.pos)
		if p.anchor == "" && p.tag == "" {
			p.start = i
		}
		switch c := l.src.at(i); {
		case c == '&' && p.anchor == "" && y.Anchor != "":
			p.anchor, l.pos = y.Anchor, i+1+len(y.Anchor)
		case c == '!' && p.tag == "" && l.ownsTag(y):
			for l.pos = i; !l.src.separated(l.pos); {
				l.pos++
			}
			if p.tag = "!"; y.Style&yaml.TaggedStyle != 0 {
				p.tag = y.Tag
			}
		case p.anchor == "" && p.tag == "":
			return nil
		default:
			found := p // keeps p, which is usually not needed, off the heap
			return &found
		}
	}
}

// ownsTag reports whether the tag that comes next is y's, and not that of the
// key after it. The library does not record the bare tag "!".
func (l *locator) ownsTag(y *yaml.Node) bool {
	switch {
	case y.Style&yaml.TaggedStyle != 0:
		return true
	case y.Kind == yaml.MappingNode && len(y.Content) > 0:
		return y.Line != y.Content[0].Line || y.Column != y.Content[0].Column
	case isOmitted(y):
		// The library calls it null either way. A key's tag has the key after it.
		return !l.src.endsLine(l.pos) || l.src.endsLine(l.src.nextToken(l.pos)+1)
	}
	return true
}

func (l *locator) alias(n *Node, y *yaml.Node, depth int) error {
	target, ok := l.anchored[y.Alias]
	switch {
	case !l.src.has(l.pos, "*"+y.Value):
		return l.lost()
	case !ok:
		return undefinedAlias(l.origin.Position(l.pos))
	case target.node == nil:
		return l.fail(errtypes.Cycle, l.pos, "the alias is inside its own anchor")
	case depth+target.height > limits.MaxDepth:
		return limits.TooDeep(l.origin.Position(l.pos))
	}
	l.deepest = max(l.deepest, depth+target.height)
	l.weight += target.weight
	l.size += target.weight
	if l.size > limits.MaxBytes {
		return limits.TooLarge("the input with its aliases expanded", l.origin.Position(l.pos))
	}
	target.node.props.aliases = append(target.node.props.aliases, l.pos)
	lead, body := n.lead, n.body
	*n = *target.node
	n.style, n.props, n.lead, n.body = alias, nil, lead, body
	l.pos += 1 + len(y.Value)
	return nil
}

func (l *locator) collection(n *Node, y *yaml.Node, depth int) error {
	if depth > limits.MaxDepth {
		return limits.TooDeep(l.origin.Position(l.pos))
	}
	l.deepest = max(l.deepest, depth)
	n.kind, n.style = KindSequence, block
	stride := 1
	if y.Kind == yaml.MappingNode {
		n.kind, stride = KindMapping, 2
	}
	opening, closing := brackets(n.kind)
	if y.Style&yaml.FlowStyle != 0 {
		if n.style = flowPair; l.accept(opening[0]) {
			n.style = flow
		}
	}

	entries, values := make([]entry, len(y.Content)/stride), make([]Node, len(y.Content)/stride)
	for i := range entries {
		content := y.Content[i*stride:][:stride]
		entries[i].value = &values[i]
		if err := l.entry(&entries[i], content, n.style, depth); err != nil {
			return err
		}
		if !l.scouting {
			clear(content) // The two trees need not both be whole in memory.
		}
		if n.style == flow {
			l.accept(',')
		}
	}
	if n.style == flow && !l.accept(closing[0]) {
		return l.lost()
	}
	n.setEntries(entries)
	return l.coercedTwice(n)
}

// entry fills e and its value, which must be zero, in from an item or from a key and its value.
func (l *locator) entry(e *entry, content []*yaml.Node, in style, depth int) error {
	if e.start = l.src.nextToken(l.pos); len(content) == 2 {
		return l.field(e, content[0], content[1], in, depth)
	}
	if in == block && !l.accept('-') {
		return l.lost()
	}
	return l.read(e.value, content[0], depth)
}

func (l *locator) field(e *entry, key, value *yaml.Node, in style, depth int) error {
	if l.src.at(e.start) == '?' && (in != block || l.src.separated(e.start+1)) {
		l.pos = e.start + 1
	}
	if err := l.key(e, key, depth); err != nil {
		return err
	}
	switch {
	case l.colon(in):
		if err := l.read(e.value, value, depth); err != nil {
			return err
		}
	case isOmitted(value):
		*e.value = Node{style: keyOnly, lead: l.pos, body: l.pos, end: l.pos}
	default:
		return l.lost()
	}
	if e.merge && !mergeable(e.value) {
		return l.fail(errtypes.Syntax, e.start, "<< takes a mapping or a list of mappings")
	}
	return nil
}

// colon moves past the colon after a key, if there is one. In a block, ":x" is
// the next key.
func (l *locator) colon(in style) bool {
	return (in != block || l.src.separated(l.src.nextToken(l.pos)+1)) && l.accept(':')
}

func (l *locator) key(e *entry, y *yaml.Node, depth int) error {
	const notScalar = "a key must be a string, a number or a boolean"
	if len(y.Content) > 0 {
		return &errtypes.Finding{
			Reason: errtypes.Syntax, Rule: RuleSyntax.Rule, Position: l.origin.Position(e.start), Message: notScalar,
			Hint: "is this a template that was never rendered?",
		}
	}
	if l.wordKey(e, y) {
		return nil
	}
	key, unreached := new(Node), len(l.masks)
	err := l.read(key, y, depth)
	switch {
	case err != nil:
		return err
	case len(l.masks) != unreached:
		return errMaskLeftOver
	case key.kind == KindNull || key.kind > KindString:
		return l.fail(errtypes.Syntax, e.start, notScalar)
	}
	e.key, e.keyEnd, e.keyStyle, e.coerced = key.asKey(), l.pos, key.style, key.kind != KindString
	e.merge = e.key == "<<" && (y.Tag == "!!merge" || key.props != nil && key.props.tag == "!")
	return nil
}

// wordKey is a shortcut for the usual key: a string on one line that starts with
// a letter, and so has no quotes, tag, anchor or "?" before it.
func (l *locator) wordKey(e *entry, y *yaml.Node) bool {
	if !isLetter(l.src.at(e.start)) || !l.src.has(e.start, y.Value) || !readsAsString(y.Value) {
		return false
	}
	l.pos = e.start + len(y.Value)
	l.weight += nodeWeight + len(y.Value)
	e.key, e.keyEnd, e.keyStyle = y.Value, l.pos, plain
	return true
}
