package kubeadmcfg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A document is the root of one document, with what it says that it is.
type document struct {
	yamltree.Place
	index      int // in the stream
	kind       Kind
	apiVersion string
	// embedded says that it is part of another tool's config, which supplies its
	// kind and API version, and completes it.
	embedded bool
}

func documentAt(stream *yamltree.Stream, index int) document {
	root := stream.Document(index)
	n := root.Node()
	return document{Place: root, index: index, kind: Kind(n.Get("kind").Text()), apiVersion: n.Get("apiVersion").Text()}
}

// documents returns the documents that are not empty.
func (f *Config) documents() []document {
	if f.unparsed() != nil {
		return nil
	}
	if f.object != nil {
		return f.object.documents()
	}
	return documentsOf(f.stream)
}

func documentsOf(stream *yamltree.Stream) []document {
	var docs []document
	for i, root := range stream.Documents() {
		if root.Node().Kind() != yamltree.KindNull {
			docs = append(docs, documentAt(stream, i))
		}
	}
	return docs
}

func (f *Config) has(kind Kind) bool { return slices.Contains(f.Kinds(), kind) }

// find returns the one document of a kind.
func (f *Config) find(kind Kind) (document, error) {
	docs := slices.DeleteFunc(f.documents(), func(d document) bool { return d.kind != kind })
	switch len(docs) {
	case 0:
		return document{}, f.lacks(kind)
	case 1:
		return docs[0], nil
	}
	return document{}, repeated(errtypes.Ambiguous, docs[0], docs[1])
}

func repeated(reason errtypes.Reason, first, again document) *errtypes.Finding {
	before := first.Key("kind").Position()
	f := again.Key("kind").Finding(reason, "", "kubeadm allows one document of each kind; join the two")
	f.Message = fmt.Sprintf("%s is on line %d and again on line %d", again.kind.shown(), before.Line, f.Line)
	f.Rule, f.Related = ruleDuplicateDocument, []errtypes.Position{before}
	return f
}

// lacks returns the error for a file that has none of the kinds.
func (f *Config) lacks(kinds ...Kind) error {
	if err := cmp.Or(f.unparsed(), f.foreign(), f.hiddenKinds()); err != nil {
		return err
	}
	if f.object != nil {
		return f.object.Key("kind").Finding(errtypes.NotFound, fmt.Sprintf("this %s has no %s", f.object.kind, listKinds(kinds, " or ")), "")
	}
	missing := fault(errtypes.NotFound, fmt.Sprintf("the file has no %s, only %s", listKinds(kinds, " or "), listKinds(f.Kinds(), ", ")), joinHint)
	missing.Position = f.stream.Source().At(0, 0)
	if !f.ignores(kinds[0]) {
		missing.Hint, missing.Cause = "add the document with --create, or in Go with AddDocuments", errAddable
	}
	return missing
}

const joinHint = "a joining node gets these settings from the cluster; change them in the file for init, or in the cluster's ConfigMap"

// errAddable is the cause of a finding about a missing document that could be added.
var errAddable = errors.New("the document can be added")

// withoutCreateHint is for the callers to whom an empty document is of no use.
func withoutCreateHint(err error) error {
	if errors.Is(err, errAddable) {
		findingIn(err).Hint = ""
	}
	return err
}

func (f *Config) onlyJoins() bool {
	return f.has(JoinConfiguration) && !f.has(InitConfiguration) && !f.has(ClusterConfiguration)
}

// ignores reports whether kubeadm would pass over a document of the kind, because
// the file is for "kubeadm join".
func (f *Config) ignores(kind Kind) bool {
	return (kind == ClusterConfiguration || kind == KubeletConfiguration || kind == KubeProxyConfiguration) && f.onlyJoins()
}

func ignored(kind Kind) *errtypes.Finding {
	return broken(ruleIgnoredDocument, ReasonIgnoredDocument, `the file is for "kubeadm join", which ignores a `+string(kind), joinHint)
}

// hiddenKinds reports two documents that have run together for want of a "---".
func (f *Config) hiddenKinds() error {
	for _, d := range f.documents() {
		if finding := findingIn(d.Key("kind").Unique()); finding != nil {
			finding.Hint = missingSeparatorHint
			return finding
		}
	}
	return nil
}

const missingSeparatorHint = `if a new document starts here, put a "---" line before it`

func unknownKind(kind Kind) *errtypes.Finding {
	var names []string
	for _, known := range knownKinds() {
		names = append(names, string(known))
	}
	hint := "the kinds are " + strings.Join(names, ", ")
	if meant := phrase.Closest(string(kind), names); meant != "" {
		hint = "did you mean " + meant + "?"
	}
	return broken(ruleUnknownKind, errtypes.WrongKind, "kubeadm does not read the kind "+kind.shown(), hint)
}

// headerFault reports a kind or an API version whose fields are not known.
func (d document) headerFault() *errtypes.Finding {
	if d.embedded || d.Node().Kind() != yamltree.KindMapping {
		return findingIn(d.Expect(yamltree.KindMapping))
	}
	versions := d.kind.apiVersions()
	switch at := d.Key("apiVersion"); {
	case d.kind == "":
		return placed(broken(ruleMissingField, errtypes.Required, "the document has no kind", ""), d.Key("kind"))
	case versions == nil:
		return placed(unknownKind(d.kind), d.Key("kind"))
	case d.apiVersion == "":
		return placed(broken(ruleMissingField, errtypes.Required, "the document has no apiVersion", "write "+versions[0]), at)
	case slices.Contains([]string{"v1alpha1", "v1alpha2", "v1alpha3", "v1beta1", "v1beta2"}, strings.TrimPrefix(d.apiVersion, kubeadmGroup)):
		return placed(broken(ruleUnsupportedAPIVersion, errtypes.UnsupportedVersion, d.apiVersion+" is too old", `convert the file with "kubeadm config migrate" of the release that wrote it`), at)
	case !slices.Contains(versions, d.apiVersion):
		return placed(broken(ruleUnsupportedAPIVersion, errtypes.UnsupportedVersion, fmt.Sprintf("there is no %s in %s", d.kind, phrase.Quote(d.apiVersion)),
			"it is in "+strings.Join(versions, ", ")), at)
	}
	return nil
}

// readable returns the one document of a kind, in a version that is known.
func (f *Config) readable(kind Kind) (document, error) {
	d, err := f.find(kind)
	if err != nil {
		return d, err
	}
	if fault := d.headerFault(); fault != nil {
		return d, fault
	}
	return d, nil
}

// editable is like readable, but refuses a document that kubeadm would read
// only a part of.
func (f *Config) editable(kind Kind) (document, error) {
	d, err := f.readable(kind)
	if err != nil {
		return d, err
	}
	return d, d.duplicates().Err()
}

func (d document) duplicates() errtypes.Findings {
	findings := d.Duplicates()
	for i := range findings {
		f := &findings[i]
		f.Hint = `kubeadm drops the first; merge the two keys, as "clustercfg kubeadm repair" does`
		if f.Field == "apiVersion" || f.Field == "kind" {
			f.Hint = missingSeparatorHint
		}
	}
	return findings
}

// editableAmong returns the documents of those kinds that the file has, which
// must be at least one.
func (f *Config) editableAmong(kinds ...Kind) ([]document, error) {
	var docs []document
	for _, kind := range kinds {
		if !f.has(kind) {
			continue
		}
		d, err := f.editable(kind)
		if err != nil {
			return nil, err
		}
		docs = append(docs, d)
	}
	if len(docs) == 0 {
		return nil, f.lacks(kinds...)
	}
	return docs, nil
}

// field returns the place of a field that is about to be edited. It refuses if
// a mapping on the way is none, or has a mistyping of the key to be followed.
func (d document) field(keys ...string) (yamltree.Place, error) {
	at, s := d.Place, d.kind.shape()
	for _, key := range keys {
		if err := at.Expect(yamltree.KindMapping); err != nil {
			return at, err
		}
		if err := mistyped(at, s, key); err != nil {
			return at, err
		}
		at = at.Key(key)
		s, _ = s.Field(key, d.apiVersion)
	}
	return at, nil
}

// mistyped reports a key of the object at holder that was meant to be key.
func mistyped(holder yamltree.Place, s *schema.Shape, key string) error {
	if !s.Has(key) {
		return nil
	}
	for other := range holder.Node().Fields() {
		if other != key && s.Meant(other) == key {
			return unknownField(holder.Key(other), "did you mean "+key+"?")
		}
	}
	return nil
}

func unknownField(at yamltree.Place, hint string) *errtypes.Finding {
	return ruled(ruleUnknownField, schema.UnknownKey(at, "kubeadm", hint))
}

// setString writes a string field.
func (d document) setString(value string, keys ...string) error {
	at, err := d.field(keys...)
	if err != nil {
		return err
	}
	return setScalar(at, yamltree.String(value))
}

// setScalar is Set, except that it does not overwrite a collection.
func setScalar(at yamltree.Place, value *yamltree.Node) error {
	if at.Node().Len() > 0 {
		return at.Expect(value.Kind())
	}
	return at.Set(value)
}
