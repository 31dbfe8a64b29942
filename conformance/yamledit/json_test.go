package yamledit_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/yamledit"
)

func TestMain(m *testing.M) { lab.Main(m) }

func configMap(data string) string {
	return `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{` + data + `}}`
}

// kubectlData returns the data of each ConfigMap as kubectl reads it, or false.
func kubectlData(t *testing.T, manifest string) (all []map[string]any, ok bool) {
	path := lab.WriteFile(t, t.TempDir(), "manifest", manifest)
	result := lab.Try(t, lab.Command(t, "kubectl", "annotate", "--local", "-f", path, "a=b", "-o", "jsonpath={.data}"))
	for decoder := json.NewDecoder(strings.NewReader(result.Stdout)); result.OK() && decoder.More(); {
		var data map[string]any
		require.NoError(t, decoder.Decode(&data))
		all = append(all, data)
	}
	return all, result.OK()
}

// TestJSONIsReadAsKubectlReadsIt compares verdicts and values, before and after an edit.
func TestJSONIsReadAsKubectlReadsIt(t *testing.T) {
	const yaml = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndata: {k: v}\n"
	slash := configMap(`"k":"a\/b"`)
	// For these we knowingly differ: we refuse what kubectl would misread, and we
	// look for the first bracket further than its 4096 bytes.
	differs := map[string]bool{"not UTF-8": true, "after much white space": true}
	for name, manifest := range map[string]string{
		"escaped slash":           slash,
		"surrogate pair":          configMap(`"k":"\ud83d\ude80"`),
		"lone surrogate":          configMap(`"k":"\ud83dx"`),
		"control characters":      configMap("\"k\":\"a\x7fb\u0090c\uFFFF\uFEFF\""),
		"YAML's line breaks":      configMap("\"k\":\"a \u0085 b \u2028 c\""),
		"a break before a colon":  configMap("\"k\"\n:\"v\""),
		"a long key":              configMap(fmt.Sprintf(`"%01100d":"v"`, 0)),
		"numbers":                 configMap(`"k":1e3,"l":1.0,"m":12345678901234567890123,"n":-0`),
		"a merge key":             configMap(`"<<":"v"`),
		"tabs":                    "\t" + configMap("\t\"k\"\t:\t\"v\"\n\t"),
		"a byte-order mark":       "\uFEFF" + slash,
		"after white space":       "\n  " + slash,
		"after much white space":  strings.Repeat(" ", 5000) + slash,
		"after a comment":         "# c\n" + slash,
		"after dashes":            "---\n" + slash,
		"after YAML":              yaml + "---\n" + slash,
		"before a comment":        slash + "\n# c\n",
		"before YAML":             slash + "\n---\n" + yaml,
		"before YAML directly":    slash + "\n" + yaml,
		"two in a row":            slash + "\n" + slash,
		"two with dashes":         slash + "\n---\n" + slash,
		"two before YAML":         slash + slash + "\n---\n" + yaml,
		"a trailing comma":        configMap(`"k":"v",`),
		"a comma and an escape":   configMap(`"k":"\/",`),
		"an escape in plain YAML": strings.Replace(yaml, "k: v", `k: "\/"`, 1),
		"not UTF-8":               configMap("\"k\":\"\xff\""),
	} {
		t.Run(name, func(t *testing.T) {
			want, ok := kubectlData(t, manifest)
			f, err := yamledit.Parse([]byte(manifest))
			require.Equal(t, ok != differs[name], err == nil, err)
			if !ok || err != nil {
				return
			}
			require.Len(t, f.Documents(), len(want))
			for i, doc := range f.Documents() {
				var got map[string]any
				value, err := doc.Get("data")
				require.NoError(t, err)
				require.NoError(t, value.Decode(&got))
				assert.Equal(t, want[i], got)

				want[i]["new"] = "a/🚀\n\u2028"
				require.NoError(t, doc.Set("data.new", want[i]["new"]))
			}
			got, _ := kubectlData(t, string(f.Bytes()))
			assert.Equal(t, want, got)
		})
	}
}

// TestOtherReadersTakeJSONAsYAML holds that kubectl's way is for manifests only.
func TestOtherReadersTakeJSONAsYAML(t *testing.T) {
	for _, text := range []string{`a/b`, `a\/b`, `\ud83d\ude80`} {
		config := []byte(`{"apiVersion":"v1","kind":"Config","current-context":"` + text + `"}`)
		_, theirs := clientcmd.Load(config)
		_, ours := kubeconfig.Parse(config)
		assert.Equal(t, theirs == nil, ours == nil, "kubeconfig with %s: %v", text, theirs)

		cluster := `{"apiVersion":"kubeadm.k8s.io/v1beta4","kind":"ClusterConfiguration","kubernetesVersion":"v1.34.3","certificatesDir":"/` + text + `"}`
		result := lab.Try(t, lab.Command(t, "kubeadm", "config", "images", "list", "--config", lab.WriteFile(t, t.TempDir(), "kubeadm.json", cluster)))
		_, ours = kubeadmcfg.Parse([]byte(cluster))
		assert.Equal(t, result.OK(), ours == nil, "kubeadm config with %s: %s", text, result.Output())
	}
}
