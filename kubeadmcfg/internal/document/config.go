package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// The rules of this file.
var (
	RuleDuplicateDocument = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/duplicate-document", Reason: errtypes.Duplicate,
		Summary: "The file has two documents of one kind.",
		Bad:     finding.Example(finding.Cluster + finding.Version + "---\n" + finding.Cluster + "clusterName: lab\n"),
		Good:    finding.InCluster("clusterName: lab"),
	})
	RuleIgnoredDocument = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/ignored-document", Reason: finding.ReasonIgnoredDocument, Whole: true,
		Summary: "kubeadm makes no use of a document, given the rest of the file.",
		Bad:     finding.InCluster("proxy: {disabled: true}\n---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration"),
		Good:    finding.InCluster("proxy: {disabled: true}"),
	})
)

// Documents returns the documents that are not empty.
func (f *Config) Documents() []Document {
	if f.Unparsed() != nil {
		return nil
	}
	return DocumentsOf(f.Stream)
}

// DocumentsOf returns the documents of a stream that are not empty.
func DocumentsOf(stream *yamltree.Stream) []Document {
	var docs []Document
	for i, root := range stream.Documents() {
		if root.Node().Kind() != yamltree.KindNull {
			docs = append(docs, At(stream, i))
		}
	}
	return docs
}

// Has reports whether the file has a document of the kind.
func (f *Config) Has(kind spec.Kind) bool { return slices.Contains(f.Kinds(), kind) }

// Find returns the one document of a kind.
func (f *Config) Find(kind spec.Kind) (Document, error) {
	docs := slices.DeleteFunc(f.Documents(), func(d Document) bool { return d.Kind != kind })
	switch len(docs) {
	case 0:
		return Document{}, f.Lacks(kind)
	case 1:
		return docs[0], nil
	}
	return Document{}, Repeated(errtypes.Ambiguous, docs[0], docs[1])
}

// Repeated reports two documents of one kind.
func Repeated(reason errtypes.Reason, first, again Document) *errtypes.Finding {
	before := first.Key("kind").Position()
	f := again.Key("kind").Finding(reason, "", "kubeadm allows one document of each kind; join the two")
	f.Message = fmt.Sprintf("%s is on line %d and again on line %d", spec.Shown(again.Kind), before.Line, f.Line)
	f.Rule, f.Related = RuleDuplicateDocument.Rule, []errtypes.Position{before}
	return f
}

// Lacks returns the error for a file that has none of the kinds.
func (f *Config) Lacks(kinds ...spec.Kind) error {
	if err := cmp.Or(f.Unparsed(), f.HiddenKinds()); err != nil {
		return err
	}
	missing := finding.New(errtypes.NotFound, fmt.Sprintf("the file has no %s, only %s", spec.ListKinds(kinds, " or "), spec.ListKinds(f.Kinds(), ", ")), joinHint)
	missing.Position = f.Stream.Source().At(0, 0)
	if !f.ignores(kinds[0]) {
		missing.Hint, missing.Cause = "add the document first", ErrAddable
	}
	return missing
}

const joinHint = "a joining node gets these settings from the cluster; change them there"

// ErrAddable is the cause of a finding about a missing document that could be added.
var ErrAddable = errors.New("the document can be added")

// WithoutCreateHint is for the callers to whom an empty document is of no use.
func WithoutCreateHint(err error) error {
	if errors.Is(err, ErrAddable) {
		finding.In(err).Hint = ""
	}
	return err
}

// OnlyJoins reports whether the file is for "kubeadm join" alone.
func (f *Config) OnlyJoins() bool {
	return f.Has(spec.JoinConfiguration) && !f.Has(spec.InitConfiguration) && !f.Has(spec.ClusterConfiguration)
}

// ignores reports whether kubeadm would pass over a document of the kind, because
// the file is for "kubeadm join".
func (f *Config) ignores(kind spec.Kind) bool {
	return (kind == spec.ClusterConfiguration || kind == spec.KubeletConfiguration || kind == spec.KubeProxyConfiguration) && f.OnlyJoins()
}

// Ignored reports a document that "kubeadm join" does not read.
func Ignored(kind spec.Kind) *errtypes.Finding {
	return RuleIgnoredDocument.Finding(`the file is for "kubeadm join", which ignores a `+string(kind), joinHint)
}

// HiddenKinds reports two documents that have run together for want of a "---".
func (f *Config) HiddenKinds() error {
	for _, d := range f.Documents() {
		if finding := finding.In(d.Key("kind").Unique()); finding != nil {
			finding.Hint = missingSeparatorHint
			return finding
		}
	}
	return nil
}

const missingSeparatorHint = `if a new document starts here, put a "---" line before it`

// Readable returns the one document of a kind, in a version that is known.
func (f *Config) Readable(kind spec.Kind) (Document, error) {
	d, err := f.Find(kind)
	if err != nil {
		return d, err
	}
	if fault := d.HeaderFault(); fault != nil {
		return d, fault
	}
	return d, nil
}

// Editable is like Readable, but refuses a document that kubeadm would read
// only a part of.
func (f *Config) Editable(kind spec.Kind) (Document, error) {
	d, err := f.Readable(kind)
	if err != nil {
		return d, err
	}
	return d, d.DuplicateKeys().Err()
}

// EditEach edits the documents of those kinds that the file has, which must be at least
// one, all or none.
func (f *Config) EditEach(kinds []spec.Kind, edit func(Document) error) error {
	return f.Edit(func() error {
		present := slices.DeleteFunc(slices.Clone(kinds), func(kind spec.Kind) bool { return !f.Has(kind) })
		if len(present) == 0 {
			return f.Lacks(kinds...)
		}
		for _, kind := range present {
			d, err := f.Editable(kind)
			if err == nil {
				err = edit(d)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// EditField edits the field of the ClusterConfiguration at a path such as "etcd.external",
// if [Document.Field] finds it fit.
func (f *Config) EditField(path string, edit func(Document, yamltree.Place) error) error {
	return f.EditEach([]spec.Kind{spec.ClusterConfiguration}, func(d Document) error {
		at, err := d.Field(strings.Split(path, ".")...)
		if err != nil {
			return err
		}
		return edit(d, at)
	})
}

// A Config is the documents of one file.
type Config struct {
	Editing
	Stream *yamltree.Stream
	grown  bool // a document was added, for which stream was parsed anew
}

// Bytes returns the file with its edits.
func (f *Config) Bytes() []byte {
	if f == nil || f.Stream == nil {
		return nil
	}
	return f.Stream.Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (f *Config) Changed() bool { return f.Unparsed() == nil && (f.grown || f.Stream.Changed()) }

// Edit makes all the changes of change, or none.
func (f *Config) Edit(change func() error) error {
	if err := f.Unparsed(); err != nil {
		return err
	}
	return f.Stream.Edit(change)
}

// Unparsed returns the error for a nil or zero File.
func (f *Config) Unparsed() error {
	if f == nil || f.Stream == nil {
		return input.Empty.Finding("there is no kubeadm configuration", "get a File from Parse or Read")
	}
	return nil
}

// Kinds returns the kind of each document, in order.
func (f *Config) Kinds() []spec.Kind {
	var kinds []spec.Kind
	for _, d := range f.Documents() {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

// Release returns the Kubernetes release that the file asks for.
func (f *Config) Release() cluster.Release {
	d, err := f.Find(spec.ClusterConfiguration)
	if err != nil {
		return 0
	}
	return d.Release()
}

// InSteps keeps all the edits that a function makes, or none. Unlike within
// [Config.Edit], each takes effect at once, and documents can be added.
func (f *Config) InSteps(edits func() error) error {
	if err := f.Unparsed(); err != nil {
		return err
	}
	before := *f
	err := f.Stream.InSteps(edits)
	if err != nil {
		*f = before
	}
	return err
}

// OrDefaults returns the document of a kind. For one that is missing it returns
// an empty document, which kubeadm fills with defaults.
func (f *Config) OrDefaults(kind spec.Kind) (Document, error) {
	if f.Has(kind) || f.Unparsed() != nil {
		return f.Readable(kind)
	}
	absent := Document{Place: f.Stream.Document(len(f.Stream.Documents())), Kind: kind, APIVersion: spec.APIVersions(kind)[0]}
	return absent, f.HiddenKinds()
}

// Cluster returns the document that describes the cluster.
func (f *Config) Cluster() (Document, error) {
	if !f.Has(spec.InitConfiguration) {
		d, err := f.Readable(spec.ClusterConfiguration)
		return d, WithoutCreateHint(err)
	}
	return f.OrDefaults(spec.ClusterConfiguration)
}

// Node returns the document that describes this node.
func (f *Config) Node() (Document, error) {
	if f.Has(spec.JoinConfiguration) && !f.Has(spec.InitConfiguration) {
		return f.Readable(spec.JoinConfiguration)
	}
	return f.OrDefaults(spec.InitConfiguration)
}

// Editing describes the Edit that is under way. It is zero outside one.
type Editing struct {
	Gated bool            // the result will be checked
	Force bool            // setters also write what a check calls an error
	Asked cluster.Release // that the result is checked for, if the caller named one
}

// Begin notes that an Edit is under way, and returns what ends that.
func (e *Editing) Begin(force bool, kubernetes string) (end func(), err error) {
	asked, err := cluster.ParseRelease(kubernetes)
	if err != nil {
		return nil, err
	}
	return gate.Swap(e, Editing{Gated: true, Force: force, Asked: asked}), nil
}

// Target returns the release that edits are judged for.
func (f *Config) Target() cluster.Release { return cmp.Or(f.Asked, f.Release()) }
