package kubeconfig_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func styles(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/styles/in/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var texts []string
	for _, path := range paths {
		texts = append(texts, read(t, path))
	}
	return texts
}

// FuzzContract holds every edit to the five laws of the edit contract. For
// SetServer it also has Kubernetes' YAML reader judge the result; the
// conformance tests have clientcmd judge the others.
func FuzzContract(f *testing.F) {
	for _, text := range append(styles(f), twoClusters, withPaths, "") {
		f.Add(text, "prod", "no")
		f.Add(text, "admin@prod", "a: b")
	}
	f.Fuzz(func(t *testing.T, text, name, other string) {
		file, err := kubeconfig.Parse([]byte(text))
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		for _, finding := range file.Check(kubeconfig.CheckOptions{}).Findings {
			require.NotEmpty(t, finding.Rule, finding)
		}
		checkSetServer(t, text, name)

		data := []byte(text)
		for _, edit := range []func(*kubeconfig.File) error{
			func(f *kubeconfig.File) error { return f.SetHost(kubeconfig.All(), other) },
			func(f *kubeconfig.File) error { return f.SetTLSServerName(kubeconfig.Current(), other) },
			func(f *kubeconfig.File) error { return f.SetUser(kubeconfig.UserEntry{Name: name, Token: other}) },
			func(f *kubeconfig.File) error {
				return f.SetCluster(kubeconfig.ClusterEntry{Name: other, Server: "https://c"})
			},
			func(f *kubeconfig.File) error {
				return f.SetContext(kubeconfig.ContextEntry{Name: other, Cluster: other, User: name})
			},
			func(f *kubeconfig.File) error { return f.SetCurrentContext(other) },
			func(f *kubeconfig.File) error { return f.SetNamespace(name, other) },
			func(f *kubeconfig.File) error {
				return f.SetExtension(kubeconfig.OfCluster(name), other, map[string]string{name: other})
			},
			func(f *kubeconfig.File) error { return f.RemoveExtension(kubeconfig.OfCluster(name), other) },
			func(f *kubeconfig.File) error { return f.RenameCluster(name, other+"x") },
			func(f *kubeconfig.File) error { return f.RenameAll(name, other+"y") },
			func(f *kubeconfig.File) error {
				return f.Merge(parse(t, twoClusters), kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictRename})
			},
			func(f *kubeconfig.File) error { return f.RemoveContext(name) },
			func(f *kubeconfig.File) error { return f.RemoveUser(name) },
			func(f *kubeconfig.File) error { return f.RemoveCluster(name + "x") },
			remove(kubeconfig.Names{Contexts: []string{other, "admin@dev"}}, true),
			prune,
		} {
			rejects := func(f *kubeconfig.File) error {
				err := edit(f)
				require.True(t, err == nil || errtypes.ClassOf(err) == errtypes.Rejected, err)
				return err
			}
			if result, ok := clustercfgtest.Laws(t, data, kubeconfig.Parse, rejects); ok {
				data = result.Bytes()
			}
		}
	})
}

func checkSetServer(t *testing.T, text, name string) {
	const url = "https://fuzz.test:6443"
	file := parse(t, text)
	i := slices.IndexFunc(file.Clusters(), func(c kubeconfig.ClusterEntry) bool { return c.Name == name })
	err := file.SetServer(kubeconfig.Cluster(name), url)
	if i < 0 {
		require.Error(t, err)
	}
	var want, got map[string]any
	if err != nil || yaml.UnmarshalStrict([]byte(text), &want) != nil {
		return
	}
	entry, _ := want["clusters"].([]any)[i].(map[string]any)
	body, _ := entry["cluster"].(map[string]any)
	if body == nil {
		return
	}
	old, _ := body["server"].(string)
	body["server"] = url
	require.NoError(t, yaml.Unmarshal(file.Bytes(), &got))
	require.Equal(t, want, got)
	if strings.Count(text, old) == 1 && strings.Contains(text, " server: "+old+"\n") && !strings.ContainsAny(text, "*\\'") {
		require.Equal(t, strings.Replace(text, old, url, 1), string(file.Bytes()))
	}
}
