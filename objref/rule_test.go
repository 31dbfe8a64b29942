package objref_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/objref"
)

const aws = "karpenter.k8s.aws"

var (
	ec2 = objref.GroupKind{Group: aws, Kind: "EC2NodeClass"}
	aks = objref.GroupKind{Group: "karpenter.azure.com", Kind: "AKSNodeClass"}

	plain           = objref.Rule{}
	custom          = objref.Rule{CustomOnly: true}
	listed          = objref.Rule{CustomOnly: true, Kinds: []objref.GroupKind{ec2, aks}}
	versioned       = objref.Rule{Versioned: true}
	versionedCustom = objref.Rule{Versioned: true, CustomOnly: true}
	mixed           = objref.Rule{Versioned: true, Kinds: []objref.GroupKind{
		{Kind: "Secret"}, {Group: "a.io", Kind: "Policy"}, {Group: "b.io", Kind: "Policy"}, {Group: "a.io", Kind: "widget"},
	}}
)

func ref(group, kind, name string) objref.Ref {
	return objref.Ref{Group: group, Kind: kind, Name: name}
}

func vref(apiVersion, kind, name string) objref.Ref {
	return objref.Ref{APIVersion: apiVersion, Kind: kind, Name: name}
}

func letters(n int) string { return strings.Repeat("a", n) }

var accepted = []struct {
	rule objref.Rule
	ref  objref.Ref
}{
	{plain, ref("", "ConfigMap", "a")},
	{plain, ref("apps", "Deployment", "1.2.3")},
	{plain, ref("v1.example.com", "My-Kind", "a")},
	{plain, ref(letters(253), "A"+letters(62), letters(253))},
	{custom, ref(letters(64)+".io", "K", "a")},
	{listed, ref(aws, "EC2NodeClass", "default")},
	{versioned, vref("v1", "Secret", "a")},
	{versioned, vref(letters(253)+"/"+letters(63), "K", "a")},
	{versionedCustom, vref("a.io/stable", "K", "a")},
	{mixed, vref("v1", "Secret", "a")},
	{mixed, vref("a.io/v2", "widget", "a")},
	{objref.Rule{Names: objref.DNSLabel}, ref("", "Namespace", letters(63))},
	{objref.Rule{Names: objref.PathSegment}, ref("rbac.authorization.k8s.io", "ClusterRole", "system:Upper_Case")},
}

var refused = []struct {
	rule   objref.Rule
	ref    objref.Ref
	reason errtypes.Reason
	want   string // the start of the error
}{
	{custom, ref("", "K", "a"), errtypes.Required, "group: a value is required (give an API group with a dot"},
	{plain, ref("apps", "", "a"), errtypes.Required, "kind: a value is required"},
	{plain, ref("apps", "K", ""), errtypes.Required, "name: a value is required"},
	{versioned, vref("", "K", "a"), errtypes.Required, "apiVersion: a value is required"},
	{plain, vref("apps/v1", "K", "a"), errtypes.UnknownField, "apiVersion: is not part of this reference (give group instead)"},
	{versioned, objref.Ref{APIVersion: "v1", Group: "apps", Kind: "K", Name: "a"}, errtypes.UnknownField, "group: is not part of this reference (give apiVersion instead)"},

	{listed, ref(aws+"/v1", "EC2NodeClass", "a"), objref.ReasonInvalidGroup, `group: "karpenter.k8s.aws/v1" includes a version (write karpenter.k8s.aws)`},
	{plain, ref("v1beta1", "K", "a"), objref.ReasonInvalidGroup, `group: "v1beta1" is a version, not a group`},
	{custom, ref("v1", "K", "a"), objref.ReasonInvalidGroup, `group: "v1" is a version, not a group`},
	{custom, ref("apps", "K", "a"), objref.ReasonInvalidGroup, `group: "apps" has no dot`},
	{plain, ref("A.io", "K", "a"), objref.ReasonInvalidGroup, `group: "A.io" has capitals (write a.io)`},
	{plain, ref("a.io\n", "K", "a"), objref.ReasonInvalidGroup, `group: "a.io\n" has white space around it (write a.io)`},
	{plain, ref(" ", "K", "a"), objref.ReasonInvalidGroup, `group: " " is not valid`},
	{plain, ref("/v1", "K", "a"), objref.ReasonInvalidGroup, `group: "/v1" is not valid`},
	{plain, ref(letters(254), "K", "a"), objref.ReasonInvalidGroup, `group: "` + letters(80) + `"... is longer than 253 characters`},

	{versioned, vref(aws, "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "karpenter.k8s.aws" has no version (add the version that the cluster serves, as in karpenter.k8s.aws/v1)`},
	{versioned, vref("apps/", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "apps/" has no version`},
	{versioned, vref("v1beta1", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "v1beta1" has no group`},
	{versioned, vref("/v1", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "/v1" has no group`},
	{versioned, vref("apps/V1", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "apps/V1" has capitals (write apps/v1)`},
	{versioned, vref("apps/v1.0", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "apps/v1.0" is not valid`},
	{versioned, vref("v1/apps", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "v1/apps" is not valid`},
	{versioned, vref(letters(254)+"/v1", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "aaa`},
	{versionedCustom, vref("apps/v1", "K", "a"), objref.ReasonInvalidAPIVersion, `apiVersion: "apps" has no dot`},

	{plain, ref("", "secrets", "a"), objref.ReasonInvalidKind, `kind: "secrets" does not start with a capital`},
	{plain, ref("apps", "Deployment.apps", "a"), objref.ReasonInvalidKind, `kind: "Deployment.apps" includes a group (write Deployment)`},
	{plain, ref("", "A"+letters(63), "a"), objref.ReasonInvalidKind, `kind: "A` + letters(63) + `" is longer than 63 characters`},
	{listed, ref(aws, "EC2 NodeClass", "a"), objref.ReasonInvalidKind, `kind: "EC2 NodeClass" is not valid (did you mean EC2NodeClass?)`},

	{listed, ref(aws, "Ec2NodeClass", "a"), objref.ReasonUnknownKind, "kind: Ec2NodeClass.karpenter.k8s.aws is not a known kind (did you mean EC2NodeClass?)"},
	{listed, ref(aws, "ec2nodeclasses", "a"), objref.ReasonUnknownKind, "kind: ec2nodeclasses.karpenter.k8s.aws is not a known kind (did you mean EC2NodeClass?)"},
	{listed, ref(aws, "EC2NodeClas", "a"), objref.ReasonUnknownKind, "kind: EC2NodeClas.karpenter.k8s.aws is not a known kind (did you mean EC2NodeClass?)"},
	{objref.Rule{Kinds: []objref.GroupKind{{Kind: "Pod"}}}, ref("", "pods", "a"), objref.ReasonUnknownKind, "kind: pods is not a known kind (did you mean Pod?)"},
	{listed, ref(aws, "AKSNodeClass", "a"), objref.ReasonUnknownKind, `group: AKSNodeClass.karpenter.k8s.aws is not a known kind (AKSNodeClass is in the group "karpenter.azure.com")`},
	{listed, ref(aws, "AksNodeClass", "a"), objref.ReasonUnknownKind, `kind: AksNodeClass.karpenter.k8s.aws is not a known kind (did you mean AKSNodeClass, in the group "karpenter.azure.com"?)`},
	{listed, ref(aws, "Other", "a"), objref.ReasonUnknownKind, "kind: Other.karpenter.k8s.aws is not a known kind (the known kinds are EC2NodeClass.karpenter.k8s.aws, AKSNodeClass.karpenter.azure.com)"},
	{mixed, vref("b.io/v1", "Policies", "a"), objref.ReasonUnknownKind, "kind: Policies.b.io is not a known kind (did you mean Policy?)"},
	{mixed, vref("c.io/v1", "Policy", "a"), objref.ReasonUnknownKind, "kind: Policy.c.io is not a known kind (the known kinds are Secret, Policy.a.io,"},
	{mixed, vref("core/v1", "Secret", "a"), objref.ReasonUnknownKind, `apiVersion: Secret.core is not a known kind (Secret is in the core group, which has no name)`},

	{plain, ref("", "K", "Default"), objref.ReasonInvalidName, `name: "Default" has capitals (write default)`},
	{plain, ref("", "K", "ns/default"), objref.ReasonInvalidName, `name: "ns/default" includes a namespace or kind (write default)`},
	{plain, ref("", "K", "a_b"), objref.ReasonInvalidName, `name: "a_b" is not valid (give a name in lower-case letters`},
	{objref.Rule{Names: objref.DNSLabel}, ref("", "K", "a.b"), objref.ReasonInvalidName, `name: "a.b" is not valid`},
	{objref.Rule{Names: objref.PathSegment}, ref("", "K", ".."), objref.ReasonInvalidName, `name: ".." is not valid`},
	{objref.Rule{Names: objref.PathSegment}, ref("", "K", "a%b"), objref.ReasonInvalidName, `name: "a%b" is not valid`},
}

func TestValidateAccepts(t *testing.T) {
	for _, tc := range accepted {
		assert.NoError(t, tc.rule.Validate("", tc.ref))
	}
}

func TestValidateRefuses(t *testing.T) {
	for _, tc := range refused {
		err := tc.rule.Validate("", tc.ref)
		require.ErrorIs(t, err, tc.reason, "%+v", tc.ref)
		assert.Len(t, errtypes.FindingsOf(err), 1, "one mistake is one finding: %v", err)
		assert.True(t, strings.HasPrefix(err.Error(), tc.want), "got  %v\nwant %s", err, tc.want)
	}
}

func fields(err error) []string {
	var all []string
	for _, f := range errtypes.FindingsOf(err) {
		all = append(all, f.Field+" "+string(f.Reason))
	}
	return all
}

func TestValidateReportsEveryPart(t *testing.T) {
	assert.Equal(t,
		[]string{"spec.ref.group InvalidGroup", "spec.ref.kind Required", "spec.ref.name InvalidName"},
		fields(custom.Validate("spec.ref", ref("v1", "", "A"))))
}

func TestValidateUpdate(t *testing.T) {
	old := vref("a.io/v1", "A", "a")
	for _, tc := range []struct {
		immutability objref.Immutability
		ref, old     objref.Ref
		want         []string
	}{
		{objref.Mutable, vref("b.io/v1", "B", "b"), old, nil},
		{objref.Mutable, vref("a.io", "A", "a"), old, []string{"r.apiVersion InvalidAPIVersion"}},
		{objref.ImmutableKind, vref("a.io/v2", "A", "b"), old, nil},
		{objref.ImmutableKind, vref("v1", "B", "b"), old, []string{"r.apiVersion Immutable", "r.kind Immutable"}},
		{objref.Immutable, vref("a.io/v2", "A", "a"), old, nil},
		{objref.Immutable, vref("a.io/v1", "A", "b"), old, []string{"r.name Immutable"}},
		{objref.Immutable, vref("bad", "bad", "Bad"), vref("bad", "bad", "Bad"), nil},
	} {
		rule := objref.Rule{Versioned: true, Immutability: tc.immutability}
		assert.Equal(t, tc.want, fields(rule.ValidateUpdate("r", tc.ref, tc.old)), "%+v", tc)
	}
}

func BenchmarkValidate(b *testing.B) {
	good := ref(aws, "EC2NodeClass", "default")
	b.ReportAllocs()
	for range b.N {
		if err := listed.Validate("spec.nodeClassRef", good); err != nil {
			b.Fatal(err)
		}
	}
}
