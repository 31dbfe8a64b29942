package yamltree

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/errtypes"
)

func isOmitted(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
}

// scalar finds the end of the scalar at l.pos, and gives n its meaning.
func (l *locator) scalar(n *Node, y *yaml.Node) error {
	value, found := y.Value, true
	switch {
	case isOmitted(y):
		n.style = omitted
	case y.Style&yaml.DoubleQuotedStyle != 0:
		value = l.unmask(value, l.pos+1)
		n.style, found = doubleQuoted, l.quoted('"')
	case y.Style&yaml.SingleQuotedStyle != 0:
		n.style, found = singleQuoted, l.quoted('\'')
	case y.Style&yaml.LiteralStyle != 0:
		n.style, found = literal, l.blockScalar('|', value)
	case y.Style&yaml.FoldedStyle != 0:
		n.style, found = folded, l.blockScalar('>', value)
	default:
		value = l.unmask(value, l.pos)
		n.style, found = plain, l.plain(value)
	}
	if !found {
		return l.lost()
	}

	n.kind, n.text = KindString, value
	if n.props != nil && n.props.tag != "" {
		if !n.resolveTagged(n.props.tag, value) {
			return l.fail(errtypes.Syntax, n.props.start, "the value is not a valid "+n.props.tag)
		}
	} else if (n.style == plain || n.style == omitted) && !n.resolvePlain(value) {
		return l.fail(errtypes.Syntax, n.body, "Kubernetes cannot read infinity or NaN")
	}
	n.masked = len(value) != len(y.Value) && n.text == value
	return nil
}

// unmask returns the real value of the scalar whose text starts at offset.
func (l *locator) unmask(value string, offset int) string {
	if len(l.masks) == 0 || l.masks[0].start != offset || value != maskWord {
		return value
	}
	m := l.masks[0]
	l.masks = l.masks[1:]
	return l.src.shared(m)
}

func (l *locator) quoted(mark byte) bool {
	if l.src.at(l.pos) != mark {
		return false
	}
	for i := l.pos + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case mark == '"' && c == '\\', mark == '\'' && c == mark && l.src.at(i+1) == mark:
			i++
		case c == mark:
			l.pos = i + 1
			return true
		}
	}
	return false
}

func (l *locator) plain(value string) bool {
	if l.src.has(l.pos, value) {
		l.pos += len(value)
		return true
	}
	_, ok := l.match(value)
	return ok
}

// match moves past the characters of value. Folding and indentation change only
// white space, so all the others are in the text just as in the value. It
// returns the offset of the white space that value ends with.
func (l *locator) match(value string) (rest int, ok bool) {
	text, lineEnd := buffer(value), 0
	for i := text.skipSpace(0); i < len(text); i = text.skipSpace(rest) {
		l.pos, rest = l.src.skipSpace(l.pos), i+1
		if i >= lineEnd { // Unless it is folded, a whole line is the same in both.
			line, _, _ := strings.Cut(value[i:], "\n")
			if lineEnd = i + len(line); l.src.has(l.pos, line) && !text.separated(lineEnd-1) && text.breakBefore(lineEnd) == 0 {
				rest = lineEnd
			}
		}
		if !l.src.has(l.pos, value[i:rest]) {
			return 0, false
		}
		l.pos += rest - i
	}
	return rest, true
}

// blockScalar moves to the end of the last line that adds to the value.
func (l *locator) blockScalar(indicator byte, text string) bool {
	if l.src.at(l.pos) != indicator {
		return false
	}
	l.pos = l.src.lineEnd(l.pos)
	if l.scouting && indicator == '|' { // Each line of the value is one of the text.
		for ; text != "" && l.pos < len(l.src); l.pos = l.src.lineFeed(l.src.nextLine(l.pos)) {
			_, text, _ = strings.Cut(text, "\n")
		}
		return true
	}
	value := buffer(text)
	rest, ok := l.match(text)
	if rest > 0 {
		rest = value.nextLine(rest)
	}
	for ; rest < len(value); rest = value.nextLine(rest) {
		l.pos = l.src.nextLine(l.pos)
	}
	l.pos = l.src.lineEnd(l.pos)
	return ok
}
