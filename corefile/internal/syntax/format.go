package syntax

import (
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// Indent is one level of indentation in formatted and rendered files.
const Indent = "    "

// LineEnding returns the ending of the first line of text.
func LineEnding(text string) string {
	if first, _, ok := strings.Cut(text, "\n"); ok && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// Format lays a source out evenly. It changes only white space, and never moves
// a token to another line, because that would change what CoreDNS reads.
func Format(src *Source) (string, error) {
	tokens, openQuote, err := Lex(src)
	if err != nil {
		return "", err
	}
	if openQuote != nil {
		return "", OpenQuoteFault(openQuote)
	}
	f := formatter{eol: LineEnding(src.Text)}
	offset := 0
	if strings.HasPrefix(src.Text, BOM) {
		f.out.WriteString(BOM)
		offset = len(BOM)
	}
	// At the very start, these bytes would change how the whole file is read.
	for _, mark := range []string{BOM, "\xff\xfe", "\xfe\xff"} {
		if offset == 0 && strings.HasPrefix(strings.TrimSpace(src.Text), mark) {
			return "", collect.Fault(ruleSyntax, src.At(1, 0), "there is white space before the byte order mark", "remove the mark, or the space")
		}
	}
	for i := range tokens {
		t := &tokens[i]
		f.gap(src.Text[offset:t.Start()])
		offset = f.token(t)
		if err := limits.CheckSize("the formatted Corefile", f.out.Len()); err != nil {
			return "", err
		}
	}
	f.gap(src.Text[offset:])
	if f.started {
		f.out.WriteString(f.eol)
	}
	return f.out.String(), limits.CheckSize("the formatted Corefile", f.out.Len())
}

type formatter struct {
	out     strings.Builder
	eol     string
	depth   int
	breaks  int  // line breaks since the last thing written
	started bool // whether anything is written
	opened  bool // whether the last token opened a block and nothing but its line followed
}

// gap writes the comments of the text between two tokens.
func (f *formatter) gap(text string) {
	for more := true; more && f.out.Len() <= limits.MaxBytes; {
		var line string
		line, text, more = strings.Cut(text, "\n")
		if comment := strings.TrimFunc(line, unicode.IsSpace); comment != "" {
			f.write(comment)
		}
		if more {
			f.breaks++
		}
	}
}

// token writes t with any comment that touches it, and returns where they end.
func (f *formatter) token(t *Token) (end int) {
	text := t.Raw()
	if !t.Quoted {
		rest := t.Source.Text[t.Start():]
		if n := strings.IndexFunc(rest, EndsWord); n >= 0 {
			rest = rest[:n]
		}
		text = strings.TrimRight(rest, "\r")
	}
	if t.Text == "}" {
		f.depth, f.breaks = max(f.depth-1, 0), min(f.breaks, 1)
	}
	if f.out.Len() == 0 && strings.HasPrefix(text, BOM) {
		f.out.WriteString(BOM) // or the word's own mark would be skipped
	}
	f.write(text)
	if f.opened = t.Text == "{"; f.opened {
		f.depth++
	}
	return t.Start() + len(text)
}

func (f *formatter) write(text string) {
	switch {
	case !f.started:
	case f.breaks == 0:
		f.out.WriteByte(' ')
	default:
		f.out.WriteString(f.eol)
		if f.breaks > 1 && !f.opened {
			f.out.WriteString(f.eol)
		}
		f.out.WriteString(strings.Repeat(Indent, min(f.depth, limits.MaxDepth)))
		f.opened = false
	}
	f.out.WriteString(text)
	f.started, f.breaks = true, 0
}
