package kubeconfig_test

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/keyutil"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/internal/credentialtest"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// onlyTheServerKnows are the broken cases that no check of the file could tell
// from sound ones.
var onlyTheServerKnows = map[string]bool{
	"CA of another cluster": true, "certificate of another cluster": true, "token unknown to the server": true,
}

func TestCheckPredictsKubectl(t *testing.T) {
	cluster := startTrustingServer(t)
	tally := map[string]int{}
	for _, c := range credentialtest.Cases(t, cluster) {
		f, err := kubeconfig.ReadFile(c.Path)
		require.NoError(t, err, c.Name)
		findings := f.Check(kubeconfig.CheckOptions{Now: time.Now(), ReadFile: os.ReadFile}).Findings
		// Any user may read /api, but an anonymous request may not.
		result := lab.Try(t, lab.Command(t, "kubectl", "--kubeconfig", c.Path, "--request-timeout", "60s", "get", "--raw", "/api"))

		ours := "silent"
		if findings.Err() != nil {
			ours = "error"
		} else if len(findings) > 0 {
			ours = "warning"
		}
		if result.OK() {
			tally["answered, "+ours]++
			assert.NoError(t, findings.Err(), "%s: a false error", c.Name)
			assert.False(t, onlyTheServerKnows[c.Name], c.Name)
		} else {
			tally["failed, "+ours]++
			assert.Equal(t, onlyTheServerKnows[c.Name], ours == "silent", "%s: %s", c.Name, result.Output())
		}
		t.Logf("%s: we say %s; kubectl says %.110s", c.Name, ours, strings.Join(strings.Fields(result.Output()), " "))
	}
	t.Log(tally)
}

// startTrustingServer starts an API server whose CA and signing key the test holds.
func startTrustingServer(t *testing.T) credentialtest.Cluster {
	now, pki := time.Now(), t.TempDir()
	ca := credentialtest.NewCA(t, now)
	serving := ca.Issue(t, x509.Certificate{
		DNSNames: []string{"kubernetes"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: now.Add(-credentialtest.Day), NotAfter: now.Add(credentialtest.Day),
	}, nil)
	lab.WriteFile(t, pki, "ca.crt", ca.CertPEM())
	lab.WriteFile(t, pki, "apiserver.crt", serving.CertPEM())
	lab.WriteFile(t, pki, "apiserver.key", serving.KeyPEM(t))
	server := lab.StartAPIServer(t, lab.APIServerOptions{PKI: pki})

	admin, err := kubeconfig.ReadFile(server.Kubeconfig)
	require.NoError(t, err)
	key, err := keyutil.PrivateKeyFromFile(filepath.Join(filepath.Dir(server.Kubeconfig), "sa.key"))
	require.NoError(t, err)
	account := lab.Try(t, server.Kubectl(t, "create", "serviceaccount", "robot", "-o", "jsonpath={.metadata.uid}"))
	require.True(t, account.OK(), account.Output())

	// The server issues no token that has already expired, so the test signs its own.
	sign := func(expires time.Time) string {
		encode := base64.RawURLEncoding.EncodeToString
		signed := encode([]byte(`{"alg":"ES256"}`)) + "." + encode(fmt.Appendf(nil,
			`{"iss":%[1]q,"aud":[%[1]q],"sub":"system:serviceaccount:default:robot","exp":%d,"kubernetes.io":{"namespace":"default","serviceaccount":{"name":"robot","uid":%q}}}`,
			"https://kubernetes.default.svc", expires.Unix(), account.Stdout))
		digest := sha256.Sum256([]byte(signed))
		r, s, err := ecdsa.Sign(rand.Reader, key.(*ecdsa.PrivateKey), digest[:])
		require.NoError(t, err)
		return signed + "." + encode(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
	}
	return credentialtest.Cluster{Now: now, Server: server.URL, CA: ca, Token: admin.Users()[0].Token, JWT: sign}
}
