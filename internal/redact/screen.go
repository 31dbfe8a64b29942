package redact

import (
	"slices"
	"strings"
)

// A Screen shows the lines of a file of any format, with only the values that are
// known to be harmless: by the name that they stand under, or by their shape.
//
// It reads by indentation and punctuation, and uses no parser, since the line that
// most needs showing is the one that no parser reads as it was meant.
type Screen struct {
	lines    []string
	contexts []lineContext // of the lines that have been passed
	parents  []parent
	name     string // the "name" of the list item under way
	isSecret bool   // the text may hold a Secret
}

// A parent is a line that others are indented under.
type parent struct {
	key    string
	indent int
	sealed bool // all under it is one value that is hidden
	block  bool // it ends in "{", as in a Corefile
}

// A lineContext is what the lines above say about a line.
type lineContext struct {
	parent
	name    string
	content int  // the offset after the indentation and any dashes
	item    bool // the line starts an item of a list
}

// NewScreen returns the screen for the lines of a file, which may have their ends.
func NewScreen(lines []string) *Screen {
	return &Screen{lines: lines, isSecret: slices.ContainsFunc(lines, func(line string) bool {
		return strings.Contains(line, "Secret") && strings.Contains(line, "kind")
	})}
}

// Raw returns the line with index i, with nothing hidden.
func (s *Screen) Raw(i int) string { return s.lines[i] }

// Hidden returns what to hide of the line with index i. asked, unless nil, may vouch
// for a value that the user asked to change. It is not consulted for a value that
// looks like a credential, or has the name of one.
func (s *Screen) Hidden(i int, asked func(key, value string) bool) []Span {
	for len(s.contexts) <= i {
		s.contexts = append(s.contexts, s.pass(s.lines[len(s.contexts)]))
	}
	r := lineReader{lineContext: s.contexts[i], text: strings.TrimRight(s.lines[i], " \t\r\n"), asked: asked, isSecret: s.isSecret}
	r.read()
	return r.hidden
}

// pass returns the context of the next line, and notes what it says about later ones.
func (s *Screen) pass(line string) lineContext {
	c := lineContext{content: skip(line, 0, isBlank)}
	indent := c.content
	if rest := strings.TrimRight(line[indent:], "\r\n"); rest == "" || rest[0] == '#' {
		return c
	}
	for strings.HasPrefix(line[c.content:], "- ") {
		c.content, c.item = skip(line, c.content+1, isBlank), true
	}
	if c.item {
		indent++ // A list may stand at the indentation of its key.
		s.name = ""
	}
	for len(s.parents) > 0 && s.parents[len(s.parents)-1].indent >= indent {
		s.parents = s.parents[:len(s.parents)-1]
	}
	if len(s.parents) > 0 {
		c.parent = s.parents[len(s.parents)-1]
	}
	if c.name = s.name; c.sealed {
		return c
	}
	key, after := keyAt(line, c.content)
	value := strings.TrimSpace(line[after:])
	p := parent{key: key, indent: c.content, block: key == "" && len(value) > 1 && strings.HasSuffix(value, "{")}
	opens := value == "" || strings.IndexByte("{[#&", value[0]) >= 0
	switch {
	case key == "" && !p.block:
		return c
	case key == "name":
		s.name = strings.Trim(value, `"',`)
	case opens || key == "":
	case s.isSecret && isData(c.key):
		p.sealed = true
	case value[0] == '|' || value[0] == '>': // It may hold a document, which has names of its own.
		p.sealed = trustOf(key) == suspicious
	}
	if !opens && !p.sealed {
		p.key = "" // A line under this one continues its value, or is misplaced.
	}
	s.parents = append(s.parents, p)
	return c
}

func isData(key string) bool { return key == "data" || key == "stringData" }

// keyAt returns the key of YAML or JSON that starts at i, and the offset after its
// colon. If there is none, that offset is i.
func keyAt(text string, i int) (key string, after int) {
	quoted := i < len(text) && isQuote(text[i])
	start := i
	if quoted {
		start++
	}
	end := skip(text, start, func(b byte) bool { return inWord(b) || b == '/' || b == '+' || b == '<' })
	colon := end
	if quoted {
		if end == len(text) || text[end] != text[i] {
			return "", i
		}
		colon++
	}
	colon = skip(text, colon, isBlank)
	if end == start || colon == len(text) || text[colon] != ':' || !quoted && colon+1 < len(text) && !isSpace(text[colon+1]) {
		return "", i
	}
	return text[start:end], colon + 1
}
