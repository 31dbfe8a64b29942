package kubeadmlife_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/pki"
)

func TestRenewedCertificate(t *testing.T) {
	const name = "new.example.test"
	port, dir := lab.FreePort(t), t.TempDir()
	k := newCluster(t, newest, fmt.Sprintf("127.0.0.1:%d", port))
	require.NoError(t, errors.Join(
		k.Set(kubeadmcfg.ClusterConfiguration, "certificatesDir", dir),
		k.Set(kubeadmcfg.ClusterConfiguration, "encryptionAlgorithm", "ECDSA-P256"),
		k.Set(kubeadmcfg.InitConfiguration, "nodeRegistration.name", "cp1"),
	))
	requireOK(t, kubeadm(t, newest, k, "init", "phase", "certs", "all"))
	server := lab.StartAPIServer(t, lab.APIServerOptions{PKI: dir, Port: port})
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(read(t, dir, "ca.crt"))))
	dial := func() error {
		conn, err := tls.Dial("tcp", strings.TrimPrefix(server.URL, "https://"), &tls.Config{ServerName: name, RootCAs: roots, MinVersion: tls.VersionTLS12})
		if err != nil {
			return err
		}
		return conn.Close()
	}
	require.ErrorAs(t, dial(), new(x509.HostnameError))

	require.NoError(t, k.AddCertSANs(name, "*.apps.example.test", "fd00::7"))
	renewal, err := k.RenewCertificate(t.Context(), dir, kubeadmcfg.RenewOptions{})
	require.NoError(t, err)
	assert.Empty(t, renewal.Kept)

	// The server is not restarted.
	lab.Poll(t, "the new name", dial)
	assert.Equal(t, "ok", lab.Run(t, server.Kubectl(t, "--tls-server-name", name, "get", "--raw", "/readyz")))

	certificate := func() *x509.Certificate {
		pair, err := pki.ReadPair(filepath.Join(dir, "apiserver.crt"), filepath.Join(dir, "apiserver.key"))
		require.NoError(t, err)
		return pair.Certificate()
	}
	ours := certificate()
	kept := kubeadm(t, newest, k, "init", "phase", "certs", "apiserver")
	requireOK(t, kept)
	assert.Contains(t, kept.Output(), "Using existing apiserver certificate")

	require.NoError(t, errors.Join(os.Remove(filepath.Join(dir, "apiserver.crt")), os.Remove(filepath.Join(dir, "apiserver.key"))))
	requireOK(t, kubeadm(t, newest, k, "init", "phase", "certs", "apiserver"))
	theirs := certificate()
	assert.Equal(t, theirs.RawSubject, ours.RawSubject)
	assert.Equal(t, theirs.RawIssuer, ours.RawIssuer)
	assert.Equal(t, theirs.KeyUsage, ours.KeyUsage)
	assert.Equal(t, theirs.ExtKeyUsage, ours.ExtKeyUsage)
	assert.ElementsMatch(t, pki.SANs(theirs), pki.SANs(ours))
	assert.WithinDuration(t, theirs.NotAfter, ours.NotAfter, time.Hour)
}
