package netfilter

import (
	"bytes"
	"strings"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/source"
)

// A node is a word, a sign, a string with its quotes, or "{" with all up to the
// matching brace.
type node struct {
	text  string
	at    place
	block []statement
}

// A place is an offset in a file.
type place struct {
	file   *source.Text
	offset int
}

func (p place) position() errtypes.Position { return p.file.Position(p.offset) }

func (n node) isBlock() bool    { return n.text == "{" }
func (n node) unquoted() string { return strings.Trim(n.text, `"`) }

// A statement is the nodes up to a semicolon or the end of a line.
type statement []node

// word returns the text of the node at i, or "" if there is none.
func (s statement) word(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return s[i].text
}

// String returns the start of the statement, for a message.
func (s statement) String() string {
	var words []string
	for _, n := range s[:min(len(s), 6)] {
		if words = append(words, n.unquoted()[:min(len(n.unquoted()), 40)]); n.isBlock() {
			words = append(words, "... }")
		}
	}
	return strings.Join(words, " ")
}

// split cuts the statement at each separator.
func (s statement) split(separator string) []statement {
	var parts []statement
	for start, i := 0, 0; i <= len(s); i++ {
		if i == len(s) || s[i].text == separator {
			if i > start {
				parts = append(parts, s[start:i])
			}
			start = i + 1
		}
	}
	return parts
}

const signs = "{},;=!<>&|()^\"#\\"

// maxTokens bounds the memory of the syntax tree.
const maxTokens = maxWork / 16

type scanner struct {
	text   []byte
	place  func(offset int) place
	at     int
	tokens int
}

var loneReturn = lazy.Regexp(`\r[^\n]`)

func scan(text []byte, placeOf func(offset int) place) ([]statement, error) {
	s := scanner{text: text, place: placeOf}
	if at := loneReturn().FindIndex(text); at != nil {
		return nil, s.fault(faults.Syntax, at[0], "a line ends in a carriage return without a line feed")
	}
	return s.statements(0, 0)
}

func (s *scanner) fault(rule *errtypes.RuleInfo, offset int, message string) error {
	return collect.Fault(rule, s.place(offset).position(), message, "")
}

// statements reads up to the brace that closes the one at opened, or at depth 0
// to the end of the text.
func (s *scanner) statements(depth, opened int) ([]statement, error) {
	if depth > limits.MaxDepth {
		return nil, limits.TooDeep(s.place(opened).position())
	}
	var all []statement
	var current statement
	for {
		if depth >= 2 { // in a chain of a table
			current = append(current, s.extension(current)...)
		}
		n, err := s.next()
		if err == nil && n.isBlock() {
			n.block, err = s.statements(depth+1, s.at-1)
		}
		switch {
		case err != nil:
			return nil, err
		case n.text == "" && depth > 0:
			return nil, s.fault(input.Truncated, opened, "this brace is never closed")
		case n.text == "}" && depth == 0:
			return nil, s.fault(faults.Syntax, s.at-1, "this brace closes nothing")
		case n.text != "" && n.text != "}" && n.text != ";" && n.text != "\n":
			current = append(current, n)
			continue
		}
		if len(current) > 0 {
			all, current = append(all, current), nil
		}
		if n.text == "" || n.text == "}" {
			return all, nil
		}
	}
}

// next returns the next token, whose text is empty at the end.
func (s *scanner) next() (node, error) {
	if s.tokens++; s.tokens > maxTokens {
		return node{}, tooLarge(s.place(s.at))
	}
	s.skipSpace()
	rest := s.text[s.at:]
	size := 1
	switch {
	case len(rest) == 0:
		size = 0
	case rest[0] == '"':
		if size = bytes.IndexByte(rest[1:], '"') + 2; size == 1 {
			return node{}, s.fault(input.Truncated, s.at, "this quote is never closed")
		}
	case len(rest) > 1 && rest[1] == '=' && strings.IndexByte("=!<>", rest[0]) >= 0:
		size = 2
	case rest[0] != '\n' && strings.IndexByte(signs, rest[0]) < 0:
		if size = bytes.IndexAny(rest, signs+" \t\r\n"); size < 0 {
			size = len(rest)
		}
		if size > 1 && rest[size-1] == ':' && rest[size-2] != ':' { // "22: accept", but not "fe80::"
			size--
		}
	}
	s.at += size
	return node{text: string(rest[:size]), at: s.place(s.at - size)}, nil
}

func (s *scanner) skipSpace() {
	for text := s.text; s.at < len(text); {
		switch rest := text[s.at:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			s.at++
		case bytes.HasPrefix(rest, []byte("\\\n")):
			s.at += 2
		case bytes.HasPrefix(rest, []byte("\\\r\n")):
			s.at += 3
		case rest[0] == '#' && !bytes.HasPrefix(rest, []byte("# xt_")): // Older nft lists parts of iptables rules in this way.
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			s.at += len(comment)
		default:
			return
		}
	}
}
