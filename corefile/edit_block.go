package corefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// SetBlock replaces the server block that has the keys and the view of b, comments
// included, or adds b at the end of the file.
//
// As with [File.SetStubZone], a key without a port takes that of the root zone, and a
// block without bind, acl or view takes those that applied to its zone so far. To answer
// every client, give an acl with the option allow.
func (f *File) SetBlock(b Block) error {
	return f.edit(func(e *editor) error {
		b, err := e.fitted(b, "")
		if err != nil {
			return err
		}
		want := nodeOf(b)
		matches := slices.DeleteFunc(e.sharingKeys(b), func(n *node) bool { return !e.agree(n, want, "view") })
		if len(matches) > 1 {
			matches = slices.DeleteFunc(matches, func(n *node) bool { return !e.agree(n, want, "bind") })
		}
		old, err := e.focus(atMostOne(matches, b.Keys[0], "give the block the view or the bind of the one to replace"))
		switch {
		case err != nil:
			return err
		case old == nil:
			return e.appendBlock(b, "")
		case e.ownerOf(old) != "":
			return e.notYours(old, "the block of "+old.label())
		case !slices.Equal(sockets(old.words), sockets(b.Keys)):
			return old.first().Fault(errtypes.Conflict, "the block of "+old.label()+" has only some of these keys, or others too", "give all of its keys, or remove it first")
		}
		return e.replaceBlock(old, b, "")
	})
}

// RemoveBlock removes a server block or a snippet, with all of its keys and plugins. It
// does nothing if there is no such block.
func (f *File) RemoveBlock(block string) error {
	return f.edit(func(e *editor) error {
		if _, err := selectorWords("block", block); err != nil {
			return err
		}
		b, err := e.findBlock(block)
		switch {
		case errors.Is(err, errtypes.NotFound):
			return nil
		case err != nil:
			return err
		case e.isInside(b):
			return e.fileFault(errtypes.Unsupported, "an .override file holds no block", "remove its plugins")
		}
		e.remove(b)
		return nil
	})
}

func (e *editor) replaceBlock(old *node, b Block, comment string) error {
	p := e.printer()
	p.block(b, comment)
	text, err := p.result()
	if want := nodeOf(b); err == nil && !old.equal(want) {
		e.replace(old.first().Start(), old.last().End(), text)
		old.words = want.words
		old.setChildren(want.children())
	}
	return err
}

func (e *editor) serversWith(key string) []*node {
	return slices.DeleteFunc(e.withKey(key), func(n *node) bool { return !isServer(n) })
}

// sharingKeys returns the server blocks that serve one of b's zones on the same port.
func (e *editor) sharingKeys(b Block) []*node {
	var blocks []*node
	wanted := among(sockets(b.Keys))
	for _, key := range b.Keys {
		for _, n := range e.serversWith(key) {
			if !slices.Contains(blocks, n) && slices.ContainsFunc(sockets(n.words), wanted) {
				blocks = append(blocks, n)
			}
		}
	}
	return blocks
}

// sockets returns the keys in one spelling, and in order.
func sockets(keys []string) []string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if a, ok := syntax.ParseAddress(key); ok {
			keys[i] = fmt.Sprint(a.Transport, a.Zones, a.Port)
		}
	}
	slices.Sort(keys)
	return keys
}

// linesNamed returns the uses of a plugin that a block has or imports.
func (e *editor) linesNamed(b *node, plugin string) []*node {
	return slices.DeleteFunc(e.expanded(b), func(n *node) bool { return n.words[0] != plugin })
}

// agree reports whether two blocks give a plugin the same arguments.
func (e *editor) agree(a, b *node, plugin string) bool {
	return slices.EqualFunc(e.linesNamed(a, plugin), e.linesNamed(b, plugin), func(x, y *node) bool { return slices.Equal(x.words, y.words) })
}

// fitted returns b with what it takes from the blocks that get its queries so far. The
// blocks of the owner, if one is given, do not count.
func (e *editor) fitted(b Block, owner string) (Block, error) {
	p := e.printer() // Printing comes first, because it bounds the depth of the options.
	if p.block(b, ""); p.faults != nil {
		return b, p.faults.Err()
	}
	own := nodeOf(b)
	b.Keys = slices.Clone(b.Keys)
	var roots, parents []*node
	for i, key := range b.Keys {
		a, err := validateZone(key)
		if err != nil {
			return b, err
		} else if a.Zones[0] == "." {
			continue
		}
		found, suffix, err := e.findRoots(a)
		if err != nil {
			return b, err
		}
		if !a.HasPort && !strings.Contains(key, "://") && suffix != ":53" {
			b.Keys[i] += suffix
			e.copy(b.Keys[i])
		}
		roots, parents = append(roots, found...), append(parents, e.parentsOf(a, suffix, owner)...)
	}
	for _, from := range []struct {
		plugin string
		blocks []*node
	}{{"view", parents}, {"acl", parents}, {"bind", roots}} {
		if len(from.blocks) > 0 && len(e.linesNamed(own, from.plugin)) == 0 {
			lines, err := e.inherit(from.plugin, from.blocks)
			if err != nil {
				return b, err
			}
			b.Directives = slices.Concat(lines, b.Directives)
		}
	}
	return b, nil
}

// inherit returns the uses of a plugin, which must be the same in all the blocks. Views
// that differ part the clients between the blocks, so a new block needs none.
func (e *editor) inherit(plugin string, blocks []*node) ([]Directive, error) {
	lines := e.linesNamed(blocks[0], plugin)
	for _, other := range blocks[1:] {
		switch {
		case slices.EqualFunc(e.linesNamed(other, plugin), lines, (*node).equal):
		case plugin == "view":
			return nil, nil
		case plugin == "bind":
			return nil, unclearListener(blocks)
		default:
			return nil, targetFault(errtypes.Ambiguous, "the blocks that get these queries so far differ in their "+phrase.Quote(plugin), blocks,
				"set the upstreams for the zone in each of them, or set a whole block with its own "+plugin)
		}
	}
	return e.copyOf(lines), nil
}

func unclearListener(roots []*node) error {
	return targetFault(errtypes.Ambiguous, "the root zone is served on several ports or addresses, so it is not clear where the zone should listen", roots,
		"add the port to the zone, or set the upstreams for the zone in one block")
}

// findRoots returns the blocks of the root zone that listen where a should, and the
// ":port" of their keys. Without a port in a, the default one goes before any other.
func (e *editor) findRoots(a syntax.Address) (roots []*node, suffix string, err error) {
	suffix = fmt.Sprintf(":%d", a.Port)
	root := a.Transport + "://."
	if roots = e.serversWith(root + suffix); len(roots) > 0 || a.HasPort {
		return roots, suffix, nil
	}
	roots = e.serversWith(root)
	for i, n := range roots {
		_, key, _ := syntax.CutTransport(n.words[n.keyIndex(root)])
		if i > 0 && key != "."+suffix {
			return nil, "", unclearListener(roots)
		}
		suffix = strings.TrimPrefix(key, ".")
	}
	return roots, suffix, nil
}

// parentsOf returns the blocks of the nearest zone above a, on the port in suffix.
func (e *editor) parentsOf(a syntax.Address, suffix, owner string) []*node {
	for _, zone := range syntax.Enclosing(a.Zones[0])[1:] {
		key := a.Transport + "://" + zone + withoutVariablePort(zone + suffix)[len(zone):]
		if parents := slices.DeleteFunc(e.serversWith(key), func(n *node) bool { return owner != "" && e.ownerOf(n) == owner }); len(parents) > 0 {
			return parents
		}
	}
	return nil
}

// copy notes words of the file itself, which may be written with their variables.
func (e *editor) copy(words ...string) {
	for _, word := range words {
		e.copied[word] = true
	}
}

// copyOf returns lines of the file as directives to be written again.
func (e *editor) copyOf(lines []*node) []Directive {
	var directives []Directive
	for _, n := range lines {
		e.copy(n.words...)
		directives = append(directives, directive(n.words[0], n.words[1:]...).with(e.copyOf(n.children())...))
	}
	return directives
}
