package corefile

import (
	"errors"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/rules"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// An editor gathers one edit twice over: as splices of the text, and as changes
// to a tree. The edit stands only if the new text parses to that tree.
type editor struct {
	text    string
	doc     *syntax.Doc
	root    *node
	splices []errtypes.Splice
	// copied holds words from the file itself, whose references to variables are meant.
	copied   map[string]bool
	style    style
	appended bool   // a block has been added at the end
	draft    *draft // nil unless the editor outlasts one edit
	// byZone and snippets index the top level, once they are needed.
	byZone   map[string][]*node
	snippets map[string]*node
}

func nilFileFault() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "the file is nil", Hint: "get one from Parse or Read"}
}

// withEditor returns src after a change that is verified, or src itself if the
// change did nothing.
func withEditor(src *syntax.Source, change func(*editor) error) (*syntax.Source, error) {
	e, err := newEditor(src)
	if err != nil {
		return nil, err
	}
	if err := change(e); err != nil {
		return src, err
	}
	return e.result()
}

// result makes the splices, and verifies them. The old tree is let go before the new one is built.
func (e *editor) result() (*syntax.Source, error) {
	if len(e.splices) == 0 {
		return e.doc.Source, nil
	}
	edited, want, refusal := e.doc.Source.With(syntax.Apply(e.text, e.splices)), e.root.digest(), e.unverified()
	doc, err := syntax.Parse(edited)
	switch {
	case errors.Is(err, errtypes.TooLarge):
		return nil, err
	case err != nil || treeOf(doc).digest() != want:
		refusal.Cause = err
		return nil, refusal
	}
	return edited, nil
}

func newEditor(src *syntax.Source) (*editor, error) {
	if fault := rules.WrongKind(src); fault != nil {
		return nil, fault
	}
	doc, err := syntax.Parse(src)
	switch {
	case err != nil:
		return nil, err
	case doc.OpenQuote != nil:
		return nil, syntax.OpenQuoteFault(doc.OpenQuote)
	case src.Part == syntax.Inside && doc.Blocks[0].Close != nil:
		return nil, doc.Blocks[0].Close.Fault(errtypes.Unsupported, "this } closes the server block that imports these lines, so they cannot be edited", "remove it")
	}
	e := &editor{text: src.Text, doc: doc, root: treeOf(doc), copied: map[string]bool{}}
	e.style = e.findStyle()
	return e, nil
}

// unverified returns the refusal for an edit that does not read back as intended.
func (e *editor) unverified() *errtypes.Finding {
	if n := len(e.doc.Blocks); n > 0 && e.doc.Blocks[n-1].Unclosed() {
		return syntax.UnclosedFault(e.doc.Blocks[n-1].Open)
	}
	return e.fileFault(errtypes.Unverified, "the edit would change more than its target", "give each server block braces, and each brace and plugin its own line")
}

// fileFault returns the refusal of an edit, for a cause that has no one place.
func (e *editor) fileFault(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: reason, Position: e.doc.Source.At(0, 0), Message: message, Hint: hint}
}

// isInside reports whether n stands for the server block that imports the file.
func (e *editor) isInside(n *node) bool {
	return e.doc.Source.Part == syntax.Inside && n.parent == e.root
}

func (e *editor) replace(start, end int, text string) {
	e.splices = append(e.splices, errtypes.Splice{Start: start, End: end, Text: text})
}

// setArgs makes args the arguments of n, touching only those that differ.
func (e *editor) setArgs(n *node, args []string) error {
	head := n.head()
	old := head[1:]
	same := 0 // at the end
	for same < min(len(old), len(args)) && old[len(old)-1-same].Text == args[len(args)-1-same] {
		same++
	}
	if slices.Equal(n.words[1:min(len(n.words), 1+len(args))], args[:min(len(old), len(args))]) {
		same = 0 // one list only continues the other
	}
	old = old[:len(old)-same]
	for i, arg := range args[:len(args)-same] {
		if i < len(old) && old[i].Text == arg {
			continue
		}
		word, err := syntax.Quote(arg, syntax.Arg, i < len(old) && old[i].Quoted)
		if err != nil {
			var in inputs
			in.note(n.words[0], err)
			return in.faults.Err()
		}
		if i < len(old) {
			e.replace(old[i].Start(), old[i].End(), word)
		} else {
			e.replace(head[len(old)].End(), head[len(old)].End(), " "+word)
		}
	}
	if kept := len(args) - same; kept < len(old) {
		e.replace(e.wordEnd(&head[kept]), old[len(old)-1].End(), "")
	}
	n.words = append(n.words[:1], args...)
	return nil
}

// setName replaces the name of a line by one or more plain words.
func (e *editor) setName(n *node, words ...string) {
	e.replace(n.first().Start(), n.first().End(), strings.Join(words, " "))
	n.words = slices.Concat(words, n.words[1:])
}

// insert adds directives to parent, so that the first becomes child number index.
// They go right after the line before, so a comment stays with the line below it.
func (e *editor) insert(parent *node, index int, directives ...Directive) error {
	p, outer := e.printer(), e.indentAt(parent.first().Start())
	indent := e.childIndent(parent, p.unit)
	p.lines(directives, indent)
	text, err := p.result()
	if err != nil {
		return err
	}
	if e.isInside(parent) && index == 0 {
		e.prepend(parent, strings.TrimPrefix(text, p.eol)+p.eol, p.eol)
		parent.setChildren(slices.Insert(parent.children(), 0, nodesOf(directives)...))
		return nil
	}
	var anchor *syntax.Token
	open, _ := parent.braces()
	switch {
	case index > 0:
		anchor = parent.children()[index-1].last()
	case open != nil:
		anchor = open
	default:
		anchor = parent.lastWord()
	}
	if open == nil && parent.block == nil {
		e.replace(anchor.End(), anchor.End(), " {")
		text += p.eol + outer + "}"
	}
	if index == len(parent.children()) {
		indent = outer // of the closing brace
	}
	if end, ok := e.lineEnd(anchor); ok {
		e.replace(end, end, text)
	} else {
		e.replace(anchor.End(), end, text+p.eol+indent)
	}
	parent.setChildren(slices.Insert(parent.children(), index, nodesOf(directives)...))
	return nil
}

// prepend puts lines before the first plugin of a file that is the inside of a
// block, or at the end if it has none.
func (e *editor) prepend(parent *node, lines, eol string) {
	at := len(e.text)
	if len(parent.children()) > 0 {
		at, _, _ = e.linesOf(parent.children()[0])
	} else if body := strings.TrimPrefix(e.text, syntax.BOM); body != "" && !strings.HasSuffix(body, "\n") {
		lines = eol + lines
	}
	e.replace(at, at, lines)
}

// appendBlock adds a server block at the end of the file, with any comment after its brace.
func (e *editor) appendBlock(b Block, comment string) error {
	if e.doc.Source.Part == syntax.Inside {
		return e.fileFault(errtypes.Unsupported, "an .override file cannot hold a server block", "use a file or key that ends in .server")
	}
	if blocks := e.doc.Blocks; len(blocks) > 0 { // Only the last block can lack a brace.
		switch last := &blocks[len(blocks)-1]; {
		case last.Unclosed():
			return syntax.UnclosedFault(last.Open)
		case last.Kind == syntax.Server && last.Close == nil:
			return last.Tokens[0].Fault(errtypes.Unsupported, "this block has no braces, so a block added after it would be read as its plugins", "put braces around its plugins")
		}
	}
	p := e.printer()
	p.block(b, comment)
	text, err := p.result()
	if err != nil {
		return err
	}
	gap := p.eol // Removing the block takes a blank line along, so an owner's always gets one.
	if comment == "" && (e.style.tight || !e.appended && strings.HasSuffix(e.text, p.eol+p.eol)) {
		gap = ""
	}
	switch body := strings.TrimPrefix(e.text, syntax.BOM); {
	case body == "" && !e.appended:
		text += p.eol
	case body != "" && !strings.HasSuffix(body, "\n"):
		text = p.eol + gap + text
	default:
		text = gap + text + p.eol
	}
	e.replace(len(e.text), len(e.text), text)
	e.root.setChildren(append(e.root.children(), nodeOf(b)))
	e.appended = true
	return nil
}

// remove deletes nodes that share a parent. A node that has its lines to itself
// takes them along, with their comments.
func (e *editor) remove(nodes ...*node) {
	gone := map[*node]bool{}
	for _, n := range nodes {
		gone[n] = true
		start, first := e.lineStart(n.first())
		end, last := e.lineEnd(n.last())
		switch {
		case first && last:
			start, end = e.wholeLines(start, end, n.block != nil)
		case last:
			end = n.last().End()
		default:
			start = n.first().Start()
		}
		e.replace(start, end, "")
	}
	if len(nodes) > 0 {
		nodes[0].parent.setChildren(nodes[0].parent.filter(func(n *node) bool { return !gone[n] }))
	}
}
