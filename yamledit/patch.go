package yamledit

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// Patch applies a patch to the document that it is for. That is the one with the kind, name
// and namespace of a merge patch that has a kind, and else the only one.
func (f *File) Patch(patch *source.Text) error {
	if err := f.parsed(); err != nil {
		return err
	}
	at, err := onlyValue(patch, "the patch")
	var doc *Document
	if err == nil {
		object := identify(at.Node())
		if object.Kind == "" {
			object = Selector{}
		}
		doc, err = f.Document(object)
	}
	if err != nil {
		return f.step(func() error { return err })
	}
	return doc.edit(func(root yamltree.Place) error { return f.anyPatch(root, at) })
}

// Patch is [Document.JSONPatch] for a list, and else [Document.MergePatch]. Errors about the
// patch have its name and line.
func (d *Document) Patch(patch *source.Text) error { return d.patch(patch, (*File).anyPatch) }

// MergePatch applies a merge patch (RFC 7386), which is one mapping in YAML or JSON.
// Mappings are merged key by key, null removes a field, and a list replaces the whole
// list. The items that stay in that list keep their comments.
//
// It refuses a key with nothing after it, a directive of Kubernetes' strategic merge patch
// such as $patch, and a patch for another object. Without [EditOptions.Force], it also
// refuses a value that would drop list items or fields.
func (d *Document) MergePatch(r io.Reader) error { return d.readPatch(r, (*File).mergePatch) }

// JSONPatch applies a JSON patch (RFC 6902), which is one list of operations in YAML or
// JSON. If an operation fails, none is applied. Without [EditOptions.Force], only "remove"
// and "replace" may drop list items or fields.
func (d *Document) JSONPatch(r io.Reader) error { return d.readPatch(r, (*File).jsonPatch) }

type patcher func(f *File, root, patch yamltree.Place) error

func (d *Document) readPatch(r io.Reader, apply patcher) error {
	text, err := source.Read(r)
	if err == nil && text.Name() == "" {
		text, err = source.New("patch", text.Content())
	}
	if err != nil {
		return d.fail(err)
	}
	return d.patch(text, apply)
}

func (d *Document) patch(text *source.Text, apply patcher) error {
	return d.edit(func(root yamltree.Place) error {
		patch, err := onlyValue(text, "the patch")
		if err != nil {
			return err
		}
		return apply(d.file, root, patch)
	})
}

func (f *File) anyPatch(root, patch yamltree.Place) error {
	if patch.Node().Kind() == yamltree.KindSequence {
		return f.jsonPatch(root, patch)
	}
	return f.mergePatch(root, patch)
}

func (f *File) mergePatch(root, patch yamltree.Place) error {
	if kind := patch.Node().Kind(); kind != yamltree.KindMapping {
		return patch.Breaks(yamltree.RuleWrongType, "a merge patch is a mapping, but this is "+kind.String(), "")
	}
	if err := refuseDirectives(patch, patch.Node()); err != nil {
		return err
	}
	renamed := renames(root.Node(), patch)
	if renamed != nil && patch.Node().Get("kind") != nil {
		return renamed // It names another object in full, so it is no attempt to rename this one.
	}
	if err := f.harm(renamed); err != nil {
		return err
	}
	return yamlpatch.Merge(root, patch, func(at, patch yamltree.Place, _ []string) (done bool, err error) {
		old, value := at.Node(), patch.Node()
		switch {
		case value.Kind() == yamltree.KindNull, value.Kind() == yamltree.KindMapping && old.Kind() == yamltree.KindMapping:
			return false, nil
		case value.Kind() == yamltree.KindMapping:
			value = yamltree.Mapping() // Its fields come next.
		}
		return false, f.harm(cmp.Or(drops(at, patch, old, value), mistyped(at, old, value)))
	})
}

func (f *File) jsonPatch(root, patch yamltree.Place) error {
	target := yamlpatch.Target{Root: root, Name: "the document", Vet: func(at, operation yamltree.Place, old, value *yamltree.Node) error {
		if operation.Node().Get("op").Text() == "replace" {
			return f.harm(mistyped(at, old, value))
		}
		return f.harm(cmp.Or(drops(at, operation, old, value), mistyped(at, old, value)))
	}}
	return target.Apply(patch)
}

// renames returns the finding for a merge patch that would make another object of target.
func renames(target *yamltree.Node, patch yamltree.Place) *errtypes.Finding {
	object := identify(target)
	if object.Kind == "" || object.Name == "" && target.Get("apiVersion") == nil {
		return nil
	}
	for _, keys := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		at, what := patch.Key(keys...), keys[len(keys)-1]
		has, wanted := target.Get(keys...).Text(), at.Node().Text()
		if has != "" && wanted != "" && has != wanted && (what != "apiVersion" || groupOf(target) != groupOf(patch.Node())) {
			return at.Breaks(yamltree.RulePatchRenames,
				"the patch is for the "+what+" "+phrase.Quote(wanted)+", but the object has "+phrase.Quote(has),
				"pick the right object, or leave this field out of the patch")
		}
	}
	return nil
}

// documentsOf returns the documents of text that gives new values, and refuses it if it has
// none. what names it in errors.
func documentsOf(text *source.Text, what string) ([]yamltree.Place, error) {
	stream, err := yamltree.Parse(text, yamltree.Options{Manifest: true, Patch: true, Verbatim: true})
	if err != nil {
		return nil, err
	}
	docs := slices.DeleteFunc(stream.Documents(), func(doc yamltree.Place) bool { return doc.Node().Omitted() })
	if len(docs) == 0 {
		empty := input.Empty.Finding(what+" is empty", "")
		empty.Position = stream.Source().At(0, 0)
		return nil, empty
	}
	for _, doc := range docs {
		if err := doc.Duplicates().Err(); err != nil {
			return nil, err
		}
	}
	return docs, nil
}

// onlyValue is like documentsOf, for text that may have only one.
func onlyValue(text *source.Text, what string) (yamltree.Place, error) {
	docs, err := documentsOf(text, what)
	switch {
	case err != nil:
		return yamltree.Place{}, err
	case len(docs) > 1:
		return docs[1], docs[1].Breaks(yamltree.RuleAmbiguous, what+" has more than one document", "give one at a time")
	}
	return docs[0], nil
}

// refuseDirectives looks for the keys that only a strategic merge patch has, in
// the value n at at. A merge patch would write them into the document.
func refuseDirectives(at yamltree.Place, n *yamltree.Node) error {
	for key, value := range n.Fields() {
		switch name, _, _ := strings.Cut(key, "/"); name {
		case "$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList":
			if value.Kind() != yamltree.KindNull {
				return at.Key(key).KeyFinding(errtypes.Unsupported, "this key belongs to a strategic merge patch, which is not supported",
					"give the whole list, or use a JSON patch")
			}
		}
		if err := refuseDirectives(at.Key(key), value); err != nil {
			return err
		}
	}
	for i, item := range n.Items() {
		if err := refuseDirectives(at.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}
