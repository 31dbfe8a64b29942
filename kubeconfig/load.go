package kubeconfig

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pki"
)

// This file holds what Parse refuses: input that client-go could not load, or
// would take for an empty kubeconfig.

const extensionsKey, extensionKey = "extensions", "extension"

var (
	extensions = namedList(extensionKey, nil)
	fileShape  = schema.Object(schema.Fields{
		"apiVersion kind " + currentContextKey: schema.Text,
		"preferences":                          schema.Object(schema.Fields{"colors": schema.Bool, extensionsKey: extensions}),
		clusters.list:                          namedList(clusters.noun, clusters.body),
		contexts.list:                          namedList(contexts.noun, contexts.body),
		users.list:                             namedList(users.noun, users.body),
		extensionsKey:                          extensions,
	})
)

// namedList describes a list whose items have a name, and a body under key.
func namedList(key string, body *schema.Shape) *schema.Shape {
	return schema.ListOf(schema.Object(schema.Fields{"name": schema.Text, key: body}))
}

// kindName matches what is safe to show of a kind.
var kindName = lazy.Regexp(`^[A-Za-z]{1,40}$`)

var ruleUnsupportedVersion = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/unsupported-version", Reason: errtypes.UnsupportedVersion,
	Summary: "The file or an exec plugin has an API version that kubectl refuses.",
	Bad:     example("apiVersion: v1", "apiVersion: v2"),
	Good:    example(),
})

// recognise returns an error if the file is something other than a kubeconfig.
func (s *document) recognise() error {
	root := s.root()
	doc := root.Node()
	for _, fixed := range [][2]string{{"apiVersion", "v1"}, {"kind", "Config"}} {
		if at := root.Key(fixed[0]); at.CutOff() && at.Node().Text() != fixed[1] && strings.HasPrefix(fixed[1], at.Node().Text()) {
			return truncated(at)
		}
	}
	kind, version := doc.Get("kind").Text(), doc.Get("apiVersion").Text()
	switch {
	case doc.Kind() != yamltree.KindMapping && doc.Kind() != yamltree.KindNull:
		hint := ""
		if _, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(doc.Text(), " ", "")); err == nil && doc.Text() != "" {
			hint = "it looks like base64; decode it first"
		}
		return root.Breaks(input.WrongKind, fmt.Sprintf("the input is %s, not a kubeconfig", doc.Kind()), hint)
	case kind == "Secret", kind == "ConfigMap":
		return root.Key("kind").Breaks(input.WrongKind, fmt.Sprintf("the input is a %s, not a kubeconfig", kind),
			"if it holds one, take that from its data")
	case kind != "" && kind != "Config":
		if !kindName().MatchString(kind) {
			kind = "something else"
		}
		return root.Key("kind").Breaks(input.WrongKind, "the input is not a kubeconfig: its kind is "+kind, "")
	case version != "" && version != "v1":
		return root.Key("apiVersion").Breaks(ruleUnsupportedVersion, "a kubeconfig's apiVersion must be v1", "")
	}
	for key := range doc.Fields() {
		if fileShape.Has(key) && key != extensionsKey { // many formats have that one
			return nil
		}
	}
	if doc.Len() > 0 {
		return root.Breaks(input.WrongKind, "the input is not a kubeconfig: it has no kind, clusters, contexts or users", "")
	}
	return nil
}

func truncated(at yamltree.Place) *errtypes.Finding {
	return at.Breaks(input.Truncated, "the file ends in the middle of this value",
		"fetch it again or, if it is whole, end it with a line break")
}

// checkTypes reports the values that client-go cannot decode, and the signs of
// a file that was cut short at a point where it is still YAML.
func (s *document) checkTypes(text []byte) errtypes.Findings {
	var data base64Reader
	whole := func(_ *schema.Shape, n *yamltree.Node) bool {
		if bytes.HasSuffix(text, []byte("\n")) { // Then no value was cut, and none needs decoding.
			return n.IsBase64()
		}
		return data.read(n) && !data.unfinished()
	}
	if !fileShape.Fits(s.root().Node(), "", whole) {
		if findings := s.misfits(); len(findings) > 0 {
			return findings
		}
	}
	for _, sec := range sections {
		list := s.root().Key(sec.list)
		if last := list.Index(max(list.Node().Len()-1, 0)); last.CutOff() && unfinishedEntry(last, sec, text) {
			return errtypes.Findings{*truncated(last)}
		}
	}
	return nil
}

var ruleInvalidBase64 = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-base64", Reason: errtypes.InvalidValue,
	Summary: "A field that ends in -data is not base64.",
	Bad:     example("6443", "6443\n    certificate-authority-data: ca.crt"),
	Good:    example("6443", "6443\n    certificate-authority: ca.crt"),
})

// misfits explains the values that do not fit their shape. A placeholder fits any.
func (s *document) misfits() errtypes.Findings {
	var findings errtypes.Findings
	var data base64Reader
	visit := func(at yamltree.Place, shape *schema.Shape) bool {
		n := at.Node()
		isData := shape == encoded && n.Kind() == yamltree.KindString
		invalid := isData && !data.read(n)
		// Whether a longer text could have been right.
		partial := invalid || isData && data.unfinished() ||
			n.Kind() != shape.Kind && (shape == encoded || shape.Kind != yamltree.KindString && n.Text() != "")
		switch {
		case schema.Unfilled(n):
			s.open = s.open || shape.Kind == yamltree.KindMapping || shape.Kind == yamltree.KindSequence
		case partial && at.CutOff():
			findings = append(findings, *truncated(at))
		case invalid:
			findings = append(findings, *at.Breaks(ruleInvalidBase64, "the value is not base64", "it must be the whole PEM file, encoded with base64"))
		default:
			return true
		}
		return false
	}
	anyKey := func(schema.Key, *errtypes.Finding) *errtypes.Finding { return nil }
	wrongTypes := schema.Checker{Literal: true, NoFixes: true, Visit: visit, Key: anyKey}.Check(s.root(), fileShape).Findings
	findings = append(findings, wrongTypes...)
	findings.Sort()
	return findings
}

// A base64Reader decodes values into one buffer, since certificates are most of a file.
type base64Reader struct{ encoded, decoded []byte }

func (r *base64Reader) read(n *yamltree.Node) bool {
	var err error
	r.encoded = append(r.encoded[:0], n.Text()...)
	r.decoded, err = base64.StdEncoding.AppendDecode(r.decoded[:0], r.encoded)
	return err == nil
}

// unfinished reports whether the last value is PEM that stops too early.
func (r *base64Reader) unfinished() bool { return pki.Spoiled(r.decoded) == errtypes.Truncated }

// unfinishedEntry reports whether the entry that text ends with lacks its name,
// its body or its PEM data, in a way that a cut explains. A null that is written
// out is no sign of a cut, nor is a closing brace.
func unfinishedEntry(at yamltree.Place, sec *section, text []byte) bool {
	entry, text := at.Node(), bytes.TrimSpace(text)
	name, body := entry.Get("name"), entry.Get(sec.noun)
	switch last := text[len(text)-1]; {
	case last == ':' || last == '-':
		return name.Kind() == yamltree.KindNull || body.Kind() == yamltree.KindNull ||
			slices.ContainsFunc(sec.embeddable, func(key string) bool { return at.Key(sec.noun, key+dataSuffix).CutOff() })
	case last == '}', entry.Kind() == yamltree.KindNull:
		return false
	}
	return name == nil || body == nil
}
