package corefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

const (
	blockHint = "name a block by its key, such as .:53; if blocks share that key, add the view or the bound address after a space"
	lineHint  = "choose one by giving its first words, such as \"forward corp.example\""
)

// findBlock returns the block that a selector names.
func (e *editor) findBlock(selector string) (*node, error) {
	words := strings.Fields(selector)
	if len(words) == 0 {
		blocks := e.root.children()
		if i := slices.IndexFunc(blocks, isServer); i >= 0 && !slices.ContainsFunc(blocks[i+1:], isServer) {
			return e.focus(blocks[i], nil)
		}
		words = []string{"."}
	}
	matches := slices.DeleteFunc(e.withKey(words[0]), func(n *node) bool { return !n.isQualifiedBy(words[1:]) })
	if len(matches) == 0 {
		all := e.root.filter(func(n *node) bool { return len(n.words) > 0 })
		return nil, targetFault(errtypes.NotFound, "no server block matches "+phrase.Quote(strings.Join(words, " ")), all, blockHint)
	}
	return e.focus(atMostOne(matches, strings.Join(words, " "), blockHint))
}

// withKey returns the blocks and snippets for which [node.keyIndex] finds key.
func (e *editor) withKey(key string) []*node {
	if e.byZone == nil {
		e.byZone = map[string][]*node{}
		for _, n := range e.root.children() {
			e.index(n)
		}
	}
	return slices.DeleteFunc(slices.Clone(e.byZone[zoneOfKey(key)]), func(n *node) bool { return n.keyIndex(key) < 0 })
}

func (e *editor) index(n *node) {
	for _, key := range n.words {
		zone := zoneOfKey(key)
		if same := e.byZone[zone]; len(same) == 0 || same[len(same)-1] != n {
			e.byZone[zone] = append(same, n)
		}
	}
}

// zoneOfKey returns the first canonical zone of a key, or else the key itself.
func zoneOfKey(key string) string {
	if a, ok := syntax.ParseAddress(withoutVariablePort(key)); ok {
		return a.Zones[0]
	}
	return key
}

func withoutVariablePort(key string) string {
	if colon := strings.LastIndex(key, ":{"); colon > 0 && syntax.HasReference(key[colon:]) {
		return key[:colon]
	}
	return key
}

func isServer(n *node) bool { return n.kind() == syntax.Server && len(n.words) > 0 }

// keyIndex returns which of a block's keys names the same zone as key, or -1.
// The port and the transport count only if key states them.
func (n *node) keyIndex(key string) int {
	want, ok := syntax.ParseAddress(key)
	return slices.IndexFunc(n.words, func(word string) bool {
		if word == key {
			return true
		}
		if !want.HasPort {
			word = withoutVariablePort(word)
		}
		have, _ := syntax.ParseAddress(word)
		return ok && slices.Equal(have.Zones, want.Zones) &&
			(!want.HasPort || have.Port == want.Port) && (!strings.Contains(key, "://") || have.Transport == want.Transport)
	})
}

func (n *node) isQualifiedBy(words []string) bool {
	for _, word := range words {
		if !slices.ContainsFunc(n.children(), func(d *node) bool {
			return (d.words[0] == "view" || d.words[0] == "bind") && slices.Contains(d.words[1:], word)
		}) {
			return false
		}
	}
	return true
}

// findLine returns the child of parent that matches, or nil if there is none.
func (e *editor) findLine(parent *node, what string, match func(*node) bool) (*node, error) {
	if matches := parent.filter(match); len(matches) > 0 {
		return atMostOne(matches, what, lineHint)
	}
	return nil, e.refuseImported(parent, what, match)
}

// findPlugin is findLine for a plugin that must be there.
func (e *editor) findPlugin(block, plugin string) (*node, error) {
	b, err := e.findBlock(block)
	if err != nil {
		return nil, err
	}
	words, err := selectorWords("plugin", plugin)
	if err != nil {
		return nil, err
	}
	n, err := e.findLine(b, plugin, startingWith(words...))
	if n == nil && err == nil {
		return nil, targetFault(errtypes.NotFound, "block "+b.label()+" has no "+phrase.Quote(plugin), b.children(), "add the plugin first")
	}
	return n, err
}

// refuseImported fails if a match comes into parent from a snippet, where an
// edit would reach every other block that imports it.
func (e *editor) refuseImported(parent *node, what string, match func(*node) bool) error {
	for _, imported := range e.importedBy(parent) {
		if match(imported) {
			name := imported.parent.words[0]
			return imported.first().Fault(errtypes.Conflict, phrase.Quote(what)+" comes from the snippet "+name+", which other blocks may share",
				"to change it for all of them, name "+name+" as the block")
		}
	}
	return nil
}

// importedBy returns the lines that reach n from snippets.
func (e *editor) importedBy(n *node) []*node {
	return slices.DeleteFunc(e.expanded(n), func(line *node) bool { return line.parent == nil || line.parent == n })
}

// expanded returns the lines of n in order, with those of a snippet in place of its import.
func (e *editor) expanded(n *node) []*node {
	var lines []*node
	seen := map[*node]bool{n: true}
	var expand func(n *node)
	expand = func(n *node) {
		for _, line := range n.children() {
			if snippet := e.snippetOf(line); snippet == nil {
				lines = append(lines, line)
			} else if !seen[snippet] {
				seen[snippet] = true
				expand(snippet)
			}
		}
	}
	expand(n)
	return lines
}

// snippetOf returns the snippet that a line imports, or nil.
func (e *editor) snippetOf(line *node) *node {
	if line.words[0] != "import" {
		return nil
	}
	if e.snippets == nil {
		e.snippets = map[string]*node{}
		for _, b := range e.root.filter(func(n *node) bool { return n.kind() == syntax.Snippet }) {
			e.snippets[b.words[0]] = b
		}
	}
	return e.snippets["("+line.words[len(line.words)-1]+")"]
}

// usersOf returns b and, for a snippet, the server blocks that import it.
func (e *editor) usersOf(b *node) []*node {
	if b.kind() != syntax.Snippet {
		return []*node{b}
	}
	return append(e.root.filter(func(n *node) bool {
		return isServer(n) && slices.ContainsFunc(e.expanded(n), func(line *node) bool { return line.parent == b })
	}), b)
}

func selectorWords(field, selector string) ([]string, error) {
	words := strings.Fields(selector)
	if len(words) == 0 {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Field: field, Message: "the name is empty", Hint: "give the name of the " + field}
	}
	return words, nil
}

func atMostOne(matches []*node, what, hint string) (*node, error) {
	switch len(matches) {
	case 0:
		return nil, nil
	case 1:
		return matches[0], nil
	}
	return nil, targetFault(errtypes.Ambiguous, phrase.Quote(what)+" matches more than once", matches, hint)
}

func targetFault(reason errtypes.Reason, message string, candidates []*node, hint string) error {
	const maxListed = 20
	f := &errtypes.Finding{Reason: reason, Message: message, Hint: hint}
	var labels []string
	for _, n := range candidates[:min(len(candidates), maxListed)] {
		labels = append(labels, fmt.Sprintf("%s (line %d)", n.label(), n.first().Position().Line))
		f.Related = append(f.Related, n.first().Position())
	}
	if more := len(candidates) - len(labels); more > 0 {
		labels = append(labels, fmt.Sprintf("%d more", more))
	}
	if len(labels) > 0 {
		f.Message += "; the candidates are " + strings.Join(labels, ", ")
	}
	return f
}
