package kubeadm_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// TestPatchesMeanWhatTheReferenceMakes applies random sequences of both kinds of
// patch. Each must fail where the reference fails, and otherwise give its
// result, or be refused for a fault that Check finds in that result.
func TestPatchesMeanWhatTheReferenceMakes(t *testing.T) {
	docs := strings.Split(testdata(t, "cluster.yaml"), "---\n")
	docs[1] += "metadata:\n  p: [1, {q: on}, [a]] # free-form\n  r/s:\n    t~u: |\n      two\n      lines\n"
	asJSON, err := json.MarshalIndent(decode(t, docs[1]), "", "  ")
	require.NoError(t, err)
	layouts := []string{docs[1], strings.ReplaceAll(docs[1], "\n", "\r\n"), string(asJSON) + "\n"}

	outcomes := map[string]int{}
	seeds := uint64(100)
	if lab.Full() {
		seeds = 600
	}
	for seed := range seeds {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		k := parse(t, stream(docs[0], layouts[seed%3], docs[2]))
		for range 10 {
			outcomes[applyBoth(t, k, g)]++
			require.True(t, strings.HasPrefix(string(k.Bytes()), docs[0]) && strings.HasSuffix(string(k.Bytes()), docs[2]))
		}
	}
	t.Log(outcomes)
	for _, outcome := range []string{"same merge", "same operations", "both fail", "refused"} {
		assert.Greater(t, outcomes[outcome], int(seeds/3), outcome)
	}
}

func applyBoth(t *testing.T, k *kubeadmcfg.File, g generator) (outcome string) {
	before := string(k.Bytes())
	doc := middle(t, before)
	var patch, want []byte
	var wantErr error
	if outcome = "same merge"; g.IntN(2) == 0 {
		merge := g.mergePatch(doc)
		merge["apiVersion"], merge["kind"] = doc["apiVersion"], doc["kind"]
		patch = encode(t, merge)
		want, wantErr = jsonpatch.MergePatch(encode(t, doc), patch)
	} else {
		outcome, patch = "same operations", encode(t, g.operations(doc))
		operations, err := jsonpatch.DecodePatch(patch)
		require.NoError(t, err)
		want, wantErr = operations.ApplyWithOptions(encode(t, doc), &jsonpatch.ApplyOptions{})
	}

	_, err := k.Patch(patch, kubeadmcfg.PatchOptions{Kind: kubeadmcfg.ClusterConfiguration, ReplaceLists: true})
	context := []any{"patch %s\non\n%s\nerror %v, the reference's %v", patch, before, err, wantErr}
	if err == nil {
		require.NoError(t, wantErr, context...)
		require.JSONEq(t, string(want), string(encode(t, middle(t, string(k.Bytes())))), context...)
		return outcome
	}
	require.Equal(t, before, string(k.Bytes()), context...)
	if wantErr != nil {
		return "both fail"
	}
	var f *errtypes.Finding
	require.True(t, errors.As(err, &f) && strings.HasPrefix(f.Message, "after the patch"), context...)
	require.ErrorIs(t, check(string(want)+"\n"), f.Reason, context...)
	return "refused"
}

func middle(t *testing.T, config string) map[string]any {
	return decode(t, strings.Split(config, "---\n")[1])
}

func decode(t *testing.T, text string) (doc map[string]any) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &doc), text)
	return doc
}

func encode(t *testing.T, v any) []byte {
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return data
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) key() string { return pick(g, "p", "q", "r/s", "t~u", "on", "0", "a b", "-") }

// value returns any JSON value. It puts no null inside a list, where the
// reference departs from the RFCs: it drops such fields, and fails to test them.
func (g generator) value(depth int, nulls bool) any {
	switch n := g.IntN(10); {
	case n == 0 && nulls:
		return nil
	case n < 6 || depth == 0:
		return pick[any](g, "a", "b.test", "no", "1.30", "", "*.x", "fd00::", "two\nlines\n", "a: #b", 7.0, 0.5, true)
	case n < 8:
		list := []any{}
		for range g.IntN(3) {
			list = append(list, g.value(depth-1, false))
		}
		return list
	}
	object := map[string]any{}
	for range g.IntN(3) {
		object[g.key()] = g.value(depth-1, nulls)
	}
	return object
}

// keys returns the keys of an object that a patch may touch.
func keys(object map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(object)), func(key string) bool { return key == "apiVersion" || key == "kind" })
}

func (g generator) mergePatch(target map[string]any) map[string]any {
	patch := map[string]any{}
	for range 1 + g.IntN(2) {
		key := pick(g, append(keys(target), g.key(), "metadata", "metadata")...)
		if inner, ok := target[key].(map[string]any); ok && g.IntN(5) > 0 {
			patch[key] = g.mergePatch(inner)
		} else {
			patch[key] = g.value(2, true)
		}
	}
	return patch
}

// pointer walks into v at random, and returns where it stops and what is there.
func (g generator) pointer(v any) (string, any) {
	var step string
	var inner any
	switch v := v.(type) {
	case map[string]any:
		step = pick(g, append(keys(v), g.key())...)
		inner = v[step]
	case []any:
		i := g.IntN(len(v) + 2)
		if step = strconv.Itoa(i); i < len(v) {
			inner = v[i]
		} else if g.IntN(2) == 0 {
			step = "-"
		}
	default:
		return "", v
	}
	path := "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step)
	if g.IntN(4) == 0 {
		return path, inner
	}
	rest, inner := g.pointer(inner)
	return path + rest, inner
}

func (g generator) operations(doc map[string]any) []map[string]any {
	var list []map[string]any
	for range 1 + g.IntN(2) {
		path, there := g.pointer(doc)
		from, _ := g.pointer(doc)
		op := map[string]any{"op": pick(g, "add", "add", "remove", "replace", "move", "copy", "test"), "path": path, "from": from}
		op["value"] = g.value(2, false)
		if op["op"] == "test" && there != nil && g.IntN(4) > 0 {
			op["value"] = there
		}
		list = append(list, op)
	}
	return list
}
