package validation_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/objref"
)

// anything is a schema that checks nothing, so that each refusal is the policy's.
var anything = []byte(`{"type": "object", "x-kubernetes-preserve-unknown-fields": true}`)

func (r resource) awaitRefusal(t *testing.T, spec []byte, message string) {
	t.Helper()
	lab.Poll(t, message, func() error {
		if err := r.try(t, "new", spec); err == nil || !strings.Contains(err.Error(), message) {
			return errors.Join(errors.New("not so refused"), err)
		}
		return nil
	})
}

func (r resource) awaitAdmission(t *testing.T, spec []byte) {
	t.Helper()
	lab.Poll(t, "admission", func() error { return r.try(t, "new", spec) })
}

func installRegistry(t *testing.T, registry objref.Registry) {
	t.Helper()
	crd, err := registry.CRD()
	require.NoError(t, err)
	applyCRD(t, crd)
	register(t, registry, "owner")
}

func register(t *testing.T, registry objref.Registry, provider string, kinds ...objref.GroupKind) {
	t.Helper()
	registration, err := registry.Registration(kinds...)
	require.NoError(t, err)
	apply(t, provider, registration)
}

func enforce(t *testing.T, rule objref.Rule, r resource, path string, registry objref.Registry) (binding []byte) {
	t.Helper()
	policy, binding, err := rule.Policy(objref.Target{APIVersion: testGroup + "/v1", Resource: strings.ToLower(r.kind) + "s", Path: path}, registry)
	require.NoError(t, err)
	apply(t, "owner", policy)
	apply(t, "owner", binding)
	return binding
}

func poolSpec(t *testing.T, ref objref.Ref, weight int) []byte {
	t.Helper()
	return fmt.Appendf(nil, `{"weight": %d, "template": {"spec": {"nodeClassRef": %s}}}`, weight, toJSON(t, ref))
}

// otherRegistry is in a group of its own, and so has a CRD of its own.
var otherRegistry = objref.Registry{Group: "others.example.com", Name: "others"}

// fillDiscoveryCache puts the server in the state of any cluster that already has
// a policy with params: it has cached its kinds, and is slow to see new ones.
func fillDiscoveryCache(t *testing.T) {
	t.Helper()
	others := define(t, "Other", anything)
	installRegistry(t, otherRegistry)
	enforce(t, objref.Rule{}, others, "spec.ref", otherRegistry)
	others.awaitRefusal(t, under(t, "ref", ec2Ref), "not registered")
}

// discoveryDelay is the documented wait between a registry's CRD and a binding.
const discoveryDelay = 35 * time.Second

func TestPolicyWithTwoProviders(t *testing.T) {
	fillDiscoveryCache(t)
	pools := define(t, "NodePool", anything)
	for _, bad := range badRefs {
		require.NoError(t, pools.try(t, "new", poolSpec(t, bad, 1)), "without the policy, nothing is refused")
	}
	typo := ref(aws, "Ec2NodeClass", "default")
	pools.store(t, "legacy", poolSpec(t, typo, 1))

	registry := objref.Registry{Group: "refs.example.com", Name: "nodeclasses"}
	installRegistry(t, registry)
	register(t, registry, "aws", ec2)
	register(t, registry, "azure", aks)
	time.Sleep(discoveryDelay)
	binding := enforce(t, objref.Rule{CustomOnly: true}, pools, "spec.template.spec.nodeClassRef", registry)

	t.Run("installing locks nobody out", func(t *testing.T) {
		lab.Poll(t, "the policy", func() error {
			refusal := pools.try(t, "new", poolSpec(t, typo, 1))
			require.NoError(t, pools.try(t, "new", poolSpec(t, ec2Ref, 1)))
			require.NoError(t, pools.try(t, "new", poolSpec(t, aksRef, 1)))
			if refusal == nil {
				return errors.New("not yet in force")
			}
			assert.ErrorContains(t, refusal, "spec.template.spec.nodeClassRef: Ec2NodeClass.karpenter.k8s.aws is not registered; "+
				"the known kinds are EC2NodeClass.karpenter.k8s.aws, AKSNodeClass.karpenter.azure.com")
			return nil
		})
	})
	t.Run("every bad reference is refused", func(t *testing.T) {
		require.Len(t, badRefs, 17)
		for _, bad := range badRefs {
			assert.ErrorContains(t, pools.try(t, "new", poolSpec(t, bad, 1)), "denied request: spec.template.spec.nodeClassRef", "%+v", bad)
		}
	})
	t.Run("an object that is already wrong can be edited and mended", func(t *testing.T) {
		assert.NoError(t, pools.try(t, "legacy", poolSpec(t, typo, 2)))
		assert.NoError(t, pools.try(t, "legacy", poolSpec(t, ec2Ref, 1)))
		assert.ErrorContains(t, pools.try(t, "legacy", poolSpec(t, ref(aws, typo.Kind, "other"), 1)), "not registered")
	})
	t.Run("an object without a reference passes", func(t *testing.T) {
		assert.NoError(t, pools.try(t, "new", []byte(`{"weight": 1}`)))
	})
	t.Run("each party changes only its own entries", func(t *testing.T) {
		register(t, registry, "owner")
		register(t, registry, "azure")
		pools.awaitRefusal(t, poolSpec(t, aksRef, 1), "not registered")
		require.NoError(t, pools.try(t, "new", poolSpec(t, ec2Ref, 1)))

		register(t, registry, "aws")
		pools.awaitRefusal(t, poolSpec(t, ec2Ref, 1), "no kinds are")
		assert.NoError(t, pools.try(t, "legacy", poolSpec(t, typo, 2)))
	})
	t.Run("removing the registry before the binding is the lockout", func(t *testing.T) {
		kubectl(t, nil, "delete", "kindregistries."+registry.Group, registry.Name)
		pools.awaitRefusal(t, []byte(`{"weight": 1}`), "no params found")
		kubectl(t, binding, "delete", "-f", "-")
		pools.awaitAdmission(t, poolSpec(t, typo, 1))
	})
}

func TestPolicyAgreesWithGo(t *testing.T) {
	kinds := append([]objref.GroupKind{{Group: "apps", Kind: "Secret"}}, otherKinds...)
	registry := objref.Registry{Group: otherRegistry.Group, Name: "guards"}
	installRegistry(t, registry)
	register(t, registry, "provider", kinds[2:]...)

	guarded, count := define(t, "Guard", anything), 0
	for key, rule := range map[string]objref.Rule{
		"plain":     {Immutability: objref.ImmutableKind, Names: objref.PathSegment},
		"versioned": {Immutability: objref.Immutable, Versioned: true},
		"namespace": {Names: objref.DNSLabel}, // a word that CEL reserves
	} {
		rule.Kinds = kinds[:2] // The policy adds these to the registry's.
		enforce(t, rule, guarded, "spec."+key, registry)
		guarded.awaitRefusal(t, under(t, key, objref.Ref{}), "denied request: spec."+key)

		rule.Kinds = kinds
		for _, r := range refsFor(rule) {
			assertSameVerdict(t, rule.Validate("", r), guarded.try(t, "new", under(t, key, r)), fmt.Sprintf("%s: %+v", key, r))
			count++
		}
		assertSameUpdates(t, guarded, key, rule)
	}
	t.Logf("compared %d verdicts on new objects", count)
}
