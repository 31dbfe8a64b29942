package shell

import (
	"bytes"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A variable has a known value in the scope in which it gets its only one.
type variable struct {
	value Word
	in    *scope
}

// survey notes the functions of a script, and counts what may set each variable.
func (r *reader) survey(node syntax.Node) bool {
	var assigns []*syntax.Assign
	switch n := node.(type) {
	case *syntax.FuncDecl:
		r.functions[n.Name.Value] = true
	case *syntax.WordIter:
		r.assigned[n.Name.Value] += 2
	case *syntax.DeclClause:
		assigns = n.Args
	case *syntax.BinaryArithm, *syntax.UnaryArithm:
		syntax.Walk(n, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.Lit); ok {
				r.assigned[name.Value] += 2
			}
			return true
		})
		return false
	case *syntax.CallExpr:
		if len(n.Args) == 0 {
			assigns = n.Assigns
		} else if slices.Contains([]string{"read", "getopts", "unset", "mapfile", "readarray", "printf", "let"}, n.Args[0].Lit()) {
			for _, arg := range n.Args[1:] {
				r.assigned[arg.Lit()] += 2
			}
		}
	}
	for _, a := range assigns {
		if a.Name != nil && !a.Naked {
			r.assigned[a.Name.Value]++
		}
	}
	return true
}

func (r *reader) assign(a *syntax.Assign, exports bool, in *scope) {
	if a.Name == nil {
		return
	}
	name := a.Name.Value
	r.exported[name] = r.exported[name] || exports
	if r.assigned[name] == 1 && a.Value != nil && !a.Append && a.Index == nil {
		value := r.joined(a.Value)
		value.end = 0 // Other commands may use it too.
		r.variables[name] = variable{value, in}
	}
}

// value returns a variable's value, or else a placeholder that belongs at an offset.
func (r *reader) value(name string, at int) (value Word) {
	if v, ok := r.variables[name]; ok && !v.in.ended && r.take(v.value) {
		return v.value
	}
	value.unknown(name, at)
	return value
}

func offsetOf(p syntax.Pos) int { return int(p.Offset()) }

// joined returns the value of a word that is not split, which may be nil.
func (r *reader) joined(w *syntax.Word) Word {
	if w == nil {
		return Word{}
	}
	return append(r.expand(w, false), Word{})[0]
}

// expand returns the arguments that a word gives.
func (r *reader) expand(w *syntax.Word, splits bool) []Word {
	e := expansion{reader: r, splits: splits}
	e.parts(w.Parts, false)
	e.endField()
	for i := range e.fields {
		if e.fields[i].start = r.clamp(w.Pos()); !e.shared {
			end := r.clamp(w.End())
			e.fields[i].end = end - len(gapBefore(r.text[:end]))
		}
	}
	return e.fields
}

// clamp returns the offset of a position. Between backticks, the parser's may be a little off.
func (r *reader) clamp(p syntax.Pos) int { return min(offsetOf(p), len(r.text)) }

type expansion struct {
	*reader
	splits bool

	fields []Word
	field  Word
	quoted bool // the field counts even if it is empty
	shared bool // some of it is written elsewhere
}

func (e *expansion) endField() {
	if e.quoted || len(e.field.data) > 0 {
		e.fields = append(e.fields, e.field)
	}
	e.field, e.quoted = Word{}, false
}

func (e *expansion) parts(parts []syntax.WordPart, inQuotes bool) {
	for _, part := range parts {
		start, end := e.clamp(part.Pos()), e.clamp(part.End())
		switch p := part.(type) {
		case *syntax.Lit:
			e.literal(start, end, inQuotes)
		case *syntax.DblQuoted:
			e.quoted = true
			e.parts(p.Parts, true)
		case *syntax.SglQuoted:
			if e.quoted = true; p.Dollar || end-start < len("''") {
				e.field.unknown("", start)
			} else {
				e.field.copy(e.text, start+1, end-1)
			}
		case *syntax.ParamExp:
			name := ""
			if p.Param != nil && syntax.ValidName(p.Param.Value) && (p.Short && p.Index == nil || end-start == len("${}"+p.Param.Value)) {
				name = p.Param.Value
			}
			e.substitute(e.value(name, start), inQuotes)
		default:
			e.field.unknown("", start)
		}
	}
}

func (e *expansion) literal(start, end int, inQuotes bool) {
	for i := start; i < end; i++ {
		switch rest := e.text[i:]; {
		case rest[0] == '\r':
		case bytes.HasPrefix(rest, continuations[0]), bytes.HasPrefix(rest, continuations[1]):
			i += bytes.IndexByte(rest, '\n')
		case rest[0] == '\\' && i+1 < end && (!inQuotes || strings.IndexByte("$`\"\\", rest[1]) >= 0):
			i++
			fallthrough
		default:
			e.field.copy(e.text, i, i+1)
		}
	}
}

func (e *expansion) substitute(value Word, inQuotes bool) {
	for i, c := range value.data {
		if e.shared = e.shared || value.from[i] >= 0; isSpace(c) && e.splits && !inQuotes {
			e.endField()
		} else {
			e.field.add(value.slice(i, i+1))
		}
	}
}
