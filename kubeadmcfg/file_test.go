package kubeadmcfg_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestParseRefuses(t *testing.T) {
	bomb := clusterDoc + "a0: &a0 [" + strings.Repeat("x", 1<<10) + "]\n"
	for i := '1'; i <= '9'; i++ {
		bomb += "a" + string(i) + ": &a" + string(i) + " [" + strings.Repeat("*a"+string(i-1)+",", 9) + "]\n"
	}
	for _, c := range []struct {
		name, input string
		reason      errtypes.Reason
		says        string
	}{
		{"nothing", "", errtypes.Empty, "holds no configuration"},
		{"comments", "# soon\n---\n", errtypes.Empty, "holds no configuration"},
		{"a Secret", "apiVersion: v1\nkind: Secret\nstringData: {token: " + token + "}\n", errtypes.WrongKind, "2:7: kind: the file is a Secret"},
		{"a kubeconfig", "kind: Config\nusers: [{user: {token: hunter2}}]\n", errtypes.WrongKind, "is a kubeconfig"},
		{"a ConfigMap", "apiVersion: v1\nkind: ConfigMap\n", errtypes.WrongKind, "the entry ClusterConfiguration"},
		{"a token file", token + "\n", errtypes.WrongKind, "has no kind"},
		{"a token for a kind", "kind: " + token + "\n", errtypes.WrongKind, "no valid kind"},
		{"tabs", clusterDoc + "apiServer:\n\tcertSANs: []\n", errtypes.Syntax, "tabs"},
		{"cut in a token", initDoc + "bootstrapTokens:\n- token: " + token[:18], errtypes.Truncated, "4:10: bootstrapTokens[0].token"},
		{"cut in a key", initDoc + "certificateKey: " + certKey[:30], errtypes.Truncated, "cut short"},
		{"cut in quotes", initDoc + `certificateKey: "` + certKey[:30], errtypes.Truncated, "middle of a value"},
		{"cut in a field's name", clusterDoc + "networking:\n  podSub", errtypes.Truncated, "cut short"},
		{"cut in a subnet", clusterDoc + "networking:\n  podSubnet: 10.244.0", errtypes.Truncated, "cut short"},
		{"cut in a version", clusterDoc + "kubernetesVersion: v1.3", errtypes.Truncated, "cut short"},
		{"cut in a boolean", kubelet + "failSwapOn: fal", errtypes.Truncated, "cut short"},
		{"cut in a kind", clusterDoc[:len(clusterDoc)-5], errtypes.Truncated, "cut short"},
		{"cut in a later header", clusterDoc + next + initDoc[:20], errtypes.Truncated, "4:13: apiVersion"},
		{"cut in a later first word", clusterDoc + next + "apiVer", errtypes.Truncated, "cut short"},
		{"cut JSON", `{"kind": "ClusterConfiguration", "apiServer": {`, errtypes.Truncated, "middle of a value"},
		{"too large", clusterDoc + strings.Repeat("#", limits.MaxBytes), errtypes.TooLarge, "64 MiB"},
		{"too deep", clusterDoc + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), errtypes.TooDeep, "200"},
		{"an alias bomb", bomb, errtypes.TooLarge, "64 MiB"},
		{"an alias cycle", clusterDoc + "a: &a [*a]\n", errtypes.Cycle, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := kubeadmcfg.Parse([]byte(c.input))
			require.ErrorIs(t, err, c.reason)
			assert.ErrorContains(t, err, c.says)
			assertNoCredential(t, err.Error())
		})
	}
}

// A fault in the last value is no sign of a cut unless more text could mend it.
func TestParseTakesWholeFilesWithoutAFinalNewline(t *testing.T) {
	for _, last := range []string{
		"apiServer:", "controlPlaneEndpoint: LB.example.com", `kubernetesVersion: "v1.34"`, "kubernetesVersion: stable",
		"apiServer:\n  certSANs: a", "networking:\n  podSubnet: 10.0.0.0/31", "metadata: na", "# kubernetesVersion: v1.",
	} {
		_, err := kubeadmcfg.Parse([]byte(clusterDoc + last))
		assert.NoError(t, err, last)
	}
}

// A cut at the end of a line, or in free text, may leave a file that is whole
// for all that one can tell. No cut may show a credential.
func TestEveryCut(t *testing.T) {
	whole := strings.Replace(testdata(t, "cluster.yaml"), "localAPIEndpoint:", "certificateKey: "+certKey+"\nlocalAPIEndpoint:", 1)
	for end := strings.Index(whole, "bootstrapTokens"); end < len(whole); end++ {
		k, err := kubeadmcfg.Parse([]byte(whole[:end]))
		if err != nil {
			lastLine := whole[strings.LastIndexByte(whole[:end], '\n')+1 : end]
			if lastLine != "-" && !strings.HasSuffix(lastLine, "unix:") { // These are plain syntax errors too.
				assert.ErrorIs(t, err, errtypes.Truncated, lastLine)
			}
			if whole[end] == '\n' { // After a whole line, only a missing kind shows a cut.
				assert.Contains(t, lastLine, "apiVersion:")
			}
		} else {
			err = k.Check(kubeadmcfg.CheckOptions{}).Findings.Err()
		}
		if err != nil {
			assertNoCredential(t, err.Error())
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := testdata(t, "cluster.yaml")
	k := parse(t, clean)
	require.NoError(t, k.AddCertSANs("a.test"))
	want := string(k.Bytes())

	same := func(s string) string { return s }
	for name, save := range map[string]func(string) string{
		"clean":            same,
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"no final newline": strings.TrimSpace,
	} {
		k := parse(t, save(clean))
		assert.Empty(t, k.Check(kubeadmcfg.CheckOptions{}).Findings, name)
		require.NoError(t, k.AddCertSANs("a.test"), name)
		assert.Equal(t, save(want), string(k.Bytes()), name)
	}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	k = parse(t, utf16)
	assert.ErrorContains(t, k.Check(kubeadmcfg.CheckOptions{}).Findings.Err(), "UTF-16")
	require.NoError(t, k.AddCertSANs("a.test"))
	assert.Equal(t, want, string(k.Bytes()))
	assert.Empty(t, k.Check(kubeadmcfg.CheckOptions{}).Findings)
}

func addDocuments(kinds ...kubeadmcfg.Kind) edit {
	return func(k *kubeadmcfg.File) error { return k.AddDocuments(kinds...) }
}

func TestAddDocuments(t *testing.T) {
	testChanges(t, []change{
		{"present", clusterDoc, addDocuments(kubeadmcfg.ClusterConfiguration), ""},
		{"the neighbour's version", init3, addDocuments(kubeadmcfg.ClusterConfiguration), init3 + next + cluster3},
		{"a kind that v1beta3 lacks", init3, addDocuments(kubeadmcfg.ResetConfiguration), init3 + next + reset},
		{"components", clusterDoc, addDocuments(kubeadmcfg.KubeletConfiguration, kubeadmcfg.KubeProxyConfiguration), clusterDoc + next + kubelet + next + proxy},
		{"no neighbour", kubelet, addDocuments(kubeadmcfg.ClusterConfiguration), kubelet + next + clusterDoc},
		{"for init and for joining", join, addDocuments(kubeadmcfg.InitConfiguration, kubeadmcfg.KubeletConfiguration), join + next + initDoc + next + kubelet},
		{"after a final separator", clusterDoc + next, addDocuments(kubeadmcfg.InitConfiguration), clusterDoc + next + initDoc},
	})
	testRefusals(t, []refusal{
		{"a mistyped kind", clusterDoc, addDocuments(kubeadmcfg.InitConfiguration, "KubeletConfigration"), errtypes.WrongKind, "did you mean KubeletConfiguration?"},
		{"one that join ignores", join, addDocuments(kubeadmcfg.KubeletConfiguration), kubeadmcfg.ReasonIgnoredDocument, "kubeadm join"},
		{"documents run together", initDoc + clusterDoc, addDocuments(kubeadmcfg.InitConfiguration), errtypes.DuplicateKey, `"---"`},
	})
}

// kubeadm takes a document that starts with a brace for JSON.
func TestAddDocumentsInBraces(t *testing.T) {
	const comment = "# Without a comment here, kubeadm expects JSON.\n"
	proxyFields := `apiVersion: "kubeproxy.config.k8s.io/v1alpha1", kind: "KubeProxyConfiguration"`
	kyaml, add := next+flowKubelet, addDocuments(kubeadmcfg.KubeProxyConfiguration)
	grown := kyaml + next + comment + "{" + proxyFields + "}\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	testChanges(t, []change{
		{"KYAML", kyaml, add, grown},
		{"after a final separator", kyaml + next, add, grown},
		{"CRLF", crlf(kyaml), add, crlf(grown)},
		{"JSON", jsonKubelet, add, jsonKubelet + next + `{"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration"}` + "\n"},
	})
	for _, start := range []string{kyaml, jsonKubelet, kubelet} {
		for _, end := range []string{"---", next, "--- \n", "---\t\n", "--- # more\n", next + "# more\n", next + "\n", next + next} {
			k := parse(t, start+end)
			require.NoError(t, add(k))
			assert.Empty(t, k.Check(kubeadmcfg.CheckOptions{}).Findings, "%q", k.Bytes())
		}
	}
}

func TestExtract(t *testing.T) {
	whole := "# init\n" + initDoc + next + "# cluster\n" + clusterDoc + next + join + "dryRun: true # join\n" + next + kubelet
	k := parse(t, whole)
	for want, kinds := range map[string][]kubeadmcfg.Kind{
		"# init\n" + initDoc + next + kubelet: {kubeadmcfg.KubeletConfiguration, kubeadmcfg.InitConfiguration},
		"# cluster\n" + clusterDoc:            {kubeadmcfg.ClusterConfiguration},
		join + "dryRun: true # join\n":        {kubeadmcfg.JoinConfiguration},
		whole:                                 k.Kinds(),
	} {
		selected, err := k.Extract(kinds...)
		require.NoError(t, err)
		assert.Equal(t, want, strings.TrimPrefix(string(selected.Bytes()), next))
		assert.ElementsMatch(t, kinds, selected.Kinds())
		assert.NotErrorIs(t, selected.Check(kubeadmcfg.CheckOptions{}).Findings.Err(), errtypes.Empty)
		assert.False(t, selected.Changed())
	}
	assert.Equal(t, whole, string(k.Bytes()))

	_, err := k.Extract(kubeadmcfg.ResetConfiguration)
	assert.ErrorIs(t, err, errtypes.NotFound)
	assert.ErrorContains(t, err, "only InitConfiguration, ClusterConfiguration, JoinConfiguration, KubeletConfiguration")
	assert.NotContains(t, err.Error(), "--create")
	_, err = k.Extract()
	assert.ErrorIs(t, err, errtypes.Required)
}

func TestFoldDuplicates(t *testing.T) {
	fold := (*kubeadmcfg.File).FoldDuplicates
	testChanges(t, []change{
		{"nothing to fold", testdata(t, "cluster.yaml"), fold, ""},
		{
			"in two documents",
			clusterDoc + "apiServer:\n  certSANs:\n  - a\nclusterName: x\napiServer:\n  certSANs:\n  - a\n  - b # new\n" + next + kubelet + "maxPods: 5\nmaxPods: 5\n",
			fold,
			clusterDoc + "apiServer:\n  certSANs:\n  - a\n  - b # new\nclusterName: x\n" + next + kubelet + "maxPods: 5\n",
		},
		{
			"and then edit", testdata(t, "cases/duplicate-apiserver/broken.yaml"), all(fold, addSANs("a.test")),
			clusterDoc + "kubernetesVersion: v1.34.3\napiServer:\n  certSANs: [old.example.test, a.test]\n  extraArgs:\n  - name: profiling\n    value: \"false\"\n",
		},
	})
	testRefusals(t, []refusal{
		{"two values", initDoc + "certificateKey: " + certKey + "\ncertificateKey: hunter2\n", fold, errtypes.Conflict, "lines 3 and 4"},
		{
			"one flag", clusterDoc + "apiServer: {extraArgs: [{name: v, value: a}]}\napiServer: {extraArgs: [{name: v, value: b}]}\n",
			fold, errtypes.Conflict, "lines 3 and 4",
		},
		{"documents run together", initDoc + clusterDoc, fold, errtypes.Conflict, "kind"},
	})
}
