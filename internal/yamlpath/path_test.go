package yamlpath_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const document = `labels: {app.io/name: x, "": e, "*": s, 0: z}
pods:
- {name: a, port: 80}
- {name: b.c, port: 80, tags: [t, "u]"]}
twice: 1
twice: 2
`

func root(t testing.TB) yamltree.Place {
	s, err := yamltree.ParseBytes("", []byte(document), yamltree.Options{})
	require.NoError(t, err)
	return s.Document(0)
}

var spellings = map[string]string{
	".":                        "",
	".pods":                    "pods",
	"pods[0].name":             "pods[0].name",
	"pods.[0]":                 "pods[0]",
	"pods[-1].tags[-2]":        "pods[1].tags[0]",
	"pods[name=b.c].port":      "pods[1].port",
	`pods["name"='a']`:         "pods[0]",
	"pods[1].tags[=t]":         "pods[1].tags[0]",
	`pods[1].tags[="u]"]`:      "pods[1].tags[1]",
	`labels["app.io/name"]`:    `labels["app.io/name"]`,
	`labels['app.io/name']`:    `labels["app.io/name"]`,
	`labels."app.io/name"`:     `labels["app.io/name"]`,
	`labels.app\.io/name`:      `labels["app.io/name"]`,
	`["labels"][""]`:           `labels[""]`,
	`labels.\*`:                `labels["*"]`,
	"labels.0":                 "labels.0",
	`labels["app.io\x2fname"]`: `labels["app.io/name"]`,
}

func TestSpellings(t *testing.T) {
	for text, want := range spellings {
		path, err := yamlpath.Parse(text)
		require.NoError(t, err, text)
		at, err := path.Existing(root(t))
		require.NoError(t, err, text)
		assert.Equal(t, want, at.Path(), text)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":       "is empty",
		"a..b":   "needs a key at character 3",
		"a.":     "needs a key at character 3",
		"a[b]":   "needs an index, a key in quotes or key=value at character 3",
		"a[01]":  "needs an index",
		"a[":     "needs a key",
		"a[0]b":  "needs a dot or [ at character 5",
		"a]":     "needs a dot or [",
		"a[b=c":  "needs ]",
		"a[b=]":  "needs a value",
		`a["b]`:  "not closed",
		`a\`:     "after the backslash",
		"a=b":    "give the value separately",
		"/a/b":   "starts with a slash",
		"{.a.b}": "JSONPath",
		"\xff":   "UTF-8",
	} {
		_, err := yamlpath.Parse(text)
		require.ErrorIs(t, err, errtypes.Syntax, text)
		assert.ErrorContains(t, err, want, text)
	}
	_, err := yamlpath.Parse(strings.Repeat(".a", 201))
	assert.ErrorIs(t, err, errtypes.TooDeep)
}

func TestPathsThatLeadNowhere(t *testing.T) {
	for _, tc := range []struct {
		path      string
		reason    errtypes.Reason
		message   string
		creatable bool
	}{
		{"label.a", errtypes.NotFound, `there is no key "label" (did you mean "labels"?)`, true},
		{"pods[0].x", errtypes.NotFound, `3:3: pods[0]: there is no key "x" (it has "name", "port")`, true},
		{"labels.app.io/name", errtypes.Ambiguous, `as in ["app.io/name"]`, false},
		{"pods[2]", errtypes.NotFound, "there is no item 2 (it is a list of length 2)", false},
		{"pods[-3]", errtypes.NotFound, "there is no item -3", false},
		{"pods[name=z]", errtypes.NotFound, `no item has "name" set to "z" (the names are "a", "b.c")`, false},
		{"pods[port=80]", errtypes.Ambiguous, "pods[0], pods[1]", false},
		{"pods[*]", errtypes.Ambiguous, "wildcard", false},
		{"pods.0", errtypes.WrongType, "as in [0]", false},
		{"labels[0]", errtypes.WrongType, "has no list items", false},
		{"pods[0].name.x", errtypes.WrongType, "text of a string", false},
		{"twice", errtypes.DuplicateKey, "line 5 and again on line 6", false},
	} {
		path, err := yamlpath.Parse(tc.path)
		require.NoError(t, err)
		_, err = path.Existing(root(t))
		require.ErrorIs(t, err, tc.reason, tc.path)
		assert.ErrorContains(t, err, tc.message)
		_, err = path.Place(root(t))
		assert.Equal(t, tc.creatable, err == nil, tc.path)
	}
}

func TestAll(t *testing.T) {
	for text, want := range map[string]string{
		"pods[*].name":       "pods[0].name pods[1].name",
		"pods[].tags.*":      "pods[1].tags[0] pods[1].tags[1]",
		"*[0].port":          "pods[0].port",
		"pods[port=80].name": "pods[0].name pods[1].name",
		"pods.name":          "",
		"none[*]":            "",
	} {
		path, err := yamlpath.Parse(text)
		require.NoError(t, err)
		var got []string
		for _, at := range path.All(root(t)) {
			got = append(got, at.Path())
		}
		assert.Equal(t, want, strings.Join(got, " "), text)
	}
}

// FuzzParse holds that the path which a finding prints for a place leads back to it.
func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	doc := root(f)
	f.Fuzz(func(t *testing.T, text string) {
		path, err := yamlpath.Parse(text)
		if err != nil {
			require.Len(t, errtypes.FindingsOf(err), 1)
			return
		}
		for _, at := range path.All(doc) {
			again, err := yamlpath.Parse("." + at.Path())
			require.NoError(t, err)
			found := again.All(doc)
			require.Len(t, found, 1)
			require.Same(t, at.Node(), found[0].Node())
		}
	})
}
