package kubeadmcfg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// PatchOptions are the options of [File.Patch].
type PatchOptions struct {
	// Kind is the target of a patch that names none, such as a bare list of
	// operations. It can be left out if the file has only one document.
	Kind Kind
	// Name stands in the positions of errors about the patch itself, to tell
	// them from those about the file. The default is "patch".
	Name string
}

// Patch applies the patches in a YAML or JSON stream, in order and as one edit.
// Each document of the stream is one of:
//
//   - A merge patch (RFC 7386): a part of a document with its kind. null removes
//     a field, and a list replaces the whole list.
//   - A JSON patch (RFC 6902): a list of operations.
//   - A JSON patch with its target, as kind and kinder write it: a mapping of
//     "kind", optionally "group" and "version", and "patch", which holds the
//     operations as a list or as text. A list of such mappings will also do.
//
// A patch applies to the document of its kind, and if it names an API version,
// only to that version. A patch that matches nothing is an error. So is one that
// brings in a mistyped key, or a value that kubeadm would refuse by itself.
// Whether fields agree with one another is left to [File.Check], because it may
// take several patches to make them.
//
// In a merge patch with no apiVersion, extra arguments are converted to the form
// of the target. A mapping then sets each flag that it names, and keeps the others.
//
// Unlike other edits, a JSON patch that appends, moves or removes does so again,
// or fails, when it is repeated.
func (f *File) Patch(patch []byte, opts PatchOptions) error {
	p := patcher{file: f, kinds: f.Kinds(), fallback: opts.Kind, name: cmp.Or(opts.Name, "patch")}
	src, err := source.New(p.name, patch)
	if err != nil {
		return err
	}
	return f.edit(func() error {
		if err := p.eachDocument(src, p.apply); err != nil {
			return err
		}
		return p.newFaults()
	})
}

// A patcher applies the patches of one call.
type patcher struct {
	file     *File
	kinds    []Kind // that the file has
	fallback Kind   // for a patch that names none
	name     string

	targets []*patched
}

// A patched is a document that a patch has matched.
type patched struct {
	document
	operations yamlpatch.Target
	faults     map[string]int               // those that it had before
	written    [][]string                   // the paths that were written to
	origins    map[string]errtypes.Position // where in the patch each written field comes from
}

// noteOperation records which operation of a JSON patch wrote a field.
func (t *patched) noteOperation(at, operation yamltree.Place, path []string) {
	t.origins[at.Path()], t.written = operation.Position(), append(t.written, path)
}

func (p *patcher) eachDocument(patch *source.Source, apply func(yamltree.Place) error) error {
	stream, err := yamltree.Parse(patch, yamltree.Options{})
	if err != nil {
		return err
	}
	docs := documentsOf(stream)
	if len(docs) == 0 {
		return &errtypes.Finding{Reason: errtypes.Empty, Position: patch.At(0, 0), Message: "the patch is empty"}
	}
	for _, doc := range docs {
		if err := doc.Duplicates().Err(); err != nil {
			return err
		}
		if err := apply(doc.Place); err != nil {
			return err
		}
	}
	return nil
}

func (p *patcher) apply(patch yamltree.Place) error {
	n := patch.Node()
	switch {
	case n.Get("patch") != nil:
		return p.applyWrapped(patch)
	case n.Kind() != yamltree.KindMapping && n.Kind() != yamltree.KindSequence:
		return patch.Finding(errtypes.WrongType, "a patch is a mapping or a list of operations, but this is "+n.Kind().String(), "")
	case patch.Index(0).Node().Get("patch") != nil:
		for _, item := range patch.Items() {
			if err := p.applyWrapped(item); err != nil {
				return err
			}
		}
		return nil
	}
	target, err := p.target(patch)
	switch {
	case err != nil:
		return err
	case n.Kind() == yamltree.KindMapping:
		return target.applyMerge(patch)
	}
	return target.operations.Apply(patch)
}

// applyWrapped applies the operations under the key "patch".
func (p *patcher) applyWrapped(wrapper yamltree.Place) error {
	for key := range wrapper.Node().Fields() {
		if !slices.Contains([]string{"apiVersion", "group", "version", "kind", "name", "patch"}, key) {
			return wrapper.Key(key).Finding(errtypes.UnknownField, "a JSON patch's target has no such key",
				"the keys are kind, group, version, apiVersion and patch")
		}
	}
	target, err := p.target(wrapper)
	if err != nil {
		return err
	}
	at := wrapper.Key("patch")
	if at.Node().Kind() != yamltree.KindString {
		return target.operations.Apply(at)
	}
	inner, err := at.Nested()
	if err != nil {
		return err
	}
	return p.eachDocument(inner, func(list yamltree.Place) error { return target.operations.Apply(list) })
}

// target returns the document that a patch with the given header is for.
func (p *patcher) target(header yamltree.Place) (*patched, error) {
	kind, err := p.targetKind(header.Key("kind"))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.targets, func(t *patched) bool { return t.kind == kind })
	if i < 0 {
		d, err := p.file.editable(kind)
		if err != nil {
			return nil, err
		}
		i, p.targets = len(p.targets), append(p.targets, &patched{document: d, faults: map[string]int{}, origins: map[string]errtypes.Position{}})
		p.targets[i].operations = yamlpatch.Target{Root: d.Place, Name: "the " + string(kind), Writing: p.targets[i].noteOperation}
		for _, f := range fieldFaults(d) {
			p.targets[i].faults[faultKey(f)]++
		}
	}
	t := p.targets[i]
	t.apiVersion = t.Node().Get("apiVersion").Text() // An earlier patch may have changed it.
	return t, t.matchVersion(header)
}

func (p *patcher) targetKind(at yamltree.Place) (Kind, error) {
	kind := cmp.Or(Kind(at.Node().Text()), p.fallback)
	if kind == "" && len(p.kinds) == 1 {
		kind = p.kinds[0]
	}
	var f *errtypes.Finding
	switch {
	case kind == "":
		return "", at.Finding(errtypes.Ambiguous, "the patch names no kind, and the file has "+listKinds(p.kinds, ", "),
			"name one in the patch, in PatchOptions, or with --kind on the command line")
	case !kind.known():
		f = unknownKind(kind)
	case slices.Contains(p.kinds, kind):
		return kind, nil
	default:
		if f = findingIn(p.file.lacks(kind)); f.Reason != errtypes.NotFound {
			return "", f // The file is at fault.
		}
		if errors.Is(f, errAddable) {
			f.Hint = "add it with AddDocuments, or with --create --kind " + string(kind) + " on the command line"
		}
	}
	f.Reason, f.Message = errtypes.NotFound, "the patch matches nothing: "+f.Message
	return "", placed(f, at)
}

func (d document) matchVersion(header yamltree.Place) error {
	group, version, _ := strings.Cut(d.apiVersion, "/")
	parts := [][2]string{{"apiVersion", d.apiVersion}}
	if header.Node().Get("patch") != nil {
		parts = append(parts, [2]string{"group", group}, [2]string{"version", version})
	}
	for _, part := range parts {
		if at := header.Key(part[0]); isSet(at) && at.Node().Text() != part[1] {
			return at.Finding(errtypes.NotFound,
				fmt.Sprintf("the patch matches nothing: it is for %s, and the file's %s is %s",
					phrase.Quote(at.Node().Text()), d.kind, phrase.Quote(d.apiVersion)),
				"rewrite it for that version, or leave the version out")
		}
	}
	return nil
}
