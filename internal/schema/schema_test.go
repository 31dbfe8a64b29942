package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var lower = schema.Text.That(func(s string) *errtypes.Finding {
	if s == "" || s != strings.ToLower(s) {
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "not lower case"}
	}
	return nil
})

var shape = schema.Object(schema.Fields{
	"name":        lower,
	"certSANs":    schema.ListOf(lower.NeverEmpty()),
	"port ports":  schema.Int32,
	"size":        schema.Uint32,
	"period":      schema.Text.NeverNull(),
	"labels":      schema.Either(schema.ListOf(lower), lower),
	"args":        schema.ListOf(schema.Text).But("v1", schema.MapOf(schema.Text)),
	"legacy":      schema.Bool.OnlyIn("v1"),
	"young":       schema.Any.AddedIn(32),
	"retired":     schema.Bool.RemovedIn(31, "use young"),
	"inner twins": schema.Object(schema.Fields{"depth": schema.Number, "free": nil, "cacheTTL": schema.Text}),
})

func TestFits(t *testing.T) {
	tagged := schema.Object(schema.Fields{"list": schema.ListOf(schema.Text.Tagged("short")), "inner": shape})
	short := func(_ *schema.Shape, n *yamltree.Node) bool { return len(n.Text()) < 3 }
	for text, want := range map[string]bool{
		"list: [a, null]": true, "other: 1": true, "inner: {labels: a, young: []}": true,
		"list: [a, long]": false, "list: a": false, "inner: {inner: {depth: a}}": false,
	} {
		assert.Equal(t, want, tagged.Fits(document(t, text).Node(), "", short), text)
	}
}

func document(t *testing.T, text string) yamltree.Place {
	t.Helper()
	stream, err := yamltree.ParseBytes("f.yaml", []byte(text), yamltree.Options{})
	require.NoError(t, err)
	return stream.Document(0)
}

func checker(m cluster.Release) schema.Checker {
	return schema.Checker{
		Program: "it", Version: "v2", Release: m, Newest: 34,
		Rules: schema.Rules{UnknownField: "unknown", RemovedField: "removed", TooNewField: "new", InvalidValue: "invalid"},
	}
}

func TestCheck(t *testing.T) {
	for _, tc := range []struct {
		text    string
		release cluster.Release
		want    string
	}{
		{"name: ''\nport: null\nlabels: a\ninner: {free: [1], depth: 1.5}\nyoung: 1\nretired: true", 0, ""},
		{"name: A", 0, "error invalid name 1:7"},
		{"certSANs: ['']", 0, "error invalid certSANs[0] 1:12"},
		{"certSANs: [null]", 0, "error invalid certSANs[0] 1:12 remove it"},
		{"port: '1'", 0, "error yaml/wrong-type port 1:7 remove the quotes"},
		{"port: 2147483648", 0, "error yaml/wrong-type port 1:7"},
		{"size: -1", 0, "error yaml/wrong-type size 1:7"},
		{"period: null", 0, "error yaml/wrong-type period 1:9 give a value, or remove the key"},
		{"labels: [A]", 0, "error invalid labels[0] 1:10"},
		{"labels: {}", 0, "error yaml/wrong-type labels 1:1"},
		{"args: {a: b}", 0, "error yaml/wrong-type args 1:1"},
		{"legacy: true", 0, "error unknown legacy 1:1 it is only in v1"},
		{"young: 1", 31, "error new young 1:1 remove it, or use a later release"},
		{"young: 1", 32, ""},
		{"retired: true", 30, ""},
		{"retired: true", 31, "error removed retired 1:1 use young"},
		{"retired: true", 40, "error removed retired 1:1 use young"},
		{"certSans: []", 0, "error unknown certSans 1:1 did you mean certSANs?"},
		{"depth: 1", 0, "error unknown depth 1:1 it belongs under inner or twins"},
		{"inner: {name: a}", 0, "error unknown inner.name 1:9 it belongs at the top of the document"},
		{"other: 1", 34, "error unknown other 1:1"},
		{"other: 1", 35, "warning unknown other 1:1 it may have been added after 1.34"},
	} {
		report := checker(tc.release).Check(document(t, tc.text), shape)
		var got []string
		for _, f := range report.Findings {
			assert.Equal(t, "f.yaml", f.File)
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s %d:%d %s", f.Severity, f.Rule, f.Field, f.Line, f.Column, f.Hint)))
		}
		assert.Equal(t, tc.want, strings.Join(got, "\n"), tc.text)
		assert.Empty(t, report.Skipped)
	}
}

func TestPlaceholdersAreNotChecked(t *testing.T) {
	doc := document(t, "name: ${NAME}\nport: '{{ port }}'\ncertSANs: $SANS\n${KEY}: 1\nperiod: ${FREE}\n")
	c := checker(0)
	report := c.Check(doc, shape)
	assert.Empty(t, report.Findings)
	assert.Len(t, report.Skipped, 4, "any text would do for the last")

	c.Literal = true
	assert.Len(t, c.Check(doc, shape).Findings, 4)
}

func TestRenameFix(t *testing.T) {
	for text, want := range map[string]string{
		"# a\ncertSans: # b\n- x # c\n": "# a\ncertSANs: # b\n- x # c\n",
		`{"inner": {"cacheTtl": "a"}}`:  `{"inner": {"cacheTTL": "a"}}`,
		"\uFEFF'CertSANs': [a]\r\n":     "\uFEFF'certSANs': [a]\r\n",
		"Inner: {cacheTTL: a}":          "inner: {cacheTTL: a}",

		"Port: 1":                             "", // would take effect
		"Inner: {cacheTTL: a, depth: 1}":      "",
		"Inner: {}":                           "",
		"_certSANs: [a]":                      "",
		"certSANs_: [a]":                      "",
		"certSans: [a]\ncertSANs: [b]":        "",
		"certSans: 1":                         "",
		"inner: &a {cacheTtl: a}\ntwins: *a":  "",
		"inner: {<<: {cacheTtl: a}, free: 1}": "",
	} {
		findings := checker(34).Check(document(t, text), shape).Findings
		require.NotEmpty(t, findings, text)
		if want == "" {
			assert.Empty(t, findings[0].Fixes, text)
			continue
		}
		require.Len(t, findings[0].Fixes, 1, text)
		got, err := findings[0].Fixes[0].Apply([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestHooks(t *testing.T) {
	c := checker(0)
	var causes []schema.Cause
	c.Key = func(k schema.Key, _ *errtypes.Finding) *errtypes.Finding {
		causes = append(causes, k.Cause)
		return nil
	}
	c.Visit = func(at yamltree.Place, _ *schema.Shape) bool { return at.Path() != "name" }
	assert.Empty(t, c.Check(document(t, "name: A\nx: 1\nPort: 1\ndepth: 1\nlegacy: true"), shape).Findings)
	assert.Equal(t, []schema.Cause{schema.Foreign, schema.Mistyped, schema.Misplaced, schema.OtherVersion}, causes)

}

func TestWalk(t *testing.T) {
	var paths []string
	shape.Walk(document(t, "args: {a: b}\nother: 1\ninner: [1]\nlabels: [a]"), "v1", func(at yamltree.Place, _ *yamltree.Node, _ *schema.Shape) {
		paths = append(paths, at.Path())
	})
	assert.Equal(t, []string{"", "args", "args.a", "inner", "labels", "labels[0]"}, paths)
}
