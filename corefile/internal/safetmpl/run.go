package safetmpl

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A piece is a stretch of the author's text, or a value.
type piece struct {
	site
	value  []string // nil for text, which is the site's source
	isList bool
}

func (p *piece) isText() bool { return p.value == nil }

// pieceCost is what a piece counts toward the size limit, beyond its text, so
// that templates which multiply without printing stop too.
const pieceCost = 64

// A run records what one execution prints.
type run struct {
	*Template
	tmpl   *template.Template
	pieces []piece
	calls  []call
	size   int
	spent  int
	// midLine says that the current line has more than white space on it.
	midLine bool
	// owed is the line break that was trimmed from the end of a nested template's
	// lines. It comes back unless the caller ends or continues the line itself.
	owed string
}

// A call is a nested template that is being executed.
type call struct {
	site
	start   int // its first piece
	midLine bool
}

func (r *run) funcs() template.FuncMap {
	funcs := r.helpers()
	maps.Copy(funcs, template.FuncMap{
		funcText: r.text, funcValue: r.value, funcEnter: r.enter, funcLeave: r.leave, funcRound: r.round,
		"print": r.strictly(fmt.Sprint), "println": r.strictly(fmt.Sprintln), "printf": r.printf,
		"html": r.strictly(template.HTMLEscaper), "js": r.strictly(template.JSEscaper), "urlquery": r.strictly(template.URLQueryEscaper),
	})
	return funcs
}

// spend counts the bytes that a function allocates, which may never be printed.
func (r *run) spend(n int) error {
	r.spent += n
	return limits.CheckSize("what the template's functions return", r.spent)
}

func (r *run) grow(s site, n int) error {
	r.size += n + pieceCost
	if err := limits.CheckSize("the rendered Corefile", r.size); err != nil {
		return r.place(site{offset: s.offset}, err)
	}
	return nil
}

func (r *run) add(pieces ...piece) {
	for _, p := range pieces {
		if text := strings.TrimRight(p.source, " \t"); !p.isText() || text != "" {
			r.midLine = !p.isText() || !strings.HasSuffix(text, "\n")
		}
	}
	r.pieces = append(r.pieces, pieces...)
}

// settle pays or forgives the owed line break, given the text that comes next.
func (r *run) settle(s site, next string) {
	if next = strings.TrimLeft(next, " \t"); r.owed != "" && !strings.HasPrefix(next, "{") && !strings.HasPrefix(next, r.owed) {
		r.add(piece{site: site{s.offset, r.owed}})
	}
	r.owed = ""
}

func (r *run) text(id int) (string, error) {
	s := r.sites[id]
	r.settle(s, s.source)
	r.add(piece{site: s})
	return "", r.grow(s, len(s.source))
}

func (r *run) value(id int, v any) (string, error) {
	s := r.sites[id]
	if r.helm && v == "" && strings.Contains(s.source, `""`) {
		return "", r.grow(s, 0)
	}
	words, isList, err := wordsOf(v)
	if err != nil {
		return "", r.place(s, err)
	}
	r.settle(s, "")
	r.add(piece{s, words, isList})
	size := 0
	for _, word := range words {
		size += len(word) + pieceCost
	}
	return "", r.grow(s, size-pieceCost)
}

// round counts a round of a range, so that one which prints nothing ends too.
func (r *run) round(id int) (string, error) { return "", r.grow(r.sites[id], 0) }

func (r *run) enter(id int) (string, error) {
	r.settle(r.sites[id], "")
	return "", r.push(r.sites[id])
}

func (r *run) push(s site) error {
	if len(r.calls) == limits.MaxDepth {
		return limits.TooDeep(r.position(s.offset))
	}
	r.calls = append(r.calls, call{s, len(r.pieces), r.midLine})
	return r.grow(s, 0)
}

// pop ends the innermost call, and removes and returns what it printed.
func (r *run) pop() (call, []piece) {
	c := r.calls[len(r.calls)-1]
	r.calls = r.calls[:len(r.calls)-1]
	printed := slices.Clone(r.pieces[c.start:])
	if r.owed != "" {
		printed = append(printed, piece{site: site{c.offset, r.owed}})
	}
	r.pieces, r.owed, r.midLine = r.pieces[:c.start], "", c.midLine
	return c, printed
}

// leave trims what a nested template printed. At the start of a line that may be
// any number of lines; elsewhere it stands for a value, and must be one line.
func (r *run) leave(int) (string, error) {
	c, printed := r.pop()
	printed, tail := trim(printed)
	skeleton := skeletonOf(printed)
	switch atStart := !c.midLine; {
	case atStart && strings.Contains(tail, "\n") && strings.ContainsFunc(skeleton, func(r rune) bool { return r == '#' || unicode.IsSpace(r) }):
		r.owed = syntax.LineEnding(tail)
	case atStart, skeleton == "" && r.helm:
	case skeleton == "":
		return "", r.place(c.site, emptyFault())
	case strings.Contains(skeleton, "\n"):
		return "", r.place(c.site, &errtypes.Finding{
			Reason: errtypes.InvalidValue, Message: "the nested template puts a line break in the middle of a line",
			Hint: "call it at the start of a line, or trim inside it with {{- and -}}",
		})
	}
	r.add(printed...)
	return "", nil
}

// include returns what a nested template prints, as one value.
func (r *run) include(name string, data any) (string, error) {
	nested := r.tmpl.Lookup(name)
	if nested == nil || nested.Tree == nil {
		return "", &errtypes.Finding{Reason: errtypes.NotFound, Message: "there is no template " + phrase.Quote(name), Hint: "define it"}
	}
	owed := r.owed
	r.owed = ""
	if err := r.push(site{offset: int(nested.Root.Pos)}); err != nil {
		return "", err
	}
	if err := nested.Execute(io.Discard, data); err != nil {
		return "", r.explain(err, errtypes.InvalidValue)
	}
	_, printed := r.pop()
	r.owed = owed
	var text strings.Builder
	for _, p := range printed {
		if p.isText() {
			text.WriteString(p.source)
		}
		text.WriteString(strings.Join(p.value, " "))
	}
	return strings.TrimSpace(text.String()), r.spend(text.Len())
}

// trim removes the white space around pieces, and returns what stood after them.
func trim(pieces []piece) (trimmed []piece, tail string) {
	for ; len(pieces) > 0 && pieces[0].isText(); pieces = pieces[1:] {
		p := &pieces[0]
		text := strings.TrimLeftFunc(p.source, unicode.IsSpace)
		if p.offset, p.source = p.offset+len(p.source)-len(text), text; text != "" {
			break
		}
	}
	for ; len(pieces) > 0 && pieces[len(pieces)-1].isText(); pieces = pieces[:len(pieces)-1] {
		p := &pieces[len(pieces)-1]
		text := strings.TrimRightFunc(p.source, unicode.IsSpace)
		if removed := p.source[len(text):]; strings.Contains(removed, "\n") {
			tail = removed
		}
		if p.source = text; text != "" {
			break
		}
	}
	return pieces, tail
}
