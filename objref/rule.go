package objref

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// The reasons that only this package reports. A missing part is
// errtypes.Required.
const (
	ReasonInvalidGroup      errtypes.Reason = "InvalidGroup"      // not the name of an API group
	ReasonInvalidAPIVersion errtypes.Reason = "InvalidAPIVersion" // neither group/version nor v1
	ReasonInvalidKind       errtypes.Reason = "InvalidKind"       // not the name of a kind
	ReasonInvalidName       errtypes.Reason = "InvalidName"       // not in the rule's NameFormat
	ReasonUnknownKind       errtypes.Reason = "UnknownKind"       // not among the rule's Kinds
	ReasonImmutable         errtypes.Reason = "Immutable"         // changed by an update
)

// A Ref refers to an object. It has either a Group, which is empty for the core
// group, or an APIVersion; [Rule.Versioned] says which.
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Group      string `json:"group,omitempty"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// A GroupKind names a kind of object. Group is empty for the core group.
type GroupKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

// String returns the form that kubectl prints, such as "Deployment.apps".
func (gk GroupKind) String() string {
	if gk.Group == "" {
		return gk.Kind
	}
	return gk.Kind + "." + gk.Group
}

// A NameFormat is one of the syntaxes that Kubernetes has for object names.
// Which one applies depends on the kind.
type NameFormat uint8

const (
	// DNSSubdomain is a DNS-1123 subdomain, as for custom resources and most others.
	DNSSubdomain NameFormat = iota
	// DNSLabel is a DNS-1123 label, as for namespaces.
	DNSLabel
	// PathSegment is anything without "/" or "%" except "." and "..", as for roles.
	PathSegment
)

// Immutability says which parts of a reference an update may not change.
type Immutability uint8

const (
	// Mutable lets an update change any part.
	Mutable Immutability = iota
	// ImmutableKind fixes the group and kind. The name and version may change.
	ImmutableKind
	// Immutable fixes the group, kind and name. The version may change, because
	// the object referred to stays the same.
	Immutable
)

// A Rule says which references a field may hold. The zero Rule accepts any
// well-formed group, kind and name.
type Rule struct {
	// Versioned expects an apiVersion in place of a group.
	Versioned bool
	// CustomOnly requires a group with a dot, as every CRD has. It rules out the
	// core group and the likes of "apps".
	CustomOnly bool
	// Kinds, if not empty, lists the only kinds allowed.
	Kinds []GroupKind
	// Names is the syntax of the name.
	Names NameFormat
	// Immutability is enforced by [Rule.ValidateUpdate], the schema and the policy.
	Immutability Immutability
}

// Validate returns an error that holds a finding for each part of ref that the
// rule refuses, or nil. field is the path of the reference, such as
// "spec.nodeClassRef", and may be empty.
func (r Rule) Validate(field string, ref Ref) error {
	return r.check(field, ref).Err()
}

// ValidateUpdate is like [Rule.Validate] for a reference that replaces old, and
// also enforces the rule's Immutability. Like the API server, it lets an
// unchanged reference pass even if it is invalid, so that the rest of its
// object can still be edited.
func (r Rule) ValidateUpdate(field string, ref, old Ref) error {
	if ref == old {
		return nil
	}
	findings := r.check(field, ref)
	fixed := func(key, what, now, was string) {
		if now != was {
			findings = append(findings, errtypes.Finding{
				Reason:  ReasonImmutable,
				Field:   phrase.Field(field, key),
				Message: "the " + what + " cannot change from " + phrase.Quote(was),
				Hint:    "create a new object instead",
			})
		}
	}
	if r.Immutability >= ImmutableKind {
		fixed(r.groupKey(), "group", r.groupOf(ref), r.groupOf(old))
		fixed("kind", "kind", ref.Kind, old.Kind)
	}
	if r.Immutability >= Immutable {
		fixed("name", "name", ref.Name, old.Name)
	}
	return findings.Err()
}

func (r Rule) check(field string, ref Ref) errtypes.Findings {
	group, kind := r.checkGroup(ref), r.checkKind(ref)
	if group == nil && kind == nil {
		kind = r.checkListed(ref)
	}
	findings := appendFound(nil, r.checkForm(ref), group, kind, r.checkName(ref.Name))
	for i := range findings {
		findings[i].Field = phrase.Field(field, findings[i].Field)
	}
	return findings
}

// groupKey returns the key of the part that holds the group.
func (r Rule) groupKey() string {
	if r.Versioned {
		return "apiVersion"
	}
	return "group"
}

func (r Rule) groupOf(ref Ref) string {
	if !r.Versioned {
		return ref.Group
	}
	if group, _, ok := strings.Cut(ref.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// checkForm refuses the part that belongs to the other form.
func (r Rule) checkForm(ref Ref) *errtypes.Finding {
	stray, value := "apiVersion", ref.APIVersion
	if r.Versioned {
		stray, value = "group", ref.Group
	}
	if value == "" {
		return nil
	}
	return &errtypes.Finding{
		Reason:  errtypes.UnknownField,
		Field:   stray,
		Message: "is not part of this reference",
		Hint:    "give " + r.groupKey() + " instead",
	}
}

// checkListed judges a well-formed group and kind against r.Kinds.
func (r Rule) checkListed(ref Ref) *errtypes.Finding {
	gk := GroupKind{r.groupOf(ref), ref.Kind}
	if len(r.Kinds) == 0 || slices.Contains(r.Kinds, gk) {
		return nil
	}
	f := &errtypes.Finding{
		Reason:  ReasonUnknownKind,
		Field:   "kind",
		Message: gk.String() + " is not a known kind",
		Hint:    "the known kinds are " + listKinds(r.Kinds),
	}
	switch near, ok := r.nearest(gk); {
	case !ok:
	case near.Group == gk.Group:
		f.Hint = "did you mean " + near.Kind + "?"
	case near.Kind == gk.Kind:
		f.Field, f.Hint = r.groupKey(), near.Kind+" is in "+describeGroup(near.Group)
	default:
		f.Hint = "did you mean " + near.Kind + ", in " + describeGroup(near.Group) + "?"
	}
	return f
}

func describeGroup(group string) string {
	if group == "" {
		return "the core group, which has no name"
	}
	return "the group " + phrase.Quote(group)
}

// nearest returns the listed kind that gk is a mistyping or the plural of: the
// one in gk's group, or else the only one.
func (r Rule) nearest(gk GroupKind) (GroupKind, bool) {
	meant := r.meantBy(gk.Kind)
	var alike []GroupKind
	for _, known := range r.Kinds {
		if meant == "" || !strings.EqualFold(known.Kind, meant) {
			continue
		}
		if known.Group == gk.Group {
			return known, true
		}
		alike = append(alike, known)
	}
	if len(alike) != 1 {
		return GroupKind{}, false
	}
	return alike[0], true
}

func (r Rule) meantBy(kind string) string {
	names := make([]string, len(r.Kinds))
	for i, known := range r.Kinds {
		names[i] = known.Kind
	}
	kind = strings.ToLower(strings.TrimSpace(kind))
	for _, ending := range []struct{ plural, singular string }{{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}} {
		if stem, ok := strings.CutSuffix(kind, ending.plural); ok {
			if meant := phrase.Closest(stem+ending.singular, names); meant != "" {
				return meant
			}
		}
	}
	return ""
}

func listKinds(kinds []GroupKind) string {
	names := make([]string, len(kinds))
	for i, gk := range kinds {
		names[i] = gk.String()
	}
	return strings.Join(names, ", ")
}
