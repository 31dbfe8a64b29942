package kubeadmlife_test

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// A cluster is an API server that "kubeadm init" has prepared for joining.
type cluster struct {
	*lab.APIServer
	config *kubeadmcfg.File
	pki    string
}

const newest = "1.34"

func startCluster(t *testing.T) cluster {
	port, pki := lab.FreePort(t), t.TempDir()
	k := newCluster(t, newest, fmt.Sprintf("127.0.0.1:%d", port))
	require.NoError(t, errors.Join(
		k.Set(kubeadmcfg.ClusterConfiguration, "certificatesDir", pki),
		k.Set(kubeadmcfg.ClusterConfiguration, "encryptionAlgorithm", "ECDSA-P256"),
	))
	requireOK(t, kubeadm(t, newest, k, "init", "phase", "certs", "all"))
	server := lab.StartAPIServer(t, lab.APIServerOptions{PKI: pki, Port: port, Args: []string{"--enable-bootstrap-token-auth"}})
	for _, phase := range []string{"upload-config all", "bootstrap-token --skip-token-print", "upload-certs --upload-certs"} {
		requireOK(t, kubeadm(t, newest, k, append(strings.Fields("init phase "+phase), "--kubeconfig", server.Kubeconfig)...))
	}
	signer := lab.Start(t, lab.Command(t, "kube-controller-manager-"+newest,
		"--kubeconfig", server.Kubeconfig, "--controllers", "bootstrapsigner", "--leader-elect=false", "--secure-port", "0"))
	signer.Poll(t, "the signature of cluster-info", func() error {
		if info := lab.Run(t, server.Kubectl(t, "get", "-n", "kube-public", "configmap", "cluster-info", "-o", "yaml")); !strings.Contains(info, "jws-kubeconfig-") {
			return errors.New("there is none")
		}
		return nil
	})
	return cluster{server, k, pki}
}

func hashesOf(t *testing.T, path ...string) []string {
	hashes, err := kubeadmcfg.CACertHashes(strings.NewReader(read(t, path...)))
	require.NoError(t, err)
	return hashes
}

// discover runs the first phase of "kubeadm join", which ends with discovery and
// with reading the cluster's configuration as the token's user.
func discover(t *testing.T, release string, k *kubeadmcfg.File) lab.Result {
	return kubeadm(t, release, k, "join", "phase", "preflight", "--ignore-preflight-errors", "all", "-v", "1")
}

func TestJoin(t *testing.T) {
	c := startCluster(t)
	hashes := hashesOf(t, c.pki, "ca.crt")
	joinConfig := func(j kubeadmcfg.Join) *kubeadmcfg.File {
		k, err := c.config.JoinConfig(j)
		require.NoError(t, err)
		return k
	}

	t.Run("kubeadm prints the same hash, and takes a new token", func(t *testing.T) {
		token, err := kubeadmcfg.NewToken()
		require.NoError(t, err)
		command := lab.Run(t, lab.Command(t, "kubeadm", "token", "create", token, "--print-join-command", "--kubeconfig", c.Kubeconfig))
		assert.Contains(t, command, "--token "+token+" --discovery-token-ca-cert-hash "+hashes[0])
	})

	t.Run("another CA is not trusted", func(t *testing.T) {
		result := discover(t, newest, joinConfig(kubeadmcfg.Join{CACertHashes: hashesOf(t, c.pki, "etcd", "ca.crt")}))
		assert.False(t, result.OK())
		assert.Contains(t, result.Output(), "are pinned")
	})

	t.Run("a control-plane node decrypts the CA's key", func(t *testing.T) {
		key := read(t, c.pki, "ca.key")
		require.NoError(t, os.Remove(filepath.Join(c.pki, "ca.key")))
		k := joinConfig(kubeadmcfg.Join{CACertHashes: hashes, ControlPlane: true, AdvertiseAddress: netip.MustParseAddr("10.0.0.3")})
		requireOK(t, kubeadm(t, newest, k, "join", "phase", "control-plane-prepare", "download-certs"))
		assert.Equal(t, key, read(t, c.pki, "ca.key"))
	})

	token, err := c.config.Get(kubeadmcfg.InitConfiguration, "bootstrapTokens[0].token")
	require.NoError(t, err)
	for _, release := range lab.Releases() {
		t.Run("a worker of "+release, func(t *testing.T) {
			// The cluster's configuration must be one that this kubeadm can read.
			own := newCluster(t, release, strings.TrimPrefix(c.URL, "https://"))
			requireOK(t, kubeadm(t, release, own, "init", "phase", "upload-config", "kubeadm", "--kubeconfig", c.Kubeconfig))
			k, err := own.JoinConfig(kubeadmcfg.Join{CACertHashes: hashes, Token: token.Value})
			require.NoError(t, err)
			result := discover(t, release, k)
			requireOK(t, result)
			assert.Contains(t, result.Output(), "TLS certificate validates against pinned roots")
		})
	}
}
