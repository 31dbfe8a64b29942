package safetmpl

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// hole stands for one word of a value in the skeleton.
const hole = "\x00"

func (p *piece) skeleton() string {
	if p.isText() {
		return p.source
	}
	return hole + strings.Repeat(" "+hole, len(p.value)-1)
}

func skeletonOf(pieces []piece) string {
	var b strings.Builder
	for i := range pieces {
		b.WriteString(pieces[i].skeleton())
	}
	return b.String()
}

// originsOf returns, for each line, the offset in the template of its last text.
func originsOf(pieces []piece) []int {
	origins := []int{0}
	for _, p := range pieces {
		if !p.isText() {
			origins[len(origins)-1] = p.offset
			continue
		}
		offset := p.offset
		for i, line := range strings.Split(p.source, "\n") {
			if i > 0 {
				origins = append(origins, offset)
			} else if strings.TrimSpace(line) != "" {
				origins[len(origins)-1] = offset
			}
			offset += len(line) + 1
		}
	}
	return origins
}

// A filling is the word for one hole.
type filling struct {
	*piece
	word string
}

// An assembler copies the skeleton and fills its holes, in order.
type assembler struct {
	*Template
	fillings []filling
	out      strings.Builder
}

func (t *Template) assemble(pieces []piece) (*source.Text, error) {
	a := assembler{Template: t}
	for i := range pieces {
		for _, word := range pieces[i].value {
			a.fillings = append(a.fillings, filling{&pieces[i], word})
		}
	}
	skeleton := skeletonOf(pieces)
	origins := originsOf(pieces)
	origin, err := t.output("", origins)
	if err != nil {
		return nil, err
	}
	src := &syntax.Source{Text: skeleton, Origin: origin}
	tokens, openQuote, err := syntax.Lex(src)
	if err != nil {
		return nil, err
	}
	if openQuote != nil {
		return nil, syntax.OpenQuoteFault(openQuote)
	}
	offset := 0
	for i := range tokens {
		if err := a.gap(skeleton[offset:tokens[i].Start()]); err != nil {
			return nil, err
		}
		if err := a.token(&tokens[i], roleAt(tokens, i)); err != nil {
			return nil, err
		}
		offset = tokens[i].End()
	}
	if err := a.gap(skeleton[offset:]); err != nil {
		return nil, err
	}
	if err := verify(src.With(a.out.String()), tokens); err != nil {
		return nil, err
	}
	return t.output(a.out.String(), origins)
}

// roleAt is strict where the place is in doubt: a word that starts a line, or
// follows a brace or a comma, may be a key.
func roleAt(tokens []syntax.Token, i int) syntax.Role {
	if i == 0 || !syntax.SameLine(&tokens[i-1], &tokens[i]) || tokens[i-1].IsBrace() || tokens[i-1].Text == "" {
		return syntax.Key
	}
	return syntax.Arg
}

func (a *assembler) next() filling {
	f := a.fillings[0]
	a.fillings = a.fillings[1:]
	return f
}

// gap copies white space and comments.
func (a *assembler) gap(text string) error {
	// A comment that touches a word ends at the first space, even that of a value.
	touching := 0
	if strings.HasPrefix(strings.TrimLeft(text, "\r"), "#") && a.out.Len() > 0 {
		if touching = strings.IndexFunc(text, syntax.EndsWord); touching < 0 {
			touching = len(text)
		}
	}
	for offset := 0; ; offset++ {
		before, _, found := strings.Cut(text[offset:], hole)
		a.out.WriteString(before)
		if offset += len(before); !found {
			return nil
		}
		f := a.next()
		if offset < touching {
			return a.refuse(f, "the value is in a comment with no space before its #, where CoreDNS could read it as an argument", "put a space before the #")
		}
		a.out.WriteString(f.word)
	}
}

func (a *assembler) refuse(f filling, message, hint string) error {
	return a.place(f.site, &errtypes.Finding{Reason: errtypes.InvalidValue, Message: message, Hint: hint})
}

// token writes a token, quoting it as a whole if values are a part of it.
func (a *assembler) token(t *syntax.Token, role syntax.Role) error {
	parts := strings.Split(t.Text, hole)
	if len(parts) == 1 {
		a.out.WriteString(t.Raw())
		return nil
	}
	quote, meansReferences := syntax.Quote, syntax.HasReference(t.Text)
	if meansReferences {
		quote = syntax.QuoteWithReferences
	}
	var text strings.Builder
	var f filling
	text.WriteString(parts[0])
	for _, part := range parts[1:] {
		switch f = a.next(); {
		case f.isList && (t.Text != hole || t.Quoted):
			return a.refuse(f, "a list cannot be part of a word, or be inside quotes", "put spaces around it, or range over it")
		case meansReferences && strings.ContainsAny(f.word, "{}$%"):
			return a.refuse(f, "the value could change the {$VARIABLE} in the same word", "keep {, }, $ and % out of the value")
		}
		text.WriteString(f.word + part)
	}
	if strings.HasSuffix(t.Text, hole) && strings.HasSuffix(f.word, ",") {
		return a.refuse(f, "the value ends in a comma, which could join the next line to this one", "use split for a list with commas")
	}
	if _, meantAsSnippet := syntax.SnippetName(t.Text); meantAsSnippet || strings.HasSuffix(t.Text, ",") {
		role = syntax.Arg
	}
	word, err := quote(text.String(), role, t.Quoted)
	a.out.WriteString(word)
	return a.place(f.site, err)
}

// verify reads the output back. It must have the skeleton's tokens, line for line.
func verify(output *syntax.Source, want []syntax.Token) error {
	got, _, err := syntax.Lex(output)
	if err != nil {
		return err
	}
	if slices.EqualFunc(got, want, func(got, want syntax.Token) bool {
		return got.Line() == want.Line() && (got.Text == want.Text || strings.Contains(want.Text, hole))
	}) {
		return nil
	}
	return &errtypes.Finding{
		Reason: errtypes.Unverified, Position: output.At(0, 0),
		Message: "a value changes how CoreDNS reads the template's text beside it", Hint: "put a space before each #",
	}
}
