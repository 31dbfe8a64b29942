// Package safetmpl runs a text/template so that no value can change the
// structure of the Corefile that it produces.
//
// Parse rewrites every node that prints into a call on a recorder, so that a run
// yields the author's text with a hole for each value rather than bytes. That
// skeleton is then read by the real lexer. It alone decides the tokens, lines and
// comments, and each token with a hole is quoted as a whole.
package safetmpl

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A Template is safe for concurrent use.
type Template struct {
	source *source.Text
	tmpl   *template.Template
	own    template.FuncMap // the caller's functions
	helm   bool
	sites  []site
}

// A site is a place in the template that prints.
type site struct {
	offset int
	// source is the text itself, or the action as it is written.
	source string
}

// The functions that rewritten nodes call.
const (
	funcText  = "_corefile_text"
	funcValue = "_corefile_value"
	funcEnter = "_corefile_enter"
	funcLeave = "_corefile_leave"
	funcRound = "_corefile_round"
)

// Options adjust [Parse].
type Options struct {
	// Left and Right replace {{ and }} if they are not empty.
	Left, Right string
	Funcs       template.FuncMap
	// Helm puts the data at .Values, makes a missing key nil, and lets a nested
	// template, or an action that holds "", print nothing.
	Helm bool
}

// Parse reads a template.
func Parse(src *source.Text, opts Options) (*Template, error) {
	if err := src.Binary(); err != nil { // NUL marks the holes.
		return nil, err
	}
	t, text := &Template{source: src, own: maps.Clone(opts.Funcs), helm: opts.Helm}, string(src.Content())
	if err := t.measure(text, cmp.Or(opts.Left, "{{"), cmp.Or(opts.Right, "}}")); err != nil {
		return nil, err
	}
	t.tmpl = template.New(rootName).Delims(opts.Left, opts.Right).Funcs((*run)(nil).funcs())
	if err := addFuncs(t.tmpl, opts.Funcs); err != nil {
		return nil, err
	}
	if _, err := t.tmpl.Parse(text); err != nil {
		return nil, t.explain(err, errtypes.Syntax)
	}
	for _, defined := range t.tmpl.Templates() {
		t.rewrite(defined.Root)
	}
	return t, nil
}

// addFuncs turns the panic with which text/template greets a bad function into an error.
func addFuncs(tmpl *template.Template, funcs template.FuncMap) (err error) {
	defer func() {
		if recover() != nil {
			err = &errtypes.Finding{
				Reason: errtypes.InvalidValue, Field: "Funcs", Message: "text/template cannot call one of the functions",
				Hint: "each needs an identifier for a name, and returns a value or a value and an error",
			}
		}
	}()
	tmpl.Funcs(funcs)
	return nil
}

func (t *Template) rewrite(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch n := node.(type) {
		case *parse.TextNode:
			node = action(n.Pos, t.call(funcText, n.Pos, string(n.Text)))
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, t.call(funcValue, n.Pos, n.Pipe.String()))
			}
		case *parse.TemplateNode:
			nodes = append(nodes, action(n.Pos, t.call(funcEnter, n.Pos, "template "+strconv.Quote(n.Name))), n)
			node = action(n.Pos, t.call(funcLeave, n.Pos, ""))
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		}
		if branch != nil {
			t.rewrite(branch.List)
			t.rewrite(branch.ElseList)
		}
		if n, ok := node.(*parse.RangeNode); ok {
			n.List.Nodes = slices.Insert(n.List.Nodes, 0, parse.Node(action(n.Pos, t.call(funcRound, n.Pos, ""))))
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

// call registers a site and returns the command "function SITE".
func (t *Template) call(function string, pos parse.Pos, text string) *parse.CommandNode {
	id := len(t.sites)
	t.sites = append(t.sites, site{int(pos), text})
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pos, Args: []parse.Node{
		parse.NewIdentifier(function).SetPos(pos),
		&parse.NumberNode{NodeType: parse.NodeNumber, Pos: pos, IsInt: true, Int64: int64(id), Text: strconv.Itoa(id)},
	}}
}

func action(pos parse.Pos, command *parse.CommandNode) *parse.ActionNode {
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: pos, Pipe: &parse.PipeNode{
		NodeType: parse.NodePipe, Pos: pos, Cmds: []*parse.CommandNode{command},
	}}
}

// output returns rendered text as a source whose positions are the lines of the
// template. origins holds the template's offset for each line of text.
func (t *Template) output(text string, origins []int) (*source.Text, error) {
	return t.source.Nest([]byte(text), source.Holder{
		At: func(line, _ int) errtypes.Position {
			if line < 1 || line > len(origins) {
				return t.source.At(0, 0)
			}
			line, _ = t.source.LineColumn(min(origins[line-1], len(t.source.Content())))
			return t.source.At(line, 0)
		},
	})
}

// Execute renders the template.
func (t *Template) Execute(data any) (*source.Text, error) {
	tmpl, err := t.tmpl.Clone()
	if err != nil {
		return nil, err
	}
	r := &run{Template: t, tmpl: tmpl}
	missingKey := "missingkey=error"
	if t.helm {
		missingKey, data = "missingkey=zero", map[string]any{"Values": data}
	}
	if err := tmpl.Option(missingKey).Funcs(r.funcs()).Funcs(t.own).Execute(io.Discard, data); err != nil {
		return nil, t.explain(err, errtypes.InvalidValue)
	}
	return t.assemble(r.pieces)
}

// rootName is what text/template calls the template in its errors.
const rootName = "Corefile"

// errorPattern takes an error of text/template apart: line, column, node, message.
var errorPattern = lazy.Regexp(`(?s)^template: ` + rootName + `:(\d+)(?::(\d+))?: (?:executing ".*?" at <(.*?)>: )?(?:error calling \w+: )?(.*)$`)

// explain turns an error of text/template into a finding. Such an error has its
// position and kind only in its text.
func (t *Template) explain(err error, reason errtypes.Reason) error {
	f := &errtypes.Finding{Reason: reason, Position: t.source.At(0, 0), Message: err.Error(), Hint: "correct the template or its data", Cause: err}
	said := err.Error()
	if match := errorPattern().FindStringSubmatch(said); match != nil {
		line, _ := strconv.Atoi(match[1])
		f.Position = t.source.At(line, 0)
		if column, err := strconv.Atoi(match[2]); err == nil {
			f.Position = t.position(t.lineStart(line) + column)
		}
		said = match[4]
		f.Field, f.Message = match[3], said
	}
	var own *errtypes.Finding
	switch {
	case errors.As(err, &own) && own.Line > 0:
		return own
	case own != nil:
		f.Reason, f.Message, f.Hint = own.Reason, own.Message, own.Hint
	case strings.HasPrefix(said, "function ") && strings.HasSuffix(said, " not defined"):
		f.Hint = "the functions are those of text/template, and " + strings.Join(slices.Sorted(maps.Keys((*run)(nil).helpers())), ", ")
	case strings.HasSuffix(said, `has no entry for key "Values"`):
		f.Reason, f.Hint = errtypes.Required, "write .name for Helm's .Values.name, or parse the template with the option Helm"
	case strings.Contains(said, "has no entry for key") || strings.Contains(said, "can't evaluate field") || strings.Contains(said, "nil pointer") || strings.Contains(said, "nil data"):
		f.Reason, f.Hint = errtypes.Required, `supply it, or look up an optional key with index . "name"`
	}
	return f
}

func (t *Template) position(offset int) errtypes.Position {
	return t.source.Position(min(offset, len(t.source.Content())))
}

// lineStart returns the offset of a line as text/template counts them.
func (t *Template) lineStart(line int) int {
	rest := t.source.Content()
	for ; line > 1 && len(rest) > 0; line-- {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return len(t.source.Content()) - len(rest)
}

// place gives the finding in err the position of a site.
func (t *Template) place(s site, err error) error {
	var f *errtypes.Finding
	if errors.As(err, &f) {
		f.Position, f.Field = t.position(s.offset), s.source
	}
	return err
}
