package corefile

import (
	"errors"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

// A draft makes the many edits of one [File.Edit] cheap. It parses the file once, and
// then edits and verifies each server block as a text of its own. An edit that does
// not go smoothly is left to the usual way, on the whole text.
type draft struct {
	// e is the editor of the text when the draft began. Its tree is kept up to date.
	e       *editor
	touched map[*node]*patch
	patches []*patch
	open    *openBlock
	// hosts holds the names and addresses that the edit concerns, if it edits only hosts.
	hosts []string
}

// A patch is what has become of one block: a splice of the first text, whose Text is
// the block's lines. An appended block has line breaks around those.
type patch struct {
	errtypes.Splice
	before, after string
	fold          *fold // holds the lines in place of Text, unless it is nil
}

// An openBlock is the block that an edit is working on.
type openBlock struct {
	block *node
	patch
	tree *node // of the patch's text
}

var errWholeText = errors.New("the edit needs the whole text")

// focus returns the node through which to edit the block b. In a draft, the editor's
// text is then that of the block.
func (e *editor) focus(b *node, err error) (*node, error) {
	d := e.draft
	if d == nil || b == nil {
		return b, err
	}
	if d.open == nil {
		p, ok := d.patchOf(b)
		if !ok {
			return nil, errWholeText
		}
		if p.fold != nil && (d.hosts == nil || len(p.fold.lines) == 0) {
			p.Text, p.fold = p.fold.text(), nil
		}
		if p.fold == nil && d.hosts != nil {
			p.fold = d.newFold(p.Text)
		}
		if p.fold != nil {
			p.Text = p.fold.show(d.hosts)
		}
		d.open = &openBlock{block: b, patch: p, tree: d.parse(p.Text)}
	}
	if d.open.block != b || d.open.tree == nil || len(d.open.tree.children()) != 1 {
		return nil, errWholeText
	}
	e.text = d.open.Text
	return d.open.tree.children()[0], err
}

// patchOf returns the lines of a server block, if it has braces and its lines to itself.
func (d *draft) patchOf(b *node) (patch, bool) {
	if p := d.touched[b]; p != nil {
		return *p, true
	}
	if !isServer(b) || b.block.Open == nil || b.block.Close == nil {
		return patch{}, false
	}
	start, first := d.e.lineStart(b.first())
	end, last := d.e.lineEnd(b.last())
	return patch{Splice: errtypes.Splice{Start: start, End: end, Text: d.e.text[start:end]}}, first && last
}

// parse returns the tree of some blocks, or nil.
func (d *draft) parse(text string) *node {
	doc, err := syntax.Parse(d.e.doc.Source.With(text))
	if err != nil || doc.OpenQuote != nil {
		return nil
	}
	return treeOf(doc)
}

// try makes changes that edit or append one block. If it returns false, nothing has changed.
func (d *draft) try(hosts []string, changes []func(*editor) error) bool {
	e, blocks := d.e, d.e.root.children()
	whole := e.text
	d.open, d.hosts, e.copied = nil, hosts, map[string]bool{}
	for _, change := range changes {
		e.splices = nil
		err := change(e)
		if e.text = whole; err != nil || len(e.splices) > 0 && !d.verify(len(blocks)) {
			e.root.setChildren(blocks)
			return false
		}
	}
	return d.open == nil || d.keep()
}

// verify applies the editor's splices to the open block, or to the one that was appended
// after so many, and reports whether that reads back as intended.
func (d *draft) verify(blocks int) bool {
	if all := d.e.root.children(); len(all) > blocks {
		s := d.e.splices[0]
		before, _, _ := strings.Cut(s.Text, strings.TrimLeft(s.Text, "\r\n"))
		lines := strings.Trim(s.Text, "\r\n")
		p := patch{errtypes.Splice{Start: s.Start, End: s.End, Text: lines}, before, s.Text[len(before)+len(lines):], nil}
		d.open = &openBlock{block: all[blocks], patch: p, tree: &node{below: all[blocks:]}}
	} else {
		d.open.Text = syntax.Apply(d.open.Text, d.e.splices)
	}
	want := d.open.tree
	d.open.tree = d.parse(d.open.Text)
	return d.open.tree != nil && d.open.tree.digest() == want.digest()
}

// keep puts the open block into the file's tree, or takes it out if it was removed.
func (d *draft) keep() bool {
	e, b, p := d.e, d.open.block, d.open.patch
	if left := d.open.tree.children(); len(left) == 1 {
		isNew := b.tokens == nil
		b.parent = e.root
		if b.become(left[0]); isNew {
			e.index(b)
		}
		if p.fold != nil {
			p.fold.update(p.Text)
		}
	} else if i := slices.Index(e.root.children(), b); i > 0 && p.Start < p.End {
		p.Start, p.End = e.wholeLines(p.Start, p.End, true)
		p.Text, b.words = "", nil
		e.root.setChildren(slices.Delete(e.root.children(), i, i+1))
	} else {
		return false
	}
	if d.touched[b] == nil {
		d.touched[b] = new(patch)
		d.patches = append(d.patches, d.touched[b])
	}
	*d.touched[b] = p
	return true
}

func (n *node) become(parsed *node) {
	*n = node{words: parsed.words, parent: n.parent, block: parsed.block, tokens: parsed.tokens}
}

// result returns the whole text with all edits, verified once more.
func (d *draft) result() (*syntax.Source, error) {
	d.e.splices = nil
	for b, p := range d.touched {
		if p.fold == nil {
			continue
		}
		p.Text = p.fold.text()
		tree := d.parse(p.Text)
		if tree == nil {
			return nil, d.e.unverified()
		}
		b.become(tree.children()[0])
	}
	for _, p := range d.patches {
		d.e.replace(p.Start, p.End, p.before+p.Text+p.after)
	}
	return d.e.result()
}
