package objref_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/objref"
)

type schema struct {
	Default     *string
	MaxLength   int
	Pattern     *regexp.Regexp
	Not         *schema
	Properties  map[string]schema
	Required    []string
	Validations []struct{ Rule string } `json:"x-kubernetes-validations"`
}

func schemaOf(tb testing.TB, rule objref.Rule) schema {
	tb.Helper()
	data, err := rule.CRDSchema()
	require.NoError(tb, err)
	var s schema
	require.NoError(tb, json.Unmarshal(data, &s))
	return s
}

func (s schema) admits(value string) bool {
	return (s.MaxLength == 0 || utf8.RuneCountInString(value) <= s.MaxLength) &&
		s.Pattern.MatchString(value) && (s.Not == nil || !s.Not.admits(value))
}

func TestOnlyTheCoreGroupMayBeLeftOut(t *testing.T) {
	assert.Equal(t, []string{"kind", "name"}, schemaOf(t, plain).Required)
	assert.Equal(t, new(string), schemaOf(t, plain).Properties["group"].Default)
	assert.Equal(t, []string{"group", "kind", "name"}, schemaOf(t, custom).Required)
	assert.Equal(t, []string{"apiVersion", "kind", "name"}, schemaOf(t, versioned).Required)
}

func TestSchemaUsesCELOnlyForKindsAndImmutability(t *testing.T) {
	for _, tc := range []struct {
		rule objref.Rule
		want []string
	}{
		{custom, nil},
		{listed, []string{"(self.group == 'karpenter.k8s.aws' && self.kind == 'EC2NodeClass') || (self.group == 'karpenter.azure.com' && self.kind == 'AKSNodeClass')"}},
		{objref.Rule{Versioned: true, Kinds: mixed.Kinds[:2]}, []string{"(self.apiVersion == 'v1' && self.kind == 'Secret') || (self.apiVersion.startsWith('a.io/') && self.kind == 'Policy')"}},
		{objref.Rule{Immutability: objref.ImmutableKind}, []string{"self.group == oldSelf.group", "self.kind == oldSelf.kind"}},
		{objref.Rule{Immutability: objref.Immutable}, []string{"self.group == oldSelf.group", "self.kind == oldSelf.kind", "self.name == oldSelf.name"}},
	} {
		var got []string
		for _, v := range schemaOf(t, tc.rule).Validations {
			got = append(got, v.Rule)
		}
		assert.Equal(t, tc.want, got)
	}
}

// FuzzValidate holds two laws: the schema refuses the parts that Go refuses, and
// a part that follows a "write ..." hint is accepted.
func FuzzValidate(f *testing.F) {
	for _, tc := range accepted {
		f.Add(tc.ref.Group+tc.ref.APIVersion, tc.ref.Kind, tc.ref.Name)
	}
	for _, tc := range refused {
		f.Add(tc.ref.Group+tc.ref.APIVersion, tc.ref.Kind, tc.ref.Name)
	}
	rules := []objref.Rule{plain, {CustomOnly: true, Names: objref.DNSLabel}, {Versioned: true, Names: objref.PathSegment}, versionedCustom}
	var schemas []schema
	for _, rule := range rules {
		schemas = append(schemas, schemaOf(f, rule))
	}
	f.Fuzz(func(t *testing.T, group, kind, name string) {
		values := map[string]string{"group": group, "apiVersion": group, "kind": kind, "name": name}
		for i, rule := range rules {
			given := ref(group, kind, name)
			if rule.Versioned {
				given = vref(group, kind, name)
			}
			findings := errtypes.FindingsOf(rule.Validate("", given))
			for key, property := range schemas[i].Properties {
				refused := slices.ContainsFunc(findings, func(f errtypes.Finding) bool { return f.Field == key })
				require.Equal(t, !refused, property.admits(values[key]), "%+v: %s %q", rule, key, values[key])
			}
			for _, finding := range findings {
				if advice, ok := strings.CutPrefix(finding.Hint, "write "); ok {
					require.True(t, schemas[i].Properties[finding.Field].admits(advice), finding)
				}
			}
		}
	})
}
