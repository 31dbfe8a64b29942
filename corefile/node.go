package corefile

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A node is a block, plugin or option, as an edit sees it. An edit changes words
// and children to what it intends, and the new text must then read the same.
type node struct {
	words    []string // the keys, or the name and the arguments
	children []*node
	kind     syntax.Kind // at the top level

	// The rest describes the text before the edit. It is empty for a new node.
	parent      *node
	block       *syntax.Block // set at the top level
	head        []syntax.Token
	tokens      []syntax.Token
	open, close *syntax.Token
}

func treeOf(doc *syntax.Doc) *node {
	root := &node{}
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		n := &node{words: syntax.Texts(b.Keys), kind: b.Kind, parent: root, block: b, head: b.Keys, tokens: b.Tokens, open: b.Open, close: b.Close}
		n.adopt(b.Directives, 1)
		root.children = append(root.children, n)
	}
	return root
}

func (n *node) adopt(directives []syntax.Directive, depth int) {
	if depth > limits.MaxDepth {
		return
	}
	n.children = make([]*node, 0, len(directives))
	for _, d := range directives {
		open, options, closing := d.Body()
		child := &node{words: syntax.Texts(d.Head()), parent: n, head: d.Head(), tokens: d.Tokens, open: open, close: closing}
		child.adopt(options, depth+1)
		n.children = append(n.children, child)
	}
}

// nodesOf returns the nodes for directives that have been printed.
func nodesOf(directives []Directive) []*node {
	var nodes []*node
	for _, d := range directives {
		nodes = append(nodes, &node{words: append([]string{d.Name}, d.Args...), children: nodesOf(d.Options)})
	}
	return nodes
}

func (n *node) equal(other *node) bool {
	return n.kind == other.kind && slices.Equal(n.words, other.words) && slices.EqualFunc(n.children, other.children, (*node).equal)
}

// digest is equal for two nodes if [node.equal] holds.
func (n *node) digest() [sha256.Size]byte {
	hash := sha256.New()
	var buffer []byte
	var write func(n *node)
	write = func(n *node) {
		buffer = binary.AppendUvarint(binary.AppendUvarint(append(buffer[:0], byte(n.kind)), uint64(len(n.words))), uint64(len(n.children)))
		for _, word := range n.words {
			buffer = append(binary.AppendUvarint(buffer, uint64(len(word))), word...)
		}
		hash.Write(buffer)
		for _, child := range n.children {
			write(child)
		}
	}
	write(n)
	return [sha256.Size]byte(hash.Sum(nil))
}

func (n *node) first() *syntax.Token { return &n.tokens[0] }
func (n *node) last() *syntax.Token  { return &n.tokens[len(n.tokens)-1] }

// filter returns the children that match.
func (n *node) filter(match func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return !match(child) })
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
