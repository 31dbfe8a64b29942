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

// The rules of this file.
var (
	RuleUnknownKind = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/unknown-kind", Reason: errtypes.WrongKind,
		Summary: "A document is of a kind that kubeadm does not read.",
		Bad:     finding.InCluster("---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: UpgradeConfig"),
		Good:    finding.InCluster("---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: UpgradeConfiguration"),
	})
	RuleMissingField = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/missing-field", Reason: errtypes.Required, Whole: true,
		Summary: "A field that kubeadm needs is not set.",
		Bad:     finding.Example(finding.Join + finding.Socket),
		Good:    finding.Example(finding.Join + finding.Socket + "discovery:\n  file: {kubeConfigPath: /etc/kubernetes/discovery.conf}\n"),
	})
	RuleUnknownField = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/unknown-field", Reason: errtypes.UnknownField,
		Summary: "A key is not a field in this kind, API version or release.",
		Detail:  "\"kubeadm init\" prints a warning and ignores the key, so the setting has no effect.",
		Bad:     finding.InCluster("apiServer:\n  certSans: [api.example.com]"),
		Good:    finding.InCluster("apiServer:\n  certSANs: [api.example.com]"),
	})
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
}

// At returns the document with an index.
func At(stream *yamltree.Stream, index int) Document {
	root := stream.Document(index)
	n := root.Node()
	return Document{Place: root, Number: index, Kind: spec.Kind(n.Get("kind").Text()), APIVersion: n.Get("apiVersion").Text()}
}

// UnknownKind reports a kind that kubeadm does not read.
func UnknownKind(kind spec.Kind) *errtypes.Finding {
	return RuleUnknownKind.Finding("kubeadm does not read the kind "+spec.Shown(kind), spec.KindHint(kind, spec.KnownKinds()))
}

// HeaderFault reports a kind or an API version whose fields are not known.
func (d Document) HeaderFault() *errtypes.Finding {
	if d.Node().Kind() != yamltree.KindMapping {
		return finding.In(d.Expect(yamltree.KindMapping))
	}
	versions := spec.APIVersions(d.Kind)
	switch at := d.Key("apiVersion"); {
	case d.Kind == "":
		return finding.At(RuleMissingField.Finding("the document has no kind", ""), d.Key("kind"))
	case versions == nil:
		return finding.At(UnknownKind(d.Kind), d.Key("kind"))
	case d.APIVersion == "":
		return finding.At(RuleMissingField.Finding("the document has no apiVersion", "write "+versions[0]), at)
	case slices.Contains([]string{"v1alpha1", "v1alpha2", "v1alpha3", "v1beta1", "v1beta2"}, strings.TrimPrefix(d.APIVersion, spec.KubeadmGroup)):
		return finding.At(spec.RuleUnsupportedAPIVersion.Finding(d.APIVersion+" is too old", `run "kubeadm config migrate" of its release`), at)
	case !slices.Contains(versions, d.APIVersion):
		return finding.At(spec.RuleUnsupportedAPIVersion.Finding(fmt.Sprintf("there is no %s in %s", d.Kind, phrase.Quote(d.APIVersion)),
			"it is in "+strings.Join(versions, ", ")), at)
	}
	return nil
}

// DuplicateKeys reports each key that its mapping has twice.
func (d Document) DuplicateKeys() errtypes.Findings {
	findings := d.Duplicates()
	for i := range findings {
		f := &findings[i]
		f.Hint = `kubeadm drops the first; run "clustercfg kubeadm repair"`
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
	f := schema.UnknownKey(at, "kubeadm", hint)
	f.Rule = RuleUnknownField.Rule
	return f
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
	return cluster.ReleaseOf(version)
}

// NeedLocalEtcd refuses a cluster whose etcd is external.
func (d Document) NeedLocalEtcd() error {
	if external := d.Key("etcd", "external"); external.Node().Kind() != yamltree.KindNull {
		return external.Finding(errtypes.Conflict, "etcd is external, so kubeadm neither runs it nor issues its certificates", "")
	}
	return nil
}

// DeleteItems deletes the items of a list that match.
func DeleteItems(list yamltree.Place, match func(*yamltree.Node) bool) error {
	if err := list.Expect(yamltree.KindSequence); err != nil {
		return err
	}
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

// JoinsAsWorker reports whether d is for a node without a control plane.
func (d Document) JoinsAsWorker() bool {
	return d.Kind == spec.JoinConfiguration && d.Node().Get("controlPlane").Kind() == yamltree.KindNull
}

// CRISocketKeys returns the path of the container runtime's socket.
func (d Document) CRISocketKeys() []string {
	if d.Kind == spec.ResetConfiguration {
		return []string{"criSocket"}
	}
	return []string{"nodeRegistration", "criSocket"}
}

// SettingAt returns a value with the place that it comes from.
func SettingAt[T any](at yamltree.Place, value T) cluster.Setting[T] {
	n := at.Node()
	return cluster.Setting[T]{Value: value, Default: n.Len() == 0 && n.Text() == "", Field: at.Path(), Position: at.Position()}
}
