// Package jsondoc reads JSON and keeps the position of every value.
//
// A value of the wrong type reads as absent and is recorded in its document, so
// a reader can go on, and report all faults at the end with [Doc.Err].
package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/source"
)

// A Doc is a well-formed JSON document.
type Doc struct {
	file   *source.Text
	tokens []token
	found  collect.Collector
	full   bool         // a rule has all the faults that it may report
	seen   map[int]bool // the offsets that have a fault
	// counted holds, for an array, the last item whose index was worked out.
	counted map[int32]item
}

type item struct {
	at    int32
	index int
}

// A token is a value or a key. Its descendants are the tokens before next.
type token struct{ start, end, next, parent int32 }

// Parse reads a document.
func Parse(file *source.Text) (*Doc, error) {
	file = cmp.Or(file, &source.Text{})
	if err := cmp.Or(file.Blank(), file.Binary()); err != nil {
		return nil, err
	}
	d := &Doc{file: file, seen: map[int]bool{}, counted: map[int32]item{}}
	most, err := d.measure()
	if err != nil {
		return nil, err
	}
	if !json.Valid(file.Content()) {
		return nil, d.syntaxError()
	}
	d.tokens = make([]token, 0, most) // Growing it would take several times the memory.
	d.index()
	return d, nil
}

// measure refuses deep nesting, and returns a bound on the number of tokens.
func (d *Doc) measure() (tokens int, err error) {
	text, depth := d.file.Content(), 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case ',', ':':
			tokens++
		case '{', '[':
			tokens++
			if depth++; depth > limits.MaxDepth {
				return 0, limits.TooDeep(d.file.Position(i))
			}
		case '}', ']':
			depth--
		}
	}
	return tokens + 1, nil
}

// stringEnd returns the offset after the string that starts at start.
func stringEnd(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func (d *Doc) syntaxError() error {
	text := d.file.Content()
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(new(json.RawMessage))
	f := &errtypes.Finding{Reason: errtypes.Syntax, Rule: faults.MalformedJSON.Rule, Cause: err}
	var syntax *json.SyntaxError
	switch {
	case err == nil:
		rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		f.Position, f.Message = d.file.Position(len(text)-len(rest)), "there is more text after the JSON document"
		f.Hint = "give one document; for a plan, the output of terraform show -json PLANFILE"
	case errors.As(err, &syntax):
		f.Position, f.Message = d.file.Position(int(syntax.Offset)-1), "this is not JSON: "+syntax.Error()
		f.Hint = "save the output of aws --output json, or of terraform show -json"
	default:
		f.Reason, f.Position, f.Message = errtypes.Truncated, d.file.Position(len(text)), "the JSON ends before it is complete"
		f.Rule = input.Truncated.Rule
	}
	return f
}

// index lists the tokens of valid JSON, which is under the size limit.
//
//nolint:gosec // So its offsets fit in 32 bits.
func (d *Doc) index() {
	text, parent := d.file.Content(), int32(-1)
	for i := 0; i < len(text); {
		end := i + 1
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ':':
		case '}', ']':
			t := &d.tokens[parent]
			t.end, t.next, parent = int32(end), int32(len(d.tokens)), t.parent
		case '{', '[':
			d.tokens = append(d.tokens, token{start: int32(i), parent: parent})
			parent = int32(len(d.tokens) - 1)
		default:
			if text[i] == '"' {
				end = stringEnd(text, i)
			} else if n := bytes.IndexAny(text[i:], " \t\r\n,]}"); n >= 0 {
				end = i + n
			} else {
				end = len(text)
			}
			d.tokens = append(d.tokens, token{int32(i), int32(end), int32(len(d.tokens) + 1), parent})
		}
		i = end
	}
}

// Root returns the document's top value.
func (d *Doc) Root() Value { return Value{doc: d} }

// Err returns the faults recorded so far, in order.
func (d *Doc) Err() error { return d.found.Report().Err() }

// Fail records a fault at v.
func (v Value) Fail(reason errtypes.Reason, hint, format string, args ...any) {
	v.Report(&errtypes.Finding{Reason: reason, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// Report records the findings of err at v. A value gets one report at most.
func (v Value) Report(err error) {
	d := v.doc
	if d.seen[v.offset()] {
		return
	}
	for _, f := range errtypes.FindingsOf(err) {
		rule := ruleFor(f.Reason)
		if d.full = d.full || !d.found.Wants(rule, errtypes.Error); d.full {
			return
		}
		d.seen[v.offset()], f.Field, f.Position = true, v.path(), v.Position()
		if address := v.resource(); address != "" {
			f.Message += " (" + address + ")"
		}
		d.found.Error(rule, &f)
	}
}

// ruleFor returns the rule for a fault in a document of security groups.
func ruleFor(reason errtypes.Reason) *errtypes.RuleInfo {
	switch reason {
	case errtypes.Empty:
		return input.Empty
	case errtypes.Truncated:
		return input.Truncated
	case errtypes.WrongKind:
		return input.WrongKind
	case errtypes.UnsupportedVersion:
		return faults.UnsupportedVersion
	case errtypes.Duplicate:
		return faults.DuplicateGroup
	case errtypes.Required, errtypes.WrongType, errtypes.DuplicateKey:
		return faults.MalformedJSON
	default:
		return faults.InvalidRule
	}
}
