package checker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func TestAMereMentionIsNotParsed(t *testing.T) {
	for text, parsed := range map[string]bool{
		"# for KubeletConfiguration\n":                   false,
		"job: kube-proxy\nkind: Deployment\n":            false,
		"name: kube-proxy-rules\n":                       false,
		"job: kube-proxy\nkind: DaemonSet\n":             true,
		"run: kube-proxy --v=2\n":                        true,
		"a: \"b\n  # c\\nkind: KubeletConfiguration\"\n": true,
	} {
		result := check(t, files{"a.yaml": text + "broken: [\n"}, checker.Options{})
		assert.Equal(t, parsed, len(result.Documents) > 0, text)
	}
}

func TestAComponentIsFoundWhateverFollowsItsName(t *testing.T) {
	for name, text := range map[string]string{
		"a.service": "[Service]\nExecStart=/opt/kube-scheduler \\\n#  --v=4 \\\n  --port=0\n",
		"b.sh":      "kube-scheduler \\\n  `# why` \\\n  --port=0\n",
		"c.sh":      "kube-scheduler >log 2>&1 --port=0\n",
		"d.yaml":    "- shell: \"kube-scheduler\\t--port=0\"\n",
		"e.yaml":    "kind: # why\n  Pod\nspec:\n  containers:\n  - image: r.test/kube-scheduler:v1.34.3\n    args: [--port=0]\n",
	} {
		result := check(t, files{name: text}, checker.Options{Settings: checker.Settings{Kubernetes: "1.34"}})
		assert.Contains(t, summary(result.Findings), "components/removed-flag", name)
	}
}
