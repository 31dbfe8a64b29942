package kubeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/credentialtest"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func TestRules(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/rules/*", func(text *source.Text) (errtypes.Report, error) {
		f, err := kubeconfig.Load(text)
		if err != nil {
			return errtypes.Report{}, err
		}
		report := f.Check(kubeconfig.CheckOptions{Now: now, Open: strings.HasSuffix(text.Name(), "open.yaml")})
		assertWellFormed(t, report.Findings)
		return report, nil
	})
}

func TestPlaceholdersAreListedAsNotChecked(t *testing.T) {
	f := parse(t, replaced(twoClusters, "https://Dev.test/", "${SERVER}"))
	report := f.Check(kubeconfig.CheckOptions{})
	clustercfgtest.Sound(t, report)
	require.Len(t, report.Skipped, 1)
	assert.Equal(t, 7, report.Skipped[0].Line)
	assert.ErrorIs(t, f.SetCluster(kubeconfig.ClusterEntry{Name: "new", Server: "${SERVER}"}), errtypes.InvalidURL)
}

func TestPlainHTTP(t *testing.T) {
	ca := "certificate-authority-data: " + credentialtest.Base64(credentialtest.NewCA(t, now).CertPEM())
	for _, c := range []struct{ cluster, user, want string }{
		{"server: 'http://hook.test:9000/audit'", "", ""},
		{"server: 'http://hook.test', insecure-skip-tls-verify: true, tls-server-name: 'a:1'", "as: me", ""},
		{"server: 'http://hook.test'", "token: s3cret", "warning plain-http"},
		{"server: 'http://hook.test'", "exec: {command: c, apiVersion: client.authentication.k8s.io/v1alpha1}", "warning plain-http"},
		{"server: 'http://api.test:6443'", "", "warning plain-http"},
		{"server: 'http://hook.test', insecure-skip-tls-verify: true, " + ca, "", "warning plain-http"},
	} {
		in := fmt.Sprintf("current-context: x\nclusters: [{name: c, cluster: {%s}}]\nusers: [{name: u, user: {%s}}]\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n", c.cluster, c.user)
		assert.Equal(t, c.want, verdict(parse(t, in).Check(kubeconfig.CheckOptions{}).Findings), in)
	}
}

func TestOnlyAMisspelledServerIsFixed(t *testing.T) {
	fixes := func(text string) (all []errtypes.Fix) {
		findings := parse(t, text).Check(kubeconfig.CheckOptions{}).Findings
		require.Contains(t, verdict(findings), "unknown-field", text)
		for _, f := range findings {
			all = append(all, f.Fixes...)
		}
		return all
	}
	broken := replaced(twoClusters, "server: https://D", "Server: https://D")
	require.Len(t, fixes(broken), 1)
	fixed, err := fixes(broken)[0].Apply([]byte(broken))
	require.NoError(t, err)
	assert.Equal(t, twoClusters, string(fixed))

	for _, oldNew := range [][]string{
		{"current-context", "currentContext"},
		{"token:", "Token:"},
		{"/k8s\n", "/k8s\n    insecure_skip_tls_verify: true\n"},
		{"/k8s\n", "/k8s\n    Server: https://other.test\n"},
		{"server: https://D", "Server: http://D"},
		{"server: https://D", "_server: https://D"},
	} {
		assert.Empty(t, fixes(replaced(twoClusters, oldNew...)), oldNew)
	}
}

func TestCheckEntriesAndAsLibrary(t *testing.T) {
	f, err := kubeconfig.Parse([]byte(`kind: Config
clusters: [{name: a, cluster: {server: "https://a", server: "https://b"}}]
users:
- {name: a, user: {auth-provider: {name: own}, token: e30.eyJleHAiOjE2MDAwMDAwMDB9.x}}
- {name: a, user: {}}
`))
	require.NoError(t, err)
	reasons := func(report errtypes.Report) (all []errtypes.Reason) {
		for _, finding := range report.Findings {
			all = append(all, finding.Reason)
		}
		return all
	}
	assert.Equal(t, []errtypes.Reason{errtypes.DuplicateKey, errtypes.InvalidValue, kubeconfig.ReasonExpired, errtypes.Duplicate}, reasons(f.Check(kubeconfig.CheckOptions{})))
	assert.Equal(t, []errtypes.Reason{errtypes.DuplicateKey, errtypes.Duplicate}, reasons(f.CheckEntries()))
	assert.Equal(t, []errtypes.Reason{errtypes.Duplicate}, reasons(f.Check(kubeconfig.CheckOptions{AsLibrary: true})))
	assert.ErrorIs(t, new(kubeconfig.File).CheckEntries().Err(), errtypes.Empty)
}

func TestManyFindingsHideNoError(t *testing.T) {
	var text strings.Builder
	text.WriteString("clusters:\n")
	for i := range collect.Cap + 10 {
		fmt.Fprintf(&text, "- {name: c%d, cluster: {server: 'https://a.test', insecure-skip-tls-verify: true}}\n", i)
	}
	text.WriteString("- {name: last, cluster: {server: 'https://a.test:99999'}}\n")
	text.WriteString("contexts: [{name: x, context: {cluster: last}}]\ncurrent-context: x\n")
	findings := parse(t, text.String()).Check(kubeconfig.CheckOptions{}).Findings
	require.Greater(t, len(findings), collect.Cap)
	assert.Less(t, len(findings), collect.Cap+10)
	assert.ErrorContains(t, findings.Err(), "99999")
}

func TestEveryMisspelledServerHasAFix(t *testing.T) {
	text := "clusters:\n"
	for i := range 400 {
		text += fmt.Sprintf("- name: c%d\n  cluster:\n    sever: https://c%[1]d.test\n", i)
	}
	fixes := 0
	for _, f := range parse(t, text).Check(kubeconfig.CheckOptions{}).Findings {
		fixes += len(f.Fixes)
	}
	assert.Equal(t, 400, fixes)
}
