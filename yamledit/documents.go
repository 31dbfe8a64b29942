package yamledit

import (
	"bytes"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// AddDocument adds a document to the end of the file. value is a mapping or a list, in a
// form that [Document.Set] takes.
//
// If the file has an equal document, nothing changes, and that one is returned. Another
// object of the same kind, name and namespace is a [errtypes.Conflict].
func (f *File) AddDocument(value any) (*Document, error) {
	if err := f.parsed(); err != nil {
		return nil, err
	}
	return f.add(func(at yamltree.Place) (*yamltree.Node, error) { return encode(value, at, at) })
}

// AddDocuments is [File.AddDocument] for each document of text. It adds all of them or none.
func (f *File) AddDocuments(text *source.Text) error {
	if err := f.parsed(); err != nil {
		return err
	}
	ids := slices.Clone(f.ids)
	err := f.step(func() error {
		roots, err := documentsOf(text, "the text to add")
		for i := 0; err == nil && i < len(roots); i++ {
			_, err = f.add(func(yamltree.Place) (*yamltree.Node, error) { return roots[i].Node(), nil })
		}
		return err
	})
	if err != nil {
		f.ids, f.objects, f.contents = ids, nil, nil
	}
	return err
}

func (f *File) add(value func(at yamltree.Place) (*yamltree.Node, error)) (twin *Document, err error) {
	i := f.nextDocument()
	err = f.step(func() error {
		at := f.stream.Document(i)
		n, err := value(at)
		if err != nil {
			return err
		}
		if n.Kind() <= yamltree.KindString {
			return f.finding(yamltree.RuleWrongType, "a document is a mapping or a list, but the new one is "+n.Kind().String(), "")
		}
		if twin, err = f.twin(n); twin != nil || err != nil {
			return err
		}
		if err := f.harm(mistyped(at, nil, n)); err != nil {
			return err
		}
		return at.Set(n)
	})
	if err != nil || twin != nil {
		return twin, err
	}
	f.numberDocuments()
	added := f.objectsIn(i)
	f.objects.add(added)
	f.noteContents(added)
	return &Document{file: f, id: f.ids[i]}, nil
}

// nextDocument returns the index for a new document. A final "---" has begun it already.
func (f *File) nextDocument() int {
	n := f.stream.Len()
	if f.stream.Document(n-1).Node().Omitted() && bytes.HasSuffix(bytes.TrimSpace(f.stream.Source().Content()), []byte("---")) {
		return n - 1
	}
	return n
}

// twin returns the document that equals n, if there is one.
func (f *File) twin(n *yamltree.Node) (*Document, error) {
	object := identify(n)
	if object.Name == "" {
		return f.equalTo(n), nil
	}
	for _, doc := range f.matching(object) {
		root, _ := doc.root() // It has just been found.
		switch {
		case root.Node().Equal(n):
			return doc, nil
		case object.Kind != "" && object == identify(root.Node()) && groupOf(n) == groupOf(root.Node()):
			return nil, root.Finding(errtypes.Conflict, "the file has another object with "+object.describe(), "edit that one, or remove it first")
		}
	}
	return nil, nil
}

// equalTo returns the object that equals n, or nil. It is for one with no name to look up.
func (f *File) equalTo(n *yamltree.Node) *Document {
	if f.contents == nil {
		f.contents = map[string]Document{}
		f.noteContents(f.allObjects())
	}
	if doc, found := f.contents[n.Fingerprint()]; found {
		return &doc
	}
	return nil
}

func (f *File) noteContents(docs []*Document) {
	for _, doc := range slices.Backward(docs) { // Of equal ones, the first is kept.
		if root, err := doc.root(); f.contents != nil && doc.object.Name == "" && err == nil {
			f.contents[root.Node().Fingerprint()] = *doc
		}
	}
}

// Remove takes the document out of its file, or the item out of its List. The comments
// in it go too, but not those that a blank line sets off at the top of the file.
func (d *Document) Remove() error {
	root, err := d.root()
	if err != nil {
		return d.fail(err)
	}
	f := d.file
	clear(f.run.appended)
	f.contents = nil
	if err := f.step(root.Delete); err != nil {
		return err
	}
	if f.objects.remove(d); d.isItem {
		return nil
	}
	i, _ := slices.BinarySearch(f.ids, d.id)
	f.ids = slices.Delete(f.ids, i, i+1)
	f.numberDocuments()
	return nil
}
