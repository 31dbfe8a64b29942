package checker_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func TestSuppression(t *testing.T) {
	const ignore, found = "# clustercfg:ignore kubeadm/unknown-field", " kubeadm/unknown-field"
	above := func(comment string) string { return strings.Replace(mistyped, "  certSans", comment+"\n  certSans", 1) }
	const dns = ".:53 {\n    # clustercfg:ignore corefile/unknown-plugin our build\n    mine\n    yours\n}\n"
	const entry = "ignore:\n- rule: kubeadm/unknown-field\n  paths: [old/]\n  why: frozen\n"
	run(t, map[string]scenario{
		"on the line":     {files: files{"k": strings.TrimSpace(mistyped) + " " + ignore + " on purpose\n"}},
		"above":           {files: files{"k": above("  " + ignore + "\n\n  # more")}},
		"with CRLF":       {files: files{"k": strings.ReplaceAll(above(ignore), "\n", "\r\n")}},
		"too far above":   {files: files{"k": ignore + "\n" + mistyped}, want: "k:1 clustercfg/unused-suppression; k:6" + found},
		"another rule":    {files: files{"k": above("# clustercfg:ignore yaml/syntax,kubeadm/unknown-field")}, want: "k:5 clustercfg/unused-suppression"},
		"no rule":         {files: files{"k": above("# clustercfg:ignore")}, want: "k:5 clustercfg/unknown-rule; k:6" + found},
		"mistyped rule":   {files: files{"k": above(ignore + "s")}, want: "k:5 clustercfg/unknown-rule; k:6" + found},
		"in a ConfigMap":  {files: files{"k": configMap("dns", "Corefile", dns)}, want: "k:9 corefile/unknown-plugin"},
		"in a JSON value": {files: files{"k": `{"kind": "ConfigMap", "data": {"Corefile": ` + strconv.Quote(dns) + "}}"}, want: "k:1 corefile/unknown-plugin"},

		"by path":      {files: files{".clustercfg.yaml": entry, "old/a/k": mistyped, "k": mistyped}, want: "k:5" + found},
		"unused entry": {files: files{".clustercfg.yaml": entry, "k": cluster}, want: ".clustercfg.yaml:2 clustercfg/unused-suppression"},
		"empty entry":  {files: files{".clustercfg.yaml": "ignore:\n- why: x\n"}, want: ".clustercfg.yaml:2 clustercfg/unknown-rule"},
		"excluded":     {files: files{".clustercfg.yaml": "exclude: [./old, '*.bak']\n", "old/k": mistyped, "k.bak": mistyped}},
		"nearest":      {files: files{".clustercfg.yaml": entry, "old/k": mistyped, "old/b/.clustercfg.yaml": "", "old/b/k": mistyped}, want: "old/b/k:5" + found},
	})

	tree := files{".clustercfg.yaml": entry + "exclude: [vendor]\n", "new/k": cluster, "vendor/k": mistyped}
	result := check(t, tree, checker.Options{Inputs: []checker.Input{{Path: "new"}, {Path: "vendor/k"}}})
	assert.Empty(t, result.Findings, "the entry's files were not looked at, and an excluded file stays so when it is named")
}

// This is version 1 of the file, with every key. It must be read for ever.
const configVersion1 = `version: 1
strict: true
format: sarif
kubernetes: "1.33"
coredns: 1.12.1
plugins: [mine]
distro: kubeadm
cni: cilium
context: a
root: node
vpcCIDRs: [10.40.0.0/16]
adminCIDRs: [198.51.100.0/24]
clientCIDRs: [0.0.0.0/0]
roles: {control-plane: [a], worker: [b], node: [c]}
exclude: [vendor/]
ignore:
- {rule: kubeadm/unknown-field, paths: [b/], why: frozen}
clusters:
- {name: old, paths: [b/], kubernetes: "1.32"}
`

func TestConfig(t *testing.T) {
	const removed = "  extraArgs: [{name: cloud-provider, value: external}]\n"
	tree := files{".clustercfg.yaml": configVersion1, "node/x": "", "a/k": cluster + "apiServer:\n" + removed, "b/k": mistyped + removed, "Corefile": ". {\n  mine\n}\n"}
	result := check(t, tree, checker.Options{})
	assert.Equal(t, "a/k:5 components/removed-flag; b/k:6 components/deprecated-flag", summary(result.Findings))
	assert.True(t, result.Strict)
	assert.Equal(t, "sarif", result.OutputFormat)

	result = check(t, tree, checker.Options{Inputs: []checker.Input{{Path: "a"}}, Settings: checker.Settings{Kubernetes: "1.32"}})
	assert.NoError(t, result.Findings.Err(), "an option wins")
	assert.True(t, result.Failed(), "the config above the input is strict")

	for text, want := range map[string]string{
		"kubernets: '1.33'\n": "did you mean kubernetes", "kubernetes: 1.30\n": "quotes", "version: 2\n": "upgrade clustercfg",
		"root: nowhere\n": "no such folder", "vpcCIDRs: [10.0.0.1]\n": "not a CIDR", "clusters: [{name: a}]\n": "no paths", "a: [\n": "YAML",
		"strict: true\n---\nstrict: false\n": "second document",
	} {
		assert.ErrorContains(t, check(t, files{".clustercfg.yaml": text}, checker.Options{}).Findings.Err(), want)
	}
}

func TestACommentMayNameSeveralRules(t *testing.T) {
	for _, rules := range []string{"kubeadm/unknown-field,kubeadm/invalid-host", "kubeadm/unknown-field, kubeadm/invalid-host, as agreed"} {
		result := check(t, files{"f": cluster + "apiServer: {novel: 1, certSANs: [a b]} # clustercfg:ignore " + rules + "\n"}, checker.Options{})
		assert.Empty(t, result.Findings, rules)
		assert.Len(t, result.Suppressed, 2, rules)
	}
}

func TestAConfigTakesEachSpellingOfTrue(t *testing.T) {
	for _, word := range []string{"true", "True", "yes"} {
		assert.True(t, check(t, files{".clustercfg.yaml": "strict: " + word + "\n", "f": cluster}, checker.Options{}).Strict, word)
	}
}
