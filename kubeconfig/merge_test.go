package kubeconfig_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/credentialtest"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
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
	incoming, err := kubeconfig.ReadFile(write(t, filepath.Join(root, "a", "config"), withPaths))
	require.NoError(t, err)
	for into, want := range map[string][2]string{
		filepath.Join(root, "a", "other"):  {"./pki/ca.crt", "../login"},
		filepath.Join(root, "config"):      {"a/pki/ca.crt", "./login"},
		filepath.Join(root, "b", "config"): {root + "/a/pki/ca.crt", root + "/login"},
		"":                                 {root + "/a/pki/ca.crt", root + "/login"},
	} {
		f, err := kubeconfig.Load(source.Missing(into))
		require.NoError(t, err)
		for range 2 { // the second time, the entries must be recognised as the same
			require.NoError(t, f.Merge(incoming, kubeconfig.MergeOptions{}))
		}
		assert.Equal(t, want, [2]string{f.Clusters()[0].CertificateAuthority, f.Users()[0].Exec.Command}, into)
		assert.Equal(t, "aws", f.Users()[1].Exec.Command)
	}

	elsewhere, err := kubeconfig.ReadFile(write(t, filepath.Join(root, "b", "config"), withPaths))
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

	otherKey := credentialtest.NewCA(t, now).KeyPEM(t)
	files := map[string]string{"ca.crt": "notes\n" + otherKey + pemsample.CA, "u.crt": pemsample.Client + otherKey, "u.key": pemsample.Key + otherKey}
	for name, text := range files {
		write(t, filepath.Join(dir, "pki", name), text)
	}
	for _, wrong := range [][2]string{{"ca.crt", secret}, {"ca.crt", otherKey}, {"u.crt", otherKey}, {"u.key", secret}, {"u.key", otherKey}} {
		write(t, filepath.Join(dir, "pki", wrong[0]), wrong[1])
		_, err = f.Extract("x", kubeconfig.ExtractOptions{})
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), wrong)
		write(t, filepath.Join(dir, "pki", wrong[0]), files[wrong[0]])
	}
	out, err := f.Extract("x", kubeconfig.ExtractOptions{})
	require.NoError(t, err)
	assert.Equal(t, []kubeconfig.ClusterEntry{{Name: "c", Server: "https://c", CertificateAuthorityData: []byte(pemsample.CA)}}, out.Clusters())
	assert.Equal(t, []kubeconfig.ContextEntry{{Name: "x", Cluster: "c", User: "u"}}, out.Contexts())
	assert.Equal(t, []kubeconfig.UserEntry{{
		Name: "u", ClientCertificateData: []byte(pemsample.Client), ClientKeyData: []byte(pemsample.Key),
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

func TestAMergeKeepsServersAndCredentialsTogether(t *testing.T) {
	const (
		prod    = "clusters: [{name: k, cluster: {server: 'https://prod'}}]\n"
		lab     = "clusters: [{name: k, cluster: {server: 'https://lab'}}]\n"
		other   = "clusters: [{name: o, cluster: {server: 'https://other'}}]\n"
		admin   = "users: [{name: admin, user: {token: s3cret}}]\n"
		renewed = "users: [{name: admin, user: {token: new}}]\n"
	)
	context := func(name, cluster, user string) string {
		return fmt.Sprintf("contexts: [{name: %s, context: {cluster: %s, user: '%s'}}]\n", name, cluster, user)
	}
	ours := prod + admin + context("prod", "k", "admin")
	for name, tc := range map[string]struct{ ours, theirs, refusal string }{
		"their server, our user":    {ours, other + context("x", "o", "admin"), `names user "admin", which its file does not define`},
		"our server, their user":    {ours, "users: [{name: u, user: {token: t}}]\n" + context("x", "k", "u"), `names cluster "k"`},
		"our context, their server": {ours, lab + context("prod", "k", "admin"), `names user "admin"`},
		"the user with no name":     {"users: [{name: '', user: {token: s3cret}}]\n", other + context("x", "o", ""), `names user ""`},
		"our context is moved":      {ours, lab + renewed + context("lab", "k", "admin"), "move it to another server"},
		"it is given a proxy":       {ours, replaced(prod, "}}", ", proxy-url: 'http://p'}}"), "move it to another server"},
		"it is given their user":    {ours, other + renewed + context("x", "o", "admin"), "the credential of another server"},
		"they fill in our user":     {prod + context("prod", "k", "admin"), other + admin + context("x", "o", "admin"), "the credential of another server"},
		"they fill in our cluster":  {admin + context("prod", "k", "admin"), lab, "receive its credential"},

		"one more context for a pair":   {ours, context("x", "k", "admin"), ""},
		"a new credential, same server": {ours, prod + renewed + context("x", "k", "admin"), ""},
		"only a new credential":         {ours, renewed, ""},
		"an anonymous context":          {ours, context("x", "k", ""), ""},
		"the context itself is moved":   {ours, lab + renewed + context("prod", "k", "admin"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			f, opts := parse(t, tc.ours), kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictReplace}
			if tc.refusal != "" {
				assertRefusal(t, f.Merge(parse(t, tc.theirs), opts), errtypes.Conflict, tc.refusal)
				assert.False(t, f.Changed())
				opts.Force = true
			}
			require.NoError(t, f.Merge(parse(t, tc.theirs), opts))
			assert.True(t, f.Changed())
		})
	}
}
