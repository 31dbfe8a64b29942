package kube_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/clustercfg/clustercfg/adapters/kube"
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
	f, err := kubeconfig.ParseFile(filepath.Join(dir, "config"), []byte(config))
	require.NoError(t, err)

	_, err = kube.ToRESTConfig(f, "")
	require.ErrorContains(t, err, ca)
	require.NoError(t, os.WriteFile(ca, nil, 0o600))
	rest, err := kube.ToRESTConfig(f, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"https://a.test", ca, "s3cret"}, []string{rest.Host, rest.CAFile, rest.BearerToken})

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
		_, err = kube.ToRESTConfig(f, "a")
		assert.NoError(t, err)
	}
}

func TestNilAndZeroArguments(t *testing.T) {
	ignore := func(_ any, err error) error { return err }
	for _, err := range []error{
		ignore(kube.ToAPIConfig(nil)), ignore(kube.ToRESTConfig(nil, "")), ignore(kube.FromAPIConfig(nil)),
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
	// spec.kubeconfig.clusters[1].cluster.server: Invalid value: 4:31: the server URL has no scheme, so kubectl could dial it without TLS (start it with https://)
}
