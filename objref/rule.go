package objref

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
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

var rules collect.Rules

// CheckRules describes the checks that this package's findings name.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

const exampleConfig = "version: 1\nreferences:\n- {field: nodeClassRef, kinds: [EC2NodeClass.karpenter.k8s.aws]}\n"

var (
	ruleMalformed = rules.Add(errtypes.RuleInfo{
		Rule: "ref/malformed", Reason: errtypes.InvalidValue,
		Summary: "The group, kind or name of a reference is missing or malformed.",
		Bad:     errtypes.Example{".clustercfg.yaml": exampleConfig, "pool.yaml": "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: Default_1}\n"},
		Good:    errtypes.Example{".clustercfg.yaml": exampleConfig, "pool.yaml": "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"},
	})
	ruleUnknownKind = rules.Add(errtypes.RuleInfo{
		Rule: "ref/unknown-kind", Reason: ReasonUnknownKind,
		Summary: "A reference names a kind that is not among those allowed.",
		Detail:  "A controller ignores such a reference, usually in silence.",
		Bad:     errtypes.Example{".clustercfg.yaml": exampleConfig, "pool.yaml": "nodeClassRef: {group: karpenter.k8s.aws, kind: Ec2NodeClass, name: default}\n"},
		Good:    errtypes.Example{".clustercfg.yaml": exampleConfig, "pool.yaml": "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"},
	})
	ruleMistypedKey = rules.Add(errtypes.RuleInfo{
		Rule: "ref/mistyped-key", Reason: errtypes.UnknownField,
		Summary: "A key of a reference is close to group, kind or name, but is not read as that.",
		Bad:     errtypes.Example{".clustercfg.yaml": "references:\n- field: target\n", "values.yaml": "target: {gruop: apps, kind: Deployment, name: web}\n"},
		Good:    errtypes.Example{".clustercfg.yaml": "references:\n- field: target\n", "values.yaml": "target: {group: apps, kind: Deployment, name: web}\n"},
	})
	ruleImmutable = rules.Add(errtypes.RuleInfo{
		Rule: "ref/immutable", Reason: ReasonImmutable,
		Summary: "An update changes a part of a reference that may not change.",
		Bad:     errtypes.Example{"example.go": `objref.Rule{Immutability: objref.Immutable}.ValidateUpdate("ref", objref.Ref{Kind: "Secret", Name: "other"}, objref.Ref{Kind: "Secret", Name: "tls"})`},
		Good:    errtypes.Example{"example.go": `objref.Rule{Immutability: objref.Immutable}.ValidateUpdate("ref", objref.Ref{Kind: "Secret", Name: "tls"}, objref.Ref{Kind: "Secret", Name: "tls"})`},
	})
)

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
	// APIGroupKey expects the group under the key apiGroup, as Cluster API and
	// RBAC write it.
	APIGroupKey bool
	// DefaultGroup and DefaultKind stand for a group and a kind that are left out,
	// as in the references of cert-manager and Gateway API.
	DefaultGroup, DefaultKind string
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
	return r.check(field, r.withDefaults(ref)).Err()
}

// ValidateUpdate is like [Rule.Validate] for a reference that replaces old, and
// also enforces the rule's Immutability. Like the API server, it lets an
// unchanged reference pass even if it is invalid, so that the rest of its
// object can still be edited.
func (r Rule) ValidateUpdate(field string, ref, old Ref) error {
	if ref, old = r.withDefaults(ref), r.withDefaults(old); ref == old {
		return nil
	}
	var c collect.Collector
	c.Add(r.check(field, ref)...)
	fixed := func(key, what, now, was string) {
		if now != was {
			c.Error(ruleImmutable, &errtypes.Finding{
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
	return c.Report().Findings.Err()
}

// CheckKey returns a warning if a key of a reference was meant as one of its parts, and
// otherwise nil. A group under the wrong key would pass as the core group. Other keys, such
// as namespace, are for the object's own schema to judge.
func (r Rule) CheckKey(key string) *errtypes.Finding {
	parts := []string{"apiVersion", "group", "kind", "name"}
	if r.APIGroupKey {
		parts = append(parts, "apiGroup")
	}
	meant := phrase.Closest(key, parts)
	if meant == "" && strings.HasPrefix(strings.ToLower(key), "api") {
		meant = phrase.Closest(key[len("api"):], parts)
	}
	if meant == "" || slices.Contains(parts, key) {
		return nil
	}
	f := ruleMistypedKey.Finding("this key is not checked", "did you mean "+meant+"?")
	f.Severity, f.Field = errtypes.Warning, key
	return f
}

func (r Rule) withDefaults(ref Ref) Ref {
	switch {
	case r.Versioned || ref.EmptyGroup:
	case r.APIGroupKey:
		ref.APIGroup = cmp.Or(ref.APIGroup, r.DefaultGroup)
	default:
		ref.Group = cmp.Or(ref.Group, r.DefaultGroup)
	}
	ref.Kind, ref.EmptyGroup = cmp.Or(ref.Kind, r.DefaultKind), false
	return ref
}

func (r Rule) check(field string, ref Ref) errtypes.Findings {
	group, kind := r.checkGroup(ref), r.checkKind(ref)
	if group == nil && kind == nil {
		kind = r.checkListed(ref)
	}
	findings := appendFound(nil, r.checkForm(ref), group, kind, r.checkName(ref.Name))
	for i := range findings {
		findings[i].Field, findings[i].Rule = phrase.Field(field, findings[i].Field), cmp.Or(findings[i].Rule, ruleMalformed.Rule)
	}
	return findings
}

// groupKey returns the key of the part that holds the group.
func (r Rule) groupKey() string {
	switch {
	case r.Versioned:
		return "apiVersion"
	case r.APIGroupKey:
		return "apiGroup"
	}
	return "group"
}

func (r Rule) groupOf(ref Ref) string {
	if !r.Versioned {
		return ref.groupPart(r.groupKey())
	}
	if group, _, ok := strings.Cut(ref.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// groupPart returns one of the parts that can hold the group.
func (ref Ref) groupPart(key string) string {
	switch key {
	case "apiVersion":
		return ref.APIVersion
	case "apiGroup":
		return ref.APIGroup
	}
	return ref.Group
}

// checkForm refuses a part that belongs to another form of reference.
func (r Rule) checkForm(ref Ref) *errtypes.Finding {
	for _, key := range []string{"apiVersion", "group", "apiGroup"} {
		if key != r.groupKey() && ref.groupPart(key) != "" {
			return &errtypes.Finding{Reason: errtypes.UnknownField, Field: key, Message: "is not part of this reference", Hint: "give " + r.groupKey() + " instead"}
		}
	}
	return nil
}

// checkListed judges a well-formed group and kind against r.Kinds.
func (r Rule) checkListed(ref Ref) *errtypes.Finding {
	gk := GroupKind{r.groupOf(ref), ref.Kind}
	if len(r.Kinds) == 0 || slices.Contains(r.Kinds, gk) {
		return nil
	}
	f := &errtypes.Finding{
		Reason:  ReasonUnknownKind,
		Rule:    ruleUnknownKind.Rule,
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
