package kubeconfig_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func samples(t *testing.T, folder string) map[string][]byte {
	paths, err := filepath.Glob(filepath.Join("..", "..", "kubeconfig", "testdata", "styles", folder, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return files
}

func load(t testing.TB, data []byte) *api.Config {
	config, err := clientcmd.Load(data)
	require.NoError(t, err, "%s", data)
	return config
}

// meaning is the same text for two configs exactly if clientcmd sees no difference.
func meaning(t testing.TB, config *api.Config) string {
	data, err := clientcmd.Write(*config)
	require.NoError(t, err)
	return string(data)
}

// A step is one edit, made by us and, independently, on clientcmd's structs.
// model reports whether the edit can be made; if not, it may leave a mess.
type step struct {
	name  string
	ours  func(*kubeconfig.File) error
	model func(*api.Config) bool
}

var names = []string{"prod", "dev", "admin", "admin@prod", "no", "0123", "a: b", "*x"}

func randomStep(t *testing.T, r *rand.Rand) step {
	a, b, c := names[r.IntN(len(names))], names[r.IntN(len(names))], names[r.IntN(len(names))]
	server := fmt.Sprintf("https://[fd00::%x]:6443", 1+r.IntN(3))
	incoming := api.NewConfig()
	incoming.Clusters[a] = &api.Cluster{Server: server}
	incoming.AuthInfos[b] = &api.AuthInfo{Token: c}
	incoming.Contexts[c] = &api.Context{Cluster: a, AuthInfo: b}
	incoming.CurrentContext = c
	policy := kubeconfig.ConflictPolicy(r.IntN(3))

	steps := []step{
		{"SetServer", func(f *kubeconfig.File) error { return f.SetServer(kubeconfig.Cluster(a), server) }, func(m *api.Config) bool {
			if m.Clusters[a] != nil {
				m.Clusters[a].Server = server
			}
			return m.Clusters[a] != nil
		}},
		{"SetCluster", func(f *kubeconfig.File) error {
			return f.SetCluster(kubeconfig.ClusterEntry{Name: a, Server: server, CertificateAuthorityData: []byte(b)})
		}, func(m *api.Config) bool {
			m.Clusters[a] = &api.Cluster{Server: server, CertificateAuthorityData: []byte(b), Extensions: orZero(m.Clusters[a]).Extensions}
			return true
		}},
		{"SetUser", func(f *kubeconfig.File) error {
			return f.SetUser(kubeconfig.UserEntry{Name: a, Token: b, Impersonate: c, ImpersonateGroups: []string{b, c}})
		}, func(m *api.Config) bool {
			m.AuthInfos[a] = &api.AuthInfo{Token: b, Impersonate: c, ImpersonateGroups: []string{b, c}, Extensions: orZero(m.AuthInfos[a]).Extensions}
			return true
		}},
		{"SetContext", func(f *kubeconfig.File) error {
			return f.SetContext(kubeconfig.ContextEntry{Name: a, Cluster: b, User: c, Namespace: "no"})
		}, func(m *api.Config) bool {
			m.Contexts[a] = &api.Context{Cluster: b, AuthInfo: c, Namespace: "no", Extensions: orZero(m.Contexts[a]).Extensions}
			return m.Clusters[b] != nil && m.AuthInfos[c] != nil
		}},
		{"SetCurrentContext", func(f *kubeconfig.File) error { return f.SetCurrentContext(a) }, func(m *api.Config) bool {
			m.CurrentContext = a
			return m.Contexts[a] != nil
		}},
		{"RenameCluster", func(f *kubeconfig.File) error { return f.RenameCluster(a, b) }, func(m *api.Config) bool {
			for _, context := range m.Contexts {
				follow(&context.Cluster, a, b)
			}
			return rename(m.Clusters, a, b)
		}},
		{"RenameUser", func(f *kubeconfig.File) error { return f.RenameUser(a, b) }, func(m *api.Config) bool {
			for _, context := range m.Contexts {
				follow(&context.AuthInfo, a, b)
			}
			return rename(m.AuthInfos, a, b)
		}},
		{"RenameContext", func(f *kubeconfig.File) error { return f.RenameContext(a, b) }, func(m *api.Config) bool {
			follow(&m.CurrentContext, a, b)
			return rename(m.Contexts, a, b)
		}},
		{"RemoveContext", func(f *kubeconfig.File) error { return f.RemoveContext(a) }, func(m *api.Config) bool { return removeContext(m, a) }},
		{"RemoveCluster", func(f *kubeconfig.File) error { return f.RemoveCluster(a) }, func(m *api.Config) bool {
			return m.Clusters[a] != nil && removeUnused(m, a, "")
		}},
		{"RemoveUser", func(f *kubeconfig.File) error { return f.RemoveUser(a) }, func(m *api.Config) bool {
			return m.AuthInfos[a] != nil && removeUnused(m, "", a)
		}},
		{"Remove", func(f *kubeconfig.File) error {
			_, err := f.Remove(kubeconfig.Names{Contexts: []string{a, b}, Clusters: []string{c}}, kubeconfig.RemoveOptions{IgnoreMissing: true})
			return err
		}, func(m *api.Config) bool {
			removeContext(m, a)
			removeContext(m, b)
			return m.Clusters[c] == nil || removeUnused(m, c, "")
		}},
		{"Prune", func(f *kubeconfig.File) error {
			_, err := f.Prune(kubeconfig.PruneOptions{Force: true}) // The model has none of our doubts.
			if errors.Is(err, errtypes.Empty) {                     // clientcmd cannot tell an empty file from one without entries.
				return nil
			}
			return err
		}, func(m *api.Config) bool {
			for name := range m.Clusters {
				removeUnused(m, name, "")
			}
			for name := range m.AuthInfos {
				removeUnused(m, "", name)
			}
			return true
		}},
		{"Merge", func(f *kubeconfig.File) error {
			other, err := kubeconfig.Parse([]byte(meaning(t, incoming)))
			require.NoError(t, err)
			return f.Merge(other, kubeconfig.MergeOptions{OnConflict: policy, Force: true})
		}, func(m *api.Config) bool {
			in := load(t, []byte(meaning(t, incoming)))
			cluster, ok1 := mergeEntry(m.Clusters, a, in.Clusters[a], policy)
			user, ok2 := mergeEntry(m.AuthInfos, b, in.AuthInfos[b], policy)
			in.Contexts[c].Cluster, in.Contexts[c].AuthInfo = cluster, user
			context, ok3 := mergeEntry(m.Contexts, c, in.Contexts[c], policy)
			follow(&m.CurrentContext, "", context)
			return ok1 && ok2 && ok3
		}},
	}
	s := steps[r.IntN(len(steps))]
	s.name += fmt.Sprintf("(%q, %q, %q)", a, b, c)
	return s
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func follow(reference *string, from, to string) {
	if *reference == from {
		*reference = to
	}
}

func rename[T any](entries map[string]*T, from, to string) bool {
	entry := entries[from]
	delete(entries, from)
	free := entries[to] == nil
	entries[to] = entry
	return entry != nil && free
}

func removeContext(m *api.Config, name string) bool {
	gone := m.Contexts[name]
	if gone == nil {
		return false
	}
	delete(m.Contexts, name)
	follow(&m.CurrentContext, name, "")
	removeUnused(m, gone.Cluster, "")
	removeUnused(m, "", gone.AuthInfo)
	return true
}

// removeUnused removes the cluster or the user that is named, unless a context uses it.
func removeUnused(m *api.Config, cluster, user string) bool {
	for _, c := range m.Contexts {
		if cluster != "" && c.Cluster == cluster || user != "" && c.AuthInfo == user {
			return false
		}
	}
	delete(m.Clusters, cluster)
	delete(m.AuthInfos, user)
	return true
}

func mergeEntry[T any](entries map[string]*T, base string, entry *T, policy kubeconfig.ConflictPolicy) (name string, ok bool) {
	name = base
	for n := 2; entries[name] != nil && !reflect.DeepEqual(entries[name], entry) && policy != kubeconfig.ConflictReplace; n++ {
		if policy == kubeconfig.ConflictFail {
			return "", false
		}
		name = fmt.Sprintf("%s-%d", base, n)
	}
	entries[name] = entry
	return name, true
}

func TestRandomEditsMeanWhatClientcmdsDo(t *testing.T) {
	files := samples(t, "in")
	traps := samples(t, "traps")
	maps.Copy(files, traps)
	files["empty"] = nil
	applied, refused, guarded := 0, 0, 0
	for name, data := range files {
		for seed := range uint64(25) {
			r := rand.New(rand.NewPCG(seed, 0))
			f, err := kubeconfig.Parse(data)
			require.NoError(t, err)
			for range 20 {
				s, before := randomStep(t, r), f.Bytes()
				model := load(t, before)
				possible, err := s.model(model), s.ours(f)
				where := fmt.Sprintf("%s, seed %d: %s on\n%s", name, seed, s.name, before)
				if err == nil {
					require.True(t, possible, where)
					require.Equal(t, meaning(t, model), meaning(t, load(t, f.Bytes())), where)
					applied++
					continue
				}
				require.Equal(t, before, f.Bytes(), where)
				if !possible {
					refused++
					continue
				}
				// The model knows nothing of anchors, duplicate keys or unknown fields.
				excuse := errtypes.FindingsOf(err)[0].Reason
				require.True(t, excuse == errtypes.SharedAnchor || excuse == errtypes.DuplicateKey, "%v: %s", err, where)
				guarded++
			}
		}
	}
	t.Logf("%d files: %d edits applied alike, %d refused by both, %d refused for an anchor or duplicate key", len(files), applied, refused, guarded)
	assert.Greater(t, applied, refused/2)
}

func TestListIsReadAsClientcmdReadsIt(t *testing.T) {
	for seed := range uint64(100) {
		r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		var paths []string
		for i := range 3 {
			paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
			opts := kubeconfig.EditOptions{Create: true, Force: true} // The steps write made-up certificates.
			_, err := kubeconfig.EditIn(t.Context(), source.File(paths[i]), opts, func(f *kubeconfig.File) error {
				for range r.IntN(8) {
					_ = randomStep(t, r).ours(f) // A refused step only leaves the file smaller.
				}
				return nil
			})
			require.NoError(t, err)
		}
		loadList := func() *api.Config {
			config, err := (&clientcmd.ClientConfigLoadingRules{Precedence: paths}).Load()
			require.NoError(t, err)
			return config
		}
		want := loadList()
		require.NoError(t, kubeconfig.EditList(t.Context(), paths, func(l *kubeconfig.List) error {
			assert.Equal(t, want.CurrentContext, l.CurrentContext())
			assert.Len(t, l.Contexts(), len(want.Contexts))
			require.Len(t, l.Clusters(), len(want.Clusters))
			for _, cluster := range l.Clusters() {
				assert.Equal(t, want.Clusters[cluster.Name].Server, cluster.Server)
				want.Clusters[cluster.Name].Server = "https://moved.test"
				require.NoError(t, l.SetServer(kubeconfig.Cluster(cluster.Name), "https://moved.test"))
			}
			return nil
		}))
		require.Equal(t, meaning(t, want), meaning(t, loadList()), "seed %d", seed)
	}
}

func TestExtractIsMinifyAndFlatten(t *testing.T) {
	for name, data := range samples(t, "in") {
		f, err := kubeconfig.Parse(data)
		require.NoError(t, err)
		got, err := f.Extract(f.CurrentContext(), kubeconfig.ExtractOptions{})
		require.NoError(t, err, name)
		want := load(t, data)
		require.NoError(t, api.MinifyConfig(want))
		require.NoError(t, api.FlattenConfig(want))
		want.Extensions, want.Preferences = nil, api.Preferences{} // which are not part of a context
		assert.Equal(t, meaning(t, want), meaning(t, load(t, got.Bytes())), name)
	}
}
