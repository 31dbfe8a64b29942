package syntax

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// marks are the pairs that enclose a placeholder which may hold white space.
var marks = [...][2]string{{"{{", "}}"}, {"{%", "%}"}, {"<%", "%>"}, {"${", "}"}, {"$(", ")"}, {"%{", "}"}, {"<<", ">>"}}

// statements start the actions that decide which lines a template prints.
const statements = "if else elif elsif end endif for endfor range with define unless"

// joinPlaceholders makes one token of each placeholder that envsubst, cloud-init
// or the like fills in before CoreDNS reads the file. It reuses tokens.
func (d *Doc) joinPlaceholders(tokens []Token) []Token {
	joined := tokens[:0]
	var previous Token
	var first, inRecord bool // about previous: it starts an option; it is part of a record template
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		sameLine := i > 0 && SameLine(&previous, &t)
		inRecord = sameLine && (inRecord || first && startsRecord(previous.Text, t.Text))
		first = !sameLine || previous.Text == "{"
		switch n := spanOf(tokens[i:]); {
		case inRecord: // Here {{ }} and $name belong to CoreDNS's template plugin.
			t.Filled = strings.Contains(t.Text, "${")
		case n > 1:
			i += n - 1
			t.end, t.Filled = tokens[i].end, true
			t.Text = t.Raw()
		default:
			t.Filled = isFilled(withoutReferences(t.Text))
		}
		if t.Opaque = t.Filled; t.Filled && d.Statement == nil && isStatement(t.Text) {
			statement := t
			d.Statement = &statement
		}
		previous, joined = t, append(joined, t)
	}
	return joined
}

// ForNodeCache reports whether text holds a placeholder in node-cache's style.
func ForNodeCache(text string) bool {
	return strings.Contains(text, "__PILLAR__") || strings.Contains(text, "__PROMETHEUS__ENDPOINT__")
}

// isFilled leaves out node-cache's placeholders, which have rules of their own.
func isFilled(word string) bool {
	return placeholder.Marked(word) || placeholder.In(word) && !ForNodeCache(word)
}

// startsRecord tells the options of template from the answer rules of rewrite.
func startsRecord(option, arg string) bool {
	return option == "additional" || option == "authority" || option == "answer" && arg != "name" && arg != "value"
}

// spanOf returns how many tokens the placeholder that opens in the first one takes, or 0.
func spanOf(tokens []Token) int {
	const longest = 64 // keeps a line of unclosed marks linear
	if tokens[0].Quoted || !strings.ContainsAny(tokens[0].Text, "{<(") {
		return 0
	}
	n := 0
	for mark, open := openMark(tokens[0].Text); open; mark, open = openMark(tokens[n].Text) {
		for closed := false; !closed; closed = strings.Contains(tokens[n].Text, mark) {
			if n++; n == min(len(tokens), longest) || !SameLine(&tokens[n-1], &tokens[n]) {
				return 0
			}
		}
	}
	return n + 1
}

// openMark returns what would close a placeholder that is open at the end of word.
func openMark(word string) (closer string, open bool) {
	for _, pair := range marks {
		if i := strings.LastIndex(word, pair[0]); i >= 0 && !strings.Contains(word[i:], pair[1]) {
			return pair[1], true
		}
	}
	return "", false
}

// withoutReferences disarms CoreDNS's own {$NAME} and {%NAME%}.
func withoutReferences(word string) string {
	if !HasReference(word) {
		return word
	}
	return strings.ReplaceAll(strings.ReplaceAll(word, "{$", "{"), "{%", "{")
}

func isStatement(text string) bool {
	for _, opener := range []string{"{{", "{%", "<%", "%{"} {
		if _, action, ok := strings.Cut(text, opener); ok {
			words := strings.FieldsFunc(action, func(r rune) bool { return strings.ContainsRune(" \t-~}%", r) })
			if len(words) > 0 && slices.Contains(strings.Fields(statements), words[0]) {
				return true
			}
		}
	}
	return false
}
