package shell

import (
	"bytes"

	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/source"
)

// A Unit is a systemd service, a drop-in of one, or a file of variables.
type Unit struct {
	// Variables holds the last value of each, in the order of those.
	Variables []Variable
	// HasFile says that a file adds variables.
	HasFile bool

	src       *source.Text
	start     []Word
	setsStart bool
}

// A Variable is a name with its value.
type Variable struct {
	Name  string
	Value Word
}

// ReadUnit reads the section [Service] of a unit or a drop-in.
func ReadUnit(src *source.Text) *Unit {
	u, text, inService := &Unit{src: src}, src.Content(), false
	for at := 0; at < min(len(text), maxScriptBytes); {
		var setting Word
		if setting, at = continuedLine(text, at); bytes.HasPrefix(setting.data, []byte("[")) {
			inService = string(bytes.TrimSpace(setting.data)) == "[Service]"
		}
		key, value, _ := setting.Cut("=")
		switch key := string(bytes.TrimSpace(key.data)); {
		case !inService:
		case key == "ExecStart":
			u.start, u.setsStart = value.Fields(), true
		case key == "EnvironmentFile":
			u.HasFile = true
		case key == "Environment":
			fields := value.Fields()
			if len(fields) == 0 {
				u.Variables = nil
			}
			for _, field := range fields {
				if name, value, ok := field.Cut("="); ok {
					value.end = setting.end
					u.Variables = append(u.Variables, Variable{name.Text(), value})
				}
			}
		}
	}
	u.drop(nil)
	return u
}

// continuedLine returns the line at an offset with those that continue it, without
// comments, and the offset after them.
func continuedLine(text []byte, at int) (joined Word, next int) {
	for continues := true; continues && at < len(text); {
		l := lineAt(text, at)
		if at = l.next; isComment(l.text) {
			continue
		}
		var content []byte
		content, continues = bytes.CutSuffix(l.text, []byte(`\`))
		joined.copy(text, l.start+l.margin(" \t"), l.start+len(content))
		if joined.end = l.next; continues {
			joined.invent(" ", l.start+len(content))
		}
	}
	return joined, at
}

var assignment = lazy.Regexp(`(?m)^[ \t]*(?:export +)?(\w+)=(?:"((?:[^"\\]|\\(?s:.))*)"[ \t\r]*(?:#.*)?$|'([^']*)'[ \t\r]*(?:#.*)?$|((?:\\\r?\n|[^\r\n])*))`)

// ReadVariables reads a file of the kind that EnvironmentFile names.
func ReadVariables(src *source.Text) *Unit {
	u, text := &Unit{src: src, HasFile: true}, src.Content()
	for _, m := range assignment().FindAllSubmatchIndex(text[:min(len(text), maxScriptBytes)], -1) {
		e := expansion{reader: &reader{text: text}}
		e.literal(max(m[4], m[6], m[8]), max(m[5], m[7], m[9]), true)
		e.field.start, e.field.end = m[0], m[1]
		u.Variables = append(u.Variables, Variable{string(text[m[2]:m[3]]), e.field})
	}
	u.drop(nil)
	return u
}

// Whole returns a text as one word.
func Whole(src *source.Text) Word {
	w := Word{end: min(len(src.Content()), maxScriptBytes)}
	w.copy(src.Content(), 0, w.end)
	return w
}

// Override takes from u what a later drop-in sets anew.
func (u *Unit) Override(later *Unit) {
	if u.HasFile = true; later.setsStart {
		u.start = nil
	}
	u.drop(later.Variables)
}

// drop removes each variable that is set again, in u or later.
func (u *Unit) drop(later []Variable) {
	last, all := map[string]int{}, u.Variables
	for i, v := range append(all[:len(all):len(all)], later...) {
		last[v.Name] = i
	}
	u.Variables = nil
	for i, v := range all {
		if last[v.Name] == i {
			u.Variables = append(u.Variables, v)
		}
	}
}

// Starts reports whether the unit has a command.
func (u *Unit) Starts() bool { return len(u.start) > 0 }

var (
	wholeVariable = lazy.Regexp(`^\$(\w+)$`)
	inWord        = lazy.Regexp(`\$\{(\w+)\}|\$\$|%[%A-Za-z]|\\.`)
)

// Run is like [Read], for the unit's command.
func (u *Unit) Run(visit func(Command)) []Block {
	r := newReader(u.src, visit)
	c, everywhere := Command{reader: r, env: map[string]Word{}}, new(scope)
	for _, v := range u.Variables {
		r.variables[v.Name], c.env[v.Name] = variable{v.Value, everywhere}, v.Value
	}
	for i, w := range u.start {
		if i == 0 { // These say how it is run.
			w = w.slice(len(w.data)-len(bytes.TrimLeft(w.data, "-+!:")), len(w.data))
		}
		if m := wholeVariable().FindSubmatch(w.data); m != nil {
			c.Words = append(c.Words, r.value(string(m[1]), w.start).Fields()...)
		} else {
			c.Words = append(c.Words, r.expandInUnit(w))
		}
	}
	c.unwrap()
	r.run(c)
	return r.blocks
}

func (r *reader) expandInUnit(w Word) Word {
	result, at := Word{start: w.start, end: w.end}, 0
	for _, m := range inWord().FindAllSubmatchIndex(w.data, -1) {
		result.add(w.slice(at, m[0]))
		switch at = m[1]; {
		case m[2] >= 0:
			result.add(r.value(string(w.data[m[2]:m[3]]), w.offset(m[0])))
			result.end = 0
		case w.data[m[0]] == w.data[m[0]+1]:
			result.add(w.slice(m[0], m[0]+1))
		default: // a specifier such as %H, or an escape
			result.unknown("", w.offset(m[0]))
		}
	}
	result.add(w.slice(at, len(w.data)))
	return result
}
