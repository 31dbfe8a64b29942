package corefile

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A node is a block, plugin or option, as an edit sees it. An edit changes words
// and children to what it intends, and the new text must then read the same.
type node struct {
	words []string // the keys, or the name and the arguments
	// below holds the children once they have been asked for. So an edit makes nodes
	// only for the parts of a file that it looks into.
	below []*node

	// The rest describes the text before the edit. It is empty for a new node.
	parent *node
	block  *syntax.Block // set at the top level
	tokens []syntax.Token
}

func treeOf(doc *syntax.Doc) *node {
	root := &node{below: make([]*node, len(doc.Blocks))}
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		root.below[i] = &node{words: syntax.Texts(b.Keys), parent: root, block: b, tokens: b.Tokens}
	}
	return root
}

// children returns the lines between the node's braces, the same nodes each time.
func (n *node) children() []*node {
	n.below = n.peekChildren()
	return n.below
}

// peekChildren is [node.children] for a caller that changes none of them.
func (n *node) peekChildren() []*node {
	var directives []syntax.Directive
	switch {
	case n.below != nil || n.tokens == nil:
		return n.below
	case n.block != nil:
		directives = n.block.Directives
	default:
		directives = syntax.Directive{Tokens: n.tokens}.Options()
	}
	children := make([]*node, len(directives))
	for i, d := range directives {
		children[i] = &node{words: syntax.Texts(d.Head()), parent: n, tokens: d.Tokens}
	}
	return children
}

func (n *node) setChildren(children []*node) {
	if n.below = children; children == nil {
		n.below = []*node{} // Nil would bring the old ones back.
	}
}

// kind tells the blocks at the top level apart. Any other node counts as a server block.
func (n *node) kind() syntax.Kind {
	if n.block == nil {
		return syntax.Server
	}
	return n.block.Kind
}

// head returns the tokens that words had before the edit.
func (n *node) head() []syntax.Token {
	if n.block != nil {
		return n.block.Keys
	}
	return syntax.Directive{Tokens: n.tokens}.Head()
}

// braces returns the braces that n had before the edit, each nil if it was missing.
func (n *node) braces() (open, closing *syntax.Token) {
	if n.block != nil {
		return n.block.Open, n.block.Close
	}
	open, _, closing = syntax.Directive{Tokens: n.tokens}.Body()
	return open, closing
}

// nodeOf returns the node for a block that has been printed.
func nodeOf(b Block) *node { return &node{words: slices.Clone(b.Keys), below: nodesOf(b.Directives)} }

// nodesOf returns the nodes for directives that have been printed.
func nodesOf(directives []Directive) []*node {
	var nodes []*node
	for _, d := range directives {
		nodes = append(nodes, &node{words: append([]string{d.Name}, d.Args...), below: nodesOf(d.Options)})
	}
	return nodes
}

func (n *node) equal(other *node) bool {
	return n.kind() == other.kind() && slices.Equal(n.words, other.words) && slices.EqualFunc(n.children(), other.children(), (*node).equal)
}

// digest is equal for two nodes if [node.equal] holds.
func (n *node) digest() [sha256.Size]byte {
	hash := sha256.New()
	var buffer []byte
	var write func(n *node)
	write = func(n *node) {
		children := n.peekChildren()
		buffer = binary.AppendUvarint(binary.AppendUvarint(append(buffer[:0], byte(n.kind())), uint64(len(n.words))), uint64(len(children)))
		for _, word := range n.words {
			buffer = append(binary.AppendUvarint(buffer, uint64(len(word))), word...)
		}
		hash.Write(buffer)
		for _, child := range children {
			write(child)
		}
	}
	write(n)
	return [sha256.Size]byte(hash.Sum(nil))
}

func (n *node) first() *syntax.Token { return &n.tokens[0] }
func (n *node) last() *syntax.Token  { return &n.tokens[len(n.tokens)-1] }

// lastWord returns the last token of the head.
func (n *node) lastWord() *syntax.Token {
	head := n.head()
	return &head[len(head)-1]
}

// filter returns the children that match.
func (n *node) filter(match func(*node) bool) []*node {
	var matches []*node
	for _, child := range n.children() {
		if match(child) {
			matches = append(matches, child)
		}
	}
	return matches
}

// startingWith matches the nodes whose first words are these.
func startingWith(words ...string) func(*node) bool {
	return func(n *node) bool { return len(n.words) >= len(words) && slices.Equal(n.words[:len(words)], words) }
}

// label names a node in a message. It shows few words, since later ones may be secrets.
func (n *node) label() string {
	shown := n.words[:min(len(n.words), 1)]
	if n.block != nil {
		shown = n.words[:min(len(n.words), 3)]
	} else if len(n.words) > 1 && slices.Contains([]string{"forward", "rewrite", "template", "disable", "bind", "log", "import"}, n.words[0]) {
		shown = n.words[:2]
	}
	return phrase.Quote(strings.Join(shown, " "))
}
