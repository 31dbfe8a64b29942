package checker_test

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// replacing returns a rule that asks for a replacement of old, and offers that as a fix.
func replacing(name errtypes.Rule, format checker.Format, old, replacement string) checker.Rule {
	return checker.Rule{RuleInfo: errtypes.RuleInfo{Rule: name}, Format: format, Check: func(text *source.Text) (report errtypes.Report) {
		if i := strings.Index(string(text.Content()), old); i >= 0 {
			fixes := text.FixSplice("replace it", errtypes.Splice{Start: i, End: i + len(old), Text: replacement})
			report.Findings = errtypes.Findings{{Severity: errtypes.Warning, Position: text.Position(i), Message: "replace " + old, Fixes: fixes}}
		}
		return report
	}}
}

func TestAFixThatBringsInAnErrorIsNotMade(t *testing.T) {
	tree := files{
		"a/Corefile": faultyDNS, "b/Corefile": sound, "c/k": cluster + "controlPlaneEndpoint: api.test:6443\n", "c/config": kubeconfigFor("https://api.test:6443", ""),
	}
	for name, harmful := range map[string]checker.Rule{
		"in its document":      replacing("test/harm", checker.Corefile, "kubernetes cluster.local", "kubernetse cluster.local"),
		"by breaking its file": replacing("test/harm", checker.Kubeadm, "api.test:6443", "[api"),
		"in another file":      replacing("test/harm", checker.Kubeadm, "api.test", "other.test"),
		"that is suppressed":   replacing("test/harm", checker.Corefile, "kubernetes cluster.local", "cache 0 # clustercfg:ignore corefile/invalid-argument"),
	} {
		result, changes, err := checker.Fix(context.Background(), fsOf(tree), checker.Options{Rules: []checker.Rule{harmful}})
		require.NoError(t, err)
		require.Len(t, changes, 1, name)
		assert.Equal(t, fixedDNS, string(changes[0].After), "%s: the other fixes are made", name)
		require.Len(t, result.Findings, 1, name)
		assert.Empty(t, result.Findings[0].Fixes, name)
	}
}

func TestFixesThatUndoEachOtherEnd(t *testing.T) {
	rules := []checker.Rule{replacing("test/there", checker.Corefile, "0.0.2", "0.0.3"), replacing("test/back", checker.Corefile, "0.0.3", "0.0.2")}
	result, _, err := checker.Fix(context.Background(), fsOf(files{"Corefile": sound}), checker.Options{Rules: rules})
	require.NoError(t, err)
	assert.Equal(t, "Corefile:3 test/back", summary(result.Findings))
}

func TestNoFixFollowsALinkOutOfTheFolder(t *testing.T) {
	const dropIn = "tls-san: [old.test]\n"
	dir := onDisk(t, files{"outside/f": mistyped, "outside/a.yaml": dropIn, "repo/inside.md": mistyped, "node/config.yaml": "tls-san: [a.test]\n"})
	for link, target := range map[string]string{"repo/out": "../outside/f", "repo/in": "inside.md", "alias": "repo", "node/config.yaml.d": "../outside"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	rules := []checker.Rule{replacing("test/rename", checker.K3s, "old.test", "new.test")}
	for named, want := range map[string][]string{"repo": {"repo/in"}, "alias": {"alias/in"}, "repo/out": {"repo/out"}, "node/config.yaml": nil} {
		result, changes, err := checker.Fix(context.Background(), os.DirFS(dir), checker.Options{Inputs: []checker.Input{{Path: named}}, Rules: rules})
		require.NoError(t, err)
		var changed []string
		for _, c := range changes {
			changed = append(changed, c.Path)
		}
		assert.Equal(t, want, changed, named)
		assert.Equal(t, named != "repo/out", len(result.Findings) > 0, "%s: what is not fixed is still reported", named)
	}
}

func TestAChangePrintsNoText(t *testing.T) {
	change := checker.Change{Name: "f", Before: []byte("s3cret"), After: []byte("s3cret")}
	var out strings.Builder
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "change", change)
	fmt.Fprintf(&out, "%v %+v %#v %s", change, &change, change, change)
	assert.Equal(t, 5, strings.Count(out.String(), "checker.Change("))
	assert.NotContains(t, out.String(), "s3cret")
}

// slip makes one small mistake in a word of the text.
func slip(random *rand.Rand, text string) string {
	words := regexp.MustCompile(`[A-Za-z][\w-]{3,}`).FindAllStringIndex(text, -1)
	if len(words) == 0 {
		return text
	}
	at := words[random.IntN(len(words))]
	word := text[at[0]:at[1]]
	i := random.IntN(len(word) - 1)
	slips := []string{
		strings.ToLower(word), strings.ReplaceAll(word, "-", "_"), word + "s", word[:i] + word[i+1:], word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:],
	}
	return text[:at[0]] + slips[random.IntN(len(slips))] + text[at[1]:]
}

// The inputs include the bad examples of all rules, so every format is among them. Each
// is also tried with slips, and inside a ConfigMap.
func TestNoFixAddsAnErrorOrChangesWhatItDidNotName(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 21))
	fixedFormats := map[checker.Format]bool{}
	examples := []errtypes.Example{
		{"k.yaml": mistyped + "---\n" + kubelet + "authentication:\n  webhook: {cacheTtl: 1m}\n"},
		{"capi.yaml": "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlane\nmetadata: {name: a}\nspec:\n  version: v1.32.3\n" +
			"  kubeadmConfigSpec:\n    clusterConfiguration:\n      apiServer:\n        certSans: [api.test]\n        extraArgs:\n          v: \"2\"\n          insecure-port: \"0\"\n"},
		{".clustercfg.yaml": "kubernetes: '1.34'\n", "config.yaml": "tls-sans: [a.test]\nkube-apiserver-arg:\n- v=2\n- insecure-port=0\n"},
		{"pod.yaml": strings.Replace(staticPod, "--v=1", "--insecure-port=0", 1)},
	}
	for _, rule := range checker.Rules() {
		examples = append(examples, rule.Bad)
	}
	for _, example := range examples {
		for round := range 6 {
			tree := files{}
			for _, name := range slices.Sorted(maps.Keys(example)) {
				if tree[name] = example[name]; round > 1 {
					tree[name] = slip(random, tree[name])
				}
				if round%2 == 1 && name != ".clustercfg.yaml" {
					tree[name] = configMap("coredns", path.Base(name), tree[name], "other", "kept: as it is\n")
				}
			}
			for _, format := range assertFixesAreSafe(t, tree) {
				fixedFormats[format] = true
			}
		}
	}
	for _, format := range []checker.Format{checker.Kubeadm, checker.ClusterAPI, checker.K3s, checker.ComponentConfig, checker.ComponentPod, checker.Kubeconfig, checker.Corefile} {
		assert.True(t, fixedFormats[format], "no %s was fixed", format)
	}
}

// assertFixesAreSafe returns the formats of the files that were fixed.
func assertFixesAreSafe(t *testing.T, tree files) (formats []checker.Format) {
	opts := checker.Options{Now: exampleTime}
	_, changes, err := checker.Fix(context.Background(), fsOf(tree), opts)
	require.NoError(t, err)
	if len(changes) == 0 {
		return nil
	}
	fixed := fsOf(tree)
	for _, change := range changes {
		fixed[change.Path] = &fstest.MapFile{Data: change.After}
		// Replay the fixes, to see each one's own change.
		text := change.Before
		for _, f := range change.Fixed {
			next, err := f.Fixes[0].Apply(text)
			require.NoError(t, err)
			assertChangesOnlyWhatItNames(t, f, string(text), string(next))
			text = next
		}
		require.Equal(t, string(change.After), string(text))
	}
	errorsByRule := func(fsys fs.FS) map[errtypes.Rule]int {
		result, err := checker.Check(context.Background(), fsys, opts)
		require.NoError(t, err)
		counts := map[errtypes.Rule]int{}
		for _, f := range errtypes.FindingsOf(result.Err()) {
			counts[f.Rule]++
		}
		for _, d := range result.Documents {
			if d.File == changes[0].Name {
				formats = append(formats, d.Format)
			}
		}
		return counts
	}
	before := errorsByRule(fsOf(tree))
	for rule, n := range errorsByRule(fixed) {
		assert.LessOrEqual(t, n, before[rule], "%s after fixing %v", rule, tree)
	}
	return formats
}

// assertChangesOnlyWhatItNames knows no format. Each word that goes or comes must be on the
// finding's lines, or in what it says.
func assertChangesOnlyWhatItNames(t *testing.T, f errtypes.Finding, before, after string) {
	word := regexp.MustCompile(`\w+`)
	counts := map[string]int{}
	for _, w := range word.FindAllString(before, -1) {
		counts[w]--
	}
	for _, w := range word.FindAllString(after, -1) {
		counts[w]++
	}
	lines := strings.SplitAfter(before, "\n")
	last := min(max(f.Line, f.End.Line), len(lines))
	if last < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[last]), "value:") { // An argument has two lines.
		last++
	}
	named := strings.Join(lines[f.Line-1:last], "") + " " + f.Field + " " + f.Message + " " + f.Hint + " " + f.Fixes[0].Message
	for w, n := range counts {
		assert.True(t, n == 0 || strings.Contains(named, w), "the fix of %v changes %q in\n%s\ngiving\n%s", f, w, before, after)
	}
}
