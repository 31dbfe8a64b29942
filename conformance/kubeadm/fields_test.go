package kubeadm_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
)

// TestEveryField proves the table of fields. kubeadmcfg's own tests hold the
// table equal to every-field.yaml. Here kubeadm decodes each document of that
// file, and then each again with one value replaced by one of another type.
func TestEveryField(t *testing.T) {
	var variants []map[string]any
	for text := range strings.SplitSeq(testdata(t, "every-field.yaml"), "---\n") {
		var doc map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(text), &doc))
		theirs, ours := decodes(t, doc)
		require.True(t, theirs && ours, "%s", text)

		for _, key := range slices.Sorted(maps.Keys(doc)) {
			if key == "apiVersion" || key == "kind" || key == "kubernetesVersion" {
				continue
			}
			for _, value := range withOneWrongType(doc[key]) {
				variants = append(variants, map[string]any{"apiVersion": doc["apiVersion"], "kind": doc["kind"], key: value})
			}
		}
	}
	require.Greater(t, len(variants), 400)
	variants = lab.Sample(variants, 80)
	for _, variant := range variants {
		theirs, ours := decodes(t, variant)
		assert.Equal(t, theirs, ours, "%v", variant)
	}
	t.Logf("%d values of another type", len(variants))
}

// withOneWrongType returns, for each scalar in v, the path to it with a value of
// another type at its end.
func withOneWrongType(v any) []any {
	var variants []any
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if slices.Contains([]string{"divisor", "infoBufferSize", "limits", "flushFrequency"}, key) {
				continue // a string or a number, which Check does not judge
			}
			for _, inner := range withOneWrongType(v[key]) {
				variants = append(variants, map[string]any{key: inner})
			}
		}
	case []any:
		for _, inner := range withOneWrongType(v[0]) {
			variants = append(variants, []any{inner})
		}
	case float64: // Which of these a number may be depends on its Go type.
		variants = append(variants, 0.5, 1<<40)
	default:
		variants = append(variants, 7)
		if v == "1m" { // Some durations may be null.
			variants = append(variants, nil)
		}
	}
	return variants
}

// decodes reports whether kubeadm and Check find the document's names and types right.
func decodes(t *testing.T, doc map[string]any) (kubeadmAccepts, checkAccepts bool) {
	t.Helper()
	var pinned string
	if doc["kind"] == "ClusterConfiguration" {
		doc["kubernetesVersion"] = release
	} else {
		pinned = "---\n" + cluster("")
	}
	text, err := yaml.Marshal(doc)
	require.NoError(t, err)
	config := string(text) + pinned
	err = forKubeadm(check(config))
	return !strings.Contains(kubeadm(t, config, "config", "validate").Output(), "error unmarshaling configuration"),
		!errors.Is(err, errtypes.WrongType) && !errors.Is(err, errtypes.UnknownField)
}
