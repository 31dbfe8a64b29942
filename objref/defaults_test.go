package objref_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/objref"
)

func TestDefaultsAndTheGroupKey(t *testing.T) {
	gateway := objref.Rule{DefaultGroup: "g.test", DefaultKind: "Gateway", Kinds: []objref.GroupKind{{Group: "g.test", Kind: "Gateway"}, {Kind: "Service"}}}
	byAPIGroup := objref.Rule{APIGroupKey: true, CustomOnly: true}
	for _, tc := range []struct {
		rule  objref.Rule
		ref   objref.Ref
		field string
	}{
		{gateway, objref.Ref{Name: "a"}, ""},
		{gateway, objref.Ref{Kind: "Service", Name: "a", EmptyGroup: true}, ""},
		{gateway, objref.Ref{Kind: "Service", Name: "a"}, "group"},
		{gateway, objref.Ref{APIGroup: "g.test", Name: "a"}, "apiGroup"},
		{byAPIGroup, objref.Ref{APIGroup: "g.test", Kind: "A", Name: "a"}, ""},
		{byAPIGroup, objref.Ref{APIGroup: "g.test/v1", Kind: "A", Name: "a"}, "apiGroup"},
		{byAPIGroup, objref.Ref{APIGroup: "g.test", Group: "g.test", Kind: "A", Name: "a"}, "group"},
	} {
		var fields string
		for _, f := range errtypes.FindingsOf(tc.rule.Validate("", tc.ref)) {
			fields += f.Field
		}
		assert.Equal(t, tc.field, fields, tc.ref)
	}

	gateway.Immutability = objref.Immutable
	assert.NoError(t, gateway.ValidateUpdate("", objref.Ref{Group: "g.test", Kind: "Gateway", Name: "a"}, objref.Ref{Name: "a"}), "writing out a default is no change")

	for _, rule := range []objref.Rule{{DefaultGroup: "a' || '"}, {DefaultKind: "a'"}, {Versioned: true, DefaultGroup: "a.test"}, {Versioned: true, APIGroupKey: true}} {
		_, err := rule.CRDSchema()
		assert.Error(t, err, rule)
	}
}

func TestARegistryUnderAReservedDomain(t *testing.T) {
	for group, refused := range map[string]bool{"k8s.io": true, "refs.kubernetes.io": true, "x-k8s.io": false, "k8s.io.test": false} {
		_, err := objref.Registry{Group: group, Name: "a"}.CRD()
		assert.Equal(t, refused, err != nil, group)
	}
}
