package validation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/objref"
)

var shapeRules = map[string]objref.Rule{
	"issuer":  {DefaultGroup: aws, CustomOnly: true},
	"parent":  {DefaultGroup: aws, DefaultKind: ec2.Kind, Immutability: objref.ImmutableKind},
	"machine": {APIGroupKey: true, DefaultKind: "Secret"},
}

// shapes returns references in JSON, with each part left out, empty, right and wrong.
func shapes(rule objref.Rule) (refs []string) {
	key := "group"
	if rule.APIGroupKey {
		key = "apiGroup"
	}
	part := func(key, value string) string {
		if value == "-" {
			return ""
		}
		return fmt.Sprintf("%q: %q, ", key, value)
	}
	for _, group := range []string{"-", "", aws, "apps", aws + "/v1"} {
		for _, kind := range []string{"-", "", ec2.Kind, "Secret", "Deployment"} {
			refs = append(refs, "{"+part(key, group)+part("kind", kind)+`"name": "a"}`)
		}
	}
	return refs
}

// assertSameShapes compares the server with the check of a file, which can tell
// a part that is left out from one that is empty.
func assertSameShapes(t *testing.T, r resource, key string, rule objref.Rule) {
	for _, text := range shapes(rule) {
		report, err := checker.CheckReferences(strings.NewReader(text), ".", rule)
		require.NoError(t, err)
		assertSameVerdict(t, report.Findings.Err(), r.try(t, "new", fmt.Appendf(nil, "{%q: %s}", key, text)), key+": "+text)
	}
}

func TestDefaultsAndAPIGroupInTheSchema(t *testing.T) {
	rules := map[string]objref.Rule{}
	for key, rule := range shapeRules {
		rules[key] = rule
		rule.Kinds = []objref.GroupKind{ec2}
		if !rule.CustomOnly {
			rule.Kinds = otherKinds
		}
		rules[key+"Listed"] = rule
	}
	shaped := defineRefs(t, "Shape", rules)
	for key, rule := range rules {
		assertSameShapes(t, shaped, key, rule)
	}
}

func TestDefaultsAndAPIGroupInThePolicy(t *testing.T) {
	registry := objref.Registry{Group: otherRegistry.Group, Name: "shapes"}
	installRegistry(t, registry)
	register(t, registry, "provider", otherKinds...)
	guarded := define(t, "Form", anything)
	for key, rule := range shapeRules {
		enforce(t, rule, guarded, "spec."+key, registry)
		guarded.awaitRefusal(t, under(t, key, objref.Ref{}), "denied request: spec."+key)
		rule.Kinds = otherKinds
		assertSameShapes(t, guarded, key, rule)
	}

	guarded.store(t, "old", []byte(`{"parent": {"name": "a"}}`))
	assert.NoError(t, guarded.try(t, "old", under(t, "parent", ec2Ref)), "writing out the defaults changes nothing")
	assert.ErrorContains(t, guarded.try(t, "old", under(t, "parent", aksRef)), "immutable")
}

func TestTheServerRefusesARegistryUnderAReservedDomain(t *testing.T) {
	crd, err := objref.Registry{Group: "refs.example.com", Name: "a"}.CRD()
	require.NoError(t, err)
	for _, group := range []string{"k8s.io", "a.k8s.io", "kubernetes.io", "a.kubernetes.io", "x-k8s.io", "k8s.io.example.com"} {
		cmd := lab.SharedAPIServer(t).Kubectl(t, "create", "--dry-run=server", "-f", "-")
		cmd.Stdin = strings.NewReader(strings.ReplaceAll(string(crd), "refs.example.com", group))
		_, err := objref.Registry{Group: group, Name: "a"}.CRD()
		assert.Equal(t, lab.Try(t, cmd).OK(), err == nil, group)
	}
}

func TestASchemaThatTheCommandPutIntoAFile(t *testing.T) {
	program := lab.Build(t, "./cmd/clustercfg")
	edit := func(path, command string) {
		lab.Run(t, lab.Command(t, program, append(strings.Fields(command), "-w", "-f", path)...))
	}

	const existing = `{"type": "object", "properties": {"ttl": {"type": "string", "format": "duration"},
		"refs": {"type": "array", "maxItems": 9, "items": {"type": "object", "required": ["kind"], "properties": {"namespace": {"type": "string"}}}}}}`
	timers := define(t, "Expiry", []byte(existing))
	require.Error(t, timers.try(t, "a", []byte(`{"ttl": "Never"}`)))
	crd := lab.WriteFile(t, t.TempDir(), "crd.json", string(crdWith("Expiry", []byte(existing))))
	edit(crd, "duration schema --keyword Never --max 1h --path spec.ttl")
	edit(crd, "ref schema --kind A.a.test --default-group a.test --default-kind A --path spec.refs[*]")
	kubectl(t, nil, "apply", "--server-side", "--field-manager", "owner", "-f", crd)
	timers.awaitAdmission(t, []byte(`{"ttl": "Never", "refs": [{"name": "a", "namespace": "b"}]}`))
	timers.awaitRefusal(t, []byte(`{"ttl": "2h"}`), "must be a duration")
	timers.awaitRefusal(t, []byte(`{"refs": [{"name": "a", "kind": "B"}]}`), "the kind must be one of")

	chart := newChart(t, []byte(`{"type": "object"}`))
	edit(chart+"/values.schema.json", "duration schema --keyword Never --path timeouts.deep.ttl")
	eachHelm(t, func(t *testing.T, h helm) {
		for value, ok := range map[string]bool{"Never": true, "1h": true, "1d": false} {
			assert.Equal(t, ok, h.template(t, chart, "timeouts: {deep: {ttl: "+value+"}}").OK(), value)
		}
	})
}
