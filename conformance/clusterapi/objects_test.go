package clusterapi_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

type mapping = map[string]any

var (
	kinds    = []string{"KubeadmControlPlane", "KubeadmControlPlaneTemplate", "KubeadmConfig", "KubeadmConfigTemplate"}
	versions = []string{"v1beta1", "v1beta2"}
)

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// soundObject returns an object that has a random part of the fields in testdata.
func soundObject(t *testing.T, r *rand.Rand, kind, version string) mapping {
	data, err := os.ReadFile("testdata/" + version + ".yaml")
	require.NoError(t, err)
	var spec mapping
	require.NoError(t, yaml.Unmarshal(data, &spec))
	config := spec["kubeadmConfigSpec"].(mapping)
	keep := pick(r, 0.15, 0.5, 0.9)
	thin(r, keep, spec, "version", "machineTemplate", "kubeadmConfigSpec")
	thin(r, keep, config, pick(r, "clusterConfiguration", "joinConfiguration"))
	for _, key := range []string{"clusterConfiguration", "initConfiguration", "joinConfiguration"} {
		if doc, ok := config[key].(mapping); ok {
			thin(r, keep, doc, "apiServer", "nodeRegistration")
			for _, key := range []string{"apiServer", "nodeRegistration"} {
				if inner, ok := doc[key].(mapping); ok {
					thin(r, keep, inner, "extraArgs", "kubeletExtraArgs")
				}
			}
		}
	}
	group := "controlplane"
	switch {
	case strings.HasPrefix(kind, "KubeadmConfig"):
		group, spec = "bootstrap", config
	case strings.HasSuffix(kind, "Template"):
		machine := spec["machineTemplate"].(mapping)
		if inner, ok := machine["spec"].(mapping); ok {
			machine = inner
		}
		delete(machine, "infrastructureRef")
		delete(machine, "readinessGates")
		delete(spec, "version")
		delete(spec, "replicas")
	}
	if strings.HasSuffix(kind, "Template") {
		spec = mapping{"template": mapping{"spec": spec}}
	}
	return mapping{"apiVersion": group + ".cluster.x-k8s.io/" + version, "kind": kind, "metadata": mapping{"name": "lab"}, "spec": spec}
}

// thin keeps the named keys, and that share of the others.
func thin(r *rand.Rand, share float64, m mapping, keep ...string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if r.Float64() > share && !slices.Contains(keep, key) {
			delete(m, key)
		}
	}
}

// A slot is a value in an object, with the way to replace it.
type slot struct {
	value  any
	set    func(any)
	holder mapping // nil for an item of a list
	key    string
}

func slotsBelow(value any) []slot {
	var slots []slot
	switch v := value.(type) {
	case mapping:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			slots = append(slots, slot{v[key], func(x any) { v[key] = x }, v, key})
			slots = append(slots, slotsBelow(v[key])...)
		}
	case []any:
		for i := range v {
			slots = append(slots, slot{value: v[i], set: func(x any) { v[i] = x }})
			slots = append(slots, slotsBelow(v[i])...)
		}
	}
	return slots
}

// mutate makes one random change below the object's spec, which may or may not break it.
func mutate(r *rand.Rand, object mapping) {
	s := pick(r, slotsBelow(object["spec"])...)
	switch choice := r.IntN(8); {
	case choice == 0 && s.holder != nil:
		delete(s.holder, s.key)
	case choice == 1 && s.holder != nil:
		delete(s.holder, s.key)
		s.holder[pick(r, s.key+"s", strings.ToUpper(s.key), s.key[1:]+"x", "colour")] = s.value
	case choice == 2:
		s.set(pick[any](r, nil, "text", 7, true, []any{"a"}, mapping{"a": "b"}))
	default:
		switch v := s.value.(type) {
		case mapping:
			s.set(mapping{})
		case []any:
			s.set(pick(r, []any{}, slices.Concat(v, v), slices.Repeat(v, 101)))
		case string:
			s.set(pick(r, "", "Other", "two words", strings.Repeat("a", 300), strings.Repeat("é", 1100)))
		case float64:
			s.set(pick(r, -1, 0, 1.5, 2, 5000, 1<<40))
		default:
			s.set("true")
		}
	}
}
