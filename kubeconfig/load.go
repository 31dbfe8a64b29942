package kubeconfig

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// This file holds what Parse refuses: input that client-go could not load, or
// would take for an empty kubeconfig.

var (
	textSchema = &schema{kind: yamltree.KindString}
	extensions = field{key: "extensions", schema: namedList()}
	fileSchema = structOf(
		field{key: "apiVersion", schema: textSchema},
		field{key: "kind", schema: textSchema},
		field{key: currentContextKey, schema: textSchema},
		field{key: "preferences", schema: structOf(field{key: "colors", schema: &schema{kind: yamltree.KindBool}}, extensions)},
		clusters.field(), contexts.field(), users.field(), extensions,
	)
)

func structOf(fields ...field) *schema { return &schema{kind: yamltree.KindMapping, fields: fields} }

// namedList describes a list whose items have a name beside the given fields.
func namedList(fields ...field) *schema {
	return &schema{kind: yamltree.KindSequence, elem: structOf(append(fields, field{key: "name", schema: textSchema})...)}
}

func (sec *section) field() field {
	body := structOf(append([]field{extensions}, sec.body.fields...)...)
	return field{key: sec.list, schema: namedList(field{key: sec.noun, schema: body})}
}

// kindName matches what is safe to show of a kind.
var kindName = regexp.MustCompile(`^[A-Za-z]{1,40}$`)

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
		return root.Finding(errtypes.WrongKind, fmt.Sprintf("the input is %s, not a kubeconfig", doc.Kind()), hint)
	case kind == "Secret", kind == "ConfigMap":
		return root.Key("kind").Finding(errtypes.WrongKind, fmt.Sprintf("the input is a %s, not a kubeconfig", kind),
			"if it holds one, take that from its data")
	case kind != "" && kind != "Config":
		if !kindName.MatchString(kind) {
			kind = "something else"
		}
		return root.Key("kind").Finding(errtypes.WrongKind, "the input is not a kubeconfig: its kind is "+kind, "")
	case version != "" && version != "v1":
		return root.Key("apiVersion").Finding(errtypes.UnsupportedVersion, "a kubeconfig's apiVersion must be v1", "")
	}
	for key := range doc.Fields() {
		if fileSchema.below(key) != nil && key != extensions.key { // many formats have that one
			return nil
		}
	}
	if doc.Len() > 0 {
		return root.Finding(errtypes.WrongKind, "the input is not a kubeconfig: it has no kind, clusters, contexts or users", "")
	}
	return nil
}

func truncated(at yamltree.Place) *errtypes.Finding {
	return at.Finding(errtypes.Truncated, "the file ends in the middle of this value", "it was probably cut short; fetch it again")
}

// checkTypes reports the values that client-go cannot decode, and the signs of
// a file that was cut short at a point where it is still YAML.
func (s *document) checkTypes() errtypes.Findings {
	var findings errtypes.Findings
	var encoded, decoded []byte // reused, since certificates are most of a file
	validBase64 := func(n *yamltree.Node) bool {
		var err error
		encoded = append(encoded[:0], n.Text()...)
		decoded, err = base64.StdEncoding.AppendDecode(decoded[:0], encoded)
		return err == nil
	}
	fileSchema.walk(s.root(), s.root().Node(), func(sch *schema, at yamltree.Place, n *yamltree.Node) {
		var err error
		var partial bool // whether a longer text could have been right
		switch {
		case n.Kind() != sch.kind:
			err = at.Expect(sch.kind)
			partial = sch.base64 || sch.kind != yamltree.KindString && n.Text() != ""
		case !sch.base64:
		case !validBase64(n):
			err, partial = at.Finding(errtypes.InvalidValue, "the value is not base64", "it must be the whole PEM file, encoded with base64"), true
		default:
			partial = unfinishedPEM(decoded)
		}
		if partial && at.CutOff() {
			err = truncated(at)
		}
		findings = append(findings, errtypes.FindingsOf(err)...)
	})
	for _, sec := range sections {
		list := s.root().Key(sec.list)
		last := list.Index(max(list.Node().Len()-1, 0))
		incomplete := last.Node().Get("name").Kind() == yamltree.KindNull || last.Node().Get(sec.noun).Kind() == yamltree.KindNull
		if len(findings) == 0 && incomplete && last.CutOff() {
			findings = append(findings, *truncated(last))
		}
	}
	return findings
}

// unfinishedPEM reports whether data starts as PEM does, but stops before the
// end of its first block.
func unfinishedPEM(data []byte) bool {
	begin := []byte("-----BEGIN ")
	if !bytes.HasPrefix(data, begin) {
		return len(data) > 0 && bytes.HasPrefix(begin, data)
	}
	_, end, _ := bytes.Cut(data, []byte("-----END "))
	return !bytes.Contains(end, []byte("-----"))
}

// walk visits n, the value at a place, and every value below it that s knows.
func (s *schema) walk(at yamltree.Place, n *yamltree.Node, visit func(*schema, yamltree.Place, *yamltree.Node)) {
	if visit(s, at, n); n.Kind() != s.kind {
		return
	}
	for i, item := range n.Items() {
		s.elem.walk(at.Index(i), item, visit)
	}
	for key, value := range n.Fields() {
		if known := s.below(key); known != nil {
			known.walk(at.Key(key), value, visit)
		}
	}
}
