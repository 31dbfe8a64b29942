package syntax

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// Parse reads a Corefile as it is written: imports and references to variables
// stay in place.
func Parse(src *Source) (*Doc, error) { return parse(src, nil) }

func parse(src *Source, x *expander) (*Doc, error) {
	if len(src.Text) > limits.MaxBytes {
		return nil, limits.TooLarge("the Corefile", src.At(0, 0))
	}
	pieces, openQuote, err := lexPieces(src)
	if err != nil {
		return nil, err
	}
	doc := &Doc{Source: src, OpenQuote: openQuote}
	p := parser{doc: doc, pending: make([]frame, len(pieces)), snippets: map[string]Block{}, expander: x}
	for i, tokens := range pieces {
		if x != nil && x.Placeholders {
			tokens = doc.joinPlaceholders(tokens)
		}
		p.pending[len(pieces)-1-i].tokens = tokens
	}
	err = p.blocks()
	switch {
	case err == nil || doc.Statement != nil:
		return doc, nil
	case openQuote != nil && p.peek() == nil:
		return nil, OpenQuoteFault(openQuote)
	}
	return nil, err
}

func (p *parser) blocks() error {
	if p.doc.Source.Part == Inside {
		return p.inside()
	}
	count := 0
	for _, f := range p.pending {
		count += countBlocks(f.tokens)
	}
	p.doc.Blocks = make([]Block, 0, count)
	for p.peek() != nil {
		if err := p.block(); err != nil {
			return err
		}
	}
	return nil
}

// countBlocks counts the outermost pairs of braces, which spares a large file
// the copies of a growing slice.
func countBlocks(tokens []Token) (n int) {
	depth := 0
	for i := range tokens {
		if depth += nestingOf(tokens[i].Text); depth == 0 && tokens[i].Text == "}" {
			n++
		}
	}
	return n
}

// inside reads lines that belong to a server block of another file. Its key is
// not known. A brace that closes that block ends the reading.
func (p *parser) inside() error {
	key := Token{Text: ".", Source: p.doc.Source, line: 1, column: 1, Opaque: true}
	b := Block{Keys: []Token{key}, Partial: true}
	p.startBlock()
	err := p.body(&b)
	b.Unread = len(p.doc.Unread) > 0
	if p.endBlock(&b); len(b.Tokens) == 0 {
		b.Tokens = b.Keys
	}
	p.doc.Blocks = []Block{b}
	return err
}

// A parser moves tokens from pending to taken. An import pushes a frame, so
// that nothing is ever spliced into the middle of a slice.
type parser struct {
	doc     *Doc
	pending []frame
	// taken holds the tokens of the current block.
	taken    []Token
	shares   bool   // taken is a part of the main file's tokens, and no copy
	previous *Token // the last token of the blocks before
	snippets map[string]Block
	expander *expander // nil if nothing is to be expanded
}

type frame struct {
	tokens []Token
	origin *origin // nil for the main file
}

// peek returns the next token, or nil at the end.
func (p *parser) peek() *Token {
	for len(p.pending) > 0 {
		if top := &p.pending[len(p.pending)-1]; len(top.tokens) > 0 {
			return &top.tokens[0]
		}
		p.pending = p.pending[:len(p.pending)-1]
	}
	return nil
}

// take consumes the token that peek returned.
func (p *parser) take() *Token {
	top := &p.pending[len(p.pending)-1]
	p.taken = append(p.taken, top.tokens[0])
	top.tokens = top.tokens[1:]
	return p.last()
}

func (p *parser) last() *Token { return &p.taken[len(p.taken)-1] }

func (p *parser) since(start int) []Token { return p.taken[start:len(p.taken):len(p.taken)] }

func (p *parser) startsLine(next *Token) bool {
	if len(p.taken) > 0 {
		return newLine(p.last(), next)
	}
	return p.previous == nil || newLine(p.previous, next)
}

// startBlock empties taken. If the block starts in the main file, taken shares
// that file's tokens: until an import brings more, none is written past the one
// being read.
func (p *parser) startBlock() {
	if len(p.taken) > 0 {
		p.previous = p.last()
	}
	p.taken, p.shares = nil, false
	if n := len(p.pending); n > 0 && p.pending[n-1].origin == nil {
		p.taken, p.shares = p.pending[n-1].tokens[:0], true
	}
}

// endBlock points all parts of b into one slice, so that none of them keeps
// alive a smaller slice that taken has outgrown.
func (p *parser) endBlock(b *Block) {
	b.Tokens = p.since(0)
	end := b.bodyEnd()
	for i, d := range slices.Backward(b.Directives) {
		b.Directives[i].Tokens = b.Tokens[end-len(d.Tokens) : end : end]
		end -= len(d.Tokens)
	}
	if b.Open != nil {
		b.Open = &b.Tokens[end-1]
	}
	if n := len(b.Keys); 0 < n && n <= end && slices.Equal(b.Keys, b.Tokens[:n]) {
		b.Keys = b.Tokens[:n:n]
	}
	b.Keys, b.Directives = trimmed(b.Keys), trimmed(b.Directives)
}

func (p *parser) block() error {
	var b Block
	p.startBlock()
	unread := len(p.doc.Unread)
	if err := p.keys(&b); err != nil {
		return err
	}
	if len(b.Keys) == 0 {
		unread = len(p.doc.Unread) // those imports stood before the block
	}
	if b.Kind != Import && p.peek() != nil {
		if err := p.body(&b); err != nil {
			return err
		}
	}
	b.Unread = len(p.doc.Unread) > unread
	b.Partial = b.Partial || b.Unread
	if p.endBlock(&b); len(b.Tokens) > 0 {
		p.doc.Blocks = append(p.doc.Blocks, b)
	}
	return nil
}

// keys reads up to a brace, or to the end of a line that has no final comma.
func (p *parser) keys(b *Block) error {
	comma := false
	for next := p.peek(); next != nil; next = p.peek() {
		key, err := p.expanded(next)
		switch {
		case err != nil:
			return err
		case key.Text == "import" && p.startsLine(next):
			if err := p.importLine(); err != nil {
				return err
			}
			if p.expander == nil && len(b.Keys) == 0 {
				b.Kind = Import
				return nil
			}
			continue
		case key.Filled && len(b.Keys) == 0 && p.standsAlone():
			p.doc.Unread = append(p.doc.Unread, *p.take())
			p.taken = p.taken[:len(p.taken)-1]
			continue
		case key.Text == "{" && comma:
			return next.Finding(ruleSyntax, "the last zone before { ends in a comma", "remove the comma before {")
		case key.Text == "{":
			return nil
		case key.Text != "":
			key.Text, comma = strings.CutSuffix(key.Text, ",")
			b.Keys = appendDoubling(b.Keys, key)
		}
		p.take()
		if next := p.peek(); next != nil && !comma && p.startsLine(next) {
			return nil
		}
	}
	if comma {
		return p.last().Finding(ruleUnclosed, "the file ends after a comma", "add the next zone, or remove the comma")
	}
	return nil
}

// standsAlone reports whether neither a key nor a brace follows the next token.
func (p *parser) standsAlone() bool {
	rest := p.pending[len(p.pending)-1].tokens
	return len(rest) == 1 || newLine(&rest[0], &rest[1]) && rest[1].Text != "{" && !strings.HasSuffix(rest[0].Text, ",")
}

func (p *parser) body(b *Block) error {
	if next := p.peek(); next != nil && next.Text == "{" && p.doc.Source.Part != Inside {
		b.Open = p.take()
	}
	if len(b.Keys) == 1 {
		if name, ok := SnippetName(b.Keys[0].Text); ok {
			return p.snippet(b, name)
		}
	}
	for next := p.peek(); next != nil; next = p.peek() {
		if next.Text == "}" {
			b.Close = p.take()
			return nil
		}
		if err := p.line(b); err != nil {
			return err
		}
	}
	if b.Open != nil && p.last().Text != "}" {
		return UnclosedFault(b.Open)
	}
	return nil
}

// line reads one directive or import of a server block.
func (p *parser) line(b *Block) error {
	start := len(p.taken)
	name, err := p.expanded(p.peek())
	if err != nil {
		return err
	}
	if p.peek().Text == "import" {
		err = p.importLine()
	} else {
		p.take().Opaque, b.Partial = name.Opaque, b.Partial || name.Opaque
		err = p.arguments()
	}
	if len(p.taken) > start {
		b.Directives = appendDoubling(b.Directives, Directive{Name: name.Text, Tokens: p.since(start)})
	}
	return err
}

// arguments reads the rest of a directive. An opening brace belongs to it even
// on a later line, although hardly any plugin will accept it there.
func (p *parser) arguments() error {
	var open []*Token
	for next := p.peek(); next != nil; next = p.peek() {
		switch {
		case next.Text == "{":
			if open = append(open, next); len(open) >= limits.MaxDepth {
				return limits.TooDeep(next.Position())
			}
		case len(open) == 0 && p.startsLine(next):
			return nil
		case next.Text == "}" && len(open) == 0:
			hint := "put it on a line of its own"
			if last := p.last(); last.line == next.line && last.Position().Line != next.Position().Line {
				hint = "YAML joins the lines of this value; write | after its key"
			}
			return next.Finding(ruleSyntax, "the } of a server block shares a line with a plugin", hint)
		case next.Text == "}":
			open = open[:len(open)-1]
		case next.Text == "import" && p.startsLine(next):
			if err := p.importLine(); err != nil {
				return err
			}
			continue
		}
		arg, err := p.expanded(next)
		if err != nil {
			return err
		}
		*p.take() = arg
	}
	if len(open) > 0 {
		return UnclosedFault(open[len(open)-1])
	}
	return nil
}

// snippet stores the tokens of a snippet, which mean nothing until imported.
func (p *parser) snippet(b *Block, name string) error {
	key := &b.Keys[0]
	if first, ok := p.snippets[name]; ok {
		fault := key.Finding(ruleDuplicateSnippet, "snippet "+key.Show()+" is defined twice", "rename or remove one")
		fault.Related = []errtypes.Position{first.Keys[0].Position()}
		return fault
	}
	if b.Open == nil {
		return key.Finding(ruleSyntax, "snippet "+key.Show()+" has no braces", "write (name) { ... }")
	}
	start := len(p.taken)
	for depth := 1; depth > 0; {
		if p.peek() == nil {
			return UnclosedFault(b.Open)
		}
		if depth += nestingOf(p.take().Text); depth > limits.MaxDepth {
			return limits.TooDeep(p.last().Position())
		}
	}
	body := p.taken[start : len(p.taken)-1]
	b.Kind, b.Close, b.Directives = Snippet, p.last(), lines(body)
	p.snippets[name] = Block{Keys: b.Keys, Tokens: body}
	return p.refuseSelfImport(name, body)
}

// refuseSelfImport applies to a snippet even if nothing imports it.
func (p *parser) refuseSelfImport(name string, body []Token) error {
	for i := 0; i+1 < len(body); i++ {
		if body[i].Text != "import" || i > 0 && body[i-1].line == body[i].line && body[i-1].Source == body[i].Source {
			continue
		}
		arg, err := p.expanded(&body[i+1])
		if err != nil {
			return err
		}
		if arg.Text == name {
			return cycleFault(&arg)
		}
	}
	return nil
}

// importLine reads "import X". When expanding, it puts what X names in the
// line's place.
func (p *parser) importLine() error {
	const hint = "write import NAME on a line of its own"
	from := p.pending[len(p.pending)-1].origin
	keyword := *p.take()
	if next := p.peek(); next == nil || !SameLine(&keyword, next) {
		return keyword.Finding(ruleSyntax, "import names nothing", hint)
	}
	arg, err := p.expanded(p.take())
	if err != nil {
		return err
	}
	if arg.Text == "" {
		return arg.Finding(ruleSyntax, "import names nothing", hint)
	}
	if next := p.peek(); next != nil && SameLine(p.last(), next) {
		return next.Finding(ruleSyntax, "import takes only one argument", hint)
	}
	if p.expander == nil {
		return nil
	}
	p.taken = p.taken[:len(p.taken)-2]
	return p.push(&arg, from)
}

var (
	ruleDuplicateSnippet = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/duplicate-snippet", Reason: errtypes.Duplicate,
		Summary: "Two snippets have the same name.",
		Bad:     faults.Example("(common) {\n    errors\n}\n(common) {\n    log\n}\n.:53 {\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example("(common) {\n    errors\n    log\n}\n.:53 {\n    forward . 10.0.0.2\n}\n"),
	})
	ruleSyntax = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/syntax", Reason: errtypes.Syntax,
		Summary: "CoreDNS cannot parse the file.",
		Bad:     faults.Example(".:53 { forward . 10.0.0.2 }\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
)
