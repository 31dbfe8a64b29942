package yamltree

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

func mustParse(t testing.TB, text string) *Stream {
	t.Helper()
	s, err := ParseBytes("", []byte(text), Options{Literals: true})
	require.NoError(t, err)
	return s
}

// at follows a path such as "a/0/b" from the first document, or "@1/a" from the second.
func at(s *Stream, path string) Place {
	p := s.Document(0)
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return r == '/' }) {
		if i, err := strconv.Atoi(strings.TrimPrefix(step, "@")); err != nil {
			p = p.Key(step)
		} else if step[0] == '@' {
			p = s.Document(i)
		} else {
			p = p.Index(i)
		}
	}
	return p
}

// run carries out, as one edit, a script such as "set a/b [1, 2]; delete c".
func run(t testing.TB, s *Stream, script string) error {
	return s.Edit(func() error {
		for _, command := range strings.Split(script, "; ") {
			words := append(strings.SplitN(command, " ", 3), "~")
			place, value := at(s, words[1]), mustParse(t, words[2]).Document(0).Node()
			err := map[string]func() error{
				"set":     func() error { return place.Set(value) },
				"append":  func() error { return place.Append(value) },
				"prepend": func() error { return place.Insert(0, value) },
				"move":    func() error { return place.parent.Move(place.index, atoi(value.Text())) },
				"rename":  func() error { return place.Rename(value.Text()) },
				"delete":  place.Delete,
				"fold":    place.FoldDuplicates,
			}[words[0]]()
			if err != nil {
				return err
			}
		}
		return nil
	})
}

const kyaml = `---
{
  kind: "X",
  args: [{
    name: "a", # why
    value: "1",
  }],
}
`

const kyamlText = `{
  k: "\
     a:\n\
    \  b: 1\n\
     c: 2\n\
    ",
}
`

var edits = []struct{ name, in, script, want string }{
	// Scalars.
	{"plain", "a: b   # c\nd: e\n", "set a x", "a: x   # c\nd: e\n"},
	{"same meaning", "a: 0x10\nb: Yes\n", "set a 16; set b true", "a: 0x10\nb: Yes\n"},
	{"keeps octal", "a: 0644\nb: 0644\n", "set a 384; set b 1.5", "a: 0600\nb: 1.5\n"},
	{"keeps single quotes", "a: 'b''c'\n", "set a it's", "a: 'it''s'\n"},
	{"keeps double quotes", "a: \"4\\\"00\"\n", "set a x", "a: \"x\"\n"},
	{"after wide characters", "é😀: {ü: b, c: d}\n", "set é😀/c x", "é😀: {ü: b, c: x}\n"},
	{"plain over lines", "a: b\n  c\n\n  d # e\nf: g\n", "set a x", "a: x # e\nf: g\n"},
	{"quoted over lines", "a: \"b\n  c\" # d\n", "set a x", "a: \"x\" # d\n"},
	{"on the next line", "a: # c\n  b\n", "set a x", "a: # c\n  x\n"},
	{"folded", "a: >- # c\n    b\n    c\nd: e\n", "set a x", "a: >- # c\n    x\nd: e\n"},
	{"literal loses its break", "a: |\n  b\n\nd: e\n", "set a x", "a: |-\n  x\n\nd: e\n"},
	{"literal to number", "a: | # c\n  b\nd: e\n", "set a 1", "a: 1 # c\nd: e\n"},
	{"keeps a string tag", "a: !!str 1\n", "set a x", "a: !!str x\n"},
	{"drops another tag", "a: !!int 1\n", "set a x", "a: x\n"},
	{"keeps an unused anchor", "a: &n b\n", "set a x", "a: &n x\n"},
	{"lines in a new value", "a: b\n", `set a "x\ny"; append l "x\n\n  y\n"`, "a: |-\n  x\n  y\nl:\n- |\n  x\n\n    y\n"},
	{"lines beside a comment", "a: b # c\n", `set a "x\ny"`, "a: \"x\\ny\" # c\n"},
	{"lines above an indented comment", "a: b\n    # c\n", `set a "x\ny"`, "a: \"x\\ny\"\n    # c\n"},
	{"lines that need quotes", "a: b\n", `set a " x\ny"`, "a: \" x\\ny\"\n"},
	{"byte-order mark and CRLF", "\uFEFFa:\r\n  b: c\r\n", "set a/d/e f", "\uFEFFa:\r\n  b: c\r\n  d:\r\n    e: f\r\n"},

	// Documents in strings.
	{"literal lines", "k: |\n  a: 1\n  \n  b: 2\nz: y\n", `set k "a: 1\n\nb: 3\nc: 4\n"`, "k: |\n  a: 1\n  \n  b: 3\n  c: 4\nz: y\n"},
	{"literal with indicator", "k: |2\n    a\n  b\n", `set k "  a\nc\n"`, "k: |2\n    a\n  c\n"},
	{"literal that starts to keep", "k: |\n  a\n\n  b\nz: y\n", `set k "a\n\n"`, "k: |+\n  a\n\nz: y\n"},
	{"literal that would keep too much", "k: |\n  a\n\nz: y\n", `set k "a\n\n"`, "k: \"a\\n\\n\"\n\nz: y\n"},
	{"literal that keeps", "k: |+\n  a\n\nz: y\n", `set k "b\n\n"`, "k: |+\n  b\n\nz: y\n"},
	{"escaped lines", "k: \"a: \\u003c\\nb: 2\\nc:\n  3\\n\"\n", `set k "a: <\nb: 9\nc: 3\n"`, "k: \"a: \\u003c\\nb: 9\\nc:\n  3\\n\"\n"},
	{"equal lines keep their own folds", "k: \"a b\\na\n  b\\n\"\n", `set k "c\na b\n"`, "k: \"c\\na\n  b\\n\"\n"},
	{"KYAML lines", kyamlText, `set k "a:\n  b: 3\nx: \"\"\nc: 2\n"`, strings.Replace(kyamlText, "b: 1", "b: 3\\n\\\n     x: \\\"\\\"", 1)},
	{"KYAML last line", kyamlText, `set k "a:\n  b: 1\nd"`, strings.Replace(kyamlText, `c: 2\n`, "d", 1)},

	// Nulls and empty collections.
	{"omitted", "a:\nb: c\n", "set a x", "a: x\nb: c\n"},
	{"omitted to block", "a: # c\nb: c\n", "append a/l x", "a: # c\n  l:\n  - x\nb: c\n"},
	{"null to block", "a: null # c\nb: ~\n", "set a/k v; append b x", "a: # c\n  k: v\nb:\n- x\n"},
	{"braces to block", "a: {}\nb: []", "set a/k v; append b x", "a:\n  k: v\nb:\n- x"},
	{"null item", "- ~\n-\n- {}\n", "set 0/a b; set 1/c d; set 2/e f", "- a: b\n- c: d\n- e: f\n"},
	{"omitted in flow", "{a: , b}\n", "set a x; set b y1", "{a: x , b: y1}\n"},
	{"brackets around a comment", "a: [ # none\n  ]\n", "append a x", "a: [ # none\n    x\n  ]\n"},
	{"brackets around comment lines", "a: [\n   # none\n]\n", "set a [x, z]", "a: [\n   # none\n   x,\n   z\n]\n"},
	{"empty file", "", "set a/b c", "a:\n  b: c\n"},
	{"only comments", "# c", "set a b", "# c\na: b\n"},
	{"empty document", "---\n", "set a b", "---\na: b\n"},
	{"empty JSON", "{}\n", "append a x", "{\n  \"a\": [\n    \"x\"\n  ]\n}\n"},

	// Adding to blocks.
	{"after comments under the last", "a:\n  b: c\n    # d\n  # e\n# f\ng: h\n", "set a/x z", "a:\n  b: c\n    # d\n  x: z\n  # e\n# f\ng: h\n"},
	{"inner before outer", "a:\n- b\n", "append a c; set d e", "a:\n- b\n- c\nd: e\n"},
	{"follows the indentation", "a:\n    b:\n      - c\n", "append d/e f", "a:\n    b:\n      - c\nd:\n    e:\n      - f\n"},
	{"follows another document", "a:\n    b: c\n---\nd: e\n", "set @1/f/g h", "a:\n    b: c\n---\nd: e\nf:\n    g: h\n"},
	{"follows the item above", "-   c: {x: z}\n    name: 'a'\n", "append / {name: b, c: {x: w}}", "-   c: {x: z}\n    name: 'a'\n-   c: {x: w}\n    name: 'b'\n"},
	{"follows chosen quotes", "- \"a\"\n", "append / b", "- \"a\"\n- \"b\"\n"},
	{"ignores forced quotes", "- \"*.a\"\n", "append / b", "- \"*.a\"\n- b\n"},
	{"in front", "a:\n- b\n", "prepend a c", "a:\n- c\n- b\n"},
	{"after a kept literal", "a: |+\n  b\n\n", "set c d", "a: |+\n  b\n\nc: d\n"},
	{"after a literal with no break", "a: |\n  b", "set c d", "a: |-\n  b\nc: d"},
	{"in and after a literal with no break", "a: |\n  b", "set a x; set c d", "a: |-\n  x\nc: d"},
	{"explicit keys", "? a\n: b\n? c\n", "set a x; set c z", "? a\n: x\n? c\n: z\n"},
	{"new document", "a: b", "set @1 {c: d}", "a: b\n---\nc: d\n"},

	// Removing from blocks.
	{"field", "a: b\n# above\nc: # beside\n  d: e\n  # under\n\nf: g\n", "delete c", "a: b\n# above\n\nf: g\n"},
	{"first line", "a: b\n# c\nd: e\n", "delete a", "# c\nd: e\n"},
	{"after a dash", "- a: b\n  c: d\n  e: f\n", "delete 0/a; delete 0/c", "- e: f\n"},
	{"last line without a break", "a: b\nc: d", "delete c", "a: b"},
	{"last line after a literal", "a: |\n  b\nc: d", "delete c", "a: |\n  b\n"},
	{"only item", "a: # c\n- b\nd: e\n", "delete a/0", "a: [] # c\nd: e\n"},
	{"only field of an item", "- a: b\n", "delete 0/a", "- {}\n"},
	{"swap the only field", "a:\n  b: c\n", "delete a/b; set a/d e", "a:\n  d: e\n"},
	{"absent", "a: b\n", "delete c/d", "a: b\n"},
	{"document", "a: b\n---\nc: d\n---\ne: f\n", "delete @1", "a: b\n---\ne: f\n"},
	{"block to scalar", "a: # c\n  b: c\nd: e\n", "set a x", "a: x # c\nd: e\n"},
	{"mapping to list", "a:\n  b: c\nd: e\n", "set a [x]", "a:\n- x\nd: e\n"},
	{"whole list", "- a # 1\n- b # 2\n- c # 3\n", "set / [a, c, d]", "- a # 1\n- c # 3\n- d\n"},

	// Comments belong to their list items.
	{"reorder", "l:\n- a # 1\n- 'b' # 2\n", "set l [b, a]", "l:\n- 'b' # 2\n- a # 1\n"},
	{"replace", "l:\n- a # 1\n- b # 2\n", "set l [c]", "l:\n- c\n"},
	{"replace without comments", "l:\n- 'a'\n\n- b\n", "set l [c, d]", "l:\n- 'c'\n\n- d\n"},
	{"comments above", "l:\n  # 1\n  - a\n  # 2\n  # 2b\n  - b\n  # 3\n  - c\n# end\n", "set l [c, x, a]", "l:\n  # 3\n  - c\n  - x\n  # 1\n  - a\n# end\n"},
	{"above a document", "# file\n- a\n# 2\n- b\n", "set / [b, a]", "# file\n# 2\n- b\n- a\n"},
	{"commented out", "l:\n- a\n# - old\n- b # 2\n", "set l [a]", "l:\n- a\n# - old\n"},
	{"in front of a comment", "l:\n# 1\n- a\n", "prepend l b", "l:\n- b\n# 1\n- a\n"},
	{
		"moved and changed", "- name: a # 1\n  v: 1 # why\n- name: b # 2\n  v: 2\n", "set / [{name: b, v: 3}, {v: 4, name: a}]",
		"- name: b # 2\n  v: 3\n- name: a # 1\n  v: 4 # why\n",
	},
	{"another name", "- {name: a, v: 1, w: 2} # 1\n", "set / [{name: b, v: 1, w: 2}]", "- {name: b, v: 1, w: 2}\n"},
	{"no name", "- {host: a, port: 1} # 1\n- {host: b, port: 1} # 2\n", "set / [{host: b, port: 2}, {host: c, port: 1}]", "- {host: b, port: 2} # 2\n- {host: c, port: 1}\n"},
	{"mostly equal", "- {k: a, l: b, m: c} # 1\n", "set / [{k: x, l: b, m: c}]", "- {k: x, l: b, m: c} # 1\n"},
	{"move", "l:\n# 1\n- a # 1b\n- b # 2\n- c\n", "move l/0 2; set l/2 x", "l:\n- b # 2\n- c\n# 1\n- x # 1b\n"},
	{"delete and add again", "- a # 1\n- b # 2\n- c\n", "delete 0; append / a", "- b # 2\n- c\n- a # 1\n"},
	{"literal moves to the end", "- | # 1\n  a\n- b\n- c", "move 0 2", "- b\n- c\n- | # 1\n  a\n"},
	{"reorder in brackets", "[0x1, 'b', c]", "set / [c, 1, b]", "[c, 0x1, 'b']"},
	{"reorder lines in brackets", "l: [ # all\n  # 1\n  a, # 1b\n  b # 2\n]\n", "set l [b, x, a]", "l: [ # all\n  b, # 2\n  x,\n  # 1\n  a # 1b\n]\n"},
	{"reorder a hanging list", "l: [a, # 1\n    b]\n", "set l [b, a]", "l: [b,\n    a # 1\n]\n"},
	{"replace in brackets", "[\n  a, # 1\n  # loose\n\n  b, # 2\n]", "set / [c]", "[\n  c,\n  # loose\n\n]"},

	// Renaming.
	{"rename", "# above\na:   0x10 # beside\nb: c\n", "rename a x", "# above\nx:   0x10 # beside\nb: c\n"},
	{"rename and edit", "- a: # c\n    k: v\n  b: c\n", "rename 0/a x; set 0/x/l w", "- x: # c\n    k: v\n    l: w\n  b: c\n"},
	{"rename in JSON", `{"a":1,"b":2}`, "rename a x", `{"x":1,"b":2}`},
	{"rename to a key that needs quotes", "? a\n: b\n", "rename a 'on'", "? \"on\"\n: b\n"},
	{"swap keys", "a: 1 # one\nb: 2\n", "rename a t; rename b a; rename t b", "b: 1 # one\na: 2\n"},
	{"rename over a deleted key", "a: 1\nb: 2 # two\n", "delete a; rename b a", "a: 2 # two\n"},
	{"rename and set again", "a: 1 # one\n", "rename a b; set a 1", "b: 1 # one\na: 1\n"},
	{"rename what is absent", "a: 1\n", "rename b a", "a: 1\n"},

	// Brackets.
	{"flow list", "a: [b, c] # d\n", "append a '::1'; prepend a x", "a: [x, b, c, \"::1\"] # d\n"},
	{"hanging flow list", "a: [b, # 1\n    c # 2\n]\n", "append a x", "a: [b, # 1\n    c, # 2\n    x\n]\n"},
	{"padded flow", "a: { b: c }\n", "set a/d/e f", "a: { b: c, d: { e: f } }\n"},
	{"flow removals", "[a, b, c, d]", "delete 3; delete 0", "[b, c]"},
	{"flow emptied", "a: [ b ]\n", "delete a/0", "a: []\n"},
	{"flow comment stays", "[a, # about a\n b]", "delete 1", "[a, # about a\n ]"},
	{"compact JSON", `{"a":{"b":1}}`, "append a/c x; set d 2", `{"a":{"b":1,"c":["x"]},"d":2}`},
	{"JSON", "{\n\t\"a\": null,\n\t\"b\": 1\n}", "append a {k: v}; set c x", "{\n\t\"a\": [\n\t\t{\n\t\t\t\"k\": \"v\"\n\t\t}\n\t],\n\t\"b\": 1,\n\t\"c\": \"x\"\n}"},
	{"JSON loses its last", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "delete b", "{\n  \"a\": 1\n}\n"},
	{"KYAML item", kyaml, "append args {name: b, value: c}", strings.Replace(kyaml, "}],", "}, {\n    name: \"b\",\n    value: \"c\",\n  }],", 1)},
	{"KYAML lists", kyaml, "append l x; append m {k: v}", strings.Replace(kyaml, "}],", "}],\n  l: [\n    \"x\",\n  ],\n  m: [{\n    k: \"v\",\n  }],", 1)},
	{"KYAML removal", kyaml, "delete args/0/value", strings.Replace(kyaml, "    value: \"1\",\n", "", 1)},
	{"pair without braces", "[a: b]", "set 0/c d", "[{a: b, c: d}]"},

	// Anchors and merges.
	{"alias is replaced", "a: &x b\nc: *x\n", "set c d", "a: &x b\nc: d\n"},
	{"aliased list is copied", "a: &x [b]\nc: *x\n", "append c d", "a: &x [b]\nc:\n- b\n- d\n"},
	{"anchor and alias together", "a: &x b\nc: *x\n", "set a d; set c d", "a: &x d\nc: d\n"},
	{"merged key is overridden", "a: &x {k: v}\nb:\n  <<: *x\n", "set b/k w", "a: &x {k: v}\nb:\n  <<: *x\n  k: w\n"},
	{"key hidden by a later merge", "a: &x {k: v}\nb:\n  k: u\n  <<: *x\n", "set b/k w", "a: &x {k: v}\nb:\n  <<: *x\n  k: w\n"},
	{"anchor whose users override", "a: &x {k: v}\nb: {<<: *x, k: u}\n", "set a/k w", "a: &x {k: w}\nb: {<<: *x, k: u}\n"},
	{"beside a duplicate", "a: 1\na: 2\nb: c\n", "set b d", "a: 1\na: 2\nb: d\n"},

	// Folding.
	{
		"fold", "a:\n  l: [x]\nb: c\na: # again\n    # why\n    m:\n    - k: v # beside\n    l: [z, x] # more\n", "fold /",
		"a:\n  l: [x, z]\n  # why\n  m:\n  - k: v # beside\nb: c\n# again\n# more\n",
	},
	{"fold nulls and equals", "a:\nb: 1\na:\n  c: d # e\nb: 1\nb:\n", "fold /", "a:\n  c: d # e\nb: 1\n"},
	{"fold three", "a:\n  b: 1\na:\n  c: [1]\na:\n  c: [2]\n", "fold /", "a:\n  b: 1\n  c:\n  - 1\n  - 2\n"},
	{"fold a list many times", "a: [b]\na: [c]\na: [c, d, b]\n", "fold /", "a: [b, c, d]\n"},
	{"fold JSON", `{"a": {"b": 1}, "a": {"c": 2}}`, "fold /", `{"a": {"b": 1, "c": 2}}`},
	{"fold nested", "- a:\n    b: {c: 1}\n    b: {d: 2}\n  a:\n    b: {e: 3}\n", "fold /", "- a:\n    b: {c: 1, d: 2, e: 3}\n"},
}

func TestEdits(t *testing.T) {
	for _, tc := range edits {
		t.Run(tc.name, func(t *testing.T) {
			s := mustParse(t, tc.in)
			require.NoError(t, run(t, s, tc.script))
			assert.Equal(t, tc.want, string(s.Bytes()))
			assert.Equal(t, tc.want != tc.in, s.Changed())
			requireFreshTree(t, s)
		})
	}
}

func TestRefusedEdits(t *testing.T) {
	for _, tc := range []struct {
		in, script string
		reason     errtypes.Reason
		message    string
	}{
		{"a: &x b\nc: *x\n", "set a d", errtypes.SharedAnchor, "1:4: a: the edit would also change line 2, which uses the anchor on line 1"},
		{"a: &x {k: v}\nb: {<<: *x}\n", "set a/l w", errtypes.SharedAnchor, "would also change line 2"},
		{"z: 1\na: {k: &x v}\nb: *x\n", "delete a", errtypes.SharedAnchor, "would also change line 3"},
		{"a: &x {k: v}\nb: {<<: *x, k: u}\n", "delete b/k", errtypes.SharedAnchor, "b.k: the value comes from a << merge"},
		{"a: &x {on: v}\nb: {<<: *x}\n", "set b/true w", errtypes.SharedAnchor, "comes from a << merge"},
		{"a:\n  b: 1\nc: d\na:\n  b: 2\n", "set a/b 2", errtypes.DuplicateKey, "4:1: a: the key is on line 1 and again on line 4"},
		{"a: {b: 1,\n  b: 2}\n", "set a {b: 3}", errtypes.DuplicateKey, "a.b: the key is on line 1 and again on line 2"},
		{"a: 1\n\"a\": 2\n", "delete a", errtypes.DuplicateKey, "line 1 and again on line 2"},
		{"a: &x {}\nb: {<<: *x, 0: c}\n", "set a {'0': d}", errtypes.SharedAnchor, "would also change line 2"},
		{"a: b\n", "set c d; set a/k v", errtypes.WrongType, "1:4: a: must be a mapping, but is read as a string"},
		{"a: 1\nb: 2\n", "rename a b", errtypes.Conflict, `1:1: a: the key cannot be renamed, because "b" is set too`},
		{"a: &x {k: v}\nb: {<<: *x}\n", "rename b/k l", errtypes.SharedAnchor, "comes from a << merge"},
		{"a: {}\n", "set a/-1 x", errtypes.WrongType, "must be a list"},
		{"a: [b]\n", "set a/-1 x", errtypes.NotFound, "the list has no item -1"},
		{"a: b\n", "set @-1/a x", errtypes.NotFound, "no document"},
		{"a: {}\n", "append a x", errtypes.WrongType, "must be a list"},
		{"a: [b]\n", "set a/1 x", errtypes.NotFound, "the list has no item 1"},
		{"a: b\n", "set @2/a x", errtypes.NotFound, "no document 3"},
		{"a: b\n", "set " + strings.Repeat("k/", 201) + " x", errtypes.TooDeep, "after the edit"},
		{"a: |+\n  b\nc: d\n\ne: f\n", "delete c", errtypes.Unverified, "without changing something else"},
		{"a: {k: 1}\na: {k: 2}\n", "fold /", errtypes.Conflict, "a.k: lines 1 and 2 give different values"},
		{"a: [b]\na: [{name: x, v: 1}]\na: [{name: x, v: 2}]\n", "fold /", errtypes.Conflict, "lines 2 and 3"},
		{"a: [{name: x, v: 1}]\na: [{name: x, v: 2}]\n", "fold /", errtypes.Conflict, "lines 1 and 2"},
	} {
		s := mustParse(t, tc.in)
		err := run(t, s, tc.script)
		require.ErrorIs(t, err, tc.reason, tc.in)
		require.ErrorContains(t, err, tc.message)
		requireListedRule(t, err)
		assert.Equal(t, tc.in, string(s.Bytes()))
		assert.False(t, s.Changed())
		requireFreshTree(t, s)
	}
}

func TestStrictReaderGetsNoOverride(t *testing.T) {
	s, err := ParseBytes("", []byte("a: &x {k: v}\nb:\n  <<: *x\n"), Options{Strict: true})
	require.NoError(t, err)
	require.ErrorIs(t, run(t, s, "set b/k w"), errtypes.SharedAnchor)
	require.NoError(t, run(t, s, "set b/l w"))
	assert.Empty(t, s.Document(0).Overrides())

	overrides := mustParse(t, "a: &x {k: v}\nb:\n  <<: *x\n  k: w\n").Document(0).Overrides()
	require.Len(t, overrides, 1)
	assert.Equal(t, "b.k", overrides[0].Field)
}

func TestStringsStayStrings(t *testing.T) {
	for _, text := range []string{
		"", "on", "No", "y", "~", "null", "0123", "1e3", "1.30", "1_000", "0x1F", ".5", ".inf", "12:30", "2026-01-01",
		"*.x", "fd00::", "::", "[::1]:6443", "a: b", "a #b", " a", "a ", "-", "- a", "---", "<<", "a\tb", "\u2028", "\x00",
	} {
		s := mustParse(t, "a: b\n")
		require.NoError(t, at(s, "a").Set(String(text)))
		assert.Equal(t, "a: "+doubleQuote(text)+"\n", string(s.Bytes()))
		requireJudgeAgrees(t, s)
	}
	for _, text := range []string{"10.0.0.1", "fd00::1", "--flag=a,b", "https://[::1]:6443/x?y#z", "1.2.3", "né", "/a b"} {
		assert.Equal(t, text, quote(text, plain, false))
	}
	require.ErrorIs(t, at(mustParse(t, "a: b"), "a").Set(String("\xff")), errtypes.InvalidValue)
}

func TestCopyWithinAnEditIsIndependent(t *testing.T) {
	s := mustParse(t, "a:\n  k: v\n")
	require.NoError(t, s.Edit(func() error {
		require.NoError(t, at(s, "a/l").Set(number("1")))
		require.NoError(t, at(s, "b").Set(at(s, "a").Node()))
		return at(s, "a/l").Set(Bool(true))
	}))
	assert.Equal(t, "a:\n  k: v\n  l: true\nb:\n  k: v\n  l: 1\n", string(s.Bytes()))
}

func TestEditAllChangesAllOrNone(t *testing.T) {
	fine, shared := mustParse(t, "a: b\n"), mustParse(t, "a: &x b\nc: *x\n")
	setBoth := func(key string) error {
		return EditAll([]*Stream{fine, shared}, func() error {
			require.NoError(t, at(fine, key).Set(String("d")))
			return at(shared, key).Set(String("d"))
		})
	}
	require.ErrorIs(t, setBoth("a"), errtypes.SharedAnchor)
	assert.False(t, fine.Changed() || shared.Changed())
	require.NoError(t, setBoth("c"))
	assert.True(t, fine.Changed() && shared.Changed())
}

func TestIgnoredErrorFailsTheEdit(t *testing.T) {
	s := mustParse(t, "a: b\n")
	err := s.Edit(func() error {
		_ = run(t, s, "set c d; set a/k v")
		return nil
	})
	require.ErrorIs(t, err, errtypes.WrongType)
	assert.False(t, s.Changed())
	require.NoError(t, run(t, s, "set c d"), "the failure must not outlive its edit")
}

func TestEditAllInsideAnEdit(t *testing.T) {
	s := mustParse(t, "a: b\n")
	require.NoError(t, s.Edit(func() error {
		require.NoError(t, run(t, s, "set c d"))
		assert.Empty(t, at(s, "a").Fix("", func() error { return run(t, s, "set a/k v") }))
		return EditAll([]*Stream{s, s}, func() error { return run(t, s, "set e f") })
	}))
	assert.Equal(t, "a: b\nc: d\ne: f\n", string(s.Bytes()))
}

func TestUndoneEditIsNoChange(t *testing.T) {
	s := mustParse(t, "a: b\n")
	require.NoError(t, run(t, s, "set a c"))
	require.NoError(t, run(t, s, "set a b"))
	assert.False(t, s.Changed())
}

func atoi(text string) int {
	i, _ := strconv.Atoi(text)
	return i
}

func number(text string) *Node { return &Node{kind: KindNumber, text: text} }
