package yamledit_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/yamledit"
)

// documents returns the documents that are not empty, as Kubernetes reads them.
func documents(text []byte) (docs []string, err error) {
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
		doc, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return docs, nil
		} else if err == nil {
			doc, err = utilyaml.ToJSON(doc)
		}
		if err != nil {
			return nil, err
		}
		if string(doc) != "null" {
			docs = append(docs, string(doc))
		}
	}
}

type operation map[string]any

// operations returns JSON patch operations that change each value below value.
func operations(pointer string, value any) (all []operation) {
	each := func(step string, inner any) {
		path := pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step)
		all = append(all, operation{"op": "replace", "path": path, "value": "on"}, operation{"op": "remove", "path": path})
		all = append(all, operations(path, inner)...)
	}
	switch value := value.(type) {
	case map[string]any:
		all = append(all, operation{"op": "add", "path": pointer + "/new", "value": map[string]any{"k": []any{1, "a\nb\n"}}})
		for _, key := range slices.Sorted(maps.Keys(value)) {
			each(key, value[key])
		}
	case []any:
		all = append(all, operation{"op": "add", "path": pointer + "/0", "value": "new"})
		if len(value) > 1 {
			reversed := slices.Clone(value)
			slices.Reverse(reversed)
			all = append(all, operation{"op": "move", "from": pointer + "/0", "path": pointer + "/-"},
				operation{"op": "replace", "path": pointer, "value": reversed, "reorders": true})
		}
		for i, item := range value {
			each(fmt.Sprint(i), item)
		}
	}
	return all
}

func sortedLines(text []byte) []string {
	return slices.Sorted(slices.Values(strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n")))
}

// TestPatchesOnRealFiles changes every value of files that other people wrote.
// The result must mean what evanphx/json-patch, which Kubernetes uses, makes of it.
func TestPatchesOnRealFiles(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(lab.Public(t, "kubeadm-real"), "*.y*ml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var files, made, refused, reordered, sameLines int
	for _, path := range lab.Sample(paths, 30) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		docs, err := documents(text)
		if err != nil {
			continue
		}
		files++
		for i, doc := range docs {
			var value any
			require.NoError(t, json.Unmarshal([]byte(doc), &value))
			for _, op := range operations("", value) {
				edited, err := patchBoth(t, text, docs, i, op)
				if err != nil {
					assert.True(t, errors.Is(err, errtypes.DuplicateKey) || errors.Is(err, errtypes.SharedAnchor), "%s: %v: %v", path, op, err)
					refused++
					continue
				}
				if made++; op["op"] == "move" || op["reorders"] == true {
					assert.Equal(t, bytes.Count(text, []byte("#")), bytes.Count(edited, []byte("#")), "%s: %v lost a comment", path, op)
					if reordered++; slices.Equal(sortedLines(text), sortedLines(edited)) {
						sameLines++
					}
				}
			}
		}
	}
	t.Logf("%d files: %d patches agree, and %d are refused for a duplicate key or an anchor; of %d that reorder a list, %d only move whole lines",
		files, made, refused, reordered, sameLines)
}

// patchBoth applies op to document i of text, and compares with the judge.
func patchBoth(t *testing.T, text []byte, docs []string, i int, op operation) ([]byte, error) {
	patch, err := json.Marshal([]operation{op})
	require.NoError(t, err)
	f, err := yamledit.Parse(text)
	require.NoError(t, err)
	if err := f.Documents()[i].JSONPatch(bytes.NewReader(patch)); err != nil {
		return nil, err
	}
	decoded, err := jsonpatch.DecodePatch(patch)
	require.NoError(t, err)
	want, err := decoded.Apply([]byte(docs[i]))
	require.NoError(t, err)
	got, err := documents(f.Bytes())
	require.NoError(t, err)
	require.JSONEq(t, string(want), got[i], "%s", patch)
	require.Equal(t, docs, slices.Replace(got, i, i+1, docs[i]))
	return f.Bytes(), nil
}
