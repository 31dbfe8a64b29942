package yamledit

import (
	"cmp"
	"fmt"
	"path"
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
	for i, root := range f.stream.Documents() {
		if root.Node().Kind() != yamltree.KindNull {
			docs = append(docs, &Document{file: f, id: f.ids[i]})
		}
	}
	return docs
}

// Document returns the one document that s matches. If there is none or more than
// one, the error lists the candidates.
//
// The zero Selector picks the file's only document. If the file is empty, the first
// edit creates that document. Any other Selector also looks at the items of a List,
// as "kubectl get" prints one.
func (f *File) Document(s Selector) (*Document, error) {
	if err := f.parsed(); err != nil {
		return nil, err
	}
	switch found := f.matching(s); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		message := strings.TrimSuffix(fmt.Sprintf("there are %d documents with %s", len(found), s.describe()), " with ")
		return nil, f.finding(yamltree.RuleAmbiguous, message, "choose one of: "+list(found))
	case s == Selector{}:
		return &Document{file: f, id: f.ids[0]}, nil
	}
	hint := "the file is empty"
	if all := f.allObjects(); len(all) > 0 {
		hint = "the file has: " + list(all)
	}
	return nil, f.finding(yamltree.RuleNotFound, "there is no document with "+s.describe(), hint)
}

// finding returns an error about the whole file.
func (f *File) finding(rule *errtypes.RuleInfo, message, hint string) *errtypes.Finding {
	finding := rule.Finding(message, hint)
	finding.Position = f.stream.Source().At(0, 0)
	return finding
}

func (f *File) matching(s Selector) []*Document {
	if s == (Selector{}) {
		return f.Documents()
	}
	if f.objects == nil {
		f.objects = &objectIndex{matches: map[fieldSet]map[Selector][]*Document{}, byDocument: map[int][]*Document{}}
		f.objects.add(f.allObjects())
	}
	return f.objects.find(s)
}

func (f *File) allObjects() (all []*Document) {
	for i := range f.stream.Len() {
		all = append(all, f.objectsIn(i)...)
	}
	return all
}

// objectsIn returns the document with index i unless it is empty, and the items of a List.
func (f *File) objectsIn(i int) []*Document {
	n := f.stream.Document(i).Node()
	if n.Kind() == yamltree.KindNull {
		return nil
	}
	objects := []*Document{{file: f, id: f.ids[i], object: identify(n)}}
	if manifest.IsList(n) {
		for item, object := range n.Get("items").Items() {
			objects = append(objects, &Document{f, f.ids[i], true, item, identify(object)})
		}
	}
	return objects
}

func identify(n *yamltree.Node) Selector {
	return Selector{n.Get("kind").Text(), n.Get("metadata", "name").Text(), n.Get("metadata", "namespace").Text()}
}

// groupOf returns the API group of an object, which is empty for the core group.
func groupOf(object *yamltree.Node) string {
	group, _ := path.Split(object.Get("apiVersion").Text())
	return group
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

func list(docs []*Document) string {
	const most = 10
	var texts []string
	for _, doc := range docs[:min(len(docs), most)] {
		root, _ := doc.root() // It has just been found.
		text := cmp.Or(identify(root.Node()).describe(), "a document")
		texts = append(texts, fmt.Sprintf("%s on line %d", text, root.Position().Line))
	}
	if len(docs) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(docs)-most))
	}
	return strings.Join(texts, "; ")
}
