package yamledit

import (
	"io"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// MergePatch applies a merge patch (RFC 7386), which is one mapping in YAML or
// JSON. Mappings are merged key by key, null removes a field, and a list replaces
// the whole list. The items that stay in that list keep their comments.
//
// A directive of Kubernetes' strategic merge patch, such as $patch, is refused.
// Errors about the patch itself name its file if r is an open file, and else "patch".
func (d *Document) MergePatch(r io.Reader) error {
	return d.edit(func() error {
		patch, err := readPatch(r)
		if err != nil {
			return err
		}
		if kind := patch.Node().Kind(); kind != yamltree.KindMapping {
			return patch.Finding(errtypes.WrongType, "a merge patch is a mapping, but this is "+kind.String(), "")
		}
		if err := refuseDirectives(patch, patch.Node()); err != nil {
			return err
		}
		return yamlpatch.Merge(d.root, patch, nil)
	})
}

// JSONPatch applies a JSON patch (RFC 6902), which is one list of operations in
// YAML or JSON. If an operation fails, none is applied. Errors name the patch as
// those of [Document.MergePatch] do.
func (d *Document) JSONPatch(r io.Reader) error {
	return d.edit(func() error {
		patch, err := readPatch(r)
		if err != nil {
			return err
		}
		target := yamlpatch.Target{Root: d.root, Name: "the document"}
		return target.Apply(patch)
	})
}

func readPatch(r io.Reader) (yamltree.Place, error) {
	src, err := source.Read(r)
	if err == nil && src.Name() == "" {
		src, err = source.New("patch", src.Content())
	}
	if err != nil {
		return yamltree.Place{}, err
	}
	return onlyValue(src, "the patch")
}

// onlyValue returns the one document of src. what names it in errors.
func onlyValue(src *source.Text, what string) (yamltree.Place, error) {
	stream, err := yamltree.Parse(src, yamltree.Options{Manifest: true, Patch: true})
	if err != nil {
		return yamltree.Place{}, err
	}
	f := File{stream: stream}
	switch docs := f.Documents(); {
	case len(docs) == 1:
		return docs[0].root, docs[0].root.Duplicates().Err()
	case len(docs) > 1:
		return yamltree.Place{}, docs[1].root.Finding(errtypes.Ambiguous, what+" has more than one document", "give one at a time")
	case len(stream.Documents()) > 0:
		return stream.Document(0), nil
	}
	return yamltree.Place{}, &errtypes.Finding{Reason: errtypes.Empty, Rule: input.Empty.Rule, Position: src.At(0, 0), Message: what + " is empty"}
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
