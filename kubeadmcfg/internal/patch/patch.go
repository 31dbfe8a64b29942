// Package patch applies merge patches and JSON patches to a kubeadm configuration.
package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamlpatch"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
	"github.com/clustercfg/clustercfg/source"
)

// Options are kubeadmcfg.PatchOptions.
type Options struct {
	Kind                                     spec.Kind
	Name                                     string
	ReplaceLists, MergeByName, SkipUnmatched bool
}

// Apply applies the patches in a YAML or JSON stream, in order and as one edit.
func Apply(f *document.Config, patch []byte, opts Options) (errtypes.Findings, error) {
	src, err := source.New(cmp.Or(opts.Name, "patch"), patch)
	if err != nil {
		return nil, err
	}
	p := patcher{file: f, opts: opts, source: src}
	err = f.Edit(func() error {
		p.kinds = f.Kinds()
		if err := p.eachDocument(src, p.apply); err != nil {
			return err
		}
		for _, t := range p.targets {
			p.warnings = append(p.warnings, t.dropped()...)
		}
		return cmp.Or(p.newFaults(), p.warnings.Err())
	})
	if err != nil {
		return nil, err
	}
	p.warnings.Sort()
	return p.warnings, nil
}

// A patcher applies the patches of one call.
type patcher struct {
	file   *document.Config
	kinds  []spec.Kind // that the file has
	opts   Options
	source *source.Text

	targets  []*patched
	warnings errtypes.Findings
}

// A patched is a document that a patch has matched.
type patched struct {
	document.Document
	operations yamlpatch.Target
	before     *yamltree.Node
	written    [][]string                   // the paths that were written to
	origins    map[string]errtypes.Position // where in the patch each written field comes from
	replaced   []replacement
}

// noteOperation records which operation of a JSON patch wrote a field.
func (t *patched) noteOperation(at, operation yamltree.Place, path []string) {
	t.origins[at.Path()], t.written = operation.Position(), append(t.written, path)
}

func (p *patcher) eachDocument(patch *source.Text, apply func(yamltree.Place) error) error {
	stream, err := yamltree.Parse(patch, yamltree.Options{Manifest: true, Patch: true, Verbatim: true})
	if err != nil {
		return err
	}
	docs := document.DocumentsOf(stream)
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
		return target.applyMerge(patch, p.opts, p.file.Release())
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
	kind := cmp.Or(spec.Kind(at.Node().Text()), p.opts.Kind)
	if kind == "" && len(p.kinds) == 1 {
		kind = p.kinds[0]
	}
	if kind == "" {
		return nil, at.Finding(errtypes.Ambiguous, "the patch names no kind, and the file has "+spec.ListKinds(p.kinds, ", "),
			"name the kind in the patch, or give it as an option")
	}
	if !spec.Known(kind) || !slices.Contains(p.kinds, kind) {
		if err := p.file.HiddenKinds(); err != nil {
			return nil, err
		}
		return nil, p.unmatched(finding.At(p.missing(kind), at))
	}
	t, err := p.open(kind)
	if err != nil {
		return nil, err
	}
	t.APIVersion = t.Node().Get("apiVersion").Text() // An earlier patch may have changed it.
	if f := matchVersion(t.Document, header); f != nil {
		return nil, p.unmatched(f)
	}
	return t, nil
}

// open returns the document of a kind, which it adds to the targets at first.
func (p *patcher) open(kind spec.Kind) (*patched, error) {
	if i := slices.IndexFunc(p.targets, func(t *patched) bool { return t.Kind == kind }); i >= 0 {
		return p.targets[i], nil
	}
	d, err := p.file.Editable(kind)
	if err != nil {
		return nil, err
	}
	t := &patched{Document: d, before: d.Snapshot(), origins: map[string]errtypes.Position{"": p.source.At(0, 0)}}
	t.operations = yamlpatch.Target{Root: d.Place, Name: "the " + string(kind), Writing: t.noteOperation}
	t.operations.Vet = func(at, operation yamltree.Place, old, value *yamltree.Node) error {
		asked := p.opts.ReplaceLists || operation.Node().Get("op").Text() == "replace"
		t.noteReplaced(replacement{at: at, by: operation.Position(), asked: asked}, old, value)
		return nil
	}
	p.targets = append(p.targets, t)
	return t, nil
}

// missing says why no document of the file has a kind.
func (p *patcher) missing(kind spec.Kind) *errtypes.Finding {
	if !spec.Known(kind) {
		return document.UnknownKind(kind)
	}
	return finding.In(p.file.Lacks(kind))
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
	p.warnings = append(p.warnings, *finding.Warning(why))
	return nil
}

func matchVersion(d document.Document, header yamltree.Place) *errtypes.Finding {
	group, version, _ := strings.Cut(d.APIVersion, "/")
	parts := [][2]string{{"apiVersion", d.APIVersion}}
	if header.Node().Get("patch") != nil {
		parts = append(parts, [2]string{"group", group}, [2]string{"version", version})
	}
	for _, part := range parts {
		if at := header.Key(part[0]); document.IsSet(at) && at.Node().Text() != part[1] {
			return at.Finding(errtypes.NotFound,
				fmt.Sprintf("it is for %s, and the file's %s is %s",
					phrase.Quote(at.Node().Text()), d.Kind, phrase.Quote(d.APIVersion)),
				"rewrite it for that version, or leave the version out")
		}
	}
	return nil
}
