package yamltree

import (
	"iter"
	"strconv"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds of value.
const (
	KindNull Kind = iota
	KindBool
	KindNumber
	KindString
	KindMapping
	KindSequence
)

// String names the kind for a message, as in "must be a list".
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a mapping", "a list"}[k]
}

// style is how a value is written.
type style uint8

const (
	unwritten style = iota // built by a caller
	plain
	singleQuoted
	doubleQuoted
	literal // |
	folded  // >
	omitted // nothing after the colon or dash
	keyOnly // not even a colon, as in {a}
	alias
	block
	flow
	flowPair // a mapping without braces, as in [a: b]
)

func (s style) quoted() bool      { return s == singleQuoted || s == doubleQuoted }
func (s style) blockScalar() bool { return s == literal || s == folded }
func (s style) empty() bool       { return s == omitted || s == keyOnly }

// A Node is a value. Callers cannot change it. A nil *Node is a missing value,
// and reads like null.
type Node struct {
	kind        Kind
	style       style
	float       bool   // a number that is not written as an integer
	minusZero   bool   // which is 0 as a value, but not as a key
	masked      bool   // a string that is known to be digits of base64, and at most two "=" after them
	mutable     bool   // a draft that only one place holds
	dedupe      bool   // a draft that drops its origin's duplicate keys
	sharedIndex bool   // a draft whose index is still its origin's
	text        string // a scalar's value; JSON text for a boolean or number

	entries []entry        // what the collection holds
	written []entry        // what its text holds, if merges or duplicates make that differ
	index   map[string]int // the rank of each key of a large mapping: its place in entries, until one is deleted

	// Offsets into the text. lead follows the colon or dash and any anchor and
	// tag; the value itself is text[body:end].
	lead, body, end int
	props           *properties

	deferred *deferred // if it is set, entries, written and index are not there yet: see [Node.locate]

	origin *Node   // the node that this one is a draft of
	pieces *pieces // in a mutable draft, if it is set: the entries
	swap   *swap   // if it is set, entries is another node's, and this is the one that differs
}

// properties are the anchor and tag before a value, and what else few values have.
type properties struct {
	start   int
	anchor  string
	tag     string
	aliases []int // the offsets of the aliases of the anchor

	spelling string // of a number or boolean, with [Options.Verbatim]
}

// An entry is a field of a mapping, an item of a sequence or a document of a
// stream.
type entry struct {
	key   string
	value *Node

	start  int // of the key, the dash or the document
	keyEnd int

	from     int32 // in a draft: 1 + the index in the origin, or 0 if new
	keyStyle style
	coerced  bool // the key is written as a number or boolean
	merge    bool // this is a "<<" entry
	merged   bool // this entry came through a "<<"
	repeated bool // the mapping's text has this key more than once
	moved    bool // in a draft: write this entry by copying its text
	fresh    bool // just parsed from a window, so its offsets are current
}

// Null returns the null value.
func Null() *Node { return &Node{} }

// Bool returns a boolean value.
func Bool(b bool) *Node { return &Node{kind: KindBool, text: strconv.FormatBool(b)} }

// String returns a string value. It is quoted when written wherever Kubernetes
// would otherwise read it as something else.
func String(s string) *Node { return &Node{kind: KindString, text: s} }

// Sequence returns a list.
func Sequence(items ...*Node) *Node {
	n := &Node{kind: KindSequence, entries: make([]entry, len(items))}
	for i, item := range items {
		n.entries[i].value = item
	}
	return n
}

// A Field is a key with its value.
type Field struct {
	Key   string
	Value *Node
}

// Mapping returns a mapping of the fields whose value is not nil. Of two fields
// with one key, the later wins.
func Mapping(fields ...Field) *Node {
	n := &Node{kind: KindMapping}
	for _, f := range fields {
		if f.Value != nil {
			n.put(entry{key: f.Key, value: f.Value})
		}
	}
	return n
}

// Kind returns the type of the value.
func (n *Node) Kind() Kind {
	if n == nil {
		return KindNull
	}
	return n.kind
}

// Text returns a string's value, or the JSON text of a boolean or number. It is
// empty for every other kind.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Get follows keys down through mappings. It returns nil if one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.find(key)
		if i < 0 {
			return nil
		}
		n = n.at(i).value
	}
	return n
}

// Items yields the items of a sequence, and nothing for any other kind.
func (n *Node) Items() iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) {
		for i := 0; n.Kind() == KindSequence && i < n.Len(); i++ {
			if !yield(i, n.at(i).value) {
				return
			}
		}
	}
}

// Fields yields the fields of a mapping in order, and nothing for any other
// kind.
func (n *Node) Fields() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n.Kind() == KindMapping && i < n.Len(); i++ {
			if e := n.at(i); !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Omitted reports whether the value is null only because nothing is written after
// its key or dash.
func (n *Node) Omitted() bool { return n != nil && n.kind == KindNull && n.style.empty() }

// Equal reports whether two values mean the same, whatever their layout and the
// order of their keys.
func (n *Node) Equal(other *Node) bool {
	if n == other {
		return true
	}
	if n.Kind() != other.Kind() || n.Text() != other.Text() || n.Len() != other.Len() {
		return false
	}
	from, to := 0, n.Len()
	if to > 0 && n.swap != nil && other.swap != nil && n.swap.index == other.swap.index && &n.entries[0] == &other.entries[0] {
		from, to = n.swap.index, n.swap.index+1
	}
	for i := from; i < to; i++ {
		mine, theirs := n.at(i), other.at(i).value
		if mine.key != other.at(i).key {
			if theirs = other.Get(mine.key); theirs == nil {
				return false
			}
		}
		if !mine.value.Equal(theirs) {
			return false
		}
	}
	return true
}

// syntax returns the entries as the text has them.
func (n *Node) syntax() []entry {
	if n.locate(); n.written != nil {
		return n.written
	}
	return n.all()
}

// start returns the offset of the value's first character, anchor and tag included.
func (n *Node) start() int {
	if n.props != nil {
		return n.props.start
	}
	return n.body
}

// lastLeaf returns the value that the text of n ends with.
func (n *Node) lastLeaf() *Node {
	for n.style == block {
		entries := n.syntax()
		n = entries[len(entries)-1].value
	}
	return n
}
