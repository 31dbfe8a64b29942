package kube_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/clustercfg/clustercfg/adapters/kube"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

const config = `current-context: a
clusters:
- {name: a, cluster: {server: "https://a.test", certificate-authority: ca.crt}}
- {name: b, cluster: {server: b.test}}
contexts:
- {name: a, context: {cluster: a, user: u}}
- {name: b, context: {cluster: b, user: u}}
users:
- {name: u, user: {token: s3cret}}
`

func TestConversions(t *testing.T) {
	dir := t.TempDir()
	ca := filepath.Join(dir, "ca.crt")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600))
	f, err := kubeconfig.ReadFile(filepath.Join(dir, "config"))
	require.NoError(t, err)

	_, err = kube.ToRESTConfig(f, "")
	require.ErrorContains(t, err, ca)
	require.NoError(t, os.WriteFile(ca, nil, 0o600))
	restConfig, err := kube.ToRESTConfig(f, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"https://a.test", ca, "s3cret"}, []string{restConfig.Host, restConfig.CAFile, restConfig.BearerToken})

	_, err = kube.ToRESTConfig(f, "b")
	require.ErrorContains(t, err, "config:4:31: clusters[1].cluster.server: the server URL has no scheme")
	_, err = kube.ToRESTConfig(f, "c")
	require.ErrorIs(t, err, errtypes.NotFound)

	loaded, err := kube.ToAPIConfig(f)
	require.NoError(t, err)
	assert.Equal(t, ca, loaded.Clusters["a"].CertificateAuthority)
	back, err := kube.FromAPIConfig(loaded)
	require.NoError(t, err)
	assert.Equal(t, f.Users(), back.Users())
	assert.Equal(t, f.Contexts(), back.Contexts())

	require.NoError(t, f.SetCurrentContext(""))
	_, err = kube.ToRESTConfig(f, "")
	require.ErrorIs(t, err, errtypes.NotFound)
	require.ErrorContains(t, err, `none is current (the contexts are "a", "b")`)
}

func TestErrorsShowNoToken(t *testing.T) {
	for extra, reason := range map[string]errtypes.Reason{
		"- {name: u, user: {token: s3cret}}\n":                    errtypes.Duplicate,
		"extensions: [{name: x, extension: s3cret}, {name: x}]\n": errtypes.Duplicate,
	} {
		f, err := kubeconfig.Parse([]byte(config + extra))
		require.NoError(t, err)
		_, err = kube.ToAPIConfig(f)
		require.ErrorIs(t, err, reason)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestRESTConfigJudgesOnlyItsOwnContext(t *testing.T) {
	// Both servers have the same fault, in the same words.
	f, err := kubeconfig.Parse([]byte(strings.Replace(config, "https://a.test", "a.test", 1)))
	require.NoError(t, err)
	_, err = kube.ToRESTConfig(f, "b")
	findings := errtypes.FindingsOf(err)
	require.Len(t, findings, 1)
	assert.Equal(t, "clusters[1].cluster.server", findings[0].Field)

	for _, provider := range []string{"gcp", "our-own"} {
		f, err = kubeconfig.Parse([]byte(strings.NewReplacer(", certificate-authority: ca.crt", "", "token: s3cret", "auth-provider: {name: "+provider+"}").Replace(config)))
		require.NoError(t, err)
		_, err = kube.ToRESTConfig(f, "a", kube.AllowAuthProvider)
		assert.NoError(t, err)
	}
}

func TestNilAndZeroArguments(t *testing.T) {
	ignore := func(_ any, err error) error { return err }
	for _, err := range []error{
		ignore(kube.ToAPIConfig(nil)), ignore(kube.ToRESTConfig(nil, "")), ignore(kube.FromAPIConfig(nil)), ignore(kube.FromRESTConfig(nil)),
		kube.ConfigMapKey(nil, "", "", "").Update(t.Context(), nil), kube.SecretKey(nil, "a", "b", "c").Update(t.Context(), nil),
		ignore(kube.MoveEndpoint(t.Context(), nil, "a:1", kube.MoveEndpointOptions{})),
	} {
		assert.ErrorIs(t, err, errtypes.Required)
	}
	assert.NoError(t, ignore(kube.ToAPIConfig(new(kubeconfig.File))))
	assert.ErrorIs(t, ignore(kube.ToRESTConfig(new(kubeconfig.File), "")), errtypes.Empty)
	assert.Empty(t, kube.ToErrorList(nil, nil))
}

func TestToErrorList(t *testing.T) {
	findings := errtypes.Findings{
		{Reason: errtypes.Required, Field: "a", Message: "m"},
		{Reason: errtypes.UnknownField, Severity: errtypes.Warning},
		{Reason: errtypes.Syntax, Message: "m"},
		{Reason: errtypes.Duplicate, Field: "[1]", Message: "m"},
	}
	assert.EqualError(t, kube.ToErrorList(findings, field.NewPath("spec")).ToAggregate(),
		"[spec.a: Required value: m, spec: Invalid value: m, spec[1]: Duplicate value: m]")
	assert.Equal(t, "a", kube.ToErrorList(findings, nil)[0].Field)
}

func ExampleToErrorList() {
	f, err := kubeconfig.Parse([]byte(strings.Replace(config, "cluster: b,", "cluster: a,", 1)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(kube.ToErrorList(f.Check(kubeconfig.CheckOptions{}).Findings, field.NewPath("spec", "kubeconfig")).ToAggregate())
	// Output:
	// spec.kubeconfig.clusters[1].cluster.server: Invalid value: line 4: the server URL has no scheme, so kubectl could dial it without TLS (start it with https://)
}

func TestTrustFollowsTheSource(t *testing.T) {
	dir := t.TempDir()
	file := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	text := func(cluster, user string) string {
		return fmt.Sprintf("current-context: a\ncontexts: [{name: a, context: {cluster: a}}]\n"+
			"clusters: [{name: a, cluster: {server: 'https://a.test', %s}}]\nusers: [{name: '', user: {%s}}]\n", cluster, user)
	}
	const exec = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: login}"
	pair := clustercfgtest.NewCluster(t).Admin
	for in, needs := range map[string]kube.Allow{
		text("", exec):                                     kube.AllowExec,
		text("", "<<: {"+exec+"}"):                         kube.AllowExec,
		text("", "auth-provider: {name: own}"):             kube.AllowAuthProvider,
		text("", "tokenFile: "+file("token", "s3cret")):    kube.AllowFiles,
		text("certificate-authority: "+file("ca", ""), ""): kube.AllowFiles,
		text("", "client-certificate: "+file("crt", string(pair.CertificatePEM()))+", client-key: "+file("key", string(pair.KeyPEM()))): kube.AllowFiles,
	} {
		fromBytes, err := kubeconfig.Parse([]byte(in))
		require.NoError(t, err)
		others := slices.DeleteFunc([]kube.Allow{kube.AllowExec, kube.AllowAuthProvider, kube.AllowFiles}, func(a kube.Allow) bool { return a == needs })
		_, err = kube.ToRESTConfig(fromBytes, "", others...)
		assert.NotZero(t, clustercfgtest.Refused(t, err, errtypes.Reason(needs)).Line)
		_, err = kube.ToRESTConfig(fromBytes, "", needs)
		assert.NoError(t, err, in)

		fromDisk, err := kubeconfig.ReadFile(file("config", in))
		require.NoError(t, err)
		_, err = kube.ToRESTConfig(fromDisk, "")
		assert.NoError(t, err, in)
	}

	misspelled, err := kubeconfig.Parse([]byte(text("", "E"+exec[1:]+", tokenfile: "+file("token", "s3cret"))))
	require.NoError(t, err)
	config, err := kube.ToRESTConfig(misspelled, "")
	require.NoError(t, err)
	assert.Equal(t, &rest.Config{Host: "https://a.test"}, config, "client-go reads a key that we do not")
}

func TestFromRESTConfig(t *testing.T) {
	c := clustercfgtest.NewCluster(t)
	want := &rest.Config{
		Host: c.Server + "/k8s", BearerToken: "s3cret", DisableCompression: true,
		TLSClientConfig: rest.TLSClientConfig{ServerName: "kubernetes", CAData: c.CA.CertificatePEM(), CertData: c.Admin.CertificatePEM(), KeyData: c.Admin.KeyPEM()},
		Impersonate:     rest.ImpersonationConfig{UserName: "maria", Groups: []string{"ops"}, Extra: map[string][]string{"a": {"b"}}},
		ExecProvider: &api.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", Command: "login", InteractiveMode: api.NeverExecInteractiveMode,
			Env: []api.ExecEnvVar{{Name: "A", Value: "1"}}, Config: &runtime.Unknown{Raw: []byte(`{"audience":"a"}`), ContentType: runtime.ContentTypeJSON},
		},
	}
	f, err := kube.FromRESTConfig(want)
	require.NoError(t, err)
	got, err := kube.ToRESTConfig(f, "", kube.AllowExec)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	proxy := http.ProxyURL(&url.URL{Scheme: "socks5", Host: "p.test:1080"})
	f, err = kube.FromRESTConfig(&rest.Config{Host: "a.test:6443", Proxy: proxy, TLSClientConfig: rest.TLSClientConfig{Insecure: true}})
	require.NoError(t, err)
	assert.Equal(t, []kubeconfig.ClusterEntry{
		{Name: "kubernetes", Server: "https://a.test:6443", ProxyURL: "socks5://p.test:1080", InsecureSkipTLSVerify: true},
	}, f.Clusters())
	_, err = kube.FromRESTConfig(&rest.Config{Host: c.Server, Transport: http.DefaultTransport})
	assert.ErrorIs(t, err, errtypes.Unsupported)
}

func TestNoErrorIsAdmitted(t *testing.T) {
	warning := &errtypes.Finding{Severity: errtypes.Warning, Message: "m"}
	for _, err := range []error{io.ErrUnexpectedEOF, errtypes.TooLarge, warning, errors.Join(warning, io.EOF), &errtypes.Finding{Message: "m"}} {
		_, errs := kube.Admission{Parent: field.NewPath("spec")}.Judge(errtypes.Report{}, err)
		require.Len(t, errs, 1, err)
		assert.Equal(t, "spec", errs[0].Field)
	}
	_, errs := kube.Admission{}.Judge(errtypes.Report{Findings: errtypes.Findings{*warning}}, nil)
	assert.Empty(t, errs)
}

func ExampleAdmission() {
	validate := func(document string) ([]string, field.ErrorList) {
		admission := kube.Admission{
			Parent: field.NewPath("spec", "kubeconfig"),
			Fields: map[string]*field.Path{"clusters[1].cluster": field.NewPath("spec", "standby")},
		}
		f, err := kubeconfig.Parse([]byte(document))
		if err != nil {
			return admission.Judge(errtypes.Report{}, err)
		}
		return admission.Judge(f.Check(kubeconfig.CheckOptions{}), nil)
	}

	warnings, errs := validate(config + "- {name: spare, user: {}}\n")
	fmt.Println(warnings[0])
	fmt.Println(errs[0].Field)
	// Output:
	// spec.kubeconfig.users[1].name: line 10: no context uses user "spare" (remove it, or add a context for it)
	// spec.standby.server
}
