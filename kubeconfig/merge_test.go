package kubeconfig_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func TestMerge(t *testing.T) {
	ours, theirs := sample(t, "merge-collision/input"), sample(t, "merge-collision/incoming")
	merge := func(text string, opts kubeconfig.MergeOptions) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.Merge(parse(t, text), opts) }
	}
	blue := parse(t, theirs)
	require.NoError(t, blue.RenameCluster("kubernetes", "blue"))
	require.NoError(t, blue.RenameUser("kubernetes-admin", "blue"))
	require.NoError(t, blue.RenameContext("kubernetes-admin@kubernetes", "blue"))
	merged := sample(t, "merge-collision/want")
	renamed := replaced(merged,
		"name: blue\n  cluster", "name: kubernetes-2\n  cluster", "name: blue\n  user", "name: kubernetes-admin-2\n  user",
		"cluster: blue, user: blue", "cluster: kubernetes-2, user: kubernetes-admin-2", "blue", "kubernetes-admin@kubernetes-2")
	respelled := replaced(ours, "    server: https://a.example.test:6443", "    insecure-skip-tls-verify: false\n    server: 'https://a.example.test:6443'")

	var fail kubeconfig.MergeOptions
	runEdits(t, map[string]editCase{
		"no collision": {ours, merge(string(blue.Bytes()), fail), merged, ""},
		"identical":    {ours, merge(respelled, fail), ours, ""},
		"replace":      {ours, merge(theirs, kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictReplace}), theirs, ""},
		"rename":       {ours, merge(theirs, kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictRename}), renamed, ""},
		"switch": {
			ours, merge(theirs, kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictRename, SwitchContext: true}),
			replaced(renamed, "current-context: kubernetes-admin@kubernetes", "current-context: kubernetes-admin@kubernetes-2"), "",
		},
		"into nothing": {
			"# mine\n", merge("users: [{name: a, user: {x-unknown: 1}}]", fail),
			"# mine\napiVersion: v1\nkind: Config\nusers:\n- name: a\n  user:\n    x-unknown: 1\n", "",
		},
		"rename around an incoming name": {
			"users: [{name: a, user: {token: x}}]",
			merge("users: [{name: a, user: {}}, {name: a-2, user: {}}]", kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictRename}),
			"users: [{name: a, user: {token: x}}, {name: a-3, user: {}}, {name: a-2, user: {}}]", "",
		},

		"cluster conflict": {ours, merge(theirs, fail), `5:3: clusters[0]: the incoming file has a different cluster "kubernetes"`, errtypes.Conflict},
		"user conflict":    {twoClusters, merge(replaced(twoClusters, secret, secret+"2"), fail), `different user "admin"`, errtypes.Conflict},
		"empty incoming":   {ours, merge("", fail), "is empty", errtypes.Empty},
		"joined incoming":  {ours, merge(theirs+twoClusters, fail), "again on line", errtypes.DuplicateKey},
		"two documents":    {ours, merge(twoClusters+"---\n"+theirs, fail), "only the first document", kubeconfig.ReasonIgnoredDocument},
		"nothing to switch to": {
			ours, merge("users: [{name: a, user: {}}]", kubeconfig.MergeOptions{SwitchContext: true}), "no current context", errtypes.NotFound,
		},
	})
}

const withPaths = `clusters: [{name: c, cluster: {server: "https://c", certificate-authority: ./pki/ca.crt}}]
contexts: [{name: x, context: {cluster: c, user: u}}, {name: other, context: {cluster: c, user: v}}]
users:
- {name: u, user: {client-certificate: pki/u.crt, client-key: pki/u.key, tokenFile: token, exec: {command: ../login}}}
- {name: v, user: {exec: {command: aws}}}
`

func TestMergeRebasesPaths(t *testing.T) {
	root := t.TempDir()
	incoming, err := kubeconfig.ParseFile(filepath.Join(root, "a", "config"), []byte(withPaths))
	require.NoError(t, err)
	for into, want := range map[string][2]string{
		filepath.Join(root, "a", "other"):  {"./pki/ca.crt", "../login"},
		filepath.Join(root, "config"):      {"a/pki/ca.crt", "./login"},
		filepath.Join(root, "b", "config"): {root + "/a/pki/ca.crt", root + "/login"},
		"":                                 {root + "/a/pki/ca.crt", root + "/login"},
	} {
		f, err := kubeconfig.ParseFile(into, nil)
		require.NoError(t, err)
		for range 2 { // the second time, the entries must be recognised as the same
			require.NoError(t, f.Merge(incoming, kubeconfig.MergeOptions{}))
		}
		assert.Equal(t, want, [2]string{f.Clusters()[0].CertificateAuthority, f.Users()[0].Exec.Command}, into)
		assert.Equal(t, "aws", f.Users()[1].Exec.Command)
	}

	elsewhere, err := kubeconfig.ParseFile(filepath.Join(root, "b", "config"), []byte(withPaths))
	require.NoError(t, err)
	require.ErrorIs(t, elsewhere.Merge(incoming, kubeconfig.MergeOptions{}), errtypes.Conflict, "the same text names other files")
}

func TestExtract(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a")
	f, err := kubeconfig.ReadFile(write(t, filepath.Join(dir, "config"), withPaths))
	require.NoError(t, err)

	_, err = f.Extract("x", kubeconfig.ExtractOptions{})
	require.ErrorIs(t, err, fs.ErrNotExist)
	kept, err := f.Extract("x", kubeconfig.ExtractOptions{KeepPaths: true})
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "pki", "ca.crt"), kept.Clusters()[0].CertificateAuthority)

	for _, name := range []string{"ca.crt", "u.crt", "u.key"} {
		write(t, filepath.Join(dir, "pki", name), name)
	}
	out, err := f.Extract("x", kubeconfig.ExtractOptions{})
	require.NoError(t, err)
	assert.Equal(t, []kubeconfig.ClusterEntry{{Name: "c", Server: "https://c", CertificateAuthorityData: []byte("ca.crt")}}, out.Clusters())
	assert.Equal(t, []kubeconfig.ContextEntry{{Name: "x", Cluster: "c", User: "u"}}, out.Contexts())
	assert.Equal(t, []kubeconfig.UserEntry{{
		Name: "u", ClientCertificateData: []byte("u.crt"), ClientKeyData: []byte("u.key"),
		TokenFile: filepath.Join(dir, "token"), Exec: &kubeconfig.Exec{Command: filepath.Join(dir, "..", "login")},
	}}, out.Users())
	assert.Equal(t, "x", out.CurrentContext())
	assert.False(t, f.Changed())

	_, err = parse(t, replaced(withPaths, "name: u", "name: w")).Extract("x", kubeconfig.ExtractOptions{KeepPaths: true})
	assertRefusal(t, err, errtypes.NotFound, `contexts[0].context.user: there is no user "u"`)
}

func TestMergeAllIsMergeOneByOne(t *testing.T) {
	files := fleet(t, 4, "kubernetes")
	files = append(files, files[1], fleet(t, 1, "kubernetes-6")[0], merged(t, "", fleet(t, 2, "kubernetes")), files[3], parse(t, twoClusters))
	for _, policy := range []kubeconfig.ConflictPolicy{kubeconfig.ConflictRename, kubeconfig.ConflictReplace} {
		for _, into := range []string{"", emptyJSON, twoClusters} {
			opts := kubeconfig.MergeOptions{OnConflict: policy, SwitchContext: into == ""}
			want, got := parse(t, into), parse(t, into)
			for _, f := range files {
				require.NoError(t, want.Merge(f, opts))
			}
			require.NoError(t, got.MergeAll(files, opts))
			assert.Equal(t, want.Clusters(), got.Clusters())
			assert.Equal(t, want.Users(), got.Users())
			assert.Equal(t, want.Contexts(), got.Contexts())
			assert.Equal(t, want.CurrentContext(), got.CurrentContext())
		}
	}
	f := parse(t, twoClusters)
	require.ErrorIs(t, f.MergeAll(files[:2], kubeconfig.MergeOptions{}), errtypes.Conflict)
	assert.False(t, f.Changed())
}
