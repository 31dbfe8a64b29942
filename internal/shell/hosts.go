package shell

import (
	"bytes"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/template"
	"github.com/clustercfg/clustercfg/source"
)

// Blocks returns the scripts and heredocs of a Dockerfile, a Makefile, a Vagrantfile or a
// file of Terraform or Packer. It reports whether the name is that of such a file.
func Blocks(name string, src *source.Text) ([]Block, bool) {
	base, ext := strings.ToLower(path.Base(name)), path.Ext(name)
	var read func(*reader)
	switch stem, _, _ := strings.Cut(base, "."); {
	case stem == "dockerfile", stem == "containerfile", strings.HasSuffix(base, ".dockerfile"):
		read = (*reader).dockerfile
	case stem == "makefile", stem == "gnumakefile", ext == ".mk":
		read = (*reader).makefile
	case stem == "vagrantfile":
		read = func(r *reader) { r.program(template.Ruby, "~") }
	case ext == ".tf", ext == ".tofu", ext == ".tfvars", ext == ".hcl":
		read = func(r *reader) { r.program(template.Terraform, "-") }
	default:
		return nil, false
	}
	r := newReader(src, nil)
	if len(r.text) <= 8*maxScriptBytes {
		read(r)
	}
	return r.blocks, true
}

var (
	instruction   = lazy.Regexp(`(?i)^\s*(RUN|CMD|ENTRYPOINT|COPY)\s+(?:--\S+\s+)*`)
	dockerHeredoc = lazy.Regexp(`(?:^|[^<])<<(-?)\s*["']?([A-Za-z_]\w*)`)
)

// dockerfile turns the instructions into one script, since they build one file system.
func (r *reader) dockerfile() {
	var script Word
	for at := 0; at < len(r.text); {
		var l Word
		l, at = continuedLine(r.text, at)
		m := instruction().FindSubmatch(l.data)
		if m == nil {
			continue
		}
		l = l.slice(len(m[0]), len(l.data))
		docs, end := dockerHeredoc().FindAllSubmatch(l.data, -1), at
		switch copies := strings.EqualFold(string(m[1]), "COPY"); {
		case copies && docs == nil, bytes.HasPrefix(l.data, []byte(`["`)):
			continue
		case copies:
			script.invent("tee ", l.offset(0))
		case bytes.HasPrefix(l.data, []byte("<<")):
			script.invent("sh ", l.offset(0))
		}
		for _, doc := range docs {
			_, at = linesUntil(r.text, at, string(doc[2]), strings.Repeat("\t", len(doc[1])))
		}
		script.add(l)
		script.invent("\n", l.offset(len(l.data)))
		script.copy(r.text, end, at)
	}
	r.hold(script, Block{Name: ScriptName, Syntax: template.Plain})
}

func (r *reader) makefile() {
	var recipe Word
	continued := false
	for at := 0; at <= len(r.text); {
		l := lineAt(r.text, at)
		at = max(l.next, at+1)
		switch trimmed := bytes.TrimSpace(l.text); {
		case continued && len(recipe.data) > 0, bytes.HasPrefix(l.text, []byte("\t")) && !continued:
			start := min(l.margin("\t"), 1)
			if rest := l.text[start:]; !continued && !bytes.HasPrefix(rest, []byte("- ")) && !bytes.HasPrefix(rest, []byte("--")) {
				start += len(rest) - len(bytes.TrimLeft(rest, "@-+"))
			}
			r.expandMake(&recipe, l.start+start, l.next)
		case bytes.HasPrefix(trimmed, []byte("define ")), bytes.HasPrefix(trimmed, []byte("export define ")):
			var body []line
			var text Word
			body, at = linesUntil(r.text, l.next, "endef", " \t")
			for _, l := range body {
				r.expandMake(&text, l.start, l.next)
			}
			if !isMessage().Match(trimmed) {
				r.hold(text, Block{Name: nameByContent(text), Syntax: template.Envsubst})
			}
		case len(trimmed) > 0 && trimmed[0] != '#', l.start == len(r.text):
			r.hold(recipe, Block{Name: ScriptName, Syntax: template.Plain})
			recipe = Word{}
		}
		continued = bytes.HasSuffix(l.text, []byte(`\`))
	}
}

// expandMake adds a part of a Makefile to w, with placeholders for make's own expansions.
func (r *reader) expandMake(w *Word, start, end int) {
	for i := start; i < end; i++ {
		switch {
		case r.text[i] != '$' || i+1 == end:
			w.copy(r.text, i, i+1)
		case r.text[i+1] == '$':
			w.invent("$", i)
			i++
		default:
			at := i
			i = afterBrackets(r.text[:end], i+1) - 1
			// The same variable must give the same name of a file.
			if name := strings.Trim(string(r.text[at:i+1]), "$(){}"); plainName().MatchString(name) {
				w.unknown("make_"+name, at)
			} else {
				w.unknown("", at)
			}
		}
	}
}

var plainName = lazy.Regexp(`^\w+$`)

// afterBrackets returns the offset after the character at i and, if that is a bracket,
// after all up to the one that closes it.
func afterBrackets(text []byte, i int) int {
	for depth := 0; i < len(text); {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

var (
	heredocStart = lazy.Regexp(`<<([-~]?)(['"]?)([A-Za-z_]\w*)`)
	inlineStart  = lazy.Regexp(`\b(?:inline"?\s*(?:=>|[=:])\s*\[?|(?:command|user_data)\s*=)\s*`)
	destination  = lazy.Regexp(`^\s*(?:destination|filename|path)\s*=\s*"([^"]+)"`)
	isMessage    = lazy.Regexp(`(?i)message|description|usage|help|instructions|\b(puts|print|abort|raise|warn|value|echo)\b`)
	configStart  = lazy.Regexp(`^\s*(?:#cloud-config|(?:#.*\s+)*(?:---|[\w."/+-]+:(?:\s|\d+ *\{)|\[[\w\[]|\{\s*"|version *= ))`)
)

// nameByContent tells a script from a config.
func nameByContent(text Word) string {
	if configStart().Match(text.data) {
		return ""
	}
	return ScriptName
}

// program reads Ruby or HCL. A heredoc with the mark dedents loses its margin.
func (r *reader) program(syntax template.Syntax, dedents string) {
	named, first := "", len(r.blocks) // of the current block of HCL
	for at := 0; at < len(r.text); {
		l := lineAt(r.text, at)
		at = l.next
		code := bytes.TrimSpace(l.text)
		switch doc, inline := heredocStart().FindSubmatch(code), inlineStart().FindIndex(l.text); {
		case isComment(code), bytes.HasPrefix(code, []byte("//")):
		case bytes.HasPrefix(code, []byte("=begin")):
			_, at = linesUntil(r.text, at, "=end", "")
		case bytes.HasPrefix(code, []byte("/*")):
			_, rest, _ := bytes.Cut(r.text[l.start:], []byte("*/"))
			at = len(r.text) - len(rest)
		case doc != nil:
			var body []line
			if body, at = linesUntil(r.text, at, string(doc[3]), " \t"); isMessage().Match(code) {
				break
			}
			text := r.join(body, string(doc[1]) == dedents)
			b := Block{Name: nameByContent(text), Syntax: syntax}
			if string(doc[2]) == "'" {
				b.Syntax = template.Plain
			}
			r.hold(text, b)
		case inline != nil:
			script, end := r.strings(l.start+inline[1], syntax)
			r.hold(script, Block{Name: ScriptName, Syntax: syntax})
			at = max(at, end)
		case destination().Match(code):
			named = string(destination().FindSubmatch(code)[1])
		case bytes.HasPrefix(code, []byte("}")), bytes.HasSuffix(code, []byte("{")):
			if named != "" && len(r.blocks) == first+1 {
				r.blocks[first].Name = named
			}
			named, first = "", len(r.blocks)
		}
	}
}

// join returns lines as one text. If it dedents, that is without the margin that they share.
func (r *reader) join(lines []line, dedents bool) (text Word) {
	margin := 0
	if dedents {
		margin = len(r.text)
		for _, l := range lines {
			if own := l.margin(" \t"); own < len(l.text) {
				margin = min(margin, own)
			}
		}
	}
	for _, l := range lines {
		text.copy(r.text, l.start+min(margin, len(l.text)), l.next)
	}
	return text
}

var (
	// quoted matches a string, in which an interpolation may have quotes of its own.
	quoted = lazy.Regexp(`^\s*(?:(?:#|//).*\s+)*(?:"((?:[$#]\{[^{}\n]*\}|\\(?s:.)|[^"\\\n])*)"|'([^'\n]*)')[ \t]*([,+\\]?)`)
	escape = lazy.Regexp(`\\["n\\]`)
)

// strings returns the string at an offset, or all of a list, as the lines of a script,
// and the offset after them.
func (r *reader) strings(at int, syntax template.Syntax) (script Word, next int) {
	for {
		m := quoted().FindSubmatchIndex(r.text[at:])
		if m == nil {
			return script, at
		}
		start, end, follows := at+max(m[2], m[4]), at+max(m[3], m[5]), string(r.text[at+m[6]:at+m[7]])
		from := start
		for _, e := range escape().FindAllIndex(r.text[start:end], -1) {
			script.copy(r.text, from, start+e[0])
			script.invent(strings.ReplaceAll(string(r.text[start+e[0]+1]), "n", "\n"), start+e[0])
			from = start + e[1]
		}
		script.copy(r.text, from, end)
		if follows == "+" || follows == `\` { // Ruby adds to it.
			script.unknown("", end)
		}
		script.invent("\n", end)
		if at += m[1]; follows != "," || syntax == template.Ruby {
			return script, at
		}
	}
}
