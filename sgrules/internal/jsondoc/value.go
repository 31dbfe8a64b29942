package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A Value is a place in a document. It may be absent, in which case it has the
// position of the object that lacks it. Null counts as absent.
type Value struct {
	doc     *Doc
	at      int32
	missing string // the keys that lead on from at, if the value is not there
}

func (v Value) offset() int { return int(v.doc.tokens[v.at].start) }

func (v Value) raw() []byte {
	t := v.doc.tokens[v.at]
	return v.doc.file.Content()[t.start:t.end]
}

// kind returns the value's first byte, which tells its type.
func (v Value) kind() byte {
	if v.missing != "" {
		return 'n'
	}
	return v.raw()[0]
}

// Position returns where the value starts.
func (v Value) Position() errtypes.Position { return v.doc.file.Position(v.offset()) }

// Exists reports whether the value is there and is not null.
func (v Value) Exists() bool { return v.kind() != 'n' }

// IsTrue reports whether the value is true. It takes a value of any type.
func (v Value) IsTrue() bool { return v.kind() == 't' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.kind() == '{' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.kind() == '[' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.kind() == '"' }

// expect records a fault if the value is there but is not ok.
func (v Value) expect(ok bool, what string) bool {
	if !ok && v.Exists() {
		v.Fail(errtypes.WrongType, "", "this must be %s", what)
	}
	return ok
}

// Items yields the elements of an array. It stops once the document has all the
// faults that it will report.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.expect(v.IsArray(), "an array") {
			return
		}
		tokens := v.doc.tokens
		for i := v.at + 1; i < tokens[v.at].next && !v.doc.full; i = tokens[i].next {
			if !yield(Value{doc: v.doc, at: i}) {
				return
			}
		}
	}
}

func (v Value) pairs() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if !v.expect(v.IsObject(), "an object") {
			return
		}
		tokens := v.doc.tokens
		for i := v.at + 1; i < tokens[v.at].next; i = tokens[i+1].next {
			if !yield(Value{doc: v.doc, at: i}, Value{doc: v.doc, at: i + 1}) {
				return
			}
		}
	}
}

// Members returns the members of an object, by key.
func (v Value) Members() map[string]Value {
	members := map[string]Value{}
	for key, value := range v.pairs() {
		if _, twice := members[key.String()]; twice {
			value.duplicate()
		}
		members[key.String()] = value
	}
	return members
}

func (v Value) duplicate() { v.Fail(errtypes.DuplicateKey, "remove one", "the key appears twice") }

// Get returns a member of an object. It takes time in proportion to the number
// of members.
func (v Value) Get(name string) Value {
	found := Value{v.doc, v.at, v.missing + "." + name}
	for key, value := range v.pairs() {
		if string(key.text()) != name {
			continue
		}
		if found.missing == "" {
			value.duplicate()
		}
		found = value
	}
	return found
}

// Has reports whether v is an object with that member. It takes a value of any type.
func (v Value) Has(name string) bool { return v.IsObject() && v.Get(name).Exists() }

// Need is like Get, but records a fault if the member is absent.
func (v Value) Need(name string) Value {
	member := v.Get(name)
	if !member.Exists() {
		member.Fail(errtypes.Required, "", "this is missing")
	}
	return member
}

// text returns the content of a string.
func (v Value) text() []byte {
	raw := v.raw()
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var s string
	_ = json.Unmarshal(raw, &s) // The document is valid.
	return []byte(s)
}

// String returns a string, or "".
func (v Value) String() string {
	if !v.expect(v.IsString(), "a string") {
		return ""
	}
	return string(v.text())
}

// Scalar returns a string, or the text of a number.
func (v Value) Scalar() string {
	if k := v.kind(); k == '-' || '0' <= k && k <= '9' {
		return string(v.raw())
	}
	return v.String()
}

// Int returns a whole number, or otherwise fallback.
func (v Value) Int(fallback int) int {
	n, err := strconv.Atoi(string(v.raw()[:min(len(v.raw()), 24)]))
	if !v.expect(v.Exists() && err == nil, "a whole number") {
		return fallback
	}
	return n
}

// Bool returns a boolean, or false.
func (v Value) Bool() bool {
	return v.expect(v.IsTrue() || v.kind() == 'f', "true or false") && v.IsTrue()
}

// path returns text such as "SecurityGroups[0].GroupId".
func (v Value) path() string {
	path := v.missing
	for at := v.at; at > 0; at = v.doc.tokens[at].parent {
		parent := Value{doc: v.doc, at: v.doc.tokens[at].parent}
		if parent.IsObject() {
			path = "." + Value{doc: v.doc, at: at - 1}.String() + path
			continue
		}
		last := v.doc.counted[parent.at]
		if last.at == 0 || last.at > at {
			last = item{at: parent.at + 1}
		}
		for last.at < at {
			last = item{v.doc.tokens[last.at].next, last.index + 1}
		}
		v.doc.counted[parent.at] = last
		path = "[" + strconv.Itoa(last.index) + "]" + path
	}
	return strings.TrimPrefix(path, ".")
}

// resource returns the address of the Terraform resource that v is in, or "".
func (v Value) resource() string {
	for at := v.at; at > 0; at = v.doc.tokens[at].parent {
		texts := map[string]string{}
		if outer := (Value{doc: v.doc, at: at}); outer.IsObject() {
			for key, value := range outer.pairs() {
				if value.IsString() {
					texts[key.String()] = value.String()
				}
			}
		}
		if texts["mode"] != "" && texts["type"] != "" { // A state file gives no address, only its parts.
			return cmp.Or(texts["address"], strings.TrimPrefix(texts["module"]+"."+texts["type"]+"."+texts["name"], "."))
		}
	}
	return ""
}
