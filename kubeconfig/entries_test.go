package kubeconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func TestSetEntries(t *testing.T) {
	cluster := func(e kubeconfig.ClusterEntry) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetCluster(e) }
	}
	user := func(e kubeconfig.UserEntry) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetUser(e) }
	}
	context := func(e kubeconfig.ContextEntry) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetContext(e) }
	}
	current := func(name string) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetCurrentContext(name) }
	}
	const rich = "clusters:\n- cluster:\n    server: https://a # why\n    proxy-url: http://p\n    disable-compression: false\n    extensions: [{name: x}]\n  name: a\n"
	runEdits(t, map[string]editCase{
		"add to nothing": {
			"", cluster(kubeconfig.ClusterEntry{Name: "123", Server: "https://a", CertificateAuthorityData: []byte("PEM")}),
			"apiVersion: v1\nkind: Config\nclusters:\n- name: \"123\"\n  cluster:\n    server: https://a\n    certificate-authority-data: UEVN\n", "",
		},
		"add like its neighbour": {rich, cluster(kubeconfig.ClusterEntry{Name: "b", Server: "https://b"}), rich + "- cluster:\n    server: https://b\n  name: b\n", ""},
		"replace": {
			rich, cluster(kubeconfig.ClusterEntry{Name: "a", Server: "https://b"}),
			replaced(rich, "https://a", "https://b", "    proxy-url: http://p\n", ""), "",
		},
		"old credential goes": {
			twoClusters, user(kubeconfig.UserEntry{Name: "admin", TokenFile: "/t"}), replaced(twoClusters, "token: s3cret", "tokenFile: /t"), "",
		},
		"context": {
			twoClusters, context(kubeconfig.ContextEntry{Name: "c", Cluster: "dev", Namespace: "on"}),
			replaced(twoClusters, "users:", "- name: c\n  context: {cluster: dev, namespace: \"on\"}\nusers:"), "",
		},
		"current":    {twoClusters, current("admin@dev"), replaced(twoClusters, "context: admin@prod", "context: admin@dev"), ""},
		"no current": {twoClusters, current(""), replaced(twoClusters, "context: admin@prod", `context: ""`), ""},

		"no server":       {"", cluster(kubeconfig.ClusterEntry{Name: "a"}), "needs a server", errtypes.Required},
		"CA and insecure": {rich, cluster(kubeconfig.ClusterEntry{Server: "https://a", CertificateAuthority: "ca", InsecureSkipTLSVerify: true}), "sets both", errtypes.Conflict},
		"two credentials": {"", user(kubeconfig.UserEntry{Token: secret, Password: secret}), "both token and password", errtypes.Conflict},
		"dangling":        {twoClusters, context(kubeconfig.ContextEntry{Name: "c", Cluster: "dev", User: "root"}), `no user "root"`, errtypes.NotFound},
		"unknown current": {twoClusters, current("x"), `the contexts are "admin@dev"`, errtypes.NotFound},
	})
}

func TestEveryFieldSurvivesSetAndListing(t *testing.T) {
	users := []kubeconfig.UserEntry{
		{
			Name: "a", ClientCertificateData: []byte{0, 255}, ClientKey: "k", Username: "yes", Password: "*1: #",
			Impersonate: "b", ImpersonateUID: "1", ImpersonateGroups: []string{"g", ""}, ImpersonateUserExtra: map[string][]string{"on": {"v"}},
			AuthProvider: &kubeconfig.AuthProvider{Name: "oidc", Config: map[string]string{"b": "1", "a": ""}},
		},
		{Name: "b", Exec: &kubeconfig.Exec{
			APIVersion: "client.authentication.k8s.io/v1", Command: "aws", Args: []string{"--region", "-"},
			Env: []kubeconfig.EnvVar{{Name: "A", Value: "1"}}, InstallHint: "two\nlines\n", ProvideClusterInfo: true, InteractiveMode: "Never",
		}},
	}
	f := parse(t, "")
	for _, user := range users {
		require.NoError(t, f.SetUser(user))
	}
	assert.Equal(t, users, parse(t, string(f.Bytes())).Users())
}

func TestSettingWhatWasListedChangesNothing(t *testing.T) {
	for _, text := range styles(t) {
		f := parse(t, text)
		for _, e := range f.Clusters() {
			require.NoError(t, f.SetCluster(e))
		}
		for _, e := range f.Users() {
			require.NoError(t, f.SetUser(e))
		}
		for _, e := range f.Contexts() {
			require.NoError(t, f.SetContext(e))
		}
		assert.Equal(t, text, string(f.Bytes()))
	}
}

func TestRenameAndRemove(t *testing.T) {
	rename := func(method func(*kubeconfig.File, string, string) error, from, to string) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return method(f, from, to) }
	}
	remove := func(names ...string) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) (err error) {
			for i := 0; err == nil && i < len(names); i++ {
				err = f.RemoveContext(names[i])
			}
			return err
		}
	}
	cluster, user, context := (*kubeconfig.File).RenameCluster, (*kubeconfig.File).RenameUser, (*kubeconfig.File).RenameContext
	runEdits(t, map[string]editCase{
		"cluster": {twoClusters, rename(cluster, "dev", "no"), replaced(twoClusters, ": dev", `: "no"`), ""},
		"user":    {twoClusters, rename(user, "admin", "root"), replaced(twoClusters, "admin}", "root}", "admin\n", "root\n"), ""},
		"context": {twoClusters, rename(context, "admin@prod", "p"), replaced(twoClusters, "admin@prod", "p"), ""},
		"itself":  {twoClusters, rename(cluster, "dev", "dev"), twoClusters, ""},
		"remove keeps what is shared": {twoClusters, remove("admin@dev"), replaced(twoClusters,
			"- name: dev\n  cluster:\n    server: https://Dev.test/ # shared\n", "",
			"- name: admin@dev\n  context: {cluster: dev, user: admin}\n", ""), ""},
		"remove all": {
			twoClusters, remove("admin@prod", "admin@dev"),
			"apiVersion: v1\nkind: Config\ncurrent-context: \"\"\nclusters: []\ncontexts: []\nusers: []\n", "",
		},

		"taken":          {twoClusters, rename(cluster, "dev", "prod"), `already a cluster "prod"`, errtypes.Conflict},
		"to nothing":     {twoClusters, rename(context, "admin@dev", ""), "is empty", errtypes.Required},
		"rename missing": {twoClusters, rename(user, "root", "x"), `the users are "admin"`, errtypes.NotFound},
		"remove missing": {twoClusters, remove("dev"), `the contexts are "admin@dev", "admin@prod"`, errtypes.NotFound},
	})
}
