package checker_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
)

// fix returns the file f after its fixes.
func fix(t *testing.T, text string, settings checker.Settings) (string, *checker.Result) {
	result, changes, err := checker.Fix(context.Background(), fsOf(files{"f": text}), checker.Options{Settings: settings})
	require.NoError(t, err)
	if len(changes) == 0 {
		return text, result
	}
	require.Equal(t, text, string(changes[0].Before))
	return string(changes[0].After), result
}

const (
	faultyDNS = ".:53 {\n    cache 30s # short\n    forward . 10.0.0.2\n    {\n        force_tcp\n    }\n}\n"
	fixedDNS  = ".:53 {\n    cache 30 # short\n    forward . 10.0.0.2 {\n        force_tcp\n    }\n}\n"
)

// nestings are the ways in which a document lies in a file.
var nestings = map[string]func(string) string{
	"alone": func(doc string) string { return doc },
	"BOM":   func(doc string) string { return "\uFEFF" + doc },
	"ConfigMap": func(doc string) string {
		return service + "--- # é\n" + configMap("dns", "x", doc) + "---\n" + service
	},
	"CRLF": func(doc string) string { return strings.ReplaceAll(configMap("dns", "x", doc), "\n", "\r\n") },
	"twice": func(doc string) string {
		return configMap("a", "x", doc, "y", doc) + "---\n" + configMap("b", "x", doc)
	},
	"deeper": func(doc string) string { return configMap("addon", "all.yaml", configMap("dns", "x", doc)) },
	"folded by kubectl": func(doc string) string {
		quoted := strings.NewReplacer(`\n    cache`, "\\n\\\n    \\    cache", "kind: ", "kind:\n    ").Replace(strconv.Quote(doc))
		return "kind: ConfigMap\ndata:\n  x: " + quoted + "\n"
	},
	"JSON with needless escapes": func(doc string) string {
		return `{"kind": "ConfigMap", "data": {"x": "# \u003e \ud83d\ude80\n` + strings.ReplaceAll(strconv.Quote(doc)[1:], "/", `\/`) + "}}"
	},
	"twice on one line": func(doc string) string {
		return `{"kind": "ConfigMap", "data": {"x": ` + strconv.Quote(doc) + `, "y": ` + strconv.Quote(doc) + "}}"
	},
	"JSON List": func(doc string) string {
		return `{"kind": "List", "items": [{"kind": "ConfigMap", "note": "\/\ud83d\ude80", "data": {"x": ` + strconv.Quote(doc) + "}}]}"
	},
}

func TestFixesChangeOnlyTheirBytesThroughAnyNesting(t *testing.T) {
	for name, nest := range nestings {
		for before, after := range map[string]string{faultyDNS: fixedDNS, mistyped: strings.Replace(mistyped, "certSans", "certSANs", 1)} {
			got, result := fix(t, nest(before), checker.Settings{})
			assert.Equal(t, nest(after), got, name)
			assert.NoError(t, result.Findings.Err(), name)
		}
	}
}

func TestNothingIsFixedUnderABrokenConfig(t *testing.T) {
	tree := files{"a/.clustercfg.yaml": "exclude: [vendor/]\nstrct: true\n", "a/vendor/f": mistyped, "b/f": mistyped}
	for _, inputs := range [][]checker.Input{nil, {{Path: "a/vendor/f"}, {Path: "a/vendor"}, {Path: "b"}}} {
		result, changes, err := checker.Fix(context.Background(), fsOf(tree), checker.Options{Inputs: inputs})
		require.NoError(t, err)
		require.Len(t, changes, 1)
		assert.Equal(t, "b/f", changes[0].Path)
		assert.Equal(t, "a/.clustercfg.yaml:2 clustercfg/bad-config; a/vendor/f:5 kubeadm/unknown-field", summary(result.Findings))
	}
}

func TestWhatIsNotFixed(t *testing.T) {
	const twoWays = mistyped + "  certsans: [b.test]\n"
	for name, nest := range nestings {
		got, result := fix(t, nest(twoWays), checker.Settings{})
		assert.Equal(t, nest(strings.Replace(twoWays, "certSans", "certSANs", 1)), got, "%s: only one key may get the name", name)
		assert.Error(t, result.Findings.Err(), name)
	}

	suppressed := strings.TrimSpace(mistyped) + " # clustercfg:ignore kubeadm/unknown-field\n"
	got, _ := fix(t, suppressed, checker.Settings{})
	assert.Equal(t, suppressed, got)

	const gate = cluster + "scheduler:\n  extraArgs: [{name: feature-gates, value: PodDisruptionConditions=true}]\n"
	got, result := fix(t, gate, checker.Settings{Kubernetes: "1.34"})
	assert.Equal(t, gate, got, "the file is still for its own release")
	assert.Error(t, result.Findings.Err())
}

func FuzzFixingTwiceIsFixingOnce(f *testing.F) {
	for _, nest := range nestings {
		f.Add(nest(faultyDNS))
		f.Add(nest(mistyped + "  certsans: []\n---\n" + kubelet + "maxpods: 1\n"))
		f.Add(nest(strings.Replace(kubeconfigFor("https://a.test", ""), "server", "sever", 1)))
		f.Add(nest(staticPod))
		f.Add(nest(pod("r.test/kube-apiserver:v1.34.3", "kube-apiserver", "--audit-log-max-age=30")))
	}
	f.Fuzz(func(t *testing.T, text string) {
		once, first := fix(t, text, checker.Settings{})
		twice, second := fix(t, once, checker.Settings{})
		require.Equal(t, once, twice)
		require.Equal(t, summary(first.Findings), summary(second.Findings))

		var out strings.Builder
		before := check(t, files{"f": text}, checker.Options{})
		require.NoError(t, before.WriteText(&out, checker.TextOptions{Excerpts: true}))
		require.NoError(t, before.WriteSARIF(&out))
		require.GreaterOrEqual(t, len(first.Documents), len(before.Documents), "a fix lost a document")
	})
}

func TestSaveLosesNoOtherEdit(t *testing.T) {
	ctx, dir := context.Background(), t.TempDir()
	path := filepath.Join(dir, "Corefile")
	require.NoError(t, os.WriteFile(path, []byte(faultyDNS), 0o600))
	_, changes, err := checker.Fix(ctx, os.DirFS(dir), checker.Options{})
	require.NoError(t, err)
	require.Len(t, changes, 1)

	for content, want := range map[string]error{faultyDNS: nil, fixedDNS: nil, sound: errtypes.Conflict} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		assert.ErrorIs(t, changes[0].Save(ctx, path), want)
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, strings.Replace(content, faultyDNS, fixedDNS, 1), string(saved))
	}
}
