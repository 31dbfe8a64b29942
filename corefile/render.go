package corefile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// Quote returns value as it must be written for CoreDNS to read it as one
// argument with exactly that text. It adds quotes only where they are needed.
//
// It refuses what a Corefile cannot hold: a lone brace, text that CoreDNS would
// take for {$VARIABLE} or {%VARIABLE%}, a backslash that would escape a quote, and
// invalid UTF-8. It also refuses line breaks and other control characters.
func Quote(value string) (string, error) { return syntax.Quote(value, syntax.Arg, false) }

// Render writes server blocks as a formatted Corefile, with each word passed
// through [Quote], and checks it. The error lists every value that cannot be written
// or, if there is none, every error that [File.Check] finds.
//
// A directive named "import" with one argument is written as an import. Render writes no
// snippets, so the argument must be a path or a pattern, such as "./extra".
func Render(blocks []Block, opts CheckOptions) (*File, error) {
	text, err := renderBlocks(blocks)
	if err != nil {
		return nil, err
	}
	return checkedText(text, opts)
}

func renderBlocks(blocks []Block) (string, error) {
	p := printer{eol: "\n", unit: syntax.Indent}
	for i, b := range blocks {
		if i > 0 {
			p.out.WriteString(p.eol)
		}
		p.block(b, "")
		p.out.WriteString(p.eol)
	}
	return p.result()
}

// A printer writes new text in a given style. It writes the line ending before a
// line rather than after it, which lets an edit continue an existing line.
type printer struct {
	inputs
	eol, unit string
	out       strings.Builder
	path      []string
	stopped   bool // by a limit
	// copied holds words from the file itself, whose references to variables are meant.
	copied map[string]bool
}

func (p *printer) result() (string, error) { return p.out.String(), p.faults.Err() }

func (p *printer) word(value string, role syntax.Role, part string, index int) {
	quote := syntax.Quote
	if p.copied[value] {
		quote = syntax.QuoteWithReferences
	}
	word, err := quote(value, role, false)
	if err != nil {
		p.note(strings.Join(append(p.path, fmt.Sprintf("%s[%d]", part, index)), "."), err)
	}
	p.out.WriteString(word)
}

// block writes a server block, with any comment after its opening brace.
func (p *printer) block(b Block, comment string) {
	if len(b.Keys) == 0 {
		p.fail("keys", errtypes.Required, "a server block has no key", "give a zone, such as .:53")
	}
	for i, key := range b.Keys {
		p.word(key, syntax.Key, "keys", i)
		p.out.WriteByte(' ')
	}
	p.out.WriteByte('{')
	p.comment(comment)
	p.lines(b.Directives, p.unit)
	p.out.WriteString(p.eol + "}")
}

func (p *printer) lines(directives []Directive, indent string) {
	for i, d := range directives {
		if p.stopped {
			return
		}
		p.out.WriteString(p.eol + indent)
		if d.Name == "import" && len(d.Args) == 1 && len(d.Options) == 0 {
			p.out.WriteString(d.Name)
		} else {
			p.word(d.Name, syntax.Name, "names", i)
		}
		p.path = append(p.path, d.Name)
		p.rest(d, indent)
		p.path = p.path[:len(p.path)-1]
	}
}

// rest writes what follows the name of a directive.
func (p *printer) rest(d Directive, indent string) {
	err := limits.CheckSize("the rendered Corefile", p.out.Len())
	if len(p.path) >= limits.MaxDepth {
		err = errors.Join(err, limits.TooDeep(errtypes.Position{}))
	}
	if p.stopped = err != nil; p.stopped {
		p.note("", err)
		return
	}
	for i, arg := range d.Args {
		p.out.WriteByte(' ')
		p.word(arg, syntax.Arg, "args", i)
	}
	if len(d.Options) == 0 {
		p.comment(d.comment)
		return
	}
	p.out.WriteString(" {")
	p.comment(d.comment)
	p.lines(d.Options, indent+p.unit)
	p.out.WriteString(p.eol + indent + "}")
}

func (p *printer) comment(text string) {
	if text != "" {
		p.out.WriteString(" " + text)
	}
}

// directive returns a directive without options.
func directive(name string, args ...string) Directive { return Directive{Name: name, Args: args} }

// with returns d with these options.
func (d Directive) with(options ...Directive) Directive {
	d.Options = options
	return d
}
