package yamledit

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Selector picks a Kubernetes object by its kind, metadata.name and
// metadata.namespace. An empty field matches any value.
type Selector struct {
	Kind      string
	Name      string
	Namespace string
}

// Documents returns the documents of the file in order, without the empty ones.
func (f *File) Documents() []*Document {
	if f.parsed() != nil {
		return nil
	}
	var docs []*Document
	for _, root := range f.stream.Documents() {
		if root.Node().Kind() != yamltree.KindNull {
			docs = append(docs, &Document{f, root})
		}
	}
	return docs
}

// Document returns the one document that s matches. If there is none or more than
// one, the error lists the candidates.
//
// The zero Selector picks the file's only document. If the file is empty, the first
// edit creates that document. Any other Selector also looks at the items of a List,
// as "kubectl get" prints one. Such an item is remembered by its index, so select
// it again after removing or adding items.
func (f *File) Document(s Selector) (*Document, error) {
	if err := f.parsed(); err != nil {
		return nil, err
	}
	var candidates, found []yamltree.Place
	for _, doc := range f.Documents() {
		candidates = append(candidates, doc.root)
	}
	if s != (Selector{}) {
		for object := range manifest.Objects(f.stream) {
			if object.Path() != "" {
				candidates = append(candidates, object)
			}
		}
	}
	for _, root := range candidates {
		if s.matches(identify(root)) {
			found = append(found, root)
		}
	}
	whole := f.stream.Source().At(0, 0)
	switch {
	case len(found) == 1:
		return &Document{f, found[0]}, nil
	case len(found) > 1:
		return nil, &errtypes.Finding{
			Reason: errtypes.Ambiguous, Rule: yamltree.RuleAmbiguous.Rule, Position: whole, Hint: "choose one of: " + list(found),
			Message: strings.TrimSuffix(fmt.Sprintf("there are %d documents with %s", len(found), s.describe()), " with "),
		}
	case s == Selector{}:
		return &Document{f, f.stream.Document(0)}, nil
	}
	hint := "the file is empty"
	if len(candidates) > 0 {
		hint = "the file has: " + list(candidates)
	}
	return nil, &errtypes.Finding{
		Reason: errtypes.NotFound, Rule: yamltree.RuleNotFound.Rule, Position: whole,
		Message: "there is no document with " + s.describe(), Hint: hint,
	}
}

func identify(root yamltree.Place) Selector {
	n := root.Node()
	return Selector{n.Get("kind").Text(), n.Get("metadata", "name").Text(), n.Get("metadata", "namespace").Text()}
}

func (s Selector) matches(object Selector) bool {
	return (s.Kind == "" || s.Kind == object.Kind) &&
		(s.Name == "" || s.Name == object.Name) &&
		(s.Namespace == "" || s.Namespace == object.Namespace)
}

// describe returns the fields that are set, as in `kind "Pod", name "a"`.
func (s Selector) describe() string {
	var parts []string
	for _, field := range [][2]string{{"kind", s.Kind}, {"name", s.Name}, {"namespace", s.Namespace}} {
		if field[1] != "" {
			parts = append(parts, field[0]+" "+phrase.Quote(field[1]))
		}
	}
	return strings.Join(parts, ", ")
}

func list(roots []yamltree.Place) string {
	const most = 10
	var texts []string
	for _, root := range roots[:min(len(roots), most)] {
		text := identify(root).describe()
		if text == "" {
			text = "a document"
		}
		texts = append(texts, fmt.Sprintf("%s on line %d", text, root.Position().Line))
	}
	if len(roots) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(roots)-most))
	}
	return strings.Join(texts, "; ")
}
