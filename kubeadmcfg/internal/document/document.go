package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// IsSet reports whether something other than null or "" stands at a place.
func IsSet(at yamltree.Place) bool {
	n := at.Node()
	return n.Kind() > yamltree.KindString || n.Text() != ""
}

// Holds reports whether a list has the string.
func Holds(list yamltree.Place, s string) bool {
	for _, item := range list.Node().Items() {
		if item.Text() == s {
			return true
		}
	}
	return false
}

// A Document is the root of one document, with what it says that it is.
type Document struct {
	yamltree.Place
	Number     int // in the stream
	Kind       spec.Kind
	APIVersion string
	// Embedded says that it is part of another tool's config, which supplies its
	// Kind and API version, and completes it.
	Embedded bool
}

func DocumentAt(stream *yamltree.Stream, index int) Document {
	root := stream.Document(index)
	n := root.Node()
	return Document{Place: root, Number: index, Kind: spec.Kind(n.Get("kind").Text()), APIVersion: n.Get("apiVersion").Text()}
}

func UnknownKind(kind spec.Kind) *errtypes.Finding {
	var names []string
	for _, known := range spec.KnownKinds() {
		names = append(names, string(known))
	}
	hint := "the kinds are " + strings.Join(names, ", ")
	if meant := phrase.Closest(string(kind), names); meant != "" {
		hint = "did you mean " + meant + "?"
	}
	return finding.Broken(finding.RuleUnknownKind, errtypes.WrongKind, "kubeadm does not read the kind "+spec.Shown(kind), hint)
}

// HeaderFault reports a kind or an API version whose fields are not known.
func (d Document) HeaderFault() *errtypes.Finding {
	if d.Embedded || d.Node().Kind() != yamltree.KindMapping {
		return finding.In(d.Expect(yamltree.KindMapping))
	}
	versions := spec.APIVersions(d.Kind)
	switch at := d.Key("apiVersion"); {
	case d.Kind == "":
		return finding.At(finding.Broken(finding.RuleMissingField, errtypes.Required, "the document has no kind", ""), d.Key("kind"))
	case versions == nil:
		return finding.At(UnknownKind(d.Kind), d.Key("kind"))
	case d.APIVersion == "":
		return finding.At(finding.Broken(finding.RuleMissingField, errtypes.Required, "the document has no apiVersion", "write "+versions[0]), at)
	case slices.Contains([]string{"v1alpha1", "v1alpha2", "v1alpha3", "v1beta1", "v1beta2"}, strings.TrimPrefix(d.APIVersion, spec.KubeadmGroup)):
		return finding.At(finding.Broken(finding.RuleUnsupportedAPIVersion, errtypes.UnsupportedVersion, d.APIVersion+" is too old", `convert the file with "kubeadm config migrate" of the release that wrote it`), at)
	case !slices.Contains(versions, d.APIVersion):
		return finding.At(finding.Broken(finding.RuleUnsupportedAPIVersion, errtypes.UnsupportedVersion, fmt.Sprintf("there is no %s in %s", d.Kind, phrase.Quote(d.APIVersion)),
			"it is in "+strings.Join(versions, ", ")), at)
	}
	return nil
}

func (d Document) DuplicateKeys() errtypes.Findings {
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

// Field returns the place of a field that is about to be edited. It refuses if
// a mapping on the way is none, or has a mistyping of the key to be followed.
func (d Document) Field(keys ...string) (yamltree.Place, error) {
	at, s := d.Place, spec.ShapeOf(d.Kind)
	for _, key := range keys {
		if err := at.Expect(yamltree.KindMapping); err != nil {
			return at, err
		}
		if err := Mistyped(at, s, key); err != nil {
			return at, err
		}
		at = at.Key(key)
		s, _ = s.Field(key, d.APIVersion)
	}
	return at, nil
}

// Mistyped reports a key of the object at holder that was meant to be key.
func Mistyped(holder yamltree.Place, s *schema.Shape, key string) error {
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
	return finding.Ruled(finding.RuleUnknownField, schema.UnknownKey(at, "kubeadm", hint))
}

// SetString writes a string field.
func (d Document) SetString(value string, keys ...string) error {
	at, err := d.Field(keys...)
	if err != nil {
		return err
	}
	return SetScalar(at, yamltree.String(value))
}

// SetScalar is Set, except that it does not overwrite a collection.
func SetScalar(at yamltree.Place, value *yamltree.Node) error {
	if at.Node().Len() > 0 {
		return at.Expect(value.Kind())
	}
	return at.Set(value)
}

// Release returns the Kubernetes release that a ClusterConfiguration asks for.
func (d Document) Release() cluster.Release {
	version := d.Node().Get("kubernetesVersion").Text()
	if fault := spec.VersionRule(version); fault != nil && fault.Severity == errtypes.Error {
		return 0
	}
	return spec.ReleaseOf(version)
}

func (d Document) NeedLocalEtcd() error {
	if external := d.Key("etcd", "external"); external.Node().Kind() != yamltree.KindNull {
		return external.Finding(errtypes.Conflict, "etcd is external, so kubeadm neither runs it nor issues its certificates", "")
	}
	return nil
}

// DeleteItems deletes the items of a list that match.
func DeleteItems(list yamltree.Place, match func(*yamltree.Node) bool) error {
	var matched []int
	for i, item := range list.Node().Items() {
		if match(item) {
			matched = append(matched, i)
		}
	}
	for _, i := range slices.Backward(matched) {
		if err := list.Index(i).Delete(); err != nil {
			return err
		}
	}
	return nil
}

func (d Document) JoinsAsWorker() bool {
	return d.Kind == spec.JoinConfiguration && d.Node().Get("controlPlane").Kind() == yamltree.KindNull
}

func (d Document) CRISocketKeys() []string {
	if d.Kind == spec.ResetConfiguration {
		return []string{"criSocket"}
	}
	return []string{"nodeRegistration", "criSocket"}
}

func SettingAt[T any](at yamltree.Place, value T) cluster.Setting[T] {
	n := at.Node()
	return cluster.Setting[T]{Value: value, Default: n.Len() == 0 && n.Text() == "", Field: at.Path(), Position: at.Position()}
}
