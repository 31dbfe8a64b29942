package template

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// A kind is what a tag does.
type kind uint8

const (
	value  kind = iota // prints a part of a line
	lines              // may print whole lines
	escape             // prints its code
	silent             // prints nothing
	begin              // starts a condition or a loop; its code is the condition
	next               // starts another branch; its code is the condition, or empty for "else"
	end                // ends a block
	hide               // starts a block that is not printed where it stands
	group              // starts a block that is printed as it is
)

// A tag is one piece of template code.
type tag struct {
	span
	kind   kind
	syntax Syntax
	code   string
	// trimsBefore and trimsAfter are the marks in {{- and -}}.
	trimsBefore, trimsAfter bool
	// shapes says that it may print line breaks or indentation.
	shapes bool

	// from and to enclose it with the white space that it removes.
	from, to int
	stray    bool
}

// A delimiter is one way to write a tag.
type delimiter struct {
	syntax      Syntax
	open, close string
	// quotes are those of its strings. If it has any, its brackets nest too.
	quotes string
	// classify tells the kind and the code from what stands between the delimiters.
	classify func(string) (kind, string)
}

// delimiters lists the longer of two that start alike first.
var delimiters = []delimiter{
	{Go, "{{", "}}", "\"'`", goAction},
	{Jinja, "{{", "}}", `"'`, expression},
	{Jinja, "{%", "%}", `"'`, statement},
	{Jinja, "{#", "#}", "", comment},
	{Go, "${{", "}}", `"'`, expression}, // a workflow of GitHub
	{Terraform, "${", "}", `"`, expression},
	{Terraform, "%{", "}", `"`, statement},
	{ERB, "<%=", "%>", "", expression},
	{ERB, "<%#", "%>", "", comment},
	{ERB, "<%", "%>", "", rubyStatement},
	{Shell | Envsubst, "${", "}", `"`, expression},
	{Shell | Envsubst, "$(", ")", `"'`, expression},
	{Shell, "`", "`", "", expression},
	{Ruby, "#{", "}", `"'`, expression},
}

// escapes lists what stands for literal text.
var escapes = []struct {
	syntax        Syntax
	written, text string
}{
	{Terraform, "$${", "${"}, {Terraform, "%%{", "%{"}, {ERB, "<%%", "<%"},
	{Shell | Ruby, `\$`, "$"}, {Shell | Ruby, `\\`, `\`}, {Shell | Ruby, "\\\n", ""}, {Shell | Ruby, "\\\r\n", ""}, {Shell, "\\`", "`"},
	{Ruby, `\#`, "#"}, {Ruby, `\"`, `"`},
}

// words lists the expressions that are one word.
var words = []struct {
	syntax  Syntax
	first   string
	pattern func() *regexp.Regexp
}{
	{Plain, "$", lazy.Regexp(`^\$_\d+`)}, // from a template around this one
	{Shell | Envsubst, "$", lazy.Regexp(`^\$[A-Za-z_]\w*`)},
	{Shell, "$", lazy.Regexp(`^\$[\d@*#?$!]`)},
	{Plain, "@%<", lazy.Regexp(`^(@@?[A-Za-z_]\w*@@?|%%[A-Za-z_]\w*%%|<[A-Z][A-Z\d_-]+>)`)},
	{Terraform, "%", lazy.Regexp(`^%\{\w+\}%`)}, // k3s fills these in
}

var (
	rawStart   = lazy.Regexp(`^\{%[-+]?\s*raw\s*[-+]?%\}`)
	rawEnd     = lazy.Regexp(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	goComment  = lazy.Regexp(`(?s)^\{\{(- )?/\*.*?(\*/( -)?\}\}|$)`)
	writesMore = lazy.Regexp(`(?i)indent|include|template|yaml|tpl|\\n|\b(cat|printf|for)\b`)
)

// scan returns the tags of text. unclosed is the offset of one that has no end, or -1.
func scan(text []byte, syntax Syntax) (tags []tag, unclosed int) {
	syntax |= Plain
	for at := 0; ; {
		i := bytes.IndexAny(text[at:], "{$%<@#`\\")
		if i < 0 {
			return tags, -1
		}
		at += i
		t, found := tagAt(text, at, syntax)
		switch {
		case !found:
			at++
			continue
		case t.end < 0:
			return nil, at
		}
		if tags, at = append(tags, t), t.end; t.syntax == Jinja && rawStart().Match(text[t.start:t.end]) {
			m := rawEnd().FindIndex(text[at:])
			if m == nil {
				return nil, t.start
			}
			at += m[0]
		}
	}
}

// tagAt returns the tag that starts at an offset. Its end is -1 if it has none.
func tagAt(text []byte, at int, syntax Syntax) (tag, bool) {
	rest := text[at:]
	starts := func(with string) bool { return len(rest) >= len(with) && string(rest[:len(with)]) == with }
	for _, e := range escapes {
		if e.syntax&syntax != 0 && starts(e.written) {
			return tag{span: span{at, at + len(e.written)}, kind: escape, code: e.text}, true
		}
	}
	for _, w := range words {
		// The <EOF> of "cat <<EOF>file" is no placeholder.
		if w.syntax&syntax == 0 || strings.IndexByte(w.first, rest[0]) < 0 || rest[0] != '$' && at > 0 && text[at-1] == '<' {
			continue
		}
		if m := w.pattern().Find(rest[:min(len(rest), 256)]); m != nil {
			return tag{span: span{at, at + len(m)}}, true
		}
	}
	if syntax&Go != 0 && (starts("{{/*") || starts("{{- /*")) {
		m := goComment().Find(rest)
		return tag{span: span{at, at + len(m)}, kind: silent, syntax: Go, trimsBefore: starts("{{-"), trimsAfter: bytes.HasSuffix(m, []byte("-}}"))}, true
	}
	for _, d := range delimiters {
		if d.syntax&syntax != 0 && starts(d.open) {
			return d.read(text, at), true
		}
	}
	return tag{}, false
}

func (d delimiter) read(text []byte, at int) tag {
	inside := text[at+len(d.open):]
	n := d.length(inside)
	if n < 0 {
		return tag{span: span{at, -1}}
	}
	t, code := tag{span: span{at, at + len(d.open) + n + len(d.close)}, syntax: d.syntax}, string(inside[:n])
	if mark := map[Syntax]string{Jinja: "-", Go: "-", ERB: "-", Terraform: "~"}[d.syntax]; mark != "" {
		code, t.trimsBefore = strings.CutPrefix(code, mark)
		code, t.trimsAfter = strings.CutSuffix(code, mark)
	}
	t.kind, t.code = d.classify(strings.Trim(code, space+"+"))
	t.shapes = t.kind == lines || t.kind == hide || t.kind == value && writesMore().MatchString(code)
	return t
}

// length returns how much of text stands before the closing delimiter, or -1.
func (d delimiter) length(text []byte) int {
	if d.quotes == "" {
		return bytes.Index(text, []byte(d.close))
	}
	brackets := "{}"
	if d.close == ")" {
		brackets = "()"
	}
	var quote byte
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '`':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth <= 0 && bytes.HasPrefix(text[i:], []byte(d.close)):
			return i
		case strings.IndexByte(d.quotes, c) >= 0:
			quote = c
		case c == brackets[0]:
			depth++
		case c == brackets[1]:
			depth--
		}
	}
	return -1
}

func comment(string) (kind, string) { return silent, "" }

func expression(string) (kind, string) { return value, "" }

// keyword splits off the first word of a statement.
func keyword(code string) (word, rest string) {
	rest = strings.TrimLeft(code, "abcdefghijklmnopqrstuvwxyz_")
	return code[:len(code)-len(rest)], strings.TrimSpace(rest)
}

// statement classifies one of Jinja or Terraform.
func statement(code string) (kind, string) {
	switch word, rest := keyword(code); word {
	case "if":
		if rest == "loop.first" { // It always holds, since a variant goes through a loop once.
			return begin, ""
		}
		return begin, rest
	case "for", "block":
		return begin, code
	case "elif", "else":
		return next, rest
	case "endif", "endfor", "endblock", "endmacro", "endset", "endcall", "endfilter", "endwith", "endautoescape":
		return end, ""
	case "macro", "call", "filter":
		return hide, ""
	case "with", "autoescape":
		return group, ""
	case "set":
		if !strings.Contains(rest, "=") {
			return hide, ""
		}
		return silent, ""
	case "raw", "endraw", "do", "import", "from", "break", "continue":
		return silent, ""
	case "include", "extends":
		return lines, ""
	}
	return value, "" // such as CoreDNS's {%NAME%}
}

var goAssignment = lazy.Regexp(`^\$\w*\s*:?=[^=]`)

func goAction(code string) (kind, string) {
	switch word, rest := keyword(code); {
	case word == "if", word == "with":
		return begin, rest
	case word == "range", word == "block":
		return begin, code
	case word == "else":
		_, rest = keyword(rest)
		return next, rest
	case code == "end":
		return end, ""
	case word == "define":
		return hide, ""
	case code == "break", code == "continue", goAssignment().MatchString(code):
		return silent, ""
	case strings.Contains(code, "nindent"): // It starts with a line break, wherever it stands.
		return lines, ""
	}
	return value, ""
}

var rubyBlock = lazy.Regexp(`(\bdo|\{)\s*(\|[^|]*\|)?$`)

func rubyStatement(code string) (kind, string) {
	switch word, rest := keyword(strings.TrimSuffix(code, " then")); {
	case word == "if":
		return begin, rest
	case word == "unless":
		return begin, "not " + rest
	case word == "elsif", word == "else":
		return next, rest
	case word == "when":
		return next, code
	case word == "end", code == "}":
		return end, ""
	case word == "case", word == "for", word == "while", rubyBlock().MatchString(code):
		return begin, code
	}
	return silent, ""
}
