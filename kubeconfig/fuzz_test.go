package kubeconfig_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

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
		in := []byte(text)
		file, err := kubeconfig.Parse(in)
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		clear(in)
		require.Equal(t, text, string(file.Bytes()))
		for _, finding := range file.Check(kubeconfig.CheckOptions{}).Findings {
			require.NotEmpty(t, finding.Rule, finding)
		}
		checkSetServer(t, text, name)

		for _, edit := range []func() error{
			func() error { return file.SetHost(kubeconfig.All(), other) },
			func() error { return file.SetTLSServerName(kubeconfig.Current(), other) },
			func() error { return file.SetUser(kubeconfig.UserEntry{Name: name, Token: other}) },
			func() error { return file.SetCluster(kubeconfig.ClusterEntry{Name: other, Server: "https://c"}) },
			func() error { return file.SetContext(kubeconfig.ContextEntry{Name: other, Cluster: other, User: name}) },
			func() error { return file.SetCurrentContext(other) },
			func() error { return file.RenameCluster(name, other+"x") },
			func() error {
				return file.Merge(parse(t, twoClusters), kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictRename})
			},
			func() error { return file.RemoveContext(name) },
			func() error { return file.RemoveUser(name) },
			func() error { return file.RemoveCluster(name + "x") },
			func() error { return remove(kubeconfig.Names{Contexts: []string{other, "admin@dev"}}, true)(file) },
			func() error { return prune(file) },
		} {
			before := string(file.Bytes())
			if err := edit(); err != nil {
				require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
				require.Equal(t, before, string(file.Bytes()), "a failed edit changed the file")
				continue
			}
			after := string(file.Bytes())
			require.Equal(t, after != text, file.Changed())
			_ = edit()
			require.Equal(t, after, string(file.Bytes()), "a repeat changed the file")
			if _, err := kubeconfig.Parse(file.Bytes()); err != nil {
				// Removing the last entry can expose one that looks cut short.
				require.ErrorIs(t, err, errtypes.Truncated, "%q became %q", before, after)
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
