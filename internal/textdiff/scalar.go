package textdiff

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A cursor finds the text of YAML scalars, which must be asked for in order.
type cursor struct {
	text                 string
	offset, line, column int
}

// secretsIn returns what to hide of a scalar: all of it if it is secret, and
// otherwise the secrets of the argument or the document that it holds.
func (c *cursor) secretsIn(n *yaml.Node, isSecret bool, nesting int) []span {
	if isSecret {
		return []span{c.content(n)}
	}
	if name, _, ok := strings.Cut(n.Value, "="); ok && !strings.ContainsAny(name, " \n") && (isSecretFlag(name) || isSecretName(name)) {
		s := c.content(n)
		s.start += strings.IndexByte(c.text[s.start:s.end], '=') + 1
		return []span{s}
	}
	if nesting == maxNesting || !strings.ContainsAny(n.Value, " \n{") {
		return nil
	}
	inner := secrets(n.Value, nesting+1)
	if len(inner) == 0 {
		return nil
	}
	return c.project(inner, n.Value, c.content(n))
}

// project moves spans of a scalar's value to its source text. That is possible
// when the two differ only in white space. If there are escapes too, whole lines
// are hidden.
func (c *cursor) project(inner []span, value string, source span) []span {
	if withoutSpace(value) != withoutSpace(c.text[source.start:source.end]) {
		return c.projectLines(inner, value, source)
	}
	from, to := 0, source.start
	advance := func(end int) int {
		for ; from < end; from++ {
			if !isSpace(value[from]) {
				to = c.skipSpace(to) + 1
			}
		}
		return to
	}
	var outer []span
	for _, s := range inner {
		if start, end := c.skipSpace(advance(s.start)), advance(s.end); start < end {
			outer = append(outer, span{start, end})
		}
	}
	return outer
}

// projectLines returns the source of each line of value that a span touches. If
// the lines cannot be told apart by their escapes, it returns all of the source.
func (c *cursor) projectLines(inner []span, value string, source span) []span {
	lines := []span{source}
	for i := source.start; i < source.end && c.text[source.start-1] == '"'; i++ {
		if c.text[i] != '\\' {
			continue
		}
		if i++; i < source.end && c.text[i] == 'n' {
			lines[len(lines)-1].end = i - 1
			lines = append(lines, span{i + 1, source.end})
		}
	}
	if len(lines) != strings.Count(value, "\n")+1 {
		return []span{source}
	}
	var outer []span
	start := 0
	for i, line := range strings.SplitAfter(value, "\n") {
		for len(inner) > 0 && inner[0].end <= start {
			inner = inner[1:]
		}
		if start += len(line); len(inner) > 0 && inner[0].start < start {
			// The break that continues the line above belongs to that line.
			rest := strings.TrimPrefix(c.text[lines[i].start:lines[i].end], "\\")
			if strings.HasPrefix(rest, "\n") || strings.HasPrefix(rest, "\r") {
				lines[i].start++
			}
			outer = append(outer, lines[i])
		}
	}
	return outer
}

var (
	properties   = regexp.MustCompile(`^(?:(?:&[\w-]+|!\S*)(?:\s|#[^\r\n]*)*)*`)
	blockHeader  = regexp.MustCompile(`^[^\r\n]*`)
	doubleQuoted = regexp.MustCompile(`^` + quoted)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
)

// content returns the source text of a scalar, without its anchor, tag, quotes
// or block header.
func (c *cursor) content(n *yaml.Node) span {
	c.seek(n.Line, n.Column)
	start := c.offset + len(properties.FindString(c.text[c.offset:]))
	switch rest := c.text[start:]; {
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		if length := len(doubleQuoted.FindString(rest)) + len(singleQuoted.FindString(rest)); length > 1 {
			return span{start + 1, start + length - 1}
		}
		return span{start, len(c.text)}
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start += len(blockHeader.FindString(rest))
	}
	// Without escapes, the source has the bytes of the value and other white space.
	end := start
	for range len(withoutSpace(n.Value)) {
		end = min(c.skipSpace(end)+1, len(c.text))
	}
	return span{start, end}
}

// seek moves forward to a position, counting lines and columns as YAML does.
func (c *cursor) seek(line, column int) {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if strings.HasPrefix(c.text[c.offset:], "\r\n") {
			size = 2
		}
		c.offset += size
		c.column++
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) {
			c.line, c.column = c.line+1, 1
		}
	}
}

func (c *cursor) skipSpace(offset int) int {
	for offset < len(c.text) && isSpace(c.text[offset]) {
		offset++
	}
	return offset
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

var withoutSpace = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "").Replace
