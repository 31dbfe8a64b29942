package kubeconfig_test

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
)

func TestAMintedKubeconfigIsTheRightUser(t *testing.T) {
	cli, c := lab.Build(t, "./cmd/clustercfg"), startCluster(t)
	server, caCert, caKey := fmt.Sprint("https://127.0.0.1:", c.port), filepath.Join(c.dir, "pki/ca.crt"), filepath.Join(c.dir, "pki/ca.key")
	whoami := func(text string) (string, []string) {
		var review struct {
			Status struct {
				UserInfo struct {
					Username string
					Groups   []string
				}
			}
		}
		out := lab.Run(t, lab.Command(t, "kubectl", "--kubeconfig", lab.WriteFile(t, t.TempDir(), "config", text), "auth", "whoami", "-o", "json"))
		require.NoError(t, json.Unmarshal([]byte(out), &review))
		return review.Status.UserInfo.Username, review.Status.UserInfo.Groups
	}

	user, groups := whoami(lab.Run(t, lab.Command(t, cli, "kubeconfig", "issue", "maria", "--group", "ops", "--group", "team a, b",
		"--valid", "1h", "--server", server, "--ca-cert", caCert, "--ca-key", caKey)))
	assert.Equal(t, "maria", user)
	assert.ElementsMatch(t, []string{"ops", "team a, b", "system:authenticated"}, groups)

	ca, err := pki.ReadCA(caCert, caKey)
	require.NoError(t, err)
	f, err := kubeconfig.Issue(server, ca, pki.Client("no: zoë"))
	require.NoError(t, err)
	user, groups = whoami(string(f.Bytes()))
	assert.Equal(t, "no: zoë", user)
	assert.Equal(t, []string{"system:authenticated"}, groups)
}

// A profile is what two certificates for one purpose have in common.
type profile struct {
	Subject, Issuer, KeyLabel string
	SANs                      []string
	KeyUsage                  x509.KeyUsage
	Usages                    []x509.ExtKeyUsage
	IsCA, Constrained         bool
	Algorithm                 x509.SignatureAlgorithm
	Life                      time.Duration
}

func profileOf(cert *x509.Certificate, keyPEM []byte) profile {
	key, _ := pem.Decode(keyPEM)
	return profile{
		cert.Subject.String(), cert.Issuer.String(), key.Type, slices.Sorted(slices.Values(pki.SANs(cert))), cert.KeyUsage, cert.ExtKeyUsage,
		cert.IsCA, cert.BasicConstraintsValid, cert.SignatureAlgorithm, cert.NotAfter.Sub(cert.NotBefore).Round(time.Hour),
	}
}

func TestOurCertificatesMatchKubeadms(t *testing.T) {
	member := pki.Serving("cp1", "cp1", "localhost", "192.0.2.10", "127.0.0.1", "::1")
	member.ClientAuth = true
	issued := map[[2]string]map[string]pki.Request{
		{"ca", "kubernetes"}: {
			"apiserver": pki.Serving("kube-apiserver", "cp1", "kubernetes", "kubernetes.default", "kubernetes.default.svc",
				"kubernetes.default.svc.cluster.local", "10.96.0.1", "192.0.2.10", "*.Lab.test", "fd00::1"),
			"apiserver-kubelet-client": pki.Client("kube-apiserver-kubelet-client", "kubeadm:cluster-admins"),
		},
		{"front-proxy-ca", "front-proxy-ca"}: {"front-proxy-client": pki.Client("front-proxy-client")},
		{"etcd/ca", "etcd-ca"}: {
			"etcd/server": member, "etcd/peer": member,
			"etcd/healthcheck-client": pki.Client("kube-etcd-healthcheck-client"), "apiserver-etcd-client": pki.Client("kube-apiserver-etcd-client"),
		},
	}
	for _, algorithm := range []pki.Algorithm{pki.RSA2048, pki.ECDSAP256} {
		dir := t.TempDir()
		c := cluster{config: lab.WriteFile(t, dir, "kubeadm.yaml", fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.10}
nodeRegistration: {name: cp1, criSocket: "unix://%[1]s/unused.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
certificatesDir: %[1]s
encryptionAlgorithm: %[2]s
apiServer:
  certSANs: ["*.Lab.test", "fd00::1"]
`, dir, algorithm))}
		c.phase(t, "certs", "all")
		compare := func(name string, ours *pki.Pair) *x509.Certificate {
			theirs, err := pki.ReadPair(filepath.Join(dir, name+".crt"), filepath.Join(dir, name+".key"))
			require.NoError(t, err)
			key, err := os.ReadFile(filepath.Join(dir, name+".key"))
			require.NoError(t, err)
			assert.Equal(t, profileOf(theirs.Certificate(), key), profileOf(ours.Certificate(), ours.KeyPEM()), name)
			return theirs.Certificate()
		}
		for authority, requests := range issued {
			ours, err := pki.NewCA(pki.CAOptions{Name: authority[1], Algorithm: algorithm})
			require.NoError(t, err)
			compare(authority[0], &ours.Pair)
			theirs, err := pki.ReadCA(filepath.Join(dir, authority[0]+".crt"), filepath.Join(dir, authority[0]+".key"))
			require.NoError(t, err)
			for name, req := range requests {
				pair, err := ours.Issue(req)
				require.NoError(t, err)
				causes, err := theirs.Outdated(compare(name, pair), req)
				require.NoError(t, err)
				assert.Empty(t, causes, name)
			}
		}
	}
}
