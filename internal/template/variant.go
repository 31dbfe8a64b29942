package template

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// A Variant is the text of a template for one choice of branches.
type Variant struct {
	// Text maps positions and fixes back to the template.
	Text *source.Text
	// Stray says that the indentation of each statement is printed before the next
	// line, as Ansible does. For another tool, such a variant may well be malformed.
	Stray bool

	template *Template
	printed  []bool // by branch
	pieces   []piece
	offsets  []int // of each piece in the text
}

// width is how many scenarios share out the branches.
const width = 16

// Variants returns at most 10*width variants. Each branch is printed once with as few of
// the other blocks as may be, and once with as many. The first variant has the fewest of all.
// None has a branch whose conditions contradict each other, or a late one of very many in a block.
func (t *Template) Variants() (variants []*Variant) {
	hasStray := slices.ContainsFunc(t.pieces, func(p piece) bool { return p.stray })
	seen := map[string]bool{}
	// Two branches that share a scenario in one dealing are apart in the other.
	for _, s := range slices.Concat([]scenario{{}}, t.deal(width), t.deal(width+1)) {
		for _, many := range []bool{false, true} {
			printed := t.choose(s, many)
			key := make([]byte, len(printed))
			for i, p := range printed {
				if p {
					key[i] = 1
				}
			}
			if seen[string(key)] {
				continue
			}
			seen[string(key)] = true
			if variants = append(variants, t.render(printed, false)); hasStray {
				variants = append(variants, t.render(printed, true))
			}
		}
	}
	return slices.DeleteFunc(variants, func(v *Variant) bool { return v == nil })
}

// Covering returns the first of the variants, and each that prints a branch which none before it does.
func Covering(variants []*Variant) (few []*Variant) {
	printed := map[int]bool{}
	for _, v := range variants {
		before := len(printed)
		for branch, prints := range v.printed {
			if prints {
				printed[branch] = true
			}
		}
		if len(printed) > before {
			few = append(few, v)
		}
	}
	return few
}

// Lacking returns the start of each outermost branch that none of the variants has.
func (t *Template) Lacking(variants []*Variant) (starts []errtypes.Position) {
	has := func(i int) bool { return slices.ContainsFunc(variants, func(v *Variant) bool { return v.printed[i] }) }
	for i, b := range t.branches[1:] {
		if block := t.blocks[b.block]; !block.hidden && !has(i+1) && has(block.parent) {
			starts = append(starts, t.src.Position(b.start))
		}
	}
	return starts
}

// deal gives each branch in turn to the next of n scenarios that can print it.
func (t *Template) deal(n int) []scenario {
	scenarios := make([]scenario, min(n, len(t.branches)-1))
	for i := 1; i < len(t.branches); i++ {
		conditions, ok := t.conditionsOf(i)
		for try := 0; ok && try < len(scenarios); try++ {
			ok = !scenarios[(i+try)%len(scenarios)].assumeAll(conditions)
		}
	}
	return scenarios
}

// conditionsOf returns what must hold for a branch to be printed, unless it is out of reach.
func (t *Template) conditionsOf(i int) (conditions []condition, ok bool) {
	for i > 0 {
		b := t.branches[i]
		if t.blocks[b.block].hidden || b.index >= width || len(conditions) > 4*width {
			return nil, false
		}
		conditions = append(conditions, b.condition)
		for _, earlier := range t.blocks[b.block].branches[:b.index] {
			conditions = append(conditions, t.branches[earlier].condition.not())
		}
		i = t.blocks[b.block].parent
	}
	return conditions, true
}

// choose returns which branches are printed. A condition that does not follow from the
// scenario holds if many is set.
func (t *Template) choose(s scenario, many bool) []bool {
	s = scenario{maps.Clone(s.values), maps.Clone(s.excluded)}
	printed := make([]bool, len(t.branches))
	printed[0] = true
	for _, b := range t.blocks {
		if b.hidden || !printed[b.parent] {
			continue
		}
		for _, i := range b.branches {
			c := t.branches[i].condition
			if printed[i] = many && s.assume(c) || !many && !s.assume(c.not()); printed[i] {
				break
			}
		}
	}
	return printed
}

// render returns nil if the text is not one that a source can hold.
func (t *Template) render(printed []bool, stray bool) *Variant {
	v := &Variant{Text: t.src, Stray: stray, template: t, printed: printed}
	var text []byte
	for _, p := range t.pieces {
		if !printed[p.branch] || p.stray && !stray {
			continue
		}
		v.pieces, v.offsets = append(v.pieces, p), append(v.offsets, len(text))
		if p.replaced {
			text = append(text, p.text...)
		} else {
			text = append(text, t.src.Content()[p.start:p.end]...)
		}
	}
	if bytes.Equal(text, t.src.Content()) {
		return v
	}
	nested, err := t.src.Nest(text, source.Holder{At: v.at, Splice: v.splice})
	if err != nil || !bytes.Equal(nested.Content(), text) {
		return nil
	}
	v.Text = nested.WithKey(t.src.Key())
	return v
}

// Has reports whether v prints the branch in which a position of the template lies.
func (v *Variant) Has(at errtypes.Position) bool {
	t := v.template
	i := sort.Search(len(t.pieces), func(i int) bool { return compare(t.src.Position(t.pieces[i].start), at) > 0 })
	return i == 0 || v.printed[t.pieces[i-1].branch]
}

// pieceAt returns the number of the piece that holds the byte at an offset of the text.
func (v *Variant) pieceAt(offset int) int { return max(0, sort.SearchInts(v.offsets, offset+1)-1) }

// origin returns the offset in the template for one in a piece of the text.
func (v *Variant) origin(i, offset int) int {
	switch p := v.pieces[i]; {
	case !p.replaced:
		return p.start + offset - v.offsets[i]
	case offset-v.offsets[i] < len(p.text):
		return p.start
	default:
		return p.end
	}
}

func (v *Variant) at(line, column int) errtypes.Position {
	src := v.template.src
	if line == 0 || len(v.pieces) == 0 {
		return src.At(0, 0)
	}
	offset := v.Text.Offset(line, column)
	line, mapped := src.LineColumn(v.origin(v.pieceAt(offset), offset))
	if column == 0 {
		mapped = 0
	}
	return src.At(line, mapped)
}

var errNotLiteral = errors.New("the edit reaches into the code of a template")

// splice maps an edit of the text to the template. It may delete an expression, but may
// not reach over a statement, or write what could be code.
func (v *Variant) splice(edit errtypes.Splice) (errtypes.Splice, error) {
	if len(v.pieces) == 0 || strings.ContainsAny(edit.Text, "$`\\{%<#@") {
		return edit, errNotLiteral
	}
	first, last := v.pieceAt(edit.Start), v.pieceAt(edit.End-1)
	if edit.Start == edit.End { // No statement may stand between its two neighbours.
		first, last = last, first
	}
	for i := first; i <= last; i++ {
		p := v.pieces[i]
		inside := func(offset int) bool { return p.replaced && offset > v.offsets[i] && offset < v.offsets[i]+len(p.text) }
		if inside(edit.Start) || inside(edit.End) || i > first && v.pieces[i-1].end != p.start {
			return edit, errNotLiteral
		}
	}
	return errtypes.Splice{Start: v.origin(first, edit.Start), End: v.origin(last, edit.End), Text: edit.Text}, nil
}
