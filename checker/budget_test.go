package checker_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestTheLimitOnValuesCoversAllDocumentsOfAFile(t *testing.T) {
	half := kubeconfigFor("https://a.example.com", "") + "extensions: [" + strings.Repeat("{},", 300_000) + "]\n"
	result := check(t, files{"all.yaml": half + "---\n" + half}, checker.Options{})
	require.Equal(t, "all.yaml:0 input/too-large", summary(result.Findings))
}

func TestADocumentAfterTooManyFindingsIsAnError(t *testing.T) {
	faulty := "apiVersion: v1\nkind: Config\nclusters:\n" + strings.Repeat("- 1\n", 10_000)
	tree := files{"b.yaml": kubeconfigFor("https://b.example.com", "")}
	for i := range 20 {
		tree[fmt.Sprint("a", i, ".yaml")] = faulty
	}
	result, err := checker.Check(context.Background(), fsOf(tree), checker.Options{})
	require.NoError(t, err)
	require.Equal(t, "b.yaml:1 input/too-large", summary(result.Findings[len(result.Findings)-1:]))
}

func TestAFloodOfFindingsIsCutShort(t *testing.T) {
	const n = 10_100
	flags := append(strings.Fields("kube-apiserver "+crowd("%s", "--x@ ", n)), "--secure-port=x")
	for name, tc := range map[string]struct{ text, last string }{
		"kubelet.yaml":            {kubelet + crowd("%s", "key@: 1\n", n), "further findings"},
		"pod.yaml":                {pod("r.test/kube-apiserver:v1.34.3", flags...), "secure-port"},
		"kubelet-repeats.yaml":    {kubelet + "port: x\n" + strings.Repeat("maxPods: 1\n", n), "port"},
		"repeats.yaml":            {pod("r.test/kube-apiserver:v1.34.3", "kube-apiserver", "--secure-port=x") + strings.Repeat("a: 1\n", n), "secure-port"},
		"rancher/k3s/config.yaml": {strings.Repeat("token: a\ntoken: b\n", n/2) + "cluster-cidr: x\n", "cluster-cidr"},
		"kubeconfig":              {kubeconfigFor("https://a.test:port", "") + strings.Repeat("a: 1\n", n), "cluster.server"},
	} {
		result := check(t, files{name: tc.text}, checker.Options{})
		assert.InDelta(t, 10_000, len(result.Findings), 1, name)
		assert.Contains(t, fmt.Sprint(result.Skipped, result.Findings.Err()), tc.last, name)
		assert.Equal(t, 1, strings.Count(fmt.Sprint(result.Skipped), "there are too many"), name)
	}
}

func TestASuppressedFloodHidesNothingInAnotherFile(t *testing.T) {
	result := check(t, files{
		".clustercfg.yaml": "ignore: [{rule: components/unknown-field, paths: [a.yaml]}]\n",
		"a.yaml":           kubelet + crowd("%s", "key@: 1\n", 10_100), "b.yaml": kubelet + "key: 1\n",
	}, checker.Options{})
	assert.Equal(t, "b.yaml:3 components/unknown-field", summary(result.Findings))
}

func TestNestingEnds(t *testing.T) {
	text := mistyped
	for depth := 1; depth <= 9; depth++ {
		text = configMap("a", "x", text)
		rule := check(t, files{"f": text}, checker.Options{}).Findings[0].Rule
		assert.Equal(t, depth == 9, rule == "input/too-deep", depth)
		assert.Equal(t, depth < 9, rule == "kubeadm/unknown-field", depth)
	}
}

func TestAFloodOfDuplicatesBesideDurationsIsCutShort(t *testing.T) {
	report, err := checker.CheckDurations(strings.NewReader("ttl: 1s\n"+strings.Repeat("a: 1\n", 10_100)), ".ttl", duration.Rule{})
	require.NoError(t, err)
	assert.Len(t, report.Findings, 10_000)
	assert.Contains(t, fmt.Sprint(report.Skipped), "there are too many")
}

func TestTheLimitOnValuesCoversAllDocumentsOfARun(t *testing.T) {
	// Its aliases give it 810,000 values.
	large := kubeconfigFor("https://a.example.com", "") + "x: &x [" + strings.Repeat("a,", 900) + "]\ny: [" + strings.Repeat("*x,", 900) + "]\n"
	result := check(t, files{"a.yaml": large, "b.yaml": configMap("b", "x", large, "y", large), "c/Corefile": sound}, checker.Options{})
	require.Equal(t, "checked checked unread checked", statuses(result), "all but y have room")
	require.ErrorIs(t, result.Err(), errtypes.TooLarge)

	const ignore = "version: 1\nignore: [{rule: kubeconfig/unknown-field, paths: [c.yaml], why: later}]\n"
	commented := "# clustercfg:ignore kubeconfig/unknown-field\n" + large
	result = check(t, files{"a.yaml": commented, "b.yaml": large, "c.yaml": large, ".clustercfg.yaml": ignore}, checker.Options{})
	assert.NotContains(t, fmt.Sprint(result.Findings), "hides no finding", "what was left out may need the suppression")

	var inputs []checker.Input
	for range 3 {
		inputs = append(inputs, checker.Input{Data: []byte(large), Format: checker.Kubeconfig})
	}
	require.Equal(t, "checked checked unread", statuses(check(t, nil, checker.Options{Inputs: inputs})), "a format that is demanded needs room too")
}
