package yamltree

import (
	"slices"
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

// literalBlock writes a string of several lines as a "|" block, whose key or dash
// is at column. It returns "" if n is better written in quotes, as model is, or
// cannot be written without them.
func (p *planner) literalBlock(n, model *Node, column int) string {
	content, terminated := strings.CutSuffix(n.text, "\n")
	if !p.stream.opts.Literals || p.noLiterals || !strings.Contains(n.text, "\n") || model != nil && model.style.quoted() {
		return ""
	}
	lines := strings.Split(content, "\n")
	unfit := func(line string) bool {
		return !printable(strings.ReplaceAll(line, "\t", "")) || strings.TrimRight(line, " \t") != line
	}
	if lines[0] == "" || isBlank(lines[0][0]) || lines[len(lines)-1] == "" || slices.ContainsFunc(lines, unfit) {
		return ""
	}
	p.wroteLiteral = true
	header := "|\n"
	if !terminated {
		header = "|-\n"
	}
	return indented(header+content, p.newline, spaces(column+p.indentOf(KindMapping, KindMapping, nil, nil)))
}

// respell returns the text for the lines want, given the lines old and the text
// of each of those. A line that stays keeps its text, and spell writes the others.
func respell(old, texts, want []string, spell func(line string) string) string {
	// Equal lines may be written differently, so each end is matched in place.
	head, tail := 0, 0
	for head < min(len(old), len(want)) && old[head] == want[head] {
		head++
	}
	for head+tail < min(len(old), len(want)) && old[len(old)-1-tail] == want[len(want)-1-tail] {
		tail++
	}
	unused := map[string][]string{}
	for i := head; i < len(old)-tail; i++ {
		unused[old[i]] = append(unused[old[i]], texts[i])
	}
	var middle []string
	for _, line := range want[head : len(want)-tail] {
		if known := unused[line]; len(known) > 0 {
			middle, unused[line] = append(middle, known[0]), known[1:]
		} else {
			middle = append(middle, spell(line))
		}
	}
	return strings.Join(slices.Concat(texts[:head], middle, texts[len(old)-tail:]), "")
}

func (p *planner) rewriteQuoted(sc *scope, old *Node, value string) bool {
	inside, spell := span{old.body + 1, old.end - 1}, escape
	// KYAML gives each line of the value a line of text, between escaped breaks,
	// and has the closing quote below the first column of those.
	if p.src.escapedBreak(inside.start) && p.src.startsLine(inside.end) && p.src.escapedBreak(p.src.endOfLineAbove(inside.end)-1) {
		last := p.src.endOfLineAbove(inside.end) - 1
		lineBreak := string(p.src[last:inside.end])
		inside.end, spell = last, func(line string) string {
			switch {
			case line == "":
				return ""
			case line[0] == ' ':
				return lineBreak + `\` + escape(line)
			}
			return lineBreak + " " + escape(line)
		}
	}

	var texts []string
	start := inside.start
	for i := start; i < inside.end; i++ {
		if p.src[i] != '\\' {
			continue
		}
		if i++; p.src[i] == 'n' {
			texts, start = append(texts, string(p.src[start:i+1])), i+1
		}
	}
	texts = append(texts, string(p.src[start:inside.end]))
	lines := strings.SplitAfter(old.text, "\n")
	if len(texts) != len(lines) {
		return false
	}
	p.splice(sc, inside.start, inside.end, respell(lines, texts, strings.SplitAfter(value, "\n"), spell))
	return true
}

// escapedBreak reports whether a backslash at i ends its line.
func (s buffer) escapedBreak(i int) bool { return s.at(i) == '\\' && s.breakAt(i+1) > 0 }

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
		breaks != oldBreaks && (breaks > 1 && p.noLiterals || old.end == len(p.src)):
		return false
	}
	if breaks != oldBreaks {
		if indicators = strings.Map(withoutChomping, indicators); breaks == 0 {
			indicators += "-"
		} else if breaks > 1 {
			indicators, p.wroteLiteral = indicators+"+", true
		}
		p.splice(sc, header.start, header.end, indicators)
	}

	indent := p.src.blockIndent(old)
	firstBreak := p.src.lineEnd(old.body)
	var lines, texts []string
	for at := firstBreak; at < old.end; {
		start := p.src.nextLine(at)
		end := p.src.lineEnd(start)
		lines, texts = append(lines, string(p.src[min(start+indent, end):end])), append(texts, string(p.src[at:end]))
		at = end
	}
	p.splice(sc, firstBreak, old.end, respell(lines, texts, strings.Split(strings.TrimSuffix(value, "\n"), "\n"), func(line string) string {
		if line == "" {
			return p.newline
		}
		return p.newline + spaces(indent) + line
	}))
	return true
}

// blockIndent returns the indentation that a block scalar's lines lose.
func (s buffer) blockIndent(n *Node) int {
	value := buffer(n.text)
	return s.column(s.skipSpace(s.lineEnd(n.body))) - value.column(value.skipSpace(0))
}

// protectLastScalar handles a block scalar that ends a file with no final line
// break. Adding a line after it would add a break to its value, so its header
// must first say to strip that.
func (p *planner) protectLastScalar() {
	docs := p.stream.root.entries
	if len(docs) == 0 || docs[len(docs)-1].value.end != len(p.src) {
		return
	}
	last := docs[len(docs)-1].value.lastLeaf()
	if !last.style.blockScalar() || strings.HasSuffix(last.text, "\n") {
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
