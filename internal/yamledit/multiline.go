package yamledit

import (
	"strings"
)

// rewriteLines plans to change a string line by line, keeping its style and the
// text of every line that stays. This is how a document held in a ConfigMap is
// edited. It returns false if the style cannot hold the new value.
func (p *planner) rewriteLines(sc *scope, old *Node, value string) bool {
	switch {
	case old.style.blockScalar():
		return p.rewriteBlockScalar(sc, old, value)
	case old.style == doubleQuoted && strings.Contains(old.text, "\n"):
		return p.rewriteQuoted(sc, old, value)
	}
	return false
}

// spellings holds, for each line of a value, the ways in which the text wrote it.
type spellings map[string][]string

// take returns the next unused spelling of line, or else fresh.
func (s spellings) take(line, fresh string) string {
	if len(s[line]) == 0 {
		return fresh
	}
	text := s[line][0]
	s[line] = s[line][1:]
	return text
}

func (p *planner) rewriteQuoted(sc *scope, old *Node, value string) bool {
	lines := strings.SplitAfter(old.text, "\n")
	var pieces []string
	start := old.body + 1
	for i := start; i < old.end-1; i++ {
		if p.src[i] != '\\' {
			continue
		}
		if i++; p.src[i] == 'n' {
			pieces, start = append(pieces, string(p.src[start:i+1])), i+1
		}
	}
	if pieces = append(pieces, string(p.src[start:old.end-1])); len(pieces) != len(lines) {
		return false
	}
	written := spellings{}
	for i, line := range lines {
		written[line] = append(written[line], pieces[i])
	}
	var b strings.Builder
	for _, line := range strings.SplitAfter(value, "\n") {
		b.WriteString(written.take(line, escape(line)))
	}
	p.splice(sc, old.body+1, old.end-1, b.String())
	return true
}

func (p *planner) rewriteBlockScalar(sc *scope, old *Node, value string) bool {
	content := strings.TrimRight(value, "\n")
	breaks := len(value) - len(content)
	oldBreaks := len(old.text) - len(strings.TrimRight(old.text, "\n"))
	header := p.src.header(old)
	indicators := string(p.src[header.start:header.end])
	leadingBlank := strings.IndexAny(strings.TrimLeft(content, "\n"), " \t") == 0
	switch {
	case strings.TrimSpace(content) == "", strings.TrimSpace(old.text) == "",
		old.props != nil && old.props.tag != "",
		!printable(strings.NewReplacer("\n", "", "\t", "").Replace(content)),
		old.style == folded && strings.Contains(content, "\n"),
		leadingBlank && !strings.ContainsAny(indicators, "123456789"),
		breaks != oldBreaks && (breaks > 1 || old.end == len(p.src)):
		return false
	}
	if breaks != oldBreaks {
		p.splice(sc, header.start, header.end, strings.Map(withoutChomping, indicators)+"-"[:1-breaks])
	}

	indent := p.src.blockIndent(old)
	firstBreak := p.src.lineEnd(old.body)
	written := spellings{}
	for at := firstBreak; at < old.end; {
		start := p.src.nextLine(at)
		end := p.src.lineEnd(start)
		line := string(p.src[min(start+indent, end):end])
		written[line] = append(written[line], string(p.src[at:end]))
		at = end
	}
	var b strings.Builder
	for _, line := range strings.Split(strings.TrimSuffix(value, "\n"), "\n") {
		fresh := p.newline
		if line != "" {
			fresh += spaces(indent) + line
		}
		b.WriteString(written.take(line, fresh))
	}
	p.splice(sc, firstBreak, old.end, b.String())
	return true
}

// blockIndent returns the indentation that a block scalar's lines lose.
func (s source) blockIndent(n *Node) int {
	value := source(n.text)
	return s.column(s.skipSpace(s.lineEnd(n.body))) - value.column(value.skipSpace(0))
}

// protectLastScalar handles a block scalar that ends a file with no final line
// break. Adding a line after it would add a break to its value, so its header
// must first say to strip that.
func (p *planner) protectLastScalar() {
	docs := p.stream.root.entries
	if len(docs) == 0 {
		return
	}
	last := docs[len(docs)-1].value.lastLeaf()
	if !last.style.blockScalar() || last.end != len(p.src) || strings.HasSuffix(last.text, "\n") {
		return
	}
	var follower *scope
	for _, s := range p.splices {
		if s.start <= last.body && last.body < s.end {
			return // the header is going or changing anyway
		}
		if s.start == last.end && s.text != "" {
			follower = s.scope
		}
	}
	if header := p.src.header(last); follower != nil {
		p.splice(follower, header.start, header.end, strings.Map(withoutChomping, string(p.src[header.start:header.end]))+"-")
	}
}

func withoutChomping(r rune) rune {
	if r == '+' || r == '-' {
		return -1
	}
	return r
}
