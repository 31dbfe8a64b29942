package kubeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/kubeconfig"

	"github.com/clustercfg/clustercfg/internal/credentialtest"
)

func TestCheck(t *testing.T) {
	ca := credentialtest.NewCA(t, now).CertPEM()
	inCluster := func(line string) string { return replaced(twoClusters, "/k8s\n", "/k8s\n    "+line+"\n") }
	exec := func(fields string) string { return replaced(twoClusters, "token: s3cret", "exec: {"+fields+"}") }
	for in, want := range map[string]string{
		twoClusters:           "",
		twoClusters + "---\n": "",
		"":                    "0 error Empty ",

		twoClusters + "---\nkind: Config\n":                      "21 warning IgnoredDocument ",
		twoClusters + "    token: s3cret\n":                      "20 error DuplicateKey users[0].user.token",
		twoClusters + "- {name: admin, user: {token: s3cret}}\n": "20 error Duplicate users[1].name",

		replaced(twoClusters, "name: dev", "name: d"):           "5 warning Unused clusters[0].name, 13 error NotFound contexts[0].context.cluster",
		replaced(twoClusters, "name: admin\n", "name: a\n"):     "13 error NotFound contexts[0].context.user, 15 error NotFound contexts[1].context.user, 17 warning Unused users[0].name",
		replaced(twoClusters, "name: admin@prod", "name: p"):    "3 error NotFound current-context",
		replaced(twoClusters, "dev, user: admin", "dev"):        "",
		replaced(twoClusters, "dev, ", "dev, namespace: A_b, "): "13 error InvalidValue contexts[0].context.namespace",

		replaced(twoClusters, "https://Dev", "Dev"):                    "7 error InvalidURL clusters[0].cluster.server",
		replaced(twoClusters, "https://Dev", "https://me:pw@Dev"):      "7 warning InvalidURL clusters[0].cluster.server",
		replaced(twoClusters, "https://Dev", "ftp://me:pw@Dev"):        "7 error InvalidURL clusters[0].cluster.server",
		replaced(twoClusters, "https://Dev", "http://Dev"):             "7 warning PlainHTTP clusters[0].cluster.server",
		replaced(twoClusters, "server: https://D", "Server: https://"): "6 error Required clusters[0].cluster.server, 7 warning UnknownField clusters[0].cluster.Server",

		twoClusters + "extensions: [{name: e}, {name: e}]\n":               "",
		twoClusters + "extensions: [{name: e, extension: 1}, {name: e}]\n": "20 error Duplicate extensions[1].name",
		twoClusters + "preferences: {extensions: [{extension: {}}, {}]}\n": "20 error Duplicate preferences.extensions[1].name",
		"clusters: [{name: '', cluster: {server: 'https://a'}}]\n":         "",

		replaced(twoClusters, "token: s3cret", "tokenFile: "+jwt(now)): "19 error InvalidValue users[0].user.tokenFile",

		twoClusters + "  as: root\n":                                                      "20 warning UnknownField users[0].as",
		twoClusters + "    command: login\n":                                              "20 warning UnknownField users[0].user.command",
		twoClusters + "  x-owner: me\n":                                                   "",
		replaced(twoClusters, secret, "REDACTED"):                                         "19 error InvalidValue users[0].user.token",
		inCluster("certificate-authority-data: DATA+OMITTED"):                             "11 error InvalidValue clusters[1].cluster.certificate-authority-data",
		inCluster("certificate-authority: ~/ca.crt"):                                      "11 error InvalidValue clusters[1].cluster.certificate-authority",
		inCluster("certificate-authority-data: " + credentialtest.Base64(ca)):             "",
		inCluster("certificate-authority-data: " + credentialtest.Base64(ca[:len(ca)-1])): "",
		inCluster("certificate-authority-data: " + pemOf(2)):                              "11 error Truncated clusters[1].cluster.certificate-authority-data",

		inCluster("proxy-url: me:s3cret@p:3128"):                                                             "11 error InvalidURL clusters[1].cluster.proxy-url",
		inCluster("tls-server-name: a:443"):                                                                  "11 error InvalidHost clusters[1].cluster.tls-server-name",
		inCluster("insecure-skip-tls-verify: true\n    certificate-authority: ca"):                           "11 error Conflict clusters[1].cluster.insecure-skip-tls-verify",
		inCluster("insecure-skip-tls-verify: false\n    certificate-authority: ca"):                          "",
		inCluster("certificate-authority: ca\n    certificate-authority-data: " + credentialtest.Base64(ca)): "11 error Conflict clusters[1].cluster.certificate-authority",
		twoClusters + "    client-certificate: c\n":                                                          "18 error Required users[0].user.client-key-data",
		twoClusters + "    as-groups: [g]\n":                                                                 "18 error Required users[0].user.as",
		exec("command: c, apiVersion: client.authentication.k8s.io/v1beta1"):                                 "",
		exec("command: c, apiVersion: client.authentication.k8s.io/v1"):                                      "19 error Required users[0].user.exec.interactiveMode",
		exec("command: c, apiVersion: client.authentication.k8s.io/v1alpha1"):                                "19 error UnsupportedVersion users[0].user.exec.apiVersion",
		exec("command: c, apiVersion: v1, interactiveMode: never"):                                           "19 error UnsupportedVersion users[0].user.exec.apiVersion, 19 error InvalidValue users[0].user.exec.interactiveMode",
		exec("apiVersion: client.authentication.k8s.io/v1beta1, env: [{value: s3cret}]"):                     "19 error Required users[0].user.exec.command, 19 error Required users[0].user.exec.env[0].name",
	} {
		var got []string
		findings := parse(t, in).Check(kubeconfig.CheckOptions{}).Findings
		assertWellFormed(t, findings)
		for _, f := range findings {
			got = append(got, fmt.Sprint(f.Line, " ", f.Severity, " ", f.Reason, " ", f.Field))
		}
		assert.Equal(t, want, strings.Join(got, ", "), in)
	}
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
		in := fmt.Sprintf("clusters: [{name: c, cluster: {%s}}]\nusers: [{name: u, user: {%s}}]\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n", c.cluster, c.user)
		assert.Equal(t, c.want, verdict(parse(t, in).Check(kubeconfig.CheckOptions{}).Findings), in)
	}
}

func TestWordsInPlaceOfAServer(t *testing.T) {
	findings := parse(t, "clusters: [{name: c, cluster: {server: <your server>}}]\n").Check(kubeconfig.CheckOptions{}).Findings
	require.ErrorContains(t, findings.Err(), "the server is not a URL")
}

func TestMisspelledKeyIsFixed(t *testing.T) {
	broken := replaced(twoClusters, "current-context", "currentContext")
	findings := parse(t, broken).Check(kubeconfig.CheckOptions{}).Findings
	require.Len(t, findings, 1)
	require.Len(t, findings[0].Fixes, 1)
	fixed, err := findings[0].Fixes[0].Apply([]byte(broken))
	require.NoError(t, err)
	assert.Equal(t, twoClusters, string(fixed))
}
