package kubeconfig_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func setServer(sel kubeconfig.Selector, url string) func(*kubeconfig.File) error {
	return func(f *kubeconfig.File) error { return f.SetServer(sel, url) }
}

func setHost(host string) func(*kubeconfig.File) error {
	return func(f *kubeconfig.File) error { return f.SetHost(kubeconfig.Current(), host) }
}

func TestStyles(t *testing.T) {
	const url = "https://api.prod.example:6443"
	edit := setServer(kubeconfig.Cluster("prod"), url)
	files, err := os.ReadDir("testdata/styles/in")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	cases := map[string]editCase{}
	for _, file := range files {
		cases[file.Name()] = editCase{in: read(t, "testdata/styles/in", file.Name()), edit: edit, want: read(t, "testdata/styles/want", file.Name())}
	}

	trap := func(name string) string { return read(t, "testdata/styles/traps", name+".yaml") }
	cases["anchor"] = editCase{trap("anchor-on-target"), edit, "would also change line 8", errtypes.SharedAnchor}
	cases["duplicate"] = editCase{trap("duplicate-key"), edit, "line 9 and again on line 10", errtypes.DuplicateKey}
	cases["alias"] = editCase{trap("target-is-alias"), edit, replaced(trap("target-is-alias"), "*vip", url), ""}
	cases["merge"] = editCase{trap("target-from-merge"), edit, replaced(trap("target-from-merge"), "*c\n", "*c\n    server: "+url+"\n"), ""}
	runEdits(t, cases)
}

func TestSelectors(t *testing.T) {
	const url, dev, prod = "https://new.test", "https://Dev.test/", "https://10.0.1.5:6443/k8s"
	const unnamed = "clusters:\n- cluster:\n    server: https://old.test\n  name: \"\"\ncontexts: null\n"
	noCurrent := replaced(twoClusters, "current-context: admin@prod\n", "")
	set := func(sel kubeconfig.Selector) func(*kubeconfig.File) error { return setServer(sel, url) }
	runEdits(t, map[string]editCase{
		"zero":        {twoClusters, set(kubeconfig.Selector{}), replaced(twoClusters, prod, url), ""},
		"context":     {twoClusters, set(kubeconfig.Context("admin@dev")), replaced(twoClusters, dev, url), ""},
		"old server":  {twoClusters, set(kubeconfig.FromServer("HTTPS://dev.test:443")), replaced(twoClusters, dev, url), ""},
		"all":         {twoClusters, set(kubeconfig.All()), replaced(twoClusters, dev, url, prod, url), ""},
		"only":        {unnamed, set(kubeconfig.Current()), replaced(unnamed, "old", "new"), ""},
		"empty name":  {unnamed, set(kubeconfig.Cluster("")), replaced(unnamed, "old", "new"), ""},
		"null body":   {"clusters:\n- name: a\n  cluster:\n", set(kubeconfig.All()), "clusters:\n- name: a\n  cluster:\n    server: " + url + "\n", ""},
		"second file": {twoClusters + "---\n" + twoClusters, set(kubeconfig.Current()), replaced(twoClusters, prod, url) + "---\n" + twoClusters, ""},
		"comments":    {sample(t, "comments/input"), setServer(kubeconfig.Cluster("lab"), "https://203.0.113.7:6443"), sample(t, "comments/want"), ""},

		"mistyped":         {twoClusters, set(kubeconfig.Cluster("prd")), `4:1: clusters: there is no cluster "prd" (the clusters are "dev", "prod")`, errtypes.NotFound},
		"no such context":  {twoClusters, set(kubeconfig.Context("prod")), `the contexts are "admin@dev", "admin@prod"`, errtypes.NotFound},
		"no such server":   {twoClusters, set(kubeconfig.FromServer("https://u:s3cret@x")), `"prod" at "` + prod, errtypes.NotFound},
		"no current":       {noCurrent, set(kubeconfig.Current()), `the clusters are "dev", "prod"`, errtypes.Ambiguous},
		"dangling current": {unnamed + "current-context: gone\n", set(kubeconfig.Current()), `6:18: current-context: there is no context "gone"`, errtypes.NotFound},
		"no clusters":      {"kind: Config\n", set(kubeconfig.All()), "has no clusters", errtypes.NotFound},
		"empty":            {"", set(kubeconfig.Cluster("prod")), "is empty", errtypes.Empty},
		"only comments":    {"# a\n", set(kubeconfig.Current()), "is empty", errtypes.Empty},
		"doubled marker":   {"---\n---\n" + twoClusters, set(kubeconfig.Current()), "only one --- above line 3", errtypes.Empty},
		"joined files":     {twoClusters + unnamed, set(kubeconfig.Cluster("prod")), "line 4 and again on line 20", errtypes.DuplicateKey},
		"duplicate users":  {twoClusters + "- {name: admin, user: {token: s3cret}}\n", set(kubeconfig.All()), "line 17 and again on line 20", errtypes.Duplicate},
	})
}

func TestBadServers(t *testing.T) {
	cases := map[string]editCase{}
	for url, message := range map[string]string{
		"":                           "is empty",
		"api.test:6443":              "10:13: clusters[1].cluster.server: the server URL has no scheme",
		"ftp://api.test":             "neither https nor http",
		"https://":                   "is empty",
		"https://fd00::1:6443":       "not in brackets",
		"https://api.test:99999":     "port 99999",
		"https://api.test\n":         "white space",
		"https://me:s3cret@api.test": "user name or password",
		"https://me:s3cret/x@a.test": "the port is not",
		"https://a.test/?t=s3cret":   "a query",
		"https://a.test/%zz":         "path is malformed",
	} {
		cases[url] = editCase{twoClusters, setServer(kubeconfig.Current(), url), message, errtypes.InvalidURL}
	}
	runEdits(t, cases)
}

func TestSetHost(t *testing.T) {
	with := func(server string) string { return replaced(twoClusters, "https://10.0.1.5:6443/k8s", server) }
	runEdits(t, map[string]editCase{
		"proxy stays":  {sample(t, "host-only/input"), setHost("203.0.113.7"), sample(t, "host-only/want"), ""},
		"name":         {twoClusters, setHost("API.test"), with("https://api.test:6443/k8s"), ""},
		"IPv6":         {twoClusters, setHost("fd00::1"), with("https://[fd00::1]:6443/k8s"), ""},
		"bracketed":    {with("https://a"), setHost("[fd00::1]"), with("https://[fd00::1]"), ""},
		"from IPv6":    {with("http://[::1]/x"), setHost("b"), with("http://b/x"), ""},
		"from no host": {with("https://:6443"), setHost("b"), with("https://b:6443"), ""},

		"with a port":       {twoClusters, setHost("b:443"), "has a port", errtypes.InvalidHost},
		"a URL":             {twoClusters, setHost("https://b"), "is a URL", errtypes.InvalidHost},
		"old has no scheme": {with("a:6443"), setHost("b"), "set the whole server URL", errtypes.InvalidURL},
		"old is ambiguous":  {with("https://fd00::1:6443"), setHost("b"), "not in brackets", errtypes.InvalidURL},
		"all or none": {
			with("a:6443"), func(f *kubeconfig.File) error { return f.SetHost(kubeconfig.All(), "b") }, "no scheme", errtypes.InvalidURL,
		},
	})
}

func TestSetTLSServerName(t *testing.T) {
	set := func(name string) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetTLSServerName(kubeconfig.Current(), name) }
	}
	named := replaced(twoClusters, "/k8s\n", "/k8s\n    tls-server-name: \"no\"\n")
	runEdits(t, map[string]editCase{
		"add":    {twoClusters, set("no"), named, ""},
		"remove": {named, set(""), twoClusters, ""},
		"bad":    {twoClusters, set("a b"), "white space", errtypes.InvalidHost},
	})
}

func TestListing(t *testing.T) {
	f := parse(t, twoClusters)
	prod := kubeconfig.ClusterEntry{Name: "prod", Server: "https://10.0.1.5:6443/k8s"}
	assert.Equal(t, []kubeconfig.ClusterEntry{{Name: "dev", Server: "https://Dev.test/"}, prod}, f.Clusters())
	assert.Equal(t, []kubeconfig.UserEntry{{Name: "admin", Token: secret}}, f.Users())
	assert.Equal(t, kubeconfig.ContextEntry{Name: "admin@dev", Cluster: "dev", User: "admin"}, f.Contexts()[0])
	assert.Equal(t, "admin@prod", f.CurrentContext())

	selected, err := f.Select(kubeconfig.Current())
	require.NoError(t, err)
	assert.Equal(t, []kubeconfig.ClusterEntry{prod}, selected)
	field, pos := f.Locate("prod", "server")
	assert.Equal(t, "clusters[1].cluster.server 10:13", field+" "+pos.String())
}
