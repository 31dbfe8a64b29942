package shell

import (
	"bytes"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/template"
	"github.com/clustercfg/clustercfg/source"
)

// A Block is a text inside another: a heredoc, or a script for another shell.
type Block struct {
	Text *source.Text
	// Name is the path to which it is written, or [ScriptName], or empty.
	Name string
	// Syntax is that of its expansions.
	Syntax template.Syntax
	// Open says that something else adds to it or changes it.
	Open bool
}

// ScriptName is the name of a block that a shell runs.
const ScriptName = "script.sh"

// The parser recurses without a bound, so these keep it within the stack.
const (
	maxScriptBytes = 512 << 10
	maxBrackets    = 50_000
)

// Read calls visit for each command that a script runs, in order, and returns the texts
// that it holds.
func Read(src *source.Text, visit func(Command)) ([]Block, error) {
	text := src.Content()
	if len(text) > maxScriptBytes || bytes.Count(text, []byte("("))+bytes.Count(text, []byte("{")) > maxBrackets {
		return nil, &errtypes.Finding{Reason: errtypes.TooLarge, Position: src.Position(0), Message: "it is too large"}
	}
	file, err := syntax.NewParser().Parse(bytes.NewReader(text), "")
	if err != nil { // Its message may quote a credential.
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Position: src.Position(0), Message: "it cannot be parsed as shell"}
	}
	r := newReader(src, visit)
	syntax.Walk(file, r.survey)
	r.statements(file.Stmts, new(scope))
	r.holdFiles()
	return r.blocks, nil
}

type reader struct {
	src    *source.Text
	text   []byte
	visit  func(Command)
	blocks []Block

	functions map[string]bool
	assigned  map[string]int // how often each variable is set
	variables map[string]variable
	exported  map[string]bool
	// room is how many more bytes may be copied, so that a small text cannot grow huge.
	room int

	output  target // of the block that is being read
	files   map[string]*file
	written []*file // in order
}

func newReader(src *source.Text, visit func(Command)) *reader {
	return &reader{
		src: src, text: src.Content(), visit: visit, room: roomFor(src.Content()),
		functions: map[string]bool{}, assigned: map[string]int{}, variables: map[string]variable{}, exported: map[string]bool{}, files: map[string]*file{},
	}
}

func roomFor(text []byte) int { return 4*len(text) + 256<<10 }

// take uses up room, and reports whether there was enough.
func (r *reader) take(w Word) bool {
	r.room -= len(w.data)
	return r.room >= 0
}

// hold adds a block. One that is not text is left out.
func (r *reader) hold(w Word, b Block) {
	var err error
	if w.isVerbatim() && w.end == 0 && b.Name != ScriptName { // No quotes are around it, so it can take any fix.
		b.Text = r.src.Slice(w.from[0], w.from[0]+len(w.from))
	} else {
		b.Text, err = w.Nested(r.src)
	}
	if err == nil && len(w.data) > 0 {
		r.blocks = append(r.blocks, b)
	}
}

// A scope is statements that run together, or not at all.
type scope struct {
	// choice is the "if" or "case" of which it is a branch, or nil.
	choice syntax.Node
	parent *scope
	ended  bool
}

// within reads a part that may not run.
func within(parent *scope, choice syntax.Node, read func(*scope)) {
	s := &scope{choice: choice, parent: parent}
	read(s)
	s.ended = true
}

func (r *reader) statements(list []*syntax.Stmt, in *scope) {
	for _, s := range list {
		r.statement(s, in)
	}
}

func (r *reader) statement(s *syntax.Stmt, in *scope) {
	switch c := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.pipeline([]*syntax.Stmt{s}, in)
	case *syntax.BinaryCmd:
		if isPipe(s) {
			r.pipeline(stages(nil, s), in)
			break
		}
		r.statement(c.X, in)
		within(in, nil, func(in *scope) { r.statement(c.Y, in) })
	case *syntax.IfClause:
		for branch := c; branch != nil; branch = branch.Else {
			within(in, c, func(in *scope) { r.statements(slices.Concat(branch.Cond, branch.Then), in) })
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			within(in, c, func(in *scope) { r.statements(item.Stmts, in) })
		}
	case *syntax.Block:
		outer := r.output
		if to := r.redirected(s); to.name != "" {
			r.write(to, new(heredoc), in)
			r.output = target{to.name, true}
		}
		r.statements(c.Stmts, in)
		r.output = outer
		return
	case *syntax.DeclClause:
		r.inside(c, in)
		for _, a := range c.Args {
			r.assign(a, c.Variant.Value == "export", in)
		}
	default:
		r.inside(c, in)
		r.write(r.output, nil, in)
	}
	if _, isCall := s.Cmd.(*syntax.CallExpr); !isCall {
		r.write(r.redirected(s), nil, in)
	}
}

// inside reads the statements in a node, such as those of a loop or a command substitution.
func (r *reader) inside(node syntax.Node, in *scope) {
	defer func(outer target) { r.output = outer }(r.output)
	r.output = target{}
	within(in, nil, func(in *scope) {
		syntax.Walk(node, func(n syntax.Node) bool {
			s, isStatement := n.(*syntax.Stmt)
			if isStatement {
				r.statement(s, in)
			}
			return !isStatement
		})
	})
}

func isPipe(s *syntax.Stmt) bool {
	c, ok := s.Cmd.(*syntax.BinaryCmd)
	return ok && (c.Op == syntax.Pipe || c.Op == syntax.PipeAll)
}

// stages adds the commands of a pipeline to a list.
func stages(list []*syntax.Stmt, s *syntax.Stmt) []*syntax.Stmt {
	if c, _ := s.Cmd.(*syntax.BinaryCmd); isPipe(s) {
		return stages(stages(list, c.X), c.Y)
	}
	return append(list, s)
}

func (r *reader) pipeline(list []*syntax.Stmt, in *scope) {
	var doc *heredoc // that which flows through the pipe
	var before Command
	for i, s := range list {
		call, ok := s.Cmd.(*syntax.CallExpr)
		if !ok {
			within(in, nil, func(in *scope) { r.statement(s, in) })
			doc, before = nil, Command{}
			continue
		}
		r.inside(call, in)
		c := r.command(call, in)
		c.Input = before.Words
		r.run(c)
		if own := r.heredocOf(s); own != nil {
			doc = own
		}
		doc, before = r.consume(c, s, doc, i == len(list)-1, in), c
	}
}

func (r *reader) command(call *syntax.CallExpr, in *scope) Command {
	c := Command{reader: r, env: map[string]Word{}}
	for _, a := range call.Assigns {
		if len(call.Args) == 0 {
			r.assign(a, false, in)
		} else if a.Name != nil {
			c.env[a.Name.Value] = r.joined(a.Value)
		}
	}
	for _, w := range call.Args {
		c.Words = append(c.Words, r.expand(w, true)...)
	}
	c.unwrap()
	if p := c.Program(); p == "source" || p == "." || p == "eval" {
		clear(r.variables)
	}
	return c
}
