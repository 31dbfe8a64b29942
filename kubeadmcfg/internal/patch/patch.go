package patch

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
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
	"github.com/clustercfg/clustercfg/source"
)

// Options are the options of [File.Patch] and [File.ApplyPatch].
type Options struct {
	// Kind is the target of a patch that names none, such as a bare list of
	// operations. It can be left out if the file has only one document.
	Kind spec.Kind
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
	faults     map[check.FaultKey]int       // those that it had before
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
	kind := cmp.Or(spec.Kind(at.Node().Text()), p.opts.Kind)
	if kind == "" && len(p.kinds) == 1 {
		kind = p.kinds[0]
	}
	if kind == "" {
		return nil, at.Finding(errtypes.Ambiguous, "the patch names no kind, and the file has "+spec.ListKinds(p.kinds, ", "),
			"name the kind in the patch, or give it as an option: --kind on the command line")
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
	t := &patched{Document: d, faults: map[check.FaultKey]int{}, origins: map[string]errtypes.Position{"": p.source.At(0, 0)}}
	t.operations = yamlpatch.Target{Root: d.Place, Name: "the " + string(kind), Writing: t.noteOperation}
	for _, f := range check.FieldFaults(d) {
		t.faults[check.KeyOf(f)]++
	}
	p.targets = append(p.targets, t)
	return t, nil
}

// missing says why no document of the file has a kind.
func (p *patcher) missing(kind spec.Kind) *errtypes.Finding {
	if !spec.Known(kind) {
		return document.UnknownKind(kind)
	}
	f := finding.In(p.file.Lacks(kind))
	if errors.Is(f, document.ErrAddable) {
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
