// Package template reads what a template literally says. It never runs one.
//
// A template is turned into a few variants: plain texts, in which each expression is a
// placeholder, and each block has one of its branches or none. Their positions and
// fixes map back to the template. The number of variants is bounded, so the cost is
// linear in the size of the template, however many branches it has.
package template

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// A Syntax is a set of template languages.
type Syntax uint8

// The languages. Each includes Plain.
const (
	Plain     Syntax = 1 << iota // @NAME@, %%NAME%% and <NAME>, for sed or a person to replace
	Jinja                        // {{ }}, {% %} and {# #}
	Go                           // {{ }}
	Terraform                    // ${ } and %{ }
	ERB                          // <% %>
	Envsubst                     // $NAME and ${NAME}, as also for clusterctl and Flux
	Shell                        // the body of a heredoc whose delimiter has no quotes
	Ruby                         // #{ }
)

// A Template is a text with its code told from its literal parts.
type Template struct {
	// Open says that the output may have lines that a variant lacks.
	Open bool

	src      *source.Text
	pieces   []piece
	holes    []span // what the expressions stand in or follow, in order
	branches []branch
	blocks   []block
}

type span struct{ start, end int }

// A piece is a part of the template that gives output.
type piece struct {
	span
	branch int
	// A piece is literal unless it is replaced by text.
	replaced bool
	text     string
	// stray says that it is the indentation of a statement, which only some tools print.
	stray bool
}

// A block is a condition or a loop, which prints at most one of its branches.
type block struct {
	parent   int // the branch in which it stands
	branches []int
	hidden   bool // it is a macro or the like, and prints nothing here
}

// A branch is a part of a block. Branch 0 is the whole template.
type branch struct {
	block, index int
	start        int
	condition    condition
}

// Read reads src, whose output would be a file of that name. It fails if a tag is
// never closed, or the blocks do not nest.
func Read(src *source.Text, syntax Syntax, name string) (*Template, error) {
	text := src.Content()
	tags, unclosed := scan(text, syntax)
	if unclosed >= 0 {
		return nil, malformed(src, unclosed, "a tag is never closed")
	}
	t := &Template{src: src, branches: []branch{{}}}
	b := builder{Template: t, text: text, toml: IsTOML(name, text)}
	// To a shell, an expression that is alone on its line is a command.
	if err := b.build(layOut(text, tags, IsScript(name, text))); err != nil {
		return nil, err
	}
	return t, nil
}

// IsScript reports whether a text of that name is for a shell.
func IsScript(name string, text []byte) bool {
	return bytes.HasPrefix(text, []byte("#!")) || path.Ext(name) == ".sh" || path.Ext(name) == ".bash"
}

// tomlStart passes over comments and lines of template code.
var tomlStart = lazy.Regexp(`\A(\s*([#%<$]|\{[{%#]).*\n)*\s*(\[+[a-z]+[.\]]|[a-z_]+ = )`)

// IsTOML reports whether a text of that name is TOML.
func IsTOML(name string, text []byte) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".toml" || (ext == "" || ext == ".conf") && !IsScript(name, text) && tomlStart().Match(text)
}

func malformed(src *source.Text, offset int, message string) error {
	return &errtypes.Finding{Reason: errtypes.Syntax, Position: src.Position(offset), Message: message}
}

// HasBranches reports whether the template has a condition or a loop.
func (t *Template) HasBranches() bool {
	return slices.ContainsFunc(t.blocks, func(b block) bool { return !b.hidden })
}

// Fills reports whether an expression writes into the text between two positions.
func (t *Template) Fills(from, to errtypes.Position) bool {
	i := sort.Search(len(t.holes), func(i int) bool { return compare(t.src.Position(t.holes[i].end), from) > 0 })
	return i < len(t.holes) && compare(t.src.Position(t.holes[i].start), to) <= 0
}

func compare(a, b errtypes.Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// fillerPrefix and a number take the place of an expression. That is one word in YAML,
// also in a flow list, in a Corefile and for a shell, and all know it as a placeholder.
const fillerPrefix = "$_"

// Filler matches a word that takes the place of an expression.
var Filler = lazy.Regexp(`\$_\d+`)

// WithoutFillers changes the texts of a report for its reader, who has never seen a [Filler].
func WithoutFillers(report errtypes.Report) errtypes.Report {
	hide := func(texts ...*string) {
		for _, text := range texts {
			if strings.Contains(*text, fillerPrefix) {
				*text = Filler().ReplaceAllString(*text, "…")
			}
		}
	}
	for i := range report.Findings {
		f := &report.Findings[i]
		hide(&f.Field, &f.Message, &f.Hint)
	}
	for i := range report.Skipped {
		hide(&report.Skipped[i].What, &report.Skipped[i].Why)
	}
	return report
}

// A builder turns tags into the pieces and blocks of a template.
type builder struct {
	*Template
	text []byte
	toml bool

	current int   // the branch
	outer   []int // for each open block, its number, or -1 if it always prints its content
	quote   byte  // that which is open in the current line of TOML, or 0
	inValue bool  // that line has had its "="
}

func (b *builder) build(tags []tag) error {
	at := 0
	for _, t := range tags {
		from := max(at, t.from)
		b.literal(at, from)
		if t.stray && from < t.start {
			b.pieces = append(b.pieces, piece{span: span{from, t.start}, branch: b.current, stray: true})
		}
		if err := b.add(t); err != nil {
			return err
		}
		at = t.to
	}
	b.literal(at, len(b.text))
	if len(b.outer) > 0 {
		return malformed(b.src, len(b.text), "a block is never closed")
	}
	return nil
}

func (b *builder) literal(start, end int) {
	if start == end {
		return
	}
	b.pieces = append(b.pieces, piece{span: span{start, end}, branch: b.current})
	for i := start; b.toml && i < end; i++ {
		switch c := b.text[i]; {
		case c == '\n':
			b.quote, b.inValue = 0, false
		case c == '=':
			b.inValue = true
		case c == b.quote:
			b.quote = 0
		case b.quote == 0 && (c == '"' || c == '\''):
			b.quote = c
		}
	}
}

func (b *builder) replace(t tag, text string) {
	b.pieces = append(b.pieces, piece{span: t.span, branch: b.current, replaced: true, text: text})
}

func (b *builder) add(t tag) error {
	b.Open = b.Open || t.shapes
	switch t.kind {
	case escape:
		b.replace(t, t.code)
	case value:
		filler := fillerPrefix + strconv.Itoa(t.start)
		if b.toml && b.quote == 0 { // TOML has no bare words.
			filler = `"` + filler + `"`
		}
		b.replace(t, filler)
		b.Open = b.Open || b.toml && !b.inValue // It may name any table or key.
		b.holes = append(b.holes, t.span)
	case lines:
		b.holes = append(b.holes, span{b.valueStart(t), t.end})
	case begin, hide, group:
		return b.open(t)
	case next, end:
		return b.close(t)
	case silent:
	}
	return nil
}

// valueStart returns the end of the line before t, if t may write the value of the key
// there, or add to that line. Otherwise it returns the start of t.
func (b *builder) valueStart(t tag) int {
	for i := len(b.pieces) - 1; i >= max(0, len(b.pieces)-8); i-- {
		p := b.pieces[i]
		if before := bytes.TrimRight(b.text[p.start:p.end], space); len(before) > 0 {
			end := p.start + len(before)
			if (t.trimsBefore || strings.IndexByte(":|>-+", b.text[end-1]) >= 0) && (len(b.holes) == 0 || b.holes[len(b.holes)-1].end < end) {
				return end - 1
			}
			break
		}
	}
	return t.start
}

func (b *builder) open(t tag) error {
	if len(b.outer) >= limits.MaxDepth {
		return malformed(b.src, t.start, "blocks are nested too deeply")
	}
	if t.kind == group {
		b.outer = append(b.outer, -1)
		return nil
	}
	b.outer = append(b.outer, len(b.blocks))
	b.blocks = append(b.blocks, block{parent: b.current, hidden: t.kind == hide || b.current > 0 && b.blocks[b.branches[b.current].block].hidden})
	b.startBranch(len(b.blocks)-1, t)
	return nil
}

func (b *builder) close(t tag) error {
	if len(b.outer) == 0 || t.kind == next && b.outer[len(b.outer)-1] < 0 {
		return malformed(b.src, t.start, "a statement belongs to no block")
	}
	n := b.outer[len(b.outer)-1]
	if t.kind == next {
		b.startBranch(n, t)
		return nil
	}
	if b.outer = b.outer[:len(b.outer)-1]; n >= 0 {
		b.current = b.blocks[n].parent
	}
	return nil
}

func (b *builder) startBranch(n int, t tag) {
	b.current, b.Open = len(b.branches), b.Open || !b.blocks[n].hidden
	b.branches = append(b.branches, branch{block: n, index: len(b.blocks[n].branches), start: t.start, condition: parseCondition(t.code)})
	b.blocks[n].branches = append(b.blocks[n].branches, b.current)
}
