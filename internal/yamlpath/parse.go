// Package yamlpath reads the paths by which users name a value in YAML or JSON,
// and follows them through a document. The syntax takes in the field paths that
// findings print:
//
//	spec.replicas                     keys; a leading dot is allowed
//	containers[0]  containers[-1]     a list item, counted from the start or the end
//	containers[name=app]              the item whose "name" is app
//	certSANs[=a.example]              the item that is a.example
//	labels["app.kubernetes.io/name"]  any key; also ['k'], ."k", or a\.b
//	containers[*]  data.*             every item, or every field
//	.                                 the whole document
package yamlpath

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Path leads from a value to one below it. The empty Path is the value itself.
type Path []Step

// StepKind says how a [Step] chooses among the entries of a collection.
type StepKind uint8

// The kinds of step.
const (
	Key       StepKind = iota // the field Key
	Index                     // the item at Index, which counts from the end if it is negative
	WithField                 // the item whose field Key is Value
	WithValue                 // the item that is Value
	Every                     // every item or field
)

// A Step is one part of a path.
type Step struct {
	Kind  StepKind
	Key   string
	Value string
	Index int
}

// Parse reads a path. Its error has reason [errtypes.Syntax] and no position.
func Parse(text string) (Path, error) {
	switch text {
	case "":
		return nil, &errtypes.Finding{Reason: errtypes.Syntax, Message: "the path is empty", Hint: `write "." for the whole document`}
	case ".":
		return Path{}, nil
	}
	p := parser{text: text, rest: strings.TrimPrefix(text, ".")}
	switch before, _, isSetting := CutSetting(text); {
	case isSetting:
		p.text = before // The value may be a credential.
		return nil, p.fail("has = outside brackets after it", `give the value separately, or write such a key as ["a=b"]`)
	case text[0] == '/':
		return nil, p.fail("starts with a slash", `separate keys with dots, as in spec.ports[0]; write such a key as ["/key"]`)
	case strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "{."):
		return nil, p.fail("is written as JSONPath", "leave out the $ and the braces, as in spec.ports[0]")
	case !utf8.ValidString(text):
		return nil, p.fail("is not valid UTF-8", "")
	}
	path := make(Path, 0, 8)
	for {
		step, err := p.step()
		if err != nil {
			return nil, err
		}
		switch path = append(path, step); {
		case len(path) > limits.MaxDepth:
			return nil, limits.TooDeep(errtypes.Position{})
		case p.rest == "":
			return path, nil
		case !p.accept(".") && p.rest[0] != '[':
			return nil, p.unexpected("a dot or [")
		}
	}
}

// CutSetting splits PATH=VALUE at the first "=" that is not part of the path.
func CutSetting(text string) (path, value string, found bool) {
	for p := (parser{text, strings.TrimPrefix(text, ".")}); strings.Contains(p.rest, "="); p.accept(".") {
		if p.accept("=") {
			return text[:len(text)-len(p.rest)-1], p.rest, true
		}
		if _, err := p.step(); err != nil {
			break
		}
	}
	return text, "", false
}

type parser struct {
	text string
	rest string // what is still to be read
}

func (p *parser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) fail(problem, hint string) error {
	return &errtypes.Finding{Reason: errtypes.Syntax, Message: "the path " + phrase.Quote(p.text) + " " + problem, Hint: hint}
}

func (p *parser) unexpected(want string) error {
	column := 1 + utf8.RuneCountInString(p.text[:len(p.text)-len(p.rest)])
	return p.fail(fmt.Sprintf("needs %s at character %d", want, column), `write it like a.b[0], a[name=b] or a["key.with.dots"]`)
}

// ParseIndex reads the index of a list item: a whole number of up to nine digits, as Go prints one.
func ParseIndex(text string) (index int, ok bool) {
	index, err := strconv.Atoi(text)
	return index, err == nil && strconv.Itoa(index) == text && -1e9 < index && index < 1e9
}

func (p *parser) step() (Step, error) {
	switch {
	case p.rest == "*", strings.HasPrefix(p.rest, "*."), strings.HasPrefix(p.rest, "*["):
		p.accept("*")
		return Step{Kind: Every}, nil
	case !p.accept("["):
		key, err := p.word(".[]=", "a key")
		return Step{Key: key}, err
	case p.accept("*]"), p.accept("]"):
		return Step{Kind: Every}, nil
	}
	text, rest, closed := strings.Cut(p.rest, "]")
	if i, ok := ParseIndex(text); ok && closed {
		p.rest = rest
		return Step{Kind: Index, Index: i}, nil
	}
	return p.bracketed()
}

// bracketed reads the rest of ["key"], [key=value] or [=value].
func (p *parser) bracketed() (step Step, err error) {
	if p.accept("=") {
		step.Kind = WithValue
	} else {
		start := p.rest
		if step.Key, err = p.word("[]=", "a key"); err != nil {
			return step, err
		}
		if p.accept("=") {
			step.Kind = WithField
		} else if !isQuote(start) {
			p.rest = start
			return step, p.unexpected("an index, a key in quotes or key=value")
		}
	}
	if step.Kind != Key {
		if step.Value, err = p.word("[]", "a value"); err != nil {
			return step, err
		}
	}
	if !p.accept("]") {
		return step, p.unexpected("]")
	}
	return step, nil
}

func isQuote(text string) bool { return text != "" && (text[0] == '"' || text[0] == '\'') }

// word reads quoted text, or else the text up to one of the stop characters. In
// the latter, a backslash takes the next character as it is.
func (p *parser) word(stop, what string) (string, error) {
	if isQuote(p.rest) {
		return p.quoted()
	}
	word := make([]byte, 0, 64)
	for ; p.rest != "" && strings.IndexByte(stop, p.rest[0]) < 0; p.rest = p.rest[1:] {
		if p.accept(`\`) && p.rest == "" {
			return "", p.unexpected("a character after the backslash")
		}
		word = append(word, p.rest[0])
	}
	if len(word) == 0 {
		return "", p.unexpected(what)
	}
	return string(word), nil
}

// quoted reads text in double quotes, which has Go's escapes, or in single
// quotes, which has none.
func (p *parser) quoted() (string, error) {
	if p.rest[0] == '\'' {
		if text, rest, closed := strings.Cut(p.rest[1:], "'"); closed {
			p.rest = rest
			return text, nil
		}
	} else if quoted, err := strconv.QuotedPrefix(p.rest); err == nil {
		p.accept(quoted)
		return strconv.Unquote(quoted)
	}
	return "", p.fail("has a quote that is not closed, or an unknown escape", "")
}
