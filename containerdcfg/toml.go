package containerdcfg

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/source"
)

var ruleSyntax = rules.Add(errtypes.RuleInfo{
	Rule: "containerd/syntax", Reason: errtypes.Syntax,
	Summary: "containerd cannot read its config.toml, and exits.",
	Detail:  "Appending a section that the file already has is the usual cause.",
	Bad:     example(2, "["+cri+"]\n["+cri+"]\n"),
	Good:    example(2, "["+cri+"]\n"),
})

// A document is TOML with the place of each key. It never changes.
type document struct {
	text *source.Text
	root *node
}

// A node is a table, a value or an item of an array. A nil node is one that is missing.
type node struct {
	parent   *node
	key      string
	kind     unstable.Kind // zero for a table that has no header of its own
	text     string        // of a scalar
	keyAt    span          // in the header, if there is one
	valueAt  span          // of a scalar
	children []*node
	byKey    map[string]*node
}

type span struct{ start, end int }

func spanOf(r unstable.Range) span { return span{int(r.Offset), int(r.Offset + r.Length)} }

func parse(text *source.Text) (*document, error) {
	d := &document{text: text, root: &node{}}
	var p unstable.Parser
	p.Reset(text.Content())
	for table := d.root; p.NextExpression(); {
		var ok bool
		if e := p.Expression(); e.Kind == unstable.KeyValue {
			ok = table.assign(e, 0)
		} else if table, ok = d.root.descend(e); ok {
			table.kind = e.Kind
		}
		if !ok {
			return nil, limits.TooDeep(text.At(0, 0))
		}
	}
	// The parser knows the grammar, and the decoder which keys may be repeated.
	if err := toml.Unmarshal(text.Content(), &struct{}{}); err != nil {
		return nil, syntaxError(text, err)
	}
	return d, nil
}

func syntaxError(text *source.Text, err error) error {
	f := ruleSyntax.Finding("this is not valid TOML", "")
	f.Position, f.Cause = text.At(0, 0), err
	if decodeErr := (*toml.DecodeError)(nil); errors.As(err, &decodeErr) {
		line, column := decodeErr.Position()
		f.Position = text.At(line, column)
		if lines := strings.Split(string(text.Content()), "\n"); line <= len(lines) {
			f.Hint = slipIn(lines[line-1])
		}
	}
	// The decoder's other messages may quote the text.
	if strings.Contains(err.Error(), " already ") {
		f.Reason, f.Message, f.Hint = errtypes.DuplicateKey, "this key or section is defined a second time", "join the two"
	}
	return f
}

// slipIn says what to do about a line that an editor or a web page has spoiled, or is "".
func slipIn(line string) string {
	switch {
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence"
	case strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		return "end each line with a line feed, not a carriage return alone"
	case strings.Contains(line, "\u00a0"):
		return "replace the no-break space on this line with a space"
	case strings.ContainsAny(line, "“”‘’"):
		return "replace the curly quotes with straight ones"
	}
	return ""
}

// descend returns the node that the dotted key of e names, and makes any that is missing.
func (n *node) descend(e *unstable.Node) (_ *node, ok bool) {
	for keys, depth := e.Key(), 0; keys.Next(); depth++ {
		key := string(keys.Node().Data)
		if depth == limits.MaxDepth {
			return nil, false
		}
		child := n.byKey[key]
		if child == nil {
			child = &node{parent: n, key: key}
			if n.children = append(n.children, child); n.byKey == nil {
				n.byKey = map[string]*node{}
			}
			n.byKey[key] = child
		}
		if child.keyAt == (span{}) || keys.IsLast() {
			child.keyAt = spanOf(keys.Node().Raw)
		}
		n = child
	}
	return n, true
}

func (n *node) assign(pair *unstable.Node, depth int) bool {
	child, ok := n.descend(pair)
	return ok && child.fill(pair.Value(), depth)
}

func (n *node) fill(value *unstable.Node, depth int) bool {
	n.kind, n.text, n.valueAt = value.Kind, string(value.Data), spanOf(value.Raw)
	ok := depth < limits.MaxDepth
	for items := value.Children(); ok && items.Next(); {
		if item := items.Node(); item.Kind == unstable.KeyValue {
			ok = n.assign(item, depth+1)
		} else {
			child := &node{parent: n, keyAt: cmp.Or(spanOf(item.Raw), n.keyAt)}
			n.children, ok = append(n.children, child), child.fill(item, depth+1)
		}
	}
	return ok
}

func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n != nil {
			n = n.byKey[key]
		}
	}
	return n
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) value() string {
	if n == nil {
		return ""
	}
	return n.text
}

// path returns the dotted key of n, as TOML writes it. That of an item is its array's.
func (n *node) path() string {
	var keys []string
	for ; n.parent != nil; n = n.parent {
		if n.parent.kind != unstable.Array {
			keys = append(keys, n.key)
		}
	}
	slices.Reverse(keys)
	return dotted(keys...)
}

func dotted(keys ...string) string {
	const bare = "-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	written := slices.Clone(keys)
	for i, key := range keys {
		if key == "" || strings.Trim(key, bare) != "" {
			written[i] = strconv.Quote(key)
		}
	}
	return strings.Join(written, ".")
}

func (d *document) finding(n *node, message, hint string) *errtypes.Finding {
	return &errtypes.Finding{
		Field: redact.Value(n.path()), Position: d.text.Position(n.keyAt.start), End: d.text.Position(n.keyAt.end),
		Message: message, Hint: hint,
	}
}
