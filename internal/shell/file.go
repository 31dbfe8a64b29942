package shell

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// A file is a path to which the script writes.
type file struct {
	name   string
	writes []*write
	// keys holds the values that each top-level key has had in the last YAML document.
	keys map[string][]value
	edits
}

// A value is that of a top-level key in the text of a write.
type value struct {
	write      *write
	start, end int
}

type write struct {
	doc *heredoc // nil if the text is not known
	in  *scope
	// appends says that it keeps what the file has, and follows that the script wrote some of that.
	appends, follows bool
	// after is the write whose text it surely continues, or nil.
	after     *write
	continued bool
	// hidden holds the end of each value, by its start, whose key a later write may repeat.
	hidden map[int]int
}

func (r *reader) file(name string) *file {
	name = path.Clean(name)
	if r.files[name] == nil {
		r.files[name] = &file{name: name, keys: map[string][]value{}}
		r.written = append(r.written, r.files[name])
	}
	return r.files[name]
}

// maxBranches bounds the writes in other branches that an append looks past.
const maxBranches = 16

func (r *reader) write(to target, doc *heredoc, in *scope) {
	if to.name == "" || strings.HasPrefix(to.name, "/dev/") {
		return
	}
	f, w := r.file(to.name), &write{doc: doc, in: in, appends: to.appends, hidden: map[int]int{}}
	f.open = f.open || to.appends
	for _, before := range slices.Backward(f.writes[max(0, len(f.writes)-maxBranches):]) {
		if before.in.excludes(in) {
			continue
		}
		if to.appends && doc != nil && before.doc != nil && !before.in.ended {
			w.after, before.continued = before, true
		}
		break
	}
	if f.writes = append(f.writes, w); doc != nil {
		w.follows = len(f.writes) > 1
		f.noteKeys(w)
	}
}

var topLevelKey = lazy.Regexp(`(?m)^(?:---|[\w-]+:)`)

// noteKeys hides the values of the keys that w appends again, since the later value counts.
func (f *file) noteKeys(w *write) {
	text := w.doc.body.data
	keys := append(topLevelKey().FindAllIndex(text, -1), []int{len(text)})
	for i, m := range keys[:len(keys)-1] {
		key := string(text[m[0]:m[1]])
		if key == "---" {
			clear(f.keys)
			continue
		}
		earlier := f.keys[key][max(0, len(f.keys[key])-maxBranches):]
		for _, v := range earlier {
			if w.appends && v.write != w && !v.write.in.excludes(w.in) && key != "apiVersion:" && key != "kind:" {
				v.write.hidden[v.start] = v.end
			}
		}
		f.keys[key] = append(earlier, value{w, m[1], keys[i+1][0]})
	}
}

// text returns what w writes, with a placeholder for each hidden value.
func (w *write) text() (text Word) {
	body, at := w.doc.body, 0
	for _, start := range slices.Sorted(maps.Keys(w.hidden)) {
		text.add(body.slice(at, start))
		text.invent(" ${_}\n", body.offset(start))
		at = w.hidden[start]
	}
	text.add(body.slice(at, len(body.data)))
	return w.doc.apply(text)
}

// excludes reports whether s lies in another branch of a choice than the current scope does.
func (s *scope) excludes(current *scope) bool {
	for s.ended && s.parent.ended {
		s = s.parent
	}
	for ; s.ended && s.choice != nil && current != nil; current = current.parent {
		if current.choice == s.choice {
			return true
		}
	}
	return false
}

// holdFiles adds a block for each run of heredocs that surely follow each other in a file.
func (r *reader) holdFiles() {
	r.room = roomFor(r.text)
	for _, f := range r.written {
		for _, last := range f.writes {
			if last.doc == nil || last.continued {
				continue
			}
			var run []*write
			for w := last; w != nil && r.take(w.doc.body); w = w.after {
				run = append(run, w)
			}
			var text Word
			b := Block{Name: f.name, Open: f.open}
			for _, w := range slices.Backward(run) {
				text.add(w.text())
				b.Syntax, b.Open = b.Syntax|w.doc.syntax, b.Open || w.doc.open
			}
			if r.room >= 0 && !run[len(run)-1].isFragment(text) {
				r.hold(f.apply(text), b)
			}
		}
	}
}

// isFragment reports whether the text of a run that starts with w makes no sense without
// what the file had before.
func (w *write) isFragment(text Word) bool {
	// In TOML, the version at the top says what each section means.
	return w.appends && (continuesBlock().Match(text.data) || w.follows && bytes.Contains(text.data, []byte("[plugins")))
}

var continuesBlock = lazy.Regexp(`^(?:[ \t]*(?:#.*)?\r?\n)*(?:[ \t]+[^\s#]|- )`)
