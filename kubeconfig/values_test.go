package kubeconfig_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
)

func TestCredentialsNeverPrint(t *testing.T) {
	user := kubeconfig.UserEntry{
		Name: "maria", Token: secret, TokenFile: secret, Password: secret, ClientKey: secret, ClientKeyData: []byte(secret), ClientCertificateData: []byte(secret),
		AuthProvider: &kubeconfig.AuthProvider{Name: "oidc", Config: map[string]string{"id-token": secret}},
		Exec:         &kubeconfig.Exec{Command: "login", Args: []string{secret}, Env: []kubeconfig.EnvVar{{Name: "A", Value: secret}}},
	}
	cluster := kubeconfig.ClusterEntry{Server: "https://me:s3cret@a", ProxyURL: "http://me:s3cret@p"}
	f := parse(t, twoClusters)
	var out strings.Builder
	for _, v := range []any{
		user, &user, user.Exec, user.Exec.Env[0], user.AuthProvider, cluster, kubeconfig.FromServer(cluster.Server), f, *f, f.Config, kubeconfig.NewList(f),
	} {
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s %[1]d %+v", v, []any{v, struct{ Field any }{v}})
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v, "nested", []any{v, struct{ Field any }{v}})
	}
	assert.Contains(t, out.String(), "maria")
	for _, form := range []string{secret, "115 51 99", "0x73, 0x33, 0x63", base64.StdEncoding.EncodeToString([]byte(secret))} {
		assert.NotContains(t, out.String(), form)
	}

	assert.Equal(t, []string{secret}, user.Exec.Args, "printing changed the entry")
}

func TestJSONComesBackWholeOrNotAtAll(t *testing.T) {
	for _, c := range []struct {
		value any
		whole bool
	}{
		{&kubeconfig.UserEntry{Name: "maria", ClientKey: "/pki/maria.key", Exec: &kubeconfig.Exec{Command: "login"}}, true},
		{&kubeconfig.ClusterEntry{Server: "https://a.test", CertificateAuthorityData: []byte("PEM")}, true},
		{&kubeconfig.UserEntry{Token: secret}, false},
		{&kubeconfig.UserEntry{ClientKeyData: []byte(secret)}, false},
		{&kubeconfig.Exec{Args: []string{secret}}, false},
		{&kubeconfig.ClusterEntry{ProxyURL: "http://me:s3cret@p"}, false},
	} {
		data, err := json.Marshal(c.value)
		require.NoError(t, err)
		again := reflect.New(reflect.TypeOf(c.value).Elem()).Interface()
		if err := json.Unmarshal(data, again); c.whole {
			require.NoError(t, err)
			assert.Equal(t, c.value, again)
		} else {
			clustercfgtest.Refused(t, err, errtypes.InvalidValue)
		}
	}
}

func TestIssue(t *testing.T) {
	ca := clustercfgtest.NewCluster(t).CA
	f, err := kubeconfig.Issue("https://api.test", ca, pki.Client("maria", "ops"))
	require.NoError(t, err)
	clustercfgtest.Sound(t, f.Check(kubeconfig.CheckOptions{}))
	user, err := f.User("maria")
	require.NoError(t, err)
	pair, err := pki.ParsePair(user.ClientCertificateData, user.ClientKeyData)
	require.NoError(t, err)
	assert.Equal(t, "CN=maria,O=ops", pair.Certificate().Subject.String())

	_, err = kubeconfig.Issue("http://api.test", ca, pki.Client("maria"))
	assert.ErrorIs(t, err, kubeconfig.ReasonPlainHTTP)
	_, err = kubeconfig.New(kubeconfig.ClusterEntry{Server: "https://a", CertificateAuthorityData: []byte(pemsample.Key)}, kubeconfig.UserEntry{})
	assert.ErrorContains(t, err, "holds a private key")
}

func TestDesiredState(t *testing.T) {
	type info struct {
		Owner string `json:"owner"`
	}
	extend := func(owner kubeconfig.Owner, value any) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetExtension(owner, "e", value) }
	}
	namespace := func(context, name string) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetNamespace(context, name) }
	}
	renameAll := func(to string) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.RenameAll("admin@dev", to) }
	}
	prod, inNamespace := kubeconfig.OfCluster("prod"), replaced(twoClusters, "prod, user: admin", "prod, user: admin, namespace: a")
	extended := replaced(twoClusters, "/k8s\n", "/k8s\n    extensions:\n    - name: e\n      extension:\n        owner: \"no\"\n")
	runEdits(t, map[string]editCase{
		"namespace":         {twoClusters, namespace("", "a"), inNamespace, ""},
		"no namespace":      {inNamespace, namespace("admin@prod", ""), twoClusters, ""},
		"bad namespace":     {twoClusters, namespace("", "A_b"), "not a DNS label", errtypes.InvalidValue},
		"none is current":   {"contexts: [{name: a, context: {}}]\n", namespace("", "a"), "none is current", errtypes.NotFound},
		"new extension":     {twoClusters, extend(prod, info{"no"}), extended, ""},
		"changed extension": {extended, extend(prod, info{"me"}), replaced(extended, `"no"`, `"me"`), ""},
		"of the file":       {twoClusters, extend(kubeconfig.Owner{}, info{"me"}), twoClusters + "extensions:\n- name: e\n  extension:\n    owner: me\n", ""},
		"not an object":     {twoClusters, extend(prod, secret), "JSON object", errtypes.WrongType},
		"of no context":     {twoClusters, extend(kubeconfig.OfContext("prod"), info{}), `no context "prod"`, errtypes.NotFound},
		"of nobody":         {twoClusters, extend(kubeconfig.OfUser("x"), info{}), `no user "x"`, errtypes.NotFound},
		"rename all":        {twoClusters, renameAll("x"), replaced(twoClusters, "admin@dev", "x", ": dev", ": x", "admin}", "x}", "admin\n", "x\n"), ""},
		"one name is taken": {twoClusters, renameAll("admin@prod"), "already a context", errtypes.Conflict},
	})

	f := parse(t, extended)
	var got info
	require.NoError(t, f.Extension(prod, "e", &got))
	assert.Equal(t, info{"no"}, got)
	require.NoError(t, f.RemoveExtension(prod, "e"))
	require.NoError(t, f.RemoveExtension(prod, "e"))
	assert.ErrorIs(t, f.Extension(prod, "e", &got), errtypes.NotFound)
}

func TestFromDisk(t *testing.T) {
	f, err := kubeconfig.ReadFile(write(t, filepath.Join(t.TempDir(), "config"), twoClusters))
	require.NoError(t, err)
	part, err := f.Extract("", kubeconfig.ExtractOptions{})
	require.NoError(t, err)
	assert.True(t, part.FromDisk())
	require.NoError(t, f.Merge(parse(t, "users: [{name: tenant, user: {tokenFile: /etc/token}}]\n"), kubeconfig.MergeOptions{}))
	assert.False(t, f.FromDisk())
	assert.False(t, parse(t, twoClusters).FromDisk())
}

func TestAFailedEditLeavesNoDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".kube")
	path := filepath.Join(dir, "config")
	require.Error(t, kubeconfig.EditFile(context.Background(), path, func(f *kubeconfig.File) error { return f.SetCurrentContext("a") }))
	require.Error(t, kubeconfig.EditList(context.Background(), []string{path}, func(l *kubeconfig.List) error { return l.SetCurrentContext("a") }))
	assert.NoDirExists(t, dir)
}
