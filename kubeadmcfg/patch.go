package kubeadmcfg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// PatchOptions are the options of [File.Patch] and [File.ApplyPatch].
type PatchOptions struct {
	// Kind is the target of a patch that names none, such as a bare list of
	// operations. It can be left out if the file has only one document.
	Kind Kind
	// Name is the file name in errors about the patch itself, which tells them from
	// errors about the config. The default is "patch". A patch that is read from an
	// open file has the file's name instead.
	Name string
	// MergeByName merges a merge patch's list of extra arguments, volumes or
	// environment variables into the file's, instead of replacing it. The patch's
	// items replace those of the same name, and the others stay.
	MergeByName bool
	// SkipUnmatched passes over a patch for a kind or an API version that the file
	// does not have, instead of failing.
	SkipUnmatched bool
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
// A patch applies to the document of its kind, and if it names an API version, only
// to that version. A patch that matches nothing is an error. So is one that adds a
// mistyped key, or a value that kubeadm would refuse whatever the other fields
// hold. Whether fields agree with one another is left to [File.Check], because it
// may take several patches to make them agree.
//
// In a merge patch with no apiVersion, extra arguments are converted to the form
// of the target. A mapping then sets each flag that it names, and keeps the others.
//
// Unlike other edits, a JSON patch that appends, moves or removes does so again,
// or fails, when it is repeated.
func (f *File) Patch(patch []byte, opts PatchOptions) (errtypes.Findings, error) {
	return f.docs().Patch(patch, opts)
}

// Patch applies the patches in a YAML or JSON stream, in order and as one edit.
func (f *Config) Patch(patch []byte, opts PatchOptions) (errtypes.Findings, error) {
	src, err := source.New(cmp.Or(opts.Name, "patch"), patch)
	if err != nil {
		return nil, err
	}
	p := patcher{file: f, opts: opts, source: src}
	err = f.edit(func() error {
		p.kinds = f.Kinds()
		if err := p.eachDocument(src, p.apply); err != nil {
			return err
		}
		return p.newFaults()
	})
	if err != nil {
		return nil, err
	}
	for _, t := range p.targets {
		p.warnings = append(p.warnings, t.dropped()...)
	}
	p.warnings.Sort()
	return p.warnings, nil
}

// A patcher applies the patches of one call.
type patcher struct {
	file   *Config
	kinds  []Kind // that the file has
	opts   PatchOptions
	source *source.Text

	targets  []*patched
	warnings errtypes.Findings
}

// A patched is a document that a patch has matched.
type patched struct {
	document
	operations yamlpatch.Target
	faults     map[faultKey]int             // those that it had before
	written    [][]string                   // the paths that were written to
	origins    map[string]errtypes.Position // where in the patch each written field comes from
	replaced   []replacedList
}

// noteOperation records which operation of a JSON patch wrote a field.
func (t *patched) noteOperation(at, operation yamltree.Place, path []string) {
	t.origins[at.Path()], t.written = operation.Position(), append(t.written, path)
	if value := operation.Key("value"); value.Node() != nil {
		t.noteReplaced(at, value, path)
	}
}

func (p *patcher) eachDocument(patch *source.Text, apply func(yamltree.Place) error) error {
	stream, err := yamltree.Parse(patch, yamltree.Options{Manifest: true, Patch: true})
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
	case target == nil:
		return err
	case n.Kind() == yamltree.KindMapping:
		return target.applyMerge(patch, p.opts.MergeByName)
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
	if target == nil {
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

// target returns the document that a patch with the given header is for. It
// returns nil for an error, and for a patch that is to be skipped.
func (p *patcher) target(header yamltree.Place) (*patched, error) {
	at := header.Key("kind")
	kind := cmp.Or(Kind(at.Node().Text()), p.opts.Kind)
	if kind == "" && len(p.kinds) == 1 {
		kind = p.kinds[0]
	}
	if kind == "" {
		return nil, at.Finding(errtypes.Ambiguous, "the patch names no kind, and the file has "+listKinds(p.kinds, ", "),
			"name the kind in the patch, or give it as an option: --kind on the command line")
	}
	if !kind.known() || !slices.Contains(p.kinds, kind) {
		if err := p.file.hiddenKinds(); err != nil {
			return nil, err
		}
		return nil, p.unmatched(placed(p.missing(kind), at))
	}
	t, err := p.open(kind)
	if err != nil {
		return nil, err
	}
	t.apiVersion = t.Node().Get("apiVersion").Text() // An earlier patch may have changed it.
	if f := t.matchVersion(header); f != nil {
		return nil, p.unmatched(f)
	}
	return t, nil
}

// open returns the document of a kind, which it adds to the targets at first.
func (p *patcher) open(kind Kind) (*patched, error) {
	if i := slices.IndexFunc(p.targets, func(t *patched) bool { return t.kind == kind }); i >= 0 {
		return p.targets[i], nil
	}
	d, err := p.file.editable(kind)
	if err != nil {
		return nil, err
	}
	t := &patched{document: d, faults: map[faultKey]int{}, origins: map[string]errtypes.Position{"": p.source.At(0, 0)}}
	t.operations = yamlpatch.Target{Root: d.Place, Name: "the " + string(kind), Writing: t.noteOperation}
	for _, f := range fieldFaults(d) {
		t.faults[keyOf(f)]++
	}
	p.targets = append(p.targets, t)
	return t, nil
}

// missing says why no document of the file has a kind.
func (p *patcher) missing(kind Kind) *errtypes.Finding {
	if !kind.known() {
		return unknownKind(kind)
	}
	f := findingIn(p.file.lacks(kind))
	if errors.Is(f, errAddable) {
		f.Hint = "add the document first; on the command line, give --create --kind " + string(kind)
	}
	return f
}

// unmatched returns the error for a patch that matches nothing, or records that
// the patch was skipped.
func (p *patcher) unmatched(why *errtypes.Finding) error {
	why.Reason = errtypes.NotFound
	if !p.opts.SkipUnmatched {
		why.Message = "the patch matches nothing: " + why.Message
		return why
	}
	why.Message, why.Hint = "the patch is skipped: "+why.Message, ""
	p.warnings = append(p.warnings, *warning(why))
	return nil
}

func (d document) matchVersion(header yamltree.Place) *errtypes.Finding {
	group, version, _ := strings.Cut(d.apiVersion, "/")
	parts := [][2]string{{"apiVersion", d.apiVersion}}
	if header.Node().Get("patch") != nil {
		parts = append(parts, [2]string{"group", group}, [2]string{"version", version})
	}
	for _, part := range parts {
		if at := header.Key(part[0]); isSet(at) && at.Node().Text() != part[1] {
			return at.Finding(errtypes.NotFound,
				fmt.Sprintf("it is for %s, and the file's %s is %s",
					phrase.Quote(at.Node().Text()), d.kind, phrase.Quote(d.apiVersion)),
				"rewrite it for that version, or leave the version out")
		}
	}
	return nil
}
