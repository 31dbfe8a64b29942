package objref_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/objref"
)

var (
	registry   = objref.Registry{Group: "refs.example.com", Name: "nodeclasses"}
	nodeClaims = objref.Target{APIVersion: "karpenter.sh/v1", Resource: "nodeclaims", Path: "spec.nodeClassRef"}
)

func assertManifest(t *testing.T, file string, got json.RawMessage) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	want, err := yaml.YAMLToJSON(text)
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got))
}

// The conformance suite gives manifests like these to a real API server. This
// test makes a change to them show in review.
func TestManifests(t *testing.T) {
	crd, err := registry.CRD()
	require.NoError(t, err)
	assertManifest(t, "crd.yaml", crd)

	rule := objref.Rule{Kinds: []objref.GroupKind{ec2}, Immutability: objref.ImmutableKind}
	policy, binding, err := rule.Policy(nodeClaims, registry)
	require.NoError(t, err)
	assertManifest(t, "policy.yaml", policy)
	assertManifest(t, "binding.yaml", binding)
}

func TestPolicyForACoreResource(t *testing.T) {
	policy, _, err := versioned.Policy(objref.Target{APIVersion: "v1", Resource: "persistentvolumes", Path: "spec.claimRef"}, registry)
	require.NoError(t, err)
	assert.Contains(t, string(policy), `"name":"persistentvolumes.spec.claimref"`)
	assert.Contains(t, string(policy), `"apiGroups":[""],"apiVersions":["v1"]`)
}

func TestRegistration(t *testing.T) {
	const head = `{"apiVersion":"refs.example.com/v1","kind":"KindRegistry","metadata":{"name":"nodeclasses"}`

	got, err := registry.Registration()
	require.NoError(t, err)
	assert.JSONEq(t, head+`}`, string(got), "with no spec, not even a client-side apply can erase entries")

	got, err = registry.Registration(ec2, objref.GroupKind{Kind: "Secret"}, ec2)
	require.NoError(t, err)
	assert.JSONEq(t, head+`,"spec":{"kinds":[{"group":"karpenter.k8s.aws","kind":"EC2NodeClass"},{"group":"","kind":"Secret"}]}}`, string(got))
}

func TestCallersTextNeverBecomesCEL(t *testing.T) {
	const text = "a' || true || '"
	bad := objref.Rule{Kinds: []objref.GroupKind{ec2, {Group: text, Kind: text}}}
	wantKinds := []string{"kinds[1].group InvalidGroup", "kinds[1].kind InvalidKind"}

	_, err := bad.CRDSchema()
	assert.Equal(t, wantKinds, fields(err))
	_, err = registry.Registration(bad.Kinds...)
	assert.Equal(t, wantKinds, fields(err))
	_, _, err = bad.Policy(objref.Target{APIVersion: text, Resource: text, Path: text}, objref.Registry{Group: text, Name: text})
	assert.Equal(t, append(wantKinds,
		"target.apiVersion InvalidAPIVersion", "target.resource InvalidValue", "target.path InvalidValue",
		"registry.group InvalidGroup", "registry.name InvalidName"), fields(err))
}

func TestManifestsThatCouldNotWorkAreRefused(t *testing.T) {
	for path, want := range map[string]string{
		"":             "target.path Required",
		".spec.ref":    "target.path InvalidValue",
		"spec.refs[0]": "target.path InvalidValue",
		"spec.in.ref":  "target.path InvalidValue",
		letters(230):   "target OutOfRange",
	} {
		target := nodeClaims
		target.Path = path
		_, _, err := plain.Policy(target, registry)
		assert.Equal(t, []string{want}, fields(err), path)
	}
	for _, group := range []string{"nodot", letters(236) + ".io"} {
		_, err := objref.Registry{Group: group, Name: "a"}.CRD()
		assert.Equal(t, []string{"registry.group InvalidGroup"}, fields(err))
	}
	_, err := objref.Rule{CustomOnly: true, Kinds: []objref.GroupKind{{Group: "apps", Kind: "Deployment"}}}.CRDSchema()
	assert.Equal(t, []string{"kinds[0].group InvalidGroup"}, fields(err))
}
