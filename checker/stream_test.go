package checker_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/checker"
)

func listOf(margin int, objects []string) string {
	text := "apiVersion: v1\nitems:\n"
	for _, object := range objects {
		text += indent("# one more\n- "+indent(object, 2)[2:], margin)
	}
	return text + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
}

func asJSON(t *testing.T, text, margin string) string {
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	data, err := json.MarshalIndent(value, "", margin)
	require.NoError(t, err)
	return string(data) + "\n"
}

// A large input is cut into its objects before it is parsed, and a small one is not.
func TestTheSizeOfADumpChangesNoVerdict(t *testing.T) {
	objects := []string{
		service, configMap("dns", "Corefile", faultyDNS+"import /etc/coredns/more/*\n"), configMap("more", "a", "a.test {\n  forward\n}\n"),
		strings.Replace(deployment("coredns/coredns:1.11.1", "volumeMounts: [{name: config, mountPath: /etc/coredns}, {name: more, mountPath: /etc/coredns/more}]"),
			"volumes: [", "volumes: [{name: more, configMap: {name: more}}, ", 1),
		configMap("kubeadm-config", "ClusterConfiguration", mistyped), kubelet + "maxpods: 1\n", staticPod,
	}
	for name, form := range map[string]func([]string) string{
		"stream":        func(objects []string) string { return strings.Join(objects, "---\n") },
		"List":          func(objects []string) string { return listOf(0, objects) },
		"indented List": func(objects []string) string { return listOf(2, objects) },
		"BOM and CRLF":  func(objects []string) string { return "\uFEFF" + strings.ReplaceAll(listOf(0, objects), "\n", "\r\n") },
		"no separator":  func(objects []string) string { return listOf(0, objects[5:]) + listOf(0, objects[:5]) },
		"with more after it": func(objects []string) string {
			return strings.Replace(listOf(0, objects), "items:", "items: # all", 1) + "---\n" + mistyped + "---\n"
		},
		"two Lists": func(objects []string) string { return listOf(0, objects[:2]) + "---\n" + listOf(0, objects[2:]) },
		"JSON":      func(objects []string) string { return asJSON(t, listOf(0, objects), "  ") },
		"JSON, twice": func(objects []string) string {
			return asJSON(t, objects[0], "") + asJSON(t, listOf(0, objects[1:]), "")
		},
		"with an alias": func(objects []string) string {
			return strings.NewReplacer("name: web", "name: &a web", "kind: List", "- {kind: Service, a: *a}\nkind: List").Replace(listOf(0, objects))
		},
		"cut off": func(objects []string) string {
			return listOf(0, append(slices.Clip(objects), "kind: 'Servi"))
		},
	} {
		verdict := func(padding int) []string {
			secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  a: " + strings.Repeat("Z", 1+padding) + "\n"
			text := form(append(slices.Clip(objects), secret))
			result, changes, err := checker.Fix(context.Background(), nil, checker.Options{Inputs: []checker.Input{{Data: []byte(text)}}})
			require.NoError(t, err)
			require.NotEmpty(t, result.Findings, name)
			said := []string{summary(result.Findings), documents(result), fmt.Sprint(result.Skipped)}
			for _, change := range changes {
				said = append(said, strings.ReplaceAll(string(change.After), "Z", ""))
			}
			return said
		}
		assert.Equal(t, verdict(0), verdict(1<<20), name)
	}
}

func TestADumpIsNotHeldToTheLimitsOfOneObject(t *testing.T) {
	// The limit on values goes by the punctuation, so these reach it and are quick to parse.
	other := service + "note: " + strings.Repeat("a,", 20_000) + "\n"
	objects := append(slices.Repeat([]string{other}, 60), configMap("dns", "Corefile", faultyDNS))
	for _, text := range []string{strings.Join(objects, "---\n"), listOf(0, objects), asJSON(t, listOf(0, objects), " ")} {
		for _, in := range []checker.Input{{}, {Path: "all.yaml"}, {Data: []byte(text), Format: checker.Corefile}} {
			result := check(t, files{"all.yaml": text}, checker.Options{Inputs: []checker.Input{in}})
			assert.Equal(t, "checked", statuses(result))
			assert.ErrorContains(t, result.Err(), "is not on the line of forward")
		}
	}
}

func TestTheNumberOfCoresChangesNoResult(t *testing.T) {
	tree := files{}
	for i, rule := range checker.Rules() {
		for name, text := range rule.Bad {
			tree[fmt.Sprintf("%d/%s", i, name)] = text
		}
	}
	run := func(cores int) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		result, err := checker.Check(context.Background(), fsOf(tree), checker.Options{Now: now})
		require.NoError(t, err)
		require.Greater(t, len(result.Findings), 100)
		return fmt.Sprint(result.Findings, result.Skipped, result.Documents)
	}
	assert.Equal(t, run(1), run(8))
}

func TestTheFaultOfADumpIsNamed(t *testing.T) {
	objects := append(slices.Repeat([]string{service + "note: '" + strings.Repeat("a,", 20_000) + "'\n"}, 60), configMap("dns", "Corefile", sound))
	list, json := listOf(0, objects), asJSON(t, listOf(0, objects), " ")
	for text, want := range map[string]string{
		list + "---\n":        "",
		list[:len(list)-9999]: "input/truncated",
		json[:len(json)-9999]: "input/truncated",
		listOf(0, objects[60:]) + listOf(0, []string{service}): "yaml/duplicate-key",
	} {
		_, rule, _ := strings.Cut(summary(check(t, nil, checker.Options{Inputs: []checker.Input{{Data: []byte(text)}}}).Findings), " ")
		assert.Equal(t, want, rule, text[len(text)-40:])
	}
}

func TestADumpIsSavedThoughNoDocumentMayBeAsLarge(t *testing.T) {
	change := checker.Change{Before: bytes.Repeat([]byte("# padding\n"), 7<<20), After: []byte(sound)}
	path := filepath.Join(t.TempDir(), "all.yaml")
	require.NoError(t, os.WriteFile(path, change.Before, 0o600))
	require.NoError(t, change.Save(context.Background(), path))
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, sound, string(saved))
}
