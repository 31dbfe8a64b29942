package validation_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/clustercfg/clustercfg/objref"
)

const aws = "karpenter.k8s.aws"

var (
	ec2 = objref.GroupKind{Group: aws, Kind: "EC2NodeClass"}
	aks = objref.GroupKind{Group: "karpenter.azure.com", Kind: "AKSNodeClass"}

	ec2Ref = ref(aws, ec2.Kind, "default")
	aksRef = ref(aks.Group, aks.Kind, "default")
)

func ref(group, kind, name string) objref.Ref {
	return objref.Ref{Group: group, Kind: kind, Name: name}
}

func letters(n int) string { return strings.Repeat("a", n) }

// badRefs has one reference for each of 17 kinds of mistake.
var badRefs = []objref.Ref{
	ref("", ec2.Kind, "default"),
	ref(aws, "", "default"),
	ref(aws, ec2.Kind, ""),
	ref(aws+"/v1", ec2.Kind, "default"),
	ref("v1", ec2.Kind, "default"),
	ref("Karpenter.K8s.AWS", ec2.Kind, "default"),
	ref(aws+" ", ec2.Kind, "default"),
	ref(aws, "ec2nodeclass", "default"),
	ref(aws, "EC2 NodeClass", "default"),
	ref(aws, ec2.Kind, "Default"),
	ref(aws, ec2.Kind, "ns/default"),
	ref(aws, ec2.Kind, "a_b"),
	ref(aws, ec2.Kind, letters(254)),
	ref(aws, "Ec2NodeClass", "default"),
	ref(aws, "EC2NodeClasses", "default"),
	ref(aws, aks.Kind, "default"),
	ref("karpenter.sh", ec2.Kind, "default"),
}

var (
	otherKinds = []objref.GroupKind{ec2, aks, {Kind: "Secret"}, {Group: "apps", Kind: "Deployment"}, {Group: "a.io", Kind: "widget"}}

	oddRefs = []objref.Ref{
		ec2Ref, aksRef, ref("", "Secret", "a"), ref("apps", "Deployment", "a.b"), ref("apps", "Secret", "a"), ref("a.io", "widget", "a"),
		ref("v2beta1", "Secret", "a"), ref("v1.io", "My-Kind", "a"), ref("a..io", "K", "a"), ref("a.io\n", "K", "a"),
		ref(letters(250)+".io", "K", "a"), ref(letters(251)+".io", "K", "a"), ref("a.io", "A"+letters(62), "a"), ref("a.io", "A"+letters(63), "a"),
		ref("k8s.aws", "EC2NodeClass.karpenter", "a"), ref("a.io", "K-", "a"), ref("a.io", "\u212aind", "a"),
		ref(aws, ec2.Kind, letters(63)), ref(aws, ec2.Kind, letters(64)), ref(aws, ec2.Kind, letters(253)),
		ref(aws, ec2.Kind, "system:é"), ref(aws, ec2.Kind, ".."), ref(aws, ec2.Kind, "..."), ref(aws, ec2.Kind, "a%b"), ref(aws, ec2.Kind, "a\n"),
	}
)

// refsFor returns the bad and the odd references, in the form that rule expects.
func refsFor(rule objref.Rule) []objref.Ref {
	var refs []objref.Ref
	for _, list := range [][]objref.Ref{badRefs, oddRefs} {
		for _, r := range list {
			if !rule.Versioned {
				refs = append(refs, r)
				continue
			}
			for _, version := range []string{"", "v1", "/v1", "/V1", "/" + letters(63), "/" + letters(64)} {
				refs = append(refs, objref.Ref{APIVersion: r.Group + version, Kind: r.Kind, Name: r.Name})
			}
		}
	}
	return refs
}

func schemaOf(t *testing.T, rule objref.Rule) json.RawMessage {
	t.Helper()
	schema, err := rule.CRDSchema()
	require.NoError(t, err)
	return schema
}

// under returns a spec that has ref under key.
func under(t *testing.T, key string, ref objref.Ref) []byte {
	t.Helper()
	return toJSON(t, map[string]objref.Ref{key: ref})
}

func defineRefs(t *testing.T, kind string, rules map[string]objref.Rule) resource {
	t.Helper()
	properties := map[string]json.RawMessage{}
	for key, rule := range rules {
		properties[key] = schemaOf(t, rule)
	}
	return define(t, kind, objectOf(t, properties))
}

func assertSameVerdict(t *testing.T, inGo, onServer error, about string) {
	t.Helper()
	if inGo == nil {
		assert.NoError(t, onServer, about)
	} else {
		assert.True(t, apierrors.IsInvalid(onServer), "%s\nGo: %v\nserver: %v", about, inGo, onServer)
	}
}

func TestRefSchemaAgreesWithGo(t *testing.T) {
	rules := map[string]objref.Rule{
		"plain":           {},
		"custom":          {CustomOnly: true, Names: objref.DNSLabel},
		"listed":          {Kinds: otherKinds, Names: objref.PathSegment},
		"versioned":       {Versioned: true},
		"versionedCustom": {Versioned: true, CustomOnly: true},
		"versionedListed": {Versioned: true, Kinds: otherKinds},
	}
	holders, count := defineRefs(t, "Holder", rules), 0
	for key, rule := range rules {
		for _, r := range refsFor(rule) {
			assertSameVerdict(t, rule.Validate("", r), holders.try(t, "a", under(t, key, r)), fmt.Sprintf("%s: %+v", key, r))
			count++
		}
	}
	t.Logf("compared %d verdicts", count)
}

func TestAProviderInjectsItsKindsIntoAnInstalledCRD(t *testing.T) {
	rule := objref.Rule{CustomOnly: true}
	claims := defineRefs(t, "Claim", map[string]objref.Rule{"ref": rule})
	admitted := func() (n int) {
		for _, r := range badRefs {
			if claims.try(t, "a", under(t, "ref", r)) == nil {
				n++
			}
		}
		return n
	}
	assert.Equal(t, 4, admitted(), "syntax alone lets the well-formed mistakes through")

	rule.Kinds = append(rule.Kinds, ec2)
	kubectl(t, nil, "patch", "crd", "claims."+testGroup, "--type", "json", "--patch", fmt.Sprintf(
		`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/ref", "value": %s}]`, schemaOf(t, rule)))
	claims.awaitRefusal(t, under(t, "ref", aksRef), "the kind must be one of EC2NodeClass.karpenter.k8s.aws")
	assert.Zero(t, admitted())
	assert.NoError(t, claims.try(t, "a", under(t, "ref", ec2Ref)))
}

// assertSameUpdates stores a reference under key, and compares the server with
// Go on changing each of its parts.
func assertSameUpdates(t *testing.T, r resource, key string, rule objref.Rule) {
	t.Helper()
	versions := []objref.Ref{ref("apps", "Deployment", "a"), ref("apps", "Deployment", "b"), ref("apps", "Secret", "a"), ref("", "Secret", "a")}
	if rule.Versioned {
		for i, v := range versions {
			versions[i] = objref.Ref{APIVersion: strings.TrimPrefix(v.Group+"/v1", "/"), Kind: v.Kind, Name: v.Name}
		}
		versions = append(versions, objref.Ref{APIVersion: "apps/v2", Kind: "Deployment", Name: "a"})
	}
	for i, old := range versions {
		name := fmt.Sprint(strings.ToLower(key), i)
		r.store(t, name, under(t, key, old))
		for _, next := range versions {
			assertSameVerdict(t, rule.ValidateUpdate("", next, old), r.try(t, name, under(t, key, next)), fmt.Sprintf("%s: %+v to %+v", key, old, next))
		}
	}
}

func TestImmutabilityAgreesWithGo(t *testing.T) {
	rules := map[string]objref.Rule{
		"free":          {},
		"fixedKind":     {Immutability: objref.ImmutableKind},
		"fixed":         {Immutability: objref.Immutable, Names: objref.PathSegment},
		"versionedKind": {Immutability: objref.ImmutableKind, Versioned: true},
		"versioned":     {Immutability: objref.Immutable, Versioned: true},
	}
	anchors := defineRefs(t, "Anchor", rules)
	for key, rule := range rules {
		assertSameUpdates(t, anchors, key, rule)
	}
}

func TestRefSchemaFitsTheCostBudget(t *testing.T) {
	kinds := func(n int) (list []objref.GroupKind) {
		for i := range n {
			list = append(list, objref.GroupKind{Group: aws, Kind: fmt.Sprint("EC2NodeClass", i)})
		}
		return list
	}
	for _, versioned := range []bool{false, true} {
		with := func(n int, immutability objref.Immutability) []byte {
			return schemaOf(t, objref.Rule{Versioned: versioned, Kinds: kinds(n), Immutability: immutability})
		}
		for name, field := range map[string]json.RawMessage{
			"100 kinds, immutable":          with(100, objref.Immutable),
			"100 kinds in a list of 1000":   listOf(with(100, objref.Mutable), `"maxItems": 1000,`),
			"5 kinds in an unbounded list":  listOf(with(5, objref.Mutable), ""),
			"no kinds in unbounded nesting": listOf(listOf(with(0, objref.Mutable), ""), ""),
		} {
			result := tryCRD(t, field)
			assert.True(t, result.OK(), "%s: %s", name, result.Stderr)
		}
		assert.Contains(t, tryCRD(t, listOf(with(100, objref.Mutable), "")).Stderr, "exceeds budget", "the server does count")
	}
}
